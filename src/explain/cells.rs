//! Explains a read of a column with dice: `flamer.attacks: D6 [4] + 1 = 5`.

use super::Explainer;
use super::formatting::result_parts;
use super::interpolation::Interpolator;
use super::statements::Sink;
use super::step::{ExplanationStep, StepKind, StepPart};
use crate::eval::trace::Node;
use crate::program::{FunctionKind, Type, Value};
use crate::source::with_stack;

impl Explainer<'_> {
    /// The cell and what it gave, or `None` if `read` is something else.
    pub fn explain_column_read(self, read: &Node) -> Option<ExplanationStep> {
        let ([lookup], column, run) = read.as_call()? else { return None };
        if column.kind != FunctionKind::Column {
            return None;
        }
        let (mut rolls, mut steps) = (Vec::new(), Vec::new());
        collect_calls(run, &mut rolls);
        for (_, function, run) in rolls.iter().filter_map(|call| call.as_call()) {
            let explainer = Explainer { function, depth: self.depth + 1, taint: None, ..self };
            run.children.iter().for_each(|cell| explainer.explain(cell, Sink::Result, &mut steps));
        }
        let path = self.access_path(lookup);
        let mut step = match &steps[..] {
            [_] if !matches!(column.result_type, Type::Record(_)) => {
                steps.remove(0).with_prefix(&format!("{path}: "))
            }
            _ => {
                let mut step =
                    ExplanationStep::new(StepKind::Line, vec![StepPart::Text(path)], read.span());
                step.append(run.value.iter().flat_map(|x| result_parts(x, &column.result_type)));
                step.with_children(steps)
            }
        };
        // A pool's total, where the column is not one of pools.
        if let ([roll], Some(total)) = (&rolls[..], &run.value)
            && roll.value != run.value
            && !matches!(total, Value::Record(_))
            && roll.throw_count > 1
            && !matches!(step.parts.last(), Some(StepPart::Result(_)))
        {
            step.append(result_parts(total, &column.result_type));
        }
        if let Some(roll) = rolls.first() {
            (step.kind, step.house_rule) = (StepKind::Row, self.house_rule_at(roll.span()));
        }
        let mut before = Vec::new();
        self.explain_nested(lookup, &mut before);
        step.steps.splice(..0, before);
        Some(step)
    }
}

impl Interpolator<'_> {
    /// Shows `weapon.attacks` as `flamer.attacks (5)`, with a step for any dice.
    pub fn interpolate_column_read(&mut self, read: &Node, with_value: bool) {
        let (explainer, Some(lookup)) = (self.explainer, read.children.first()) else { return };
        self.line.replace(read.span(), vec![StepPart::Text(explainer.access_path(lookup))]);
        if with_value {
            self.annotate_value(read);
        }
        let step = explainer.explain_column_read(read);
        self.line.details.extend(step.filter(ExplanationStep::is_informative));
    }
}

fn collect_calls<'n, 'p>(node: &'n Node<'p>, calls: &mut Vec<&'n Node<'p>>) {
    match node.as_call() {
        Some(_) => calls.push(node),
        None => with_stack(|| node.children.iter().for_each(|x| collect_calls(x, calls))),
    }
}
