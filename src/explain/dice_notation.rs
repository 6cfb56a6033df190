//! Shows a roll and its target number in a player's dice notation.
//!
//! `firer.figures d6.count(>= to_hit(cover))` is shown as
//! `6d6 (firer.figures) [1, 2, 5*, 3, 6*, 3] needing 5+ (to_hit)`.

use super::formatting::format_scalar;
use super::interpolation::Interpolator;
use super::pools::PoolUsage;
use super::step::StepPart;
use crate::eval::trace::Node;
use crate::program::{ExprKind, Origin, PatternTest, RollFaces, Type, Value};
use crate::source::Span;
use crate::syntax::tree::ComparisonOperator::*;

impl<'a> Interpolator<'a> {
    /// Substitutes a roll's count and sides, and returns the operands still to be interpolated.
    pub fn interpolate_roll(&mut self, roll: &'a Node<'a>) -> Vec<&'a Node<'a>> {
        let mut operands: Vec<_> = roll.children.iter().collect();
        // A roll that failed is left as it was written, to show why.
        let (Origin::Dice { count: written, die }, [count, sides, ..], Some(_)) =
            (roll.origin(), &roll.children[..], &roll.value)
        else {
            return operands;
        };
        if matches!(roll.kind(), Some(ExprKind::Roll(dice)) if matches!(dice.faces, RollFaces::Sides(_)))
            && self.try_interpolate_sides(sides, die)
        {
            operands.remove(1);
        }
        // A named list of faces is the die's name.
        if sides.is_access()
            && matches!(roll.kind(), Some(ExprKind::Roll(dice)) if matches!(dice.faces, RollFaces::Items(_)))
        {
            operands.remove(1);
        }
        if self.try_interpolate_count(count, Span { end: die.start, ..written }, roll.span()) {
            operands.remove(0);
        }
        operands
    }

    fn try_interpolate_sides(&mut self, sides: &Node, die: Span) -> bool {
        let inside = sides.span();
        let is_in_brackets =
            inside.start == die.start + 2 && self.line.text_after(inside).starts_with(')');
        let Some(number) = self.folded_value(sides).filter(|_| is_in_brackets) else {
            return false;
        };
        let brackets = Span { start: inside.start - 1, end: inside.end + 1, ..inside };
        self.line.replace(brackets, vec![StepPart::Text(number)]);
        true
    }

    fn try_interpolate_count(&mut self, count: &Node, written: Span, roll: Span) -> bool {
        let is_named = count.throw_count == 0 && !count.is_literal();
        let Some(number) = format_scalar(count).filter(|_| is_named && self.line.contains(roll))
        else {
            return false;
        };
        self.line.replace(written, vec![StepPart::text(if number == "1" { "" } else { &number })]);
        let source = self.origin_annotation(count, "dice");
        self.line.insert_after(roll, source);
        true
    }

    /// Shows a pool's `.count` that is a whole line as `needing 5+`. Returns whether it applied.
    pub fn try_interpolate_threshold(&mut self, count: &'a Node<'a>) -> bool {
        let (Some(ExprKind::PatternOp(_, subject, pattern)), [pool, threshold]) =
            (count.kind(), &count.children[..])
        else {
            return false;
        };
        let (Type::Pool(_), [PatternTest::Compare(comparison, _)], Some(Value::Int(score))) =
            (&subject.ty, &pattern.0[..], &threshold.value)
        else {
            return false;
        };
        let score = match comparison {
            AtLeast => format!("{score}+"),
            AtMost => format!("{score} or less"),
            Greater => format!("more than {score}"),
            Less => format!("less than {score}"),
            Equal => score.to_string(),
            NotEqual => return false,
        };
        let Origin::Count { receiver } = count.origin() else { return false };
        let method = Span { start: receiver.end, ..count.span() };
        let is_adjacent = self.line.with_brackets(pool.span()).end == receiver.end;
        if !(self.is_root(count) && is_adjacent && threshold.throw_count == 0) {
            return false;
        }
        self.interpolate_used(pool, PoolUsage::default().for_operand(count));
        let mut parts = vec![StepPart::text(" needing "), StepPart::Value(score)];
        parts.extend(self.origin_annotation(threshold, "score needed"));
        self.line.replace(method, parts);
        true
    }

    /// Names the origin of a substituted number. A derivation becomes a child step labelled `what`.
    fn origin_annotation(&mut self, node: &Node, what: &str) -> Vec<StepPart> {
        let (explainer, core) = (self.explainer, node.core());
        let name = if explainer.is_in_mechanism || core.is_literal() {
            return Vec::new();
        } else if core.is_access() {
            explainer.access_path(core)
        } else if let Some(call) = explainer.explain_call(core) {
            self.line.details.extend(Some(call).filter(|call| call.is_informative()));
            explainer.excerpt(core.callee_span())
        } else {
            self.line.details.push(explainer.explain_condition(&format!("{what}:"), node));
            return Vec::new();
        };
        if name == what { Vec::new() } else { vec![StepPart::text(" "), StepPart::Aside(name)] }
    }
}
