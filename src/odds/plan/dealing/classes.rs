//! Deals a pool with many statistics one class of faces at a time, in the order in which they are
//! read. A class is a set of faces that no statistic tells apart.
//!
//! Its count is binomial in the dice not yet dealt, or hypergeometric for cards, and each statistic
//! is arithmetic on the counts. Unlike dice join one group once the faces left to them are the same.

use rustc_hash::FxHashMap;

use super::emitter::{Emitter, count_of};
use super::merging::merge_added_pools;
use super::{Group, LazyPool, source_bounds};
use crate::odds::plan::ir::{IrBlock, IrOp, IrStep};
use crate::odds::plan::{
    Aggregate, DieFaceSet, FaceSource, PoolView, Primitive, Statistic, Var, Variables,
};
use crate::program::{Bounds, Pattern, PatternTest};

/// Fewer statistics are cheaper jointly. One fewer will do beside another such pool, since their
/// joint distributions would multiply.
const MIN_STATISTICS: usize = 4;
/// The most faces that are taken one by one, and the most statistics.
const MAX_FACES: usize = 256;

/// Where a variable is first read: the position of the block's step, then a count of all the steps
/// before it, nested ones included.
type Place = (usize, usize);

pub fn deal_by_class(block: &mut IrBlock, variables: &mut Variables) {
    merge_added_pools(block, MIN_STATISTICS, variables);
    let has_enough = |step: &IrStep, least: usize| {
        matches!(step.op, IrOp::Pool(_)) && (least..=MAX_FACES).contains(&step.outputs.len())
    };
    let several = block.steps.iter().filter(|x| has_enough(x, MIN_STATISTICS - 1)).count();
    if several == 0 {
        return;
    }
    let (least, places) = (MIN_STATISTICS - usize::from(several > 1), first_reads(block));
    let mut batches = Vec::new();
    for (position, step) in block.steps.drain(..).enumerate() {
        let pool = has_enough(&step, least).then(|| LazyPool::new(&step, variables)).flatten();
        let kept = match pool.and_then(|x| Some((deal(&step, &x, &places, variables)?, x))) {
            Some((dealt, pool)) => {
                batches.extend(dealt);
                pool.check()
            }
            None => Some(step),
        };
        batches.push(((position, usize::MAX), Vec::from_iter(kept)));
    }
    batches.sort_by_key(|(place, _)| *place);
    block.steps = batches.into_iter().flat_map(|(_, steps)| steps).collect();
}

fn first_reads(block: &IrBlock) -> FxHashMap<Var, Place> {
    let (mut places, mut visited) = (FxHashMap::default(), 0);
    for (position, step) in block.steps.iter().enumerate() {
        step.walk(&mut |step| {
            visited += 1;
            for var in step.operands() {
                places.entry(var).or_insert((position, visited));
            }
        });
        // What is left is read as the result of a nested block.
        for var in &step.free_vars {
            places.entry(*var).or_insert((position, visited));
        }
    }
    for var in &block.results {
        places.entry(*var).or_insert((block.steps.len(), visited));
    }
    places
}

/// The steps that replace a pool, in batches that each go before a place.
fn deal(
    step: &IrStep,
    pool: &LazyPool,
    places: &FxHashMap<Var, Place>,
    variables: &mut Variables,
) -> Option<Vec<(Place, Vec<IrStep>)>> {
    let statistics = &step.op.pools().first()?.statistics;
    let groups: Vec<_> = pool.groups.iter().map(|x| Undealt::new(x, variables)).collect();
    let classes = classify(pool, &groups, statistics, variables)?;
    let place = |column: usize| places.get(&step.outputs[column]).copied();
    let mut order: Vec<_> = (0..statistics.len()).filter_map(|x| Some((place(x)?, x))).collect();
    order.sort_unstable();
    let pays = order.first()?.0 != order.last()?.0
        && classes.len() <= 2 * statistics.len()
        && pool.has_many_hands(classes.len(), variables);
    pays.then_some(())?;

    let emitter = Emitter::new(pool, variables);
    let mut dealer = Dealer { emitter, groups, classes, dealt: Vec::new() };
    let (mut batches, mut deferred, mut latest) = (Vec::<(Place, _)>::new(), Vec::new(), 0);
    // A statistic of many classes, such as the sum, must not decide the order of dealing.
    for is_last_round in [false, true] {
        for ((position, rank), column) in std::mem::take(&mut order) {
            let needed = dealer.needed(column, &statistics[column]);
            if !is_last_round && (needed.len() > 1 || statistics[column].depends_on_rank()) {
                deferred.push(((position, rank), column));
                continue;
            }
            needed.into_iter().for_each(|class| dealer.deal(class));
            let value = match statistics[column].depends_on_rank() {
                true => dealer.ranked(&statistics[column]),
                false => dealer.additive(column),
            };
            dealer.emitter.define(step.outputs[column], value);
            latest = rank.max(latest);
            batches.push(((position, latest), dealer.emitter.take_steps()));
        }
        order = std::mem::take(&mut deferred);
    }
    // A batch reads those before it, so they go no later than it does.
    let mut earliest = usize::MAX;
    for ((position, _), _) in batches.iter_mut().rev() {
        earliest = earliest.min(*position);
        *position = earliest;
    }
    Some(batches)
}

struct Class {
    /// In ascending order.
    faces: Vec<Bounds>,
    /// What one of its dice adds to each statistic, or its face if the statistic depends on rank.
    contributions: Vec<i64>,
}

impl Class {
    fn contains(&self, face: i64) -> bool {
        self.faces.iter().any(|faces| faces.contains(face))
    }
}

/// The classes, in the order of their lowest faces. They cover every face that can be shown.
fn classify(
    pool: &LazyPool,
    groups: &[Undealt],
    statistics: &[Statistic<Var>],
    variables: &Variables,
) -> Option<Vec<Class>> {
    let Bounds { low, high } = pool.face_bounds(variables);
    let (mut starts, mut tells_faces) = (vec![low], false);
    for statistic in statistics {
        matches!(statistic.aggregate, Aggregate::Sum | Aggregate::Count).then_some(())?;
        tells_faces |= statistic.aggregate == Aggregate::Sum || statistic.depends_on_rank();
        for operand in statistic.operands() {
            let bits = variables.constant_bits(operand).filter(|_| operand.repr == pool.repr)?;
            starts.extend([bits, bits.saturating_add(1)]);
        }
    }
    if tells_faces {
        starts = (pool.face_count(variables) <= MAX_FACES).then(|| (low..=high).collect())?;
    }
    starts.retain(|start| (low..=high).contains(start));
    starts.sort_unstable();
    starts.dedup();
    let resolve = |x: &Statistic<Var>| x.map(|var| variables.constant_or_nothing(*var));
    let statistics: Vec<_> = statistics.iter().map(resolve).collect();
    let mut classes = Vec::<Class>::new();
    for (position, &start) in starts.iter().enumerate() {
        let faces = Bounds::new(start, starts.get(position + 1).map_or(high, |next| next - 1));
        if !groups.iter().any(|group| group.may_show(faces)) {
            continue;
        }
        let face = variables.interner.decode(pool.repr, start);
        let of = |x: &Statistic<_>| if x.depends_on_rank() { start } else { x.contribution(&face) };
        let contributions: Vec<_> = statistics.iter().map(of).collect();
        match classes.iter_mut().find(|class| class.contributions == contributions) {
            Some(class) => class.faces.push(faces),
            None => classes.push(Class { faces: vec![faces], contributions }),
        }
    }
    Some(classes)
}

/// The dice of one kind that are yet to be dealt.
struct Undealt {
    group: Group,
    bounds: Bounds,
    /// For a plain constant die, its equally likely faces that are left, in ascending order.
    faces: Option<Vec<i64>>,
    /// Whether any class has been dealt from it.
    is_restricted: bool,
}

impl Undealt {
    fn new(group: &Group, variables: &Variables) -> Self {
        let mut faces: Option<Vec<_>> = match &group.face_source {
            FaceSource::Dice(dice) if dice.reroll.is_none() && dice.explosion.is_none() => {
                match &dice.faces {
                    DieFaceSet::Sides(sides) => variables
                        .constant_bits(*sides)
                        .filter(|sides| (1..=MAX_FACES as i64).contains(sides))
                        .map(|sides| (1..=sides).collect()),
                    DieFaceSet::Computed(_) => None,
                    DieFaceSet::Listed(x) => {
                        x.iter().map(|x| variables.constant_bits(*x)).collect()
                    }
                }
            }
            _ => None,
        };
        faces.iter_mut().for_each(|faces| faces.sort_unstable());
        let bounds = source_bounds(&group.face_source, variables);
        Self { group: group.clone(), bounds, faces, is_restricted: false }
    }

    fn may_show(&self, range: Bounds) -> bool {
        match &self.faces {
            Some(faces) => faces.iter().any(|face| range.contains(*face)),
            None => self.bounds.low <= range.high && range.low <= self.bounds.high,
        }
    }
}

struct Dealer<'a> {
    emitter: Emitter<'a>,
    groups: Vec<Undealt>,
    classes: Vec<Class>,
    /// The classes dealt so far, in that order, with their counts.
    dealt: Vec<(usize, Var)>,
}

impl Dealer<'_> {
    fn undealt(&self) -> Vec<usize> {
        let mut is_dealt = vec![false; self.classes.len()];
        self.dealt.iter().for_each(|(class, _)| is_dealt[*class] = true);
        (0..self.classes.len()).filter(|class| !is_dealt[*class]).collect()
    }

    fn is_descending(&self) -> bool {
        match self.dealt[..] {
            [(first, _), (second, _), ..] => first > second,
            _ => self.dealt.first().is_none_or(|(first, _)| *first > 0),
        }
    }

    /// The fewest classes to deal, so that all the dice left add the same to a statistic.
    fn needed(&self, column: usize, statistic: &Statistic<Var>) -> Vec<usize> {
        let mut undealt = self.undealt();
        if self.is_descending() {
            undealt.reverse();
        }
        let adds = |class: &usize| self.classes[*class].contributions[column];
        let mut sizes = FxHashMap::<i64, usize>::default();
        undealt.iter().for_each(|class| *sizes.entry(adds(class)).or_default() += 1);
        let is_zero = |added: i64| added == 0 && !statistic.depends_on_rank();
        let common = undealt.iter().map(adds).max_by_key(|added| (sizes[added], is_zero(*added)));
        undealt.retain(|class| Some(adds(class)) != common);
        undealt
    }

    fn deal(&mut self, index: usize) {
        let wanted = self.filter([index]);
        let gone = [self.filter(self.dealt.iter().map(|(class, _)| *class).collect::<Vec<_>>())];
        let (class, mut counts) = (&self.classes[index], Vec::new());
        for mut dice in std::mem::take(&mut self.groups) {
            if class.faces.iter().any(|faces| dice.may_show(*faces)) {
                dice.faces.iter_mut().for_each(|x| x.retain(|face| !class.contains(*face)));
                if dice.faces.as_ref().is_some_and(Vec::is_empty) {
                    counts.push(dice.group.count);
                    continue;
                }
                let excluded = dice.is_restricted.then_some(&gone[..]);
                let statistic = count_of(std::slice::from_ref(&wanted));
                let count = self.emitter.draw_one(&dice.group, excluded, statistic);
                dice.group.count =
                    self.emitter.primitive(Primitive::Subtract, dice.group.count, count);
                dice.is_restricted = true;
                counts.push(count);
            }
            match self.groups.iter_mut().find(|x| x.faces.is_some() && x.faces == dice.faces) {
                Some(Undealt { group, .. }) => {
                    group.count = self.emitter.sum([group.count, dice.group.count]);
                }
                None => self.groups.push(dice),
            }
        }
        self.dealt.push((index, self.emitter.sum(counts)));
    }

    /// Keeps the faces of these classes.
    fn filter(&mut self, classes: impl IntoIterator<Item = usize>) -> PoolView<Var> {
        let mut ranges: Vec<_> = classes.into_iter().flat_map(|x| &self.classes[x].faces).collect();
        ranges.sort_unstable_by_key(|range| range.low);
        let runs = ranges.chunk_by(|x, y| x.high + 1 == y.low).map(|run| {
            let [low, high] = [run[0].low, run[run.len() - 1].high]
                .map(|end| self.emitter.variables.constant(self.emitter.pool.repr, end));
            PatternTest::Between(low, high)
        });
        PoolView::Filter { pattern: Pattern(runs.collect()), keeps: true }
    }

    fn remaining(&mut self) -> Var {
        self.emitter.sum(self.groups.iter().map(|dice| dice.group.count))
    }

    /// The value of a count or sum to which every undealt class adds the same.
    fn additive(&mut self, column: usize) -> Var {
        let adds = |class: usize| self.classes[class].contributions[column];
        let mut terms: Vec<_> = self.dealt.iter().map(|&(x, count)| (count, adds(x))).collect();
        let rest = self.undealt().first().map_or(0, |class| adds(*class));
        // A count such as `>= face` then reads no earlier count, which can be forgotten.
        if terms.len() > 1 && terms[0].1 != 0 && terms.iter().all(|x| x.1 == terms[0].1) {
            let (size, remaining) = (self.emitter.size(), self.remaining());
            terms =
                vec![(self.emitter.primitive(Primitive::Subtract, size, remaining), terms[0].1)];
        }
        if rest != 0 {
            terms.push((self.remaining(), rest));
        }
        self.weighted_sum(terms)
    }

    /// The value of a statistic that depends on rank, once at most one face is undealt.
    fn ranked(&mut self, statistic: &Statistic<Var>) -> Var {
        let (last, remaining) = (self.undealt().pop(), self.remaining());
        let mut counts: Vec<_> =
            self.dealt.iter().copied().chain(last.map(|x| (x, remaining))).collect();
        let is_descending = self.is_descending();
        counts.sort_unstable_by_key(|(class, _)| *class);
        for (position, view) in statistic.views.iter().enumerate() {
            match view {
                PoolView::Filter { pattern, keeps } => {
                    let (variables, repr) = (&self.emitter.variables, self.emitter.pool.repr);
                    let pattern = pattern.map(|var| variables.constant_value(*var));
                    let face =
                        |x: usize| variables.interner.decode(repr, self.classes[x].faces[0].low);
                    counts.retain(|(class, _)| pattern.matches(&Some(face(*class))) == *keeps);
                }
                // From the end at which dealing began, each count is used as soon as it is drawn.
                &PoolView::Rank { count, from_top, keeps }
                    if position == 0 && from_top != is_descending =>
                {
                    let size = self.emitter.size();
                    let others = self.emitter.primitive(Primitive::Subtract, size, count);
                    let others = self.emitter.with_constant(Primitive::Max, others, 0);
                    self.take_from_end(&mut counts, others, !from_top, !keeps);
                }
                &PoolView::Rank { count, from_top, keeps } => {
                    self.take_from_end(&mut counts, count, from_top, keeps);
                }
            }
        }
        if is_descending {
            counts.reverse();
        }
        let is_sum = statistic.aggregate == Aggregate::Sum;
        let adds = |class: usize| if is_sum { self.classes[class].faces[0].low } else { 1 };
        let terms = counts.into_iter().map(|(class, count)| (count, adds(class))).collect();
        self.weighted_sum(terms)
    }

    /// Keeps or drops `left` dice from one end of these ascending counts.
    fn take_from_end(
        &mut self,
        counts: &mut [(usize, Var)],
        mut left: Var,
        top: bool,
        keeps: bool,
    ) {
        for step in 0..counts.len() {
            let count = &mut counts[if top { counts.len() - 1 - step } else { step }].1;
            let taken = self.emitter.primitive(Primitive::Min, *count, left);
            left = self.emitter.primitive(Primitive::Subtract, left, taken);
            *count = match keeps {
                true => taken,
                false => self.emitter.primitive(Primitive::Subtract, *count, taken),
            };
        }
    }

    fn weighted_sum(&mut self, terms: Vec<(Var, i64)>) -> Var {
        let mut times =
            |(count, factor)| self.emitter.with_constant(Primitive::Multiply, count, factor);
        let products: Vec<_> = terms.into_iter().map(&mut times).collect();
        self.emitter.sum(products)
    }
}
