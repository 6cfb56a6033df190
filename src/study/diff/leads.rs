//! Searches from the change for leads: inputs at which the same dice give the sides other results.
//!
//! This is directed greybox fuzzing of the inputs and the seed. A roll joins the corpus if it gives
//! a condition a new answer or brings it nearer its threshold, and those that have come furthest
//! are varied most. Until a roll meets a change site the site's guards count for most, and afterwards
//! all conditions count alike, since any may keep the change from the result. It has a fixed seed
//! and counts steps, so it is deterministic.

use rustc_hash::{FxHashMap, FxHashSet};

use super::moves::Moves;
use super::paired_rolls::{PairedRoll, PairedRoller};
use super::sites::ChangeSites;
use super::space::{SearchPoint, SearchSpace};
use crate::eval::SeededDice;

/// The most paired rolls for a rule, and for each point of a small space.
const MAX_ROLLS: usize = 6_000;
const ROLLS_PER_POINT: usize = 30;
/// The seeds that are tried at a point before concluding that something does not happen there.
const SEEDS_PER_POINT: u64 = 8;

/// How far a roll has carried a change.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Stage {
    Missed,
    Reached,
    /// Some call gave another value.
    Infected,
    /// The result differs.
    Propagated,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Novelty {
    None,
    Incidental,
    /// It is a step towards a site, or on from one.
    Directed,
}

#[derive(PartialEq, Eq, Hash)]
enum Feature {
    Any,
    Site(usize),
    Branch(usize),
}

struct Entry {
    point: SearchPoint,
    seed: u64,
    stage: Stage,
    novelty: Novelty,
    /// How many different guards it came to.
    depth: usize,
    /// The axis that was varied to find it.
    axis: Option<usize>,
    /// How many of the listed moves have been tried from it.
    moves_tried: usize,
}

pub struct LeadFinder<'a> {
    space: &'a SearchSpace<'a>,
    roller: PairedRoller<'a>,
    moves: Moves<'a>,
    random: SeededDice,
    corpus: Vec<Entry>,
    /// The least branch distance seen at each stage.
    nearest: FxHashMap<(Stage, Feature), f64>,
    is_plain: Vec<bool>,
    /// Once a change is confirmed, the plain sites that are still sought. Until then, any will do.
    sought: Option<FxHashSet<usize>>,
    /// Each lead so far, with the seed that showed it.
    offered: FxHashMap<SearchPoint, u64>,
    /// Whether the latest lead was not confirmed.
    has_misled: bool,
    rolls_left: usize,
}

impl<'a> LeadFinder<'a> {
    pub fn new(space: &'a SearchSpace<'a>) -> Self {
        let sides = [0, 1].map(|side| space.question(side, &space.start()));
        let sites = ChangeSites::new(sides.map(|x| &x.program), sides.map(|x| x.entry));
        let guards = sides.map(|side| sites.guards(&side.program, side.entry)).concat();
        let counts = space.axes.iter().map(|axis| 1 + axis.probes().len());
        let points = counts.fold(space.variant_count(), usize::saturating_mul);
        Self {
            space,
            roller: PairedRoller::new(space, &sites, &guards),
            moves: Moves::new(space, &sites, &guards),
            random: SeededDice::new(0),
            corpus: Vec::new(),
            nearest: FxHashMap::default(),
            is_plain: sites.is_plain,
            sought: None,
            offered: FxHashMap::default(),
            has_misled: false,
            rolls_left: (points - 1).saturating_mul(ROLLS_PER_POINT).min(MAX_ROLLS),
        }
    }

    /// The work done so far, in the evaluator's steps.
    pub fn steps(&self) -> usize {
        self.roller.steps
    }

    /// A new lead, unless nothing is sought or [`Self::steps`] reaches `max_steps` first.
    pub fn next_lead(&mut self, max_steps: usize) -> Option<SearchPoint> {
        while self.rolls_left > 0
            && self.steps() < max_steps
            && self.sought.as_ref().is_none_or(|sites| !sites.is_empty())
            && !self.space.cancellation.is_requested()
        {
            self.rolls_left -= 1;
            let (mut point, mut seed, axis) = self.next_trial();
            let roll = self.roller.roll(&point, seed);
            let stage = self.stage(&roll);
            let novelty = self.record(&roll, stage);
            if novelty == Novelty::None {
                continue;
            }
            let guards = roll.branches.iter().filter(|branch| branch.is_guard);
            let depth = guards.map(|branch| branch.id / 2).collect::<FxHashSet<_>>().len();
            self.corpus.push(Entry {
                point: point.clone(),
                seed,
                stage,
                novelty,
                depth,
                axis,
                moves_tried: 0,
            });
            if stage < Stage::Propagated {
                continue;
            }
            // Where rolls differ though the odds do not, shrinking would only undo the progress.
            if !self.has_misled {
                (point, seed) = self.shrink(point, seed, max_steps);
            }
            self.has_misled = true;
            if self.offered.insert(point.clone(), seed).is_none() {
                return Some(point);
            }
        }
        None
    }

    /// The odds differ here, so only the plain sites that this point misses are still sought.
    pub fn confirm(&mut self, point: &SearchPoint) {
        let met = self.plain_sites_at(point);
        let plain = (0..self.is_plain.len()).filter(|&site| self.is_plain[site]);
        self.sought.get_or_insert_with(|| plain.collect()).retain(|site| !met.contains(site));
        self.corpus.clear();
        self.nearest.clear();
        self.has_misled = false;
    }

    /// The points that met a site and are no lead, the most promising first. Their odds may
    /// differ through dice too rare to have come up.
    pub fn near_misses(&self) -> Vec<SearchPoint> {
        let mut entries: Vec<_> = self.corpus.iter().filter(|x| x.stage > Stage::Missed).collect();
        entries.sort_by_cached_key(|entry| (entry.stage, entry.depth));
        let points = entries.into_iter().rev().map(|entry| entry.point.clone());
        points.filter(|point| !self.offered.contains_key(point)).collect()
    }

    /// Those that a few rolls meet.
    pub fn plain_sites_at(&mut self, point: &SearchPoint) -> FxHashSet<usize> {
        if !self.is_plain.contains(&true) {
            return FxHashSet::default();
        }
        let seeds = (0..SEEDS_PER_POINT).chain(self.offered.get(point).copied());
        let sites = seeds.flat_map(|seed| self.roller.roll(point, seed).sites);
        sites.filter(|&site| self.is_plain[site]).collect()
    }

    /// A point, a seed, and the axis that was varied if there was just one.
    fn next_trial(&mut self) -> (SearchPoint, u64, Option<usize>) {
        let Some(at) = self.pick_parent() else { return (self.space.start(), 0, None) };
        let (parent, random) = (&mut self.corpus[at], &mut self.random);
        if random.below(2) == 0
            && let Some((axis, choice)) = self.moves.listed(parent.moves_tried)
        {
            parent.moves_tried += 1;
            return (parent.point.with(axis, choice), parent.seed, Some(axis));
        }
        let (point, axis) = self.moves.mutate(&parent.point, parent.axis, random);
        let seed = if random.below(2) == 0 { parent.seed } else { random.below(1 << 30) as u64 };
        (point, seed, axis)
    }

    /// The newest or the deepest at the furthest stage; or else a recent one, or any. Those others
    /// are the way round a `fail`, and to what a guard's operands depend on.
    fn pick_parent(&mut self) -> Option<usize> {
        let (corpus, random, all) = (&self.corpus, &mut self.random, 0..self.corpus.len());
        let last = corpus.len().checked_sub(1)?;
        match random.below(4) {
            0 => all.max_by_key(|&at| (corpus[at].stage, corpus[at].novelty)),
            1 => all.max_by_key(|&at| (corpus[at].stage, corpus[at].depth)),
            2 => Some(last.saturating_sub(random.below(4))),
            _ => Some(random.below(corpus.len())),
        }
    }

    fn stage(&self, roll: &PairedRoll) -> Stage {
        let is_met = match &self.sought {
            Some(sought) => roll.sites.iter().any(|site| sought.contains(site)),
            // A changed default or goal has no site.
            None => roll.results_differ || !roll.sites.is_empty() || self.is_plain.is_empty(),
        };
        match () {
            () if !is_met || !roll.has_result => Stage::Missed,
            () if roll.results_differ => Stage::Propagated,
            () if roll.calls_differ => Stage::Infected,
            () => Stage::Reached,
        }
    }

    /// Records the roll's features, and ranks those that are new or nearer than before.
    fn record(&mut self, roll: &PairedRoll, stage: Stage) -> Novelty {
        let branches = roll.branches.iter().map(|branch| {
            (Feature::Branch(branch.id), branch.distance, branch.is_guard || stage > Stage::Missed)
        });
        let others = roll.sites.iter().map(|&site| Feature::Site(site)).chain([Feature::Any]);
        let mut novelty = Novelty::None;
        for (feature, distance, is_directed) in branches.chain(others.map(|x| (x, 0.0, true))) {
            let nearest = self.nearest.entry((stage, feature)).or_insert(f64::INFINITY);
            if distance < *nearest {
                *nearest = distance;
                novelty =
                    novelty.max(if is_directed { Novelty::Directed } else { Novelty::Incidental });
            }
        }
        novelty
    }

    /// Resets each input without which some roll still differs.
    fn shrink(
        &mut self,
        mut point: SearchPoint,
        mut seed: u64,
        max_steps: usize,
    ) -> (SearchPoint, u64) {
        for (axis, &choice) in self.space.start().choices.iter().enumerate() {
            let simpler = point.with(axis, choice);
            if simpler == point {
                continue;
            }
            let other_seeds = if self.steps() < max_steps { SEEDS_PER_POINT } else { 0 };
            let differs = |seed: &u64| {
                let roll = self.roller.roll(&simpler, *seed);
                self.stage(&roll) == Stage::Propagated
            };
            if let Some(found) = [seed].into_iter().chain(0..other_seeds).find(differs) {
                (point, seed) = (simpler, found);
            }
        }
        (point, seed)
    }
}
