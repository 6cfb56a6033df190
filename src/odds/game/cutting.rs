//! Cuts a game at its decisions, into functions over its slots that end in tail calls.
//!
//! No decision falls inside a cut, so every rewrite of the plan is sound within one, and slicing
//! finds the slots that are live between them. Other cuts are made only where control flow joins.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::steps::{NormalForm, Step};
use crate::check::ir_builders::{assign, choose, nothing, sequence};
use crate::program::{Expr, ExprKind, FunctionId, LocalId, Program, Type};
use crate::source::{Span, stack, with_stack};

/// The most expressions in a join that is copied into its predecessors, to save a call.
const MAX_COPIED_SIZE: usize = 60;

enum Node {
    Run(Expr, usize),
    Branch(Expr, [usize; 2]),
    Decide(usize, usize),
    /// A loop's head or a rule's entry, which is made before what it leads to.
    Forward(usize),
    End(Expr),
    Unreachable,
}

/// A control-flow graph, and the nodes at which it is cut.
pub struct ControlFlow<'a> {
    form: &'a NormalForm,
    nodes: Vec<Node>,
    /// The entry is the first.
    cuts: Vec<usize>,
    /// Each instance's entry.
    entries: FxHashMap<usize, usize>,
    span: Span,
}

/// Where a rule's result goes, and the node that follows. `None` for the game's own.
type ReturnTo = Option<(Option<LocalId>, usize)>;

/// How a program's cuts decide and end.
pub struct CutStyle<'a> {
    pub result_type: Type,
    /// The statement that makes a point's choices.
    pub decide: &'a dyn Fn(usize) -> Expr,
    /// The value of a cut that ends the game with this result.
    pub end: &'a dyn Fn(Expr) -> Expr,
}

impl<'a> ControlFlow<'a> {
    pub fn new(form: &'a NormalForm, program: &Program, span: Span) -> Self {
        let (cuts, entries) = Default::default();
        let mut flow = Self { form, nodes: vec![Node::Unreachable], cuts, entries, span };
        let entry = flow.enter(0, None);
        flow.choose_cuts(entry, program);
        flow
    }

    fn add(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    fn enter(&mut self, instance: usize, return_to: ReturnTo) -> usize {
        if let Some(entry) = self.entries.get(&instance) {
            return *entry;
        }
        let entry = self.add(Node::Unreachable);
        self.entries.insert(instance, entry);
        self.nodes[entry] =
            Node::Forward(self.link(&self.form.instances[instance].steps, 0, return_to));
        entry
    }

    /// The node that runs these steps and then goes on to `next`.
    fn link(&mut self, steps: &[Step], next: usize, return_to: ReturnTo) -> usize {
        steps
            .iter()
            .rev()
            .fold(next, |next, step| with_stack(|| self.link_step(step, next, return_to)))
    }

    fn link_step(&mut self, step: &Step, next: usize, return_to: ReturnTo) -> usize {
        let node = match step {
            Step::Run(expr) | Step::Return(expr) if expr.ty == Type::Never => {
                Node::Run(expr.clone(), 0)
            }
            Step::Run(expr) if is_trivial(expr) => return next,
            Step::Run(expr) => Node::Run(expr.clone(), next),
            Step::Decide(point) => Node::Decide(*point, next),
            Step::If(condition, sides) => Node::Branch(
                condition.clone(),
                sides.each_ref().map(|x| self.link(x, next, return_to)),
            ),
            Step::Loop { test, condition, body, .. } => {
                let head = self.add(Node::Unreachable);
                let again = self.link(body, head, return_to);
                let branch = self.add(Node::Branch(condition.clone(), [again, next]));
                self.nodes[head] = Node::Forward(self.link(test, branch, return_to));
                return head;
            }
            Step::Call { instance, result } => return self.enter(*instance, Some((*result, next))),
            Step::Jump(instance) => return self.enter(*instance, return_to),
            Step::Return(value) => match return_to {
                Some((Some(slot), after)) => {
                    Node::Run(assign(slot, value.clone(), value.span), after)
                }
                Some((None, after)) => Node::Run(value.clone(), after),
                None => Node::End(value.clone()),
            },
        };
        self.add(node)
    }

    fn successors(&self, node: usize) -> &[usize] {
        match &self.nodes[node] {
            Node::Run(_, next) | Node::Decide(_, next) | Node::Forward(next) => {
                std::slice::from_ref(next)
            }
            Node::Branch(_, sides) => sides,
            Node::End(_) | Node::Unreachable => &[],
        }
    }

    fn choose_cuts(&mut self, entry: usize, program: &Program) {
        let (mut predecessors, mut reached) = (vec![0; self.nodes.len()], vec![entry]);
        for position in 0.. {
            let Some(&node) = reached.get(position) else { break };
            for &next in self.successors(node) {
                predecessors[next] += 1;
                reached.extend((predecessors[next] == 1).then_some(next));
            }
        }
        let mut sizer = Sizer {
            flow: self,
            program,
            predecessors,
            sizes: FxHashMap::default(),
            cuts: vec![entry],
        };
        for &node in &reached {
            match self.nodes[node] {
                Node::Decide(_, next) => sizer.cuts.extend([node, next]),
                Node::Forward(next)
                    if sizer.predecessors[node] > 1 && sizer.own_size(next) > MAX_COPIED_SIZE =>
                {
                    sizer.cuts.push(node);
                }
                _ => {}
            }
        }
        for position in 0.. {
            let Some(&cut) = sizer.cuts.get(position) else { break };
            self.successors(cut).iter().for_each(|&next| _ = sizer.measure(next));
        }
        let mut cuts = sizer.cuts;
        cuts[1..].sort_unstable();
        cuts.dedup();
        self.cuts = cuts;
    }

    /// Adds a function for each cut. Returns them, the entry first, each with its point if it decides.
    pub fn emit(
        &self,
        program: &mut Program,
        style: &CutStyle,
    ) -> Vec<(FunctionId, Option<usize>)> {
        let first = program.functions.len();
        let add = |&cut: &usize| {
            let function =
                self.form.function(self.tree(cut, first, style), style.result_type.clone());
            program.functions.push(Arc::new(function));
            let point =
                if let Node::Decide(point, _) = self.nodes[cut] { Some(point) } else { None };
            (FunctionId(program.functions.len() - 1), point)
        };
        self.cuts.iter().map(add).collect()
    }

    /// The code from a node to the next cuts.
    fn tree(&self, mut node: usize, first: usize, style: &CutStyle) -> Expr {
        let (ty, mut statements) = (&style.result_type, Vec::new());
        let jump = |node: usize| {
            let cut = self.cuts.iter().position(|cut| *cut == node)?;
            Some(self.form.call(FunctionId(first + cut), ty, self.span))
        };
        let last = loop {
            match &self.nodes[node] {
                Node::Run(expr, _) => statements.push(expr.clone()),
                Node::Decide(point, _) => statements.push((style.decide)(*point)),
                Node::Forward(_) => {}
                Node::Branch(condition, sides) => {
                    let side =
                        |x| jump(x).unwrap_or_else(|| with_stack(|| self.tree(x, first, style)));
                    let [then, otherwise] = sides.map(side);
                    break choose(
                        vec![(condition.clone(), then)],
                        otherwise,
                        ty.clone(),
                        condition.span,
                    );
                }
                Node::End(result) => break (style.end)(result.clone()),
                Node::Unreachable => break Expr { ty: Type::Never, ..nothing(self.span) },
            }
            node = self.successors(node)[0];
            if let Some(call) = jump(node) {
                break call;
            }
        };
        sequence(statements, last, self.span)
    }
}

fn is_trivial(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Block(lines) => lines.is_empty(),
        kind => matches!(kind, ExprKind::Constant(_) | ExprKind::Local(_)),
    }
}

/// Cuts each cycle, and each join that is too costly to copy.
struct Sizer<'a> {
    flow: &'a ControlFlow<'a>,
    program: &'a Program,
    predecessors: Vec<usize>,
    /// `None` while a node is being measured.
    sizes: FxHashMap<usize, Option<usize>>,
    cuts: Vec<usize>,
}

impl Sizer<'_> {
    /// The size of the code from a node to the next cuts.
    fn measure(&mut self, node: usize) -> usize {
        if self.cuts.contains(&node) {
            return 1;
        }
        if stack::overflows(1, self.flow.span) {
            self.cuts.push(node);
            return 1;
        }
        let size = self.sizes.get(&node).copied().unwrap_or_else(|| {
            self.sizes.insert(node, None);
            let rest = self
                .flow
                .successors(node)
                .iter()
                .map(|&x| stack::with_levels(2, || self.measure(x)));
            let size = Some(rest.sum::<usize>() + self.own_size(node));
            self.sizes.insert(node, size);
            size
        });
        match size {
            Some(size) if size <= MAX_COPIED_SIZE || self.predecessors[node] == 1 => size,
            _ => {
                self.cuts.push(node);
                1
            }
        }
    }

    /// A roll is never copied, so that the states that reach it can merge first.
    fn own_size(&self, node: usize) -> usize {
        let (Node::Run(expr, _) | Node::Branch(expr, _) | Node::End(expr)) = &self.flow.nodes[node]
        else {
            return 0;
        };
        let mut size = 0;
        expr.walk(&mut |expr| {
            size += match expr.kind {
                _ if expr.throws() => MAX_COPIED_SIZE,
                ExprKind::Call(callee, _) if self.program.rolls_dice(&[callee]) => MAX_COPIED_SIZE,
                _ => 1,
            }
        });
        size
    }
}
