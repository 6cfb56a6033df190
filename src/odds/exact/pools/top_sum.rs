//! The sum of the best k of n dice, by conditioning on the kth order statistic.
//!
//! Given that face and how many dice beat it, those dice are independent over the better faces, and
//! the other kept dice all show it. For f faces this costs O(fkn + f³k²).

use super::{DieSplitter, Pool};
use crate::odds::exact::prelude::*;
use crate::odds::plan::{Aggregate, PoolView, Statistic};

/// `None` for any other statistics, or if the die's faces are not contiguous.
pub fn top_sum<W: Weight>(
    die: &Distribution<W>,
    pool: &Pool,
    budget: &mut Budget,
) -> Result<Option<Distribution<W>>> {
    let (count, statistics) = (pool.count, &pool.statistics[..]);
    let [Statistic { views, aggregate: Aggregate::Sum }] = statistics else { return Ok(None) };
    let [PoolView::Rank { count: end, from_top, keeps }] = &views[..] else { return Ok(None) };
    let end = end.as_count().min(count);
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
    let totals = kept.saturating_mul(faces.len());
    Budget::check_memory(totals.saturating_add(count), 8 * words + W::BYTES)?;
    budget
        .spend(totals.saturating_mul(count + 10), 4 * multiply_cost(words, die.scale().words()))?;
    let mut sums = best_sums(DieSplitter::new(faces), count, kept, budget)?;
    if !wants_highest {
        sums.reverse();
    }
    let mut distribution = Distribution::new(1);
    distribution.push_from(lowest * kept as i64, sums, budget)?;
    Ok(Some(distribution))
}

/// The weight of each sum of the best `kept` dice, where the faces are worth 0, 1, 2 and so on.
fn best_sums<W: Weight>(
    DieSplitter { faces, below: worse }: DieSplitter<W>,
    count: usize,
    kept: usize,
    budget: &mut Budget,
) -> Result<Vec<W>> {
    let mut sums = vec![W::ZERO; kept * (faces.len() - 1) + 1];
    let mut better = W::ZERO;
    for (last_kept, face) in faces.iter().enumerate().rev() {
        let start = budget.spent();
        // The weight of exactly `above` dice beating this face while the last kept die shows it.
        let not_better = W::sum([face, &worse[last_kept]]);
        let max_above = if last_kept + 1 == faces.len() { 0 } else { kept - 1 };
        let odds = [&better.deferred_factor(), &not_better.deferred_factor()];
        let (splits, odds) =
            (W::binomial(&W::ONE, count, odds, budget)?, [face, &worse[last_kept]]);
        let weight_with = |above: usize, budget: &mut Budget| -> Result<W> {
            if last_kept == 0 {
                return Ok(splits[above].times(&face.deferred_power(count - above)));
            }
            Ok(W::sum(&W::binomial(&splits[above], count - above, odds, budget)?[kept - above..]))
        };
        // Horner's rule in the number of dice above, each worth its excess over this face.
        let mut excess = vec![W::ZERO];
        if max_above > 0 {
            let normalise = |x: &W| {
                if W::IS_EXACT || better == W::ZERO { x.clone() } else { x.divide(&better).0 }
            };
            excess.extend(faces[last_kept + 1..].iter().map(normalise));
        }
        let mut excess_sums = vec![weight_with(max_above, budget)?];
        for above in (0..max_above).rev() {
            excess_sums = W::convolve(&excess, &excess_sums, budget)?;
            excess_sums[0] = weight_with(above, budget)?;
        }
        sums[kept * last_kept..].iter_mut().zip(&excess_sums).for_each(|(sum, x)| *sum += x);
        better += face;
        budget.extrapolate(start, last_kept)?;
    }
    Ok(sums)
}
