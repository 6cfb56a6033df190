//! Names the values that make a question or a game too large.

use std::cmp::Reverse;

use crate::source::limits::format_thousands;
use crate::source::{Diagnostic, Span};

const MAX_NAMED: usize = 3;

/// One of the parts of a state that vary most.
#[derive(Clone, Debug, PartialEq)]
pub struct Cause {
    pub name: Option<String>,
    pub span: Span,
    /// How many values it was seen to take, or 0 if they were too many to begin on.
    pub count: usize,
    pub is_list: bool,
}

impl Cause {
    /// Which of a table's rows to count values in: the latest `most`, and as many of the others.
    /// A stride alone could fall in step with a column.
    pub(super) fn surveyed_rows(count: usize, most: usize) -> impl Iterator<Item = usize> {
        let latest = count.saturating_sub(most);
        (0..latest).step_by(count.div_ceil(most).max(1)).chain(latest..count)
    }

    pub(super) fn unnamed(span: Span) -> Self {
        Self { name: None, span, count: 0, is_list: false }
    }

    /// The few that vary most, each at a place of its own.
    pub fn greatest(mut causes: Vec<Self>) -> Vec<Self> {
        let size = |cause: &Self| if cause.count == 0 { usize::MAX } else { cause.count };
        causes.sort_by_cached_key(|cause| (Reverse(size(cause)), cause.name.is_none()));
        let greatest = causes.first().map_or(0, size);
        let mut spans = Vec::new();
        causes.retain(|cause| {
            let is_large = size(cause).saturating_mul(size(cause)) >= greatest.max(2);
            is_large && !spans.contains(&cause.span) && {
                spans.push(cause.span);
                true
            }
        });
        causes.truncate(MAX_NAMED);
        causes
    }

    pub fn label_each(causes: &[Self], diagnostic: Diagnostic) -> Diagnostic {
        causes.iter().fold(diagnostic, |diagnostic, Self { name, span, count, .. }| {
            let name = name.as_ref().map_or("this".into(), |name| format!("`{name}`"));
            let label = match *count as u64 {
                0 => format!("{name} can fall in too many ways"),
                count => format!("{name} takes at least {} values", format_thousands(count)),
            };
            diagnostic.label(*span, label)
        })
    }

    /// How to shrink the first that has a name.
    pub fn advice(causes: &[Self]) -> Option<String> {
        Some(match causes.iter().find_map(|cause| Some((cause.name.as_ref()?, cause.is_list)))? {
            (name, true) => format!(
                "Keep `{name}` sorted if its order does not matter, or keep only what the rules \
                 need of it, such as its total."
            ),
            (name, false) => {
                format!(
                    "Keep `{name}` to fewer values, as with `min`, or start from smaller numbers."
                )
            }
        })
    }

    /// Adds to a question's warning or refusal, whose own help says how to sample.
    pub fn explain(causes: &[Self], mut diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.notes.extend(Self::advice(causes));
        Self::label_each(causes, diagnostic)
    }
}
