//! Cheap trial runs of a question, from which a form learns which values fail and which matter.

use crate::api::{Context, Error, Query};
use crate::check::Checker;
use crate::source::{Cancellation, Refusal};
use crate::study::{Reads, SolveOptions, Sweep, SweepGrid};

/// For one cell: some milliseconds of exact work, and as much again for a sample.
const EFFORT: SolveOptions = SolveOptions::Budgeted { budget: 6_000_000, steps: 6_000_000 };
pub const MAX_CELLS: usize = 2_000;

/// For each cell, `None` if it fails, or else the figure for each `of`. It is empty if the question
/// has a mistake.
pub type Probed = Vec<Option<Vec<Option<f64>>>>;

impl Context<'_> {
    /// `None` for a question that takes too much work.
    pub(crate) fn probe(
        &self,
        queries: impl Iterator<Item = Query>,
    ) -> Result<Vec<Option<Probed>>, Error> {
        let mut checker = self.checker();
        let all = queries.map(|query| probe(&mut checker, &query, false)).collect();
        self.check_cancelled().map(|()| all)
    }
}

/// With `stops_when_sound`, it ends at the first cell that does not fail.
pub fn probe(checker: &mut Checker, query: &Query, stops_when_sound: bool) -> Option<Probed> {
    let Ok(sweep) = Sweep::new(checker, query) else { return Some(Vec::new()) };
    let mut grid = SweepGrid::new(&sweep).ok().filter(|_| sweep.size() <= MAX_CELLS)?;
    let run = sweep.run(EFFORT, Reads::Marginals, &|_| {}, |cell| {
        grid.push(&cell);
        let is_last = stops_when_sound && cell.solution.is_ok();
        if is_last { Err(Cancellation::diagnostic()) } else { Ok(()) }
    });
    if run.is_err_and(|error| error.refusal == Some(Refusal::OverBudget)) {
        return None;
    }
    let figures =
        |cell| (0..grid.metrics.len()).map(|at| Some(grid.number(cell, at)?.value)).collect();
    Some((0..grid.size()).map(|cell| grid.status(cell).ok().map(|_| figures(cell))).collect())
}
