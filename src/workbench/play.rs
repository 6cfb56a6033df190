//! A game against best play, up to the person's next decision.

use serde::Deserialize;

use super::context::RequestContext;
use super::reply::HandlerReply;
use super::roll::{parse_seed, roll_reply};
use crate::api::{GameCache, PlayRequest, Played};
use crate::report::diff::shell_quote;

static LAST_GAME: GameCache = GameCache::new();

#[derive(Deserialize)]
struct Body {
    side: Option<String>,
    choices: Option<String>,
}

pub fn play(context: &RequestContext) -> HandlerReply {
    let (Body { side, choices }, seed) = (context.body()?, parse_seed(context)?);
    let (query, choices) = (&context.query(), choices.as_deref().unwrap_or_default());
    let request = PlayRequest { query, seed, side: side.as_deref(), choices };
    let played = context.api().play(&request, &LAST_GAME);
    let Played { rolls, summary } = played.map_err(|error| context.to_error(error))?;
    let rolled = &rolls.results[0];
    let mut command = context.command_line("roll", &[context.subject()], query);
    command += &format!(" --seed {seed}");
    if let made @ [_, ..] = &rolled.choices.made[..] {
        let made: Vec<_> = made.iter().map(|choice| choice.to_source()).collect();
        command += &format!(" --choices {}", shell_quote(&made.join(",")));
    }
    let mut reply = roll_reply(context, &rolls, command);
    reply["hasDice"] = (!rolled.faces.is_empty()).into();
    reply["summary"] = summary;
    Ok(reply)
}
