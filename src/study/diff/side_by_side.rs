//! Compares a baseline with several variants at once: every side's odds at the same inputs.
//!
//! With no settings, each variant has a [`Diff`] of its own, whose search finds the inputs at
//! which it matters. All the sides are then solved at those.

use rustc_hash::FxHashSet;

use super::settings::{fixed_settings, missing_value, solve_sides};
use super::{
    Diff, DiffRow, DiffSide, DiffTarget, InputValue, OddsComparison, RowOrigin, RuleDiff,
    SettingAxis, SideResult, check_plays, first_error, is_general, targets,
};
use crate::check::{Checker, ModuleRef, Query, Setting};
use crate::source::Diagnostic;
use crate::study::{ProgressCallback, SolveOptions};

/// How many of the inputs that a search finds are shown, for one variant and one rule.
const MAX_FINDINGS: usize = 3;

pub struct SideBySide {
    pub query: Query,
    /// The baseline against each variant, and last against all together if they combine. Each
    /// has its source changes, and its rules if they were searched.
    pub pairs: Vec<Diff>,
    /// Why the variants cannot be combined.
    pub conflict: Option<String>,
    /// The most informative come first.
    pub rules: Vec<RuleColumns>,
    pub skipped: Vec<(String, String)>,
}

pub struct RuleColumns {
    pub name: String,
    pub text: Option<String>,
    /// The settings that were given one value, and those that were given several.
    pub fixed: Vec<Setting>,
    pub axes: Vec<SettingAxis>,
    pub rows: Vec<SideBySideRow>,
}

pub struct SideBySideRow {
    pub inputs: Vec<InputValue>,
    /// The baseline's, and then one for each of the pairs.
    pub results: Vec<SideResult>,
    /// For each side, whether it has no odds because it lacks a word that another has.
    pub lacks_word: Vec<bool>,
}

impl SideBySide {
    /// `together` is the variants combined, or why they cannot be.
    pub fn new(
        checker: &mut Checker,
        (base, variants): (&ModuleRef, &[ModuleRef]),
        together: Result<ModuleRef, String>,
        query: &Query,
        on_progress: ProgressCallback,
    ) -> Result<Self, Vec<Diagnostic>> {
        let modules = [base].into_iter().chain(variants).chain(&together);
        let sides = modules.map(|subject| DiffSide::new(checker, subject.clone()));
        let sides = sides.collect::<Result<Vec<_>, _>>()?;
        check_plays(checker, &sides, query)?;
        let (conflict, (pairs, rules, skipped)) = (together.err(), Default::default());
        let mut all = Self { query: query.clone(), pairs, conflict, rules, skipped };
        let (mut targets, mut last_errors) = (Vec::new(), None);
        targets.extend(query.text.as_deref().map(|text| DiffTarget::new(Some(text))));
        for variant in &sides[1..] {
            let subjects = [base.clone(), variant.subject.clone()];
            let (mut pair, pair_sides) = Diff::from_sources(checker, subjects, query)?;
            if query.settings.is_empty() {
                // The question may fit only some of the variants.
                last_errors =
                    pair.compare_rules(checker, &pair_sides, on_progress).err().or(last_errors);
            } else if query.text.is_none() {
                targets.extend(targets::affected(checker, &pair_sides, &pair));
            }
            all.pairs.push(pair);
        }
        let mut searched: Vec<_> = all.pairs.iter().flat_map(|pair| &pair.rules).collect();
        searched.sort_by(|a, b| a.most_informative_first(b));
        targets.extend(searched.iter().map(|rule| DiffTarget::new(rule.text.as_deref())));

        let solver = RowSolver { sides: &sides, query, on_progress };
        let mut seen = FxHashSet::default();
        for target in targets.iter().filter(|target| seen.insert(target.text.clone())) {
            match solver.solve_rule(checker, target, &all.pairs) {
                Ok(rule) => all.rules.push(rule),
                Err(errors) => {
                    all.skipped.push((target.name(), first_error(&errors)));
                    last_errors = Some(errors);
                }
            }
        }
        let unsearched = all.pairs.iter().flat_map(|pair| &pair.skipped);
        let mut named: Vec<_> = targets.iter().map(DiffTarget::name).collect();
        for (name, reason) in unsearched {
            if !named.contains(name) {
                named.push(name.clone());
                all.skipped.push((name.clone(), reason.clone()));
            }
        }
        // As in a diff, a query that fits no rule is an error.
        last_errors.filter(|_| all.rules.is_empty() && !is_general(query)).map_or(Ok(all), Err)
    }

    /// How many variants there are, not counting all together.
    pub fn variant_count(&self) -> usize {
        self.pairs.len() - usize::from(self.conflict.is_none())
    }
}

struct RowSolver<'a> {
    sides: &'a [DiffSide],
    query: &'a Query,
    on_progress: ProgressCallback<'a>,
}

impl RowSolver<'_> {
    fn solve_rule(
        &self,
        checker: &mut Checker,
        target: &DiffTarget,
        pairs: &[Diff],
    ) -> Result<RuleColumns, Vec<Diagnostic>> {
        let searched = pairs.iter().flat_map(|pair| &pair.rules);
        let cases = telling_inputs(searched.filter(|rule| rule.text == target.text));
        let (mut axes, mut rows) = (Vec::new(), Vec::new());
        if cases.is_empty() {
            (axes, rows) = self.solve(checker, target, self.query)?;
        }
        for inputs in cases {
            let settings = inputs.iter().map(InputValue::to_setting).collect();
            let query = Query { settings, ..self.query.clone() };
            let solved = self.solve(checker, target, &query)?.1.pop();
            rows.extend(solved.map(|row| SideBySideRow { inputs, ..row }));
        }
        let fixed = fixed_settings(self.query, &axes);
        Ok(RuleColumns { name: target.name(), text: target.text.clone(), fixed, axes, rows })
    }

    fn solve(
        &self,
        checker: &mut Checker,
        target: &DiffTarget,
        query: &Query,
    ) -> Result<(Vec<SettingAxis>, Vec<SideBySideRow>), Vec<Diagnostic>> {
        let Self { sides, on_progress, .. } = *self;
        let (axes, cells) =
            solve_sides(checker, sides, target, query, SolveOptions::DEFAULT, on_progress)?;
        let rows = cells.into_iter().map(|(inputs, results)| {
            let lacks = |(side, result): (usize, &SideResult)| {
                result.is_err() && missing_value(sides, side, target, query, &inputs).is_some()
            };
            let lacks_word = results.iter().enumerate().map(lacks).collect();
            SideBySideRow { inputs, results, lacks_word }
        });
        Ok((axes, rows.collect()))
    }
}

/// The defaults; the inputs at which each variant shows, if it does not there; and those joined.
fn telling_inputs<'a>(searches: impl Iterator<Item = &'a RuleDiff>) -> Vec<Vec<InputValue>> {
    let (mut cases, mut simplest): (Vec<Vec<InputValue>>, Vec<&DiffRow>) = Default::default();
    let mut add = |inputs: &[InputValue]| {
        let is_in = |x: &InputValue, all: &[InputValue]| {
            all.iter().any(|other| (&other.name, &other.text) == (&x.name, &x.text))
        };
        let is_same =
            |case: &Vec<_>| case.len() == inputs.len() && inputs.iter().all(|x| is_in(x, case));
        if !cases.iter().any(is_same) {
            cases.push(
                inputs.iter().map(|x| InputValue { baseline_value: None, ..x.clone() }).collect(),
            );
        }
    };
    for rule in searches {
        rule.defaults().inspect(|row| add(&row.inputs));
        let primary = rule.primary_row().filter(|row| row.differs());
        let is_other = |row: &&DiffRow| {
            row.differs() && !matches!(row.origin, RowOrigin::Search | RowOrigin::Defaults)
        };
        let findings = primary.into_iter().chain(rule.rows.iter().filter(is_other));
        findings.take(MAX_FINDINGS).for_each(|row| add(&row.inputs));
        simplest.extend(primary.filter(|row| row.origin == RowOrigin::Search));
    }
    let mut joined: Vec<InputValue> = Vec::new();
    for input in simplest.iter().flat_map(|row| &row.inputs) {
        if joined.iter().all(|earlier| earlier.name != input.name) {
            joined.push(input.clone());
        }
    }
    if simplest.len() > 1 {
        add(&joined);
    }
    cases
}

impl SideBySideRow {
    /// For each side after the baseline, the largest change in a chance, if both have odds.
    pub fn largest_changes(&self) -> impl Iterator<Item = Option<f64>> {
        let base = &self.results[0];
        self.results[1..].iter().map(move |variant| {
            Some(OddsComparison::new([base.as_ref().ok()?, variant.as_ref().ok()?]).max_change())
        })
    }
}
