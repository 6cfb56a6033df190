//! Lowers decisions: to a point where best play makes them, or else to ordinary dice and arithmetic.

use super::normalise::{Normaliser, compare, widened};
use super::steps::{Offer, Point, Step, VisibleName, tuple_type};
use crate::check::ir_builders::{assign, boolean, choose, constant, int, op, sequence, when};
use crate::program::{
    Bounds, ComparisonOperator, Decision, DecisionFault, Expr, ExprId, ExprKind, FramePart,
    Function, FunctionId, Local, LocalId, MessagePart, Op, Policy, Probe, Program, Type, Value,
};
use crate::source::with_stack;

/// Replaces the decisions of a rule that no game is around by their habits or other fixed policies.
pub fn play_without_goal(program: &Program, id: FunctionId) -> Function {
    fn replace(expr: &mut Expr, locals: &mut Vec<Local>, program: &Program, id: FunctionId) {
        with_stack(|| expr.for_each_child_mut(&mut |child| replace(child, locals, program, id)));
        let ExprKind::Decide(decisions) = &expr.kind else { return };
        let (mut statements, mut choices) =
            (Vec::from_iter(distinct_players(decisions)), Vec::new());
        for decision in decisions {
            let own = |(function, local): (FunctionId, LocalId)| {
                let ty = program[function].locals[local.0].ty.clone();
                (function == id).then(|| Expr::new(ExprKind::Local(local), ty, decision.span))
            };
            let formula = |probe: &Probe| call_probe(program, probe, own);
            let (choice, local) = (LocalId(locals.len()), choice_local(decision));
            choices.push(Expr::new(ExprKind::Local(choice), local.ty.clone(), local.span));
            locals.push(local);
            statements.extend(fixed_choice(decision, &choices[choices.len() - 1], formula));
        }
        *expr = sequence(statements, combined(choices, expr), expr.span);
    }
    let mut function = program[id].clone();
    replace(&mut function.body, &mut function.locals, program, id);
    function
}

impl Normaliser<'_> {
    pub fn lower_decisions(
        &mut self,
        expr: &Expr,
        decisions: &[Decision],
        steps: &mut Vec<Step>,
    ) -> Expr {
        let (mut decisions, mut choices) = (decisions.to_vec(), Vec::new());
        for decision in &mut decisions {
            let parts = [&mut decision.player, &mut decision.options];
            parts
                .into_iter()
                .chain(&mut decision.habit)
                .for_each(|part| *part = self.renamed(part));
            // A lone choice can wait as an operand. Secret ones are assigned at once.
            let part = FramePart::Operand(ExprId::of(expr));
            choices.push(self.add_slot(self.current, Some(part), choice_local(decision)));
        }
        steps.extend(distinct_players(&decisions).map(Step::Run));
        steps.extend(self.branch_on_policies(expr, &decisions, &choices, &[]));
        combined(choices.iter().map(|slot| self.read(*slot)).collect(), expr)
    }

    /// `known` says, for the first decisions, whether best play makes them.
    fn branch_on_policies(
        &mut self,
        expr: &Expr,
        decisions: &[Decision],
        choices: &[LocalId],
        known: &[bool],
    ) -> Vec<Step> {
        let Some(decision) = decisions.get(known.len()) else {
            return self.decide(expr, decisions, choices, known);
        };
        let is_outsider = decision.player.ty != *self.players;
        let mut side = |is_solved: bool| {
            self.branch_on_policies(expr, decisions, choices, &[known, &[is_solved]].concat())
        };
        let is_fixed =
            |player: &Value| is_outsider || !matches!(decision.policy(player), Policy::Best);
        let (fixed, solved): (Vec<_>, Vec<_>) =
            possible_players(decision).into_iter().partition(is_fixed);
        if fixed.is_empty() || solved.is_empty() {
            return side(fixed.is_empty());
        }
        let players = Type::List(decision.player.ty.clone().into());
        let solved = constant(Value::List(solved.into()), players, decision.span);
        let is_solved =
            op(Op::Contains, vec![solved, decision.player.clone()], Type::Bool, decision.span);
        vec![Step::If(is_solved, [side(true), side(false)])]
    }

    /// A fixed choice follows the solved one, whose player must not see it.
    fn decide(
        &mut self,
        expr: &Expr,
        decisions: &[Decision],
        choices: &[LocalId],
        is_solved: &[bool],
    ) -> Vec<Step> {
        let (mut offers, mut steps, mut filter) = (Vec::new(), Vec::new(), None);
        let formula = |probe: &Probe| {
            call_probe(self.program, probe, |(function, local)| {
                let holder = self.form.call_stack(self.current).find(|x| x.function == function)?;
                Some(self.read(*holder.slots.get(&local)?))
            })
        };
        for ((decision, &choice), is_solved) in decisions.iter().zip(choices).zip(is_solved) {
            if !is_solved {
                steps.extend(fixed_choice(decision, &self.read(choice), formula).map(Step::Run));
                continue;
            }
            filter = filter.or_else(|| formula(decision.filter.as_ref()?));
            let Decision { label, player, options, habit, span, .. } = decision.clone();
            offers.push(Offer { label, span, player, options, has_habit: habit.is_some(), choice });
        }
        if !offers.is_empty() {
            steps.insert(0, Step::Decide(self.form.points.len()));
            let is_solved = [is_solved[0], is_solved.get(1) == Some(&true)];
            let (instance, expr, names) = (self.current, ExprId::of(expr), self.visible_names());
            let ty = tuple_type(offers.iter().map(|offer| self.read(offer.choice).ty));
            let choices =
                self.add_slot(instance, None, Local { name: None, ty, span: offers[0].span });
            self.form.points.push(Point {
                instance,
                expr,
                is_solved,
                offers,
                choices,
                names,
                filter,
            });
        }
        steps
    }

    fn visible_names(&self) -> Vec<VisibleName> {
        let mut names = Vec::new();
        for (depth, instance) in self.form.call_stack(self.current).enumerate() {
            let function = &self.program[instance.function];
            names.extend(instance.slots.iter().filter_map(|(local, &slot)| {
                let name = function.locals[local.0].name.clone().filter(|name| name != "_")?;
                Some(VisibleName { caller: (depth > 0).then(|| function.name.clone()), name, slot })
            }));
        }
        names
    }
}

fn choice_local(decision: &Decision) -> Local {
    let ty = match &decision.options.kind {
        ExprKind::Op(Op::Range, ends)
            if let (ExprKind::Constant(low), high) = (&ends[0].kind, ceiling(&ends[1])) =>
        {
            Type::Int(Bounds::new(low.as_int().min(high), high))
        }
        ExprKind::Constant(list)
            if let [Value::Int(first), ..] = list.items()
                && decision.options.ty.item() != &Type::Number =>
        {
            let each = list.items().iter().map(|x| Bounds::new(x.as_int(), x.as_int()));
            Type::Int(each.fold(Bounds::new(*first, *first), Bounds::hull))
        }
        _ => widened(decision.options.ty.item()),
    };
    Local { name: None, ty, span: decision.span }
}

/// An upper bound that a whole number is sure to keep to, unlike that of its type.
fn ceiling(number: &Expr) -> i64 {
    match &number.kind {
        ExprKind::Constant(Value::Int(number)) => *number,
        ExprKind::Op(Op::Min, operands) => operands.iter().map(ceiling).fold(i64::MAX, i64::min),
        _ => i64::MAX,
    }
}

/// The value of a `Decide`: its one choice, or the record of two.
fn combined(mut choices: Vec<Expr>, expr: &Expr) -> Expr {
    match choices.len() {
        1 => choices.remove(0),
        _ => op(Op::MakeRecord, choices, expr.ty.clone(), expr.span),
    }
}

fn possible_players(decision: &Decision) -> Vec<Value> {
    match (&decision.player.kind, &decision.player.ty) {
        (ExprKind::Constant(player), _) => vec![player.clone()],
        (_, Type::Enum(players)) => (0..players.words.len() as u32).map(Value::Word).collect(),
        _ => vec![Value::Word(0)],
    }
}

fn call_probe(
    program: &Program,
    probe: &Probe,
    read: impl Fn((FunctionId, LocalId)) -> Option<Expr>,
) -> Option<Expr> {
    let arguments = probe.arguments.iter().enumerate().map(|(at, x)| Some((at, read(*x)?)));
    let (call, function) = (
        ExprKind::Call(probe.function, arguments.collect::<Option<_>>()?),
        &program[probe.function],
    );
    Some(Expr::new(call, function.result_type.clone(), function.span))
}

fn distinct_players(decisions: &[Decision]) -> Option<Expr> {
    let [first, second] = decisions else { return None };
    let is_same = compare(ComparisonOperator::Equal, first.player.clone(), second.player.clone());
    Some(when(is_same, refusal(DecisionFault::SamePlayer, second, None), second.span))
}

/// The statements that set the local that `choice` reads by the player's policy, and check it.
fn fixed_choice(
    decision: &Decision,
    choice: &Expr,
    formula: impl Fn(&Probe) -> Option<Expr>,
) -> impl Iterator<Item = Expr> {
    let (options, span) = (&decision.options, decision.span);
    let by_policy = |player: &Value| match decision.policy(player) {
        Policy::Best | Policy::Usual => decision
            .habit
            .clone()
            .unwrap_or_else(|| refusal(DecisionFault::NoHabit, decision, None)),
        Policy::Random => {
            let draw = ExprKind::Draw { deck: Box::new(options.clone()), count: None };
            Expr::new(draw, options.ty.item().clone(), span)
        }
        Policy::Formula(probe) => {
            formula(probe).unwrap_or_else(|| refusal(DecisionFault::NoCaller, decision, None))
        }
    };
    let mut players = possible_players(decision);
    players.truncate(if decision.policies.is_empty() { 1 } else { usize::MAX });
    let branch = |player: &Value| {
        let word = constant(player.clone(), decision.player.ty.clone(), span);
        (compare(ComparisonOperator::Equal, decision.player.clone(), word), by_policy(player))
    };
    let branches = players[1..].iter().map(branch).collect();
    let value = choose(branches, by_policy(&players[0]), choice.ty.clone(), span);
    let ExprKind::Local(local) = choice.kind else { unreachable!("a choice is kept in a local") };
    let (is_empty, is_outside) = membership(options, choice);
    // A search of the options would read every card or die in them, and so keep them all apart.
    let is_sure = decision.policies.iter().all(|x| matches!(x, Policy::Best | Policy::Usual))
        && decision.habit.as_ref().is_some_and(|habit| is_item_of(habit, options));
    let check = |holds, fault, shown| when(holds, refusal(fault, decision, shown), span);
    [check(is_empty, DecisionFault::NoOptions, None), assign(local, value, span)]
        .into_iter()
        .chain((!is_sure).then(|| check(is_outside, DecisionFault::NotAnOption, Some(choice))))
}

/// Whether `item` just picks from a list that a name, or a field of one, holds.
fn is_item_of(item: &Expr, list: &Expr) -> bool {
    fn is_same_place(first: &Expr, second: &Expr) -> bool {
        match (&first.kind, &second.kind) {
            (ExprKind::Local(x), ExprKind::Local(y)) => x == y,
            (ExprKind::Op(Op::Field(x), first), ExprKind::Op(Op::Field(y), second)) => {
                x == y && is_same_place(&first[0], &second[0])
            }
            _ => false,
        }
    }
    matches!(&item.kind, ExprKind::Op(Op::First | Op::Index | Op::ListMin | Op::ListMax, operands)
        if is_same_place(&operands[0], list))
}

/// Whether there are no options, and whether the choice is not one. Building a list is slow, and a
/// check that might fail keeps its operands alive, so the common cases avoid them.
fn membership(options: &Expr, choice: &Expr) -> (Expr, Expr) {
    use ComparisonOperator::{Equal, Greater, Less};
    let (span, no) = (options.span, boolean(false, options.span));
    let is_whole_type = |items: &[Value]| {
        let count = match &choice.ty {
            Type::Bool => 2,
            Type::Enum(ty) => ty.words.len() as i64,
            _ => return false,
        };
        (0..count).all(|position| items.iter().any(|item| item.as_int() == position))
    };
    match &options.kind {
        ExprKind::Constant(list) if is_whole_type(list.items()) => (no.clone(), no),
        ExprKind::Op(Op::Range, ends) => {
            let below = compare(Less, choice.clone(), ends[0].clone());
            let above = compare(Greater, choice.clone(), ends[1].clone());
            let is_outside = op(Op::Max, vec![below, above], Type::Bool, span);
            (compare(Greater, ends[0].clone(), ends[1].clone()), is_outside)
        }
        _ => {
            let length = op(Op::Len, vec![options.clone()], Type::INT, span);
            let is_inside =
                op(Op::Contains, vec![options.clone(), choice.clone()], Type::Bool, span);
            (compare(Equal, length, int(0, span)), op(Op::Not, vec![is_inside], Type::Bool, span))
        }
    }
}

fn refusal(fault: DecisionFault, decision: &Decision, shown: Option<&Expr>) -> Expr {
    let mut parts = vec![MessagePart::Text(fault.message(&decision.label))];
    parts.extend(shown.cloned().map(MessagePart::Value));
    Expr::new(ExprKind::Fail(fault.code(), parts), Type::Never, decision.span)
}
