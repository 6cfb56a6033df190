//! Walks the checked tree, and records where values flow and what is observed of them.
//!
//! An operation that is not known here observes the whole of its operands.

use rustc_hash::{FxHashMap, FxHashSet};

use super::flows::Observed::{Order, Whole};
use super::flows::{Flow, Flows, Test};
use super::like_rolls::has_like_rolls;
use super::order::{Endings, Mentions, commutes, mentions};
use super::unary::{SUBJECT, as_unary, is_same, is_scalar};
use crate::program::{
    ComparisonOperator, Expr, ExprKind, FunctionId, Iterable, LocalId, Op, PathStep, Pattern,
    PatternOp, Program, Type,
};
use crate::source::with_stack;

/// Stands among a function's locals for its result.
const RESULT: usize = usize::MAX;

pub struct Tracer<'a> {
    program: &'a Program,
    pub flows: Flows,
    pub locals: FxHashMap<(FunctionId, usize), Flow>,
    /// The expressions that make a new list.
    pub lists: Vec<(FunctionId, &'a Expr, Flow)>,
    /// The lists that are drawn from.
    pub decks: Vec<Flow>,
    /// The lists that `.sorted()` is taken of.
    pub sorted: Vec<Flow>,
    /// The comprehensions of like, independent rolls.
    pub like_rolls: Vec<(&'a Expr, Flow)>,
    endings: Endings<'a>,
    function: FunctionId,
    mentions: Mentions,
    assigned: FxHashSet<LocalId>,
    /// The lists being collected, the innermost last.
    collected: Vec<Flow>,
    /// The draws whose card or hand, and whose deck, are surely unchanged here.
    draws: Vec<(LocalId, &'a Expr, Flow)>,
}

impl<'a> Tracer<'a> {
    pub fn new(program: &'a Program, entry: FunctionId) -> Self {
        let mut tracer = Self {
            program,
            flows: Flows::default(),
            locals: FxHashMap::default(),
            lists: Vec::new(),
            decks: Vec::new(),
            sorted: Vec::new(),
            like_rolls: Vec::new(),
            endings: Endings { program, known: FxHashMap::default() },
            function: entry,
            mentions: Mentions::default(),
            assigned: FxHashSet::default(),
            collected: Vec::new(),
            draws: Vec::new(),
        };
        let result = tracer.local(entry, RESULT);
        tracer.flows.observe(Whole(result));
        tracer
    }

    pub fn trace_function(&mut self, id: FunctionId) {
        let function = &self.program[id];
        (self.function, self.mentions) = (id, mentions(&function.body));
        (self.assigned, self.draws) = (assigned_in(&function.body), Vec::new());
        for parameter in 0..function.parameter_count {
            *self.mentions.entry(LocalId(parameter)).or_default() += 1;
        }
        let result = self.local(id, RESULT);
        self.trace_into(&function.body, result);
    }

    fn local(&mut self, function: FunctionId, local: usize) -> Flow {
        *self.locals.entry((function, local)).or_insert_with(|| self.flows.fresh())
    }

    fn is_fixed(&self, local: LocalId) -> bool {
        local.0 < self.program[self.function].parameter_count && !self.assigned.contains(&local)
    }

    fn trace_into(&mut self, expr: &'a Expr, place: Flow) {
        let flow = self.trace(expr);
        self.flows.unify(place, flow);
    }

    fn expose(&mut self, expr: &'a Expr) {
        let flow = self.trace(expr);
        self.flows.observe(Whole(flow));
    }

    fn add_test(&mut self, scalar: Flow, expr: Expr, inputs: Vec<LocalId>) {
        for input in &inputs {
            let input = self.local(self.function, input.0);
            self.flows.observe(Whole(input));
        }
        self.flows.add_test(scalar, Test { expr, function: self.function, inputs });
    }

    fn trace(&mut self, expr: &'a Expr) -> Flow {
        let out = self.flows.fresh();
        if let Some(unary) = as_unary(expr, &|local| self.is_fixed(local)) {
            let subject = self.maybe(|this| with_stack(|| this.trace(unary.subject)));
            self.add_test(subject, unary.test, unary.inputs);
        } else {
            with_stack(|| self.trace_kind(expr, out));
        }
        out
    }

    /// Traces code that may not run, so that its draws are not relied on afterwards.
    fn maybe<T>(&mut self, trace: impl FnOnce(&mut Self) -> T) -> T {
        let before: Vec<_> = self.draws.iter().map(|draw| draw.2).collect();
        let result = trace(self);
        self.draws.retain(|draw| before.contains(&draw.2));
        result
    }

    /// Traces part of a loop, which may run any number of times.
    fn repeatedly(&mut self, whole: &Expr, trace: impl FnOnce(&mut Self)) {
        if !self.draws.is_empty() {
            assigned_in(whole).into_iter().for_each(|local| self.forget_draws(local));
        }
        self.maybe(trace);
    }

    fn forget_draws(&mut self, changed: LocalId) {
        self.draws.retain(|(hand, deck, _)| *hand != changed && !reads(deck, changed));
    }

    fn trace_kind(&mut self, expr: &'a Expr, out: Flow) {
        match &expr.kind {
            ExprKind::Local(local) => {
                let local = self.local(self.function, local.0);
                self.flows.unify(local, out);
            }
            ExprKind::Op(op, operands) => self.trace_op(expr, op, operands, out),
            ExprKind::PatternOp(op, list, pattern) if *op != PatternOp::Matches => {
                let list_flow = self.trace(list);
                self.match_items(list, list_flow, pattern);
                if *op != PatternOp::Count {
                    self.flows.unify(list_flow, out);
                }
            }
            ExprKind::Call(callee, arguments) => {
                for (position, argument) in arguments {
                    let parameter = self.local(*callee, *position);
                    self.trace_into(argument, parameter);
                }
                let result = self.local(*callee, RESULT);
                self.flows.unify(result, out);
            }
            ExprKind::Draw { deck, count } => {
                let deck = self.trace(deck);
                let card = self.flows.item(deck);
                count.iter().for_each(|count| self.expose(count));
                // After the count, so that the latest deck is that of the outermost draw.
                self.decks.push(deck);
                let drawn = if count.is_some() { self.flows.item(out) } else { out };
                self.flows.unify(card, drawn);
                self.lists.extend(count.as_ref().map(|_| (self.function, expr, out)));
            }
            ExprKind::Block(statements) => {
                let last = statements.iter().fold(None, |_, statement| Some(self.trace(statement)));
                last.into_iter().for_each(|last| self.flows.unify(last, out));
            }
            ExprKind::Tagged(_, inner) => self.trace_into(inner, out),
            ExprKind::Assign { local, path, value } => self.trace_assignment(*local, path, value),
            ExprKind::If { branches, otherwise } => {
                let arms = branches.iter().map(|(condition, body)| (Some(condition), body));
                for (condition, body) in arms.chain([(None, &**otherwise)]) {
                    self.maybe(|this| {
                        condition.into_iter().for_each(|condition| this.expose(condition));
                        let value = this.trace(body);
                        if expr.ty != Type::Nothing {
                            this.flows.unify(out, value);
                        }
                    });
                }
            }
            ExprKind::For { local, iterable, body } => {
                self.trace_iterable(expr, *local, iterable);
                self.repeatedly(expr, |this| _ = this.trace(body));
            }
            ExprKind::While { condition: first, body: second }
            | ExprKind::Repeat { body: first, until: second }
            | ExprKind::Of { count: first, item: second } => self.repeatedly(expr, |this| {
                this.expose(first);
                this.expose(second);
            }),
            ExprKind::Collect(body) => {
                self.collected.push(out);
                self.trace(body);
                self.collected.pop();
                if has_like_rolls(expr, &self.mentions, self.program) {
                    self.like_rolls.push((expr, out));
                }
                self.lists.push((self.function, expr, out));
            }
            ExprKind::Yield(item) if let Some(&list) = self.collected.last() => {
                let place = self.flows.item(list);
                self.trace_into(item, place);
            }
            ExprKind::Return(value) => {
                let result = self.local(self.function, RESULT);
                self.trace_into(value, result);
            }
            _ => self.trace_unknown(expr, out),
        }
    }

    fn trace_unknown(&mut self, expr: &'a Expr, out: Flow) {
        expr.for_each_child(&mut |child| self.maybe(|this| this.expose(child)));
        if matches!(expr.ty, Type::List(_)) {
            self.lists.push((self.function, expr, out));
        }
    }

    fn trace_iterable(&mut self, for_loop: &Expr, local: LocalId, iterable: &'a Iterable) {
        let list = match iterable {
            Iterable::Range(first, last) => {
                self.expose(first);
                return self.expose(last);
            }
            Iterable::List(list) => self.trace(list),
        };
        let (item, local) = (self.flows.item(list), self.local(self.function, local.0));
        self.flows.unify(item, local);
        if !commutes(for_loop, &self.mentions, &mut self.endings) {
            self.flows.observe(Order(list));
        } else if let Some(&collected) = self.collected.last() {
            self.flows.observe_if_ordered(collected, Order(list));
        }
    }

    fn trace_assignment(&mut self, local: LocalId, path: &'a [PathStep], value: &'a Expr) {
        let mut place = self.local(self.function, local.0);
        for step in path {
            place = match step {
                PathStep::Field(field) => self.flows.part(place, *field),
                PathStep::Index(index) => {
                    self.expose(index);
                    self.flows.observe(Order(place));
                    self.flows.item(place)
                }
            };
        }
        self.trace_into(value, place);
        self.forget_draws(local);
        let drawn = match &value.kind {
            ExprKind::Op(Op::Sorted, hand) => &hand[0],
            _ => value,
        };
        // The count is evaluated after the deck, which it must not change.
        if let ExprKind::Draw { deck, count } = &drawn.kind
            && path.is_empty()
            && !reads(deck, local)
            && count.as_ref().is_none_or(|count| assigned_in(count).is_empty())
            && let Some(&flow) = self.decks.last()
        {
            self.draws.push((local, deck, flow));
        }
    }

    fn trace_op(&mut self, expr: &'a Expr, op: &Op, operands: &'a [Expr], out: Flow) {
        match (op, operands) {
            (Op::MakeRecord | Op::MakeList, _) => {
                for (position, operand) in operands.iter().enumerate() {
                    let part = match op {
                        Op::MakeRecord => self.flows.part(out, position),
                        _ => self.flows.item(out),
                    };
                    self.trace_into(operand, part);
                }
            }
            (Op::Field(field), [record]) => {
                let record = self.trace(record);
                let field = self.flows.part(record, *field);
                self.flows.unify(field, out);
            }
            (Op::CheckBounds(..), [value]) if is_scalar(&value.ty) => {
                self.trace_into(value, out);
                let check = ExprKind::Op(op.clone(), vec![subject_like(value, &value.ty)]);
                self.add_test(out, Expr::new(check, expr.ty.clone(), expr.span), Vec::new());
            }
            (Op::Len, [list]) => _ = self.trace(list),
            (Op::Sum | Op::ListMin | Op::ListMax | Op::Any | Op::All, [list]) => {
                let list = self.trace(list);
                let item = self.flows.item(list);
                self.flows.observe(Whole(item));
            }
            (Op::Contains, [list, wanted]) => {
                let list_flow = self.trace(list);
                let pattern = Pattern::from_comparison(ComparisonOperator::Equal, wanted.clone());
                if !self.try_test_items(list, list_flow, &pattern) {
                    let item = self.flows.item(list_flow);
                    self.flows.observe(Whole(item));
                    self.expose(wanted);
                }
            }
            (Op::Index | Op::First, [list, position @ ..]) => {
                let list = self.trace(list);
                position.iter().for_each(|position| self.expose(position));
                let item = self.flows.item(list);
                self.flows.unify(item, out);
                self.flows.observe(Order(list));
            }
            (Op::Rest | Op::Reversed | Op::Concat, _) => {
                operands.iter().for_each(|list| self.trace_into(list, out));
                match op {
                    Op::Rest => self.flows.observe(Order(out)),
                    Op::Concat => self.lists.push((self.function, expr, out)),
                    _ => {}
                }
            }
            (Op::Sorted, [list]) => {
                let list = self.trace(list);
                self.sorted.push(list);
                let [item, sorted] = [list, out].map(|list| self.flows.item(list));
                self.flows.unify(item, sorted);
                self.flows.observe_if_ordered(out, Whole(item));
            }
            (Op::Without, [deck, gone]) if let Some(source) = self.source_of(gone, deck) => {
                self.trace_into(deck, source);
                self.flows.unify(source, out);
                self.trace(gone);
                // The first copy is removed, and so a representative may leave from another place.
                let card = self.flows.item(out);
                self.flows.observe_if_ordered(out, Whole(card));
            }
            _ => self.trace_unknown(expr, out),
        }
    }

    /// The flow of the deck that `gone` was drawn from, if that is `deck` as it now is.
    fn source_of(&self, gone: &Expr, deck: &Expr) -> Option<Flow> {
        let drawn = match &gone.kind {
            ExprKind::Op(Op::MakeList, only) if only.len() == 1 => &only[0],
            _ => gone,
        };
        let ExprKind::Local(drawn_local) = drawn.kind else { return None };
        // With cards that are lists, a card could be mistaken for a hand.
        let is_plain = !matches!(deck.ty.item(), Type::List(_) | Type::Pool(_));
        let mut draws = self.draws.iter().filter(|_| is_plain);
        draws.find(|(local, from, _)| *local == drawn_local && is_same(from, deck)).map(|x| x.2)
    }

    fn match_items(&mut self, list: &Expr, flow: Flow, pattern: &'a Pattern<Expr>) {
        if !self.try_test_items(list, flow, pattern) {
            let item = self.flows.item(flow);
            self.flows.observe(Whole(item));
            pattern.operands().for_each(|operand| self.expose(operand));
        }
    }

    /// Records a pattern as a test of a list's items, if it is fixed. Returns whether it is.
    fn try_test_items(&mut self, list: &Expr, flow: Flow, pattern: &Pattern<Expr>) -> bool {
        let subject = Box::new(subject_like(list, list.ty.item()));
        let matches = ExprKind::PatternOp(PatternOp::Matches, subject, pattern.clone());
        let matches = Expr::new(matches, Type::Bool, list.span);
        let Some(unary) = as_unary(&matches, &|local| self.is_fixed(local)) else { return false };
        let item = self.flows.item(flow);
        self.add_test(item, unary.test, unary.inputs);
        true
    }
}

fn subject_like(expr: &Expr, ty: &Type) -> Expr {
    Expr::new(ExprKind::Local(SUBJECT), ty.clone(), expr.span)
}

fn assigned_in(expr: &Expr) -> FxHashSet<LocalId> {
    let mut assigned = FxHashSet::default();
    expr.walk(&mut |part| assigned.extend(part.assigned_local()));
    assigned
}

fn reads(expr: &Expr, local: LocalId) -> bool {
    mentions(expr).contains_key(&local)
}
