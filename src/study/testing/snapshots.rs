//! The `.snap` file beside a rule file, which stores the odds that its author has accepted.
//!
//! ```text
//! wgr snapshots, format 1
//!
//! test "a sica wins ties"
//!   snapshot attack(sica: yes)
//!      44.367284%  miss
//!      55.632716%  hit
//! ```
//!
//! These files outlive releases, so the text depends on the true odds and not on the solver. It
//! has no fractions, which depend on the budget, and no outcome so rare that it depends on where
//! a tail was truncated. No line's layout depends on another's, to keep diffs small.

use rustc_hash::{FxHashMap, FxHashSet};
use similar::TextDiff;
use unicode_normalization::UnicodeNormalization;

use super::lazy_number::to_eval_error;
use super::{TestResult, label_with_test};
use crate::eval::EvalError;
use crate::odds::Solution;
use crate::program::Type;
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Remedy, Sources, Span};
use crate::syntax::NormalisedText;

const HEADER: &str = "wgr snapshots, format ";
const QUESTION_PREFIX: &str = "  snapshot ";
const FORMAT: u64 = 1;
/// Probabilities are stored in millionths of a percentage point.
const UNITS_PER_POINT: u64 = 1_000_000;
/// Rounds an exact half unit up, despite floating-point or truncation error.
const ROUNDING_BIAS: f64 = 2e-12;
const MAX_OUTCOMES: Limit = Limit { max: 2_000, unit: "outcomes in a snapshot" };
const MAX_LINES_SHOWN: usize = 24;

pub struct Snapshot {
    span: Span,
    lines: Vec<String>,
}

#[derive(Default, PartialEq)]
pub struct SnapshotFile {
    /// Each unindented line, with the indented lines under it.
    entries: Vec<(String, Vec<String>)>,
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
                Some(chance) => lines.push(format_row(&chance, &ty.show(&outcome.value))),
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

fn format_row(chance: &str, outcome: &str) -> String {
    format!("{chance:>15}  {outcome}")
}

impl SnapshotFile {
    /// Parses the file called `name`. A file that fails to parse must not be overwritten.
    pub fn parse(name: &str, text: &str) -> Result<Self, Diagnostic> {
        let text: String = text.nfc().collect();
        let mut lines = text.lines().map(str::trim_end).filter(|line| !line.is_empty());
        let Some(header) = lines.next() else { return Ok(Self::default()) };
        let header = header.split_whitespace().collect::<Vec<_>>().join(" ");
        match header.strip_prefix(HEADER).and_then(|format| format.parse().ok()) {
            Some(FORMAT) => {}
            Some(later @ 2..) => return Err(newer_format_error(name, later)),
            _ => return Err(bad_header_error(name)),
        }
        let mut entries = Vec::<(String, Vec<String>)>::new();
        for line in lines {
            match entries.last_mut().filter(|_| line.starts_with(char::is_whitespace)) {
                Some((_, body)) => body.push(line.into()),
                None => entries.push((line.into(), Vec::new())),
            }
        }
        Ok(Self { entries })
    }

    /// The file's text, unless it would be empty.
    pub fn render(&self) -> Option<String> {
        let entries = self.entries.iter().map(|(heading, lines)| {
            format!("\n{heading}\n{}", lines.iter().flat_map(|x| [x, "\n"]).collect::<String>())
        });
        let entries: String = entries.collect();
        (!entries.is_empty()).then(|| format!("{HEADER}{FORMAT}\n{entries}"))
    }

    /// The file with the snapshots of the tests that passed. Other tests keep their stored ones.
    pub fn updated(&self, results: &[TestResult]) -> Self {
        let stored = self.by_heading();
        let entries = results.iter().map(|result| {
            let heading = result.heading();
            let lines = match result.failures.is_empty() {
                true => result.lines(),
                false => stored.get(&*heading).cloned().unwrap_or_default(),
            };
            (heading, lines.into_iter().map(String::from).collect::<Vec<_>>())
        });
        Self { entries: entries.filter(|(_, lines)| !lines.is_empty()).collect() }
    }

    /// Fails each passing test whose snapshots differ from the stored ones.
    pub fn compare(&self, name: &str, results: &mut [TestResult]) {
        let stored = self.by_heading();
        for result in results.iter_mut().filter(|result| result.failures.is_empty()) {
            let stored = stored.get(&*result.heading()).map_or(&[][..], Vec::as_slice);
            result.failures.extend(result.compare_snapshots(name, stored));
        }
    }

    /// A failure for each entry that matches no test.
    pub fn find_obsolete(&self, name: &str, results: &[TestResult]) -> Vec<Diagnostic> {
        let headings: FxHashSet<_> = results.iter().map(TestResult::heading).collect();
        let obsolete = self.entries.iter().filter(|(heading, _)| !headings.contains(heading));
        let failures = obsolete.map(|(heading, lines)| {
            let message = format!("`{name}` keeps snapshots for a test that is gone");
            let stored: Vec<_> = [heading].into_iter().chain(lines).map(String::as_str).collect();
            Diagnostic::error("stale-snapshot", message)
                .note(render_diff(&stored, &[]))
                .remedy(Remedy::DropSnapshots)
        });
        failures.collect()
    }

    fn by_heading(&self) -> FxHashMap<&str, Vec<&str>> {
        let mut stored = FxHashMap::<&str, Vec<&str>>::default();
        for (heading, lines) in &self.entries {
            stored.entry(heading).or_default().extend(lines.iter().map(String::as_str));
        }
        stored
    }
}

impl TestResult {
    fn heading(&self) -> String {
        format!("test {}", serde_json::Value::from(self.title.as_str()))
    }

    fn lines(&self) -> Vec<&str> {
        self.snapshots.iter().flat_map(|snapshot| &snapshot.lines).map(String::as_str).collect()
    }

    fn compare_snapshots(&self, name: &str, stored: &[&str]) -> Option<Diagnostic> {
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
fn is_equivalent(stored: &str, actual: &str) -> bool {
    let characters = |line| str::split_whitespace(line).flat_map(str::chars);
    let question = |line: &str| line.strip_prefix(QUESTION_PREFIX).map(NormalisedText::new);
    characters(stored).eq(characters(actual))
        || question(stored).is_some_and(|stored| Some(stored) == question(actual))
}

fn render_diff(stored: &[&str], actual: &[&str]) -> String {
    let diff = TextDiff::from_slices(stored, actual);
    let mut lines = vec![String::from("`-` is what was kept, and `+` is what the rules give now:")];
    for (position, hunk) in diff.unified_diff().iter_hunks().enumerate() {
        lines.extend((position > 0).then(|| "…".into()));
        lines.extend(
            hunk.iter_changes().map(|change| format!("{}{}", change.tag(), change.value())),
        );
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

fn newer_format_error(name: &str, format: u64) -> Diagnostic {
    let message =
        format!("`{name}` is in format {format}, and this wgr reads only format {FORMAT}");
    Diagnostic::error("snapshot-format", message).help("Use the later wgr that wrote it.")
}

fn bad_header_error(name: &str) -> Diagnostic {
    Diagnostic::error("snapshot-format", format!("`{name}` is not a file of snapshots"))
        .note(format!("Its first line should be `{HEADER}{FORMAT}`."))
        .remedy(Remedy::MendSnapshots)
}
