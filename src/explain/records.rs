//! Explains a record that a rule returned: in full, field by field, or as an update.

use std::iter::successors;

use super::formatting::format_value;
use super::step::{ExplanationStep, StepKind, StepPart, Steps};
use crate::eval::trace::Node;
use crate::program::{Type, Value};

/// A record with more fields than this is shown as an update of one of the arguments.
const MAX_FIELDS_LISTED: usize = 4;

/// Appends a call's record to its `steps`, or to its own `line` if there are none.
pub fn append_record(record: &Value, call: &Node, line: &mut ExplanationStep, steps: &mut Steps) {
    let Some(ty @ Type::Record(fields)) = call.expr().map(|expr| &expr.ty) else { return };
    let step = |parts| ExplanationStep::new(StepKind::Line, parts, line.span);
    let labelled =
        |prefix: String, text| step(vec![StepPart::Text(prefix), StepPart::Result(text)]);
    let update = format_as_update(record, ty, call);
    let is_nested =
        update.is_none() && record.items().iter().any(|x| matches!(x, Value::Record(_)));
    let text = update.unwrap_or_else(|| format_value(record, ty));
    if steps.is_empty() {
        return line.append([StepPart::text(" = "), StepPart::Result(text)]);
    }
    let result_step = if is_nested {
        let each = fields.fields.iter().zip(record.items());
        let lines = each
            .map(|(field, x)| labelled(format!("{}: ", field.name), format_value(x, &field.ty)));
        step(vec![StepPart::text("giving")]).with_children(lines.collect())
    } else {
        labelled("giving ".into(), text)
    };
    // Avoid repeating a record that the rule only forwarded from its last call.
    if !successors(steps.last(), |x| x.steps.last()).any(|x| x.has_same_content(&result_step)) {
        steps.push(result_step);
    }
}

/// `unit with (figures: 6)`, if the call's only argument of the record's type was `unit`.
fn format_as_update(record: &Value, ty: &Type, call: &Node) -> Option<String> {
    let (Type::Record(fields), (arguments, ..)) = (ty, call.as_call()?) else { return None };
    let has_same_type =
        |(_, argument): &(usize, &Node)| argument.expr().is_some_and(|x| x.ty == *ty);
    let candidates: Vec<_> = arguments.iter().enumerate().filter(has_same_type).collect();
    let ([(index, original)], true) = (&candidates[..], fields.fields.len() > MAX_FIELDS_LISTED)
    else {
        return None;
    };
    let (name, before) = (call.parameter_name(*index)?, original.value.as_ref()?.items());
    let changes: Vec<_> = (fields.fields.iter().zip(before).zip(record.items()))
        .filter(|((_, old), new)| old != new)
        .map(|((field, _), new)| format!("{}: {}", field.name, format_value(new, &field.ty)))
        .collect();
    Some(match changes.is_empty() {
        true => format!("{name} unchanged"),
        false => format!("{name} with ({})", changes.join(", ")),
    })
}
