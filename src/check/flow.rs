//! Reaching-definitions analysis, which finds uninitialised reads, dead stores and unused values.
//!
//! Call [`check_flow`] on a finished function, and only if it has no other errors: omitted code
//! would seem to read nothing. Reads are traced backwards through a control-flow graph of basic
//! blocks, in time linear in the graph for each local, however deeply loops nest.

use rustc_hash::{FxHashMap, FxHashSet};

use super::messages::quote;
use super::types::{is_coercible, without_bounds};
use crate::program::{
    ComparisonOperator, Expr, ExprKind::*, Function, FunctionKind, Iterable, LocalId, Op, Type,
};
use crate::source::{Diagnostic, Fix, Sources, Span, help, with_stack};

const ENTRY_BLOCK: usize = 0;

#[derive(Clone, Copy, PartialEq, Eq)]
enum AccessKind {
    Read,
    Write,
    /// A `for` binds its variable to the next item.
    LoopBind,
}

struct Access {
    kind: AccessKind,
    block: usize,
    /// The innermost enclosing branch or loop.
    scope: usize,
    span: Span,
}

struct ControlFlowGraph<'a> {
    /// Indexed by basic block. The last block is the one being built.
    predecessors: Vec<Vec<usize>>,
    /// The last block of each branch and loop. `scope` indexes the current one.
    scope_ends: Vec<usize>,
    scope: usize,
    /// For each local, in source order.
    accesses: Vec<Vec<Access>>,
    /// Expressions whose values are computed but unused.
    discarded: Vec<&'a Expr>,
    function: &'a Function,
}

pub fn check_flow(function: &Function, sources: &Sources) -> Vec<Diagnostic> {
    let accesses = function.locals.iter().map(|_| Vec::new()).collect();
    let mut cfg = ControlFlowGraph {
        predecessors: vec![Vec::new()],
        scope_ends: vec![usize::MAX],
        scope: 0,
        accesses,
        discarded: Vec::new(),
        function,
    };
    cfg.visit(&function.body, true);

    let mut diagnostics: Vec<_> =
        cfg.discarded.iter().map(|value| unused_value(value, function, sources)).collect();
    for (position, local) in function.locals.iter().enumerate() {
        if let Some(name) = local.name.as_deref().filter(|&name| name != "_") {
            diagnostics.extend(cfg.check_local(LocalId(position), name));
        }
    }
    diagnostics
        .retain(|diagnostic| diagnostic.is_error() || function.kind != FunctionKind::Synthetic);
    diagnostics.sort_by_cached_key(Diagnostic::span);
    diagnostics
}

impl<'a> ControlFlowGraph<'a> {
    /// Adds `expr` to the graph. `is_used` says whether its value is consumed.
    fn visit(&mut self, expr: &'a Expr, is_used: bool) {
        let has_value = !matches!(expr.ty, Type::Nothing | Type::Never);
        if has_value && !is_used && !matches!(expr.kind, Block(_)) {
            self.discarded.push(expr);
        }
        for value in expr.narration.iter().flat_map(|narration| narration.values()) {
            self.visit(value, true);
        }
        with_stack(|| match &expr.kind {
            Local(local) => self.record_access(*local, AccessKind::Read, expr.span),
            Assign { local, path, .. } => {
                self.visit_operands(expr);
                if !path.is_empty() {
                    self.record_access(*local, AccessKind::Read, expr.span);
                }
                self.record_access(*local, AccessKind::Write, expr.span);
            }
            Block(statements) => {
                for (position, statement) in statements.iter().enumerate() {
                    self.visit(statement, is_used && has_value && position + 1 == statements.len());
                }
            }
            If { branches, otherwise } => self.visit_choice(branches, otherwise, has_value),
            For { local, iterable, body } => {
                match &**iterable {
                    Iterable::Range(first, last) => {
                        [first, last].into_iter().for_each(|end| self.visit(end, true))
                    }
                    Iterable::List(list) => self.visit(list, true),
                }
                let span = self.function.locals[local.0].span;
                let iteration = |cfg: &mut Self| {
                    cfg.record_access(*local, AccessKind::LoopBind, span);
                    cfg.visit(body, false);
                };
                self.visit_loop(|_| {}, iteration);
            }
            While { condition, body } => {
                self.visit_loop(|cfg| cfg.visit(condition, true), |cfg| cfg.visit(body, false));
            }
            Repeat { body, until } => {
                let iteration = |cfg: &mut Self| {
                    cfg.visit(body, false);
                    cfg.visit(until, true);
                };
                self.visit_loop(iteration, |_| {});
            }
            Of { count, item } => {
                self.visit(count, true);
                self.visit_loop(|_| {}, |cfg| cfg.visit(item, true));
            }
            Return(_) | Fail(..) | Discard => {
                self.visit_operands(expr);
                self.start_block(Vec::new());
            }
            _ => self.visit_operands(expr),
        });
    }

    fn visit_operands(&mut self, expr: &'a Expr) {
        expr.for_each_child(&mut |operand| self.visit(operand, true));
    }

    fn visit_choice(&mut self, branches: &'a [(Expr, Expr)], otherwise: &'a Expr, is_used: bool) {
        let mut ends = Vec::new();
        self.scoped(|cfg| {
            for (condition, body) in branches {
                cfg.visit(condition, true);
                let fork = cfg.current_block();
                cfg.start_block(vec![fork]);
                cfg.scoped(|cfg| cfg.visit(body, is_used));
                ends.push(cfg.current_block());
                cfg.start_block(vec![fork]);
            }
            cfg.visit(otherwise, is_used);
            ends.push(cfg.current_block());
        });
        self.start_block(ends);
    }

    /// The loop exits between its two parts, so the second may never run.
    fn visit_loop(&mut self, first: impl FnOnce(&mut Self), second: impl FnOnce(&mut Self)) {
        self.start_block(vec![self.current_block()]);
        let header = self.current_block();
        first(self);
        let exit = self.current_block();
        self.start_block(vec![exit]);
        self.scoped(second);
        let latch = self.current_block();
        self.predecessors[header].push(latch);
        self.start_block(vec![exit]);
    }

    /// Visits conditionally executed code, and records its last block.
    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.scope, self.scope_ends.len());
        self.scope_ends.push(ENTRY_BLOCK);
        visit(self);
        self.scope_ends[self.scope] = self.current_block();
        self.scope = outer;
    }

    fn current_block(&self) -> usize {
        self.predecessors.len() - 1
    }

    fn start_block(&mut self, predecessors: Vec<usize>) {
        self.predecessors.push(predecessors);
    }

    fn record_access(&mut self, local: LocalId, kind: AccessKind, span: Span) {
        let block = self.current_block();
        self.accesses[local.0].push(Access { kind, block, scope: self.scope, span });
    }

    fn check_local(&self, local: LocalId, name: &str) -> Vec<Diagnostic> {
        let accesses = &self.accesses[local.0];
        let is_parameter = local.0 < self.function.parameter_count;
        let mut writes =
            accesses.iter().enumerate().filter(|(_, access)| access.kind != AccessKind::Read);
        let (read, first_unset) = self.reaching_writes(accesses);
        if let Some(access) = first_unset.filter(|_| !is_parameter) {
            return vec![unset_name(name, access, writes.next().map(|(_, write)| write))];
        }
        if read.is_empty() && !is_parameter {
            return writes.take(1).map(|(_, write)| unused_name(name, write)).collect();
        }
        let unread =
            writes.filter(|(at, write)| !read.contains(at) && write.kind == AccessKind::Write);
        unread.map(|(_, write)| unused_assignment(name, write.span, is_parameter)).collect()
    }

    /// Returns the positions in `all` of the writes that reach a read, and the first read
    /// that is reachable from the entry with no write.
    fn reaching_writes<'b>(&self, all: &'b [Access]) -> (FxHashSet<usize>, Option<&'b Access>) {
        // Fast path, needed for speed: most locals have one write that dominates all their reads.
        if let [write, reads @ .., last] = all
            && write.kind != AccessKind::Read
            && reads.iter().chain([last]).all(|access| access.kind == AccessKind::Read)
            && last.block <= self.scope_ends[write.scope]
        {
            return (FxHashSet::from_iter([0]), None);
        }
        let (mut read, mut last_write) = (FxHashSet::default(), FxHashMap::default());
        let mut exposed_reads = Vec::new();
        for (position, access) in all.iter().enumerate() {
            match (access.kind, last_write.get(&access.block)) {
                (AccessKind::Read, Some(&write)) => _ = read.insert(write),
                (AccessKind::Read, None) => exposed_reads.push(access),
                _ => _ = last_write.insert(access.block, position),
            }
        }
        let (mut visited, mut first_unset) = (FxHashSet::default(), None);
        for access in exposed_reads {
            let mut worklist = vec![access.block];
            while let Some(block) = worklist.pop() {
                if block == ENTRY_BLOCK {
                    first_unset = first_unset.or(Some(access));
                }
                for &predecessor in self.predecessors[block].iter().filter(|x| visited.insert(**x))
                {
                    match last_write.get(&predecessor) {
                        Some(&write) => _ = read.insert(write),
                        None => worklist.push(predecessor),
                    }
                }
            }
        }
        (read, first_unset)
    }
}

fn unset_name(name: &str, read: &Access, write: Option<&Access>) -> Diagnostic {
    let diagnostic = Diagnostic::error("unset-name", format!("`{name}` may have no value here"))
        .label(read.span, format!("play can get here without setting `{name}`"));
    let diagnostic = match write {
        Some(write) if write.span.start < read.span.start => {
            diagnostic.label(write.span, "this sets it, but does not always happen")
        }
        Some(write) if write.span != read.span => {
            diagnostic.label(write.span, "it is set only later")
        }
        _ => diagnostic,
    };
    diagnostic.help(format!(
        "Give it a starting value, `{name} = …`, before any `if` or loop that sets it."
    ))
}

fn unused_name(name: &str, write: &Access) -> Diagnostic {
    let warning = Diagnostic::warning("unused-name", format!("nothing reads `{name}`"))
        .label(write.span, "it is set here and never used");
    match write.kind {
        AccessKind::LoopBind => warning.help(help!(
            "If only the number of turns matters, write {} for `{name}`.",
            Fix::replace(write.span, "_")
        )),
        _ => warning.help(format!("Use `{name}` further on, or take this out.")),
    }
}

fn unused_assignment(name: &str, span: Span, is_parameter: bool) -> Diagnostic {
    let warning =
        Diagnostic::warning("unused-assignment", format!("nothing reads this value of `{name}`"))
            .label(span, format!("after this, `{name}` is set again or never used"));
    warning.help(if is_parameter {
        format!(
            "A rule changes only its own copy of `{name}`. To hand that back, put it in the result."
        )
    } else {
        format!("Use `{name}` after this, or take this out.")
    })
}

fn unused_value(value: &Expr, function: &Function, sources: &Sources) -> Diagnostic {
    let text = quote(sources, value.span);
    // Brackets can hold no statement.
    let before = &sources.file(value.span.file).text[..value.span.start as usize];
    let is_statement = !before.trim_end().ends_with('(');
    let is_place = |text: &str| {
        text.chars().all(|c| c.is_alphanumeric() || "_.[]".contains(c))
            && function
                .locals
                .iter()
                .any(|local| local.name.as_deref() == text.split(['.', '[']).next())
    };
    let help = match &value.kind {
        Op(Op::Compare(ComparisonOperator::Equal), _)
            if text.split_once("==").is_some_and(|(left, _)| is_place(left.trim())) =>
        {
            let fix = Fix::replace(value.span, text.replacen("==", "=", 1));
            help!("`==` only compares. To set a value, write {}.", fix.only_if(is_statement))
        }
        _ if matches!(function.kind, FunctionKind::Rule | FunctionKind::Script)
            && is_coercible(&value.ty, &without_bounds(&function.result_type)) =>
        {
            let fix = Fix::wrap(value.span, "return ", text, "").only_if(is_statement);
            help!("Give it a name with `=`, or make it the result with {}.", fix)
        }
        _ => "Give it a name with `=`, or take it out.".into(),
    };
    Diagnostic::warning("unused-value", "nothing reads this value")
        .label(value.span, "worked out and then thrown away")
        .help(help)
}
