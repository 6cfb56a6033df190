//! Tail-call elimination: each strongly connected component of the tail-call graph becomes a loop,
//! which can be solved as a Markov chain.
//!
//! The loop's state is a selector for the current rule, then every rule's parameters.

use super::ir::{Effects, IrBlock, IrOp, IrStep, Loop, Routine};
use super::{Primitive, Repr, Var, Variables};
use crate::program::scc::Components;
use crate::program::{Bounds, ComparisonOperator};
use crate::source::with_stack;

pub fn eliminate_tail_calls(routines: &mut [Routine], variables: &mut Variables) {
    let mut callees = vec![Vec::new(); routines.len()];
    for (routine, callees) in routines.iter().zip(&mut callees) {
        collect_tail_callees(&routine.body, callees);
    }
    for group in Components::tarjan(routines.len(), |routine| &callees[routine]).iter() {
        if group.len() > 1 || callees[group[0] as usize].contains(&group[0]) {
            convert_to_loop(group, routines, variables);
        }
    }
}

/// The last step, if its outputs are exactly the block's results.
pub fn tail_step(block: &IrBlock) -> Option<&IrStep> {
    block.steps.last().filter(|step| step.outputs == block.results)
}

fn collect_tail_callees(block: &IrBlock, callees: &mut Vec<u32>) {
    match tail_step(block).map(|step| &step.op) {
        Some(IrOp::Call(routine)) => callees.push(*routine as u32),
        Some(IrOp::If(blocks)) => {
            with_stack(|| blocks.iter().for_each(|block| collect_tail_callees(block, callees)));
        }
        _ => {}
    }
}

fn convert_to_loop(members: &[u32], routines: &mut [Routine], variables: &mut Variables) {
    let originals: Vec<_> = members.iter().map(|&x| routines[x as usize].clone()).collect();
    let selector = variables.fresh(Repr::Int, Bounds::ANY);
    // Two slices of one rule share its parameters.
    let mut state = vec![selector];
    for parameter in originals.iter().flat_map(|routine| &routine.parameters) {
        if !state.contains(parameter) {
            state.push(*parameter);
        }
    }
    let mut group = RecursiveGroup { members, originals: &originals, state, variables };
    let body = group.dispatch_block();
    for (position, (&member, original)) in members.iter().zip(&originals).enumerate() {
        let parameters = group.variables.fresh_like_each(&original.parameters);
        let results = group.variables.fresh_like_each(&original.body.results);
        let (state, initial) = (group.state.clone(), group.state_for(position, &parameters));
        let controls_exit = vec![true; state.len()];
        let loop_op = Loop { state, body: body.clone(), last: None, controls_exit };
        let (op, effects) = (IrOp::Loop(Box::new(loop_op)), Effects::aborting_if(true));
        let steps = vec![IrStep::new(op, initial, results.clone(), effects, original.span)];
        let body = IrBlock { steps, results };
        routines[member as usize] = Routine { parameters, body, ..*original };
    }
}

struct RecursiveGroup<'a> {
    members: &'a [u32],
    originals: &'a [Routine],
    state: Vec<Var>,
    variables: &'a mut Variables,
}

impl RecursiveGroup<'_> {
    /// The loop's body, which dispatches on the selector.
    fn dispatch_block(&mut self) -> IrBlock {
        let mut dispatch: Option<IrBlock> = None;
        for (position, routine) in self.originals.iter().enumerate() {
            let mut own = routine.body.clone();
            self.rewrite_tail_calls(&mut own);
            let Some(others) = dispatch.take() else {
                dispatch = Some(own);
                continue;
            };
            let is_selected = self.variables.fresh(Repr::Bool, Bounds::ANY);
            let results = self.variables.fresh_like_each(&own.results);
            let operands = vec![self.state[0], self.variables.int(position as i64)];
            let equal = IrOp::Primitive(Primitive::Compare(ComparisonOperator::Equal));
            let choice = IrOp::If(Box::new([own, others]));
            let steps = vec![
                IrStep::pure(equal, operands, vec![is_selected], routine.span),
                IrStep::pure(choice, vec![is_selected], results.clone(), routine.span),
            ];
            dispatch = Some(IrBlock { steps, results });
        }
        dispatch.unwrap_or_default()
    }

    /// Gives a block the results of a loop body, with its tail call as the next state.
    fn rewrite_tail_calls(&mut self, block: &mut IrBlock) {
        let tail = tail_step(block).map(|step| (&step.op, &step.arguments));
        let (continues, next, results) = match tail {
            Some((IrOp::If(_), _)) => {
                let last = block.steps.len() - 1;
                let step = &mut block.steps[last];
                step.update_blocks(|branch| self.rewrite_tail_calls(branch));
                step.outputs = self.variables.fresh_like_each(&step.op.blocks()[0].results);
                block.results = step.outputs.clone();
                return;
            }
            Some((IrOp::Call(callee), arguments))
                if let Some(member) = self.members.iter().position(|x| *x as usize == *callee) =>
            {
                let next = self.state_for(member, arguments);
                block.steps.pop();
                (true, next, self.placeholders(&block.results))
            }
            _ => (false, self.placeholders(&self.state.clone()), block.results.clone()),
        };
        block.results = [vec![self.variables.boolean(continues)], next, results].concat();
    }

    /// The state that selects this member, with these arguments.
    fn state_for(&mut self, member: usize, arguments: &[Var]) -> Vec<Var> {
        let parameters = &self.originals[member].parameters;
        let mut state = vec![self.variables.int(member as i64)];
        state.extend(self.state[1..].iter().map(|var| {
            let position = parameters.iter().position(|parameter| parameter == var);
            position.map_or_else(|| self.variables.placeholder(var.repr), |at| arguments[at])
        }));
        state
    }

    fn placeholders(&mut self, vars: &[Var]) -> Vec<Var> {
        vars.iter().map(|var| self.variables.placeholder(var.repr)).collect()
    }
}
