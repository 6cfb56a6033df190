//! Loops, and the lists and pools that they collect.

use super::evaluator::{Evaluator, Flow, fault_at, value_size};
use super::trace::Event;
use crate::program::{Expr, ExprId, Fault, FramePart, Iterable, LocalId, Value, check_dice_count};
use crate::source::{Span, limits};

pub(super) struct Collection {
    pub id: ExprId,
    is_pool: bool,
    items: Vec<Value>,
}

impl Collection {
    pub fn to_value(&self) -> Value {
        if self.is_pool {
            Value::pool(self.items.clone())
        } else {
            Value::List(self.items[..].into())
        }
    }
}

impl<'p> Evaluator<'p, '_> {
    #[inline(never)]
    pub(super) fn eval_of(&mut self, count: &'p Expr, item: &'p Expr, expr: &Expr) -> Flow {
        let count = check_dice_count(self.eval(count)?.as_int()).map_err(fault_at(expr.span))?;
        let add_item = |this: &mut Self| {
            let item = this.iterate(None, |this| this.eval(item))?;
            if let Some(pool) = this.frame.collected.last_mut() {
                pool.items.push(item);
            }
            Ok(())
        };
        self.collect(expr, true, |this| (0..count).try_for_each(|_| add_item(this)))
    }

    #[inline(never)]
    pub(super) fn eval_for(
        &mut self,
        expr: &Expr,
        local: LocalId,
        over: &'p Iterable,
        body: &'p Expr,
    ) -> Flow {
        let visit = |this: &mut Self, position: i64, item: Value| {
            this.frame.keep(FramePart::Position(ExprId::of(expr)), &Value::Int(position));
            this.frame.locals[local.0] = item.clone();
            if let Some(shadow) = &mut this.shadow {
                shadow.bind_item(local, position.saturating_sub(1) as usize);
            }
            this.run_round(Some(item), |this| this.eval(body)).map(drop)
        };
        match over {
            Iterable::Range(first, last) => {
                let mut range = self.eval(first)?.as_int()..=self.eval(last)?.as_int();
                range.try_for_each(|number| visit(self, number, Value::Int(number)))?;
            }
            Iterable::List(list) => {
                let list = self.eval(list)?;
                (1..).zip(list.items()).try_for_each(|(at, item)| visit(self, at, item.clone()))?;
            }
        }
        Ok(Value::Nothing)
    }

    /// Runs iterations until one returns `false`.
    pub(super) fn run_loop(&mut self, iterate: impl Fn(&mut Self) -> Flow<bool>) -> Flow {
        while self.run_round(None, |this| iterate(this).map(Value::Bool))?.is_true() {}
        Ok(Value::Nothing)
    }

    /// An iteration whose values are not needed afterwards.
    fn run_round(&mut self, item: Option<Value>, run: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let height = self.shadow.as_ref().map_or(0, |shadow| shadow.operands.len());
        let result = self.iterate(item, run);
        self.shadow.iter_mut().for_each(|shadow| shadow.operands.truncate(height));
        result
    }

    fn iterate(&mut self, item: Option<Value>, run: impl FnOnce(&mut Self) -> Flow) -> Flow {
        self.trace.open(Event::Iteration(item));
        let result = run(self);
        self.trace.close(result.as_ref().ok());
        result
    }

    #[inline(never)]
    pub(super) fn collect(
        &mut self,
        expr: &Expr,
        is_pool: bool,
        fill: impl FnOnce(&mut Self) -> Flow<()>,
    ) -> Flow {
        self.frame.collected.push(Collection { id: ExprId::of(expr), is_pool, items: Vec::new() });
        let filled = fill(self);
        let collection = self.frame.collected.pop();
        filled.map(|()| collection.map_or(Value::Nothing, |x| x.to_value()))
    }

    pub(super) fn eval_yield(&mut self, item: &'p Expr, span: Span) -> Flow {
        let item = self.eval(item)?;
        self.charge(value_size(&item), span)?;
        if let Some(Collection { items, .. }) = self.frame.collected.last_mut() {
            if items.len() == limits::LIST_LENGTH.max {
                return Err(fault_at(span)(Fault::Limit(limits::LIST_LENGTH)));
            }
            items.push(item);
        }
        Ok(Value::Nothing)
    }
}
