//! How provenance passes from the operands of an operation without dice to its result.

use super::provenance::{Provenance, Shadowed};
use super::shadow::Shadow;
use crate::program::{Op, Value};

/// A pool of more rolls than this forgets them, so that copying its provenance stays cheap.
const MAX_MERGED_ROLLS: usize = 40;

/// A sum of more totals than this forgets them, since their lines would swamp it.
const MAX_ADDENDS: usize = 3;

impl<'p> Shadow<'p> {
    pub(super) fn derive_op(
        &self,
        op: &Op,
        operands: &[Shadowed<'p>],
        value: &Value,
    ) -> Provenance<'p> {
        let Some(first) = operands.first() else { return Provenance::default() };
        let position = |index: &Shadowed| index.value.as_count().saturating_sub(1);
        match op {
            Op::CheckBounds(..) | Op::Untracked => first.provenance.clone(),
            Op::First if first.provenance.parts.is_some() => first.provenance.part(0),
            Op::Sum | Op::First | Op::ListMin | Op::ListMax if first.provenance.is_lone_die() => {
                first.provenance.clone()
            }
            Op::Field(field) => first.provenance.field(*field),
            Op::Index => first.provenance.part(position(&operands[1])),
            Op::WithField(field) => self.with_part(first, *field, &operands[1].provenance),
            Op::WithItem => self.with_part(first, position(&operands[1]), &operands[2].provenance),
            Op::MakeRecord | Op::MakeList => {
                Provenance::of_parts(operands.iter().map(|x| x.provenance.clone()).collect())
            }
            Op::Concat => Provenance::of_parts(operands.iter().flat_map(Shadowed::parts).collect()),
            Op::Rest => Provenance::of_parts(first.parts().into_iter().skip(1).collect()),
            Op::Reversed => Provenance::of_parts(first.parts().into_iter().rev().collect()),
            Op::Sorted | Op::Without => Provenance::of_parts(first.match_items(value.items())),
            Op::Subsets => {
                let subset = |x: &Value| Provenance::of_parts(first.match_items(x.items()));
                Provenance::of_parts(value.items().iter().map(subset).collect())
            }
            Op::KeepHighest | Op::KeepLowest | Op::DropHighest | Op::DropLowest => {
                select(first, value)
            }
            Op::Merge if operands.iter().all(|x| is_whole_roll(&x.provenance)) => merge(operands),
            // A limit that made no difference leaves a total as it was.
            Op::Min | Op::Max | Op::Clamp => {
                let mut same = operands.iter().filter(|x| x.value == *value).map(|x| &x.provenance);
                same.find(|x| x.totals().next().is_some()).cloned().unwrap_or_default()
            }
            Op::Add => sum(operands),
            // The lines of a total that is taken away would have the wrong signs.
            Op::Subtract if operands[1].provenance.totals().next().is_none() => sum(operands),
            _ => Provenance::default(),
        }
    }

    /// The provenance of a record or a list once one of its parts has been replaced.
    pub(super) fn with_part(
        &self,
        whole: &Shadowed<'p>,
        at: usize,
        new: &Provenance<'p>,
    ) -> Provenance<'p> {
        let mut parts = whole.parts();
        parts.get_mut(at).into_iter().for_each(|part| *part = new.clone());
        Provenance { identity: self.identity_of(whole), ..Provenance::of_parts(parts) }
    }
}

pub(super) fn is_whole_roll(pool: &Provenance) -> bool {
    pool.rolls().next().is_some() && !pool.is_selection
}

pub(super) fn merge<'p>(pools: &[Shadowed<'p>]) -> Provenance<'p> {
    let facts = pools.iter().flat_map(|pool| pool.provenance.facts.iter().cloned());
    let facts: Vec<_> = facts.collect();
    let facts = if facts.len() > MAX_MERGED_ROLLS { Vec::new() } else { facts };
    Provenance { facts, ..Provenance::default() }
}

fn sum<'p>(terms: &[Shadowed<'p>]) -> Provenance<'p> {
    let addends: Vec<_> = terms.iter().flat_map(|term| term.provenance.totals().cloned()).collect();
    let addends = if addends.len() > MAX_ADDENDS { Vec::new() } else { addends };
    Provenance { addends, ..Provenance::default() }
}

/// The provenance of what is `kept` of a pool or a list.
pub(super) fn select<'p>(all: &Shadowed<'p>, kept: &Value) -> Provenance<'p> {
    let mut rolls = all.provenance.rolls();
    match rolls.next().filter(|first| !first.is_draw) {
        Some(first) => {
            first.kept.replace(Some(kept.clone()).filter(|_| rolls.next().is_none()));
            Provenance { is_selection: true, ..all.provenance.clone() }
        }
        None => Provenance::of_parts(all.match_items(kept.items())),
    }
}
