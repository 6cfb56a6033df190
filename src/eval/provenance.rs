//! Provenance: what a story knows of a value beyond the value itself.
//!
//! It shadows the value through locals, parameters, fields and items, and most arithmetic drops it.
//! The parts that later play can add to, such as which dice were counted, are shared cells, and are
//! read only once the roll is over.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::trace::{TracedChoice, TracedThrow};
use crate::program::{Decision, ModifierOperation, Type, Value};
use crate::source::Span;

#[derive(Clone, Default)]
pub struct Provenance<'p> {
    pub identity: Option<Rc<Identity<'p>>>,
    /// The rolls, the choice or the total of modifiers that this value is.
    pub facts: Vec<Rc<Fact<'p>>>,
    /// The totals of modifiers that were added into it.
    pub addends: Vec<Rc<Fact<'p>>>,
    /// The draw that gave it, or the record that it is a field of, and that card's position in it.
    pub drawn: Option<(Rc<Fact<'p>>, usize)>,
    /// The choice that took the record that it is a field of.
    pub chosen: Option<Rc<Fact<'p>>>,
    /// Whether it is a pool from which some of its roll's dice have been dropped.
    pub is_selection: bool,
    /// Those of its fields or items, if any has one.
    pub parts: Option<Rc<[Self]>>,
}

/// A value with its provenance.
#[derive(Clone)]
pub struct Shadowed<'p> {
    pub value: Value,
    pub provenance: Provenance<'p>,
}

/// Who a record is, however its fields change. It has a constant, an input or both.
#[derive(Default)]
pub struct Identity<'p> {
    pub constant: Option<&'p str>,
    pub input: OnceCell<String>,
    /// Its input in the first call that was also given another record from the same constant.
    pub twin: OnceCell<String>,
}

/// Something that happened, which the story must show in a brace or else in an aside.
pub struct Fact<'p> {
    pub kind: FactKind<'p>,
    pub is_shown: Cell<bool>,
}

pub enum FactKind<'p> {
    Roll(RollFact<'p>),
    Choice {
        decision: &'p Decision,
        player: Value,
        choice: TracedChoice,
    },
    Total(Vec<AppliedLine<'p>>),
    /// A rule or a row that a house rule wrote was used.
    HouseRule(Span),
}

pub struct RollFact<'p> {
    /// The type of a face.
    pub ty: &'p Type,
    pub throws: Vec<TracedThrow>,
    pub is_draw: bool,
    /// The faces that were left by the latest keep or drop.
    pub kept: RefCell<Option<Value>>,
    /// How many of each face some count has matched.
    pub counted: RefCell<FxHashMap<Value, usize>>,
    /// The positions of the drawn cards that some brace has shown.
    pub shown_cards: RefCell<FxHashSet<usize>>,
}

/// A line of a modifier list that made a difference.
pub struct AppliedLine<'p> {
    pub effect: LineEffect<'p>,
    pub span: Span,
}

pub enum LineEffect<'p> {
    Modifier {
        label: &'p str,
        operation: ModifierOperation,
        amount: Value,
        /// Whether the total starts from it, so that it is no bonus.
        is_base: bool,
        /// With `per`, the count and the amount for each.
        factors: Option<[Value; 2]>,
    },
    Cap {
        before: Value,
        after: Value,
    },
}

impl<'p> Provenance<'p> {
    pub fn of_fact(fact: Rc<Fact<'p>>) -> Self {
        Self { facts: vec![fact], ..Self::default() }
    }

    pub fn of_parts(parts: Vec<Self>) -> Self {
        let is_known = parts.iter().any(|part| !part.is_empty());
        Self { parts: is_known.then(|| parts.into()), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.identity.is_none()
            && self.facts.is_empty()
            && self.addends.is_empty()
            && self.drawn.is_none()
            && self.chosen.is_none()
            && self.parts.is_none()
    }

    pub fn part(&self, position: usize) -> Self {
        self.parts.as_ref().and_then(|parts| parts.get(position).cloned()).unwrap_or_default()
    }

    /// A field stands for the draw or the choice that gave its record.
    pub fn field(&self, position: usize) -> Self {
        let choice = self.facts.iter().find(|fact| matches!(fact.kind, FactKind::Choice { .. }));
        let field = self.part(position);
        Self {
            drawn: self.drawn.clone().or(field.drawn),
            chosen: choice.or(self.chosen.as_ref()).cloned().or(field.chosen),
            ..field
        }
    }

    /// Marks its rolls as shown, and its draw once every card of that has been.
    pub fn mark_shown(&self) {
        let rolls = self.facts.iter().filter(|fact| fact.as_roll().is_some());
        rolls.for_each(|roll| roll.is_shown.set(true));
        if let Some((fact, position)) = &self.drawn
            && let Some(draw) = fact.as_roll()
        {
            let mut shown = draw.shown_cards.borrow_mut();
            if shown.insert(*position) && shown.len() == draw.throws.len() {
                fact.is_shown.set(true);
            }
        }
    }

    pub fn rolls(&self) -> impl Iterator<Item = &RollFact<'p>> {
        self.facts.iter().filter_map(|fact| fact.as_roll())
    }

    /// The totals of modifiers that it is, or has in it.
    pub fn totals(&self) -> impl Iterator<Item = &Rc<Fact<'p>>> {
        self.facts
            .iter()
            .filter(|fact| matches!(fact.kind, FactKind::Total(_)))
            .chain(&self.addends)
    }

    /// Whether it is all there is to show of one throw.
    pub fn is_lone_die(&self) -> bool {
        matches!(&self.facts[..], [fact] if fact.as_roll().is_some_and(|x| x.throws.len() == 1))
    }
}

impl<'p> Shadowed<'p> {
    /// A value with no provenance.
    pub fn unknown(value: Value) -> Self {
        Self { value, provenance: Provenance::default() }
    }

    pub fn part(&self, position: usize) -> Self {
        let value = self.value.items().get(position).cloned().unwrap_or(Value::Nothing);
        Self { value, provenance: self.provenance.part(position) }
    }

    /// The provenance of each field or item.
    pub fn parts(&self) -> Vec<Provenance<'p>> {
        (0..self.value.items().len()).map(|position| self.provenance.part(position)).collect()
    }

    /// Finds the items of `result` among this list's, where only their values say which they are.
    pub fn match_items(&self, result: &[Value]) -> Vec<Provenance<'p>> {
        let Some(parts) = &self.provenance.parts else { return Vec::new() };
        let mut unused = FxHashMap::<_, Vec<_>>::default();
        for (item, part) in self.value.items().iter().zip(parts.iter()).rev() {
            unused.entry(match_key(item)).or_default().push(part);
        }
        let find = |item| match unused.get_mut(&match_key(item)) {
            Some(alike) if alike.len() > 1 => alike.pop().cloned(),
            alike => alike.map(|alike| alike[0].clone()),
        };
        result.iter().map(find).map(Option::unwrap_or_default).collect()
    }
}

pub fn running_total(lines: &[AppliedLine]) -> Value {
    lines.iter().fold(Value::Int(0), |total, line| match &line.effect {
        LineEffect::Cap { after, .. } => after.clone(),
        LineEffect::Modifier { operation, amount, .. } => {
            operation.to_op().apply(&[total.clone(), amount.clone()]).unwrap_or(total)
        }
    })
}

/// Equal records are told apart by their addresses.
fn match_key(item: &Value) -> (usize, Option<&Value>) {
    match item {
        Value::Record(fields) => (fields.as_ptr().addr(), None),
        _ => (0, Some(item)),
    }
}

impl<'p> Fact<'p> {
    pub fn new(kind: FactKind<'p>) -> Rc<Self> {
        Rc::new(Self { kind, is_shown: Cell::new(false) })
    }

    pub fn as_roll(&self) -> Option<&RollFact<'p>> {
        if let FactKind::Roll(roll) = &self.kind { Some(roll) } else { None }
    }
}

impl RollFact<'_> {
    pub fn mark_counted(&self, faces: &[Value]) {
        let mut counted = self.counted.borrow_mut();
        for alike in faces.chunk_by(|x, y| x == y) {
            let most = counted.entry(alike[0].clone()).or_default();
            *most = alike.len().max(*most);
        }
    }
}
