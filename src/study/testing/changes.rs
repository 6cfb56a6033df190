//! Sets a test's stored snapshots beside its new ones, outcome by outcome.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::snapshots::{QUESTION_PREFIX, is_equivalent};

#[derive(Serialize)]
pub struct SnapshotChange {
    question: String,
    rows: Vec<OutcomeChange>,
}

/// The chances are as they are stored.
#[derive(Serialize)]
struct OutcomeChange {
    outcome: String,
    before: Option<String>,
    after: Option<String>,
}

/// The snapshots that are new or have changed, and then those that are gone.
pub fn snapshot_changes(stored: &[&str], actual: &[&str]) -> Vec<SnapshotChange> {
    let (mut stored, mut changes) = (Vec::from_iter(split(stored)), Vec::new());
    for new in split(actual) {
        let position = stored.iter().position(|old| is_equivalent(old[0], new[0]));
        let old = position.map_or(&[][..], |position| stored.remove(position));
        if old.len() != new.len() || !old.iter().zip(new).all(|(x, y)| is_equivalent(x, y)) {
            changes.push(SnapshotChange::new(new[0], old, new));
        }
    }
    changes.extend(stored.into_iter().map(|old| SnapshotChange::new(old[0], old, &[])));
    changes
}

/// Each snapshot's lines, of which the first is its question.
fn split<'a>(lines: &'a [&'a str]) -> impl Iterator<Item = &'a [&'a str]> {
    lines.chunk_by(|_, next| !next.starts_with(QUESTION_PREFIX))
}

impl SnapshotChange {
    fn new(question: &str, old: &[&str], new: &[&str]) -> Self {
        let (mut rows, mut positions) = (Vec::new(), FxHashMap::default());
        for (lines, is_new) in [(new, true), (old, false)] {
            for line in lines.iter().skip(1).map(|line| line.trim()) {
                let (chance, outcome) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
                let position = *positions.entry(outcome.trim()).or_insert(rows.len());
                if position == rows.len() {
                    let outcome = outcome.trim().into();
                    rows.push(OutcomeChange { outcome, before: None, after: None });
                }
                let OutcomeChange { before, after, .. } = &mut rows[position];
                *(if is_new { after } else { before }) = Some(chance.into());
            }
        }
        Self { question: question.trim_start_matches(QUESTION_PREFIX).trim().into(), rows }
    }
}
