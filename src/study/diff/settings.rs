//! Compares a rule at the settings that were given, with a sweep on each side.
//!
//! Settings and words that only some sides have are omitted from the other sides' queries.

use std::iter::zip;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    DiffRow, DiffSide, DiffTarget, InputValue, RowOrigin, RuleDiff, SideResult, Sides, first_error,
};
use crate::check::{Checker, Query, Setting, SweepInput};
use crate::program::Type;
use crate::source::Diagnostic;
use crate::source::limits::Limit;
use crate::study::{ProgressCallback, Reads, SolveOptions, Sweep, mixed_radix_digits};
use crate::syntax::words::unquote_word;

const MAX_CELLS: Limit = Limit { max: 100_000, unit: "cells in a diff" };

type SideSweep = Result<Sweep, Vec<Diagnostic>>;
/// The values of the axes, and each side's odds there.
type Cell = (Vec<InputValue>, Vec<SideResult>);

/// A setting with several values: the union of all the sides'.
pub struct SettingAxis {
    pub name: String,
    pub values: Vec<InputValue>,
}

pub(super) fn compare(
    checker: &mut Checker,
    sides: &Sides,
    target: &DiffTarget,
    query: &Query,
    options: SolveOptions,
    on_progress: ProgressCallback,
) -> Result<RuleDiff, Vec<Diagnostic>> {
    let (axes, cells) = solve_sides(checker, sides, target, query, options, on_progress)?;
    let origin = if query.settings.is_empty() { RowOrigin::Defaults } else { RowOrigin::Settings };
    let cells = cells.into_iter().take_while(|_| !checker.cancellation().is_requested());
    let rows = cells.map(|(inputs, mut results)| {
        let results = [results.remove(0), results.remove(0)];
        let missing = || missing_value(sides, 0, target, query, &inputs);
        let new_name = results[0].is_err().then(missing).flatten();
        DiffRow { new_name, ..DiffRow::new(origin, inputs, results) }
    });
    let rule = RuleDiff::new(target, rows.collect());
    Ok(RuleDiff { fixed: fixed_settings(query, &axes), axes, ..rule })
}

/// The settings that were given one value.
pub(super) fn fixed_settings(query: &Query, axes: &[SettingAxis]) -> Vec<Setting> {
    let is_fixed = |setting: &&Setting| axes.iter().all(|axis| axis.name != setting.name);
    query.settings.iter().filter(is_fixed).cloned().collect()
}

/// Solves any number of sides at every combination of the settings. It fails if all the sides do.
pub(super) fn solve_sides(
    checker: &mut Checker,
    sides: &[DiffSide],
    target: &DiffTarget,
    query: &Query,
    options: SolveOptions,
    on_progress: ProgressCallback,
) -> Result<(Vec<SettingAxis>, Vec<Cell>), Vec<Diagnostic>> {
    let sweeps = sweeps(checker, sides, target, query);
    if let Some(Err(errors)) = sweeps.last().filter(|_| sweeps.iter().all(Result::is_err)) {
        return Err(errors.clone());
    }
    let axes = build_axes(&query.settings, &sweeps);
    let size = axes.iter().fold(1_usize, |size, axis| size.saturating_mul(axis.values.len()));
    if size.max(sweeps.iter().flatten().map(Sweep::size).max().unwrap_or(0)) > MAX_CELLS.max {
        return Err(vec![MAX_CELLS.exceeded().help("Give the settings fewer values.")]);
    }
    let mut solved = Vec::new();
    for sweep in &sweeps {
        solved.push(match sweep {
            Ok(sweep) => Ok(SolvedSweep::new(sweep, options, on_progress).map_err(|e| [e])?),
            Err(errors) => Err(first_error(errors)),
        });
    }
    let cells = (0..size).map(|position| {
        let indices = mixed_radix_digits(axes.iter().map(|axis| axis.values.len()), position);
        let inputs: Vec<_> =
            zip(&axes, indices).map(|(axis, at)| axis.values[at].clone()).collect();
        let results = solved.iter().map(|side| side.as_ref()?.lookup(&inputs)).collect();
        (inputs, results)
    });
    let cells = cells.collect();
    Ok((axes, cells))
}

fn sweeps(
    checker: &mut Checker,
    sides: &[DiffSide],
    target: &DiffTarget,
    query: &Query,
) -> Vec<SideSweep> {
    let has = |side: &DiffSide, setting: &Setting| {
        setting_type(side, target, &setting.name).is_some() || has_cell(side, setting)
    };
    let own_query = |own: &DiffSide| {
        let is_kept = |s: &&Setting| has(own, s) || !sides.iter().any(|other| has(other, s));
        own.query(target, query, query.settings.iter().filter(is_kept).cloned().collect())
    };
    let mut queries: Vec<_> = sides.iter().map(own_query).collect();
    let mut sweeps: Vec<_> = queries.iter().map(|query| Sweep::new(checker, query)).collect();
    // The last side that takes the settings as they are has the most words.
    let Some(widest) = sweeps.iter().rposition(Result::is_ok) else { return sweeps };
    for (own, query) in queries.iter_mut().enumerate() {
        if let (Err(_), Ok(other)) = (&sweeps[own], &sweeps[widest]) {
            for setting in &mut query.settings {
                restrict_to_side(setting, &sides[own], target, other);
            }
            sweeps[own] = Sweep::new(checker, query);
        }
    }
    sweeps
}

/// The type of the parameter, field or constant that a setting names, if this side has it.
fn setting_type<'a>(side: &'a DiffSide, target: &DiffTarget, name: &str) -> Option<&'a Type> {
    let (mut path, snapshot) = (name.split('.'), &side.snapshot);
    let root = path.next()?;
    let rule = target.text.as_ref().and_then(|text| snapshot.callable(text.trim()));
    let parameters = rule.into_iter().flat_map(|rule| &rule.inputs).map(|p| (&p.name, &p.ty));
    let mut roots =
        parameters.chain(snapshot.constants().map(|constant| (&constant.name, &constant.ty)));
    path.try_fold(roots.find(|(name, _)| *name == root)?.1, |ty, name| match ty {
        Type::Record(record) => Some(&record.fields.iter().find(|field| field.name == name)?.ty),
        _ => None,
    })
}

/// Whether one of this side's enums has the row and the column that a setting names.
fn has_cell(side: &DiffSide, setting: &Setting) -> bool {
    let path = setting.path();
    side.snapshot.description.declarations.iter().any(|declared| {
        let Type::Enum(rows) = &declared.ty else { return false };
        path.array_windows().any(|[row, column]| {
            declared.columns.iter().any(|known| known == column)
                && rows.words.iter().chain(&rows.spellings).any(|x| x == row.trim_matches('"'))
        })
    })
}

/// The first value, among a cell's inputs and the query's settings, that the side `own` lacks.
pub(super) fn missing_value(
    sides: &[DiffSide],
    own: usize,
    target: &DiffTarget,
    query: &Query,
    inputs: &[InputValue],
) -> Option<String> {
    let fixed = query.settings.iter().map(|setting| (&setting.name, &setting.value));
    let mut all = inputs.iter().map(|input| (&input.name, &input.text)).chain(fixed);
    let missing = all.find(|(name, text)| is_missing_value(sides, own, target, name, text));
    missing.map(|(_, text)| text.clone())
}

/// Whether a setting's value is a word or a constant that the side `own` lacks, and another has.
fn is_missing_value(
    sides: &[DiffSide],
    own: usize,
    target: &DiffTarget,
    name: &str,
    value: &str,
) -> bool {
    let has = |side: &DiffSide| {
        let is_word = |ty: &Type| match ty {
            Type::Enum(ty) => {
                let bare = value.rsplit('.').next().unwrap_or(value);
                [value, bare]
                    .iter()
                    .any(|&x| ty.find(&unquote_word(x).unwrap_or_else(|| x.into())).is_some())
            }
            _ => false,
        };
        setting_type(side, target, name).is_some_and(is_word)
            || side.snapshot.constants().any(|constant| constant.name == value)
    };
    !has(&sides[own]) && sides.iter().any(has)
}

/// Keeps only those words of a list that this side has.
fn restrict_to_side(setting: &mut Setting, side: &DiffSide, target: &DiffTarget, other: &Sweep) {
    let Some(swept) = other.inputs.iter().find(|input| input.name == setting.name) else { return };
    let Some(Type::Enum(own)) = setting_type(side, target, &setting.name) else { return };
    let words = (0..swept.values.len()).map(|at| swept.text(at));
    match &words.filter(|word| own.sources().any(|known| known == *word)).collect::<Vec<_>>()[..] {
        [] => {}
        // A one-word range is still swept, so the lookup of any other word fails.
        [only] => setting.value = format!("{only}..{only}"),
        several => setting.value = several.join(","),
    }
}

fn build_axes(settings: &[Setting], sweeps: &[SideSweep]) -> Vec<SettingAxis> {
    let mut axes: Vec<SettingAxis> = Vec::new();
    for Setting { name, .. } in settings {
        let inputs = sweeps.iter().rev().flatten().flat_map(|sweep| &sweep.inputs);
        let mut values = Vec::new();
        for input in inputs.filter(|input| input.name == *name) {
            for (at, value) in input.values.iter().enumerate() {
                let value = InputValue::new(name, value.clone(), &input.ty);
                values.push(InputValue { text: input.text(at), ..value });
            }
        }
        let mut seen = FxHashSet::default();
        values.retain(|choice| seen.insert(choice.text.clone()));
        if !values.is_empty() && axes.iter().all(|axis| axis.name != *name) {
            axes.push(SettingAxis { name: name.clone(), values });
        }
    }
    axes
}

/// Every cell of one side's sweep.
struct SolvedSweep<'a> {
    /// Each input, with a map from a value's text to its index.
    inputs: Vec<(&'a SweepInput, FxHashMap<String, usize>)>,
    cells: Vec<SideResult>,
}

impl<'a> SolvedSweep<'a> {
    fn new(
        sweep: &'a Sweep,
        options: SolveOptions,
        on_progress: ProgressCallback,
    ) -> Result<Self, Diagnostic> {
        let mut cells = Vec::new();
        sweep.run(options, Reads::Joint, on_progress, |cell| {
            let result = cell.solution.map(|solution| (solution, sweep.shape.clone()));
            cells.push(result.map_err(|error| error.message));
            Ok(())
        })?;
        let indices =
            |input: &SweepInput| (0..input.values.len()).map(|at| (input.text(at), at)).collect();
        let inputs = sweep.inputs.iter().map(|input| (input, indices(input))).collect();
        Ok(Self { inputs, cells })
    }

    fn lookup(&self, values: &[InputValue]) -> SideResult {
        let mut position = 0;
        for (input, indices) in &self.inputs {
            let chosen = values.iter().find(|choice| choice.name == input.name);
            let text = chosen.map_or("", |choice| &choice.text);
            let missing = || format!("`{}` cannot be `{text}`", input.name);
            position = position * input.values.len() + indices.get(text).ok_or_else(missing)?;
        }
        self.cells[position].clone()
    }
}
