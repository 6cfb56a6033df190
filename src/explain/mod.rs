//! The explainer: turns the trace of a roll into a worked example that quotes the source.
//!
//! Every instruction keeps its span and its origin. So a step quotes the construct that was written,
//! and interpolates the faces rolled and the values of names.
//!
//! If the rules said anything, [`story`] also words those lines.
//!
//! Invariant: every die that was thrown and every choice that was made is in some step, unless a
//! gap says what was left out.

mod annotations;
mod bookkeeping;
mod calls;
mod cells;
mod conditionals;
mod decisions;
mod dice_notation;
mod folding;
mod formatting;
mod house_overrides;
mod interpolation;
mod lookups;
mod loops;
mod mechanisms;
mod nodes;
mod pools;
mod quoted_line;
mod records;
mod repeats;
mod statements;
mod step;
mod story;
mod story_values;
mod taint;
mod truncation;

pub use step::{DieStatus, DisplayDie, DisplayPool, ExplanationStep, StepKind, StepPart};

use crate::eval::trace::{Event, Node, Trace};
use crate::eval::{Choices, Chooser, DiceSource, EvalError, EvalErrorKind, Evaluator, Face};
use crate::program::{Function, FunctionId, LocalId, Program, Value};
use crate::source::{Cancellation, Sources, Span};
use bookkeeping::{Bookkeeping, TouchedParameters};
use taint::DiceTaint;

/// The result of one roll of a rule, with its faces and explanation.
#[derive(Clone, Debug)]
pub struct RollResult {
    pub result: Result<Value, EvalError>,
    /// In replay order.
    pub faces: Vec<Face>,
    pub choices: Choices,
    /// The explanation, up to any error.
    pub steps: Vec<ExplanationStep>,
    /// The lines that the rules said, up to any error. Empty if they said nothing.
    pub story: Vec<ExplanationStep>,
    /// The final values of the script's locals, if it was explained.
    pub script_locals: Vec<Value>,
    /// The evaluator's steps.
    pub work: usize,
}

/// Rolls a function and explains it. A replay with faces or choices left over fails.
pub fn roll(
    program: &Program,
    sources: &Sources,
    function: FunctionId,
    arguments: &[Value],
    dice: &mut dyn DiceSource,
    chooser: &mut dyn Chooser,
    cancellation: &Cancellation,
) -> RollResult {
    let truncate =
        if chooser.is_interactive() { truncation::keep_end } else { truncation::truncate };
    let evaluator = Evaluator::new(program, dice, chooser, cancellation);
    let mut evaluator = evaluator.with_trace(function).with_story(sources);
    let result = evaluator.run(function, arguments);
    let (faces, work) = (evaluator.faces(), evaluator.steps_taken());
    let mut story = story::tell(&evaluator.take_story(), program, sources);
    let (choices, script_locals) = (evaluator.choices, evaluator.script_locals);
    let steps = match &result {
        Err(error) if *error.kind() == EvalErrorKind::Cancelled => Vec::new(),
        _ => explain_trace(evaluator.trace, program, sources, &mut story, truncate),
    };
    let mismatch = |why| EvalError::new(EvalErrorKind::ReplayMismatch(why), program[function].span);
    let finished = chooser.finish().and_then(|()| dice.finish()).map_err(mismatch);
    let result = result.and_then(|value| finished.map(|()| value));
    RollResult { result, faces, choices, steps, story, script_locals, work }
}

/// Rolls a function without explaining it. The dice source may be reused for further rolls.
pub fn roll_untraced(
    program: &Program,
    function: FunctionId,
    arguments: &[Value],
    dice: &mut dyn DiceSource,
    chooser: &mut dyn Chooser,
    cancellation: &Cancellation,
) -> RollResult {
    let mut evaluator = Evaluator::new(program, dice, chooser, cancellation);
    let result = evaluator.run(function, arguments);
    let (faces, work) = (evaluator.faces(), evaluator.steps_taken());
    RollResult {
        result,
        faces,
        choices: evaluator.choices,
        steps: Vec::new(),
        story: Vec::new(),
        script_locals: Vec::new(),
        work,
    }
}

/// The steps. They and any `story` start with the values that house rules changed.
fn explain_trace(
    trace: Trace,
    program: &Program,
    sources: &Sources,
    story: &mut Vec<ExplanationStep>,
    truncate: fn(Vec<ExplanationStep>) -> Vec<ExplanationStep>,
) -> Vec<ExplanationStep> {
    let is_truncated = trace.is_truncated;
    let Some(run @ Node { event: Event::Body(function), .. }) = &trace.finish() else {
        return Vec::new();
    };
    let explainer = Explainer {
        sources,
        program,
        function,
        depth: 0,
        tail_call: None,
        taint: None,
        bookkeeping: None,
        touched: TouchedParameters::default(),
        is_in_mechanism: false,
    };
    let mut steps = explainer.explain_entry(run);
    let under_heading = match &mut steps[..] {
        [ExplanationStep { kind: StepKind::Rule, steps, .. }] => steps,
        _ => &mut steps,
    };
    let overrides = explainer.explain_house_overrides(run);
    if !story.is_empty() {
        story.splice(..0, overrides.clone());
    }
    under_heading.splice(..0, overrides);
    if is_truncated {
        steps.push(ExplanationStep::gap("this roll is too long to explain in full", function.span));
    }
    let mut steps = truncate(steps);
    repeats::print_pools_once(&mut steps);
    steps
}

/// Explains the trace of one function.
#[derive(Clone, Copy)]
struct Explainer<'a> {
    sources: &'a Sources,
    program: &'a Program,
    function: &'a Function,
    /// The call depth.
    depth: usize,
    /// A self-recursive tail call, which is explained as the next round.
    tail_call: Option<&'a Node<'a>>,
    /// Known only in a rule or a script.
    taint: Option<&'a DiceTaint>,
    /// As `taint`.
    bookkeeping: Option<&'a Bookkeeping>,
    touched: TouchedParameters,
    /// Whether this is inside a call from a game's rule to one of the library's mechanisms.
    is_in_mechanism: bool,
}

impl<'a> Explainer<'a> {
    fn text(self, node: &Node) -> &'a str {
        self.sources.text(node.span())
    }

    /// The text at `span`, on one line.
    fn excerpt(self, span: Span) -> String {
        formatting::one_line(self.sources.text(span))
    }

    /// A step that is marked if a house rule wrote it.
    fn attributed(self, kind: StepKind, parts: Vec<StepPart>, span: Span) -> ExplanationStep {
        let house_rule = self.house_rule_at(span);
        ExplanationStep { house_rule, ..ExplanationStep::new(kind, parts, span) }
    }

    fn house_rule_at(self, span: Span) -> Option<String> {
        house_rule_name(self.program, self.sources, span)
    }

    /// `None` for a temporary that the checker made.
    fn local_name(self, local: LocalId) -> Option<&'a str> {
        self.function.locals[local.0].name.as_deref()
    }
}

/// The name of the house-rule file that contains `span`, if any.
fn house_rule_name(program: &Program, sources: &Sources, span: Span) -> Option<String> {
    Some(sources.file(program.house_rule_at(span, sources)?).name.clone())
}
