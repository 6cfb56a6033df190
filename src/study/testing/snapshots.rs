//! A snapshot's odds as lines of text, and how they are compared with the stored lines.
//!
//! Stored lines outlive releases, so the text depends on the true odds and not on the solver. It
//! has no fractions, which depend on the budget, and no outcome so rare that it depends on where
//! a tail was truncated. No line's layout depends on another's, to keep diffs small.

use similar::group_diff_ops;
use unicode_normalization::UnicodeNormalization;

use super::lazy_number::to_eval_error;
use super::{TestResult, label_with_test};
use crate::eval::EvalError;
use crate::odds::Solution;
use crate::program::{Type, Value};
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Remedy, Sources, Span, edit_script};
use crate::syntax::NormalisedText;

pub(super) const QUESTION_PREFIX: &str = "  snapshot ";
/// Probabilities are stored in millionths of a percentage point.
const UNITS_PER_POINT: u64 = 1_000_000;
/// Rounds an exact half unit up, despite floating-point or truncation error.
const ROUNDING_BIAS: f64 = 2e-12;
const MAX_OUTCOMES: Limit = Limit { max: 2_000, unit: "outcomes in a snapshot" };
const MAX_LINES_SHOWN: usize = 24;
const CONTEXT_LINES: usize = 3;

pub struct Snapshot {
    span: Span,
    lines: Vec<String>,
}

impl Snapshot {
    pub(super) fn new(
        span: Span,
        solution: &Solution,
        ty: &Type,
        sources: &Sources,
    ) -> Result<Self, EvalError> {
        let question: Vec<_> = sources.text(span).split_whitespace().collect();
        let mut lines = vec![format!("{QUESTION_PREFIX}{}", question.join(" ").nfc())];
        let mut has_rarer = solution.truncated.is_some();
        for outcome in &solution.outcomes {
            match format_percentage(outcome.probability.p) {
                Some(chance) => {
                    lines.push(format_row(&chance, &format_outcome(ty, &outcome.value)))
                }
                None => has_rarer = true,
            }
        }
        if lines.len() - 1 > MAX_OUTCOMES.max {
            let error = MAX_OUTCOMES.exceeded().label(span, "too many for anyone to read");
            return Err(to_eval_error(
                error.help("Take a snapshot of one field at a time."),
                false,
            ));
        }
        lines.extend(has_rarer.then(|| format_row("...", "and rarer outcomes")));
        let endless = solution.divergent.as_ref().map(|endless| format_percentage(endless.p));
        lines.extend(
            endless.map(|chance| format_row(chance.as_deref().unwrap_or("..."), "never ends")),
        );
        Ok(Self { span, lines })
    }
}

/// `55.632716%`, unless it rounds to zero.
fn format_percentage(chance: f64) -> Option<String> {
    let units = ((chance + ROUNDING_BIAS) * (100 * UNITS_PER_POINT) as f64).round() as u64;
    (units > 0).then(|| format!("{}.{:06}%", units / UNITS_PER_POINT, units % UNITS_PER_POINT))
}

/// Words are given by their keys, and in quotes only where a `#` would start a comment.
fn format_outcome(ty: &Type, value: &Value) -> String {
    let keys = ty.show_key(value);
    if keys.contains('#') { ty.show_source(value) } else { keys }
}

fn format_row(chance: &str, outcome: &str) -> String {
    format!("{chance:>15}  {outcome}")
}

/// The line under which a test's snapshots are stored.
pub fn snapshot_heading(title: &str) -> String {
    format!("test {}", serde_json::Value::from(title))
}

impl TestResult {
    pub fn heading(&self) -> String {
        snapshot_heading(&self.title)
    }

    /// Its snapshots, as they would be stored.
    pub fn lines(&self) -> Vec<&str> {
        self.snapshots.iter().flat_map(|snapshot| &snapshot.lines).map(String::as_str).collect()
    }

    pub fn agrees_with(&self, stored: &[&str]) -> bool {
        self.compare_snapshots("", stored).is_none()
    }

    pub(super) fn compare_snapshots(&self, name: &str, stored: &[&str]) -> Option<Diagnostic> {
        let mut pending = stored.iter();
        let first_changed = self.snapshots.iter().find(|snapshot| {
            !snapshot
                .lines
                .iter()
                .all(|line| pending.next().is_some_and(|x| is_equivalent(x, line)))
        });
        let failure = match first_changed {
            Some(new) if stored.is_empty() => return Some(self.new_snapshot_error(name, new)),
            Some(changed) => {
                Diagnostic::error("changed-snapshot", format!("this is not what `{name}` keeps"))
                    .label(changed.span, "the first snapshot that differs")
            }
            None if pending.len() == 0 => return None,
            None => {
                let message = format!("`{name}` keeps more than this test's snapshots");
                Diagnostic::error("stale-snapshot", message)
            }
        };
        let failure = failure.note(render_diff(stored, &self.lines()));
        Some(label_with_test(failure.remedy(Remedy::AcceptSnapshots), self.span))
    }

    fn new_snapshot_error(&self, name: &str, first: &Snapshot) -> Diagnostic {
        let message = format!("`{name}` does not have this snapshot yet");
        let lines = ["The rules give:"].into_iter().chain(self.lines()).map(String::from);
        let failure = Diagnostic::error("new-snapshot", message)
            .label(first.span, "these odds have not been accepted")
            .note(truncate_lines(lines.collect()))
            .remedy(Remedy::KeepSnapshots);
        label_with_test(failure, self.span)
    }
}

/// Ignores spacing and symbol spelling, so that formatting a rule file changes no snapshot.
pub(super) fn is_equivalent(stored: &str, actual: &str) -> bool {
    let characters = |line| str::split_whitespace(line).flat_map(str::chars);
    let question = |line: &str| line.strip_prefix(QUESTION_PREFIX).map(NormalisedText::new);
    characters(stored).eq(characters(actual))
        || question(stored).is_some_and(|stored| Some(stored) == question(actual))
}

pub(super) fn render_diff(stored: &[&str], actual: &[&str]) -> String {
    let hunks = group_diff_ops(edit_script(stored, actual), CONTEXT_LINES);
    let mut lines = vec![String::from("`-` is what was kept, and `+` is what the rules give now:")];
    for (position, hunk) in hunks.iter().enumerate() {
        lines.extend((position > 0).then(|| "…".into()));
        let changes = hunk.iter().flat_map(|run| run.iter_changes(stored, actual));
        lines.extend(changes.map(|change| format!("{}{}", change.tag(), change.value())));
    }
    truncate_lines(lines)
}

fn truncate_lines(mut lines: Vec<String>) -> String {
    if lines.len() > MAX_LINES_SHOWN + 1 {
        let more = lines.split_off(MAX_LINES_SHOWN).len();
        lines.push(format!("… and {more} more lines"));
    }
    lines.join("\n")
}
