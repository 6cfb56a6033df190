//! A person's game in words and formatted figures, for a front end to lay out. It is unstable.
//!
//! Invariant: nothing here says what an option is worth until a choice has been made.

use serde_json::{Value as Json, json};

use super::GoalFormat;
use crate::eval::{Face, OptionAdvice};
use crate::odds::VisibleValue;
use crate::program::{GoalKind, Type, Value};
use crate::report::text::truncate_middle;
use crate::report::units::format_share;
use crate::sheet::humanise;
use crate::study::balance::format_amount;
use crate::study::best::{Playthrough, Turn};

const MAX_VALUE_WIDTH: usize = 80;

pub fn playthrough(game: &Playthrough) -> Json {
    let made: Vec<_> = game.turns.iter().filter_map(|turn| Some((turn, turn.taken?))).collect();
    let worths = made.iter().flat_map(|(turn, _)| &turn.options).filter_map(|(_, x)| x.worth);
    let format = GoalFormat::for_worths(game.kind, worths);
    let regret: f64 = game.turns.iter().filter_map(Turn::regret).filter(|x| x.is_finite()).sum();
    let side = |player: &Value| {
        let text = Face::new(player, &game.player_type).to_source();
        json!({ "label": show(player, &game.player_type), "text": text })
    };
    let score = game.score.map(|score| match game.kind {
        GoalKind::Chance => json!({ "isWon": (score > 0.0) == game.has_goal }),
        _ => json!({ "text": format_amount(score) }),
    });
    json!({
        "goal": game.goal,
        "hasGoal": game.has_goal,
        "isChance": format.is_chance(),
        "wantsMost": game.has_goal != (game.kind == GoalKind::Least),
        "sides": Json::from_iter(game.sides.iter().map(side)),
        "side": side(&game.side),
        "moves": Json::from_iter(made.iter().map(|(turn, at)| judge(game, turn, *at, format))),
        "cost": (regret > 0.0).then(|| format.amount(regret)),
        "pending": pending(game),
        "score": score,
        "linesSeen": game.lines_seen,
    })
}

/// A chance is the side's own, whether or not it has the goal.
fn judge(game: &Playthrough, turn: &Turn, taken: usize, format: GoalFormat) -> Json {
    let is_opposed = format.is_chance() && !game.has_goal;
    let option = |position: usize| {
        let (value, OptionAdvice { worth, play, is_best }) = &turn.options[position];
        let worth = worth.map(|x| format.value(if is_opposed { (1.0 - x).max(0.0) } else { x }));
        json!({
            "label": show(value, &turn.option_type),
            "worth": worth,
            "isBest": is_best,
            "share": (0.0 < *play && *play < 1.0).then(|| format_share(*play, 0)),
        })
    };
    let cost = turn.regret().filter(|regret| *regret > 0.0 && regret.is_finite());
    json!({
        "label": turn.label,
        "isSecret": turn.is_secret,
        "choice": turn.choice(taken),
        "options": Json::from_iter((0..turn.options.len()).map(option)),
        "taken": taken,
        "best": turn.best().0,
        "cost": cost.map(|regret| format.amount(regret)),
    })
}

fn pending(game: &Playthrough) -> Option<Json> {
    let (turn, earlier) = game.turns.split_last().filter(|(last, _)| last.taken.is_none())?;
    let option = |(position, (value, _)): (usize, &(Value, _))| {
        let label = show(value, &turn.option_type);
        json!({ "label": label, "text": turn.choice(position) })
    };
    let before = earlier.iter().rfind(|old| old.label == turn.label);
    let value = |now: &VisibleValue| {
        let is_same_name = |old: &&VisibleValue| {
            (&old.caller, &old.name, &old.fields) == (&now.caller, &now.name, &now.fields)
        };
        let old = before.and_then(|turn| turn.values.iter().find(is_same_name));
        json!({
            "caller": now.caller.as_deref().map(humanise),
            "name": humanise(&now.name),
            "field": (!now.fields.is_empty()).then(|| humanise(&now.fields.join("_"))),
            "text": show(&now.value, &now.ty),
            "isChanged": old.is_some_and(|old| old.value != now.value),
        })
    };
    // A rule that takes its player as an input would only say whose decision it is.
    let is_news = |x: &&VisibleValue| {
        x.caller.is_some()
            || !x.fields.is_empty()
            || (&x.ty, &x.value) != (&game.player_type, &game.side)
    };
    Some(json!({
        "label": turn.label,
        "isSecret": turn.is_secret,
        "values": Json::from_iter(turn.values.iter().filter(is_news).map(value)),
        "options": Json::from_iter(turn.options.iter().enumerate().map(option)),
    }))
}

/// A list or a record has no brackets.
fn show(value: &Value, ty: &Type) -> String {
    let text = ty.to_prose().show(value);
    let inside = match ty {
        Type::List(_) | Type::Pool(_) => text.strip_prefix('[').and_then(|x| x.strip_suffix(']')),
        Type::Record(_) => text.strip_prefix('(').and_then(|x| x.strip_suffix(')')),
        _ => None,
    };
    match inside.unwrap_or(&text) {
        "" => "none".into(),
        text => truncate_middle(text, MAX_VALUE_WIDTH).into(),
    }
}
