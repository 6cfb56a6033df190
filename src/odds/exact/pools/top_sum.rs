//! The sum of the best k of n dice, by conditioning on the kth order statistic.
//!
//! Given that face and how many dice beat it, those dice are independent over the better faces, and
//! the other kept dice all show it. For f faces this costs O(fkn + f³k²).

use super::prefix_sums;
use crate::odds::exact::budget::{EngineResult, WorkBudget, multiply_cost};
use crate::odds::exact::distribution::Distribution;
use crate::odds::exact::polynomial::power_words;
use crate::odds::exact::weight::Weight;
use crate::odds::plan::{Aggregate, PoolView, Statistic};
use crate::program::Value;

/// `None` for any other statistics, or if the die's faces are not contiguous.
pub fn top_sum<W: Weight>(
    die: &Distribution<W>,
    count: usize,
    statistics: &[Statistic<Value>],
    budget: &mut WorkBudget,
) -> EngineResult<Option<Distribution<W>>> {
    let [Statistic { views, aggregate: Aggregate::Sum }] = statistics else { return Ok(None) };
    let [PoolView::Rank { count: end, from_top, keeps }] = &views[..] else { return Ok(None) };
    let end = (end.as_int() as usize).min(count);
    let kept = if *keeps { end } else { count - end };
    let Some(lowest) = die.rows.iter().next().map(|row| row[0]).filter(|_| kept > 0) else {
        return Ok(None);
    };
    if die.rows.get(die.len() - 1)[0].abs_diff(lowest) != die.len() as u64 - 1 {
        return Ok(None);
    }
    // From the worst face to the best.
    let mut faces = die.weights().to_vec();
    let wants_highest = from_top == keeps;
    if !wants_highest {
        faces.reverse();
    }
    let words = power_words(die.scale(), count);
    WorkBudget::check_memory(kept * faces.len() + count, 8 * words + size_of::<W>())?;
    budget
        .spend(faces.len() * kept * (count + 10), 4 * multiply_cost(words, die.scale().words()))?;
    let mut sums = best_sums(&faces, count, kept, budget)?;
    if !wants_highest {
        sums.reverse();
    }
    let mut distribution = Distribution::new(1);
    sums.into_iter().enumerate().for_each(|(above, weight)| {
        distribution.push(&[lowest * kept as i64 + above as i64], weight)
    });
    Ok(Some(distribution))
}

/// The weight of each sum of the best `kept` dice, where the faces are worth 0, 1, 2 and so on.
fn best_sums<W: Weight>(
    faces: &[W],
    count: usize,
    kept: usize,
    budget: &mut WorkBudget,
) -> EngineResult<Vec<W>> {
    let mut sums = vec![W::ZERO; kept * (faces.len() - 1) + 1];
    let (worse, mut better) = (prefix_sums(faces), W::ZERO);
    for (last_kept, face) in faces.iter().enumerate().rev() {
        // The weight of exactly `above` dice beating this face while the last kept die shows it.
        let not_better = W::sum([face, &worse[last_kept]]);
        let max_above = if last_kept + 1 == faces.len() { 0 } else { kept - 1 };
        let splits =
            W::binomial(&W::ONE, count, better.deferred_factor(), not_better.deferred_factor());
        let weight_with = |above: usize| match last_kept {
            0 => splits[above].times(&face.deferred_power(count - above)),
            _ => W::sum(
                &W::binomial(&splits[above], count - above, face, &worse[last_kept])
                    [kept - above..],
            ),
        };
        // Horner's rule in the number of dice above, each worth its excess over this face.
        let mut excess = Vec::new();
        if max_above > 0 {
            excess.push(W::ZERO);
            let normalise = |x: &W| {
                if W::IS_EXACT || better == W::ZERO { x.clone() } else { x.divide(&better).0 }
            };
            excess.extend(faces[last_kept + 1..].iter().map(normalise));
        }
        let mut excess_sums = vec![weight_with(max_above)];
        for above in (0..max_above).rev() {
            excess_sums = W::convolve(&excess, &excess_sums, budget)?;
            excess_sums[0] = weight_with(above);
        }
        sums[kept * last_kept..]
            .iter_mut()
            .zip(&excess_sums)
            .for_each(|(sum, weight)| sum.add(weight));
        better.add(face);
    }
    Ok(sums)
}
