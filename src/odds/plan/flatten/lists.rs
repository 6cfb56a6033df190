//! Scalar replacement of lists: remembers which variables a short list was built from.
//!
//! The list is still built, so any operation may use it whole. Those that can use its items do, and
//! if all can, slicing removes the list. Its items then need no joint distribution.

use super::unroll::MAX_LENGTH;
use super::{FlatValue, Flattener};
use crate::odds::plan::operation::ValueOp;
use crate::odds::plan::{Primitive, Repr, Rewrite, Var};
use crate::program::ComparisonOperator::Equal;
use crate::program::{Bounds, Op, Pattern, PatternOp, Type};
use crate::source::Span;

/// The items of a list or the fields of a record. They are in scope wherever the whole is.
#[derive(Clone)]
pub struct Parts {
    /// `MakeList` or `MakeRecord`.
    pub constructor: Op,
    pub vars: Vec<Var>,
}

impl Flattener<'_> {
    /// The items or fields of a value, if they are known and few.
    pub fn parts(&mut self, whole: Var) -> Option<Vec<Var>> {
        if let Some(parts) = self.known_parts.get(&whole) {
            return Some(parts.vars.clone());
        }
        let value = self.variables.constant_value(whole)?;
        let is_short = value.items().len() <= MAX_LENGTH;
        is_short
            .then(|| value.items().iter().map(|item| self.variables.constant_of(item)).collect())
    }

    /// Whether this is a list of known items that are not all constants.
    pub fn has_separate_items(&self, list: Var) -> bool {
        !list.is_constant
            && self.known_parts.get(&list).is_some_and(|x| x.constructor == Op::MakeList)
    }

    /// Records what an operation's result is made of, if its operands show that.
    pub fn record_parts(&mut self, op: &ValueOp, operands: &[Var], whole: Var) -> Option<()> {
        self.options.applies(Rewrite::ListItems).then_some(())?;
        let (constructor, vars) = match op {
            ValueOp::Op(op @ (Op::MakeList | Op::MakeRecord)) => (op.clone(), operands.to_vec()),
            ValueOp::Append if !whole.is_constant => {
                (Op::MakeList, [&self.parts(operands[0])?[..], &operands[1..]].concat())
            }
            _ => return None,
        };
        (vars.len() <= MAX_LENGTH).then_some(())?;
        // A part can be read any number of times.
        vars.iter().for_each(|part| drop(self.producers.remove(part)));
        self.known_parts.insert(whole, Parts { constructor, vars });
        Some(())
    }

    /// One of a list's items, as a value of this type.
    pub fn unpack_as(&mut self, item: Var, ty: &Type, span: Span) -> FlatValue {
        let flat = self.unpack(item, ty, span);
        self.coerce(flat, ty, span)
    }

    pub fn emit_list_op(&mut self, op: Op, operands: Vec<Var>, ty: &Type, span: Span) -> FlatValue {
        match self.op_on_items(&op, &operands, ty, span) {
            Some(var) => self.unpack_as(var, ty, span),
            None => self.emit_typed_op(op, operands, ty, span),
        }
    }

    /// The result of an operation on a list, if the list's items give it.
    pub fn op_on_items(&mut self, op: &Op, operands: &[Var], ty: &Type, span: Span) -> Option<Var> {
        use Op::*;
        let takes_list = matches!(op, Index | WithItem | First | Rest | Reversed | Concat)
            || matches!(op, Len | Sum | ListMin | ListMax | Any | All | Contains);
        // Constant operands are left to constant folding, but an assignment's list is recorded.
        let is_folded = operands.iter().all(|var| var.is_constant) && *op != WithItem;
        (takes_list && !is_folded && self.options.applies(Rewrite::ListItems)).then_some(())?;
        let is_searched = *op == Contains && operands[0].is_constant;
        let position = operands.get(1).and_then(|index| self.variables.constant_bits(*index));
        (!is_searched && (position.is_some() || !matches!(op, Index | WithItem))).then_some(())?;
        let mut items = self.parts(operands[0])?;
        let position = position.filter(|at| (1..=items.len() as i64).contains(at));
        let are_all = |repr: Repr| items.iter().all(|item| item.repr == repr);
        match op {
            Index => return Some(items[position? as usize - 1]),
            First => return items.first().copied(),
            Len => return Some(self.variables.int(items.len() as i64)),
            Sum if Repr::of(ty) == Repr::Int && are_all(Repr::Int) => {
                return self.reduce(Primitive::Add, items, span);
            }
            Sum => {
                let add = |x, y| self.emit_interned(ValueOp::Op(Add), vec![x, y], span);
                return items.into_iter().reduce(add);
            }
            ListMin if are_all(Repr::Int) => return self.reduce(Primitive::Min, items, span),
            ListMax if are_all(Repr::Int) => return self.reduce(Primitive::Max, items, span),
            All if are_all(Repr::Bool) => return self.reduce(Primitive::Min, items, span),
            Any if are_all(Repr::Bool) => return self.reduce(Primitive::Max, items, span),
            Contains if are_all(operands[1].repr) => {
                let tests = items.iter().map(|x| self.emit_compare(Equal, *x, operands[1], span));
                let tests = tests.collect();
                return self.reduce(Primitive::Max, tests, span);
            }
            WithItem => items[position? as usize - 1] = operands[2],
            Rest => drop(items.drain(..items.len().min(1))),
            Reversed => items.reverse(),
            Concat => items.extend(self.parts(operands[1])?),
            _ => return None,
        }
        Some(self.emit_op(ValueOp::Op(MakeList), items, Repr::Interned, Bounds::ANY, span))
    }

    /// How many items of a list match, if they are known.
    pub fn count_items(&mut self, list: Var, pattern: &Pattern<Var>, span: Span) -> Option<Var> {
        self.has_separate_items(list).then_some(())?;
        let mut count = self.variables.int(0);
        for item in self.parts(list)? {
            let matches = self.emit_sift(PatternOp::Matches, item, pattern, span);
            count = self.emit_primitive(Primitive::Add, count, matches, span);
        }
        Some(count)
    }

    fn reduce(&mut self, primitive: Primitive, items: Vec<Var>, span: Span) -> Option<Var> {
        items.into_iter().reduce(|x, y| self.emit_primitive(primitive, x, y, span))
    }

    /// The parts of a value on each side of a branch, if they correspond one to one.
    pub fn matching_parts(
        &mut self,
        sides: [Option<Var>; 2],
    ) -> Option<(Op, Vec<[Option<Var>; 2]>)> {
        let known = sides.iter().find_map(|side| self.known_parts.get(side.as_ref()?))?.clone();
        let mut pairs = vec![[None; 2]; known.vars.len()];
        for (side, whole) in sides.into_iter().enumerate() {
            let Some(whole) = whole else { continue };
            let parts = self.parts(whole)?;
            let reprs = |vars: &[Var]| vars.iter().map(|var| var.repr).collect::<Vec<_>>();
            (reprs(&parts) == reprs(&known.vars)).then_some(())?;
            pairs.iter_mut().zip(parts).for_each(|(pair, part)| pair[side] = Some(part));
        }
        Some((known.constructor, pairs))
    }
}
