//! The execution trace of one roll, from which its explanation is built.
//!
//! Its size is bounded: a loop keeps only its first and last iterations, and a full trace records
//! only that it was truncated.

use super::decisions::Advice;
use crate::program::{Die, Explosion, Expr, ExprKind, Function, Value};
use crate::source::{Span, with_stack};

/// A long loop keeps this many iterations from its start.
pub const HEAD_ITERATIONS: usize = 8;
/// A long loop keeps this many iterations from its end.
pub const TAIL_ITERATIONS: usize = 4;
const MAX_NODES: usize = 200_000;

pub struct Trace<'p> {
    /// The nodes being evaluated, outermost first. Empty if tracing is disabled.
    stack: Vec<Node<'p>>,
    /// How many open nodes went unrecorded because the trace was full.
    unrecorded_depth: usize,
    node_count: usize,
    pub is_truncated: bool,
}

pub struct Node<'p> {
    pub event: Event<'p>,
    /// `None` if it failed, or left its rule by `return`.
    pub value: Option<Value>,
    /// In evaluation order.
    pub children: Vec<Node<'p>>,
    pub throws: Vec<TracedThrow>,
    /// One for each of its decisions that was made.
    pub choices: Vec<TracedChoice>,
    /// Includes the iterations that were evicted from `children`.
    pub iterations: usize,
    /// Includes the throws of all descendants. A choice counts as one, since it too must be shown.
    pub throw_count: usize,
    size: usize,
}

pub enum Event<'p> {
    Expr(&'p Expr),
    /// The test of a branch.
    Condition(&'p Expr),
    /// The branch that was taken, which follows the conditions that were tried.
    Branch(&'p Expr),
    /// The run of a function's body, which follows the arguments of its call.
    Body(&'p Function),
    /// One iteration of a loop or of an `of`, with the item that a `for` bound.
    Iteration(Option<Value>),
}

#[derive(Clone)]
pub struct TracedThrow {
    /// The index of the original die that this throw belongs to.
    pub die: usize,
    pub kind: ThrowKind,
    pub face: Value,
}

impl TracedThrow {
    /// The dice of a finished pool, as if each had just been thrown.
    pub fn of_pool(pool: &Value) -> Vec<Self> {
        let first =
            |(die, x): (_, &Die)| Self { die, kind: ThrowKind::First, face: x.face.clone() };
        pool.dice().iter().enumerate().map(first).collect()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ThrowKind {
    First,
    Reroll,
    Explosion(Explosion),
    /// The die was turned to this face, and not thrown.
    Change,
}

pub struct TracedChoice {
    /// A list.
    pub options: Value,
    /// Of the option that was taken.
    pub position: usize,
    pub manner: Manner,
    pub advice: Option<Advice>,
    pub goal_player: Option<Value>,
}

/// How a choice was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    Best,
    /// By best play, drawn from its mixture.
    Mixed,
    Habit,
    Random,
    Formula,
    Given,
}

impl<'p> Trace<'p> {
    pub fn disabled() -> Self {
        Self { stack: Vec::new(), unrecorded_depth: 0, node_count: 0, is_truncated: false }
    }

    pub fn enabled() -> Self {
        Self { stack: vec![Node::new(Event::Iteration(None))], ..Self::disabled() }
    }

    pub fn open(&mut self, event: Event<'p>) {
        if self.stack.is_empty() {
            return;
        }
        if self.unrecorded_depth > 0 || self.node_count >= MAX_NODES {
            self.is_truncated = true;
            self.unrecorded_depth += 1;
        } else {
            self.node_count += 1;
            self.stack.push(Node::new(event));
        }
    }

    pub fn close(&mut self, value: Option<&Value>) {
        if self.unrecorded_depth > 0 {
            self.unrecorded_depth -= 1;
        } else if let Some(mut node) = self.stack.pop()
            && let Some(parent) = self.stack.last_mut()
        {
            node.value = value.cloned();
            self.node_count -= parent.push_child(node);
        }
    }

    pub fn record_throw(&mut self, throw: TracedThrow) {
        let Some(node) = self.stack.last_mut() else { return };
        node.throw_count += usize::from(throw.kind != ThrowKind::Change);
        if self.unrecorded_depth == 0 {
            node.throws.push(throw);
        }
    }

    pub fn record_choice(&mut self, choice: impl FnOnce() -> TracedChoice) {
        let Some(node) = self.stack.last_mut() else { return };
        node.throw_count += 1;
        if self.unrecorded_depth == 0 {
            node.choices.push(choice());
        }
    }

    /// The root: the run of the entry function.
    pub fn finish(mut self) -> Option<Node<'p>> {
        self.stack.pop()?.children.pop()
    }
}

impl<'p> Node<'p> {
    fn new(event: Event<'p>) -> Self {
        let (value, children, throws, choices) = Default::default();
        Self { event, value, children, throws, choices, iterations: 0, throw_count: 0, size: 1 }
    }

    pub fn expr(&self) -> Option<&'p Expr> {
        match self.event {
            Event::Expr(x) | Event::Condition(x) | Event::Branch(x) => Some(x),
            Event::Body(_) | Event::Iteration(_) => None,
        }
    }

    pub fn kind(&self) -> Option<&'p ExprKind> {
        self.expr().map(|expr| &expr.kind)
    }

    pub fn span(&self) -> Span {
        match self.event {
            Event::Expr(x) | Event::Condition(x) | Event::Branch(x) => x.span,
            Event::Body(function) => function.span,
            Event::Iteration(_) => self.children.last().map(Self::span).unwrap_or_default(),
        }
    }

    /// For a call whose body was entered: the arguments, the callee and its run.
    pub fn as_call(&self) -> Option<(&[Self], &'p Function, &Self)> {
        match self.children.split_last()? {
            (run @ Self { event: Event::Body(callee), .. }, args) => Some((args, callee, run)),
            _ => None,
        }
    }

    /// The conditions that an `If` tried, and the branch taken if evaluation got that far.
    pub fn as_conditional(&self) -> (&[Self], Option<&Self>) {
        match self.children.split_last() {
            Some((taken @ Self { event: Event::Branch(_), .. }, tried)) => (tried, Some(taken)),
            _ => (&self.children, None),
        }
    }

    /// Adds a child, and returns the number of nodes evicted to make room for it.
    fn push_child(&mut self, child: Self) -> usize {
        let is_iteration = matches!(child.event, Event::Iteration(_));
        self.iterations += usize::from(is_iteration);
        self.throw_count += child.throw_count;
        self.size += child.size;
        self.children.push(child);
        if !is_iteration || self.iterations <= HEAD_ITERATIONS + TAIL_ITERATIONS {
            return 0;
        }
        let evicted = self.children.remove(self.children.len() - 1 - TAIL_ITERATIONS).size;
        self.size -= evicted;
        evicted
    }
}

impl Drop for Node<'_> {
    fn drop(&mut self) {
        if !self.children.is_empty() {
            with_stack(|| self.children.clear());
        }
    }
}
