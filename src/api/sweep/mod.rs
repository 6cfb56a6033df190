//! Sweeps: gathered into one answer, or streamed cell by cell.

mod json;

use std::ops::ControlFlow;

pub use json::SweepJson;

use super::{Answer, Context, Error, Method, Odds, Plot, Query, Report, SweepRequest, Value};
use crate::check::SweepInput;
use crate::odds;
use crate::report::json::TypedValue;
use crate::report::page::Page;
use crate::report::plot::{self, FigureSpec, Wording};
use crate::report::{Theme, matrix, spreadsheet};
use crate::source::{Cancellation, Diagnostic, Refusal, Remedy};
use crate::study::{
    self, Ranker, Ranking, RankingOptions, Reads, SweepCell, SweepGrid, SweepTarget, value_indices,
};

/// The odds at every combination of a sweep's settings.
pub struct Sweep {
    query: Query,
    sweep: study::Sweep,
    /// The figures that pages and plots show. Every answer that is rendered as one has them.
    grid: Option<SweepGrid>,
    target: Option<SweepTarget>,
    /// It becomes the `ranking` when the sweep is run.
    ranker: Option<Ranker>,
    ranking: Option<Ranking>,
    /// Empty if they were streamed.
    cells: Vec<SweepCell>,
    pub(crate) sampled_count: usize,
    /// What made the last sampled cell too large.
    causes: Vec<odds::Cause>,
}

/// One combination of a sweep's settings, with its odds.
#[derive(Clone, Copy)]
pub struct Cell<'a> {
    cell: &'a SweepCell,
    sweep: &'a study::Sweep,
    query: &'a Query,
}

impl Context<'_> {
    /// Works out every cell. It is an error if all fail, or if the result has no figure to show.
    pub fn sweep(&self, request: &SweepRequest) -> Result<Answer<Sweep>, Error> {
        let (mut answer, mut cells) = (self.prepare_sweep(request)?, Vec::new());
        self.gather_figures(&mut answer, request)?;
        let keep = |cell: Cell| {
            cells.push(cell.cell.clone());
            ControlFlow::Continue(())
        };
        self.run_sweep(&mut answer, request.method, Reads::Joint, keep)?;
        answer.body.cells = cells;
        answer.unless_failed()
    }

    /// Passes each cell to `on_cell`, in the order of [`Sweep::cells`], and keeps none. Ranked cells
    /// come once all are worked out. The target is not used. To break off is to cancel.
    pub fn stream_sweep(
        &self,
        request: &SweepRequest,
        on_cell: impl FnMut(Cell) -> ControlFlow<()>,
    ) -> Result<Answer<()>, Error> {
        let mut answer = self.prepare_sweep(request)?;
        self.run_sweep(&mut answer, request.method, Reads::Joint, on_cell)?;
        let Answer { warnings, assumed, .. } = answer.unless_failed()?;
        Ok(Answer::new((), warnings).assuming(&assumed))
    }

    /// An answer with its warnings, but no cells yet.
    pub(crate) fn prepare_sweep(&self, request: &SweepRequest) -> Result<Answer<Sweep>, Error> {
        let SweepRequest { best, worst, ref per, .. } = *request;
        let options = RankingOptions { best, worst, per, has_target: request.target.is_some() };
        options.check(self.vocabulary).map_err(Error::unplaced)?;
        let query = Query { filter: request.filter.clone(), ..self.query(&request.query) };
        let mut checker = self.checker();
        let (sweep, sources) = (study::Sweep::new(&mut checker, &query), checker.sources());
        let sweep = sweep.map_err(|errors| self.error(errors, sources))?;
        let (warnings, assumed) = (sweep.warnings.clone(), sweep.assumed.clone());
        let enums = sweep.shape.enums.clone();
        let ranker = Ranker::new(&sweep, &options).map_err(|error| self.error([error], sources))?;
        let (grid, target, ranking, cells, sampled_count, causes) = Default::default();
        let body =
            Sweep { query, sweep, grid, target, ranker, ranking, cells, sampled_count, causes };
        Ok(Answer { enums, ..self.answer(body, &warnings, sources)? }.assuming(&assumed))
    }

    /// Makes a prepared sweep gather what a page, a plot or a target needs.
    pub(crate) fn gather_figures(
        &self,
        answer: &mut Answer<Sweep>,
        request: &SweepRequest,
    ) -> Result<(), Error> {
        let Sweep { sweep, grid, target, .. } = &mut answer.body;
        let to_error = |error| self.error([error], &answer.sources);
        let grid = grid.insert(SweepGrid::new(sweep).map_err(to_error)?);
        *target = request.target.map(|x| grid.resolve_target(x)).transpose().map_err(to_error)?;
        Ok(())
    }

    /// Runs a prepared sweep for a page or a plot, which need its figures and no cells.
    pub(crate) fn run_for_figures(
        &self,
        answer: &mut Answer<Sweep>,
        request: &SweepRequest,
    ) -> Result<(), Error> {
        self.gather_figures(answer, request)?;
        self.run_sweep(answer, request.method, Reads::Marginals, |_| ControlFlow::Continue(()))
    }

    /// If every cell fails, the first error is the answer's `failure`.
    pub(crate) fn run_sweep(
        &self,
        answer: &mut Answer<Sweep>,
        method: Method,
        reads: Reads,
        mut on_cell: impl FnMut(Cell) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let Sweep { query, sweep, grid, ranker, ranking, sampled_count, causes, .. } =
            &mut answer.body;
        let (mut first_error, mut is_any_solved) = (None, false);
        let mut emit = |cell: SweepCell| {
            grid.iter_mut().for_each(|grid| grid.push(&cell));
            let flow = on_cell(Cell { cell: &cell, sweep, query });
            flow.continue_value().ok_or_else(Cancellation::diagnostic)
        };
        let consume = |cell: SweepCell| {
            match &cell.solution {
                Ok(solution) => {
                    is_any_solved = true;
                    if solution.method != odds::Method::Exact {
                        (*sampled_count, *causes) = (*sampled_count + 1, solution.causes.clone());
                    }
                }
                Err(error) => _ = first_error.get_or_insert_with(|| error.clone()),
            }
            let Some(ranker) = ranker else { return emit(cell) };
            ranker.push(cell, &sweep.inputs);
            Ok(())
        };
        let to_error = |error| self.error([error], &answer.sources);
        let options = self.solve_options(method, sweep.size());
        sweep.run(options, reads, self.on_progress, consume).map_err(to_error)?;
        let error = first_error.filter(|_| !is_any_solved).map(|x| x.note("Every cell fails."));
        if let Some((found, cells)) = ranker.take().map(Ranker::finish) {
            if cells.is_empty() {
                let no_mean = Diagnostic::refused(Refusal::NoFigure, "no cell has a mean to rank");
                return Err(to_error(error.unwrap_or(no_mean.remedy(Remedy::AskForChance))));
            }
            cells.into_iter().try_for_each(emit).map_err(to_error)?;
            grid.iter_mut().for_each(|grid| grid.ranking = Some(found.clone()));
            *ranking = Some(found);
        }
        answer.failure = error.map(to_error);
        self.check_cancelled()
    }
}

impl Sweep {
    /// With the last setting changing fastest; or by rank, for each value of `per` in turn.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = Cell<'_>> {
        self.cells.iter().map(|cell| Cell { cell, sweep: &self.sweep, query: &self.query })
    }

    /// The positions, from 0, of the cells that are at the target or on either side of it.
    pub fn marked(&self) -> Vec<usize> {
        let Some((grid, target)) = self.grid.as_ref().zip(self.target.as_ref()) else {
            return Vec::new();
        };
        (0..grid.size()).filter(|&cell| grid.has_crossing(cell, target)).collect()
    }

    pub(crate) fn size(&self) -> usize {
        self.sweep.size()
    }

    fn with_grid<T: Default>(&self, read: impl FnOnce(&SweepGrid, Option<&SweepTarget>) -> T) -> T {
        self.grid.as_ref().map(|grid| read(grid, self.target.as_ref())).unwrap_or_default()
    }
}

#[cfg(feature = "cli")]
impl Answer<Sweep> {
    /// A warning that cells are sampled, with the values that make them large.
    pub(crate) fn with_causes(&self, warning: Diagnostic) -> Vec<super::Diagnostic> {
        let warning = odds::Cause::explain(&self.causes, warning);
        super::Diagnostic::all(vec![warning], &self.sources, self.query.vocabulary)
    }
}

impl<'a> Cell<'a> {
    /// The name and the value of each setting that is swept.
    pub fn inputs(&self) -> Vec<(&'a str, Value)> {
        self.typed_inputs().map(|(name, typed)| (name, Value::new(typed.0, typed.1))).collect()
    }

    /// Its place from 1, if the cells are ranked. Cells that tie share one.
    pub fn rank(&self) -> Option<usize> {
        self.cell.rank
    }

    /// The odds here, or why there are none.
    pub fn odds(&self) -> Result<Odds, &'a str> {
        let solution = self.cell.solution.as_ref().map_err(|error| error.message.as_str())?;
        Ok(Odds::new(solution.clone(), &self.sweep.shape, self.query))
    }

    fn typed_inputs(self) -> impl Iterator<Item = (&'a str, TypedValue<'a>)> {
        typed_inputs(&self.sweep.inputs, self.cell.position)
    }
}

fn typed_inputs(
    inputs: &[SweepInput],
    position: usize,
) -> impl Iterator<Item = (&str, TypedValue<'_>)> {
    let chosen = inputs.iter().zip(value_indices(inputs, position));
    chosen.map(|(input, index)| (&*input.name, TypedValue(&input.values[index], &input.ty)))
}

impl Report for Sweep {
    fn page(sweep: &Answer<Self>, theme: Theme) -> Page {
        sweep.with_grid(|grid, target| matrix::matrix(grid, target, theme))
    }

    fn csv(sweep: &Answer<Self>) -> String {
        sweep.with_grid(spreadsheet::sweep)
    }

    fn plot_csv(sweep: &Answer<Self>, wording: &Wording) -> String {
        sweep.with_grid(|grid, _| plot::table::sweep(grid, wording))
    }

    fn json(sweep: &Answer<Self>) -> String {
        let mut json = SweepJson::default();
        sweep.cells().for_each(|cell| json.push(cell));
        json.finish(sweep)
    }

    fn remarks(sweep: &Answer<Self>) -> Vec<String> {
        sweep.with_grid(|grid, _| matrix::wording::remarks(grid))
    }
}

impl Plot for Sweep {
    fn figure(sweep: &Answer<Self>, width: u32) -> FigureSpec {
        FigureSpec::for_sweep(&sweep.query, &sweep.sweep, sweep.wording(), width)
    }

    fn draw(sweep: &Answer<Self>, figure: &FigureSpec) -> String {
        sweep.with_grid(|grid, target| plot::sweep(grid, target, figure))
    }
}
