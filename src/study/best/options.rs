//! How each option of a decision fares over all its situations.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::situations::{Situation, SituationTable};
use crate::program::{Type, Value};

pub struct OptionUse {
    pub option: Value,
    pub ty: Type,
    /// Whether it is as good as any other in some situation.
    pub is_ever_best: bool,
    /// How often best play takes it when there is a choice, on average.
    pub taken: f64,
}

/// In the order offered if one situation offers them all, and else ascending.
pub fn option_uses(table: &SituationTable) -> Vec<OptionUse> {
    // Situations with the same list are summed first, so that few values are compared.
    let (mut lists, mut positions) = (Vec::<(Situation, Vec<_>)>::new(), FxHashMap::default());
    for situation in table.iter() {
        let key = (situation.site_index(), situation.options_id());
        let position = *positions.entry(key).or_insert_with(|| {
            lists.push((situation, vec![(false, 0.0); situation.options().len()]));
            lists.len() - 1
        });
        let visits = if situation.has_choice() { situation.visits() } else { 0.0 };
        for ((is_best, taken), advice) in lists[position].1.iter_mut().zip(situation.advice()) {
            *is_best |= advice.is_best;
            *taken += visits * advice.play;
        }
    }
    let mut uses = BTreeMap::new();
    for (situation, sums) in &lists {
        let ty = &situation.site().option_type;
        for (option, (is_best, taken)) in situation.options().iter().zip(sums) {
            let new = || OptionUse {
                option: option.clone(),
                ty: ty.clone(),
                is_ever_best: false,
                taken: 0.0,
            };
            // The text tells apart options of different types, at sites that share a label.
            let known = uses.entry((option, ty.show_key(option))).or_insert_with(new);
            known.is_ever_best |= is_best;
            known.taken += taken;
        }
    }
    let mut uses: Vec<_> = uses.into_values().collect();
    if let Some((situation, _)) = lists.iter().find(|(_, sums)| sums.len() == uses.len()) {
        let offered: FxHashMap<_, _> = situation.options().iter().zip(0..).collect();
        uses.sort_by_cached_key(|known| offered.get(&known.option).copied());
    }
    uses
}
