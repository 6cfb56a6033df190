//! Renders decisions and goals as English.

use super::phrases::Phrase;
use super::writer::Writer;
use crate::syntax::tree::{Decision, Goal};

impl<'a> Writer<'a> {
    pub fn render_goal(&mut self, goal: &'a Goal) -> String {
        format!("{} plays for {}", self.term(&goal.player), self.term(&goal.objective))
    }

    pub fn render_decision(&mut self, decision: &'a Decision) -> Phrase {
        Phrase::compound(format!(
            "{}'s choice of {}",
            self.term(&decision.player),
            decision.label.text
        ))
    }
}
