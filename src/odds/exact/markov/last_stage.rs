//! Memoises the last stage of a loop's body, in floats.
//!
//! When two sides strike in turn, many states lead to the same one between the blows. Its paths are
//! then run once, and each state only adds up their transitions.

use std::rc::Rc;

use super::builder::ChainBuilder;
use crate::odds::exact::prelude::*;
use crate::odds::plan::{KernelBody, SpannedFault};
use crate::odds::row_set::RowSet;

/// Past this many rows for each explored state, and this many more, too few repeat to be worth it.
const MAX_ROWS: (usize, usize) = (4, 1024);

/// A target, whether it is an exit, and the probability of going there.
type Edge<W> = (u32, bool, W);

pub struct LastStageMemo<W> {
    /// The states in which the stage has been entered.
    rows: RowSet,
    /// Where each one's edges start, then where the last one's end.
    starts: Vec<usize>,
    edges: Vec<Edge<W>>,
}

impl<W: Weight> LastStageMemo<W> {
    pub fn new(body: &KernelBody) -> Self {
        let width = body.stages.last().map_or(0, |stage| stage.state.len());
        Self { rows: RowSet::new(width), starts: vec![0], edges: Vec::new() }
    }

    fn bytes(&self) -> usize {
        self.rows.bytes() + 8 * self.starts.len() + self.edges.len() * (8 + W::BYTES)
    }
}

impl<W: Weight> Engine<'_, W> {
    /// Adds the transitions from the state in the registers to the chain's current row.
    pub(super) fn run_memoised(
        &mut self,
        body: &KernelBody,
        chain: &mut ChainBuilder<W>,
        memo: &mut LastStageMemo<W>,
    ) -> Result {
        let is_worthwhile =
            memo.rows.len() <= MAX_ROWS.0 * chain.transitions.explored() + MAX_ROWS.1;
        let ([_, .., last], true) = (&body.stages[..], is_worthwhile) else {
            return self.run(body, None, chain);
        };
        let (earlier, last_alone) = body.stages.split_at(body.stages.len() - 1);
        let mut entries = Distribution::new(last.state.len());
        self.run_stages(earlier, None, &mut entries)?;
        entries.propagate_aborts(chain, &W::ONE, &W::ONE);
        for (row, mass) in entries.iter() {
            let position = memo.rows.intern(row);
            if position + 1 == memo.starts.len() {
                self.machine.load(&last.state, row);
                self.run_stages(last_alone, None, &mut Recorder { chain, memo })?;
                memo.starts.push(memo.edges.len());
            }
            let edges = &memo.edges[memo.starts[position]..memo.starts[position + 1]];
            self.charge(edges.len() + LOOKUP_COST, 2, chain.bytes() + memo.bytes())?;
            for (target, is_exit, weight) in edges {
                chain.add_transition(*target as usize, *is_exit, Mass(mass, weight, &W::ONE));
            }
        }
        Ok(())
    }
}

/// Numbers each path's end in the chain, and keeps its edge in the memo.
struct Recorder<'a, W> {
    chain: &'a mut ChainBuilder<W>,
    memo: &'a mut LastStageMemo<W>,
}

impl<W: Weight> Sink<W> for Recorder<'_, W> {
    fn emit(&mut self, row: &[i64], continues: bool, Mass(x, y, _): Mass<W>) {
        let target = self.chain.target_of(row, continues);
        self.memo.edges.push((target as u32, !continues, x.times(y)));
    }

    fn abort(&mut self, abort: Abort, error: Option<&Rc<SpannedFault>>, Mass(x, y, _): Mass<W>) {
        self.chain.exits.record_abort(abort, error);
        self.memo.edges.push((abort as u32, true, x.times(y)));
    }

    fn bytes(&self) -> usize {
        self.chain.bytes() + self.memo.bytes()
    }
}
