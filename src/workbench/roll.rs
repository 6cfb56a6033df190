//! One roll from a seed, with its explanation.

use serde_json::{Value, json};

use super::context::RequestContext;
use super::reply::HandlerReply;
use crate::api::{Answer, Dice, RollRequest, Rolls, SelectOption};
use crate::report::text::truncate_middle;
use crate::sheet::humanise;
use crate::source::Diagnostic;

const MAX_RESULT_LEN: usize = 400;

pub fn roll(context: &RequestContext) -> HandlerReply {
    let seed = parse_seed(context)?;
    let (api, request) = (context.api(), RollRequest::new(context.query(), Dice::Seed(seed)));
    let rolled = api.prepare(&request.query).and_then(|x| api.roll_prepared(&x, &request));
    let rolled = rolled.map_err(|error| context.to_error(error))?;
    let command = context.command_line("roll", &[context.subject()], &request.query);
    Ok(roll_reply(context, &rolled, format!("{command} --seed {seed}")))
}

pub(super) fn parse_seed(context: &RequestContext) -> Result<u64, Diagnostic> {
    context.params.seed.parse().map_err(|_| {
        Diagnostic::error("bad-seed", "a seed is a whole number, such as 7").help("Roll again.")
    })
}

pub(super) fn roll_reply(
    context: &RequestContext,
    rolled: &Answer<Rolls>,
    command: String,
) -> Value {
    let outcome = rolled.fields().into_iter().map(|(name, text)| SelectOption {
        label: humanise(&name.replace('.', " ")),
        text: truncate_middle(&text, MAX_RESULT_LEN).replace('_', " "),
    });
    let failure = rolled.failure.iter().flat_map(|error| error.diagnostics());
    json!({
        "steps": rolled.results[0].steps,
        "story": rolled.results[0].story,
        "outcome": outcome.collect::<Vec<_>>(),
        "failure": context.page_diagnostics(failure).pop(),
        "command": command,
    })
}
