//! Maps a key type's values to integer positions, so that any pattern is a union of intervals.

use std::ops::Range;

use crate::program::{ComparisonOperator::*, Pattern, PatternTest, Type, Value, d66_faces};

/// Consecutive positions on a [`KeyAxis`].
pub type AxisInterval = Range<i128>;

const MAX_WORDS: i128 = 8;

/// An integer, enum word or boolean is its own position, and a d66's faces are counted from 0.
/// Fractions use coordinate compression: the odd positions are the numbers that patterns mention,
/// and the even ones are the open intervals between them.
pub struct KeyAxis<'a> {
    ty: &'a Type,
    /// The faces of a d66, or the fractions mentioned, in order.
    breakpoints: Vec<Value>,
    pub domain: AxisInterval,
}

impl<'a> KeyAxis<'a> {
    pub fn new(ty: &'a Type, patterns: impl Iterator<Item = &'a Pattern<Value>>) -> Self {
        let mut breakpoints: Vec<_> = match ty {
            Type::D66 => d66_faces().map(Value::Int).collect(),
            Type::Int(_) | Type::Bool | Type::Enum(_) => Vec::new(),
            _ => patterns.flat_map(Pattern::operands).cloned().collect(),
        };
        breakpoints.sort();
        breakpoints.dedup();
        let domain = match ty {
            Type::Int(bounds) => bounds.low.into()..i128::from(bounds.high) + 1,
            Type::Bool => 0..2,
            Type::Enum(ty) => 0..ty.words.len() as i128,
            Type::D66 => 0..breakpoints.len() as i128,
            _ => 0..2 * breakpoints.len() as i128 + 1,
        };
        Self { ty, breakpoints, domain }
    }

    /// The positions that `pattern` matches, as sorted, non-adjacent intervals.
    pub fn intervals(&self, pattern: &Pattern<Value>) -> Vec<AxisInterval> {
        let each = pattern.0.iter().flat_map(|test| self.intervals_of_test(test));
        let Range { start, end } = self.domain;
        let clipped = each.map(|interval| interval.start.max(start)..interval.end.min(end));
        merge_intervals(clipped.collect())
    }

    fn intervals_of_test(&self, test: &PatternTest<Value>) -> [AxisInterval; 2] {
        let (first, end) = (self.domain.start, self.domain.end);
        let only = |interval| [interval, 0..0];
        match test {
            PatternTest::Wildcard => only(first..end),
            PatternTest::Between(low, high) => only(self.locate(low).start..self.locate(high).end),
            PatternTest::Compare(comparison, value) => {
                let at = self.locate(value);
                match comparison {
                    Equal => only(at),
                    NotEqual => [first..at.start, at.end..end],
                    Less => only(first..at.start),
                    AtMost => only(first..at.end),
                    Greater => only(at.end..end),
                    AtLeast => only(at.start..end),
                }
            }
        }
    }

    /// The position of `value`; an empty interval if it falls between two positions.
    fn locate(&self, value: &Value) -> AxisInterval {
        let below = self.breakpoints.partition_point(|breakpoint| breakpoint < value) as i128;
        match self.ty {
            Type::Int(_) | Type::Bool | Type::Enum(_) => {
                let number = value.as_ratio();
                number.ceil().to_integer()..number.floor().to_integer() + 1
            }
            Type::D66 => below..below + i128::from(self.breakpoints.contains(value)),
            _ => 2 * below + 1..2 * below + 2,
        }
    }

    /// The position of any value of the type, mentioned or not.
    #[cfg(test)]
    pub fn position(&self, value: &Value) -> i128 {
        let between = *self.ty == Type::Number && !self.breakpoints.contains(value);
        self.locate(value).start - i128::from(between)
    }

    pub fn is_unbounded(&self, interval: &AxisInterval) -> bool {
        matches!(self.ty, Type::Int(_))
            && (interval.start == i64::MIN.into() || interval.end > i64::MAX.into())
    }

    /// The value at a position, as a designer would write it.
    pub fn render_value(&self, position: i128) -> String {
        match self.ty {
            Type::Int(_) => position.to_string(),
            Type::Bool => self.ty.show(&Value::Bool(position == 1)),
            Type::Enum(_) => self.ty.show_source(&Value::Word(position as u32)),
            Type::D66 => self.ty.show(&self.breakpoints[position as usize]),
            _ => self.ty.show(&self.breakpoints[position as usize / 2]),
        }
    }

    /// A pattern for a non-empty interval. Between two fractions it can give only an example.
    pub fn render_pattern(&self, interval: &AxisInterval) -> String {
        let (first, last, value) = (interval.start, interval.end - 1, |at| self.render_value(at));
        match self.ty {
            Type::Bool | Type::Enum(_) => self.render_words(interval).join(", "),
            Type::Int(_) | Type::D66 => match (first == i64::MIN.into(), last == i64::MAX.into()) {
                _ if first == last => value(first),
                (true, true) => "_".into(),
                (true, false) => format!("..{last}"),
                (false, true) => format!("{first}+"),
                (false, false) => format!("{}..{}", value(first), value(last)),
            },
            Type::Number if *interval != self.domain => self.render_fraction_pattern(first, last),
            _ => "_".into(),
        }
    }

    fn render_words(&self, interval: &AxisInterval) -> Vec<String> {
        interval.clone().take(MAX_WORDS as usize).map(|at| self.render_value(at)).collect()
    }

    fn render_fraction_pattern(&self, first: i128, last: i128) -> String {
        let is_breakpoint = |position: i128| position % 2 == 1;
        if first == self.domain.start {
            format!("{} {}", if is_breakpoint(last) { "<=" } else { "<" }, self.render_value(last))
        } else if last + 1 == self.domain.end {
            let operator = if is_breakpoint(first) { ">=" } else { ">" };
            format!("{operator} {}", self.render_value(first - 1))
        } else if first == last && is_breakpoint(first) {
            self.render_value(first)
        } else {
            format!("{}..{}", self.render_value(first - 1), self.render_value(last))
        }
    }

    /// An interval in prose, for a diagnostic.
    pub fn describe(&self, interval: &AxisInterval) -> String {
        let (first, last, value) = (interval.start, interval.end - 1, |at| self.render_value(at));
        let is_inner = self.domain.start < first && interval.end < self.domain.end;
        match self.ty {
            Type::Enum(_) if last - first >= MAX_WORDS => self.render_pattern(interval) + ", …",
            Type::Enum(_) | Type::Bool => self.render_words(interval).join(" or "),
            Type::Int(_) | Type::D66 => match (first == i64::MIN.into(), last == i64::MAX.into()) {
                _ if first == last => value(first),
                (true, true) => "any value".into(),
                (true, false) => format!("{last} or less"),
                (false, true) => format!("{first} or more"),
                (false, false) => format!("{} to {}", value(first), value(last)),
            },
            Type::Number if is_inner && (first < last || first % 2 == 0) => {
                format!("between {} and {}", value(first - 1), value(last))
            }
            Type::Number if *interval != self.domain => self.render_pattern(interval),
            _ => "any value".into(),
        }
    }
}

/// The same positions, as sorted, non-empty, non-adjacent intervals.
pub fn merge_intervals(mut intervals: Vec<AxisInterval>) -> Vec<AxisInterval> {
    intervals.retain(|interval| !interval.is_empty());
    intervals.sort_by_cached_key(|interval| interval.start);
    intervals.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    intervals
}
