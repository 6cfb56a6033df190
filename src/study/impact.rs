//! Leave-one-out sensitivity analysis of modifier lines: one compilation and solve per line.
//!
//! The bounds of a list's total are inferred, and tables and the engine rely on them, so a line
//! cannot simply be cut from the checked program.

use super::diff::Delta;
use super::figure::{evaluate_figure, is_mean_figure};
use super::question::first_error;
use super::{CompiledQuestion, Number, Progress, ProgressCallback, SolveOptions, parallel};
use crate::check::{Checker, Query};
use crate::odds::{Method, Solution};
use crate::program::{ExprKind, FunctionKind, SourceTag};
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Span};

const MAX_LINES: Limit = Limit { max: 2_000, unit: "modifier lines to leave out in turn" };
const BATCH_LINES: usize = 16;

pub struct Impact {
    /// With every line.
    pub baseline: Number,
    /// Otherwise it is a probability.
    pub is_mean: bool,
    /// The baseline's method, or that of an ablation if any was sampled.
    pub method: Method,
    /// Every reachable line, by decreasing absolute change.
    pub lines: Vec<LineImpact>,
}

pub struct LineImpact {
    pub list: String,
    pub label: String,
    /// The change caused by removing the line, or an error message.
    pub delta: Result<Delta, String>,
}

struct ModifierSite {
    list: String,
    label: String,
    span: Span,
}

impl Impact {
    /// `question` is the compiled `query`.
    pub fn new(
        checker: &mut Checker,
        query: &Query,
        question: &CompiledQuestion,
        on_progress: ProgressCallback,
    ) -> Result<Self, Diagnostic> {
        let is_mean = is_mean_figure(&question.shape.ty, "the lines")?;
        let solution = question.solve(SolveOptions::DEFAULT, on_progress)?;
        let baseline = evaluate_figure(&solution, is_mean)?;
        let mut impact = Self { baseline, is_mean, method: solution.method, lines: Vec::new() };
        let lines = reachable_lines(question)?;
        for batch in lines.chunks(BATCH_LINES) {
            let ablations = batch.iter().map(|line| {
                let query = Query {
                    omitted_modifier: Some(line.span),
                    allows_idle_plays: true,
                    ..query.clone()
                };
                CompiledQuestion::new(checker, &query).map_err(|all| first_error(&all))
            });
            // Each is a whole program, so few are held at a time.
            let ablations: Vec<_> = ablations.collect();
            let solve = |job: usize| -> Result<_, String> {
                let solution = ablations[job].as_ref()?.solve(SolveOptions::DEFAULT, &|_| {});
                solution.map_err(|error| error.message)
            };
            let record = |solution| {
                impact.add(&lines[impact.lines.len()], solution);
                let (done, total) = (impact.lines.len() as u64, lines.len() as u64);
                on_progress(Progress { done, total, unit: "lines" });
                question.cancellation.check()
            };
            parallel::map_ordered(ablations.len(), || &solve, record)?;
        }
        let magnitude = |line: &LineImpact| line.delta.as_ref().map_or(-1.0, |s| s.change().abs());
        impact.lines.sort_by(|a, b| magnitude(b).total_cmp(&magnitude(a)));
        Ok(impact)
    }

    fn add(&mut self, line: &ModifierSite, solution: Result<Solution, String>) {
        let delta = solution.and_then(|solution| {
            if solution.method != Method::Exact {
                self.method = solution.method;
            }
            let after = evaluate_figure(&solution, self.is_mean).map_err(|error| error.message)?;
            Ok(Delta { label: line.label.clone(), key: None, before: self.baseline.clone(), after })
        });
        self.lines.push(LineImpact { list: line.list.clone(), label: line.label.clone(), delta });
    }
}

/// In source order.
fn reachable_lines(question: &CompiledQuestion) -> Result<Vec<ModifierSite>, Diagnostic> {
    let (program, mut lines) = (&question.compiled.program, Vec::new());
    let reached = program.reachable_from(&[question.compiled.entry]).into_iter();
    for list in reached.map(|id| &program[id]).filter(|f| f.kind == FunctionKind::Modifiers) {
        list.body.walk(&mut |expr| {
            if let ExprKind::Tagged(SourceTag::Modifier { label, line, .. }, _) = &expr.kind {
                let (list, label) = (list.name.clone(), label.clone());
                lines.push(ModifierSite { list, label, span: *line });
            }
        });
    }
    lines.sort_by_cached_key(|line| line.span);
    lines.dedup_by_key(|line| line.span);
    if lines.len() > MAX_LINES.max {
        return Err(MAX_LINES.exceeded().help("Ask about a rule that uses fewer lists."));
    }
    Ok(lines)
}
