//! Lists, once each, the overridden constants, cells and defaults that a roll read.

use std::collections::BTreeMap;

use super::Explainer;
use super::formatting::format_value;
use super::step::{StepKind, StepPart, Steps};
use crate::eval::trace::{Event, Node};
use crate::program::{ExprKind, Function, HouseOverride, Op};
use crate::source::{Span, with_stack};

/// By where each is defined.
type Overrides<'p> = BTreeMap<Span, &'p HouseOverride>;

impl Explainer<'_> {
    /// `militia.grade = 2`, in order of definition.
    pub fn explain_house_overrides(self, run: &Node) -> Steps {
        let mut read = BTreeMap::new();
        collect_overrides(run, self.function, &mut read);
        let steps = read.into_values().map(|read| {
            let value = StepPart::Value(format_value(&read.value, &read.ty));
            let parts = vec![StepPart::Text(format!("{} = ", read.name)), value];
            self.attributed(StepKind::Line, parts, read.defined_at)
        });
        steps.collect()
    }
}

fn collect_overrides<'p>(node: &Node<'p>, function: &'p Function, read: &mut Overrides<'p>) {
    let function = if let Event::Body(callee) = node.event { callee } else { function };
    read.extend(overrides_read_by(node, function).into_iter().map(|x| (x.defined_at, x)));
    with_stack(|| node.children.iter().for_each(|part| collect_overrides(part, function, read)));
}

fn overrides_read_by<'p>(node: &Node, function: &'p Function) -> Vec<&'p HouseOverride> {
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
