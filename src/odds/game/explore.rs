//! Breadth-first exploration of the situations that any play can reach.
//!
//! The exact engine runs each cut, and so sums the dice between two decisions. A decision is always
//! a node. So is a cut that rolls, where paths can merge before it, so that they share its edges.

use std::mem::{replace, take};
use std::rc::Rc;

use super::component::Mover;
use super::field::Field;
use super::graph::{DIVERGENT, TRUNCATED};
use super::solver::GameSolver;
use crate::odds::exact::prelude::*;
use crate::odds::plan::{
    CallSite, Cut, CutKind, KernelBody, Repr, Role, SlotRow, SpannedFault, Suspension,
};
use crate::program::{GoalKind, Value};
use crate::source::GameProgress;

/// After this many cuts an edge ends in a node, in case they go round for ever.
const MAX_HOPS: usize = 32;
/// The work of finding an edge's target and storing it.
const EDGE_COST: usize = 15;
/// So many edges are charged for together, and memory is checked then.
const CHARGE_BATCH: usize = 128;
/// A game is never sampled, so one that is too large should be refused soon.
const MAX_EXPLORATION_WORK: u64 = MAX_WORK / 3;

/// The rows that runs of cuts have yielded and that are still to be followed, as a stack.
#[derive(Default)]
pub struct Paths<F> {
    cells: Vec<i64>,
    probabilities: Vec<F>,
    aborts: Vec<(Abort, F)>,
    error: Option<Rc<SpannedFault>>,
}

impl<F: Field> Sink<F::Weight> for Paths<F> {
    #[inline(always)]
    fn emit(&mut self, row: &[i64], _: bool, Mass(x, y, scale): Mass<F::Weight>) {
        self.cells.extend(row.iter().copied());
        self.probabilities.push(F::from_weight(&x.times(y), scale));
    }

    fn abort(
        &mut self,
        abort: Abort,
        error: Option<&Rc<SpannedFault>>,
        Mass(x, y, scale): Mass<F::Weight>,
    ) {
        self.aborts.push((abort, F::from_weight(&x.times(y), scale)));
        self.error = self.error.take().or(error.filter(|_| abort == Abort::Failed).cloned());
    }

    fn bytes(&self) -> usize {
        8 * self.cells.len() + size_of::<F>() * (self.probabilities.len() + self.aborts.len())
    }
}

impl<'a, F: Field> GameSolver<'a, F> {
    /// Expands every node that has been found, and all that they lead to.
    pub fn explore(&mut self) -> Result {
        let limit = self.engine.budget.spent() + MAX_EXPLORATION_WORK;
        while self.graph.len() < self.situations.len() {
            if self.engine.budget.spent() > limit {
                return Err(EngineError::OverBudget);
            }
            self.reporter.advance(
                1,
                GameProgress::Found(self.situations.len()),
                &self.engine.budget,
            );
            self.expand(self.graph.len())?;
        }
        Ok(())
    }

    /// Loads a node's situation into its cut's registers.
    #[inline(always)]
    pub fn load(&mut self, node: usize) -> (usize, &'a Cut) {
        let ((cut, row), code) = (self.situations.get(node), &self.game.cuts.code);
        self.engine.machine.load(&code.bytecode.kernels[cut].parameters, row);
        (cut, &code.cuts[cut])
    }

    #[inline]
    fn expand(&mut self, node: usize) -> Result {
        let (index, cut) = self.load(node);
        match &cut.kind {
            CutKind::Last => {
                let objective = self.decode(cut.columns[0].repr, self.situations.get(node).1[0]);
                self.graph.finish_terminal(self.signed(F::from_ratio(objective.as_ratio())), true);
            }
            CutKind::Decides { choices, row } => {
                let offered = self.offer(index)?;
                self.has_opponent |= offered.mover() != Mover::Max;
                for action in 0..offered.sides[0].count * offered.sides[1].count {
                    let (machine, mut registers) = (&mut self.engine.machine, &choices[..]);
                    for (side, option) in offered.sides.iter().zip(offered.options_of(action)) {
                        let cells = self.offers.get(side, option);
                        machine.load(registers, cells);
                        registers = &registers[cells.len()..];
                    }
                    self.paths.cells.extend(row.iter().map(|register| machine.get(*register)));
                    self.action = Some(action);
                    self.follow(0, F::ONE, true, 0)?;
                    self.paths.cells.clear();
                    self.finish_action()?;
                }
                self.action = None;
                self.graph.finish_node(offered.mover());
            }
            CutKind::Rolls | CutKind::Deterministic => {
                self.run(index, &F::ONE, 0)?;
                self.finish_action()?;
                self.graph.finish_node(Mover::Chance);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn finish_action(&mut self) -> Result {
        let edges = self.graph.targets.len() - self.graph.open_edges();
        self.graph.finish_action();
        if self.has_tallies {
            let (reward, magnitude) = replace(&mut self.reward, (F::ZERO, 0.0));
            let reward = self.signed(reward.without_noise(magnitude));
            self.graph.rewards.push(reward);
        }
        self.uncharged += edges + 2;
        if self.uncharged < CHARGE_BATCH {
            return Ok(());
        }
        let bytes = self.graph.bytes(size_of::<F>()) + self.situations.bytes();
        self.engine.charge(take(&mut self.uncharged), EDGE_COST, bytes)
    }

    /// An amount of the objective, as a gain to the player with the goal, or the other way about.
    #[inline]
    pub fn signed(&self, amount: F) -> F {
        if self.game.kind == GoalKind::Least { amount.negated() } else { amount }
    }

    pub fn decode(&self, repr: Repr, bits: i64) -> Value {
        self.engine.machine.interner.decode(repr, bits)
    }

    /// Pushes the rows that a cut yields from the state in its registers.
    #[inline]
    fn yield_rows(&mut self, cut: usize) -> Result {
        self.engine.run(self.game.cuts.code.body(cut), None, &mut self.paths)?;
        self.check_fault()
    }

    fn check_fault(&mut self) -> Result {
        self.paths.error.take().map_or(Ok(()), |error| Err(self.faulted(&error).into()))
    }

    /// Runs a cut that rolls nothing, and gives `emit` its row. Returns whether it ends.
    #[inline(always)]
    pub fn run_deterministic(&mut self, cut: usize, emit: impl FnMut(i64)) -> Result<bool> {
        let (code, machine) = (&self.game.cuts.code, &mut self.engine.machine);
        let mut pc = code.body(cut).stages[0].start;
        // Most call no kernel, and then the engine has nothing to add.
        if let Suspension::Yield { registers, .. } = machine.run(&code.bytecode, &mut pc) {
            registers.iter().map(|register| machine.get(*register)).for_each(emit);
            return Ok(true);
        }
        let (start, first) = (self.paths.cells.len(), self.paths.probabilities.len());
        self.yield_rows(cut)?;
        self.paths.cells.drain(start..).for_each(emit);
        self.paths.probabilities.truncate(first);
        Ok(self.paths.aborts.drain(..).count() == 0)
    }

    /// Runs a cut whose registers are loaded, and follows each path out of it.
    fn run(&mut self, cut: usize, probability: &F, hops: usize) -> Result {
        let (start, first) = (self.paths.cells.len(), self.paths.probabilities.len());
        let code = &self.game.cuts.code;
        if code.cuts[cut].has_one_roll {
            self.paths.cells.resize(start + code.width, 0);
            self.run_one_roll(code.body(cut), start, probability, hops)?;
        } else {
            self.yield_rows(cut)?;
            self.add_aborts(probability);
            for path in 0..self.paths.probabilities.len() - first {
                let probability = probability.times(&self.paths.probabilities[first + path]);
                self.follow(start + path * code.width, probability, false, hops)?;
            }
        }
        self.paths.cells.truncate(start);
        self.paths.probabilities.truncate(first);
        Ok(())
    }

    fn add_aborts(&mut self, probability: &F) {
        while let Some((abort, share)) = self.paths.aborts.pop() {
            let target = if abort == Abort::Truncated { TRUNCATED } else { DIVERGENT };
            self.graph.add_edge(target, probability.times(&share));
        }
    }

    /// With one roll no states merge within the cut, so each path is followed as it is found.
    #[inline(always)]
    fn run_one_roll(
        &mut self,
        body: &KernelBody,
        start: usize,
        probability: &F,
        hops: usize,
    ) -> Result {
        let (stage, one) = (&body.stages[0], &<F::Weight>::ONE);
        let mut pc = stage.start;
        let Some(site) = self.resume(&mut pc, start)? else {
            return self.follow(start, probability.clone(), false, hops);
        };
        let results = self.engine.distribution(site, false)?;
        self.engine.budget.spend(results.len() + 1, stage.length)?;
        if results.may_abort() {
            results.propagate_aborts(&mut self.paths, one, one);
            self.check_fault()?;
            self.add_aborts(probability);
        }
        for (row, weight) in results.iter() {
            self.engine.machine.load(&site.outputs, row);
            self.resume(&mut pc.clone(), start)?;
            let share = F::from_weight(weight, results.scale());
            self.follow(start, probability.times(&share), false, hops)?;
        }
        Ok(())
    }

    /// Runs to a roll, or else to the end of the cut, whose row it puts at `start`.
    #[inline(always)]
    fn resume(&mut self, pc: &mut usize, start: usize) -> Result<Option<&'a CallSite>> {
        let machine = &mut self.engine.machine;
        match machine.run(&self.game.cuts.code.bytecode, pc) {
            Suspension::Yield { registers, .. } => {
                let cells = self.paths.cells[start..].iter_mut().zip(registers);
                cells.for_each(|(cell, register)| *cell = machine.get(*register));
                Ok(None)
            }
            Suspension::Roll(site) => Ok(Some(site)),
            Suspension::Failed(error) => Err(self.faulted(&error).into()),
            Suspension::Discarded => unreachable!("only a question discards"),
        }
    }

    /// Follows the row at `start` in `paths` to a node, or into a roll if it `is_unmerged`: if no
    /// other situation leads there.
    #[inline(always)]
    fn follow(
        &mut self,
        start: usize,
        probability: F,
        mut is_unmerged: bool,
        mut hops: usize,
    ) -> Result {
        let code = &self.game.cuts.code;
        loop {
            let exit = code.exits[self.paths.cells[start] as usize];
            let cut = &code.cuts[exit.cut];
            (is_unmerged, hops) = (is_unmerged && exit.is_injective, hops + 1);
            let goes_on = match cut.kind {
                CutKind::Deterministic => hops <= MAX_HOPS,
                CutKind::Rolls => is_unmerged,
                CutKind::Decides { .. } | CutKind::Last => false,
            };
            if !goes_on {
                self.apply_roles(start, cut, &probability);
                let target = self.situations.intern(exit.cut, &self.paths.cells[start + 1..]);
                self.graph.add_edge(target, probability);
                return Ok(());
            }
            let parameters = &code.bytecode.kernels[exit.cut].parameters;
            self.engine.machine.load(parameters, &self.paths.cells[start + 1..]);
            if matches!(cut.kind, CutKind::Rolls) {
                return self.run(exit.cut, &probability, hops);
            }
            if !self.advance(exit.cut, start)? {
                self.graph.add_edge(DIVERGENT, probability);
                return Ok(());
            }
        }
    }

    /// Replaces the row at `start` by that of a deterministic cut. Returns whether the cut ends.
    fn advance(&mut self, cut: usize, start: usize) -> Result<bool> {
        let body = self.game.cuts.code.body(cut);
        self.engine.budget.spend(1, EDGE_COST)?;
        if self.resume(&mut body.stages[0].start.clone(), start)?.is_none() {
            return Ok(true);
        }
        let mut row = SlotRow::new();
        let ends = self.run_deterministic(cut, |cell| row.push(cell))?;
        self.paths.cells[start..][..row.len()].copy_from_slice(&row);
        Ok(ends)
    }

    /// Moves a row's tallies into the action's reward, and saturates its counters.
    #[inline(always)]
    fn apply_roles(&mut self, start: usize, cut: &Cut, probability: &F) {
        let interner = &mut self.engine.machine.interner;
        for &position in &cut.with_roles {
            let (column, cell) =
                (&cut.columns[position], &mut self.paths.cells[start + 1 + position]);
            match column.role {
                Role::Tally(_) if *cell == 0 && column.repr == Repr::Int => {}
                Role::Tally(slope) => {
                    let amount = F::from_ratio(interner.decode(column.repr, *cell).as_ratio());
                    let gain = probability.times(&amount).times(&F::from_ratio(slope));
                    self.reward.1 += gain.to_float().abs();
                    self.reward.0.add(&gain);
                    *cell = interner.encode(column.repr, &Value::Int(0));
                }
                Role::Counter(limit) => *cell = limit.min(*cell),
                Role::State | Role::TopDice(_) => {}
            }
        }
    }
}
