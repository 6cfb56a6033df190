//! Lowers a key of odds as hex games read it: rounded down to a column, and then shifted.
//!
//! The columns become the words of a hidden enum, and the rows test that word. So coverage and
//! messages speak of `3:1`, and the engines see an ordinary table.

use super::BodyChecker;
use crate::check::ir_builders::{choose, constant, constant_pattern, int, op, pattern_op, tagged};
use crate::check::printed_tables::{SHIFT, mentions_shift};
use crate::check::types::list_of;
use crate::program::ComparisonOperator::{AtLeast, AtMost, Equal, Greater, Less};
use crate::program::{
    Bounds, Expr, ExprKind, MessagePart, Op, Origin, Pattern, PatternOp, PatternTest, SourceTag,
    Type, Value,
};
use crate::source::Span;
use crate::syntax::tree::{Cell, CellKind, OddsKey, RowSource};

/// The columns of one key, from the worst odds to the best.
pub struct OddsScale {
    columns: Vec<OddsColumn>,
    ty: Type,
    /// The key before it is rounded or shifted.
    odds: Expr,
}

struct OddsColumn {
    key: OddsKey,
    span: Span,
    /// The oldest group of rows that has it: 0 for the table's own, then each amendment.
    group: usize,
}

impl<'a> BodyChecker<'_, 'a> {
    /// The scale of a key, given its cells in each group of rows, if the table's own are odds.
    pub fn odds_scale(&mut self, groups: &[Vec<&'a Cell>], odds: &Expr) -> Option<OddsScale> {
        odds_of(groups.first()?.first()?)?;
        let mut columns = Vec::new();
        for (group, cells) in groups.iter().enumerate() {
            let each = cells
                .iter()
                .filter_map(|x| Some(OddsColumn { key: odds_of(x)?, span: x.span, group }));
            // An amendment's `< 2:1` names the columns that there are.
            columns.extend(
                each.filter(|x| group == 0 || !matches!(x.key.open_end, Some(Less | Greater))),
            );
        }
        columns.sort_by_cached_key(|column| column.key.rank());
        columns.dedup_by(|later, first| {
            let is_same = later.key.rank() == first.key.rank();
            if is_same {
                first.key.open_end = first.key.open_end.or(later.key.open_end);
            }
            is_same
        });
        let words: Vec<_> =
            columns.iter().map(|column| self.sources.text(column.span)).map(|x| (x, x)).collect();
        Some(OddsScale { ty: self.definitions.outcome_enum(&words), columns, odds: odds.clone() })
    }

    /// The table's `shift`, unless its rows use that name for something else.
    pub fn column_shift(&mut self, rows: &RowSource) -> Option<Expr> {
        let RowSource::Inline(rows) = rows else { return None };
        let local = self.names.get(SHIFT).filter(|_| !mentions_shift(rows))?.0;
        let shift = self.read_local(local, self.locals[local.0].span);
        Some(self.coerce(shift, &Type::INT, "`shift`"))
    }

    /// The column that `odds` reach, as a word of the scale.
    pub fn lower_odds_column(
        &mut self,
        odds: Expr,
        scale: &OddsScale,
        shift: Option<Expr>,
        statements: &mut Vec<Expr>,
    ) -> Expr {
        let (span, count) = (odds.span, scale.columns.len() as i64);
        let odds = self.coerce(odds, &Type::Number, "a key of odds");
        if odds.ty == Type::Never {
            return odds;
        }
        let each = scale.columns.iter().zip(1..count + 1).map(|(column, position)| {
            let sign = if column.key.open_end == Some(Greater) { Greater } else { AtLeast };
            let least = constant(Value::number(column.key.ratio), Type::Number, column.span);
            let pattern = Pattern::from_comparison(sign, least);
            let tag = SourceTag::OddsColumn { heading: column.span };
            let test = pattern_op(PatternOp::Matches, odds.clone(), pattern, Type::Bool, span);
            (test, tagged(tag, int(position, span)))
        });
        let mut branches: Vec<_> = each.collect();
        branches.reverse();
        let first = &scale.columns[0];
        let open_first = branches.pop_if(|_| first.key.is_open_below());
        let otherwise = open_first.map_or_else(|| self.too_low_failure(&odds, first), |x| x.1);
        let mut position = choose(branches, otherwise, Type::INT, span);
        if let Some(shift) = shift {
            let shifted = op(Op::Add, vec![position, shift], Type::INT, span);
            let ty = Type::Int(Bounds::new(1, count));
            position = op(Op::Clamp, vec![shifted, int(1, span), int(count, span)], ty, span);
        }
        let words = Value::List((0..count as u32).map(Value::Word).collect());
        let words = constant(words, list_of(scale.ty.clone()), span);
        self.spill(op(Op::Index, vec![words, position], scale.ty.clone(), span), statements)
    }

    fn too_low_failure(&self, odds: &Expr, first: &OddsColumn) -> Expr {
        let (table, least, key) =
            (&self.spec.name, self.snippet(first.span), self.snippet(odds.span));
        let text =
            format!("table `{table}` does not allow odds worse than {least}, and `{key}` is ");
        let parts = vec![MessagePart::Text(text), MessagePart::Value(odds.clone())];
        Expr::new(ExprKind::Fail("not-allowed", parts), Type::Never, first.span)
            .with_origin(Origin::NotAllowed)
    }

    /// The columns that a cell in one group of rows stands for. Where a later amendment adds a
    /// column, this group's rows still round down past it.
    pub fn lower_odds_key(
        &mut self,
        cell: &'a Cell,
        scale: &OddsScale,
        group: usize,
    ) -> Pattern<Expr> {
        let pattern = match odds_of(cell) {
            Some(_) => None,
            None => {
                let key = self.lower_key(cell, &Type::Number);
                // Over `2:1+`, a whole number's `4..5` is part of a column.
                let may_split_column = matches!(scale.odds.ty, Type::Int(_))
                    && scale.columns.iter().any(|column| column.key.open_end.is_some());
                match constant_pattern(&key) {
                    Some(pattern) if pattern.0 == [PatternTest::Wildcard] => return key,
                    Some(pattern) if !may_split_column => Some(pattern),
                    _ => return self.test_unrounded(key, scale, cell.span),
                }
            }
        };
        let is_named = |column: OddsKey| match odds_of(cell) {
            Some(key) => match key.open_end {
                Some(AtLeast | Greater) => column.rank() >= key.rank(),
                Some(AtMost | Less) => column.rank() <= key.rank(),
                _ => column.rank() == key.rank(),
            },
            None => pattern.as_ref().is_some_and(|x| x.matches(&Value::number(column.ratio))),
        };
        let mut rounded = None;
        let tests = scale.columns.iter().zip(0..).filter_map(|(column, word)| {
            rounded = if column.group <= group { Some(column.key) } else { rounded };
            let word = constant(Value::Word(word), scale.ty.clone(), cell.span);
            let is_below_all = || odds_of(cell).is_some_and(OddsKey::is_open_below);
            rounded.map_or_else(is_below_all, is_named).then_some(PatternTest::Compare(Equal, word))
        });
        Pattern(tests.collect())
    }

    /// Every column if the odds themselves fit `key`, and otherwise none.
    fn test_unrounded(
        &mut self,
        key: Pattern<Expr>,
        scale: &OddsScale,
        span: Span,
    ) -> Pattern<Expr> {
        let odds = self.coerce(scale.odds.clone(), &Type::Number, "a key of odds");
        let fits = pattern_op(PatternOp::Matches, odds, key, Type::Bool, span);
        let [first, last] = [0, scale.columns.len() as u32 - 1]
            .map(|word| constant(Value::Word(word), scale.ty.clone(), span));
        let either = |yes: &Expr, no: &Expr| {
            choose(vec![(fits.clone(), yes.clone())], no.clone(), scale.ty.clone(), span)
        };
        Pattern(vec![PatternTest::Between(either(&first, &last), either(&last, &first))])
    }
}

fn odds_of(cell: &Cell) -> Option<OddsKey> {
    if let CellKind::Odds(key) = cell.kind { Some(key) } else { None }
}
