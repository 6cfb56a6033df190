//! Sets of values that flow into the same places, by unification, and what is observed of each.

use std::mem::take;

use rustc_hash::FxHashSet;

use super::classes::View;
use super::unary::is_scalar;
use crate::program::{Expr, FunctionId, LocalId, Type};
use crate::source::with_stack;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Flow(usize);

/// The part of a list that is its items. A record's parts are the positions of its fields.
const ITEM: usize = usize::MAX;

/// A test, with the function whose parameters it reads.
pub struct Test {
    pub expr: Expr,
    pub function: FunctionId,
    pub inputs: Vec<LocalId>,
}

#[derive(Default)]
struct Node {
    parent: Option<Flow>,
    parts: Vec<(usize, Flow)>,
    tests: Vec<Test>,
    is_exposed: bool,
    is_ordered: bool,
}

/// What is observed of a set of values.
#[derive(Clone, Copy)]
pub enum Observed {
    /// Everything, at any depth.
    Whole(Flow),
    /// The order of a list.
    Order(Flow),
}

#[derive(Default)]
pub struct Flows {
    nodes: Vec<Node>,
    observed: Vec<Observed>,
    /// What else is observed if a list's order is.
    implied: Vec<(Flow, Observed)>,
}

impl Flows {
    pub fn fresh(&mut self) -> Flow {
        self.nodes.push(Node::default());
        Flow(self.nodes.len() - 1)
    }

    pub fn root(&mut self, flow: Flow) -> Flow {
        let mut root = flow;
        while let Some(parent) = self.nodes[root.0].parent {
            let grandparent = self.nodes[parent.0].parent.unwrap_or(parent);
            self.nodes[root.0].parent = Some(grandparent);
            root = grandparent;
        }
        root
    }

    fn node(&mut self, flow: Flow) -> &mut Node {
        let root = self.root(flow);
        &mut self.nodes[root.0]
    }

    pub fn item(&mut self, list: Flow) -> Flow {
        self.part(list, ITEM)
    }

    pub fn part(&mut self, whole: Flow, key: usize) -> Flow {
        let known = self.node(whole).parts.iter().find(|part| part.0 == key).map(|part| part.1);
        known.unwrap_or_else(|| {
            let part = self.fresh();
            self.node(whole).parts.push((key, part));
            part
        })
    }

    pub fn unify(&mut self, one: Flow, other: Flow) {
        let mut pairs = vec![(one, other)];
        while let Some((one, other)) = pairs.pop() {
            let (kept, merged) = (self.root(one), self.root(other));
            if kept == merged {
                continue;
            }
            let Node { parts, tests, .. } = take(&mut self.nodes[merged.0]);
            self.nodes[merged.0].parent = Some(kept);
            self.nodes[kept.0].tests.extend(tests);
            pairs.extend(parts.into_iter().map(|(key, part)| (self.part(kept, key), part)));
        }
    }

    pub fn add_test(&mut self, scalar: Flow, test: Test) {
        self.node(scalar).tests.push(test);
    }

    pub fn observe(&mut self, observed: Observed) {
        self.observed.push(observed);
    }

    pub fn observe_if_ordered(&mut self, list: Flow, observed: Observed) {
        self.implied.push((list, observed));
    }

    /// Follows every observation to what it implies. Nothing may be unified afterwards.
    pub fn settle(&mut self) {
        let mut implied = vec![Vec::new(); self.nodes.len()];
        for (list, observed) in take(&mut self.implied) {
            implied[self.root(list).0].push(observed);
        }
        while let Some(observed) = self.observed.pop() {
            let (Observed::Whole(flow) | Observed::Order(flow)) = observed;
            let root = self.root(flow);
            let node = &mut self.nodes[root.0];
            node.is_ordered = true;
            self.observed.append(&mut implied[root.0]);
            if matches!(observed, Observed::Whole(_)) && !node.is_exposed {
                node.is_exposed = true;
                self.observed.extend(node.parts.iter().map(|part| Observed::Whole(part.1)));
            }
        }
    }

    pub fn is_ordered(&mut self, list: Flow) -> bool {
        self.node(list).is_ordered
    }

    /// The roots of a set and of its parts, at any depth.
    pub fn closure(&mut self, mut pending: Vec<Flow>) -> FxHashSet<Flow> {
        let mut found = FxHashSet::default();
        while let Some(flow) = pending.pop() {
            if found.insert(self.root(flow)) {
                pending.extend(self.node(flow).parts.iter().map(|part| part.1));
            }
        }
        found
    }

    /// What is observed of a list's items. `admits` says whether a test of a set can be run.
    pub fn view_of_items(
        &mut self,
        list: Flow,
        ty: &Type,
        admits: &mut dyn FnMut(Flow, &Test) -> bool,
    ) -> View {
        self.view(list, ITEM, ty, admits)
    }

    fn view(
        &mut self,
        whole: Flow,
        key: usize,
        ty: &Type,
        admits: &mut dyn FnMut(Flow, &Test) -> bool,
    ) -> View {
        let part = self.part(whole, key);
        let part = self.root(part);
        if self.node(whole).is_exposed || self.node(part).is_exposed {
            return View::Whole;
        }
        if let Type::Record(record) = ty {
            let fields = record.fields.iter().enumerate();
            let view = |(at, ty)| with_stack(|| self.view(part, at, ty, admits));
            return View::Fields(fields.map(|(at, field)| (at, &field.ty)).map(view).collect());
        }
        let tests = &self.node(part).tests;
        match is_scalar(ty) && tests.iter().all(|test| admits(part, test)) {
            true => View::Tests(tests.iter().map(|test| test.expr.clone()).collect()),
            false => View::Whole,
        }
    }
}
