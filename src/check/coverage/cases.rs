//! Diagnostics for the missing cases and unreachable rows of a table or a `match`.

use std::collections::BTreeMap;

use super::axis::{AxisInterval, KeyAxis, merge_intervals};
use super::usefulness::compute_usefulness;
use super::{CaseMatrix, CaseRow};
use crate::program::{Pattern, PatternTest, Type, Value};
use crate::source::limits::COVERAGE_STEPS;
use crate::source::{Diagnostic, Fix, Help, Span, help, stack};

/// The keys that a message names, each with its uncovered values.
type Example = Vec<(usize, Vec<AxisInterval>)>;

/// A row, column or arm: its span, and its cases.
type Group<'a> = (&'a Span, &'a Vec<&'a CaseRow>);

/// At most one error, for missing cases, and a warning for each unreachable row, column or arm.
pub fn check_cases(cases: CaseMatrix) -> Vec<Diagnostic> {
    if cases.keys.iter().any(|key| key.ty == Type::Never) {
        return Vec::new();
    }
    if cases.rows.first().is_some_and(|row| stack::overflows(cases.keys.len(), row.span)) {
        return stack::overflow_error().into_iter().collect();
    }
    let axes = cases.axes();
    let Some(findings) = compute_usefulness(&axes, &cases.rows) else {
        return cases.budget_exceeded_error().into_iter().collect();
    };
    let mut diagnostics = Vec::new();
    if !findings.witnesses.is_empty() {
        diagnostics.push(cases.missing_case_error(&axes, &findings.witnesses));
    }
    let rows = cases.unreachable_groups(&findings.reached, |case| Some(case.span));
    let columns = cases.unreachable_groups(&findings.reached, |case| case.column);
    for (what, groups) in [(cases.row_noun(), rows), ("column", columns)] {
        diagnostics.extend(groups.iter().map(|group| cases.unreachable(&axes, what, group)));
    }
    diagnostics
}

impl CaseMatrix {
    pub(super) fn axes(&self) -> Vec<KeyAxis<'_>> {
        let each = self.keys.iter().enumerate().map(|(position, key)| {
            let patterns = self.rows.iter().filter_map(|row| row.patterns.get(position)?.as_ref());
            KeyAxis::new(&key.ty, patterns)
        });
        each.collect()
    }

    fn row_noun(&self) -> &'static str {
        if self.table.is_some() { "row" } else { "arm" }
    }

    /// Groups the cases by `group_span`, and keeps the groups in which no case is reachable.
    fn unreachable_groups(
        &self,
        reached: &[bool],
        group_span: impl Fn(&CaseRow) -> Option<Span>,
    ) -> BTreeMap<Span, Vec<&CaseRow>> {
        let with_spans =
            || self.rows.iter().zip(reached).filter_map(|(c, r)| Some((group_span(c)?, c, *r)));
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (span, case, _) in with_spans() {
            groups.entry(span).or_default().push(case);
        }
        for (span, ..) in with_spans().filter(|&(.., reached)| reached) {
            groups.remove(&span);
        }
        groups
    }

    fn missing_case_error(&self, axes: &[KeyAxis], witnesses: &[Vec<AxisInterval>]) -> Diagnostic {
        let example = self.select_example(axes, witnesses);
        let (mut clauses, mut patterns) = (Vec::new(), Vec::new());
        for &(key, ref intervals) in &example {
            let values: Vec<_> = intervals.iter().map(|run| axes[key].describe(run)).collect();
            let tests: Vec<_> = intervals.iter().map(|run| axes[key].render_pattern(run)).collect();
            clauses.push(format!("`{}` is {}", self.keys[key].name, values.join(" or ")));
            patterns.push(tests.join(", "));
        }
        let case = clauses.join(" and ");
        let is_column = self.is_grid() && example.iter().all(|(key, _)| key + 1 == self.keys.len());

        let mut diagnostic = match &self.table {
            Some(name) => {
                let message = format!("table `{name}` has no result when {case}");
                Diagnostic::error("table-hole", message).help(table_help(&patterns, is_column))
            }
            None => Diagnostic::error("match-hole", format!("this `match` has no arm when {case}"))
                .help(match_help(&patterns)),
        };
        if !self.rows.iter().all(|row| !row.has_guard && row.patterns.iter().all(Option::is_some)) {
            let row = self.row_noun();
            diagnostic = diagnostic.note(format!(
                "Any {row} that depends on an `if` or a variable may not apply, so it is not counted."
            ));
        }
        let mut runs = example.iter().flat_map(|(key, all)| all.iter().map(|run| (*key, run)));
        let unbounded = runs.find(|&(key, run)| axes[key].is_unbounded(run));
        if let (Some(_), Some((key, _))) = (&self.table, unbounded) {
            let name = &self.keys[key].name;
            diagnostic = diagnostic.note(format!(
                "If `{name}` never goes that far, give it bounds such as `1..6` in place of `Int`."
            ));
        }
        let missing = if is_column { "column" } else { self.row_noun() };
        diagnostic.label(self.span, format!("no {missing} takes that case"))
    }

    /// A single key shows all the witnesses. A grid omits its row keys if a column is missing, and
    /// otherwise its column key.
    fn select_example(&self, axes: &[KeyAxis], witnesses: &[Vec<AxisInterval>]) -> Example {
        if let [_] = axes {
            return vec![(0, merge_intervals(witnesses.concat()))];
        }
        let mut example: Vec<_> =
            witnesses[0].iter().map(|interval| vec![interval.clone()]).enumerate().collect();
        if self.is_grid() {
            let last = axes.len() - 1;
            let column = example.split_off(last);
            if witnesses[0][last] != axes[last].domain {
                return column;
            }
        }
        example
    }

    fn is_grid(&self) -> bool {
        self.rows.iter().any(|row| row.column.is_some())
    }

    fn unreachable(&self, axes: &[KeyAxis], what: &str, (&span, group): Group) -> Diagnostic {
        let code = if self.table.is_some() { "unreachable-row" } else { "unreachable-arm" };
        let warning = Diagnostic::warning(code, format!("this {what} can never be reached"));
        let misses = |key: usize, case: &CaseRow| {
            case.patterns[key].iter().any(|pattern| axes[key].intervals(pattern).is_empty())
        };
        match (0..axes.len()).find(|&key| group.iter().all(|case| misses(key, case))) {
            Some(key) => {
                let (name, all) = (&self.keys[key].name, axes[key].describe(&axes[key].domain));
                let whole_key = Some(span).filter(|_| axes.len() == 1 && !group[0].has_guard);
                let backwards =
                    group[0].patterns[key].as_ref().and_then(|x| reversed_range_help(x, whole_key));
                let help = format!("Take the {what} out, or change it: `{name}` can be {all}.");
                let label = format!("`{name}` is never this");
                warning.label(span, label).help(backwards.unwrap_or(help.into()))
            }
            None => warning
                .label(span, format!("earlier {what}s take every case that this one would"))
                .help(format!(
                    "The first {what} that fits wins, so move this one earlier or take it out."
                )),
        }
    }

    /// `None` if a catch-all row makes the rows exhaustive, so that only warnings are lost.
    fn budget_exceeded_error(&self) -> Option<Diagnostic> {
        let is_wildcard = |pattern: &Option<Pattern<Value>>| {
            pattern.as_ref().is_some_and(|pattern| pattern.0.contains(&PatternTest::Wildcard))
        };
        let has_catch_all =
            self.rows.iter().any(|row| !row.has_guard && row.patterns.iter().all(is_wildcard));
        let help = format!("Make the last {} `_` for every key.", self.row_noun());
        (!has_catch_all)
            .then(|| COVERAGE_STEPS.exceeded().label(self.span, "too many cases").help(help))
    }
}

fn table_help(patterns: &[String], is_column: bool) -> String {
    let keys = patterns.join(" | ");
    let addition = match is_column {
        true => format!("a column headed `{keys}`"),
        false => format!("the row `| {keys} | … |`"),
    };
    format!("Add {addition}. A key of `_` takes all the rest, and a result of `-` forbids it.")
}

fn match_help(patterns: &[String]) -> String {
    let each: Vec<_> = patterns.iter().map(|pattern| pattern.replace(", ", " or ")).collect();
    let arm = if let [only] = patterns { only.clone() } else { format!("({})", each.join(", ")) };
    format!("Add the arm `{arm} => …`, or end with `_ => …`.")
}

/// The help, if `pattern` contains an integer range that is written from high to low.
/// `span` is that of the pattern, if it is known.
pub(super) fn reversed_range_help(pattern: &Pattern<Value>, span: Option<Span>) -> Option<Help> {
    pattern.0.iter().find_map(|test| match test {
        PatternTest::Between(Value::Int(high), Value::Int(low)) if high > low => {
            let fix = Fix::replace(span.unwrap_or_default(), format!("{low}..{high}"));
            Some(help!(
                "Write the lower number first: {}.",
                fix.only_if(span.is_some() && pattern.0.len() == 1)
            ))
        }
        _ => None,
    })
}
