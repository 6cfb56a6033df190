//! Static analysis of pools (size, explosion, die range), propagated through locals and calls.

use super::BodyChecker;
use crate::check::coverage::{bounds_of, count_bounds, face_bounds, multiply_bounds};
use crate::check::ir_builders::constant_value;
use crate::check::messages::error;
use crate::check::types::bounds;
use crate::program::{
    Bounds, ComparisonOperator, Explosion, Expr, ExprKind, FunctionId, Op, Origin, PatternOp, Type,
    Value,
};
use crate::source::{Diagnostic, Fix, Span, help, with_stack};
use crate::syntax::Precedence;

/// With fewer dice than this, a comparison usually does mean the total.
const MANY_DICE: i64 = 4;

#[derive(Clone, Copy, PartialEq)]
pub struct PoolInfo {
    pub count: Bounds,
    /// Whether a face may be several throws added up.
    pub is_exploded: bool,
    /// The parameters of the current rule that it may come from, as a bit set.
    pub parameters: u128,
    /// The range of one die, if the pool is large enough that other tools would count successes.
    pub die_range: Option<Bounds>,
}

/// Where and how a comparison is written.
#[derive(Clone, Copy)]
pub struct ComparisonSite {
    pub span: Span,
    /// Whether Roll20 would read it as a count, however few the dice.
    pub is_roll20: bool,
    /// Whether only yes or no may stand there.
    pub is_condition: bool,
}

impl PoolInfo {
    pub const UNKNOWN: Self = Self {
        count: Bounds { low: 0, high: i64::MAX },
        is_exploded: false,
        parameters: 0,
        die_range: None,
    };

    /// Adds another place that its dice may come from.
    pub fn with_source(self, source: Self) -> Self {
        Self { count: self.count, die_range: self.die_range, ..self.join(source) }
    }

    fn merge(self, other: Self) -> Self {
        let low = self.count.low.saturating_add(other.count.low);
        let count = Bounds::new(low, self.count.high.saturating_add(other.count.high));
        Self { count, ..self.join(other) }
    }

    pub fn join(self, other: Self) -> Self {
        Self {
            count: self.count.hull(other.count),
            is_exploded: self.is_exploded || other.is_exploded,
            parameters: self.parameters | other.parameters,
            die_range: self.die_range.filter(|_| self.die_range == other.die_range),
        }
    }
}

/// Parameters past the 128th are not tracked.
fn parameter_bit(position: usize) -> u128 {
    if position < 128 { 1 << position } else { 0 }
}

impl BodyChecker<'_, '_> {
    /// Records that `pool` is counted, so that callers are checked too. Exploded dice are an error.
    pub fn exploded_count_error(&mut self, pool: &Expr, label: &str) -> Option<Diagnostic> {
        let PoolInfo { is_exploded, parameters, .. } = self.pool_info(pool);
        self.inferred.counted_parameters |= parameters;
        let message = "an exploded die is one total, so counting would miss its later throws";
        is_exploded.then(|| error("count-exploded", message, pool.span, label))
    }

    /// Checks the arguments that the rule `name` counts.
    pub fn check_counted_arguments(&mut self, id: FunctionId, name: &str, given: &[(usize, Expr)]) {
        let counted = self.definitions.counted_parameters(id);
        for (_, pool) in given.iter().filter(|(at, _)| counted & parameter_bit(*at) != 0) {
            let label = format!("these dice add up, and `{name}` counts them");
            let help = "To count each throw as a die of its own, use `.extra(…)` in place of \
                        `.explode(…)` or `!`. To count the totals, put `.sorted()` before the \
                        rule's `.count(…)`.";
            let error = self.exploded_count_error(pool, &label);
            self.report_all(error.map(|error| error.help(help)));
        }
    }

    pub fn pool_info(&self, pool: &Expr) -> PoolInfo {
        if !matches!(pool.ty, Type::Pool(_)) {
            return PoolInfo::UNKNOWN;
        }
        with_stack(|| match &pool.kind {
            ExprKind::Local(local) => {
                let info = self.locals[local.0].info.pool;
                let own = if local.0 < self.parameter_count { parameter_bit(local.0) } else { 0 };
                PoolInfo { parameters: info.parameters | own, ..info }
            }
            ExprKind::Call(function, arguments) => {
                let result = self.definitions.result_pool_info(*function);
                let passed =
                    arguments.iter().filter(|(at, _)| result.parameters & parameter_bit(*at) != 0);
                passed.fold(PoolInfo { parameters: 0, ..result }, |all, (_, argument)| {
                    all.with_source(self.pool_info(argument))
                })
            }
            ExprKind::Tagged(_, inner) => self.pool_info(inner),
            ExprKind::Block(statements) => {
                statements.last().map_or(PoolInfo::UNKNOWN, |last| self.pool_info(last))
            }
            ExprKind::If { branches, otherwise } => {
                let bodies = branches.iter().map(|(_, body)| body).chain([&**otherwise]);
                let each =
                    bodies.filter(|body| body.ty != Type::Never).map(|body| self.pool_info(body));
                each.reduce(PoolInfo::join).unwrap_or(PoolInfo::UNKNOWN)
            }
            ExprKind::Roll(roll) => {
                let is_literal = roll.count.origin == Origin::Literal;
                let count = constant_value(&roll.count).map(Value::as_int);
                let is_few = count.is_some_and(|n| n == 1 || is_literal && n < MANY_DICE);
                PoolInfo {
                    count: count_bounds(pool),
                    is_exploded: matches!(roll.explosion, Some((Explosion::Add, _))),
                    parameters: 0,
                    die_range: (!is_few).then(|| face_bounds(roll)),
                }
            }
            ExprKind::Of { item, .. } => PoolInfo {
                count: count_bounds(pool),
                die_range: Some(bounds_of(item)).filter(|each| each.high < i64::MAX),
                ..PoolInfo::UNKNOWN
            },
            ExprKind::PatternOp(PatternOp::Keep | PatternOp::Drop, source, _) => {
                self.subset_info(source, |_| 0, i64::MAX)
            }
            ExprKind::Alter(alteration) => self.pool_info(&alteration.pool),
            ExprKind::Op(Op::Untracked, pool) => self.pool_info(&pool[0]),
            ExprKind::Op(Op::Merge, parts) => {
                let each = parts.iter().map(|part| self.pool_info(part));
                each.reduce(PoolInfo::merge).unwrap_or(PoolInfo::UNKNOWN)
            }
            ExprKind::Op(op, operands) => self.pool_info_of_op(op, operands),
            _ => PoolInfo::UNKNOWN,
        })
    }

    fn pool_info_of_op(&self, op: &Op, operands: &[Expr]) -> PoolInfo {
        let [source, number] = operands else { return PoolInfo::UNKNOWN };
        let number = bounds_of(number);
        match op {
            Op::KeepHighest | Op::KeepLowest => {
                self.subset_info(source, |low| low.min(number.low), number.high)
            }
            Op::DropHighest | Op::DropLowest => {
                self.subset_info(source, |low| low.saturating_sub(number.high), i64::MAX)
            }
            _ => PoolInfo::UNKNOWN,
        }
    }

    /// For a subset of `source`. `least` maps the source's minimum size to the subset's.
    fn subset_info(&self, source: &Expr, least: impl Fn(i64) -> i64, most: i64) -> PoolInfo {
        let source @ PoolInfo { count, .. } = self.pool_info(source);
        let count = Bounds::new(least(count.low).max(0), count.high.min(most).max(0));
        PoolInfo { count, die_range: None, ..source }
    }

    /// The pool must be of integers.
    pub fn pool_sum_type(&self, pool: &Expr) -> Type {
        let count = self.pool_info(pool).count;
        match pool.ty.item() {
            Type::D66 if count == Bounds::new(1, 1) => Type::D66,
            face => Type::Int(multiply_bounds(count, bounds(face).unwrap_or(Bounds::ANY))),
        }
    }

    /// Warns where `pool` is compared with a target that one of its dice could meet.
    pub fn lint_total(
        &mut self,
        pool: &Expr,
        comparison: ComparisonOperator,
        target: &Expr,
        site: ComparisonSite,
    ) {
        use ComparisonOperator::{AtLeast, AtMost, Equal, Greater, Less};
        let die = match &pool.ty {
            Type::Pool(face) if site.is_roll20 => bounds(face),
            _ => self.pool_info(pool).die_range,
        };
        if bounds(&target.ty).is_none() || !die.is_some_and(|die| die.covers(bounds_of(target))) {
            return;
        }
        let dice = self.operand(pool.span, Precedence::Postfix);
        let wanted = self.operand(target.span, Precedence::Arithmetic);
        let counted = match comparison {
            Greater if site.is_roll20 => AtLeast,
            Less if site.is_roll20 => AtMost,
            same => same,
        };
        let pattern = match (counted, target.origin) {
            (AtLeast, Origin::Literal) => format!("{wanted}+"),
            (Equal, Origin::Literal) => wanted.clone(),
            _ => format!("{} {wanted}", counted.symbol()),
        };
        let sign = comparison.symbol();
        let (aim, test) = if site.is_condition {
            ("For any success", " > 0")
        } else {
            ("To count successes", "")
        };
        let warning = Diagnostic::warning("sum-or-count", "this compares the total, not each die")
            .label(pool.span, "these are added up")
            .label(target.span, "but this fits on one die")
            .help(help!(
                "{aim} write {}; for the total, {}.",
                Fix::replace(site.span, format!("{dice}.count({pattern}){test}")),
                Fix::replace(site.span, format!("{dice}.sum() {sign} {wanted}"))
            ));
        self.report(match site.is_roll20 {
            true => warning.note(format!("In Roll20, `{sign}{wanted}` counts `{sign}= {wanted}`.")),
            false => warning,
        });
    }
}
