//! Modifier lists: a running total, changed line by line.

use rustc_hash::FxHashMap;

use super::operators::build_arithmetic;
use super::{BodyChecker, Expected, ValueInfo};
use crate::check::ast_queries::strip_brackets;
use crate::check::coverage::narrowest_type;
use crate::check::ir_builders::{assign, constant_value, int, sequence, tagged, when};
use crate::check::messages::{error, inverted_bounds};
use crate::check::types::join;
use crate::program::{
    Bounds, Expr, ExprKind, LocalId, ModifierOperation, Op, Origin, SourceTag, Type,
};
use crate::source::{Diagnostic, Fix, Severity, Span, help};
use crate::syntax::tree::{self, Expr as Ast, Modifier, ModifierKind, ModifierLine};

/// The accumulator, and its flow-sensitive type at the current line.
struct RunningTotal {
    local: LocalId,
    current_type: Type,
}

impl<'a> BodyChecker<'_, 'a> {
    pub fn lower_modifiers(&mut self, lines: &'a [ModifierLine]) -> Expr {
        let span = self.spec.span;
        self.check_duplicate_labels(lines);
        let zero = Type::Int(Bounds::new(0, 0));
        let mut total =
            RunningTotal { local: self.new_temporary(zero.clone(), span), current_type: zero };
        let mut statements = vec![assign(total.local, int(0, span), span)];
        for (at, ModifierLine { kind, span, .. }) in lines.iter().enumerate() {
            if self.definitions.omitted_modifier == Some(*span) {
                continue;
            }
            statements.push(self.in_value_context("a modifier", |this| match kind {
                ModifierKind::Line(line) => this.lower_modifier(line, at == 0, &mut total, *span),
                ModifierKind::Cap(range) => this.lower_cap(range, &mut total, *span),
                ModifierKind::Error => this.error_expr(*span),
            }));
        }
        sequence(statements, total.read(span), span)
    }

    fn check_duplicate_labels(&mut self, lines: &[ModifierLine]) {
        let mut seen = FxHashMap::default();
        for line in lines {
            let ModifierKind::Line(line) = &line.kind else { continue };
            let tree::Name { text, span } = &line.label;
            if let Some(first) = seen.insert(text, *span) {
                let message = format!("two lines are labelled \"{text}\"");
                let diagnostic = error("duplicate-label", message, *span, "this is the second")
                    .label(first, "this is the first")
                    .help(
                        "Word one differently: explanations and house rules know a line by \
                         its label.",
                    );
                // The library may have gained its line since the house rule was written.
                let is_harmless = self.scope().library_base() == Some(first.file);
                let severity = if is_harmless { Severity::Warning } else { Severity::Error };
                self.report(Diagnostic { severity, ..diagnostic });
            }
        }
    }

    fn lower_modifier(
        &mut self,
        line: &'a Modifier,
        is_first: bool,
        total: &mut RunningTotal,
        span: Span,
    ) -> Expr {
        let Modifier { operation, label, .. } = line;
        let multiplies = *operation == ModifierOperation::Multiply;
        if multiplies && is_first {
            let message = "the total starts at 0, so multiplying it first does nothing";
            let help = "Move this line below those that it multiplies.";
            self.report(error("bad-modifier", message, span, "this is the first line").help(help));
        }
        let condition = line.condition.as_ref().map(|condition| self.lower_condition(condition));
        let times = line.per.as_ref().map(|per| self.lower_per(per, line, multiplies));
        let mut amount = self.lower_expr_as(&line.amount, &Type::Number, "a modifier");
        if let Some(times) = times {
            let amount_span = amount.span;
            amount = build_arithmetic(Op::Multiply, vec![times, amount], amount_span);
            if constant_value(&amount).is_none() {
                amount.origin = Origin::Per;
            }
        }
        let is_base = is_first
            && *operation == ModifierOperation::Add
            && condition.is_none()
            && !matches!(amount.kind, ExprKind::Op(Op::Multiply, _));
        let label = label.text.clone();
        let tag = SourceTag::Modifier { label, operation: *operation, line: span, is_base };
        let before = total.current_type.clone();
        let changed =
            build_arithmetic(operation.to_op(), vec![total.read(span), tagged(tag, amount)], span);
        let step = self.set_total(total, changed);
        let Some(condition) = condition else { return step };
        total.current_type = join(&before, &total.current_type).unwrap_or(Type::Number);
        when(condition, step, span)
    }

    fn lower_per(&mut self, per: &'a Ast, line: &Modifier, multiplies: bool) -> Expr {
        let times = self.lower_expr(per, Expected::Any);
        let (message, help) = match times.ty {
            _ if multiplies => {
                ("a line that multiplies cannot have `per`", "Multiply once, with `if`.".into())
            }
            Type::Bool => {
                let start = self.surroundings(per.span).0.len().saturating_sub("per".len());
                let fix = Fix::replace(
                    Span { start: start as u32, ..per.span },
                    format!("if {}", self.snippet(per.span)),
                );
                (
                    "`per` needs a number of times",
                    help!("Write {}.", fix.only_if(line.condition.is_none())),
                )
            }
            _ => return self.coerce(times, &Type::INT, "what follows `per`"),
        };
        self.emit_error(error("bad-modifier", message, per.span, "this follows `per`").help(help))
    }

    fn lower_cap(&mut self, range: &'a Ast, total: &mut RunningTotal, span: Span) -> Expr {
        let (low, high) = match &strip_brackets(range).kind {
            tree::ExprKind::Range(low, high) => (low.as_deref(), high.as_deref()),
            tree::ExprKind::OrMore(low) => (Some(&**low), None),
            _ => return self.error_expr(span),
        };
        let [low, high] = [(low, i64::MIN), (high, i64::MAX)].map(|(end, open)| match end {
            Some(end) => self.lower_expr_as(end, &Type::Number, "each end of a cap"),
            None => int(open, range.span),
        });
        if let (Some(lowest), Some(highest)) = (constant_value(&low), constant_value(&high))
            && lowest > highest
        {
            let [low, high] = [low.span, high.span].map(|end| self.snippet(end));
            return self.emit_error(inverted_bounds(low, high, "cap ", range.span));
        }
        let clamped = build_arithmetic(Op::Clamp, vec![total.read(span), low, high], span);
        self.set_total(total, tagged(SourceTag::Cap { line: span }, clamped))
    }

    fn set_total(&mut self, total: &mut RunningTotal, value: Expr) -> Expr {
        total.current_type = narrowest_type(&value);
        let info = &mut self.locals[total.local.0].info;
        *info = ValueInfo::from_type(join(&info.ty, &total.current_type).unwrap_or(Type::Number));
        let span = value.span;
        assign(total.local, value, span)
    }
}

impl RunningTotal {
    fn read(&self, span: Span) -> Expr {
        Expr::new(ExprKind::Local(self.local), self.current_type.clone(), span)
    }
}
