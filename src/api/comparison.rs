//! Diffs and impacts: the requests that compare a game with a changed copy of it.

use serde::{Serialize, Serializer};

use super::question::PreparedQuestion;
use super::{
    Answer, Context, DiffRequest, Error, ImpactRequest, Method, ModifierLine, ModuleAssumptions,
    ModuleRef, Odds, Plot, Query, Report, Value,
};
use crate::check::Checker;
use crate::report::json::LineBreaks;
use crate::report::page::Page;
use crate::report::plot::{self, FigureSpec, Wording};
use crate::report::{Theme, diff, impact};
use crate::study;

/// What a variant of a game changes.
pub struct Diff(study::diff::Diff);

/// One rule at one choice of inputs, before and after.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DiffRow {
    /// The rule's name.
    pub rule: String,
    /// The name and the value of each input that was swept or searched.
    pub inputs: Vec<(String, Value)>,
    /// The odds in the base, or why there are none.
    pub base: Result<Odds, String>,
    /// The odds in the variant, or why there are none.
    pub variant: Result<Odds, String>,
    /// The largest change in a chance, if both have odds.
    pub largest: Option<f64>,
}

/// How much each modifier line matters to a figure.
pub struct Impact {
    query: Query,
    impact: study::Impact,
}

impl Context<'_> {
    /// Compares the text of two modules, and then their odds.
    pub fn diff(&self, request: &DiffRequest) -> Result<Answer<Diff>, Error> {
        let (sides, query, mut checker) = self.diff_parts(request);
        let diff = study::diff::Diff::new(&mut checker, sides.clone(), &query, self.on_progress);
        let diff = diff.map_err(|errors| self.error(errors, checker.sources()))?;
        let texts: Vec<_> = diff.rules.iter().map(|rule| &rule.text).collect();
        let (assumed, warnings) =
            (assumed_in(&mut checker, &query, &texts, &sides), diff.warnings.clone());
        Ok(self.answer(Diff(diff), &warnings, checker.sources())?.assuming(&assumed))
    }

    /// Compares only the query's own rule, at its settings or else its defaults, with no search.
    pub(crate) fn diff_at_settings(&self, request: &DiffRequest) -> Result<Answer<Diff>, Error> {
        let (sides, query, mut checker) = self.diff_parts(request);
        let options = self.solve_options(Method::default(), sides.len());
        let diff = study::diff::Diff::at_settings(
            &mut checker,
            sides.clone(),
            &query,
            options,
            self.on_progress,
        );
        let diff = diff.map_err(|errors| self.error(errors, checker.sources()))?;
        let assumed = assumed_in(&mut checker, &query, &[&query.text], &sides);
        let warnings = diff.warnings.clone();
        Ok(self.answer(Diff(diff), &warnings, checker.sources())?.assuming(&assumed))
    }

    fn diff_parts(&self, request: &DiffRequest) -> ([ModuleRef; 2], Query, Checker<'_>) {
        let query = Query { module: None, ..self.query(&request.query) };
        ([request.base.clone(), request.variant.clone()], query, self.checker())
    }

    /// Leaves out each modifier line in turn.
    pub fn impact(&self, request: &ImpactRequest) -> Result<Answer<Impact>, Error> {
        self.impact_after(request, |_| Ok(()))
    }

    /// Calls `on_prepared` before the long work starts.
    pub(crate) fn impact_after(
        &self,
        request: &ImpactRequest,
        on_prepared: impl FnOnce(&PreparedQuestion) -> Result<(), Error>,
    ) -> Result<Answer<Impact>, Error> {
        // One checker does it all, because a line is known by its span.
        let mut checker = self.checker();
        let prepared = self.prepare_with(&mut checker, &request.query)?;
        on_prepared(&prepared)?;
        let PreparedQuestion { query, question } = &prepared;
        let impact = study::Impact::new(&mut checker, query, question, self.on_progress);
        let impact = impact.map_err(|error| self.error([error], &question.sources))?;
        self.answer_to(question, Impact { query: query.clone(), impact })
    }
}

/// The assumed values that the compared rules depend on, in the baseline or any side after it.
pub(super) fn assumed_in(
    checker: &mut Checker,
    query: &Query,
    rules: &[&Option<String>],
    sides: &[ModuleRef],
) -> Vec<ModuleAssumptions> {
    let mut merged: Vec<ModuleAssumptions> = Vec::new();
    for (side, rule) in sides.iter().rev().flat_map(|s| rules.iter().map(move |&r| (s, r))) {
        let (module, text) = (Some(side.clone()), rule.clone());
        let compiled =
            checker.compile(&Query { module, text, allows_idle_plays: true, ..query.clone() });
        for mut found in compiled.into_iter().flat_map(|compiled| compiled.assumed) {
            match merged.iter_mut().find(|known| known.module == found.module) {
                Some(known) => {
                    found.names.retain(|name| !known.names.contains(name));
                    known.names.extend(found.names);
                }
                None => merged.push(found),
            }
        }
    }
    // A variant has its own copy of what it inherits, so the other sides list only the rest.
    let names: Vec<_> = sides.iter().map(|side| side.normalised().to_string()).collect();
    let mut listed = Vec::new();
    merged.retain_mut(|found| {
        if names.contains(&found.module) {
            found.names.retain(|name| !listed.contains(name));
            listed.extend(found.names.iter().cloned());
        }
        !found.names.is_empty()
    });
    merged
}

pub(super) fn named_inputs(inputs: &[study::diff::InputValue]) -> Vec<(String, Value)> {
    inputs.iter().map(|x| (x.name.clone(), Value::new(&x.value, &x.ty))).collect()
}

/// Whether settings were given, and no side has odds at any of them.
#[cfg(feature = "cli")]
pub(super) fn always_fails<'a>(
    query: &Query,
    sides: impl Iterator<Item = &'a study::diff::SideResult>,
) -> bool {
    let mut sides = sides.peekable();
    !query.settings.is_empty() && sides.peek().is_some() && sides.all(Result::is_err)
}

impl Diff {
    /// The rules that change most come first.
    pub fn rows(&self) -> impl Iterator<Item = DiffRow> {
        diff::all_rows(&self.0).map(|(rule, row)| {
            let odds = |(solution, shape)| Odds::new(solution, &shape, &self.0.query);
            let [base, variant] = row.results.clone().map(|side| side.map(odds));
            let inputs = named_inputs(&row.inputs);
            let largest = row.comparison.as_ref().map(|_| row.max_change());
            DiffRow { rule: rule.name.clone(), inputs, base, variant, largest }
        })
    }

    #[cfg(feature = "cli")]
    pub(crate) fn always_fails(&self) -> bool {
        always_fails(&self.0.query, diff::all_rows(&self.0).flat_map(|(_, row)| &row.results))
    }
}

impl Serialize for Diff {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        diff::json(&self.0).serialize(serializer)
    }
}

impl Report for Diff {
    const LINE_BREAKS: LineBreaks = &[(1, "changes"), (1, "rows"), (1, "searches"), (1, "skipped")];

    fn page(answer: &Answer<Self>, _: Theme) -> Page {
        diff::page(&answer.0)
    }

    fn csv(answer: &Answer<Self>) -> String {
        diff::csv(&answer.0)
    }

    fn plot_csv(answer: &Answer<Self>, wording: &Wording) -> String {
        plot::table::diff(&answer.0, wording)
    }

    fn remarks(answer: &Answer<Self>) -> Vec<String> {
        diff::remarks(&answer.0)
    }
}

impl Plot for Diff {
    fn figure(answer: &Answer<Self>, width: u32) -> FigureSpec {
        let rows =
            diff::all_rows(&answer.0).flat_map(|(_, row)| row.results.iter().rev().flatten());
        let enums: Vec<_> = rows.take(1).flat_map(|(_, shape)| shape.enums.to_vec()).collect();
        FigureSpec::for_diff(&answer.0, Wording::new(&answer.sources, &enums), width)
    }

    fn draw(answer: &Answer<Self>, figure: &FigureSpec) -> String {
        plot::diff(&answer.0, figure)
    }
}

impl Impact {
    /// The chance of a yes or no, or the mean of a number, with every line.
    pub fn figure(&self) -> f64 {
        self.impact.baseline.value
    }

    /// Every line that the question reaches, the largest change first.
    pub fn lines(&self) -> Vec<ModifierLine> {
        impact::lines(&self.impact)
    }
}

impl Serialize for Impact {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        impact::json(&self.impact).serialize(serializer)
    }
}

impl Report for Impact {
    const LINE_BREAKS: LineBreaks = &[(1, "lines")];

    fn page(answer: &Answer<Self>, theme: Theme) -> Page {
        let Query { of, text, .. } = &answer.query;
        let metric = of.first().or(text.as_ref()).map_or("result", |text| text.trim());
        impact::page(&answer.impact, metric, theme)
    }

    fn csv(answer: &Answer<Self>) -> String {
        impact::csv(&answer.impact)
    }
}

impl Plot for Impact {
    fn figure(answer: &Answer<Self>, width: u32) -> FigureSpec {
        FigureSpec::for_impact(&answer.query, &answer.impact, answer.wording(), width)
    }

    fn draw(answer: &Answer<Self>, figure: &FigureSpec) -> String {
        plot::impact(&answer.impact, figure)
    }
}
