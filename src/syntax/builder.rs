//! Builds expressions and types for the grammar's actions, and limits their depth.
//!
//! Invariant: no tree deeper than the limit on nesting is ever built, so that later stages can
//! clone and drop one safely.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use super::context::{FatalError, ParseContext, nesting_too_deep};
use super::docs::DocComments;
use super::hints;
use super::recovery::{LineKind, SkippedLine};
use super::token::{Token, TokenKind};
use super::tree::*;
use crate::source::{Diagnostic, Fix, Span, help, limits};

/// A range of token indices.
pub type TokenRange = Range<usize>;

pub struct Builder<'a> {
    pub(super) context: &'a ParseContext<'a>,
    pub(super) tokens: &'a [Token],
    pub(super) docs: DocComments<'a>,
    pub(super) tree: File,
    pub(super) skipped_lines: Vec<(SkippedLine, LineKind)>,
    /// Includes the skipped lines that are not reported.
    pub(super) skipped_count: usize,
    /// The start and depth of each tree that has no parent yet, from left to right.
    depths: Vec<(u32, usize)>,
}

impl<'a> Builder<'a> {
    pub fn new(context: &'a ParseContext, tokens: &'a [Token], comments: &'a [Token]) -> Self {
        let (docs, doc) = DocComments::new(context, tokens, comments);
        let notes = docs.notes(comments);
        let tree = File { doc, notes, docs: docs.anchored_docs(), ..File::default() };
        let (skipped_lines, depths) = Default::default();
        Self { context, tokens, docs, tree, skipped_lines, skipped_count: 0, depths }
    }

    pub fn span(&self, range: TokenRange) -> Span {
        let last = range.end.saturating_sub(1).max(range.start);
        match (self.tokens.get(range.start), self.tokens.get(last)) {
            (Some(first), Some(last)) => first.span.to(last.span),
            _ => self.context.span(self.context.text.len()..self.context.text.len()),
        }
    }

    pub fn expr(&mut self, span: Span, kind: ExprKind) -> Result<Expr, FatalError> {
        self.check_depth(span).map(|()| Expr { kind, span })
    }

    pub fn ty(&mut self, range: TokenRange, kind: TypeKind) -> Result<Type, FatalError> {
        let span = self.span(range);
        self.check_depth(span).map(|()| Type { kind, span })
    }

    /// Trees are built from the leaves up, so those that start within `span` are its children.
    fn check_depth(&mut self, span: Span) -> Result<(), FatalError> {
        let mut depth = 0;
        while let Some((_, child)) = self.depths.pop_if(|(start, _)| *start >= span.start) {
            depth = depth.max(child + 1);
        }
        self.depths.push((span.start, depth));
        if depth > limits::NESTING.max {
            let first = self.tokens.partition_point(|token| token.span.end <= span.start);
            return Err(nesting_too_deep(self.span(first..first + 1)));
        }
        Ok(())
    }

    pub fn name(&self, index: usize) -> Name {
        self.name_at(self.tokens[index].span)
    }

    pub fn name_at(&self, span: Span) -> Name {
        let text = self.context.slice(span);
        Name { text: if text.is_ascii() { text.to_owned() } else { text.nfc().collect() }, span }
    }

    /// `a.b.c`
    pub fn path(&mut self, names: Vec<Name>) -> Result<Expr, FatalError> {
        let mut path: Option<Expr> = None;
        for name in names {
            path = Some(match path {
                None => self.expr(name.span, ExprKind::Name(name.text))?,
                Some(base) => {
                    self.expr(base.span.to(name.span), ExprKind::Field(base.into(), name))?
                }
            });
        }
        Ok(path.unwrap_or(Expr { kind: ExprKind::Error, span: self.span(0..0) }))
    }

    pub fn assignment(
        &self,
        target: Expr,
        operator: Option<BinaryOperator>,
        value: Expr,
    ) -> ExprKind {
        let kind = match target.kind {
            ExprKind::Bool(value) => TokenKind::Bool(value),
            ExprKind::Dice { count: None, .. } => TokenKind::Die,
            _ => return ExprKind::Assign { target: target.into(), operator, value: value.into() },
        };
        self.context
            .report(hints::reserved_word_error(self.context, Token { kind, span: target.span }));
        ExprKind::Error
    }

    /// An error node if any arm failed to parse, which avoids false exhaustiveness errors.
    /// `at` is the index of the `{`.
    pub fn match_expr(&self, subjects: Vec<Expr>, at: usize, arms: Vec<Option<Arm>>) -> ExprKind {
        if arms.is_empty() {
            self.context.report(
                Diagnostic::error("empty-body", "this `match` has no arms")
                    .label(self.span(at..at + 2), "nothing to choose from")
                    .help("Add a line for each case, such as `6 => hit` and `_ => miss`."),
            );
            return ExprKind::Error;
        }
        let arms: Option<Vec<Arm>> = arms.into_iter().collect();
        let header_end = self.span(at - 1..at).end;
        arms.map_or(ExprKind::Error, |arms| ExprKind::Match { subjects, arms, header_end })
    }

    /// Rejects `a < b < c`.
    pub fn chained_comparison(&self, first: Expr, op: ComparisonOperator, last: Expr) -> ExprKind {
        if let ExprKind::Binary(low, BinaryOperator::Compare(earlier), middle) = &first.kind {
            let [low, value, high] =
                [low, middle, &last].map(|part| self.context.excerpt(part.span));
            let (earlier, later) = (earlier.symbol(), op.symbol());
            let both =
                |middle: &str| format!("{low} {earlier} {middle} and {middle} {later} {high}");
            // Written twice, anything but a name might be rolled twice.
            let named = both("score");
            let help = match middle.kind {
                ExprKind::Name(_) => {
                    help!("Write {}.", Fix::replace(first.span.to(last.span), both(&value)))
                }
                _ => help!("Name it first, as in `score = {value}`, then write `{named}`."),
            };
            let error = Diagnostic::error("chained-comparison", "comparisons cannot be chained")
                .label(first.span.to(last.span), "two comparisons in a row");
            self.context.report(error.help(help));
        }
        ExprKind::Error
    }
}

pub fn binary(left: Expr, operator: BinaryOperator, right: Expr) -> ExprKind {
    ExprKind::Binary(Box::new(left), operator, Box::new(right))
}

pub fn decision(player: Expr, label: Name, options: Option<Expr>, habit: Option<Expr>) -> ExprKind {
    ExprKind::Decision(Box::new(Decision { player, label, options, habit }))
}

pub fn range(low: Option<Expr>, high: Option<Expr>) -> ExprKind {
    ExprKind::Range(low.map(Box::new), high.map(Box::new))
}

/// `2 to 4`. Rulebooks count away from zero, as in `-2 to -4`, so either end may come first.
pub fn unordered_range(from: Expr, to: Expr) -> ExprKind {
    match (integer_literal(&from), integer_literal(&to)) {
        (Some(first), Some(second)) if first > second => range(Some(to), Some(from)),
        _ => range(Some(from), Some(to)),
    }
}

pub fn integer_literal(expr: &Expr) -> Option<i64> {
    match &expr.kind {
        ExprKind::Int(value) => Some(*value),
        ExprKind::Unary(UnaryOperator::Plus, operand) => integer_literal(operand),
        ExprKind::Unary(UnaryOperator::Minus, operand) => Some(-integer_literal(operand)?),
        _ => None,
    }
}
