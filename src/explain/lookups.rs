//! Explains the modifier lines that applied, and the cell or rung that a table or ladder selected.

use super::Explainer;
use super::formatting::{format_signed, format_value};
use super::statements::Sink;
use super::step::{ExplanationStep, StepKind, StepPart, Steps};
use crate::eval::trace::Node;
use crate::program::ExprKind::{self, Tagged};
use crate::program::{FunctionKind, ModifierOperation, Op, Origin, SourceTag, Type, Value};
use crate::source::{Span, with_stack};

impl Explainer<'_> {
    /// Ends the line of a call with `: victory (4+)`, or for a table `: 5+ (for militia | hedge)`.
    pub fn append_row(self, run: &Node, call: &mut ExplanationStep) {
        let mut tests = Vec::new();
        let Some((row, keys)) = run.selected_arm(&mut tests) else { return };
        let cell = self.text(row);
        let value = run.value.as_ref().map(|x| format_value(x, &self.function.result_type));
        let result = match value {
            Some(score) if cell.strip_suffix('+') == Some(&score) => Some(cell.into()),
            None if row.core().origin() == Origin::NotAllowed => Some("not allowed".into()),
            result => result,
        };
        let keys: Vec<_> = keys.iter().map(|key| self.excerpt(*key)).collect();
        let keys_are_shown =
            keys.iter().all(|key| call.parts.contains(&StepPart::Value(key.clone())));
        if let Some(result) = result {
            call.append([StepPart::text(": "), StepPart::Result(result)]);
        }
        let unshifted = tests.into_iter().find_map(|test| shifted_from(test, None));
        let unshifted = unshifted.map(|heading| self.excerpt(heading));
        if !keys_are_shown || unshifted.is_some() {
            let keys: Vec<_> =
                keys.iter().map(|key| if key == "_" { "any" } else { key }).collect();
            let prefix = if self.function.kind == FunctionKind::Table { "for " } else { "" };
            let shift = unshifted.map(|heading| format!(", shifted from {heading}"));
            let keys = format!("{prefix}{}{}", keys.join(" | "), shift.unwrap_or_default());
            call.append([StepPart::text(" "), StepPart::Aside(keys)]);
        }
        (call.kind, call.span) = (StepKind::Row, row.span());
        call.house_rule = self.house_rule_at(row.span());
    }

    /// Explains the selected cell's expression, if it is not trivial.
    pub fn explain_cell(self, run: &Node, steps: &mut Steps) {
        if let Some((row, _)) = run.selected_arm(&mut Vec::new())
            && row.core().origin() != Origin::NotAllowed
        {
            self.explain(row, Sink::Result, steps);
        }
    }

    pub fn explain_modifiers(self, node: &Node, steps: &mut Steps) {
        match (node.kind(), &node.children[..]) {
            (Some(Tagged(SourceTag::Modifier { label, operation, line, .. }, _)), [amount]) => {
                steps.extend(self.explain_modifier(label, *operation, amount, *line));
            }
            (Some(Tagged(SourceTag::Cap { line }, _)), [clamp]) => {
                self.explain_modifiers(clamp, steps);
                steps.extend(self.explain_cap(clamp, *line));
            }
            // A line's condition is explained only if it throws dice.
            _ if node.is_dice()
                || node.is_decision()
                || node.as_call().is_some()
                || node.iterations > 0 =>
            {
                if node.throw_count > 0 {
                    self.explain_nested(node, steps);
                }
            }
            (_, all) => with_stack(|| all.iter().for_each(|x| self.explain_modifiers(x, steps))),
        }
    }

    /// `-4 disorder point (2 × -2)`, unless it made no difference.
    fn explain_modifier(
        self,
        label: &str,
        operation: ModifierOperation,
        amount: &Node,
        line: Span,
    ) -> Option<ExplanationStep> {
        let is_neutral = amount.value == Some(operation.identity());
        if is_neutral && amount.throw_count == 0 && !self.is_cancelled(amount) {
            return None;
        }
        let total = amount.value.as_ref().map_or("?".into(), |x| format_adjustment(operation, x));
        let parts = vec![StepPart::Value(total), StepPart::Text(format!(" {label}"))];
        let mut step = self.attributed(StepKind::Modifier, parts, line);
        if let Some(ExprKind::Op(Op::Multiply, _)) = amount.kind()
            && let [Node { value: Some(times), .. }, Node { value: Some(each), .. }] =
                &amount.children[..]
            && *times != Value::Int(1)
            && operation != ModifierOperation::Multiply
        {
            let (times, each) = (Type::Number.show(times), format_adjustment(operation, each));
            step.append([StepPart::text(" "), StepPart::Aside(format!("{times} × {each}"))]);
        }
        self.explain_nested(amount, &mut step.steps);
        step.steps.retain(|x| amount.throw_count > 0 || x.is_informative());
        Some(step)
    }

    /// Whether a house rule has neutralised the line, which should still be shown.
    fn is_cancelled(self, amount: &Node) -> bool {
        amount.is_constant() && self.house_rule_at(amount.span()).is_some()
    }

    /// `cap -2..2: -3 becomes -2`, unless it made no difference.
    fn explain_cap(self, clamp: &Node, line: Span) -> Option<ExplanationStep> {
        let (total, capped) = (clamp.children.first()?.value.as_ref()?, clamp.value.as_ref()?);
        let text = format!("{}: {} becomes ", self.excerpt(line), format_signed(total));
        let parts = vec![StepPart::Text(text), StepPart::Value(format_signed(capped))];
        (total != capped).then(|| self.attributed(StepKind::Modifier, parts, line))
    }
}

/// The column that a table's odds were rounded down to, if a shift moved them off it. `reached` is
/// the position after the shift, once the search has passed the clamp that gives it.
fn shifted_from<'n>(node: &'n Node, reached: Option<&'n Value>) -> Option<Span> {
    let reached = match node.kind() {
        Some(Tagged(SourceTag::OddsColumn { heading }, _)) => {
            return (reached? != node.value.as_ref()?).then_some(*heading);
        }
        Some(ExprKind::Op(Op::Clamp, _)) => node.value.as_ref(),
        _ if node.as_call().is_some() => return None,
        _ => reached,
    };
    with_stack(|| node.children.iter().find_map(|child| shifted_from(child, reached)))
}

pub fn format_adjustment(operation: ModifierOperation, amount: &Value) -> String {
    let number = Type::Number.show(amount);
    match (operation, number.strip_prefix('-')) {
        (ModifierOperation::Add, _) => format_signed(amount),
        (ModifierOperation::Subtract, Some(magnitude)) => format!("+{magnitude}"),
        (ModifierOperation::Subtract, None) => format!("-{number}"),
        (ModifierOperation::Multiply, _) => format!("×{number}"),
    }
}
