//! First-match rows, shared by tables, ladders and `match`, lowered to one flat conditional.

use super::BodyChecker;
use crate::check::coverage::{CaseMatrix, CaseRow, KeyColumn, check_cases, narrowest_type};
use crate::check::ir_builders::{all, any, choose, constant_pattern, pattern_op, tagged};
use crate::program::{
    Expr, ExprKind, MessagePart, Pattern, PatternOp, PatternTest, SourceTag, Type, UNREACHABLE,
};
use crate::source::{Diagnostic, Span};

/// The left-hand side of an arm, a row, a grid's cell or a rung.
pub struct RowKeys {
    /// Each alternative has a pattern for every subject.
    pub alternatives: Vec<Vec<Pattern<Expr>>>,
    pub guard: Option<Expr>,
    /// The source that an explanation shows.
    pub display_spans: Vec<Span>,
    pub span: Span,
    /// In a grid, the heading of the cell's column.
    pub column: Option<Span>,
}

impl RowKeys {
    pub fn new(patterns: Vec<Pattern<Expr>>, display_spans: Vec<Span>, span: Span) -> Self {
        Self { alternatives: vec![patterns], guard: None, display_spans, span, column: None }
    }

    fn operands(&self) -> impl Iterator<Item = &Expr> {
        self.alternatives.iter().flatten().flat_map(Pattern::operands)
    }

    /// Whether what this matches is known at compile time.
    pub fn is_constant(&self) -> bool {
        self.guard.is_none() && self.operands().all(|x| matches!(x.kind, ExprKind::Constant(_)))
    }

    fn into_condition(self, subjects: &[Expr]) -> Expr {
        let span = self.span;
        let cases = self.alternatives.into_iter().map(|patterns| {
            let each = subjects.iter().zip(patterns);
            let refutable =
                each.filter(|(_, pattern)| !matches!(pattern.0[..], [PatternTest::Wildcard]));
            let tests = refutable
                .map(|(x, p)| pattern_op(PatternOp::Matches, x.clone(), p, Type::Bool, span));
            all(tests.collect(), span)
        });
        let matches = any(cases.collect(), span);
        all([matches].into_iter().chain(self.guard).collect(), span)
    }
}

impl BodyChecker<'_, '_> {
    /// Reports missing cases and unreachable rows. `tested` are the values that the rows test.
    pub fn check_rows(
        &mut self,
        name: Option<&str>,
        tested: &[Expr],
        rows: &[RowKeys],
        span: Span,
    ) {
        let mut parts = tested.iter().chain(rows.iter().flat_map(RowKeys::operands));
        if parts.any(|part| part.ty == Type::Never) {
            return;
        }
        let check = |types: &[Type], rows| {
            let each = tested.iter().zip(types);
            let column = |x: &Expr, ty| KeyColumn { name: self.snippet(x.span).into(), ty };
            let (name, keys) =
                (name.map(String::from), each.map(|(x, ty)| column(x, ty.clone())).collect());
            check_cases(CaseMatrix { table: name, span, keys, rows })
        };
        let narrow: Vec<_> = tested.iter().map(narrowest_type).collect();
        // A constant is there to be changed, so rows for its other values are not unreachable.
        let widen = |ty: &Type| match ty {
            Type::Int(bounds) if bounds.low == bounds.high => Type::INT,
            _ => ty.clone(),
        };
        let wide: Vec<_> = narrow.iter().map(widen).collect();
        let mut found = check(&wide, coverage_cases(rows));

        // A missing case is an error only if its values can occur.
        let gaps = self.gap_cases(tested, span);
        if wide != narrow || !gaps.is_empty() {
            found.retain(|found| !found.is_error());
            let all = coverage_cases(rows).into_iter().chain(gaps).collect();
            found.extend(check(&narrow, all).into_iter().filter(Diagnostic::is_error));
        }
        self.report_all(found);
    }

    /// For each subject whose value set has gaps, a case that covers them.
    fn gap_cases(&self, subjects: &[Expr], span: Span) -> Vec<CaseRow> {
        let each = subjects.iter().enumerate().filter_map(|(position, subject)| {
            let gaps = self.gap_pattern(subject)?;
            let mut patterns = vec![Some(Pattern(vec![PatternTest::Wildcard])); subjects.len()];
            patterns[position] = Some(gaps);
            Some(CaseRow { patterns, has_guard: false, span, column: None })
        });
        each.collect()
    }
}

pub fn coverage_cases(rows: &[RowKeys]) -> Vec<CaseRow> {
    let each = rows.iter().flat_map(|row| {
        row.alternatives.iter().map(|patterns| CaseRow {
            patterns: patterns.iter().map(constant_pattern).collect(),
            has_guard: row.guard.is_some(),
            span: row.span,
            column: row.column,
        })
    });
    each.collect()
}

/// Selects the body of the first row that matches the subjects. The rows must be exhaustive.
pub fn lower_first_match(
    subjects: &[Expr],
    rows: Vec<RowKeys>,
    bodies: Vec<Expr>,
    ty: Type,
    span: Span,
) -> Expr {
    let last_is_default = rows.last().is_some_and(RowKeys::is_constant);
    let each = rows.into_iter().zip(bodies).map(|(mut row, body)| {
        let tag = SourceTag::Selected { keys: std::mem::take(&mut row.display_spans) };
        (row.into_condition(subjects), tagged(tag, body))
    });
    let mut branches: Vec<_> = each.collect();
    let otherwise = branches.pop_if(|_| last_is_default).map(|(_, body)| body);
    choose(branches, otherwise.unwrap_or_else(|| unreachable_expr(span)), ty, span)
}

/// Terminates a path that cannot be reached at run time.
pub fn unreachable_expr(span: Span) -> Expr {
    let text = MessagePart::Text(UNREACHABLE.into());
    Expr::new(ExprKind::Fail("refused", vec![text]), Type::Never, span)
}
