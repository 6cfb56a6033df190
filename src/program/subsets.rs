//! The sub-multisets of a list, by size and then in lexicographic order.
//!
//! They are counted before any is built, so that too many cost nothing. Listing them takes
//! O(log n) for each item in the result.

use super::{Fault, Value};
use crate::source::limits::{LIST_LENGTH, ROLL_STEPS};

pub fn subsets(items: &[Value], size: Option<i64>) -> Result<Value, Fault> {
    let mut sorted = items.to_vec();
    sorted.sort();
    let copies = sorted.chunk_by(Value::eq).map(<[Value]>::len);
    let (sizes, count) = match size {
        None => (0..=items.len(), copies.fold(1, |all: usize, x| all.saturating_mul(x + 1))),
        Some(count @ ..0) => return Err(Fault::NegativeCount { count, action: "pick" }),
        Some(size) if size > items.len() as i64 => return Ok(Value::pool(Vec::new())),
        Some(size) => {
            let size = size as usize;
            (size..=size, count_of_size(copies, size.min(items.len() - size)))
        }
    };
    if count > LIST_LENGTH.max {
        return Err(Fault::Limit(LIST_LENGTH));
    }
    if count.saturating_mul(sizes.start() + sizes.end()) / 2 > ROLL_STEPS.max {
        return Err(Fault::Limit(ROLL_STEPS));
    }
    let mut all = Vec::with_capacity(count);
    for size in sizes {
        let mut picks: Vec<usize> = (0..size).collect();
        loop {
            all.push(Value::List(picks.iter().map(|&at| sorted[at].clone()).collect()));
            if !advance(&mut picks, &sorted) {
                break;
            }
        }
    }
    Ok(Value::List(all.into()))
}

/// The coefficient of x^size in the product of each (1 + x + … + x^copies), or some number past the
/// limit. `size` is at most half the items, so no earlier coefficient ends up larger.
fn count_of_size(copies: impl Iterator<Item = usize>, size: usize) -> usize {
    let mut counts = vec![0; size + 1];
    counts[0] = 1;
    for copies in copies {
        let mut window = 0;
        let next = (0..=size).map(|at| {
            window += counts[at];
            window -= at.checked_sub(copies + 1).map_or(0, |left| counts[left]);
            window
        });
        counts = next.collect();
        if let Some(&count) = counts.iter().find(|&&count| count > LIST_LENGTH.max) {
            return count;
        }
    }
    counts[size]
}

/// Moves the positions in `sorted` on to the next selection of their size, if there is one.
fn advance(picks: &mut [usize], sorted: &[Value]) -> bool {
    for slot in (0..picks.len()).rev() {
        let next = sorted.partition_point(|item| *item <= sorted[picks[slot]]);
        if next + picks.len() - slot <= sorted.len() {
            picks[slot..].iter_mut().zip(next..).for_each(|(pick, at)| *pick = at);
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ints(numbers: impl IntoIterator<Item = i64>) -> Vec<Value> {
        numbers.into_iter().map(Value::Int).collect()
    }

    #[test]
    fn they_are_the_distinct_selections_by_size_and_then_ascending() {
        let items = ints([3, 1, 2, 3, 1, 3, 5]);
        let pick = |mask: u32| (0..7).filter(move |at| mask >> at & 1 == 1);
        let mut all: Vec<_> =
            (0..128).map(|x| Value::pool(pick(x).map(|at| items[at].clone()).collect())).collect();
        all.sort_by_key(|subset| (subset.items().len(), subset.clone()));
        all.dedup();
        assert_eq!(subsets(&items, None).unwrap().items(), all);
        for size in 0..=8 {
            let sized: Vec<_> = all.iter().filter(|x| x.items().len() == size).cloned().collect();
            assert_eq!(subsets(&items, Some(size as i64)).unwrap().items(), sized);
        }
    }

    #[test]
    fn too_many_are_refused() {
        let too_long = Err(Fault::Limit(LIST_LENGTH));
        assert_eq!(subsets(&ints(1..=17), None), too_long);
        assert_eq!(subsets(&ints(1..=100_000), Some(50_000)), too_long);
        // 448 × 447 / 2 is 100,128, and 447 × 446 / 2 is 99,681.
        assert_eq!(subsets(&ints(1..=448), Some(2)), too_long);
        assert_eq!(subsets(&ints(1..=447), Some(2)).unwrap().items().len(), 99_681);
        assert_eq!(subsets(&ints([1; 10_000]), None), Err(Fault::Limit(ROLL_STEPS)));
    }
}
