//! Rewrites a program so that it has no decisions: each game looks its choices up in its strategy.
//!
//! A lookup is a function of the situation alone, and the situation is its operands. So the engines
//! and rewrites that exist give every figure, and what is asked cannot change how anyone plays.

use std::sync::Arc;

use super::cutting::{ControlFlow, CutStyle};
use super::normalise::{normalise, widened};
use super::policies::play_without_goal;
use super::steps::{NormalForm, Step, synthetic};
use super::{Game, GameCall};
use crate::check::ir_builders::{assign, choose, constant, nothing, op, sequence};
use crate::odds::plan::{Intrinsic, Intrinsics, Rewrite};
use crate::program::{
    Expr, ExprKind, Function, FunctionId, Iterable, Local, LocalId, MessagePart, Op, Program, Type,
};
use crate::source::{Span, limits, with_stack};

/// A program without decisions, and the games whose strategies it looks up.
#[derive(Default)]
pub struct Substituted {
    pub program: Program,
    pub intrinsics: Intrinsics,
    pub games: Vec<Game>,
}

pub fn substitute(
    original: &Program,
    entry: FunctionId,
    disabled: &'static [Rewrite],
) -> Substituted {
    let mut result = Substituted { program: original.clone(), ..Substituted::default() };
    let reachable = original.reachable_from(&[entry]);
    let (mut games, rules): (Vec<_>, Vec<_>) =
        reachable.into_iter().partition(|id| original[*id].goal.is_some());
    for id in rules.into_iter().filter(|id| has_decision(&original[*id])) {
        result.program.functions[id.0] = Arc::new(play_without_goal(original, id));
    }
    // A game reaches more than any game that it calls, so inner games are substituted first.
    games.sort_by_cached_key(|id| original.reachable_from(&[*id]).len());
    for id in games {
        let body = match normalise(original, id) {
            Some(form) => result.add_game(original, id, form, disabled),
            None => {
                let error = limits::GAME_CALLS.exceeded();
                let fail = ExprKind::Fail(error.code, vec![MessagePart::Text(error.message)]);
                Expr::new(fail, Type::Never, original[id].span)
            }
        };
        result.program.functions[id.0] =
            Arc::new(Function { body, goal: None, ..original[id].clone() });
    }
    result
}

fn has_decision(function: &Function) -> bool {
    function.body.contains(|expr| matches!(expr.kind, ExprKind::Decide(_)))
}

impl Substituted {
    pub(super) fn add_function(&mut self, function: Function) -> FunctionId {
        self.program.functions.push(Arc::new(function));
        FunctionId(self.program.functions.len() - 1)
    }

    /// Compiles a game, and gives the body that plays it.
    fn add_game(
        &mut self,
        original: &Program,
        id: FunctionId,
        form: NormalForm,
        disabled: &'static [Rewrite],
    ) -> Expr {
        let (function, flow) =
            (&original[id], ControlFlow::new(&form, original, original[id].span));
        let (ty, span) = (widened(&function.result_type), function.span);
        let cuts = self.compile_goal(function, &form, &flow, disabled);
        let game = self.games.len();
        let lookup = |cut: usize| {
            let key: Vec<_> = cuts.code.cuts[cut].key_columns().map(|column| column.leaf).collect();
            let has_tally = key.len() < cuts.code.cuts[cut].columns.len();
            let mut points = form.points.iter().zip(&cuts.by_point);
            let is_secret = points.any(|(point, at)| *at == Some(cut) && point.offers.len() > 1);
            // The strategy is a table already, but a mixture is costly to read for every tally.
            (GameCall { game, cut, should_memoise: cut == 0 || has_tally && is_secret }, key)
        };
        let mut choose_at = Vec::new();
        for (point, cut) in form.points.iter().zip(&cuts.by_point) {
            let ty = form.read(point.choices).ty;
            let stub = Expr { ty: Type::Never, ..nothing(span) };
            let function = self.add_function(form.function(stub, ty.clone()));
            if let Some((call, key)) = cut.map(lookup) {
                self.intrinsics.insert(function, Intrinsic::Strategy { call, key });
            }
            choose_at.push(form.call(function, &ty, point.offers[0].span));
        }
        let decide = |point: usize| assign_choices(&form, point, choose_at[point].clone());
        let start = if form.is_recursive {
            // Cuts turn a tail call from inside a loop into a true one.
            let style =
                CutStyle { result_type: ty.clone(), decide: &decide, end: &|result| result };
            flow.emit(&mut self.program, &style)[0].0
        } else {
            self.add_instances(original, &form, &decide)
        };
        if cuts.keeps_result && !form.points.is_empty() {
            let (call, key) = lookup(0);
            self.intrinsics.insert(start, Intrinsic::Outcome { call, key });
        }
        let initial = form.slots.iter().enumerate().map(|(slot, x)| {
            let given = (slot < function.parameter_count).then(|| form.read(LocalId(slot)));
            let Local { ty, span, .. } = &x.local;
            (slot, given.unwrap_or_else(|| constant(ty.placeholder(), ty.clone(), *span)))
        });
        let body = Expr::new(ExprKind::Call(start, initial.collect()), ty, span);
        self.games.push(Game::new(id, function, form, cuts));
        body
    }

    /// Adds a function for each instance, which keeps the rules' shape so that calls are memoised.
    fn add_instances(
        &mut self,
        original: &Program,
        form: &NormalForm,
        decide: &dyn Fn(usize) -> Expr,
    ) -> FunctionId {
        let first = self.program.functions.len();
        let result_type = |x: usize| widened(&original[form.instances[x].function].result_type);
        for (index, instance) in form.instances.iter().enumerate() {
            let span = original[instance.function].span;
            let call =
                |callee: usize| form.call(FunctionId(first + callee), &result_type(callee), span);
            let body = Expr { ty: Type::Never, ..block(&instance.steps, &call, decide, span) };
            self.add_function(form.function(body, result_type(index)));
        }
        FunctionId(first)
    }
}

/// The statement that runs these steps.
fn block(
    steps: &[Step],
    call: &dyn Fn(usize) -> Expr,
    decide: &dyn Fn(usize) -> Expr,
    span: Span,
) -> Expr {
    let inner = |steps: &[Step]| with_stack(|| block(steps, call, decide, span));
    let statement = |step: &Step| match step {
        Step::Run(expr) => expr.clone(),
        Step::Decide(point) => decide(*point),
        Step::If(condition, [then, otherwise]) => {
            choose(vec![(condition.clone(), inner(then))], inner(otherwise), Type::Nothing, span)
        }
        Step::Loop { test, counter: Some((local, last)), .. } => {
            let first = Expr::new(ExprKind::Local(*local), Type::INT, span);
            let (iterable, body) =
                (Iterable::Range(first, last.clone()).into(), inner(test).into());
            Expr::new(ExprKind::For { local: *local, iterable, body }, Type::Nothing, span)
        }
        Step::Loop { test, condition, body, .. } => {
            let (span, continues) = (condition.span, condition.clone());
            let kind = if body.is_empty() {
                let until = Box::new(op(Op::Not, vec![continues], Type::Bool, span));
                ExprKind::Repeat { body: Box::new(inner(test)), until }
            } else {
                let condition = Box::new(sequence(vec![inner(test)], continues, span));
                ExprKind::While { condition, body: Box::new(inner(body)) }
            };
            Expr::new(kind, Type::Nothing, span)
        }
        Step::Call { instance, result: Some(slot) } => assign(*slot, call(*instance), span),
        Step::Call { instance, .. } | Step::Jump(instance) => call(*instance),
        Step::Return(value) => {
            Expr::new(ExprKind::Return(Box::new(value.clone())), Type::Never, span)
        }
    };
    sequence(steps.iter().map(statement).collect(), nothing(span), span)
}

/// The statement that takes the record of a point's choices apart into the choices' slots.
pub fn assign_choices(form: &NormalForm, point: usize, choices: Expr) -> Expr {
    let (point, span) = (&form.points[point], choices.span);
    let mut statements = vec![assign(point.choices, choices, span)];
    statements.extend(point.offers.iter().enumerate().map(|(field, offer)| {
        let choice =
            op(Op::Field(field), vec![form.read(point.choices)], form.read(offer.choice).ty, span);
        assign(offer.choice, choice, span)
    }));
    sequence(statements, nothing(span), span)
}

/// A function of these operands' types.
pub fn signature(operands: &[Expr], body: Expr, result_type: Type) -> Function {
    let parameter = |x: &Expr| Local { name: None, ty: widened(&x.ty), span: x.span };
    synthetic(operands.iter().map(parameter).collect(), body, result_type)
}
