//! The balance of a set of types: who beats whom, and what each should cost.

use serde::{Serialize, Serializer};

use super::{
    Answer, BalanceRequest, Context, Diagnostic, Error, Formula, Plot, Query, Report, Standing,
};
use crate::check::ColumnCells;
use crate::program::Value;
use crate::report::json::LineBreaks;
use crate::report::page::Page;
use crate::report::plot::{self, FigureSpec};
use crate::report::{Theme, balance};
use crate::source;
use crate::study::balance::{self as study, Roster};

/// How some types fare against one another. They come in the order of the first side's setting.
pub struct Balance {
    query: Query,
    study: study::Balance,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TypeColumn {
    name: String,
    is_yes_no: bool,
    values: Vec<f64>,
}

impl Context<'_> {
    /// Fights each type against each other from both sides, and with a pricing finds fair costs.
    /// Every fight is worked out exactly, and one that fails is an error.
    pub fn balance(&self, request: &BalanceRequest) -> Result<Answer<Balance>, Error> {
        self.balance_after(request, false, |_| Ok(()))
    }

    /// Passes the warnings to `on_prepared` before the long work starts. With `amends`, it refuses
    /// then too if no house rule could set the costs.
    pub(crate) fn balance_after(
        &self,
        request: &BalanceRequest,
        amends: bool,
        on_prepared: impl FnOnce(&[Diagnostic]) -> Result<(), Error>,
    ) -> Result<Answer<Balance>, Error> {
        let (query, mut checker) = (self.query(&request.query), self.checker());
        let roster = Roster::new(&mut checker, &query, request.pricing.as_ref());
        let sources = checker.sources();
        let roster = roster.map_err(|errors| self.error(errors, sources))?;
        on_prepared(&self.diagnostics(roster.warnings.iter().cloned(), sources))?;
        let to_error = |error| self.error([error], sources);
        if amends {
            balance::check_amendable(&roster.sides[0], &roster.facts).map_err(to_error)?;
        }
        let study = study::Balance::new(&roster, self.on_progress).map_err(to_error)?;
        let answer = self.answer(Balance { query, study }, &roster.warnings, sources)?;
        Ok(answer.assuming(&roster.assumed))
    }

    /// The columns, tags or fields in which each of the first side's types has a number, or a yes or no.
    pub(crate) fn type_columns(&self, query: &Query) -> Result<Vec<TypeColumn>, Error> {
        let (query, mut checker) = (self.query(query), self.checker());
        let mut read = |columns: &[String]| match checker.compile_with_facts(&query, columns) {
            Ok((_, facts)) => Ok(facts.into_iter().next()),
            Err(errors) => Err(self.error(errors, checker.sources())),
        };
        let mut names = read(&[])?.map(|facts| facts.columns).unwrap_or_default();
        names.extend(read(&names)?.map(|facts| facts.tags).unwrap_or_default());
        let cells = read(&names)?.map(|facts| facts.cells).unwrap_or_default();
        let column = |(name, cells): (String, Vec<ColumnCells>)| {
            let own = cells.into_iter().find(|column| column.name == name)?;
            let cells: Vec<Value> = own.cells.into_iter().collect::<Result<_, _>>().ok()?;
            let is_plain =
                |cell: &Value| matches!(cell, Value::Int(_) | Value::Fraction(_) | Value::Bool(_));
            cells.iter().all(is_plain).then(|| TypeColumn {
                name,
                is_yes_no: matches!(cells.first(), Some(Value::Bool(_))),
                values: cells.iter().map(Value::as_float).collect(),
            })
        };
        Ok(names.into_iter().zip(cells).filter_map(column).collect())
    }

    /// Fails if a new file at `path` would not check with this text.
    #[cfg(feature = "cli")]
    pub(crate) fn check_draft(&self, path: &std::path::Path, text: &str) -> Result<(), Error> {
        let (errors, sources) = crate::study::Scaffold { loader: self.loader, path }.errors(text);
        let note = format!("`{}` would have this mistake, so it was not written.", path.display());
        let first = errors.into_iter().next();
        first.map_or(Ok(()), |error| Err(self.error([error.note(note)], &sources)))
    }
}

impl Balance {
    /// Each type's mean edge, its share, and any costs.
    pub fn types(&self) -> &[Standing] {
        &self.study.types
    }

    /// A row for each type, with its edge over each: its success against that one, less that one's
    /// against it.
    pub fn edges(&self) -> &[Vec<f64>] {
        &self.study.edges.rows
    }

    /// The positions of three types, each with an edge over the next and the last over the first.
    /// The circle whose weakest edge is greatest comes first.
    pub fn circles(&self) -> Vec<[usize; 3]> {
        self.study.circles.iter().map(|circle| circle.types).collect()
    }

    pub(crate) fn summary(&self) -> serde_json::Value {
        balance::summary(&self.study)
    }

    /// The fit of the fair costs, if the pricing asked for one.
    pub fn formula(&self) -> Option<&Formula> {
        self.study.prices.as_ref()?.formula.as_ref()
    }

    /// The text of a house rule that sets the rounded fair costs. `base` is what follows its
    /// `extends`: a library module's name, or a path in quotes. It is an error if there was no
    /// pricing, or if the costs are declared outside the module.
    pub fn house_rule(&self, base: &str) -> Result<String, Error> {
        let prices = self.study.prices.as_ref().ok_or_else(|| {
            source::Diagnostic::error("cannot-amend", "there are no costs for a house rule to set")
                .help("Give the request a `pricing`.")
        });
        prices.and_then(|x| balance::house_rule(&self.study, x, base)).map_err(Error::unplaced)
    }
}

impl Serialize for Balance {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        balance::json(&self.study).serialize(serializer)
    }
}

impl Report for Balance {
    const LINE_BREAKS: LineBreaks = &[(1, "types"), (1, "edges")];

    fn page(answer: &Answer<Self>, _: Theme) -> Page {
        balance::page(&answer.study)
    }

    fn csv(answer: &Answer<Self>) -> String {
        balance::csv(&answer.study)
    }

    fn remarks(answer: &Answer<Self>) -> Vec<String> {
        let prices = answer.study.prices.iter();
        prices.filter_map(balance::format_formula).chain(balance::remarks(&answer.study)).collect()
    }
}

impl Plot for Balance {
    fn figure(answer: &Answer<Self>, width: u32) -> FigureSpec {
        FigureSpec::for_balance(&answer.query, &answer.study, answer.wording(), width)
    }

    fn draw(answer: &Answer<Self>, figure: &FigureSpec) -> String {
        plot::balance(&answer.study, figure)
    }
}
