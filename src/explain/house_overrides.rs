//! Lists, once each, the overridden constants, cells and defaults that a roll read.

use std::collections::BTreeMap;

use super::Explainer;
use super::formatting::format_value;
use super::step::{ExplanationStep, StepKind, StepPart};
use crate::eval::trace::{TraceEvent, TraceNode};
use crate::program::{ExprKind, Function, HouseOverride, Op};
use crate::source::{Span, with_stack};

impl Explainer<'_> {
    /// `militia.grade = 2`, in order of definition.
    pub(super) fn explain_house_overrides(self, run: &TraceNode) -> Vec<ExplanationStep> {
        let mut read = BTreeMap::new();
        collect_overrides(run, self.function, &mut read);
        let steps = read.into_values().map(
            |HouseOverride { name, value, ty, defined_at: given_at, .. }| {
                let parts = vec![
                    StepPart::Text(format!("{name} = ")),
                    StepPart::Value(format_value(value, ty)),
                ];
                let house_rule = self.house_rule_at(*given_at);
                ExplanationStep {
                    house_rule,
                    ..ExplanationStep::new(StepKind::Line, parts, *given_at)
                }
            },
        );
        steps.collect()
    }
}

fn collect_overrides<'p>(
    node: &TraceNode<'p>,
    function: &'p Function,
    read: &mut BTreeMap<Span, &'p HouseOverride>,
) {
    let function = if let TraceEvent::Body(callee) = node.event { callee } else { function };
    read.extend(
        overrides_read_by(node, function).into_iter().map(|value| (value.defined_at, value)),
    );
    with_stack(|| node.children.iter().for_each(|part| collect_overrides(part, function, read)));
}

fn overrides_read_by<'p>(node: &TraceNode, function: &'p Function) -> Vec<&'p HouseOverride> {
    let Some(expr) = node.expr() else { return Vec::new() };
    let observed = match (&expr.kind, &node.children[..]) {
        // A list of modifiers starts from a 0 whose span is the whole list.
        (ExprKind::Constant(_), _) if expr.span != function.span => &None,
        (ExprKind::Op(Op::Attribute(_), _), [word]) => &word.value,
        (ExprKind::Op(Op::Field(_), _), _) => &node.value,
        _ => return Vec::new(),
    };
    // A constant may have been folded from several others.
    let is_read = |value: &&HouseOverride| {
        value.only_if == *observed && (observed.is_none() || value.read_at == expr.span)
    };
    let start = Span { end: expr.span.start, ..expr.span };
    let first = function.house_overrides.partition_point(|value| value.read_at < start);
    let later = function.house_overrides[first..].iter();
    later.take_while(|value| expr.span.contains(value.read_at)).filter(is_read).collect()
}
