//! Loop fusion: a `for` over a comprehension runs the comprehension's own loops, with its body in
//! place of the yield. The list is then dead, whatever its length.
//!
//! That evaluates the comprehension again. If it rolls, this is sound only while the `for` is the
//! list's one reader and runs at most once, so any other read forgets the producer.

use std::cell::OnceCell;
use std::mem::replace;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{FlatValue, Flattener, Lowered};
use crate::odds::plan::ir::IrStep;
use crate::odds::plan::{Rewrite, Var};
use crate::program::{Expr, ExprKind, Function, LocalId, Type};
use crate::source::with_stack;

/// Fusion stops after this many expressions in all, since nested fusion can be exponential.
const FUSION_BUDGET: usize = 100_000;

/// A comprehension, as a closure.
#[derive(Clone)]
pub struct Producer {
    body: Expr,
    locals: Vec<Capture>,
    /// The repetition in which it was evaluated, if the list may be read only once.
    only_in: Option<usize>,
}

/// A local that a producer names, and the value that it had before.
#[derive(Clone)]
struct Capture {
    local: LocalId,
    ty: Type,
    value: Option<FlatValue>,
    is_linear: bool,
}

/// The locals of a rule that are assigned in one place and read in one place.
#[derive(Default)]
pub struct LinearLocals {
    own: OnceCell<Vec<bool>>,
    /// Among the copies of producers' locals.
    copies: FxHashSet<usize>,
}

impl LinearLocals {
    fn contains(&self, function: &Function, local: usize) -> bool {
        let count_uses = || {
            let mut uses = vec![[0_usize; 2]; function.locals.len()];
            uses[..function.parameter_count].fill([1, 0]);
            function.body.walk(&mut |expr| match expr.kind {
                ExprKind::Assign { local, .. } => uses[local.0][0] += 1,
                ExprKind::Local(local) => uses[local.0][1] += 1,
                _ => {}
            });
            uses.into_iter().map(|counts| counts == [1, 1]).collect()
        };
        self.own.get_or_init(count_uses).get(local) == Some(&true) || self.copies.contains(&local)
    }
}

impl Flattener<'_> {
    /// Lowers code that may run many times for each run of the code around it.
    pub fn repeatedly<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.repetitions += 1;
        let outer = replace(&mut self.repetition, self.repetitions);
        let lowered = lower(self);
        self.repetition = outer;
        lowered
    }

    pub fn read_local(&mut self, local: usize) -> Lowered {
        let flat = self.frame.get(local)?;
        self.name_after(local, &flat);
        if !self.producers.is_empty() {
            for var in flat.vars() {
                if let Some(repetition) = self.producers.get(&var).and_then(|x| x.only_in)
                    && !(repetition == self.repetition
                        && self.frame.linear_locals.contains(self.frame.function, local))
                {
                    self.producers.remove(&var);
                }
            }
        }
        Some(flat)
    }

    /// Closes over a comprehension that is about to be lowered, unless it affects the code around it.
    pub fn capture_producer(&self, body: &Expr) -> Option<Producer> {
        (self.options.applies(Rewrite::LoopFusion) && !self.has_lumping(body)).then_some(())?;
        let (mut named, mut is_closed) = (Vec::new(), true);
        body.walk(&mut |expr| match expr.kind {
            ExprKind::Local(local) | ExprKind::For { local, .. } => named.push(local),
            ExprKind::Assign { local, .. } => {
                is_closed &= self.frame.locals.get(local.0).is_none();
                named.push(local);
            }
            ExprKind::Return(_) => is_closed = false,
            _ => {}
        });
        named.sort_unstable();
        named.dedup();
        let capture = |local: LocalId| Capture {
            local,
            ty: self.frame.types[local.0].clone(),
            value: self.frame.get(local.0),
            is_linear: self.frame.linear_locals.contains(self.frame.function, local.0),
        };
        let locals = named.into_iter().map(capture).collect();
        is_closed.then(|| Producer { body: body.clone(), locals, only_in: Some(self.repetition) })
    }

    /// Decides how the producer may be used, from the steps that it was lowered to.
    pub fn judge_producer(&self, producer: Producer, steps: &[IrStep]) -> Option<Producer> {
        if steps.iter().any(|step| step.effects.rolls) {
            // Steps that may abort are never sliced away, so their dice would be thrown twice.
            return steps.iter().all(|step| !step.effects.may_abort).then_some(producer);
        }
        // Without dice it can run any number of times, which pays if that keeps items apart.
        let mut captured = producer.locals.iter().flat_map(|x| &x.value).flat_map(FlatValue::vars);
        let pays = captured.any(|var| self.has_separate_items(var));
        Some(Producer { only_in: producer.only_in.filter(|_| !pays), ..producer })
    }

    /// The loops that build `list`, changed to run `body` with each item in `slot`.
    pub fn fused_loop(&mut self, list: Var, slot: usize, body: &Expr) -> Option<Expr> {
        let producer = self
            .producers
            .get(&list)
            .filter(|_| self.visited < FUSION_BUDGET && !self.has_lumping(body))?;
        let Producer { body: mut fused, locals, .. } = producer.clone();
        let mut copies = FxHashMap::default();
        for Capture { local, ty, value, is_linear } in locals {
            self.frame.linear_locals.copies.extend(is_linear.then_some(self.frame.types.len()));
            copies.insert(local, LocalId(self.frame.types.len()));
            self.frame.set(self.frame.types.len(), value);
            self.frame.types.push(ty);
        }
        splice(&mut fused, &copies, Some((LocalId(slot), body)));
        Some(fused)
    }
}

/// Renames a producer's locals, and replaces its own yields with the consumer.
fn splice(
    expr: &mut Expr,
    copies: &FxHashMap<LocalId, LocalId>,
    consumer: Option<(LocalId, &Expr)>,
) {
    let inner = consumer.filter(|_| !matches!(expr.kind, ExprKind::Collect(_)));
    with_stack(|| expr.for_each_child_mut(&mut |child| splice(child, copies, inner)));
    match (&mut expr.kind, consumer) {
        (
            ExprKind::Local(local) | ExprKind::For { local, .. } | ExprKind::Assign { local, .. },
            _,
        ) => *local = copies[local],
        (ExprKind::Yield(item), Some((local, body))) => {
            let statement = |kind| Expr::new(kind, Type::Nothing, expr.span);
            let assign = ExprKind::Assign { local, path: Vec::new(), value: item.clone() };
            let end = ExprKind::Block(Vec::new());
            expr.kind = ExprKind::Block(vec![statement(assign), body.clone(), statement(end)]);
        }
        _ => {}
    }
}
