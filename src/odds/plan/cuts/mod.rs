//! Compiles a game's cuts to bytecode. A cut's tail calls become its result: a row that holds the
//! number of an exit, then the arguments of the cut that the exit leads to.
//!
//! [`tallies`] and [`top_dice`] first give each parameter its [`Role`] in a situation.

mod tallies;
mod top_dice;

use num_rational::Ratio;
use rustc_hash::FxHashMap;

use super::ir::{IrBlock, IrOp, IrStep, Routine};
use super::tail_calls::tail_step;
use super::variables::registers;
use super::{
    Backend, Bytecode, GameCall, Instruction, KernelBody, KernelKind, Options, Repr, Rewrite, Var,
    Variables, flatten, slice,
};
use crate::program::{Bounds, FunctionId, Program};

/// A cut, and the position of a parameter.
type Parameter = (usize, usize);

/// What a call to a function means, where that is not just to run its body.
#[derive(Clone, Debug)]
pub enum Intrinsic {
    /// A part of a game, which is never inlined.
    Cut,
    /// Stops for a decision, and gives the record of its choices.
    Offer,
    /// Gives best play's choices in the situation that these flattened arguments make up.
    Strategy { call: GameCall, key: Vec<usize> },
    /// Plays a whole game. The exact engine reads the outcome from the game's graph instead.
    Outcome { call: GameCall, key: Vec<usize> },
}

pub type Intrinsics = FxHashMap<FunctionId, Intrinsic>;

pub struct CutSource<'a> {
    pub program: &'a Program,
    pub intrinsics: &'a Intrinsics,
    pub entry: FunctionId,
    /// The cut that ends the game. Its first parameter is the objective.
    pub last: FunctionId,
    /// For each flattened parameter of the other cuts.
    pub is_accumulator: Vec<bool>,
    pub is_choice: Vec<bool>,
}

pub struct CutCode {
    pub bytecode: Bytecode,
    /// By kernel, the entry first. A rule that is not a cut has an empty one.
    pub cuts: Vec<Cut>,
    pub exits: Vec<Exit>,
    /// The length of every row, padding included.
    pub width: usize,
}

#[derive(Default)]
pub struct Cut {
    pub function: Option<FunctionId>,
    /// Its live parameters.
    pub columns: Vec<Column>,
    pub kind: CutKind,
    /// The positions of its tallies and counters.
    pub with_roles: Vec<usize>,
    /// Whether it has one stage, with one memoised call to a kernel.
    pub has_one_roll: bool,
}

#[derive(Default)]
pub enum CutKind {
    #[default]
    Deterministic,
    Rolls,
    /// Its result is the operands of its offer. With the choices loaded, `row` is its exit's row.
    Decides {
        choices: Vec<u32>,
        row: Vec<u32>,
    },
    Last,
}

#[derive(Clone, Copy)]
pub struct Column {
    /// Its position among the flattened parameters.
    pub leaf: usize,
    pub repr: Repr,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    State,
    /// What one more of it adds to the objective.
    Tally(Ratio<i128>),
    /// All values from this one up are alike.
    Counter(i64),
    /// Only the size of this pool matters, and so many of its highest dice.
    TopDice(usize),
}

#[derive(Clone, Copy)]
pub struct Exit {
    pub cut: usize,
    /// Whether it passes on all of the situation, so that no other situation can merge with it.
    pub is_injective: bool,
}

impl Column {
    pub fn is_tally(&self) -> bool {
        matches!(self.role, Role::Tally(_))
    }
}

impl Cut {
    /// The columns that make up a situation.
    pub fn key_columns(&self) -> impl Iterator<Item = &Column> {
        self.columns.iter().filter(|column| !column.is_tally())
    }
}

impl CutCode {
    /// Those of every cut.
    pub fn columns(&self) -> impl Iterator<Item = &Column> {
        self.cuts.iter().flat_map(|cut| &cut.columns)
    }

    #[inline]
    pub fn body(&self, cut: usize) -> &KernelBody {
        let KernelKind::Block(body) = &self.bytecode.kernels[cut].kind else {
            unreachable!("a routine is a block")
        };
        body
    }

    pub fn compile(source: &CutSource, disabled: &'static [Rewrite]) -> Self {
        let options = Options { backend: Backend::Game, disabled, keeps_aborts_in_order: true };
        let (whole, mut variables, _) =
            flatten::flatten(source.program, source.intrinsics, source.entry, &[], options);
        let leaves: FxHashMap<Var, usize> =
            whole.iter().flat_map(|routine| routine.parameters.iter().copied().zip(0..)).collect();
        // Liveness is what keeps a situation finite, so slicing is not optional here.
        let (mut routines, _) = slice::slice(&whole);
        let is_cut = |routine: &Routine| {
            matches!(
                routine.function.and_then(|id| source.intrinsics.get(&id)),
                Some(Intrinsic::Cut)
            )
        };
        let is_cut: Vec<_> = routines.iter().map(is_cut).collect();
        let last = routines.iter().position(|routine| routine.function == Some(source.last));
        let is_accumulator = |var: Var| source.is_accumulator[leaves[&var]];
        let mut roles =
            tallies::find_roles(&routines, &is_cut, last, &variables, &is_accumulator, options);
        if options.applies(Rewrite::TopDice) {
            let is_inner: Vec<_> =
                (0..is_cut.len()).map(|x| is_cut[x] && Some(x) != last).collect();
            top_dice::mark_roles(&routines, &is_inner, &variables, &mut roles);
        }
        for routine in &mut routines {
            top_dice::raise_arguments(routine, &roles, &mut variables);
        }

        let arities = routines.iter().zip(&is_cut).filter(|(_, is_cut)| **is_cut);
        let width = 1 + arities.map(|(routine, _)| routine.parameters.len()).max().unwrap_or(0);
        let mut rewriter =
            ExitRewriter { variables: &mut variables, exits: Vec::new(), width, is_cut: &is_cut };
        let mut cuts = Vec::new();
        for (index, (routine, roles)) in routines.iter_mut().zip(roles).enumerate() {
            if !is_cut[index] {
                cuts.push(Cut::default());
                continue;
            }
            let column =
                |(var, role): (&Var, Role)| Column { leaf: leaves[var], repr: var.repr, role };
            let columns: Vec<_> = routine.parameters.iter().zip(roles).map(column).collect();
            let kind = if Some(index) == last {
                CutKind::Last
            } else {
                let state = routine.parameters.iter().filter(|var| !source.is_choice[leaves[var]]);
                rewriter.rewrite_cut(&mut routine.body, &state.copied().collect::<Vec<_>>())
            };
            routine.is_recursive = false;
            let with_roles = (0..columns.len())
                .filter(|x| matches!(columns[*x].role, Role::Tally(_) | Role::Counter(_)))
                .collect();
            cuts.push(Cut {
                function: routine.function,
                columns,
                kind,
                with_roles,
                has_one_roll: false,
            });
        }
        let exits = rewriter.exits;
        let bytecode = super::optimise(routines, variables, options);
        let mut code = Self { bytecode, cuts, exits, width };
        (0..code.cuts.len()).for_each(|cut| code.cuts[cut].has_one_roll = code.has_one_roll(cut));
        code
    }

    fn has_one_roll(&self, cut: usize) -> bool {
        let ([stage], code) = (&self.body(cut).stages[..], &self.bytecode) else { return false };
        let mut sites = code.instructions[stage.start..stage.end].iter().filter_map(|x| match x {
            Instruction::Roll { index } => Some(&code.sites[*index as usize]),
            _ => None,
        });
        sites.next().is_some_and(|site| site.should_memoise) && sites.next().is_none()
    }
}

struct ExitRewriter<'a> {
    variables: &'a mut Variables,
    exits: Vec<Exit>,
    width: usize,
    is_cut: &'a [bool],
}

impl ExitRewriter<'_> {
    fn rewrite_cut(&mut self, body: &mut IrBlock, state: &[Var]) -> CutKind {
        let offer = body.steps.iter().position(|step| matches!(step.op, IrOp::Offer));
        self.rewrite(body, if offer.is_some() { &[] } else { state });
        let Some(offer) = offer else {
            return if body.effects().rolls { CutKind::Rolls } else { CutKind::Deterministic };
        };
        let IrStep { arguments, outputs, .. } = body.steps.remove(offer);
        let row = std::mem::replace(&mut body.results, arguments);
        CutKind::Decides { choices: registers(&outputs), row: registers(&row) }
    }

    fn rewrite(&mut self, block: &mut IrBlock, state: &[Var]) {
        let mut row = Vec::new();
        match tail_step(block).map(|step| (&step.op, &step.arguments)) {
            Some((IrOp::If(_), _)) => {
                let last = block.steps.len() - 1;
                let step = &mut block.steps[last];
                step.update_blocks(|branch| self.rewrite(branch, state));
                row.extend((0..self.width).map(|_| self.variables.fresh(Repr::Int, Bounds::ANY)));
                step.outputs.clone_from(&row);
            }
            Some((&IrOp::Call(cut), arguments)) if self.is_cut[cut] => {
                row.push(self.variables.int(self.exits.len() as i64));
                row.extend(arguments);
                self.exits
                    .push(Exit { cut, is_injective: state.iter().all(|x| arguments.contains(x)) });
                block.steps.pop();
            }
            // It always fails.
            _ => {}
        }
        row.resize(self.width, self.variables.int(0));
        block.results = row;
    }
}
