//! Handlers that return a chart: odds, sweep and diff.

use serde_json::json;

use super::context::RequestContext;
use super::reply::HandlerReply;
use crate::api::{Answer, DiffRequest, Format, OddsRequest, Plot, Reads, Report, SweepRequest};
use crate::report::Theme;
use crate::report::plot::FigureSpec;
use crate::source::limits::Limit;

const CELLS: Limit = Limit { max: 2_500, unit: "cells in a heat map in the workbench" };

pub fn odds(context: &RequestContext) -> HandlerReply {
    let request = OddsRequest::new(context.query());
    let api = context.api();
    let odds =
        api.prepare(&request.query).and_then(|x| api.solve(&x, request.method, Reads::Marginals));
    let odds = odds.map_err(|error| context.to_error(error))?;
    let command = context.command_line("odds", &[context.subject()], &request.query);
    chart_reply(context, &odds, None, command)
}

pub fn sweep(context: &RequestContext) -> HandlerReply {
    let (api, request) = (context.api(), SweepRequest::new(context.query()));
    let to_error = |error| context.to_error(error);
    let mut sweep = api.prepare_sweep(&request).map_err(to_error)?;
    if sweep.size() > CELLS.max {
        return Err(CELLS.exceeded().help("Give the rows or the columns fewer values.").into());
    }
    api.run_for_figures(&mut sweep, &request).map_err(to_error)?;
    let command = context.command_line("sweep", &[context.subject()], &request.query);
    chart_reply(context, &sweep.unless_failed().map_err(to_error)?, None, command)
}

pub fn diff(context: &RequestContext) -> HandlerReply {
    let (api, query) = (context.api(), context.query());
    let (base, variant) = (context.base.clone(), context.subject());
    let command = context.command_line("diff", &[base.clone(), variant.clone()], &query);
    // Compile against the variant first, so that errors in the question use its names.
    let prepared = api.prepare(&query);
    let diff = prepared.and_then(|_| api.diff_at_settings(&DiffRequest { base, variant, query }));
    let diff = diff.map_err(|error| context.to_error(error))?;
    chart_reply(context, &diff, Some("Before and after your house rule"), command)
}

pub(super) fn chart_reply<T: Report + Plot>(
    context: &RequestContext,
    answer: &Answer<T>,
    title: Option<&str>,
    command: String,
) -> HandlerReply {
    let figure = answer.figure_spec(context.params.width);
    let figure = FigureSpec { title: title.map_or(figure.title, String::from), ..figure };
    let (svg, csv) = (T::draw(answer, &figure), T::plot_csv(answer, &figure.wording));
    let text = answer.render_body(Format::Text, Theme::PLAIN);
    Ok(json!({ "svg": svg, "csv": csv, "text": text, "command": command }))
}
