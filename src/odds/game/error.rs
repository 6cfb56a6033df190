//! Why a game has no best play, and where in the rules to look.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::field::Field;
use super::solver::GameSolver;
use crate::odds::exact::prelude::*;
use crate::odds::plan::{CutKind, SpannedFault};
use crate::odds::{Cause, SolveError};
use crate::program::{Fault, Type};
use crate::source::limits::{CALL_DEPTH, format_thousands};
use crate::source::{Diagnostic, Refusal, Span};

/// How many of the situations found are looked at, to see what varies in them.
const MAX_SURVEYED: usize = 200_000;

/// If the budget runs out with fewer situations than this, it was spent on what lies between them.
const FEW_SITUATIONS: usize = 50_000;

#[derive(Clone, Debug)]
pub enum GameError {
    /// Some way of playing leads to a fault, after this choice if one is known.
    Fault {
        fault: Fault,
        span: Span,
        after: Option<(Place, String)>,
    },
    /// A mean has no bound, or one of two players gains by never ending.
    Unbounded(Place),
    /// Play may never end whatever is chosen, so the goal here has no mean.
    Endless(Span),
    /// Fractions were requested, but secret choices repeat.
    Irrational(Place),
    Unsettled(Place),
    /// A recursion has no bound. A game cannot deepen it, as other questions do.
    TooDeep(Span),
    TooLarge {
        span: Span,
        situations: usize,
        causes: Vec<Cause>,
    },
}

/// A decision's label and span.
type Place = (Arc<str>, Span);

impl From<GameError> for EngineError {
    fn from(error: GameError) -> Self {
        Self::Game(Box::new(error))
    }
}

impl GameError {
    pub fn to_diagnostic(&self) -> Diagnostic {
        match self {
            Self::Fault { fault, span, after } => {
                let error = fault.to_diagnostic(*span);
                let Some(((label, span), option)) = after else { return error };
                error
                    .label(*span, format!("choosing {option} for \"{label}\" can lead there"))
                    .note("Best play weighs every option, so even a poor one may not lead to a failure.")
            }
            Self::Unbounded((label, span)) => {
                Diagnostic::error("unbounded-goal", format!("a player gains by choosing \"{label}\" so that the game never ends"))
                    .label(*span, "going on here always pays")
                    .help("Give going on a cost or a risk, or limit the number of rounds.")
            }
            Self::Endless(span) => {
                Diagnostic::error("endless-game", "this game may never end, whatever is chosen, so its goal has no mean")
                    .label(*span, "this is only known at the end")
                    .help("Give each loop a way out, or limit the number of rounds.")
            }
            Self::Irrational((label, span)) => {
                Diagnostic::refused(Refusal::EndlessTail, format!("the odds may have no exact fraction, since \"{label}\" is chosen in secret again and again"))
                    .label(*span, "play can come back to the same situation here")
                    .help("Ask for decimals, which are right to ten places, or limit the number of rounds.")
            }
            Self::Unsettled((label, span)) => {
                Diagnostic::error("unsettled-game", format!("no mixture for \"{label}\" is best: a player does ever better by acting ever more rarely"))
                    .label(*span, "play can come back to the same situation here")
                    .help("Give waiting a cost or a risk, or limit the number of rounds.")
            }
            Self::TooDeep(span) => {
                CALL_DEPTH.exceeded()
                    .label(*span, "best play has to follow this to its end")
                    .help("In a game, write it as a `while` loop, or give it a depth at which it stops.")
            }
            Self::TooLarge { span, situations, causes } => {
                let found = format_thousands(*situations as u64);
                let mut error = Diagnostic::refused(Refusal::OverBudget, "this game has too many situations to work out best play")
                    .label(*span, format!("{found} were found before the search stopped"));
                error = Cause::label_each(causes, error);
                if (1..FEW_SITUATIONS).contains(situations) {
                    error = error.note("Each has very many options, or very many ways for the dice to fall. Long runs of dice cost less in a rule of their own that gives only what is needed.");
                }
                let otherwise = "Start from smaller numbers, or roll fewer dice between decisions.";
                error.help(Cause::advice(causes).unwrap_or(otherwise.into()))
            }
        }
    }
}

/// The error of a roll that needs best play at this span, and cannot have it.
pub fn unsolvable(error: &SolveError, span: Span) -> Diagnostic {
    match error {
        SolveError::Game(error) => error.to_diagnostic(),
        _ => GameError::TooLarge { span, situations: 0, causes: Vec::new() }.to_diagnostic(),
    }
}

impl<F: Field> GameSolver<'_, F> {
    pub fn decision_at(&self, node: u32) -> Place {
        let point = self.game.point_at(self.situations.get(node as usize).0);
        point.map_or(("".into(), self.game.span), |x| (x.offers[0].label.clone(), x.offers[0].span))
    }

    /// The error for a fault met while the next node was being expanded.
    #[cold]
    pub fn faulted(&mut self, error: &SpannedFault) -> GameError {
        let action = self.action.take();
        let after = self.last_choice(self.graph.len(), action);
        GameError::Fault { fault: error.fault.clone(), span: error.span, after }
    }

    /// The latest choice on the way by which a node, and perhaps an action of it, was first reached.
    fn last_choice(
        &mut self,
        mut node: usize,
        mut action: Option<usize>,
    ) -> Option<(Place, String)> {
        let graph = &self.graph;
        for _ in 0..16 {
            if action.is_some() && self.game.point_at(self.situations.get(node).0).is_some() {
                break;
            }
            let target = node as u32;
            node = (0..node.min(graph.len())).find(|x| graph.successors(*x).contains(&target))?;
            action =
                graph.actions_of(node).position(|x| graph.edges_of(x).any(|edge| edge.0 == target));
        }
        let cut = self.load(node).0;
        self.paths = Default::default();
        let (offer, offered) = (&self.game.point_at(cut)?.offers[0], self.offer(cut).ok()?);
        let option =
            self.options(&offered.sides[0]).items()[offered.options_of(action?)[0]].clone();
        Some((
            self.decision_at(node as u32),
            format!("`{}`", offer.options.ty.item().show(&option)),
        ))
    }

    /// Names the parts of the situation that take the most values.
    #[cold]
    pub fn too_large(&self) -> GameError {
        let (game, mut seen) = (self.game, BTreeMap::<usize, FxHashSet<i64>>::new());
        for node in Cause::surveyed_rows(self.situations.len(), MAX_SURVEYED) {
            let (cut, cells) = self.situations.get(node);
            let cut = game.cuts.code.cuts.get(cut).filter(|x| !matches!(x.kind, CutKind::Last));
            for (column, cell) in cut.iter().flat_map(|cut| &cut.columns).zip(cells) {
                seen.entry(column.leaf).or_default().insert(*cell);
            }
        }
        let cause = |(leaf, values): (usize, FxHashSet<i64>)| {
            let leaf = &game.cuts.leaves[leaf];
            let local = &game.form.slots[leaf.slot.0].local;
            let name =
                local.name.clone().map(|x| [vec![x], game.field_names(leaf)].concat().join("."));
            Cause {
                name,
                span: local.span,
                count: values.len(),
                is_list: matches!(leaf.ty, Type::List(_)),
            }
        };
        let causes = Cause::greatest(seen.into_iter().map(cause).collect());
        GameError::TooLarge { span: game.span, situations: self.situations.len(), causes }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_advice_for_a_large_game_fits_its_cause() {
        let advice = |situations, is_list| {
            let span = Span::default();
            let causes = vec![Cause { name: Some("hand".into()), span, count: 500, is_list }];
            format!("{:?}", GameError::TooLarge { span, situations, causes }.to_diagnostic())
        };
        let (of_list, of_number) = (advice(5_000, true), advice(5_000_000, false));
        assert!(of_list.contains("`hand` sorted") && of_list.contains("a rule of their own"));
        assert!(of_number.contains("`min`") && !of_number.contains("a rule of their own"));
    }
}
