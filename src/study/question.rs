//! A checked query with no swept inputs, ready to roll or solve.

use std::sync::Arc;

use super::by_field::gains_from_fields;
use super::solve_failure::SolveFailure;
use super::solver::Solver;
use super::{ProgressCallback, Reads, SolveOptions};
use crate::check::{Checker, CompiledQuery, Query, SweepInput};
use crate::eval::{self, Chooser, DiceSource};
use crate::explain::{self, RollResult};
use crate::odds::{BestPlay, Plan, Solution, SolveError};
use crate::program::{EnumType, Fault, Type};
use crate::source::{Cancellation, Diagnostic, Refusal, Sources, Vocabulary, limits};

pub struct CompiledQuestion {
    pub compiled: CompiledQuery,
    pub shape: ResultShape,
    pub sources: Sources,
    pub cancellation: Cancellation,
}

/// The result's type and labels, for reports.
#[derive(Clone, Debug)]
pub struct ResultShape {
    pub ty: Type,
    /// The outcome holds several `of` values, stored as a record so that each has a name.
    pub is_tuple: bool,
    /// The rule or script that is asked for, unless it is the module's own.
    pub text: Option<String>,
    /// The text of `of`, if there is just one.
    pub of: Option<String>,
    /// The text of the `given` condition.
    pub given: Option<String>,
    pub vocabulary: &'static Vocabulary,
    /// Those that the question reaches, for the spellings of the words in its text.
    pub enums: Arc<[Arc<EnumType>]>,
}

impl ResultShape {
    pub fn new(query: &Query, compiled: &CompiledQuery) -> Self {
        let ty = compiled.program[compiled.entry].result_type.clone();
        let of = if let [only] = &query.of[..] { Some(only.trim().into()) } else { None };
        let (text, given) = (query.text.clone(), query.given.clone());
        let (vocabulary, enums) = (query.vocabulary, compiled.program.enums().into());
        Self { ty, is_tuple: query.of.len() > 1, text, of, given, vocabulary, enums }
    }
}

impl CompiledQuestion {
    pub fn new(checker: &mut Checker, query: &Query) -> Result<Self, Vec<Diagnostic>> {
        let compiled = checker.compile(query)?;
        if !compiled.inputs.is_empty() {
            return Err(compiled.inputs.iter().map(several_values_error).collect());
        }
        Ok(Self::from_compiled(checker, query, compiled))
    }

    pub fn from_compiled(checker: &Checker, query: &Query, compiled: CompiledQuery) -> Self {
        let (sources, cancellation) = (checker.sources().clone(), checker.cancellation().clone());
        Self { shape: ResultShape::new(query, &compiled), compiled, sources, cancellation }
    }

    /// Best play for `chooser` comes from this question's [`plan`](Self::plan).
    pub fn roll(
        &self,
        dice: &mut dyn DiceSource,
        chooser: &mut dyn Chooser,
        is_explained: bool,
    ) -> RollResult {
        let (CompiledQuery { program, entry, .. }, cancellation) =
            (&self.compiled, &self.cancellation);
        match is_explained {
            true => explain::roll(program, &self.sources, *entry, &[], dice, chooser, cancellation),
            false => explain::roll_untraced(program, *entry, &[], dice, chooser, cancellation),
        }
    }

    pub fn plan(&self) -> Plan {
        Plan::new(&self.compiled.program, self.compiled.entry)
            .with_cancellation(self.cancellation.clone())
    }

    pub fn solve(
        &self,
        options: SolveOptions,
        on_progress: ProgressCallback,
    ) -> Result<Solution, Diagnostic> {
        self.solve_plan(&self.plan(), options, Reads::Joint, on_progress)
    }

    /// `plan` is this question's, perhaps with other hooks.
    pub fn solve_plan(
        &self,
        plan: &Plan,
        options: SolveOptions,
        reads: Reads,
        on_progress: ProgressCallback,
    ) -> Result<Solution, Diagnostic> {
        let mut solver = Solver::new(plan, options);
        if reads == Reads::Marginals && gains_from_fields(plan, &[], options) {
            solver = solver.by_field();
        }
        let result = solver.solve(&[], on_progress);
        result.map_err(|failure| self.diagnose(&failure))
    }

    /// Exact odds, unless the rules can fail or solving exceeds `budget`.
    pub fn solve_within(&self, budget: u64) -> Option<Solution> {
        Solver::new(&self.plan(), SolveOptions::DEFAULT).solve_within(&[], budget).0.ok()
    }

    /// Reports a failure with its probability, and with dice that reproduce it if any are found.
    pub(super) fn diagnose(&self, failure: &SolveFailure) -> Diagnostic {
        let CompiledQuery { program, entry, .. } = &self.compiled;
        let example = match &failure.error {
            SolveError::Faulted { fault, span, .. } if has_witness(fault) => {
                let (plan, cancellation) = (self.plan(), &self.cancellation);
                eval::find_witness(program, *entry, &[], *span, &BestPlay::new(&plan), cancellation)
            }
            _ => None,
        };
        let mut diagnostic = example
            .map_or_else(|| failure.to_diagnostic(&self.shape), |error| error.to_diagnostic());
        let chance = failure
            .format_probability()
            .map(|text| format!("The rules fail with a chance of {text}."));
        diagnostic.notes.splice(0..0, chance);
        diagnostic
    }
}

/// The message of the first error, for a question that does not check.
pub fn first_error(diagnostics: &[Diagnostic]) -> String {
    let error = diagnostics.iter().find(|diagnostic| diagnostic.is_error());
    error.map(|error| error.message.clone()).unwrap_or_default()
}

/// Whether some faces, few enough to show, may lead to this fault.
fn has_witness(fault: &Fault) -> bool {
    let is_shown = [limits::DICE, limits::SIDES, limits::LIST_LENGTH, limits::CALL_DEPTH];
    !matches!(fault, Fault::Limit(limit) if !is_shown.contains(limit))
}

fn several_values_error(input: &SweepInput) -> Diagnostic {
    let (name, example) = (&input.name, input.text(0));
    Diagnostic::refused(Refusal::SeveralValues, format!("`{name}` is given several values"))
        .help(format!("Use `wgr sweep` to try each, or give just one, as in `{name}={example}`."))
}
