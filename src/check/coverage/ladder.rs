//! Checks that a ladder's rungs partition its key's values, by an O(n log n) sweep over intervals.
//!
//! Coverage is judged against the parameter's bounds: a `2..12` ladder needs no rung for 13, and
//! its top rung may still read `10+`.

use super::axis::{AxisInterval, KeyAxis};
use super::cases::reversed_range_help;
use super::{LadderCoverage, RungPattern};
use crate::program::Type;
use crate::source::{Diagnostic, Fix, Help, help};

/// A rung, or one of its alternatives.
struct Segment<'a> {
    interval: AxisInterval,
    rung: &'a RungPattern,
}

/// An error for each gap, each overlap and each rung that lies wholly outside the key's type.
pub fn check_ladder(ladder: LadderCoverage) -> Vec<Diagnostic> {
    let axis = KeyAxis::new(&ladder.key.ty, ladder.rungs.iter().map(|rung| &rung.pattern));
    let (mut diagnostics, mut segments) = (Vec::new(), Vec::new());
    for rung in &ladder.rungs {
        let intervals = axis.intervals(&rung.pattern);
        if intervals.is_empty() {
            diagnostics.push(ladder.out_of_range_error(&axis, rung));
        }
        segments.extend(intervals.into_iter().map(|interval| Segment { interval, rung }));
    }
    // Fixing a reversed range is likely to close the gap that it left.
    let is_reversed = |rung: &RungPattern| reversed_range_help(&rung.pattern, None).is_some();
    if ladder.rungs.iter().any(is_reversed) && !diagnostics.is_empty() {
        return diagnostics;
    }
    segments.sort_by_cached_key(|segment| (segment.interval.start, segment.interval.end));

    let mut highest: Option<&Segment> = None;
    for next in segments.iter().map(Some).chain([None]) {
        let covered_to = highest.map_or(axis.domain.start, |segment| segment.interval.end);
        let next_start = next.map_or(axis.domain.end, |segment| segment.interval.start);
        if covered_to < next_start {
            diagnostics.push(ladder.gap_error(&axis, covered_to..next_start, highest, next));
        } else if let (Some(lower), Some(upper), true) = (highest, next, next_start < covered_to) {
            diagnostics.push(ladder.overlap_error(&axis, lower, upper));
        }
        highest = next.filter(|segment| segment.interval.end > covered_to).or(highest);
    }
    diagnostics
}

/// The rungs' indices in ascending key order. A rung appears once for each of its intervals.
pub fn ascending_rung_order(key: &Type, rungs: &[RungPattern]) -> Vec<usize> {
    let axis = KeyAxis::new(key, rungs.iter().map(|rung| &rung.pattern));
    let each = rungs.iter().enumerate().flat_map(|(position, rung)| {
        axis.intervals(&rung.pattern).into_iter().map(move |interval| (interval.start, position))
    });
    let mut starts: Vec<_> = each.collect();
    starts.sort_unstable();
    starts.into_iter().map(|(_, position)| position).collect()
}

impl LadderCoverage {
    fn gap_error(
        &self,
        axis: &KeyAxis,
        gap: AxisInterval,
        below: Option<&Segment>,
        above: Option<&Segment>,
    ) -> Diagnostic {
        let missing = axis.describe(&gap);
        let message = format!("ladder `{}` has no result for {missing}", self.name);
        let mut diagnostic = Diagnostic::error("ladder-gap", message);
        if let Some(Segment { interval, rung }) = below {
            let label = format!("this rung stops at {}", axis.render_value(interval.end - 1));
            diagnostic = diagnostic.label(rung.span, label);
        }
        if let Some(Segment { interval, rung }) = above {
            let which = if below.is_some() { "the next" } else { "the lowest rung" };
            let label = format!("{which} starts at {}", axis.render_value(interval.start));
            diagnostic = diagnostic.label(rung.span, label);
        }
        let Some(neighbour) = below.or(above) else {
            let help = format!("Add a rung such as `| {} | … |`.", axis.render_pattern(&gap));
            return diagnostic.label(self.span, "it has no rungs to land on").help(help);
        };
        let widened = neighbour.interval.start.min(gap.start)..neighbour.interval.end.max(gap.end);
        let otherwise = match axis.is_unbounded(&gap) {
            true => format!("give `{}` bounds that leave it out", self.key.name),
            false => format!("give {missing} a rung of its own"),
        };
        diagnostic.help(neighbour.change_help(axis, &widened, &otherwise))
    }

    fn overlap_error(&self, axis: &KeyAxis, lower: &Segment, upper: &Segment) -> Diagnostic {
        let (low, high) = (&lower.interval, &upper.interval);
        let shared = axis.describe(&(high.start..high.end.min(low.end)));
        let (name, first, second) = (&self.name, &lower.rung.word, &upper.rung.word);
        let message = format!("ladder `{name}` has two rungs for {shared}: {first} and {second}");
        let diagnostic = Diagnostic::error("ladder-overlap", message)
            .label(upper.rung.span, format!("this rung gives {second}"))
            .label(lower.rung.span, format!("this rung gives {first}"));
        let (under, over) = (low.start..high.start, low.end..high.end);
        diagnostic.help(if !over.is_empty() {
            upper.change_help(axis, &over, &format!("take {shared} off the other rung"))
        } else if !under.is_empty() && low.end == high.end {
            lower.change_help(axis, &under, "take the other rung out")
        } else {
            help!("Leave {shared} on only one of the two rungs.")
        })
    }

    fn out_of_range_error(&self, axis: &KeyAxis, rung: &RungPattern) -> Diagnostic {
        let (name, key, ty) = (&self.name, &self.key.name, &self.key.ty);
        let message = format!("ladder `{name}` can never land on this rung for {}", rung.word);
        let (label, help) = match reversed_range_help(&rung.pattern, Some(rung.span)) {
            Some(help) => ("this range runs backwards".into(), help),
            None => (
                format!("`{key}` can only be {}", axis.describe(&axis.domain)),
                help!("Take the rung out, or widen `{key}: {ty}` to reach it."),
            ),
        };
        Diagnostic::error("rung-outside", message).label(rung.span, label).help(help)
    }
}

impl Segment<'_> {
    /// The help to replace this interval with `interval`.
    fn change_help(&self, axis: &KeyAxis, interval: &AxisInterval, otherwise: &str) -> Help {
        let (old, new) = (axis.render_pattern(&self.interval), axis.render_pattern(interval));
        let fix = Fix::replace(self.rung.span, new).only_if(self.rung.pattern.0.len() == 1);
        help!("Change `{old}` to {}, or {otherwise}.", fix)
    }
}
