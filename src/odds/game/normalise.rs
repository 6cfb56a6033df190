//! Puts a game in A-normal form: structured steps over one set of slots, in which a decision, a
//! call that decides and a return each stand alone.
//!
//! Every call that decides gets its own *instance* of the callee, with its own slots, and operands
//! that wait for a decision are spilled to slots. So the slots hold all that play depends on, and
//! each says where the reference evaluator keeps the same value.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::steps::{Instance, NormalForm, Slot, Step};
use crate::check::ir_builders::{assign, boolean, constant, int, nothing, op};
use crate::program::{
    Bounds, ComparisonOperator, Expr, ExprId, ExprKind, FieldType, FramePart, FunctionId, Iterable,
    Local, LocalId, Op, Program, RecordType, Type, Value,
};
use crate::source::{Span, limits, with_stack};

/// `None` if the game has too many instances.
pub fn normalise(program: &Program, game: FunctionId) -> Option<NormalForm> {
    let players = &program[game].goal.as_ref().expect("a game has a goal").player.ty;
    let deciding = &program.deciding_functions(players);
    let (form, collecting, recursion) = Default::default();
    let mut normaliser =
        Normaliser { program, players, deciding, form, current: 0, collecting, recursion };
    normaliser.form.instances.push(Instance::new(game, None));
    let (function, mut steps) = (&program[game], Vec::new());
    let parameters: Vec<_> =
        (0..function.parameter_count).map(|x| normaliser.slot_of(0, LocalId(x))).collect();
    for (position, mut slot) in parameters.into_iter().enumerate() {
        if assigns(&function.body, LocalId(position)) {
            let (local, given) = (function.locals[position].clone(), normaliser.read(slot));
            slot = normaliser.add_slot(0, Some(FramePart::Input(position)), local);
            steps.push(Step::Run(assign(slot, given, function.span)));
        }
        normaliser.form.inputs.push(slot);
    }
    normaliser.lower_instance(0, steps);
    let result = Local { name: None, ty: widened(&function.result_type), span: function.span };
    normaliser.add_slot(0, None, result);
    Some(normaliser.form).filter(|form| form.instances.len() <= limits::GAME_CALLS.max)
}

pub(super) struct Normaliser<'p> {
    pub program: &'p Program,
    /// The enum of the game's players.
    pub players: &'p Type,
    /// By function: whether a call to it can reach a decision of the caller's game.
    deciding: &'p [bool],
    pub form: NormalForm,
    pub current: usize,
    /// The slot of the list being collected, if a decision interrupts it.
    collecting: Option<LocalId>,
    /// The instance of each rule in the recursion that the current one belongs to.
    recursion: FxHashMap<FunctionId, usize>,
}

impl<'p> Normaliser<'p> {
    fn lower_instance(&mut self, instance: usize, mut steps: Vec<Step>) {
        let outer = (std::mem::replace(&mut self.current, instance), self.collecting.take());
        let function = &self.program[self.form.instances[instance].function];
        let result = self.lower(&function.body, &mut steps);
        steps.push(Step::Return(result));
        self.form.instances[instance].steps = steps;
        (self.current, self.collecting) = outer;
    }

    /// Adds the steps that lead up to an expression's value, and gives what is left to evaluate.
    fn lower(&mut self, expr: &'p Expr, steps: &mut Vec<Step>) -> Expr {
        if !self.transfers_control(expr) {
            return self.renamed(expr);
        }
        let span = expr.span;
        with_stack(|| match &expr.kind {
            ExprKind::Block(lines) => lines.iter().fold(nothing(span), |before, line| {
                steps.push(Step::Run(before));
                self.lower(line, steps)
            }),
            ExprKind::If { branches, otherwise } => {
                let result = self.result_slot(expr);
                self.lower_if(branches, otherwise, result, steps);
                self.result_of(expr, result)
            }
            ExprKind::While { condition, body } => {
                let mut test = Vec::new();
                let condition = self.lower(condition, &mut test);
                steps.push(Step::Loop {
                    test,
                    condition,
                    body: self.lower_statement(body),
                    counter: None,
                });
                nothing(span)
            }
            ExprKind::Repeat { body, until } => {
                let mut test = self.lower_statement(body);
                let condition = op(Op::Not, vec![self.lower(until, &mut test)], Type::Bool, span);
                steps.push(Step::Loop { test, condition, body: Vec::new(), counter: None });
                nothing(span)
            }
            ExprKind::For { local, iterable, body } => {
                self.lower_for(expr, *local, iterable, body, steps);
                nothing(span)
            }
            ExprKind::Collect(body) => {
                let items = self.start_items(expr, steps);
                let outer = self.collecting.replace(items);
                steps.extend(self.lower_statement(body));
                self.collecting = outer;
                self.read(items)
            }
            ExprKind::Of { count, item } => self.lower_of(expr, count, item, steps),
            ExprKind::Return(value) => {
                let value = self.lower(value, steps);
                steps.push(Step::Return(value));
                unreachable(span)
            }
            ExprKind::Call(callee, arguments) if self.deciding[callee.0] => {
                self.lower_call(expr, *callee, arguments, steps)
            }
            ExprKind::Decide(decisions) => self.lower_decisions(expr, decisions, steps),
            _ => {
                let (mut operands, mut lowered) = (Vec::new(), expr.clone());
                expr.for_each_child(&mut |operand| operands.push(operand));
                let mut operands = self.lower_operands(&operands, steps).into_iter();
                lowered.for_each_child_mut(&mut |x| *x = operands.next().unwrap_or(nothing(span)));
                self.rename_own(&mut lowered, true);
                lowered
            }
        })
    }

    fn transfers_control(&self, expr: &Expr) -> bool {
        expr.contains(|part| match part.kind {
            ExprKind::Decide(_) | ExprKind::Return(_) => true,
            ExprKind::Call(callee, _) => self.deciding[callee.0],
            _ => false,
        })
    }

    fn lower_statement(&mut self, expr: &'p Expr) -> Vec<Step> {
        let mut steps = Vec::new();
        let rest = self.lower(expr, &mut steps);
        steps.push(Step::Run(rest));
        steps
    }

    /// Lowers operands in order, spilling each whose value a later one's steps could change.
    fn lower_operands(&mut self, operands: &[&'p Expr], steps: &mut Vec<Step>) -> Vec<Expr> {
        let last = operands.iter().rposition(|x| self.transfers_control(x)).unwrap_or(0);
        let lower = |(position, operand): (usize, &&'p Expr)| {
            let value = self.lower(operand, steps);
            let waits = position < last && !is_stable(operand, &operands[position + 1..]);
            if waits { self.spill(operand, value, steps) } else { value }
        };
        operands.iter().enumerate().map(lower).collect()
    }

    fn spill(&mut self, operand: &Expr, value: Expr, steps: &mut Vec<Step>) -> Expr {
        if matches!(value.kind, ExprKind::Constant(_)) {
            return value;
        }
        let slot = self.result_slot(operand);
        self.store(slot, value, steps);
        self.result_of(operand, slot)
    }

    fn lower_if(
        &mut self,
        branches: &'p [(Expr, Expr)],
        otherwise: &'p Expr,
        result: Option<LocalId>,
        steps: &mut Vec<Step>,
    ) {
        let Some(((condition, body), rest)) = branches.split_first() else {
            let value = self.lower(otherwise, steps);
            return self.store(result, value, steps);
        };
        let (condition, mut sides) = (self.lower(condition, steps), [Vec::new(), Vec::new()]);
        self.lower_if(&[], body, result, &mut sides[0]);
        with_stack(|| self.lower_if(rest, otherwise, result, &mut sides[1]));
        steps.push(Step::If(condition, sides));
    }

    fn lower_for(
        &mut self,
        expr: &'p Expr,
        local: LocalId,
        iterable: &'p Iterable,
        body: &'p Expr,
        steps: &mut Vec<Step>,
    ) {
        let span = expr.span;
        let position = self.add_temporary(FramePart::Position(ExprId::of(expr)), &Type::INT, span);
        let (local, counter) = (self.slot_of(self.current, local), self.read(position));
        let (first, operand, value) = match iterable {
            Iterable::Range(first, last) => {
                let mut ends = self.lower_operands(&[first, last], steps);
                (ends.remove(0), last, ends.remove(0))
            }
            Iterable::List(list) => (int(1, span), list, self.lower(list, steps)),
        };
        steps.push(Step::Run(assign(position, first, span)));
        let value =
            if is_stable(operand, &[body]) { value } else { self.spill(operand, value, steps) };
        let (last, item) = match iterable {
            Iterable::Range(..) => (value, counter.clone()),
            Iterable::List(list) => (
                op(Op::Len, vec![value.clone()], Type::INT, span),
                op(Op::Index, vec![value, counter.clone()], list.ty.item().clone(), span),
            ),
        };
        let mut test = vec![Step::Run(assign(local, item, span))];
        test.extend(self.lower_statement(body));
        let next = op(Op::Add, vec![counter.clone(), int(1, span)], Type::INT, span);
        let condition = compare(ComparisonOperator::Less, counter.clone(), last.clone());
        let iterations = Step::Loop {
            test,
            condition,
            body: vec![Step::Run(assign(position, next, span))],
            counter: Some((position, last.clone())),
        };
        let starts = compare(ComparisonOperator::AtMost, counter, last);
        steps.push(Step::If(starts, [vec![iterations], Vec::new()]));
    }

    fn lower_of(
        &mut self,
        expr: &Expr,
        count: &'p Expr,
        item: &'p Expr,
        steps: &mut Vec<Step>,
    ) -> Expr {
        let (span, allowed) = (expr.span, Type::Int(Bounds::new(0, limits::DICE.max as i64)));
        let times = self.lower(count, steps);
        let times = self.spill(count, times, steps);
        let check = Op::CheckBounds(allowed, "the number of times".into());
        steps.push(Step::Run(op(check, vec![times.clone()], Type::INT, count.span)));
        let (items, mut body) = (self.start_items(expr, steps), Vec::new());
        let item = self.lower(item, &mut body);
        let pool = op(Op::Sorted, vec![self.appended(items, item)], expr.ty.clone(), span);
        body.push(Step::Run(assign(items, pool, span)));
        let done = op(Op::Len, vec![self.read(items)], Type::INT, span);
        let condition = compare(ComparisonOperator::Less, done, times);
        steps.push(Step::Loop { test: Vec::new(), condition, body, counter: None });
        self.read(items)
    }

    fn start_items(&mut self, expr: &Expr, steps: &mut Vec<Step>) -> LocalId {
        let items = self.add_temporary(FramePart::Items(ExprId::of(expr)), &expr.ty, expr.span);
        let empty = constant(Value::pool(Vec::new()), expr.ty.clone(), expr.span);
        steps.push(Step::Run(assign(items, empty, expr.span)));
        items
    }

    fn appended(&self, items: LocalId, item: Expr) -> Expr {
        let (ty, span) = (Type::List(Arc::new(item.ty.clone())), item.span);
        let new = op(Op::MakeList, vec![item], ty.clone(), span);
        op(Op::Concat, vec![self.read(items), new], ty, span)
    }

    fn lower_call(
        &mut self,
        expr: &Expr,
        callee: FunctionId,
        arguments: &'p [(usize, Expr)],
        steps: &mut Vec<Step>,
    ) -> Expr {
        let operands: Vec<_> = arguments.iter().map(|(_, argument)| argument).collect();
        let mut values = self.lower_operands(&operands, steps);
        if self.form.instances.len() > limits::GAME_CALLS.max {
            return unreachable(expr.span);
        }
        let (caller, function) = (&self.form.instances[self.current], &self.program[callee]);
        let reached = self.program.reachable_from(&function.callees());
        // The checker allows a recursive call only as a last step, so it is a jump.
        let is_jump = reached.contains(&caller.function);
        let parent = if is_jump { caller.parent } else { Some(self.current) };
        let known = self.recursion.get(&callee).copied().filter(|_| is_jump);
        let instance = known.unwrap_or(self.form.instances.len());
        if known.is_none() {
            self.form.instances.push(Instance::new(callee, parent));
        }
        self.form.callees.insert((self.current, ExprId::of(expr)), instance);
        if is_jump {
            for value in &mut values {
                let local = Local { name: None, ty: widened(&value.ty), span: value.span };
                let copy = self.add_slot(self.current, None, local);
                steps.push(Step::Run(assign(
                    copy,
                    std::mem::replace(value, self.read(copy)),
                    expr.span,
                )));
            }
        }
        let is_recursive = reached.contains(&callee);
        for (index, ((position, argument), value)) in arguments.iter().zip(values).enumerate() {
            let parameter = LocalId(*position);
            // Sharing the caller's slot keeps one value from being in the situation twice.
            if let ExprKind::Local(slot) = value.kind
                && !is_recursive
                && !assigns(&function.body, parameter)
                && is_stable(argument, &operands[index + 1..])
                && widened(&self.form.slots[slot.0].local.ty)
                    == widened(&function.locals[*position].ty)
            {
                self.form.instances[instance].slots.insert(parameter, slot);
                continue;
            }
            let slot = self.slot_of(instance, parameter);
            self.form.slots[slot.0].is_accumulator |= is_recursive;
            steps.push(Step::Run(assign(slot, value, expr.span)));
        }
        if is_jump {
            steps.push(Step::Jump(instance));
            self.form.is_recursive = true;
            if self.recursion.insert(callee, instance).is_none() {
                self.lower_instance(instance, Vec::new());
            }
            return unreachable(expr.span);
        }
        let outer =
            std::mem::replace(&mut self.recursion, [(callee, instance)].into_iter().collect());
        self.lower_instance(instance, Vec::new());
        self.recursion = outer;
        let result = self.result_slot(expr);
        steps.push(Step::Call { instance, result });
        self.result_of(expr, result)
    }

    /// A copy of an expression that transfers no control, over slots in place of locals.
    pub fn renamed(&mut self, expr: &Expr) -> Expr {
        let mut copy = expr.clone();
        self.rename(&mut copy, true);
        copy
    }

    fn rename(&mut self, expr: &mut Expr, yields_out: bool) {
        let yields_out = yields_out && !matches!(expr.kind, ExprKind::Collect(_));
        with_stack(|| expr.for_each_child_mut(&mut |child| self.rename(child, yields_out)));
        self.rename_own(expr, yields_out);
    }

    /// Renames the local of one node, whose children have been renamed.
    fn rename_own(&mut self, expr: &mut Expr, yields_out: bool) {
        match &mut expr.kind {
            ExprKind::Local(local) | ExprKind::For { local, .. } => {
                *local = self.slot_of(self.current, *local);
            }
            ExprKind::Assign { local, value, .. } => {
                *local = self.slot_of(self.current, *local);
                self.form.slots[local.0].is_accumulator |=
                    value.contains(|x| matches!(x.kind, ExprKind::Local(x) if x == *local));
            }
            ExprKind::Yield(item) if let Some(items) = self.collecting.filter(|_| yields_out) => {
                *expr = assign(items, self.appended(items, (**item).clone()), expr.span);
            }
            _ => {}
        }
    }

    /// Slots are made on first sight, so one that exists is declared before the current point.
    fn slot_of(&mut self, instance: usize, id: LocalId) -> LocalId {
        if let Some(slot) = self.form.instances[instance].slots.get(&id) {
            return *slot;
        }
        let function = &self.program[self.form.instances[instance].function];
        let mut local = function.locals[id.0].clone();
        if id.0 >= function.parameter_count || assigns(&function.body, id) {
            local.ty = widened(&local.ty);
        }
        let slot = self.add_slot(instance, Some(FramePart::Local(id)), local);
        self.form.instances[instance].slots.insert(id, slot);
        slot
    }

    pub fn add_slot(&mut self, instance: usize, part: Option<FramePart>, local: Local) -> LocalId {
        self.form.slots.push(Slot { instance, part, local, is_accumulator: false });
        LocalId(self.form.slots.len() - 1)
    }

    fn add_temporary(&mut self, part: FramePart, ty: &Type, span: Span) -> LocalId {
        self.add_slot(self.current, Some(part), Local { name: None, ty: widened(ty), span })
    }

    /// A slot for an expression's value, if it has one.
    pub fn result_slot(&mut self, expr: &Expr) -> Option<LocalId> {
        let has_value = !matches!(expr.ty, Type::Nothing | Type::Never);
        has_value
            .then(|| self.add_temporary(FramePart::Operand(ExprId::of(expr)), &expr.ty, expr.span))
    }

    fn result_of(&self, expr: &Expr, slot: Option<LocalId>) -> Expr {
        let no_value = || Expr::new(ExprKind::Block(Vec::new()), expr.ty.clone(), expr.span);
        slot.map_or_else(no_value, |slot| self.read(slot))
    }

    fn store(&self, slot: Option<LocalId>, value: Expr, steps: &mut Vec<Step>) {
        let span = value.span;
        steps.push(Step::Run(match slot {
            Some(slot) if value.ty != Type::Never => assign(slot, value, span),
            _ => value,
        }));
    }

    pub fn read(&self, slot: LocalId) -> Expr {
        self.form.read(slot)
    }
}

pub fn compare(comparison: ComparisonOperator, x: Expr, y: Expr) -> Expr {
    let span = x.span;
    op(Op::Compare(comparison), vec![x, y], Type::Bool, span)
}

fn unreachable(span: Span) -> Expr {
    Expr::new(ExprKind::Block(vec![boolean(false, span)]), Type::Never, span)
}

fn assigns(expr: &Expr, wanted: LocalId) -> bool {
    expr.contains(|part| part.assigned_local() == Some(wanted))
}

/// Whether an expression has the same value after these others as before them.
fn is_stable(expr: &Expr, others: &[&Expr]) -> bool {
    match &expr.kind {
        ExprKind::Constant(_) => true,
        ExprKind::Local(local) => !others.iter().any(|other| assigns(other, *local)),
        ExprKind::Op(Op::Field(_), record) => is_stable(&record[0], others),
        _ => false,
    }
}

/// The type without the bounds that only a parameter, a result or a declared field guarantees.
pub fn widened(ty: &Type) -> Type {
    match ty {
        Type::Int(_) | Type::D66 => Type::INT,
        Type::Record(record) if record.declared.is_none() => {
            let widen = |x: &FieldType| FieldType { name: x.name.clone(), ty: widened(&x.ty) };
            let fields = record.fields.iter().map(widen).collect();
            Type::Record(Arc::new(RecordType { declared: None, fields, tags: record.tags.clone() }))
        }
        _ => ty.clone(),
    }
}
