//! Explains statements, with a step for each one executed.

use super::Explainer;
use super::formatting::{
    append_parts, format_scalar, format_value, is_scalar, result_parts, to_single_line,
};
use super::loops::IterationLabel;
use super::step::{ExplanationStep, StepPart};
use crate::eval::trace::TraceNode;
use crate::program::{ExprKind, Op, Origin, Type, Value};
use crate::source::{Span, with_stack};

/// Where the value being explained goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Destination<'a> {
    Statement,
    /// Out of the rule, whose caller shows it.
    Result,
    /// Into a pool or a list.
    Item,
    /// Into the name or field with this text.
    Assign(&'a str),
    /// As `Assign`, for a pool variable that is later summed.
    AssignTotal(&'a str),
}

impl Explainer<'_> {
    pub(super) fn explain(
        self,
        node: &TraceNode,
        dest: Destination,
        steps: &mut Vec<ExplanationStep>,
    ) {
        with_stack(|| self.explain_node(node, dest, steps));
    }

    fn explain_node(self, node: &TraceNode, dest: Destination, steps: &mut Vec<ExplanationStep>) {
        let core = node.core();
        let Some(kind) = core.kind() else { return };
        match (kind, &core.children[..]) {
            _ if let Origin::Match { header } = core.origin() => {
                self.explain_match(core, header, dest, steps)
            }
            _ if core.is_assignment() => self.explain_assignment(core, steps),
            // A comprehension's filter is an `If` with no value.
            (ExprKind::If { .. }, _) if core.is_compound() || core.is_statement() => {
                self.explain_if(core, dest, steps);
            }
            (ExprKind::Block(lines), executed) if core.is_compound() => {
                for (number, line) in (1..).zip(executed) {
                    let dest = if number == lines.len() { dest } else { Destination::Statement };
                    self.explain(line, dest, steps);
                }
            }
            (ExprKind::For { .. } | ExprKind::While { .. } | ExprKind::Repeat { .. }, _) => {
                let label = if dest == Destination::Item {
                    IterationLabel::Items
                } else {
                    IterationLabel::Rounds
                };
                self.explain_loop(core, label, steps);
            }
            // A trivial return value gets no step, which would hide the early return.
            (ExprKind::Return(_), [value])
                if value.is_passthrough() && format_scalar(value).is_some() =>
            {
                steps.push(self.quote(core.span(), [value]).into_step());
            }
            (ExprKind::Return(_), [value]) => self.explain(value, Destination::Result, steps),
            (ExprKind::Yield(_), [item]) => self.explain(item, Destination::Item, steps),
            (ExprKind::Fail(..), _) => steps.push(self.explain_fail(core)),
            _ if core.is_statement() => self.explain_nested(core, steps),
            _ if dest == Destination::Result && core.is_passthrough() => {}
            (ExprKind::Op(Op::MakeRecord, _), _) if dest == Destination::Result => {
                self.explain_fields(core, steps);
            }
            _ => steps.push(self.explain_expr(node, dest)),
        }
    }

    /// An expression and its value.
    pub(super) fn explain_expr(self, node: &TraceNode, dest: Destination) -> ExplanationStep {
        let core = node.core();
        let step = match dest {
            Destination::Assign(_) | Destination::AssignTotal(_) if core.is_access() => {
                self.quote(core.span(), [core]).into_step()
            }
            _ => self.explain_call(core).unwrap_or_else(|| {
                // `not shaken (yes): no` would say it twice.
                let root = match (core.kind(), &core.children[..]) {
                    (Some(ExprKind::Op(Op::Not, _)), [flag]) if flag.is_access() => flag,
                    _ => core,
                };
                let mut step = self.quote_root(core.span(), [core], root).into_step();
                append_result(&mut step, node, dest);
                step
            }),
        };
        match dest {
            Destination::Assign(target) | Destination::AssignTotal(target) => {
                with_prefix(&format!("{target} = "), step)
            }
            _ => step,
        }
    }

    /// `if atk (9) > def (7): yes`
    pub(super) fn explain_condition(self, keyword: &str, node: &TraceNode) -> ExplanationStep {
        with_prefix(&format!("{keyword} "), self.explain_expr(node, Destination::Statement))
    }

    /// A `fail`, with its `{name}`s filled in.
    fn explain_fail(self, fail: &TraceNode) -> ExplanationStep {
        let mut line = self.quote(fail.span(), []);
        for name in &fail.children {
            let (before, after) = (line.text_before(name.span()), line.text_after(name.span()));
            if let (Some(open), Some(close)) = (before.rfind('{'), after.find('}'))
                && let (Some(value), Some(expr)) = (&name.value, name.expr())
            {
                let (start, end) = (fail.span().start + open as u32, expr.span.end + close as u32);
                let braces = Span { start, end: end + 1, ..expr.span };
                line.replace(braces, vec![StepPart::Value(format_value(value, &expr.ty))]);
            }
        }
        line.into_step()
    }

    /// A step for each field of a returned record that is computed here.
    fn explain_fields(self, record: &TraceNode, steps: &mut Vec<ExplanationStep>) {
        let Some(Type::Record(ty)) = record.expr().map(|expr| &expr.ty) else { return };
        for (field, value) in ty.fields.iter().zip(&record.children) {
            if !value.is_passthrough() {
                self.explain(value, Destination::Assign(&field.name), steps);
            }
        }
    }

    fn explain_assignment(self, node: &TraceNode, steps: &mut Vec<ExplanationStep>) {
        let (temporaries, assign) = node.split_temporaries();
        let (Some((value, indexes)), Origin::Assign { target, is_compound }) =
            (assign.children.split_last(), assign.origin())
        else {
            return self.explain_nested(node, steps);
        };
        let parts = temporaries.iter().chain(&assign.children);
        if is_compound {
            let mut step = self.quote_after(target, assign.span(), parts).into_step();
            if let (Some(total), Some(expr)) = (&value.value, value.expr()) {
                let total = StepPart::Result(format_value(total, &expr.ty));
                append_parts(&mut step.parts, [StepPart::text(", making "), total]);
            }
            steps.push(step);
        } else if indexes.is_empty() {
            let dest = match assign.kind() {
                Some(ExprKind::Assign { local, .. })
                    if self.taint.is_some_and(|taint| taint.is_summed(*local)) =>
                {
                    Destination::AssignTotal
                }
                _ => Destination::Assign,
            };
            self.explain(value, dest(&to_single_line(self.sources.text(target))), steps);
        } else {
            let mut step = self.quote_root(assign.span(), parts, value.core()).into_step();
            append_result(&mut step, value, Destination::Statement);
            steps.push(step);
        }
    }
}

/// Appends the value to a line, unless its text shows it already.
fn append_result(step: &mut ExplanationStep, node: &TraceNode, dest: Destination) {
    let (core, Some(value), Some(expr)) = (node.core(), &node.value, node.expr()) else {
        return;
    };
    let is_shown_pool = matches!(expr.ty, Type::Pool(_))
        && !matches!(dest, Destination::Result | Destination::AssignTotal(_));
    let is_shown = match core.kind() {
        Some(ExprKind::Draw { .. }) => true,
        Some(ExprKind::Roll(_) | ExprKind::Of { .. }) => is_shown_pool || core.throws.len() == 1,
        Some(ExprKind::Constant(_)) => !is_scalar(value),
        // A mechanism's `+ 0` is left out, which may leave a lone die.
        Some(ExprKind::Op(Op::Add, _)) => {
            let is_lone_die = |first: &TraceNode| first.core().throws.len() == 1;
            core.throw_count == 1
                && core.children.first().is_some_and(is_lone_die)
                && matches!(step.parts.last(), Some(StepPart::Dice(_)))
        }
        Some(ExprKind::Op(Op::MakeRecord | Op::WithField(_), _) | ExprKind::Block(_)) => {
            matches!(value, Value::Record(_))
        }
        _ => core.is_selection() && is_shown_pool,
    };
    if !is_shown && step.parts != [StepPart::Text(format_value(value, &expr.ty))] {
        append_parts(&mut step.parts, result_parts(value, &expr.ty));
    }
}

fn with_prefix(prefix: &str, mut step: ExplanationStep) -> ExplanationStep {
    let rest = std::mem::replace(&mut step.parts, vec![StepPart::text(prefix)]);
    append_parts(&mut step.parts, rest);
    step
}
