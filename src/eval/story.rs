//! Evaluates narrations, and keeps the lines that a roll has said.
//!
//! Invariant: a narration changes nothing in the roll. It has a budget of its own, it leaves no
//! trace, and its faults end only the brace or the statement that they arise in.

use std::collections::VecDeque;
use std::rc::Rc;

use super::evaluator::{Evaluator, Flow};
use super::provenance::{Fact, Shadowed};
use super::trace::{Event, Trace};
use crate::program::{Expr, Remark, SayPart};
use crate::source::{Span, limits};

/// A long story keeps this many lines from its start.
pub const HEAD_LINES: usize = 200;
/// A long story keeps this many lines from its end.
const TAIL_LINES: usize = 40;
/// No more facts than this are kept between one line and the next.
const MAX_FACTS: usize = 200;
/// What a line costs beside its braces.
const STEPS_PER_LINE: usize = 20;

#[derive(Default)]
pub struct Story<'p> {
    pub lines: VecDeque<SaidLine<'p>>,
    /// How many lines are missing after the first [`HEAD_LINES`].
    pub left_out: usize,
    /// What has happened since the last line.
    pub untold: Facts<'p>,
    steps: usize,
}

pub struct SaidLine<'p> {
    pub parts: &'p [SayPart],
    pub span: Span,
    /// For each part, its value if it is a brace that could be worked out.
    pub values: Vec<Option<Shadowed<'p>>>,
    /// What happened between the line before and this one.
    pub facts: Facts<'p>,
}

#[derive(Default)]
pub struct Facts<'p> {
    pub kept: Vec<Rc<Fact<'p>>>,
    pub is_cut_short: bool,
}

impl<'p> Story<'p> {
    /// Whether its budget ran out, so that it stops before the roll does.
    pub fn is_cut_short(&self) -> bool {
        self.steps > limits::STORY_STEPS.max
    }

    /// Returns whether the budget allows it.
    pub(super) fn spend(&mut self, steps: usize) -> bool {
        self.steps = self.steps.saturating_add(steps);
        !self.is_cut_short()
    }

    pub(super) fn note(&mut self, fact: Rc<Fact<'p>>) {
        match self.untold.kept.len() {
            MAX_FACTS => self.untold.is_cut_short = true,
            _ => self.untold.kept.push(fact),
        }
    }

    fn say(&mut self, parts: &'p [SayPart], span: Span, values: Vec<Option<Shadowed<'p>>>) {
        let facts = std::mem::take(&mut self.untold);
        self.lines.push_back(SaidLine { parts, span, values, facts });
        if self.lines.len() > HEAD_LINES + TAIL_LINES {
            self.lines.remove(HEAD_LINES);
            self.left_out += 1;
        }
    }
}

impl<'p> Evaluator<'p, '_> {
    pub fn take_story(&mut self) -> Story<'p> {
        self.shadow.take().map(|shadow| shadow.story).unwrap_or_default()
    }

    /// Evaluates it between its narrations, and has the shadow follow its value.
    #[inline(never)]
    pub(super) fn eval_told(&mut self, event: fn(&'p Expr) -> Event<'p>, expr: &'p Expr) -> Flow {
        expr.narration.iter().for_each(|narration| self.narrate(&narration.before));
        let mark = self.shadow.as_ref().map(|shadow| shadow.mark());
        let result = self.eval_traced(event, expr);
        if let (Some(shadow), Some(mark)) = (&mut self.shadow, mark) {
            shadow.close(expr, mark, result.as_ref().ok());
        }
        if let (Some(narration), Ok(_)) = (&expr.narration, &result) {
            self.narrate(&narration.after);
        }
        result
    }

    fn narrate(&mut self, remarks: &'p [Remark]) {
        let depth = self.callers.len();
        let Some(shadow) = self.shadow.as_mut().filter(|_| !remarks.is_empty()) else { return };
        // A rule that is called by a narration says nothing.
        let outer = shadow.narrating_at;
        if outer.is_some_and(|outer| outer != depth) {
            return;
        }
        shadow.narrating_at = Some(depth);
        let trace = std::mem::replace(&mut self.trace, Trace::disabled());
        for remark in remarks {
            if self.shadow.as_mut().is_some_and(|shadow| shadow.story.spend(STEPS_PER_LINE)) {
                self.make_remark(remark);
            }
        }
        self.trace = trace;
        self.shadow.iter_mut().for_each(|shadow| shadow.narrating_at = outer);
    }

    fn make_remark(&mut self, remark: &'p Remark) {
        match remark {
            Remark::Statement(statement) => _ = self.eval_aside(statement),
            Remark::Say(parts, span) => {
                let values = parts.iter().map(|part| match part {
                    SayPart::Value(value) => self.eval_aside(value),
                    _ => None,
                });
                let values = values.collect();
                if let Some(shadow) = &mut self.shadow {
                    shadow.story.say(parts, *span, values);
                }
            }
        }
    }

    /// `None` if it fails, or takes too long.
    fn eval_aside(&mut self, expr: &'p Expr) -> Option<Shadowed<'p>> {
        let height = self.shadow.as_ref()?.operands.len();
        let steps_left = std::mem::replace(&mut self.steps_left, limits::BRACE_STEPS.max);
        let is_done = self.eval_unplayed(expr).is_ok();
        let spent = limits::BRACE_STEPS.max - std::mem::replace(&mut self.steps_left, steps_left);
        let shadow = self.shadow.as_mut()?;
        shadow.story.spend(spent);
        shadow.operands.split_off(height).pop().filter(|_| is_done)
    }
}
