//! Compiles a game's cuts for its goal, which decides what a situation consists of.

use super::cutting::{ControlFlow, CutStyle};
use super::normalise::{compare, widened};
use super::steps::{NormalForm, tuple_type};
use super::substitute::{Substituted, assign_choices, signature};
use crate::check::ir_builders::{assign, boolean, nothing, op, sequence};
use crate::odds::plan::{CutCode, CutSource, Intrinsic, Rewrite, leaves};
use crate::program::{
    ComparisonOperator, Expr, ExprKind, Function, FunctionId, Goal, GoalKind, LocalId, Op, Type,
    Value,
};
use crate::source::with_stack;

pub struct GoalCuts {
    pub code: CutCode,
    /// The cut of each point that can be reached.
    pub by_point: Vec<Option<usize>>,
    /// Whether the last cut has the game's result after its objective.
    pub keeps_result: bool,
    /// Whether the points' filters were left out, because they read a tally.
    pub filters_tally: bool,
    pub leaves: Vec<Leaf>,
}

/// A scalar part of a slot: the slot itself, or a field of it.
pub struct Leaf {
    pub slot: LocalId,
    pub path: Vec<usize>,
    pub ty: Type,
}

impl Leaf {
    /// Its value, if its slot has one.
    pub fn read(&self, slots: impl Fn(LocalId) -> Option<Value>) -> Option<Value> {
        let field = |whole: Value, field: &usize| whole.items().get(*field).cloned();
        self.path.iter().try_fold(slots(self.slot)?, field).filter(|part| *part != Value::Nothing)
    }
}

impl Substituted {
    pub(super) fn compile_goal(
        &mut self,
        game: &Function,
        form: &NormalForm,
        flow: &ControlFlow,
        disabled: &'static [Rewrite],
    ) -> GoalCuts {
        let plain = self.compile_cuts(game, form, flow, false, disabled);
        if form.points.iter().all(|point| point.filter.is_none()) {
            return plain;
        }
        let filtered = self.compile_cuts(game, form, flow, true, disabled);
        let tallies = |cuts: &GoalCuts| cuts.code.columns().filter(|x| x.is_tally()).count();
        if tallies(&filtered) < tallies(&plain) {
            GoalCuts { filters_tally: true, ..plain }
        } else {
            filtered
        }
    }

    fn compile_cuts(
        &mut self,
        game: &Function,
        form: &NormalForm,
        flow: &ControlFlow,
        has_filters: bool,
        disabled: &'static [Rewrite],
    ) -> GoalCuts {
        let goal = game.goal.as_ref().expect("a game has a goal");
        let keeps_result =
            self.is_result_free(game, goal) && !disabled.contains(&Rewrite::OutcomeFromGraph);
        let objective_type = widened(&self.program[goal.objective].result_type);
        let result = form.read(form.result());
        let inputs = form.inputs.iter().map(|slot| form.read(*slot));
        let objective =
            call(goal.objective, inputs.chain([result.clone()]).collect(), &objective_type);
        let ending: Vec<_> =
            [objective].into_iter().chain(keeps_result.then_some(result)).collect();
        let result_type = tuple_type(ending.iter().map(|x| x.ty.clone()));
        let parameter =
            |(at, x): (usize, &Expr)| Expr { kind: ExprKind::Local(LocalId(at)), ..x.clone() };
        let parameters = ending.iter().enumerate().map(parameter).collect();
        let body = op(Op::MakeRecord, parameters, result_type.clone(), goal.span);
        let last = self.add_function(signature(&ending, body, result_type.clone()));

        let mut holder = goal.player.clone();
        read_inputs(&mut holder, &form.inputs);
        let mut offer_at = Vec::new();
        for point in &form.points {
            let filter = point.filter.clone().filter(|_| has_filters);
            let mut operands = vec![filter.unwrap_or(boolean(false, goal.span))];
            for offer in &point.offers {
                let has_goal =
                    compare(ComparisonOperator::Equal, offer.player.clone(), holder.clone());
                operands.extend([offer.player.clone(), has_goal, offer.options.clone()]);
            }
            let ty = form.read(point.choices).ty;
            let function = self.add_function(signature(&operands, nothing(goal.span), ty.clone()));
            self.intrinsics.insert(function, Intrinsic::Offer);
            offer_at.push(call(function, operands, &ty));
        }
        let decide = |point: usize| assign_choices(form, point, offer_at[point].clone());
        let end = |result| {
            let finish = call(last, ending.clone(), &result_type);
            sequence(vec![assign(form.result(), result, goal.span)], finish, goal.span)
        };
        let style = CutStyle { result_type: result_type.clone(), decide: &decide, end: &end };
        let functions = flow.emit(&mut self.program, &style);
        let cuts = functions.iter().map(|(function, _)| *function).chain([last]);
        self.intrinsics.extend(cuts.map(|function| (function, Intrinsic::Cut)));

        let leaves = form.slots.iter().enumerate().flat_map(|(slot, x)| {
            let leaves = leaves(&x.local.ty).into_iter();
            leaves.map(move |(path, ty)| Leaf { slot: LocalId(slot), path, ty: ty.clone() })
        });
        let leaves: Vec<_> = leaves.collect();
        let offers = || form.points.iter().flat_map(|point| &point.offers);
        let source = CutSource {
            program: &self.program,
            intrinsics: &self.intrinsics,
            entry: functions[0].0,
            last,
            is_accumulator: leaves.iter().map(|x| form.slots[x.slot.0].is_accumulator).collect(),
            is_choice: leaves
                .iter()
                .map(|x| offers().any(|offer| offer.choice == x.slot))
                .collect(),
        };
        let (code, mut by_point) =
            (CutCode::compile(&source, disabled), vec![None; form.points.len()]);
        for (function, point) in functions {
            if let Some(point) = point {
                by_point[point] = code.cuts.iter().position(|cut| cut.function == Some(function));
            }
        }
        GoalCuts { code, by_point, keeps_result, filters_tally: false, leaves }
    }

    /// Whether the goal reads the whole result anyway, so that keeping it enlarges no situation.
    fn is_result_free(&self, game: &Function, goal: &Goal) -> bool {
        let (objective, result) =
            (&self.program[goal.objective].body, LocalId(game.parameter_count));
        let reads_result =
            objective.contains(|x| matches!(x.kind, ExprKind::Local(x) if x == result));
        let is_word = matches!(game.result_type, Type::Bool | Type::Enum(_));
        reads_result && is_word && goal.kind == GoalKind::Chance
    }
}

fn call(function: FunctionId, operands: Vec<Expr>, ty: &Type) -> Expr {
    let span = operands[operands.len() - 1].span;
    Expr::new(
        ExprKind::Call(function, operands.into_iter().enumerate().collect()),
        ty.clone(),
        span,
    )
}

fn read_inputs(expr: &mut Expr, inputs: &[LocalId]) {
    if let ExprKind::Local(local) = &mut expr.kind {
        *local = inputs[local.0];
    }
    with_stack(|| expr.for_each_child_mut(&mut |child| read_inputs(child, inputs)));
}
