//! The optimising compiler from a checked program to bytecode. Its passes are:
//!
//! 1. [`flatten`]: lowering to SSA, with scalar replacement, inlining and constant folding.
//!    For the exact engine it merges the [`cards`] that are alike.
//! 2. [`slice`]: backward slicing from the result.
//! 3. [`tail_calls`]: tail-call elimination.
//! 4. [`statistics`]: fusion of counts and sums into the roll of their pool. Before it, [`merges`]
//!    makes one roll of merged pools, [`dealing`] takes the sorted lists that are read at many
//!    positions, [`sorted_reads`] makes statistics of the others' items, and [`contests`] fuses
//!    `beats`.
//! 5. For the exact engine only: [`dealing`] draws a pool in parts, [`saturation`] bounds
//!    explosions under a `min`, [`schedule`] delays rolls until their first use (by [`ordering`] and
//!    [`fission`]), and [`independence`] isolates independent values.
//! 6. [`assemble`]: generation of [`bytecode`], which also marks [`loop_tallies`].
//!
//! [`growth`] and [`taint`] then tell the exact engine what a truncated tail may hide. A game's
//! [`cuts`] go through the same passes, and [`reductions`] too. [`variants`]
//! derives one plan from another, and tests can switch off each optimisation: see [`Rewrite`].
//!
//! The passes work on the [`ir`]: steps over [`variables`], each of which is an [`operation`] or
//! rolls a [`pool`]. The [`interner`] fits every value in a register.

mod assemble;
mod bytecode;
mod cards;
mod contests;
mod cuts;
mod dealing;
mod fission;
mod flatten;
mod growth;
mod independence;
mod interner;
mod ir;
mod loop_tallies;
mod merges;
mod operation;
mod ordering;
mod pool;
mod reductions;
mod rewrite;
mod saturation;
mod schedule;
mod slice;
mod sorted_reads;
mod statistics;
mod tail_calls;
mod taint;
mod tracking;
mod variables;
mod variants;

use std::sync::OnceLock;

pub use bytecode::{
    Bytecode, CallSite, Computation, GameCall, Instruction, Kernel, KernelBody, KernelKind,
    Machine, MergeStage, SlotRow, SpannedFault, Suspension,
};
pub use cuts::{Column, Cut, CutCode, CutKind, CutSource, Intrinsic, Intrinsics, Role};
pub use growth::MAX_MAGNITUDE;
pub use interner::{Repr, VALUE_BYTES, ValueInterner};
pub use loop_tallies::LoopTally;
pub use operation::{Primitive, raise_low_dice};
pub use pool::{
    Aggregate, Contest, DiceGroup, DiceSpec, DieFaceSet, FaceSource, PoolSpec, PoolView,
    RethrowSpec, Statistic,
};
pub use rewrite::Rewrite;
pub use variables::Var;
pub use variants::leaves;

use super::game::{Game, Substituted, substitute};
use crate::program::{ExprKind, FunctionId, Program, Type, Value};
use crate::source::Cancellation;
use rewrite::{Backend, Options};
use variables::Variables;
use variants::Variant;

/// A question's bytecode for any inputs, compiled lazily for each backend.
pub struct Plan {
    program: Program,
    entry: FunctionId,
    /// Whether the question has a `given` condition.
    pub(super) is_conditional: bool,
    pub(super) cancellation: Cancellation,
    variant: Variant,
    fields: OnceLock<Vec<(Vec<usize>, Self)>>,
    substituted: OnceLock<Substituted>,
    exact_code: OnceLock<Bytecode>,
    sampler_code: OnceLock<Bytecode>,
}

impl Plan {
    pub fn new(program: &Program, entry: FunctionId) -> Self {
        Self {
            program: program.clone(),
            entry,
            is_conditional: program[entry].body.contains(|x| matches!(x.kind, ExprKind::Discard)),
            cancellation: Cancellation::default(),
            variant: Variant::default(),
            fields: OnceLock::new(),
            substituted: OnceLock::new(),
            exact_code: OnceLock::new(),
            sampler_code: OnceLock::new(),
        }
    }

    pub fn without(&self, disabled: &'static [Rewrite]) -> Self {
        self.derive(Variant { disabled, ..self.variant.clone() })
    }

    /// The exact engine's bytecode, then the sampler's, as text to compare.
    #[cfg(test)]
    pub fn listings(&self) -> [String; 2] {
        let list = |x: &Bytecode| format!("{:?}", (&x.instructions, &x.sites, &x.kernels));
        [self.exact_code(), self.sampler_code()].map(list)
    }

    /// What the rewrites of games have made of each, as text to compare.
    #[cfg(test)]
    pub fn game_listing(&self) -> String {
        self.games().iter().map(Game::listing).collect()
    }

    /// Solving this plan, by either backend, stops with `SolveError::Cancelled` once requested.
    pub fn with_cancellation(self, cancellation: Cancellation) -> Self {
        Self { cancellation, ..self }
    }

    fn substituted(&self) -> &Substituted {
        self.substituted
            .get_or_init(|| substitute(&self.program, self.entry, self.variant.disabled))
    }

    pub fn has_games(&self) -> bool {
        !self.games().is_empty()
    }

    pub(super) fn games(&self) -> &[Game] {
        &self.substituted().games
    }

    pub(super) fn exact_code(&self) -> &Bytecode {
        self.exact_code.get_or_init(|| self.compile(Backend::Exact))
    }

    pub(super) fn sampler_code(&self) -> &Bytecode {
        self.sampler_code.get_or_init(|| self.compile(Backend::Sampler))
    }

    fn compile(&self, backend: Backend) -> Bytecode {
        let Variant { disabled, keeps_aborts_in_order, ref fixed_inputs, ref column } =
            self.variant;
        let options = Options { backend, disabled, keeps_aborts_in_order };
        let Substituted { program, intrinsics, .. } = self.substituted();
        let (mut routines, mut variables, static_inputs) =
            flatten::flatten(program, intrinsics, self.entry, fixed_inputs, options);
        if let Some((column, _)) = column {
            routines[0].body.results = vec![routines[0].body.results[*column]];
        }
        let mut used_inputs = vec![true; routines[0].parameters.len()];
        if options.applies(Rewrite::Slicing) {
            (routines, used_inputs) = slice::slice(&routines);
        }
        if options.applies(Rewrite::TailCalls) {
            tail_calls::eliminate_tail_calls(&mut routines, &mut variables);
        }
        Bytecode { used_inputs, static_inputs, ..optimise(routines, variables, options) }
    }

    pub(super) fn encode_inputs(
        &self,
        code: &Bytecode,
        inputs: &[Value],
        interner: &mut ValueInterner,
    ) -> SlotRow {
        let (mut arguments, mut used_inputs) = (SlotRow::new(), code.used_inputs.iter());
        for (input, value) in self.program[self.entry].locals.iter().zip(inputs) {
            interner.encode_fields(&input.ty, value, &mut |bits| {
                if used_inputs.next() == Some(&true) {
                    arguments.push(bits);
                }
            });
        }
        arguments
    }

    /// The value of each of the entry's parameters, once these inputs are flattened and sliced.
    pub(super) fn decode_arguments(
        &self,
        code: &Bytecode,
        inputs: &[Value],
        interner: &mut ValueInterner,
    ) -> Vec<Value> {
        let arguments = self.encode_inputs(code, inputs, interner).into_iter();
        arguments.zip(&code.input_reprs).map(|(bits, repr)| interner.decode(*repr, bits)).collect()
    }

    pub fn result_type(&self) -> &Type {
        self.variant.column.as_ref().map_or(&self.program[self.entry].result_type, |(_, ty)| ty)
    }

    pub(super) fn decode_outcome(&self, row: &[i64], interner: &ValueInterner) -> Value {
        interner.decode_fields(self.result_type(), &mut row.iter().copied())
    }
}

/// The passes that work within one routine, and assembly.
fn optimise(
    mut routines: Vec<ir::Routine>,
    mut variables: Variables,
    options: Options,
) -> Bytecode {
    let mut reorders_aborts = false;
    for routine in &mut routines {
        if options.applies(Rewrite::Fusion) {
            merges::fuse_merges(&mut routine.body);
        }
        if options.applies(Rewrite::RankDealing) {
            dealing::deal_by_rank(&mut routine.body, &mut variables);
        }
        if options.applies(Rewrite::Fusion) {
            if options.applies(Rewrite::SortedReads) {
                sorted_reads::read_from_pools(&mut routine.body, &mut variables);
            }
            if options.applies(Rewrite::Contests) {
                contests::fuse_contests(&mut routine.body, options.backend == Backend::Sampler);
            }
            statistics::fuse(&mut routine.body, &mut variables);
        }
        if options.applies(Rewrite::Dealing) {
            dealing::deal_lazily(&mut routine.body, &mut variables);
        }
        if options.applies(Rewrite::Saturation) {
            saturation::limit_explosions(&mut routine.body, &mut variables);
        }
        if options.applies(Rewrite::Reductions) {
            reductions::isolate_reductions(&mut routine.body);
        }
        if options.applies(Rewrite::Scheduling) {
            reorders_aborts |= schedule::schedule(&mut routine.body, &mut variables, options);
        }
        if options.applies(Rewrite::Independence) {
            independence::isolate_independent(&mut routine.body, false);
        }
    }
    let mut code = assemble::assemble(&routines, &variables, options);
    if options.backend == Backend::Exact {
        code.input_reprs = routines[0].parameters.iter().map(|var| var.repr).collect();
        code.result_growth = growth::result_growth(&routines, &variables);
        code.may_fail_in_tail = taint::may_fail_in_tail(&routines, &variables);
    }
    let registers = variables.initial_registers();
    let initial_machine = Machine { registers, interner: variables.interner, ..Machine::default() };
    Bytecode { initial_machine, reorders_aborts, names: variables.names, ..code }
}
