//! Isolates independent values, so that each is computed once rather than in a joint distribution.
//!
//! A value is independent when its random inputs form a fanout-free cone in the def-use graph:
//! nothing else reads them. `x + x` reads one roll twice, so it is not split.

use std::cell::Cell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ir::{IrBlock, IrOp, IrStep};
use super::{Primitive, Repr, Var};
use crate::source::{Span, with_stack};

/// Otherwise each roll of a long chain would be isolated inside the next, which gains nothing.
const MAX_ISOLATED_ROLLS: usize = 32;
/// The searches of one block may visit this many steps, and this many more for each that it has.
/// Isolation is optional, and a long chain would otherwise be searched from each of its steps.
const SEARCH_ALLOWANCE: (usize, usize) = (100_000, 100);

pub fn isolate_independent(block: &mut IrBlock, is_in_loop: bool) {
    for step in &mut block.steps {
        let (is_branch, span) = (matches!(step.op, IrOp::If(_)), step.span);
        let is_in_loop = is_in_loop || matches!(step.op, IrOp::Loop(_));
        step.update_blocks(|inner| {
            isolate_independent(inner, is_in_loop);
            // States merge only between a kernel's top-level steps, never inside a branch.
            if is_branch && inner.steps.iter().filter(|step| step.effects.rolls).count() > 1 {
                let results = inner.results.clone();
                *inner = IrBlock { steps: vec![isolate(std::mem::take(inner), span)], results };
            }
        });
    }
    isolate_steps(block);
    if is_in_loop {
        isolate_tests(block);
    }
}

/// Isolates a fixed roll that is only compared with a constant. Every state then branches two ways
/// at `d20 >= 10`, and not twenty.
fn isolate_tests(block: &mut IrBlock) {
    let readers = block.reader_counts();
    for step in std::mem::take(&mut block.steps) {
        let is_tested = |roll: &mut IrStep| {
            matches!((&roll.op, &step.op), (IrOp::Pool(_), IrOp::Primitive(Primitive::Compare(_))))
                && roll.free_vars.is_empty()
                && matches!(&roll.outputs[..], [out] if step.free_vars == [*out] && readers[out] == 1)
        };
        let (results, span) = (step.outputs.clone(), step.span);
        let step = match block.steps.pop_if(is_tested) {
            Some(roll) => isolate(IrBlock { steps: vec![roll, step], results }, span),
            None => step,
        };
        block.steps.push(step);
    }
}

/// A step that evaluates a block as its own kernel, and defines the same variables.
fn isolate(mut block: IrBlock, span: Span) -> IrStep {
    let mut defined: FxHashSet<_> = block.steps.iter().flat_map(|x| x.outputs.clone()).collect();
    block.results.retain(|var| defined.remove(var));
    let outputs = block.results.clone();
    IrStep::pure(IrOp::Isolated(Box::new(block)), Vec::new(), outputs, span)
}

fn isolate_steps(block: &mut IrBlock) {
    if block.steps.iter().filter(|step| step.effects.rolls).count() < 2 {
        return;
    }
    let mut graph = DefUseGraph::build(block);
    graph.isolate_operands(&block.results);
    for index in (0..graph.steps.len()).rev() {
        if graph.fuse_pair(index).is_none()
            && let Some(step) = &graph.steps[index]
        {
            graph.isolate_operands(&step.free_vars.clone());
        }
    }
    block.steps = graph.steps.into_iter().flatten().collect();
}

/// The def-use graph of a block's random values.
struct DefUseGraph {
    /// `None` once a step has moved into a block of its own.
    steps: Vec<Option<IrStep>>,
    /// The defining step of each variable that depends on this block's dice.
    definitions: FxHashMap<Var, usize>,
    /// The steps that use each step's outputs. The block's results count as one past the end.
    users: Vec<Vec<usize>>,
    visits_left: Cell<usize>,
}

impl DefUseGraph {
    fn build(block: &mut IrBlock) -> Self {
        let count = block.steps.len();
        let (mut definitions, mut users) = (FxHashMap::default(), vec![Vec::new(); count]);
        for index in 0..=count {
            let step = block.steps.get(index);
            let mut is_random = false;
            for var in step.map_or(&block.results, |step| &step.free_vars) {
                if let Some(&definition) = definitions.get(var) {
                    Vec::push(&mut users[definition], index);
                    is_random = true;
                }
            }
            if let Some(step) = step.filter(|step| is_random || step.effects.rolls) {
                definitions.extend(step.outputs.iter().map(|out| (*out, index)));
            }
        }
        let steps = block.steps.drain(..).map(Some).collect();
        let visits_left = Cell::new(SEARCH_ALLOWANCE.0 + SEARCH_ALLOWANCE.1 * count);
        Self { steps, definitions, users, visits_left }
    }

    /// `None` once the allowance is spent.
    fn visit(&self, steps: usize) -> Option<()> {
        let left = self.visits_left.take().checked_sub(steps)?;
        self.visits_left.set(left);
        Some(())
    }

    /// Isolates each independent operand, if there are several random ones.
    fn isolate_operands(&mut self, operands: &[Var]) {
        let mut roots: Vec<_> =
            operands.iter().filter_map(|x| self.definitions.get(x).copied()).collect();
        roots.sort_unstable();
        roots.dedup();
        if roots.len() < 2 {
            return;
        }
        for root in roots.into_iter().rev() {
            if let Some(cone) = self.fanout_free_cone(root)
                && cone.len() > 1
                && self.rolls_outside(&cone)
                && self.can_sink_to(&cone, root)
                && let Some(step) = &self.steps[root]
            {
                let (outputs, span) = (step.outputs.clone(), step.span);
                self.steps[root] = Some(isolate(self.extract_block(&cone, outputs), span));
            }
        }
    }

    /// Whether the block rolls anything outside these steps; if not, nothing is gained.
    fn rolls_outside(&self, cone: &[usize]) -> bool {
        let rolls = |&index: &usize| self.steps[index].as_ref().is_some_and(|x| x.effects.rolls);
        (0..self.steps.len()).filter(rolls).any(|index| cone.binary_search(&index).is_err())
    }

    /// Fuses the sum, difference or comparison of two independent numbers into one step.
    fn fuse_pair(&mut self, index: usize) -> Option<()> {
        let step = self.steps[index].as_ref()?;
        let IrOp::Primitive(primitive) = step.op else { return None };
        let [x, y] = step.free_vars[..] else { return None };
        let has_shortcut =
            matches!(primitive, Primitive::Add | Primitive::Subtract | Primitive::Compare(_));
        let root = |var: Var| {
            let root = *self.definitions.get(&var)?;
            let is_single_use = self.users[root] == [index] && var.repr != Repr::Interned;
            (is_single_use && has_shortcut).then_some(root)
        };
        let (first, second) = (root(x)?, root(y)?);
        let (first, second) = (self.fanout_free_cone(first)?, self.fanout_free_cone(second)?);
        self.can_sink_to(&[&first[..], &second].concat(), index).then_some(())?;
        let (outputs, span) = (step.outputs.clone(), step.span);
        let blocks = [self.extract_block(&first, vec![x]), self.extract_block(&second, vec![y])];
        let pair = IrOp::Pair(primitive, Box::new(blocks));
        self.steps[index] = Some(IrStep::pure(pair, Vec::new(), outputs, span));
        Some(())
    }

    /// A step and its random ancestors, in order, if no other step uses those.
    fn fanout_free_cone(&self, root: usize) -> Option<Vec<usize>> {
        let (mut cone, mut members) = (vec![root], FxHashSet::from_iter([root]));
        let (mut visited, mut rolls) = (0, 0);
        while let Some(&index) = cone.get(visited) {
            let step = self.steps[index].as_ref()?;
            self.visit(1 + step.free_vars.len())?;
            rolls += usize::from(step.effects.rolls);
            if rolls > MAX_ISOLATED_ROLLS {
                return None;
            }
            let predecessors = step.free_vars.iter().filter_map(|var| self.definitions.get(var));
            cone.extend(predecessors.filter(|&&definition| members.insert(definition)));
            visited += 1;
        }
        let mut users = cone[1..].iter().flat_map(|&index| &self.users[index]);
        let is_fanout_free = users.all(|user| members.contains(user));
        cone.sort_unstable();
        is_fanout_free.then_some(cone)
    }

    /// Whether these steps can move to `destination` without reordering steps that may abort.
    fn can_sink_to(&self, moved: &[usize], destination: usize) -> bool {
        let may_abort =
            |index: &usize| self.steps[*index].as_ref().is_some_and(|x| x.effects.may_abort);
        let aborting: Vec<_> = moved.iter().copied().filter(may_abort).collect();
        let Some(&first) = aborting.first() else { return true };
        (first..=destination).filter(may_abort).eq(aborting)
    }

    fn extract_block(&mut self, cone: &[usize], results: Vec<Var>) -> IrBlock {
        let steps = cone.iter().filter_map(|&index| self.steps[index].take()).collect();
        let mut block = IrBlock { steps, results };
        with_stack(|| isolate_steps(&mut block));
        block
    }
}
