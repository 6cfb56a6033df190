//! The classes of cards that a program cannot tell apart, and a representative for each.

use rustc_hash::FxHashMap;

use crate::program::{Expr, ExprKind, LocalId, Op, PatternOp, Value};
use crate::source::with_stack;

/// Replaces each card of a list with the first of its class.
#[derive(Debug)]
pub struct CardClasses {
    pub view: View,
    /// The parameters that its tests read, whose values follow the list as operands.
    pub inputs: Vec<LocalId>,
    /// Whether the order of the list is not observed, so that it can be sorted.
    pub sorts: bool,
}

/// What a program can observe of a value.
#[derive(Debug)]
pub enum View {
    Whole,
    Fields(Vec<View>),
    /// Only the results of these [unary](super::unary) expressions.
    Tests(Vec<Expr>),
}

impl PartialEq for CardClasses {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl View {
    pub fn is_whole(&self) -> bool {
        match self {
            Self::Whole => true,
            Self::Fields(fields) => fields.iter().all(Self::is_whole),
            Self::Tests(_) => false,
        }
    }
}

impl CardClasses {
    pub fn represent(&self, cards: &[Value], inputs: &[Value]) -> Value {
        let (mut by_card, mut by_signature) = (FxHashMap::default(), FxHashMap::default());
        let representatives = cards.iter().map(|card| {
            let representative = by_card.entry(card).or_insert_with(|| {
                let mut signature = Vec::new();
                self.observe(&self.view, card, inputs, &mut signature);
                *by_signature.entry(signature).or_insert(card)
            });
            Value::clone(representative)
        });
        match self.sorts {
            true => Value::pool(representatives.collect()),
            false => Value::List(representatives.collect()),
        }
    }

    fn observe(&self, view: &View, value: &Value, inputs: &[Value], seen: &mut Vec<Option<Value>>) {
        match view {
            View::Whole => seen.push(Some(value.clone())),
            View::Fields(fields) => {
                for (view, field) in fields.iter().zip(value.items()) {
                    with_stack(|| self.observe(view, field, inputs, seen));
                }
            }
            View::Tests(tests) => {
                for test in tests {
                    match self.evaluate(test, value, inputs) {
                        // A fault's message may show the value.
                        None => seen.extend([None, Some(value.clone())]),
                        Some(_) if matches!(test.kind, ExprKind::Op(Op::CheckBounds(..), _)) => {
                            seen.push(Some(Value::Nothing));
                        }
                        result => seen.push(result),
                    }
                }
            }
        }
    }

    /// `None` if it fails.
    fn evaluate(&self, test: &Expr, subject: &Value, inputs: &[Value]) -> Option<Value> {
        let value = |expr: &Expr| with_stack(|| self.evaluate(expr, subject, inputs));
        match &test.kind {
            ExprKind::Constant(constant) => Some(constant.clone()),
            ExprKind::Local(super::unary::SUBJECT) => Some(subject.clone()),
            ExprKind::Local(local) => {
                inputs.get(self.inputs.iter().position(|input| input == local)?).cloned()
            }
            ExprKind::Op(op, operands) => {
                op.apply(&operands.iter().map(value).collect::<Option<Vec<_>>>()?).ok()
            }
            ExprKind::PatternOp(PatternOp::Matches, of, pattern) => {
                let pattern = pattern.try_map(|operand| value(operand).ok_or(())).ok()?;
                Some(Value::Bool(pattern.matches(&value(of)?)))
            }
            ExprKind::If { branches, otherwise } => {
                for (condition, body) in branches {
                    if value(condition)?.is_true() {
                        return value(body);
                    }
                }
                value(otherwise)
            }
            ExprKind::Tagged(_, inner) => value(inner),
            ExprKind::Block(only) => value(only.first()?),
            _ => None,
        }
    }
}
