//! Breadth-first exploration of the situations that any play can reach.
//!
//! The exact engine runs each cut, and so sums the dice between two decisions. A decision is always
//! a node. So is a cut that rolls, where paths can merge before it, so that they share its edges.

use std::mem::replace;
use std::rc::Rc;

use super::GameError;
use super::component::Mover;
use super::field::Field;
use super::graph::{DIVERGENT, TRUNCATED};
use super::solver::GameSolver;
use crate::odds::exact::prelude::*;
use crate::odds::plan::{Cut, CutKind, KernelKind, Repr, Role, SlotRow, SpannedFault};
use crate::program::{DecisionFault, GoalKind, Value};

/// After this many cuts an edge ends in a node, in case they go round for ever.
const MAX_HOPS: usize = 32;
/// The memory that a game's graph may take.
const MAX_GRAPH_BYTES: usize = if cfg!(fuzzing) { 1 << 20 } else { 500 << 20 };

/// The rows that runs of cuts have yielded and that are still to be followed, as a stack.
pub struct Paths<F> {
    cells: Vec<i64>,
    probabilities: Vec<F>,
    aborts: Vec<(Abort, F)>,
    error: Option<Rc<SpannedFault>>,
}

impl<F> Default for Paths<F> {
    fn default() -> Self {
        Self { cells: Vec::new(), probabilities: Vec::new(), aborts: Vec::new(), error: None }
    }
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

/// One player's side of a decision in one situation.
#[derive(Clone, Copy, Default)]
pub struct Side {
    pub player: i64,
    pub has_goal: bool,
    /// The interned list.
    pub options: i64,
    pub count: usize,
    /// Where its options' flattened values start in the solver's `option_cells`, and their width.
    cells: (usize, usize),
}

/// What a decision offers in one situation.
#[derive(Clone, Copy, Default)]
pub struct Offered {
    pub is_picked: bool,
    /// The second has one option, of no width, if there is only one decision.
    pub sides: [Side; 2],
    pub is_secret: bool,
}

impl Offered {
    /// The side whose options are the rows of the node's matrix of actions.
    pub fn row_side(&self) -> usize {
        usize::from(self.is_secret && self.sides[1].has_goal)
    }

    /// The position of each side's option in an action.
    pub fn options_of(&self, action: usize) -> [usize; 2] {
        let width = self.sides[1 - self.row_side()].count;
        let mut options = if width == 1 { [action, 0] } else { [action / width, action % width] };
        options.rotate_left(self.row_side());
        options
    }

    fn mover(&self) -> Mover {
        match self.sides.map(|side| side.has_goal) {
            [false, false] => Mover::Min,
            _ if self.is_secret => {
                Mover::Both { width: self.sides[1 - self.row_side()].count as u32 }
            }
            _ => Mover::Max,
        }
    }
}

impl<'a, F: Field> GameSolver<'a, F> {
    /// Expands every node that has been found, and all that they lead to.
    pub fn explore(&mut self) -> Result {
        while self.graph.len() < self.states.len() {
            self.expand(self.graph.len())?;
            let graph_bytes = self.graph.bytes(size_of::<F>()) + self.states.bytes();
            if graph_bytes + self.engine.machine.interner.bytes() > MAX_GRAPH_BYTES {
                return Err(EngineError::OverBudget);
            }
        }
        Ok(())
    }

    /// Loads a node's situation into its cut's registers.
    #[inline]
    pub fn load(&mut self, node: usize) -> (usize, &'a Cut) {
        let (row, code) = (self.states.get(node), &self.game.cuts.code);
        self.engine.machine.load(&code.bytecode.kernels[row[0] as usize].parameters, &row[1..]);
        (row[0] as usize, &code.cuts[row[0] as usize])
    }

    #[inline]
    fn expand(&mut self, node: usize) -> Result {
        let (index, cut) = self.load(node);
        match &cut.kind {
            CutKind::Last => {
                let objective = self.decode(cut.columns[0].repr, self.states.get(node)[1]);
                self.graph.finish_terminal(self.signed(F::from_ratio(objective.as_ratio())), true);
            }
            CutKind::Decides { choices, row } => {
                let offered = self.offer(index, choices.len())?;
                self.has_opponent |= offered.mover() != Mover::Max;
                for action in 0..offered.sides[0].count * offered.sides[1].count {
                    let mut registers = &choices[..];
                    for (side, option) in offered.sides.iter().zip(offered.options_of(action)) {
                        let (start, width) = side.cells;
                        self.engine
                            .machine
                            .load(registers, &self.option_cells[start + option * width..][..width]);
                        registers = &registers[width..];
                    }
                    self.paths.cells.extend(row.iter().map(|x| self.engine.machine.get(*x)));
                    self.action = Some(action);
                    self.follow(0, F::ONE, true, 0)?;
                    self.paths.cells.clear();
                    self.finish_action();
                }
                self.action = None;
                self.graph.finish_node(offered.mover());
            }
            CutKind::Rolls | CutKind::Deterministic => {
                self.run(index, &F::ONE, false, 0)?;
                self.finish_action();
                self.graph.finish_node(Mover::Chance);
            }
        }
        Ok(())
    }

    #[inline]
    fn finish_action(&mut self) {
        self.graph.finish_action();
        if self.has_tallies {
            let (reward, magnitude) = replace(&mut self.reward, (F::ZERO, 0.0));
            let reward = self.signed(reward.without_noise(magnitude));
            self.graph.rewards.push(reward);
        }
    }

    /// An amount of the objective, as a gain to the player with the goal, or the other way about.
    #[inline]
    pub fn signed(&self, amount: F) -> F {
        if self.game.kind == GoalKind::Least { amount.negated() } else { amount }
    }

    pub fn decode(&self, repr: Repr, bits: i64) -> Value {
        self.engine.machine.interner.decode(repr, bits)
    }

    /// Runs a decision's cut, whose registers are loaded.
    #[inline]
    pub fn offer(&mut self, cut: usize, choice_width: usize) -> Result<Offered> {
        self.yield_rows(cut)?;
        if !self.paths.aborts.is_empty() {
            return Err(GameError::Endless(self.game.span).into());
        }
        let operands = SlotRow::from_slice(&self.paths.cells);
        self.paths.cells.clear();
        self.paths.probabilities.clear();
        let lone = Side { count: 1, ..Side::default() };
        let mut offered = Offered {
            is_picked: operands[0] != 0,
            sides: [lone; 2],
            is_secret: operands.len() > 4,
        };
        for (position, side) in operands[1..].chunks(3).enumerate() {
            let (cells, count) =
                match self.known_options.get(&(cut as u32, position as u32, side[2])) {
                    Some(known) => *known,
                    None => self.flatten_options(cut, position, side[2])?,
                };
            offered.sides[position] =
                Side { player: side[0], has_goal: side[1] != 0, options: side[2], count, cells };
        }
        debug_assert_eq!(choice_width, offered.sides[0].cells.1 + offered.sides[1].cells.1);
        Ok(offered)
    }

    #[cold]
    fn flatten_options(
        &mut self,
        cut: usize,
        position: usize,
        list: i64,
    ) -> Result<((usize, usize), usize)> {
        let offer = &self.game.point_at(cut).expect("the cut decides").offers[position];
        let (options, start) = (self.decode(Repr::Interned, list), self.option_cells.len());
        if options.items().is_empty() {
            let fault = DecisionFault::NoOptions.to_fault(&offer.label, "");
            return Err(GameError::Fault { fault, span: offer.span, after: None }.into());
        }
        let (ty, interner) =
            (&self.game.form.slots[offer.choice.0].local.ty, &mut self.engine.machine.interner);
        for option in options.items() {
            interner.encode_fields(ty, option, &mut |bits| self.option_cells.push(bits));
        }
        let count = options.items().len();
        let known = ((start, (self.option_cells.len() - start) / count), count);
        self.known_options.insert((cut as u32, position as u32, list), known);
        Budget::check_memory(self.option_cells.len(), 16)?;
        Ok(known)
    }

    /// Pushes the rows that a cut yields from the state in its registers.
    #[inline]
    fn yield_rows(&mut self, cut: usize) -> Result {
        if let KernelKind::Block(body) = &self.game.cuts.code.bytecode.kernels[cut].kind {
            self.engine.run(body, None, &mut self.paths)?;
        }
        self.paths.error.take().map_or(Ok(()), |error| Err(self.faulted(&error).into()))
    }

    /// Runs a cut whose registers are loaded, and follows each path out of it.
    fn run(&mut self, cut: usize, probability: &F, is_unmerged: bool, hops: usize) -> Result {
        let (start, first) = (self.paths.cells.len(), self.paths.probabilities.len());
        self.yield_rows(cut)?;
        while let Some((abort, share)) = self.paths.aborts.pop() {
            let target = if abort == Abort::Truncated { TRUNCATED } else { DIVERGENT };
            self.graph.add_edge(target, probability.times(&share));
        }
        for path in 0..self.paths.probabilities.len() - first {
            let probability = probability.times(&self.paths.probabilities[first + path]);
            self.follow(start + path * self.states.width(), probability, is_unmerged, hops)?;
        }
        self.paths.cells.truncate(start);
        self.paths.probabilities.truncate(first);
        Ok(())
    }

    /// Follows the row at `start` in `paths`. `is_unmerged` says that no other node leads here so.
    #[inline(always)]
    fn follow(&mut self, start: usize, probability: F, is_unmerged: bool, hops: usize) -> Result {
        let (code, row) =
            (&self.game.cuts.code, &mut self.paths.cells[start..][..self.states.width()]);
        let exit = code.exits[row[0] as usize];
        let (cut, is_unmerged) = (&code.cuts[exit.cut], is_unmerged && exit.is_injective);
        let is_deterministic = matches!(cut.kind, CutKind::Deterministic);
        if hops < MAX_HOPS
            && (is_deterministic || is_unmerged && matches!(cut.kind, CutKind::Rolls))
        {
            self.engine.machine.load(&code.bytecode.kernels[exit.cut].parameters, &row[1..]);
            return self.run(exit.cut, &probability, is_unmerged && is_deterministic, hops + 1);
        }
        row[0] = exit.cut as i64;
        if cut.has_roles {
            self.apply_roles(start, cut, &probability);
        }
        let target = self.states.intern_hashed(&self.paths.cells[start..][..self.states.width()]);
        self.graph.add_edge(target as u32, probability);
        Ok(())
    }

    /// Moves a row's tallies into the action's reward, and saturates its counters.
    fn apply_roles(&mut self, start: usize, cut: &Cut, probability: &F) {
        let interner = &mut self.engine.machine.interner;
        for (column, cell) in cut.columns.iter().zip(&mut self.paths.cells[start + 1..]) {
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
                Role::State => {}
            }
        }
    }
}
