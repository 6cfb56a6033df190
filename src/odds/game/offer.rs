//! What a decision offers in one situation: who chooses, and from what.

use rustc_hash::FxHashMap;

use super::GameError;
use super::component::Mover;
use super::field::Field;
use super::solver::GameSolver;
use crate::odds::exact::prelude::*;
use crate::odds::plan::Repr;
use crate::program::DecisionFault;

/// One player's side of a decision in one situation.
#[derive(Clone, Copy, Default)]
pub struct Side {
    pub player: i64,
    pub has_goal: bool,
    /// The interned list.
    pub options: i64,
    pub count: usize,
    /// Where its options' flattened values start in [`OptionLists`], and the width of one.
    start: usize,
    width: usize,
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
    #[inline(always)]
    pub fn options_of(&self, action: usize) -> [usize; 2] {
        if !self.is_secret {
            return [action, 0];
        }
        let width = self.sides[1 - self.row_side()].count;
        let (row, column) = (action / width, action % width);
        if self.row_side() == 0 { [row, column] } else { [column, row] }
    }

    #[inline(always)]
    pub fn mover(&self) -> Mover {
        match self.sides.map(|side| side.has_goal) {
            [false, false] => Mover::Min,
            _ if self.is_secret => {
                Mover::Both { width: self.sides[1 - self.row_side()].count as u32 }
            }
            _ => Mover::Max,
        }
    }
}

/// The lists of options met so far, flattened as the choices' registers take them.
pub struct OptionLists {
    /// By cut and side, then by interned list: its `count`, `start` and `width`.
    known: Vec<[FxHashMap<i64, [usize; 3]>; 2]>,
    cells: Vec<i64>,
    /// By cut, the operands of its latest decision and what they offer. The next are mostly the same.
    latest: Vec<(Operands, Offered)>,
}

/// Whether the decision is picked; then for each side its player, whether that has the goal, and its
/// list. The second side of a lone decision is `UNSET`.
type Operands = [i64; 7];
const UNSET: i64 = i64::MIN;

impl OptionLists {
    pub fn new(cuts: usize) -> Self {
        let latest = vec![([UNSET; 7], Offered::default()); cuts];
        Self { known: vec![Default::default(); cuts], cells: Vec::new(), latest }
    }

    #[inline]
    pub fn get(&self, side: &Side, option: usize) -> &[i64] {
        &self.cells[side.start + option * side.width..][..side.width]
    }
}

impl<F: Field> GameSolver<'_, F> {
    /// Runs a decision's cut, whose registers are loaded.
    #[inline(always)]
    pub fn offer(&mut self, cut: usize) -> Result<Offered> {
        let (mut operands, mut count) = ([UNSET; 7], 0);
        let push = |cell| {
            operands[count] = cell;
            count += 1;
        };
        if !self.run_deterministic(cut, push)? {
            return Err(GameError::Endless(self.game.span).into());
        }
        // A plain loop beats a call to compare memory.
        if self.offers.latest[cut].0.iter().zip(&operands).any(|(x, y)| x != y) {
            self.offers.latest[cut] = (operands, self.read_offer(cut, &operands[..count])?);
        }
        Ok(self.offers.latest[cut].1)
    }

    fn read_offer(&mut self, cut: usize, operands: &[i64]) -> Result<Offered> {
        let (sides, is_secret) = ([Side { count: 1, ..Side::default() }; 2], operands.len() > 4);
        let mut offered = Offered { is_picked: operands[0] != 0, sides, is_secret };
        for (position, side) in operands[1..].chunks_exact(3).enumerate() {
            let [count, start, width] = match self.offers.known[cut][position].get(&side[2]) {
                Some(known) => *known,
                None => self.flatten_options(cut, position, side[2])?,
            };
            let (player, has_goal, options) = (side[0], side[1] != 0, side[2]);
            offered.sides[position] = Side { player, has_goal, options, count, start, width };
        }
        Ok(offered)
    }

    #[cold]
    fn flatten_options(&mut self, cut: usize, side: usize, list: i64) -> Result<[usize; 3]> {
        let offer = &self.game.point_at(cut).expect("the cut decides").offers[side];
        let (options, cells) = (self.decode(Repr::Interned, list), &mut self.offers.cells);
        let (count, start) = (options.items().len(), cells.len());
        if count == 0 {
            let fault = DecisionFault::NoOptions.to_fault(&offer.label, "");
            return Err(GameError::Fault { fault, span: offer.span, after: None }.into());
        }
        let ty = &self.game.form.slots[offer.choice.0].local.ty;
        for option in options.items() {
            self.engine.machine.interner.encode_fields(ty, option, &mut |bits| cells.push(bits));
        }
        let known = [count, start, (cells.len() - start) / count];
        self.offers.known[cut][side].insert(list, known);
        Budget::check_memory(cells.len(), 16).map(|()| known)
    }
}
