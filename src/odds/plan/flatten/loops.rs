//! Lowers every loop to do-while form: a body that yields a continue flag.

use super::branches::{ExitState, FlatBranch};
use super::folds::Fold;
use super::{FlatValue, Flattener, Locals, Lowered};
use crate::odds::plan::ir::{Effects, IrBlock, IrOp, IrStep, Loop};
use crate::odds::plan::operation::ValueOp;
use crate::odds::plan::{Primitive, Repr, Var};
use crate::program::ComparisonOperator::{AtMost, Greater, Less};
use crate::program::{Bounds, Expr, Iterable, Op, Type};
use crate::source::{Span, limits};

impl Flattener<'_> {
    pub fn lower_while(&mut self, condition: &Expr, body: &Expr, expr: &Expr) -> Lowered {
        let starts = self.scalar(condition)?;
        let iteration = |this: &mut Self| this.expr(body).and_then(|_| this.scalar(condition));
        self.emit_when(starts, expr.span, |this| this.emit_loop(expr, None, iteration))
    }

    pub fn lower_repeat(&mut self, body: &Expr, until: &Expr, expr: &Expr) -> Lowered {
        self.emit_loop(expr, None, |this| {
            this.expr(body)?;
            let ends = this.scalar(until)?;
            Some(this.not(ends, until.span))
        })
    }

    pub fn lower_for(&mut self, slot: usize, over: &Iterable, body: &Expr, expr: &Expr) -> Lowered {
        let span = expr.span;
        let over = match over {
            Iterable::Range(first, last) => vec![self.scalar(first)?, self.scalar(last)?],
            Iterable::List(list) => vec![self.scalar(list)?],
        };
        if let Some(items) = self.unrolled_items(slot, &over, body) {
            return self.lower_unrolled(slot, &items, body);
        }
        if let [list] = over[..]
            && let Some(fused) = self.fused_loop(list, slot, body)
        {
            return self.expr(&fused).map(|_| FlatValue::unit());
        }
        let (first, last, list) = match over[..] {
            [list] => {
                let length = self.known_fold(list, &Fold::Len).unwrap_or_else(|| {
                    self.emit_op(ValueOp::Op(Op::Len), vec![list], Repr::Int, Bounds::ANY, span)
                });
                (self.variables.int(1), length, Some(list))
            }
            _ => (over[0], over[1], None),
        };
        let bounds = self.variables.bounds(first).hull(self.variables.bounds(last));
        let most = match list {
            Some(_) => bounds.high.min(limits::LIST_LENGTH.max as i64).unsigned_abs(),
            None => bounds.high.abs_diff(bounds.low).saturating_add(1),
        };
        let repeats = self.frame.iterations[0];
        self.frame.iterations[0] = repeats.saturating_mul(most);
        let counter = self.frame.add_local(Type::Int(bounds), first);
        let iteration = |this: &mut Self| {
            let (position, ty) = (this.frame.get(counter)?.var()?, this.frame.types[slot].clone());
            let item = match list {
                Some(list) => this.emit_unchecked_index(list, position, &ty, span),
                None => this.coerce(position.into(), &ty, span),
            };
            this.frame.set(slot, Some(item));
            this.expr(body)?;
            let continues = this.emit_compare(Less, position, last, span);
            // Adding zero on the last iteration avoids overflow at the largest integer.
            let next = this.emit_primitive(Primitive::Add, position, continues, span);
            this.frame.set(counter, Some(next.into()));
            Some(continues)
        };
        let starts = self.emit_compare(AtMost, first, last, span);
        let end = self
            .emit_when(starts, span, |this| this.emit_loop(expr, Some((counter, last)), iteration));
        self.frame.set(counter, None);
        self.frame.iterations[0] = repeats;
        end
    }

    fn emit_unchecked_index(&mut self, list: Var, index: Var, ty: &Type, span: Span) -> FlatValue {
        let item = self.variables.fresh(Repr::of(ty), Bounds::ANY);
        self.emit(IrStep::pure(Op::Index.into(), vec![list, index], vec![item], span));
        self.unpack(item, ty, span)
    }

    pub fn emit_when(
        &mut self,
        condition: Var,
        span: Span,
        then: impl FnOnce(&mut Self) -> Lowered,
    ) -> Lowered {
        self.emit_if(condition, span, then, |_| Some(FlatValue::unit()))
    }

    /// A do-while loop. `iteration` lowers the body, and returns the continue flag. A `for` has
    /// the local that is its counter, and the counter's last value.
    fn emit_loop(
        &mut self,
        expr: &Expr,
        count: Option<(usize, Var)>,
        iteration: impl FnOnce(&mut Self) -> Option<Var>,
    ) -> Lowered {
        let span = expr.span;
        let (mut first, mut carried) = (Vec::new(), Vec::new());
        let (first_inner, outer_locals) = (self.variables.count(), self.frame.locals.clone());
        let (counter, last) = count.unzip();
        for local in self.assigned_locals(expr).into_iter().chain(counter) {
            let Some(before) = self.frame.get(local) else { continue };
            first.extend(before.vars());
            let state = self.fresh(&self.frame.types[local].clone(), Some(local) == counter);
            self.frame.set(local, Some(state.clone()));
            carried.push((local, state));
        }
        let FlatBranch { steps, exit } =
            self.in_new_block(|this| Some(this.repeatedly(iteration)?.into()));

        let outer_steps = std::mem::replace(&mut self.builder.steps, steps);
        let mut results = vec![self.continue_condition(&exit, span)];
        for (local, state) in &carried {
            let next = exit.locals.get(*local);
            results.extend(next.unwrap_or(state).vars());
        }
        let steps = std::mem::replace(&mut self.builder.steps, outer_steps);

        let mut outputs = Vec::new();
        let mut export = |flat: Option<&FlatValue>| {
            Some(flat?.map(&mut |var| {
                if var.is_constant || var.register < first_inner {
                    return var;
                }
                results.push(var);
                outputs.push(self.variables.fresh(var.repr, self.variables.bounds(var)));
                outputs[outputs.len() - 1]
            }))
        };
        let after = ExitState {
            locals: outer_locals.merge([&exit.locals, &Locals::default()], |x, _| export(x)),
            value: exit.value.map(|_| FlatValue::unit()),
            has_returned: export(exit.has_returned.as_ref()),
            result: export(exit.result.as_ref()),
        };
        let state: Vec<_> = carried.iter().flat_map(|(_, state)| state.vars()).collect();
        let controls_exit = vec![true; state.len()];
        let loop_op = Loop { state, body: IrBlock { steps, results }, last, controls_exit };
        let effects = Effects::aborting_if(last.is_none());
        self.emit(IrStep::new(IrOp::Loop(Box::new(loop_op)), first, outputs, effects, span));
        self.resume(after, span)
    }

    fn continue_condition(&mut self, exit: &ExitState, span: Span) -> Var {
        match [&exit.value, &exit.has_returned].map(|flat| flat.as_ref()?.var()) {
            [Some(again), Some(_)] if exit.result.is_none() => again,
            [Some(again), Some(returned)] => self.emit_compare(Greater, again, returned, span),
            _ => self.variables.boolean(false),
        }
    }

    fn assigned_locals(&self, expr: &Expr) -> Vec<usize> {
        let collected = self.frame.accumulators.last().into_iter().flatten();
        let mut changed: Vec<_> = collected.map(|(_, local)| *local).collect();
        expr.walk(&mut |part| changed.extend(part.assigned_local().map(|local| local.0)));
        changed.sort_unstable();
        changed.dedup();
        changed
    }
}
