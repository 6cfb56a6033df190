//! Handlers that return a chart: odds, sweep and diff.

use serde_json::json;

use super::context::RequestContext;
use super::reply::{HandlerReply, WorkbenchError};
use crate::check::{Checker, ModuleRef, Query};
use crate::report::page::Page;
use crate::report::plot::{self, FigureSpec};
use crate::report::{self, Theme};
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Sources};
use crate::study::diff::Diff;
use crate::study::{OVER_BUDGET, Sweep, SweepCell, SweepGrid};

const CELLS: Limit = Limit { max: 2_500, unit: "cells in a heat map in the workbench" };
const MIN_WIDTH: u32 = 300;
const MAX_WIDTH: u32 = 900;

pub fn odds(context: &RequestContext) -> HandlerReply {
    let query = context.query();
    let question = context.compile(&query)?;
    let odds = question
        .solve(context.attempt.solve_options(1), &|_| context.attempt.unwind_if_cancelled());
    let odds = odds.map_err(|error| solve_error(context, error, &question.sources))?;
    let figure_spec = FigureSpec::for_odds(&query, &question.shape, chart_width(context));
    let figure_spec = with_spaced_title(figure_spec).with_assumptions(&question.compiled.assumed);
    let svg = plot::odds(&odds, &question.shape, &figure_spec);
    let page = report::chart(&odds, &question.shape, Theme::PLAIN);
    chart_reply(svg, &page, context.command_line("odds", &[context.subject()], &query))
}

pub fn sweep(context: &RequestContext) -> HandlerReply {
    let (query, mut checker) = (context.query(), Checker::new(context));
    let sweep = Sweep::new(&mut checker, &query);
    let sweep = sweep.map_err(|errors| context.to_error(&errors, checker.sources()))?;
    if sweep.size() > CELLS.max {
        return Err(CELLS.exceeded().help("Give the rows or the columns fewer values.").into());
    }
    let mut grid = SweepGrid::new(&sweep)?;
    let (mut first_error, mut is_any_solved) = (None, false);
    let on_cell = |cell: SweepCell| {
        grid.push(&cell);
        match cell.solution {
            Err(error) if error.message == OVER_BUDGET => return Err(WorkbenchError::OverBudget),
            Err(error) => _ = first_error.get_or_insert(*error),
            Ok(_) => is_any_solved = true,
        }
        Ok(())
    };
    sweep.run(
        context.attempt.solve_options(sweep.size()),
        &|_| context.attempt.unwind_if_cancelled(),
        on_cell,
    )?;
    if let Some(error) = first_error.filter(|_| !is_any_solved) {
        return Err(solve_error(context, error.note("Every cell fails."), checker.sources()));
    }
    let figure_spec =
        with_spaced_title(FigureSpec::for_sweep(&query, &sweep, chart_width(context)))
            .with_assumptions(&sweep.assumed);
    let page = report::matrix::matrix(&grid, None, Theme::PLAIN);
    let command = context.command_line("sweep", &[context.subject()], &query);
    chart_reply(plot::sweep(&grid, None, &figure_spec), &page, command)
}

pub fn diff(context: &RequestContext) -> HandlerReply {
    let variant_query = context.query();
    // Compile against the variant first, so that errors in the question use its names.
    context.compile(&variant_query)?;
    let (query, mut checker) = (Query { module: None, ..variant_query }, Checker::new(context));
    let subjects: [ModuleRef; 2] = [context.base.clone(), context.subject()];
    let command = context.command_line("diff", &subjects, &query);
    let (solve_options, watcher) =
        (context.attempt.solve_options(2), |_| context.attempt.unwind_if_cancelled());
    let diff = Diff::at_settings(&mut checker, subjects, &query, solve_options, &watcher);
    let diff = diff.map_err(|errors| context.to_error(&errors, checker.sources()))?;
    let mut answers = diff.rules.iter().flat_map(|rule| &rule.rows).flat_map(|row| &row.results);
    if answers.any(|answer| answer.as_ref().is_err_and(|reason| reason == OVER_BUDGET)) {
        return Err(WorkbenchError::OverBudget);
    }
    let title = "Before and after your house rule".into();
    let svg = plot::diff(
        &diff,
        &FigureSpec { title, ..FigureSpec::for_diff(&diff, chart_width(context)) },
    );
    chart_reply(svg, &report::diff::page(&diff), command)
}

fn chart_width(context: &RequestContext) -> u32 {
    context.params.width.clamp(MIN_WIDTH, MAX_WIDTH)
}

/// The page shows underscores as spaces, so chart titles do too.
fn with_spaced_title(figure_spec: FigureSpec) -> FigureSpec {
    FigureSpec { title: figure_spec.title.replace('_', " "), ..figure_spec }
}

fn solve_error(context: &RequestContext, error: Diagnostic, sources: &Sources) -> WorkbenchError {
    match error.message == OVER_BUDGET {
        true => WorkbenchError::OverBudget,
        false => context.to_error(&[error], sources),
    }
}

fn chart_reply(svg: String, page: &Page, command: String) -> HandlerReply {
    Ok(json!({ "svg": svg, "text": page.to_text(Theme::PLAIN), "command": command }))
}
