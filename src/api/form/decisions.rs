//! The decisions that a rule reaches, for a form that holds some of the play fixed.

use serde::Serialize;

use super::SelectOption;
use crate::check::{PlayerDecision, player_decisions};
use crate::program::{FunctionId, Program};
use crate::sheet::humanise;
use crate::source::english::capitalise;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FormDecision {
    /// Its text is the player as a play names it.
    player: SelectOption,
    label: String,
    has_habit: bool,
}

pub fn decisions(program: &Program, rule: FunctionId) -> Vec<FormDecision> {
    let describe = |PlayerDecision { player, player_type, label, has_habit }| {
        let (key, spelling) = (player_type.show_key(&player), player_type.show(&player));
        let name = if key == spelling { humanise(&key) } else { capitalise(&spelling) };
        FormDecision { player: SelectOption { label: name, text: key }, label, has_habit }
    };
    player_decisions(program, rule).into_iter().map(describe).collect()
}
