//! Several variants of a game beside it: each alone, and all together.

use serde::{Serialize, Serializer};

use super::comparison::{assumed_in, named_inputs};
use super::{
    Answer, Context, Error, ModuleRef, Odds, Plot, Query, Report, SideBySideRequest, Value,
};
use crate::report::Theme;
use crate::report::diff::side_by_side;
use crate::report::json::LineBreaks;
use crate::report::page::Page;
use crate::report::plot::{self, FigureSpec};
use crate::source::{Diagnostic, Severity};
use crate::study;

/// The odds in a game, in each of several variants, and in all of them together.
pub struct SideBySide(study::diff::SideBySide);

/// One rule at one choice of inputs. Each side has its odds, or why there are none.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SideBySideRow {
    /// The rule's name.
    pub rule: String,
    /// The name and the value of each input that was swept or searched.
    pub inputs: Vec<(String, Value)>,
    /// In the base.
    pub base: Result<Odds, String>,
    /// In each variant, in the order of the request.
    pub variants: Vec<Result<Odds, String>>,
    /// In all the variants together; `None` if they [conflict](SideBySide::conflict).
    pub together: Option<Result<Odds, String>>,
}

impl Context<'_> {
    /// Compares each variant with the base, and then all of them together. If they cannot be
    /// combined, the reasons are among the warnings.
    pub fn side_by_side(&self, request: &SideBySideRequest) -> Result<Answer<SideBySide>, Error> {
        let SideBySideRequest { base, variants, query } = request;
        let Some(combined) = variants.iter().cloned().reduce(ModuleRef::with) else {
            let error = Diagnostic::error("no-question", "there is no variant to compare");
            return Err(Error::unplaced(error.help("Name at least one house rule.")));
        };
        // A checker remembers a clash, and would report it against each of the files alone.
        let mut probe = self.checker();
        let mut conflicts = probe.snapshot(&combined).err().unwrap_or_default();
        conflicts.retain(Diagnostic::is_error);
        let together = conflicts.first().map_or(Ok(combined), |first| Err(first.message.clone()));
        let sides: Vec<_> = [base].into_iter().chain(variants).cloned().collect();

        let (query, mut checker) = (Query { module: None, ..self.query(query) }, self.checker());
        let all = study::diff::SideBySide::new(
            &mut checker,
            (base, variants),
            together,
            &query,
            self.on_progress,
        );
        let all = all.map_err(|errors| self.error(errors, checker.sources()))?;
        let texts: Vec<_> = all.rules.iter().map(|rule| &rule.text).collect();
        let assumed = assumed_in(&mut checker, &query, &texts, &sides);
        let mut warnings = Vec::new();
        for warning in all.pairs[..variants.len()].iter().flat_map(|pair| &pair.warnings) {
            warnings.extend((!warnings.contains(warning)).then(|| warning.clone()));
        }
        let mut answer = self.answer(SideBySide(all), &warnings, checker.sources())?;
        let conflicts =
            conflicts.into_iter().map(|x| Diagnostic { severity: Severity::Warning, ..x });
        answer.warnings.extend(self.diagnostics(conflicts, probe.sources()));
        Ok(answer.assuming(&assumed))
    }
}

impl SideBySide {
    /// The rules that change most come first.
    pub fn rows(&self) -> impl Iterator<Item = SideBySideRow> {
        side_by_side::all_rows(&self.0).map(|(rule, row)| {
            let odds = |(solution, shape)| Odds::new(solution, &shape, &self.0.query);
            let mut variants: Vec<_> = row.results.iter().map(|x| x.clone().map(odds)).collect();
            let (base, together) =
                (variants.remove(0), variants.pop_if(|_| self.conflict().is_none()));
            let inputs = named_inputs(&row.inputs);
            SideBySideRow { rule: rule.name.clone(), inputs, base, variants, together }
        })
    }

    /// Why the variants cannot be played together, if they cannot.
    pub fn conflict(&self) -> Option<&str> {
        self.0.conflict.as_deref()
    }

    #[cfg(feature = "cli")]
    pub(crate) fn always_fails(&self) -> bool {
        let rows = self.0.rules.iter().flat_map(|rule| &rule.rows);
        super::comparison::always_fails(&self.0.query, rows.flat_map(|row| &row.results))
    }
}

impl Serialize for SideBySide {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        side_by_side::json(&self.0).serialize(serializer)
    }
}

impl Report for SideBySide {
    const LINE_BREAKS: LineBreaks = &[(1, "variants"), (1, "rows"), (1, "skipped")];

    fn page(answer: &Answer<Self>, _: Theme) -> Page {
        side_by_side::page(&answer.0)
    }

    fn csv(answer: &Answer<Self>) -> String {
        side_by_side::csv(&answer.0)
    }

    fn remarks(answer: &Answer<Self>) -> Vec<String> {
        side_by_side::remarks(&answer.0)
    }
}

impl Plot for SideBySide {
    fn figure(answer: &Answer<Self>, width: u32) -> FigureSpec {
        FigureSpec::for_side_by_side(&answer.0, answer.wording(), width)
    }

    fn draw(answer: &Answer<Self>, figure: &FigureSpec) -> String {
        plot::side_by_side(&answer.0, figure)
    }
}
