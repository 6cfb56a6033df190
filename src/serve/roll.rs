//! One roll from a seed, with its explanation.

use serde_json::json;

use super::context::RequestContext;
use super::reply::{HandlerReply, SelectOption};
use crate::eval::SeededDice;
use crate::report::text::truncate_middle;
use crate::sheet::humanise;
use crate::source::Diagnostic;
use crate::study::leaf_parts;

const MAX_RESULT_LEN: usize = 400;

pub fn roll(context: &RequestContext) -> HandlerReply {
    let seed: u64 = context.params.seed.parse().map_err(|_| {
        Diagnostic::error("bad-seed", "a seed is a whole number, such as 7").help("Roll again.")
    })?;
    let query = context.query();
    let question = context.compile(&query)?;
    let rolled = question.roll(&mut SeededDice::new(seed));
    let parts = leaf_parts(&question.shape.ty);
    let outcome = rolled.result.iter().flat_map(|whole| {
        parts.iter().map(|part| {
            let text = part.ty.show(&part.project(whole));
            let label = humanise(&part.name.replace('.', " "));
            SelectOption { label, text: truncate_middle(&text, MAX_RESULT_LEN).replace('_', " ") }
        })
    });
    let failure = rolled.result.as_ref().err().map(|failure| failure.to_diagnostic());
    Ok(json!({
        "steps": rolled.steps,
        "outcome": outcome.collect::<Vec<_>>(),
        "failure": context.page_diagnostics(&failure, &question.sources).pop(),
        "command": format!("{} --seed {seed}", context.command_line("roll", &[context.subject()], &query)),
    }))
}
