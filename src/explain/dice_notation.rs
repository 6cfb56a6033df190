//! Shows a roll and its target number in a player's dice notation.
//!
//! `firer.figures d6.count(>= to_hit(cover))` is shown as
//! `6d6 (firer.figures) [1, 2, 5*, 3, 6*, 3] needing 5+ (to_hit)`.

use super::formatting::{format_scalar, to_single_line};
use super::interpolation::Interpolator;
use super::pools::PoolUsage;
use super::recognisers::{is_access, strip_implicit};
use super::step::StepPart;
use crate::eval::trace::TraceNode;
use crate::program::{ComparisonOperator, ExprKind, PatternTest, RollFaces, Type, Value};
use crate::source::Span;

impl<'a> Interpolator<'a> {
    /// Substitutes a roll's count and sides, and returns the operands still to be interpolated.
    pub(super) fn interpolate_roll(&mut self, roll: &'a TraceNode<'a>) -> Vec<&'a TraceNode<'a>> {
        let mut operands: Vec<_> = roll.children.iter().collect();
        // A roll that failed is left as it was written, to show why.
        let (Some(ExprKind::Roll(dice)), [count, sides, ..], Some(_)) =
            (roll.kind(), &roll.children[..], &roll.value)
        else {
            return operands;
        };
        if matches!(dice.faces, RollFaces::Sides(_)) && self.try_interpolate_sides(sides) {
            operands.remove(1);
        }
        if self.try_interpolate_count(count, roll.span()) {
            operands.remove(0);
        }
        operands
    }

    fn try_interpolate_sides(&mut self, sides: &TraceNode) -> bool {
        let inside = sides.span();
        let is_in_brackets =
            ["d(", "D("].iter().any(|die| self.line.text_before(inside).ends_with(die))
                && self.line.text_after(inside).starts_with(')');
        let Some(number) = self.folded_value(sides).filter(|_| is_in_brackets) else {
            return false;
        };
        let brackets = Span { start: inside.start - 1, end: inside.end + 1, ..inside };
        self.line.replace(brackets, vec![StepPart::Text(number)]);
        true
    }

    fn try_interpolate_count(&mut self, count: &TraceNode, roll: Span) -> bool {
        let is_named = count.throw_count == 0 && !self.is_literal(count);
        let Some(number) = format_scalar(count).filter(|_| is_named && self.line.contains(roll))
        else {
            return false;
        };
        let rest = self.explainer.sources.text(Span { start: count.span().end, ..roll });
        let die = rest.trim_start_matches(|x: char| x == ')' || x.is_whitespace());
        if !die.starts_with(['d', 'D']) {
            return false;
        }
        // The count's own brackets go with it. Those of `(n d6).reroll(1)` stay.
        let closed = rest[..rest.len() - die.len()].matches(')').count();
        let before = self.explainer.sources.text(Span { end: count.span().start, ..roll });
        let still_open = "(".repeat(before.matches('(').count().saturating_sub(closed));
        let text = if number == "1" { still_open } else { still_open + &number };
        self.line
            .replace(Span { end: roll.end - die.len() as u32, ..roll }, vec![StepPart::Text(text)]);
        let source = self.origin_annotation(count, "dice");
        self.line.insert_after(roll, source);
        true
    }

    /// Shows a pool's `.count` that is a whole line as `needing 5+`. Returns whether it applied.
    pub(super) fn try_interpolate_threshold(&mut self, count: &'a TraceNode<'a>) -> bool {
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
            ComparisonOperator::AtLeast => format!("{score}+"),
            ComparisonOperator::AtMost => format!("{score} or less"),
            ComparisonOperator::Greater => format!("more than {score}"),
            ComparisonOperator::Less => format!("less than {score}"),
            ComparisonOperator::Equal => score.to_string(),
            ComparisonOperator::NotEqual => return false,
        };
        let method = Span { start: self.line.with_brackets(pool.span()).end, ..count.span() };
        let is_method = self.explainer.sources.text(method).trim_start().starts_with(".count");
        if !(self.is_root(count) && is_method && threshold.throw_count == 0) {
            return false;
        }
        self.interpolate_with_usage(pool, PoolUsage::default().for_operand(count));
        let mut parts = vec![StepPart::text(" needing "), StepPart::Value(score)];
        parts.extend(self.origin_annotation(threshold, "score needed"));
        self.line.replace(method, parts);
        true
    }

    /// Names the origin of a substituted number. A derivation becomes a child step labelled `what`.
    fn origin_annotation(&mut self, node: &TraceNode, what: &str) -> Vec<StepPart> {
        let (explainer, core) = (self.explainer, strip_implicit(node));
        let name = if explainer.is_in_mechanism || self.is_literal(core) {
            return Vec::new();
        } else if is_access(core) {
            explainer.access_path(core)
        } else if let Some(call) = explainer.explain_call(core) {
            self.line.details.extend(Some(call).filter(|call| call.is_informative()));
            to_single_line(explainer.callee_name(core))
        } else {
            self.line.details.push(explainer.explain_condition(&format!("{what}:"), node));
            return Vec::new();
        };
        if name == what { Vec::new() } else { vec![StepPart::text(" "), StepPart::Aside(name)] }
    }

    pub(super) fn is_literal(&self, node: &TraceNode) -> bool {
        let core = strip_implicit(node);
        matches!(core.kind(), Some(ExprKind::Constant(_)))
            && !self.explainer.is_named_constant(core)
    }
}
