//! Folds names and arithmetic in a quoted line to their values, as in a mechanism.

use super::formatting::format_scalar;
use super::interpolation::Interpolator;
use super::step::StepPart;
use crate::eval::trace::Node;
use crate::program::{ExprKind, Type};
use crate::source::{Span, with_stack};

impl Interpolator<'_> {
    /// Shows `need - modifier` as `4`. Returns whether it applied.
    pub fn try_fold(&mut self, node: &Node) -> bool {
        let Some(folded) = self.folded_value(node) else { return false };
        self.line.replace(self.line.with_brackets(node.span()), vec![StepPart::Value(folded)]);
        true
    }

    /// Shows `+ modifier` as `+ 2`, as `- 2`, or as nothing. Returns whether it applied.
    pub fn try_fold_addend(&mut self, left: &Node, right: &Node) -> bool {
        let operator = Span { start: left.span().end, end: right.span().start, ..right.span() };
        let is_plain_sum = self.explainer.sources.text(operator).trim() == "+";
        let Some(folded) = self.folded_value(right).filter(|_| is_plain_sum) else { return false };
        let (sign, size) = folded.strip_prefix('-').map_or((" + ", &*folded), |size| (" - ", size));
        let term = operator.to(right.span());
        match size {
            "0" => self.line.remove(term),
            _ => self.line.replace(term, vec![StepPart::text(sign), StepPart::Value(size.into())]),
        }
        true
    }

    /// The value of a name or of arithmetic on names. `None` for a constant or anything else.
    pub fn folded_value(&self, node: &Node) -> Option<String> {
        let is_constant = node.core().is_constant();
        let is_in_line = self.line.contains(node.span()) && node.span().start >= self.values_from;
        (!is_constant && is_in_line && self.is_arithmetic(node)).then(|| format_scalar(node))?
    }

    fn is_arithmetic(&self, node: &Node) -> bool {
        node.expr().is_some_and(|expr| match expr.kind {
            ExprKind::Constant(_) => true,
            ExprKind::Local(local) => {
                self.explainer.local_name(local).is_some() && !matches!(expr.ty, Type::Pool(_))
            }
            ExprKind::Op(..) => with_stack(|| node.children.iter().all(|x| self.is_arithmetic(x))),
            _ => false,
        })
    }
}
