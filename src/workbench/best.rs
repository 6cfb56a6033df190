//! Best play in a game: its value, its rules of thumb, and a map of each decision.

use super::charts::chart_reply;
use super::context::RequestContext;
use super::reply::HandlerReply;
use crate::api::BestRequest;

pub fn best(context: &RequestContext) -> HandlerReply {
    let request = BestRequest::new(context.query());
    let best = context.api().best(&request).map_err(|error| context.to_error(error))?;
    let command = context.command_line("best", &[context.subject()], &request.query);
    let mut reply = chart_reply(context, &best, None, command)?;
    reply["summary"] = best.summary();
    Ok(reply)
}
