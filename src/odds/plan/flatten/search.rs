//! Lowers a long table, ladder or `match` to a binary search on its keys.
//!
//! Each split sends an arm to the sides on which it can match, and the leaves still test their arms
//! in order. So the search only skips conditions that are false and have no effect.

use super::{Flattener, Lowered};
use crate::odds::plan::{Backend, Repr, Rewrite, Var};
use crate::program::ComparisonOperator::*;
use crate::program::{Bounds, Expr, ExprKind, Op, Pattern, PatternOp, PatternTest, Value};

/// Up to this many arms are tried in turn.
const MAX_LEAF_ARMS: usize = 16;
/// A split may copy one part in this many of the code to both sides.
const COPY_RATIO: usize = 8;

/// A local, and a range for it.
type KeyRange = (usize, Bounds);

struct Case<'a> {
    arm: &'a (Expr, Expr),
    /// Outside any of these, the condition is false before it has any effect.
    ranges: Vec<KeyRange>,
    /// Whether it is also true inside them all.
    is_exact: bool,
    size: usize,
}

/// The cases that may match, given what the search has found out about the keys.
struct Node<'a> {
    cases: Vec<&'a Case<'a>>,
    known: Vec<KeyRange>,
}

impl Flattener<'_> {
    pub fn lower_if(&mut self, arms: &[(Expr, Expr)], otherwise: &Expr, expr: &Expr) -> Lowered {
        // In the sampler, the order of the arms decides which trial gets which random numbers.
        let searches = arms.len() > MAX_LEAF_ARMS
            && self.options.backend == Backend::Exact
            && self.options.applies(Rewrite::RangeAnalysis)
            && !arms
                .iter()
                .any(|(condition, _)| condition.contains(|x| x.assigned_local().is_some()));
        if !searches {
            return self.lower_arms(&arms.iter().collect::<Vec<_>>(), otherwise, expr);
        }
        let cases: Vec<_> = arms.iter().map(Case::new).collect();
        self.lower_node(&Node { cases: cases.iter().collect(), known: Vec::new() }, otherwise, expr)
    }

    fn lower_node(&mut self, node: &Node, otherwise: &Expr, expr: &Expr) -> Lowered {
        let Some((key, pivot, [below, above])) = self.choose_split(node, otherwise) else {
            let arms: Vec<_> = node.cases.iter().map(|case| case.arm).collect();
            return self.lower_arms(&arms, otherwise, expr);
        };
        let pivot = self.variables.constant(key.repr, pivot);
        let is_below = self.emit_compare(AtMost, key, pivot, expr.span);
        self.emit_if(
            is_below,
            expr.span,
            |this| this.lower_node(&below, otherwise, expr),
            |this| this.lower_node(&above, otherwise, expr),
        )
    }

    /// A key, the highest value on its lower side, and both sides.
    fn choose_split<'a>(&self, node: &Node<'a>, rest: &Expr) -> Option<(Var, i64, [Node<'a>; 2])> {
        let count = Some(node.cases.len()).filter(|count| *count > MAX_LEAF_ARMS)?;
        let rest = rest.size();
        let size = |node: &Node| rest + node.cases.iter().map(|case| case.size).sum::<usize>();
        node.cases[count / 2].ranges.iter().find_map(|&(local, _)| {
            let key = self.frame.get(local)?.var().filter(|var| var.repr != Repr::Interned)?;
            let (pivot, sides) = node.split(local)?;
            let is_balanced = sides.iter().all(|side| side.cases.len() <= count * 3 / 4);
            let is_compact =
                size(&sides[0]) + size(&sides[1]) <= size(node) + size(node) / COPY_RATIO;
            (is_balanced && is_compact).then_some((key, pivot, sides))
        })
    }
}

impl Node<'_> {
    /// Splits at the median of the places where a case starts or stops matching.
    fn split(&self, local: usize) -> Option<(i64, [Self; 2])> {
        let Bounds { low, high } = range_of(&self.known, local);
        let ranges = self.cases.iter().map(|case| range_of(&case.ranges, local));
        let edges = ranges.flat_map(|range| [range.low.checked_sub(1), Some(range.high)]).flatten();
        let mut edges: Vec<_> = edges.filter(|edge| (low..high).contains(edge)).collect();
        edges.sort_unstable();
        let pivot = *edges.get(edges.len() / 2)?;
        let sides = [Bounds { low, high: pivot }, Bounds { low: pivot + 1, high }];
        Some((pivot, sides.map(|side| self.within(local, side))))
    }

    fn within(&self, local: usize, side: Bounds) -> Self {
        let others = self.known.iter().copied().filter(|(other, _)| *other != local);
        let (known, mut cases) = (others.chain([(local, side)]).collect::<Vec<_>>(), Vec::new());
        for &case in &self.cases {
            let range = range_of(&case.ranges, local);
            if range.low <= side.high && side.low <= range.high {
                cases.push(case);
                let covers = |&(key, range): &KeyRange| range.covers(range_of(&known, key));
                if case.is_exact && case.ranges.iter().all(covers) {
                    break;
                }
            }
        }
        Self { cases, known }
    }
}

impl<'a> Case<'a> {
    fn new(arm: &'a (Expr, Expr)) -> Self {
        let size = arm.0.size() + arm.1.size();
        let mut case = Self { arm, ranges: Vec::new(), is_exact: true, size };
        if case.add_tests(&arm.0).is_none() {
            case.is_exact = false;
        }
        case
    }

    /// Adds the ranges of a conjunction, as far as its first part that is not a test of a key.
    fn add_tests(&mut self, condition: &Expr) -> Option<()> {
        let is_no = |expr: &Expr| matches!(expr.kind, ExprKind::Constant(Value::Bool(false)));
        match &condition.kind {
            ExprKind::PatternOp(PatternOp::Matches, subject, pattern) => {
                let ExprKind::Local(local) = subject.kind else { return None };
                let (range, is_exact) = hull(pattern)?;
                self.ranges.push((local.0, range));
                self.is_exact &= is_exact;
                Some(())
            }
            ExprKind::If { branches, otherwise } if branches.len() == 1 && is_no(otherwise) => {
                self.add_tests(&branches[0].0)?;
                self.add_tests(&branches[0].1)
            }
            ExprKind::If { branches, otherwise } => {
                for (fails, result) in branches {
                    let ExprKind::Op(Op::Not, operands) = &fails.kind else { return None };
                    is_no(result).then_some(())?;
                    self.add_tests(&operands[0])?;
                }
                self.add_tests(otherwise)
            }
            _ => None,
        }
    }
}

/// A range that holds all that a pattern of constants matches, and whether it holds nothing else.
fn hull(pattern: &Pattern<Expr>) -> Option<(Bounds, bool)> {
    let constant = |expr: &Expr| match &expr.kind {
        ExprKind::Constant(value @ (Value::Int(_) | Value::Word(_))) => Some(value.as_int()),
        _ => None,
    };
    let ranges = pattern.0.iter().map(|test| {
        let (low, high) = match test {
            PatternTest::Wildcard | PatternTest::Compare(NotEqual, _) => return None,
            PatternTest::Between(low, high) => (constant(low)?, constant(high)?),
            PatternTest::Compare(Equal, x) => (constant(x)?, constant(x)?),
            PatternTest::Compare(AtMost, x) => (i64::MIN, constant(x)?),
            PatternTest::Compare(Less, x) => (i64::MIN, constant(x)?.checked_sub(1)?),
            PatternTest::Compare(AtLeast, x) => (constant(x)?, i64::MAX),
            PatternTest::Compare(Greater, x) => (constant(x)?.checked_add(1)?, i64::MAX),
        };
        (low <= high).then_some(Bounds { low, high })
    });
    let ranges: Vec<_> = ranges.collect::<Option<_>>()?;
    Some((ranges.iter().copied().reduce(Bounds::hull)?, ranges.len() == 1))
}

fn range_of(ranges: &[KeyRange], local: usize) -> Bounds {
    ranges.iter().find(|(key, _)| *key == local).map_or(Bounds::ANY, |(_, range)| *range)
}
