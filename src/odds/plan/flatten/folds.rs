//! Deforestation: maintains running folds (length, sum, counts) alongside a list as it is built.
//!
//! `[d6 > 3 for _ in 1..40].count()` has 2^40 lists but only 41 counts. When a rule reads only
//! folds, the list itself is dead and slicing removes it.

use std::collections::BTreeSet;
use std::mem::replace;

use super::dice::item_repr;
use super::{FlatValue, Flattener, Lowered};
use crate::check::ir_builders::constant_pattern;
use crate::odds::plan::operation::ValueOp;
use crate::odds::plan::{Primitive, Repr, Rewrite, Var};
use crate::program::{Expr, ExprKind, Op, Pattern, PatternOp, Type, Value};
use crate::source::{Span, limits};

#[derive(Clone, Debug, PartialEq)]
pub enum Fold {
    Items,
    Len,
    IsEmpty,
    Sum,
    Any,
    All,
    Least,
    Greatest,
    Count(Pattern<Value>),
}

impl Fold {
    pub fn of(op: &Op) -> Option<Self> {
        Some(match op {
            Op::Len => Self::Len,
            Op::Sum => Self::Sum,
            Op::Any => Self::Any,
            Op::All => Self::All,
            Op::ListMin => Self::Least,
            Op::ListMax => Self::Greatest,
            _ => return None,
        })
    }
}

impl Flattener<'_> {
    pub fn lower_collect(&mut self, body: &Expr, expr: &Expr) -> Lowered {
        let (producer, first_step) = (self.capture_producer(body), self.builder.steps.len());
        let folds = self.start_folds(&expr.ty);
        self.frame.accumulators.push(folds);
        let outer = replace(&mut self.frame.iterations, [1, 0]);
        let finished = self.expr(body);
        let [_, most_items] = replace(&mut self.frame.iterations, outer);
        let folds = self.frame.accumulators.pop()?;
        finished?;
        let producer =
            producer.and_then(|x| self.judge_producer(x, &self.builder.steps[first_step..]));
        if most_items > limits::LIST_LENGTH.max as u64 {
            // The list itself may be sliced away, so the limit is checked on its running length.
            let length = self.frame.get(folds[1].1)?.var()?;
            self.emit_range_check(ValueOp::CheckListLength, length, expr.span);
        }
        let list = self.finish_folds(folds)?.var()?;
        if !list.is_constant && !self.has_separate_items(list) {
            self.producers.extend(producer.map(|producer| (list, producer)));
        }
        Some(list.into())
    }

    pub fn lower_yield(&mut self, item: &Expr) -> Lowered {
        let var = self.scalar(item)?;
        let folds = self.frame.accumulators.last()?.clone();
        let [repeats, items] = &mut self.frame.iterations;
        *items = items.saturating_add(*repeats);
        self.update_folds(&folds, var, item.span)
    }

    /// Builds a list of these items, with its folds.
    pub fn lower_list(&mut self, items: Vec<Var>, ty: &Type, span: Span) -> Lowered {
        let list = self.emit_interned(ValueOp::Op(Op::MakeList), items.clone(), span);
        if list.is_constant {
            return Some(list.into());
        }
        let folds = self.start_folds(ty);
        for item in items {
            self.update_folds(&folds[1..], item, span)?;
        }
        self.frame.set(folds[0].1, Some(list.into()));
        self.finish_folds(folds)
    }

    /// Takes the folds of the lists that an unrolled loop has assigned. Taken later, inside a
    /// branch or a loop, they would keep every item live until then.
    pub fn fold_changed_lists(&mut self, body: &Expr) {
        let mut changed = BTreeSet::new();
        body.walk(&mut |expr| {
            if let ExprKind::Assign { local, .. } = expr.kind {
                changed.insert(local.0);
            }
        });
        for local in changed {
            if let ty @ Type::List(_) = self.frame.types[local].clone()
                && let Some(FlatValue::Scalar(list)) = self.frame.get(local)
                && self.has_separate_items(list)
                && !self.known_folds.contains_key(&list)
                && let Some(items) = self.parts(list)
            {
                let list = self.lower_list(items, &ty, body.span);
                self.frame.set(local, list);
            }
        }
    }

    pub fn known_fold(&self, list: Var, wanted: &Fold) -> Option<Var> {
        let known = self.known_folds.get(&list)?;
        known.iter().find(|(fold, _)| fold == wanted).map(|(_, var)| *var)
    }

    /// The result of `op` on a list, if a running fold provides it.
    pub fn fold_for_op(&mut self, op: &Op, list: Var, expr: &Expr) -> Option<Var> {
        let folded = self.known_fold(list, &Fold::of(op)?)?;
        if matches!(op, Op::ListMin | Op::ListMax) {
            let is_empty = self.known_fold(list, &Fold::IsEmpty)?;
            let empty = self.variables.constant_from(Repr::Interned, &Value::pool(Vec::new()));
            self.emit_when(is_empty, expr.span, |this| {
                this.emit_typed_op(op.clone(), vec![empty], &expr.ty, expr.span);
                Some(FlatValue::unit())
            });
        }
        Some(folded)
    }

    /// A local for the list, then one for each fold that this rule may read from such a list.
    fn start_folds(&mut self, list: &Type) -> Vec<(Fold, usize)> {
        let item = item_repr(list);
        let mut folds = vec![Fold::Items, Fold::Len, Fold::IsEmpty];
        match item {
            Repr::Int => folds.extend([Fold::Sum, Fold::Least, Fold::Greatest]),
            Repr::Bool => folds.extend([Fold::Any, Fold::All]),
            Repr::Enum | Repr::Interned => {}
        }
        if item != Repr::Interned {
            folds.extend(self.count_folds(item));
        }
        let start = |fold: Fold| {
            let (ty, initial) = match fold {
                Fold::Items => (list.clone(), Value::pool(Vec::new())),
                Fold::Len | Fold::Sum | Fold::Count(_) => (Type::INT, Value::Int(0)),
                Fold::Any => (Type::Bool, Value::Bool(false)),
                Fold::All | Fold::IsEmpty => (Type::Bool, Value::Bool(true)),
                Fold::Least => (Type::INT, Value::Int(i64::MAX)),
                Fold::Greatest => (Type::INT, Value::Int(i64::MIN)),
            };
            let initial = self.variables.constant_from(Repr::of(&ty), &initial);
            (fold, self.frame.add_local(ty, initial))
        };
        folds.into_iter().map(start).collect()
    }

    /// The first few counts by constant patterns that this rule takes of lists of such items.
    fn count_folds(&self, item: Repr) -> Vec<Fold> {
        const MAX_COUNTS: usize = 8;
        let mut counts = Vec::new();
        self.frame.function.body.walk(&mut |expr| {
            if let ExprKind::PatternOp(PatternOp::Count, subject, pattern) = &expr.kind
                && matches!(&subject.ty, Type::List(ty) if Repr::of(ty) == item)
                && let Some(count) = constant_pattern(pattern)
                && counts.len() < MAX_COUNTS
                && !counts.contains(&Fold::Count(count.clone()))
            {
                counts.push(Fold::Count(count));
            }
        });
        counts
    }

    fn update_folds(&mut self, folds: &[(Fold, usize)], item: Var, span: Span) -> Lowered {
        for (fold, local) in folds {
            let accumulator = self.frame.get(*local)?.var()?;
            let (primitive, operand) = match fold {
                Fold::Items => {
                    let longer = self.emit_interned(ValueOp::Append, vec![accumulator, item], span);
                    self.frame.set(*local, Some(longer.into()));
                    continue;
                }
                Fold::Len => (Primitive::Add, self.variables.int(1)),
                Fold::IsEmpty => (Primitive::Min, self.variables.boolean(false)),
                Fold::Sum => (Primitive::Add, item),
                Fold::Any | Fold::Greatest => (Primitive::Max, item),
                Fold::All | Fold::Least => (Primitive::Min, item),
                Fold::Count(pattern) => {
                    let pattern = pattern.map(|operand| match operand {
                        Value::Fraction(_) => self.variables.constant_from(Repr::Interned, operand),
                        _ => self.variables.constant_from(item.repr, operand),
                    });
                    (Primitive::Add, self.emit_sift(PatternOp::Matches, item, &pattern, span))
                }
            };
            let next = self.emit_primitive(primitive, accumulator, operand, span);
            self.frame.set(*local, Some(next.into()));
        }
        Some(FlatValue::unit())
    }

    fn finish_folds(&mut self, folds: Vec<(Fold, usize)>) -> Lowered {
        let mut results = Vec::new();
        for (fold, local) in folds {
            results.push((fold, self.frame.get(local)?.var()?));
            self.frame.set(local, None);
        }
        let list = results[0].1;
        if !list.is_constant && self.options.applies(Rewrite::Deforestation) {
            self.known_folds.insert(list, results);
        }
        Some(list.into())
    }
}
