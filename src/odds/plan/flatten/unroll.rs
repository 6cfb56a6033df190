//! Full unrolling of a `for` of known length, where constant counters or separate items can pay.
//!
//! In each copy of the body, `list[i]` is one variable and `pool.count(== face)` is a statistic with
//! a constant operand. Any other loop stays rolled, since its iterations then share their kernels.

use super::{FlatValue, Flattener, Lowered};
use crate::odds::plan::{Rewrite, Var};
use crate::program::{Expr, ExprKind, Function, Iterable, Op, PathStep, PatternOp, Type};

/// The most iterations to unroll, and the most items to keep apart.
pub const MAX_LENGTH: usize = 128;
/// No loop is unrolled that would take the plan past this many expressions.
const UNROLL_BUDGET: usize = 60_000;

impl Flattener<'_> {
    /// The value of the loop's variable in each copy, if the loop is to be unrolled. `over` is a
    /// list, or the two ends of a range.
    pub fn unrolled_items(&mut self, slot: usize, over: &[Var], body: &Expr) -> Option<Vec<Var>> {
        let has_separate_items = matches!(over, [list] if self.has_separate_items(*list));
        let pays = || has_separate_items || self.gains_from_unrolling(slot, body);
        if !self.options.applies(Rewrite::Unrolling) || !pays() {
            return None;
        }
        let items = match *over {
            [first, last] if first.is_constant && last.is_constant => {
                let range =
                    self.variables.constant_bits(first)?..=self.variables.constant_bits(last)?;
                let is_short = range.clone().nth(MAX_LENGTH).is_none();
                is_short.then(|| range.map(|number| self.variables.int(number)).collect())?
            }
            [list] if let Some(items) = self.parts(list) => items,
            _ => {
                self.wanted_constants.extend(over);
                return None;
            }
        };
        (items.len().saturating_mul(body.size()).saturating_add(self.visited) <= UNROLL_BUDGET)
            .then_some(items)
    }

    pub fn lower_unrolled(&mut self, slot: usize, items: &[Var], body: &Expr) -> Lowered {
        let ty = self.frame.types[slot].clone();
        for item in items {
            let item = self.unpack_as(*item, &ty, body.span);
            self.frame.set(slot, Some(item));
            self.repeatedly(|this| this.expr(body))?;
        }
        self.fold_changed_lists(body);
        Some(FlatValue::unit())
    }

    fn gains_from_unrolling(&self, slot: usize, body: &Expr) -> bool {
        let holds_separate_items = |local: usize| {
            let vars = self.frame.get(local).map(|flat| flat.vars()).unwrap_or_default();
            vars.into_iter().any(|var| self.has_separate_items(var))
        };
        let is_variable = |expr: &Expr| !matches!(expr.kind, ExprKind::Constant(_));
        let (mut reads_counter, mut selects, mut builds, mut updates) =
            (false, false, false, false);
        let (mut alters, mut sets_pool, mut rolls) = (false, false, false);
        body.walk(&mut |expr| match &expr.kind {
            ExprKind::Roll(_) => rolls = true,
            ExprKind::Local(local) => reads_counter |= local.0 == slot,
            ExprKind::Assign { local, path, .. } => {
                updates |= path.iter().any(|step| matches!(step, PathStep::Index(_)))
                    || holds_separate_items(local.0);
                sets_pool |= matches!(self.frame.types[local.0], Type::Pool(_));
                builds |= contains_list(&self.frame.types[local.0]);
            }
            ExprKind::Yield(_) => builds = true,
            ExprKind::Alter(_) => alters = true,
            ExprKind::PatternOp(op, subject, pattern) if *op != PatternOp::Matches => {
                selects |= is_variable(subject) && pattern.operands().any(is_variable);
            }
            ExprKind::Op(op, operands) if selects_items(op) => {
                selects |= operands.iter().all(is_variable);
            }
            ExprKind::Call(_, arguments) => {
                let is_collection = |x: &Expr| matches!(x.ty, Type::List(_) | Type::Pool(_));
                alters |= arguments.iter().any(|(_, x)| matches!(x.ty, Type::Pool(_)));
                selects |= arguments.iter().any(|(_, x)| is_collection(x) && is_variable(x));
            }
            _ => {}
        });
        // A pool from before the loop keeps its terms only in copies of the body.
        updates
            || alters && sets_pool && !rolls
            || reads_counter && selects
            || builds && self.frame.takes_lists_apart()
    }
}

/// Whether the operation's second operand picks out some items of its first.
fn selects_items(op: &Op) -> bool {
    use Op::*;
    matches!(op, Index | Contains | KeepHighest | KeepLowest | DropHighest | DropLowest)
}

/// Whether the rule may read single items of a list that it builds, or hands one on.
pub fn takes_lists_apart(function: &Function) -> bool {
    let may_be_built = |expr: &Expr| match expr.kind {
        ExprKind::Constant(_) => false,
        ExprKind::Local(local) if local.0 < function.parameter_count => false,
        _ => contains_list(&expr.ty),
    };
    let mut found = contains_list(&function.result_type);
    function.body.walk(&mut |expr| {
        found |= match &expr.kind {
            ExprKind::For { iterable, .. } => {
                matches!(&**iterable, Iterable::List(list) if may_be_built(list))
            }
            ExprKind::Assign { path, .. } => path.iter().any(|x| matches!(x, PathStep::Index(_))),
            ExprKind::Op(
                Op::Index | Op::First | Op::Rest | Op::Concat | Op::Contains,
                operands,
            ) => may_be_built(&operands[0]),
            ExprKind::PatternOp(op, subject, pattern) => {
                let is_constant = |x: &Expr| matches!(x.kind, ExprKind::Constant(_));
                let is_fold = *op == PatternOp::Count && pattern.operands().all(is_constant);
                !is_fold && may_be_built(subject)
            }
            ExprKind::Call(_, arguments) => arguments.iter().any(|(_, x)| may_be_built(x)),
            _ => false,
        };
    });
    found
}

fn contains_list(ty: &Type) -> bool {
    match ty {
        Type::Record(record) => record.fields.iter().any(|field| contains_list(&field.ty)),
        _ => matches!(ty, Type::List(_)),
    }
}
