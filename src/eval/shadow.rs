//! The shadow interpreter, which works out each value's provenance as the evaluator gives it.
//!
//! The trace cannot serve, because it forgets the middle of a long loop.

use std::rc::Rc;

use super::propagation::{is_whole_roll, merge, select};
use super::provenance::{
    AppliedLine, Fact, FactKind, Identity, LineEffect, Provenance, RollFact, Shadowed,
    running_total,
};
use super::story::Story;
use super::trace::{ThrowKind, TracedChoice, TracedThrow};
use crate::program::{
    Decision, Expr, ExprKind, Function, FunctionKind, LocalId, Origin, PathStep, PatternOp,
    Program, SourceTag, Value,
};
use crate::source::{Sources, Span};

pub(super) struct Shadow<'p> {
    pub program: &'p Program,
    sources: &'p Sources,
    pub story: Story<'p>,
    /// The depth of the call whose narration is being evaluated, if any.
    pub narrating_at: Option<usize>,
    /// The finished children of each expression that is being evaluated.
    pub operands: Vec<Shadowed<'p>>,
    /// Those of the current roll, draw or alteration.
    pub throws: Vec<TracedThrow>,
    /// The items that have been yielded, and the choices that have been made, by open expressions.
    gathered: Vec<Provenance<'p>>,
    frames: Vec<Frame<'p>>,
}

struct Frame<'p> {
    function: &'p Function,
    locals: Vec<Provenance<'p>>,
    returned: Option<Provenance<'p>>,
    lines: Vec<AppliedLine<'p>>,
    /// Those of the `per` line that is being evaluated.
    factors: Option<[Value; 2]>,
}

/// The heights of the stacks when an expression began.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub operands: usize,
    gathered: usize,
}

impl<'p> Shadow<'p> {
    pub fn new(program: &'p Program, sources: &'p Sources) -> Self {
        let (story, operands, throws, gathered, frames) = Default::default();
        Self { program, sources, story, narrating_at: None, operands, throws, gathered, frames }
    }

    pub fn mark(&self) -> Mark {
        Mark { operands: self.operands.len(), gathered: self.gathered.len() }
    }

    /// `passed` are a call's arguments, which are the latest operands.
    pub fn enter(&mut self, function: &'p Function, passed: &[(usize, Expr)], all: &[Value]) {
        let mut arguments: Vec<_> = all.iter().cloned().map(Shadowed::unknown).collect();
        let given = self.operands.split_off(self.operands.len() - passed.len());
        passed.iter().zip(given).for_each(|((position, _), x)| arguments[*position] = x);
        if matches!(function.kind, FunctionKind::Rule | FunctionKind::Script)
            && self.narrating_at.is_none()
        {
            self.name_inputs(function, &mut arguments);
        }
        if function.kind == FunctionKind::Rule {
            self.note_house_rule(function.span);
        }
        let mut locals: Vec<_> = arguments.into_iter().map(|x| x.provenance).collect();
        locals.resize(function.locals.len(), Provenance::default());
        self.frames.push(Frame {
            function,
            locals,
            returned: None,
            lines: Vec::new(),
            factors: None,
        });
    }

    pub fn leave(&mut self, result: Option<&Value>) {
        let (Some(frame), Some(value)) = (self.frames.pop(), result) else { return };
        let last = self.operands.pop_if(|_| frame.returned.is_none()).map(|x| x.provenance);
        let mut provenance = frame.returned.or(last).unwrap_or_default();
        if frame.function.kind == FunctionKind::Modifiers {
            let is_changed = frame.lines.iter().any(|line| self.is_house_rule(line.span));
            let total = Fact::new(FactKind::Total(frame.lines));
            if is_changed {
                self.note(total.clone());
            }
            provenance = Provenance::of_fact(total);
        }
        self.operands.push(Shadowed { value: value.clone(), provenance });
    }

    /// Binds a `for`'s local to an item of the list that is the latest operand.
    pub fn bind_item(&mut self, local: LocalId, position: usize) {
        let item = self.operands.last().map(|list| list.provenance.part(position));
        self.set_local(local, item.unwrap_or_default());
    }

    pub fn record_choice(&mut self, decision: &'p Decision, player: Value, choice: TracedChoice) {
        let fact = Fact::new(FactKind::Choice { decision, player, choice });
        self.note(fact.clone());
        self.gathered.push(Provenance::of_fact(fact));
    }

    /// Replaces an expression's operands with its own value, if it has one.
    pub fn close(&mut self, expr: &'p Expr, mark: Mark, value: Option<&Value>) {
        let operands = self.operands.split_off(mark.operands.min(self.operands.len()));
        let provenance = match (&expr.kind, value) {
            (ExprKind::Roll(_) | ExprKind::Alter(_) | ExprKind::Draw { .. }, _) => {
                self.close_throws(expr, &operands)
            }
            (ExprKind::Return(_), _) => {
                if let (Some(frame), Some(result)) = (self.frames.last_mut(), operands.last()) {
                    frame.returned = Some(result.provenance.clone());
                }
                return;
            }
            (_, Some(value)) => self.derive(expr, mark, &operands, value),
            (_, None) => return self.gathered.truncate(mark.gathered),
        };
        self.operands.extend(value.map(|value| Shadowed { value: value.clone(), provenance }));
    }

    fn derive(
        &mut self,
        expr: &'p Expr,
        mark: Mark,
        operands: &[Shadowed<'p>],
        value: &Value,
    ) -> Provenance<'p> {
        let last = || operands.last().map(|x| x.provenance.clone()).unwrap_or_default();
        match &expr.kind {
            ExprKind::Local(local) => return self.local(*local),
            ExprKind::Block(_) | ExprKind::If { .. } | ExprKind::Call(..) => return last(),
            _ if expr.origin == Origin::Per => {
                if let (Some(frame), [count, each]) = (self.frames.last_mut(), operands) {
                    frame.factors = Some([count.value.clone(), each.value.clone()]);
                }
            }
            ExprKind::Op(op, _) => return self.derive_op(op, operands, value),
            ExprKind::Tagged(tag, inner) => {
                self.close_tag(tag, inner, value);
                return last();
            }
            ExprKind::PatternOp(op, _, pattern) => {
                let (subject, mut rest) = (&operands[0], operands[1..].iter());
                match (op, pattern.try_map(|_| rest.next().map(|x| x.value.clone()).ok_or(()))) {
                    (PatternOp::Keep | PatternOp::Drop, _) => return select(subject, value),
                    (PatternOp::Count, Ok(pattern)) if !subject.provenance.facts.is_empty() => {
                        let matched = PatternOp::Keep.apply(&subject.value, &pattern);
                        subject.provenance.rolls().for_each(|x| x.mark_counted(matched.items()));
                    }
                    _ => {}
                }
            }
            ExprKind::Of { .. } if operands[1..].iter().all(|x| x.provenance.is_lone_die()) => {
                return merge(&operands[1..]);
            }
            ExprKind::Assign { local, path, .. } => self.assign(*local, path, operands),
            ExprKind::Yield(_) => self.gathered.push(last()),
            ExprKind::Collect(_) => {
                return Provenance::of_parts(self.gathered.split_off(mark.gathered));
            }
            ExprKind::Decide(_) => return self.close_decisions(mark, operands),
            _ => {}
        }
        Provenance::default()
    }

    /// A record that is still a constant's own value has no identity until it needs one.
    pub fn identity_of(&self, record: &Shadowed<'p>) -> Option<Rc<Identity<'p>>> {
        record.provenance.identity.clone().or_else(|| {
            let constant = self.program.record_names.get(&record.value);
            constant.map(|name| Rc::new(Identity { constant: Some(name), ..Identity::default() }))
        })
    }

    /// The operands are the local's old value if there is a path, any indexes, and the new value.
    fn assign(&mut self, local: LocalId, path: &[PathStep], operands: &[Shadowed<'p>]) {
        let Some((new, before)) = operands.split_last() else { return };
        let mut new = Provenance { identity: self.identity_of(new), ..new.provenance.clone() };
        let (mut before, mut levels) = (before.iter(), Vec::new());
        let mut part = before.next().cloned();
        for step in path {
            let position = match step {
                PathStep::Field(field) => *field,
                PathStep::Index(_) => before.next().map_or(0, |index| index.value.as_count() - 1),
            };
            let inner = part.as_ref().map(|whole| whole.part(position));
            levels.extend(std::mem::replace(&mut part, inner).map(|whole| (whole, position)));
        }
        for (whole, position) in levels.iter().rev() {
            new = self.with_part(whole, *position, &new);
        }
        self.set_local(local, new);
    }

    pub fn local(&self, local: LocalId) -> Provenance<'p> {
        self.frames.last().map(|frame| frame.locals[local.0].clone()).unwrap_or_default()
    }

    fn set_local(&mut self, local: LocalId, provenance: Provenance<'p>) {
        if let Some(frame) = self.frames.last_mut() {
            frame.locals[local.0] = provenance;
        }
    }

    fn close_throws(&mut self, expr: &'p Expr, operands: &[Shadowed<'p>]) -> Provenance<'p> {
        let mut throws = std::mem::take(&mut self.throws);
        let Some(first) = operands.first() else { return Provenance::default() };
        let ty = expr.ty.item();
        let (ty, is_draw) = match &expr.kind {
            ExprKind::Alter(_) if throws.is_empty() => return first.provenance.clone(),
            _ if throws.is_empty() => return Provenance::default(),
            ExprKind::Alter(_) => {
                // The altered pool shows every face that a plain roll had.
                let is_plain = |x: &RollFact| x.throws.iter().all(|x| x.kind == ThrowKind::First);
                if is_whole_roll(&first.provenance) && first.provenance.rolls().all(is_plain) {
                    first.provenance.facts.iter().for_each(|fact| fact.is_shown.set(true));
                }
                throws.splice(..0, TracedThrow::of_pool(&first.value));
                (ty, false)
            }
            ExprKind::Draw { deck, .. } => (deck.ty.item(), true),
            _ => (ty, false),
        };
        let (kept, counted, shown_cards) = Default::default();
        let roll = RollFact { ty, throws, is_draw, kept, counted, shown_cards };
        let fact = Fact::new(FactKind::Roll(roll));
        self.note(fact.clone());
        let mut provenance = match &expr.kind {
            ExprKind::Draw { count: Some(_), .. } => drawn_hand(first, &fact),
            ExprKind::Draw { .. } => drawn_hand(first, &fact).part(0),
            _ => Provenance::default(),
        };
        provenance.facts.push(fact);
        provenance
    }

    /// The operands start with each decision's player and options.
    fn close_decisions(&mut self, mark: Mark, operands: &[Shadowed<'p>]) -> Provenance<'p> {
        let made = self.gathered.split_off(mark.gathered).into_iter().enumerate();
        let taken = made.map(|(side, made)| match made.facts.first().map(|fact| &fact.kind) {
            Some(FactKind::Choice { choice, .. }) => {
                let option = operands[2 * side + 1].provenance.part(choice.position);
                Provenance { facts: made.facts, ..option }
            }
            _ => made,
        });
        let mut taken: Vec<_> = taken.collect();
        if taken.len() == 1 { taken.remove(0) } else { Provenance::of_parts(taken) }
    }

    fn close_tag(&mut self, tag: &'p SourceTag, inner: &Expr, value: &Value) {
        let (effect, span) = match tag {
            SourceTag::Modifier { label, operation, line, is_base } => {
                let factors = self.frames.last_mut().and_then(|frame| frame.factors.take());
                if *value == operation.identity() && !is_base && !self.is_house_rule(inner.span) {
                    return;
                }
                let (operation, amount, is_base) = (*operation, value.clone(), *is_base);
                let span = if self.is_house_rule(inner.span) { inner.span } else { *line };
                (LineEffect::Modifier { label, operation, amount, is_base, factors }, span)
            }
            SourceTag::Cap { line } => {
                let before = self.frames.last().map(|frame| running_total(&frame.lines));
                let Some(before) = before.filter(|before| before != value) else { return };
                (LineEffect::Cap { before, after: value.clone() }, *line)
            }
            SourceTag::Selected { .. } => {
                if self.frames.last().is_some_and(|x| x.function.kind != FunctionKind::Rule) {
                    self.note_house_rule(inner.span);
                }
                return;
            }
            SourceTag::OddsColumn { .. } => return,
        };
        if let Some(frame) = self.frames.last_mut() {
            frame.lines.push(AppliedLine { effect, span });
        }
    }

    fn is_house_rule(&self, span: Span) -> bool {
        !self.program.house_rules.is_empty()
            && self.program.house_rule_at(span, self.sources).is_some()
    }

    fn note_house_rule(&mut self, span: Span) {
        if self.is_house_rule(span) {
            self.note(Fact::new(FactKind::HouseRule(span)));
        }
    }

    /// What only a brace works out did not happen in play.
    fn note(&mut self, fact: Rc<Fact<'p>>) {
        if self.narrating_at.is_none() {
            self.story.note(fact);
        }
    }
}

/// Each card keeps what was known of it in the deck, and gains its place in the draw.
fn drawn_hand<'p>(deck: &Shadowed<'p>, draw: &Rc<Fact<'p>>) -> Provenance<'p> {
    let throws = draw.as_roll().into_iter().flat_map(|roll| &roll.throws);
    let faces: Vec<_> = throws.map(|throw| throw.face.clone()).collect();
    let mut cards = deck.match_items(&faces);
    cards.resize(faces.len(), Provenance::default());
    for (position, card) in cards.iter_mut().enumerate() {
        card.drawn = Some((draw.clone(), position));
    }
    Provenance::of_parts(cards)
}
