//! A game's explored situations, in compressed sparse row form: node, action, edge.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::component::Mover;
use super::field::{Field, NOISE};
use super::matrix::Equilibrium;

/// The terminal node that takes the mass cut from an infinite tail of dice.
pub const TRUNCATED: u32 = 0;
/// The terminal node that takes the mass of dice that never stop.
pub const DIVERGENT: u32 = 1;

pub struct Graph<F> {
    pub movers: Vec<Mover>,
    /// Where each node's actions start, then where the last one's end. Likewise for edges.
    action_starts: Vec<u32>,
    edge_starts: Vec<u32>,
    /// Where each node's first edge is. The other two give it too, but at one more cache miss.
    successor_starts: Vec<u32>,
    /// Where each action's probabilities start. The same dice give the same row, which is shared.
    probability_starts: Vec<u32>,
    /// By length, the start of the latest short row that was stored.
    latest_rows: [u32; 16],
    /// Each action's mean gain from tallies. Empty if the game has none.
    pub rewards: Vec<F>,
    pub targets: Vec<u32>,
    probabilities: Vec<F>,
    /// What each solved node is worth to the player with the goal, less the tallies so far.
    pub values: Vec<F>,
    pub marks: Vec<Mark>,
    /// Those of the nodes at which both players move.
    pub mixtures: FxHashMap<u32, Equilibrium<F>>,
}

/// A solved node's chosen action and whether play ends; before that, its index in its component.
#[derive(Clone, Copy)]
pub struct Mark(u32);

impl Mark {
    const SOLVED: u32 = 1 << 31;
    const STALLS: u32 = 1 << 30;

    pub fn unsolved(index: usize) -> Self {
        Self(index as u32)
    }

    pub fn solved(choice: usize, ends: bool) -> Self {
        Self(choice as u32 | Self::SOLVED | if ends { 0 } else { Self::STALLS })
    }

    pub fn is_solved(self) -> bool {
        self.0 & Self::SOLVED != 0
    }

    pub fn stalls(self) -> bool {
        self.0 & Self::STALLS != 0
    }

    pub fn index(self) -> usize {
        (self.0 & (Self::STALLS - 1)) as usize
    }
}

impl<F: Field> Graph<F> {
    pub fn new() -> Self {
        let mut graph = Self {
            movers: Vec::new(),
            action_starts: vec![0],
            edge_starts: vec![0],
            successor_starts: vec![0],
            probability_starts: Vec::new(),
            latest_rows: Default::default(),
            rewards: Vec::new(),
            targets: Vec::new(),
            probabilities: Vec::new(),
            values: Vec::new(),
            marks: Vec::new(),
            mixtures: FxHashMap::default(),
        };
        graph.finish_terminal(F::ZERO, true);
        graph.finish_terminal(F::ZERO, false);
        graph
    }

    /// The number of nodes that have been expanded.
    pub fn len(&self) -> usize {
        self.movers.len()
    }

    /// Approximate memory use, with what solving will add, for numbers of this size.
    pub fn bytes(&self, number_bytes: usize) -> usize {
        self.len() * (32 + number_bytes)
            + 8 * self.edge_starts.len()
            + 4 * self.targets.len()
            + self.probabilities.len() * number_bytes
            + self.rewards.len() * number_bytes
    }

    /// Where the edges of the action being added start.
    #[inline]
    pub fn open_edges(&self) -> usize {
        self.edge_starts[self.edge_starts.len() - 1] as usize
    }

    #[inline]
    pub fn add_edge(&mut self, target: u32, probability: F) {
        let is_repeat =
            self.targets.len() > self.open_edges() && self.targets.last() == Some(&target);
        match self.probabilities.last_mut() {
            Some(last) if is_repeat => last.add(&probability),
            _ => {
                self.targets.push(target);
                self.probabilities.push(probability);
            }
        }
    }

    #[inline(always)]
    pub fn finish_action(&mut self) {
        /// Among fewer edges, duplicates cost less than finding them.
        const MERGE_FROM: usize = 64;
        if self.targets.len() - self.open_edges() >= MERGE_FROM {
            self.merge_open_edges();
        }
        let count = self.targets.len() - self.open_edges();
        let mut start = self.probabilities.len() - count;
        normalise(&mut self.probabilities[start..]);
        if let Some(latest) = self.latest_rows.get_mut(count) {
            let (stored, row) = self.probabilities.split_at(start);
            if stored.get(*latest as usize..*latest as usize + count) == Some(row) {
                self.probabilities.truncate(start);
                start = *latest as usize;
            }
            *latest = start as u32;
        }
        self.probability_starts.push(start as u32);
        self.edge_starts.push(self.targets.len() as u32);
    }

    #[inline(never)]
    fn merge_open_edges(&mut self) {
        let start = self.open_edges();
        let first = self.probabilities.len() - (self.targets.len() - start);
        let mut edges: Vec<_> =
            self.targets.drain(start..).zip(self.probabilities.drain(first..)).collect();
        edges.sort_by_key(|(target, _)| *target);
        edges.into_iter().for_each(|(target, probability)| self.add_edge(target, probability));
    }

    #[inline]
    pub fn finish_node(&mut self, mover: Mover) {
        self.movers.push(mover);
        self.action_starts.push(self.edge_starts.len() as u32 - 1);
        self.successor_starts.push(self.targets.len() as u32);
        self.values.push(F::ZERO);
        self.marks.push(Mark::unsolved(0));
    }

    pub fn finish_terminal(&mut self, value: F, ends: bool) {
        self.finish_node(Mover::Chance);
        let node = self.len() - 1;
        (self.values[node], self.marks[node]) = (value, Mark::solved(0, ends));
    }

    #[inline]
    pub fn actions_of(&self, node: usize) -> Range<usize> {
        self.action_starts[node] as usize..self.action_starts[node + 1] as usize
    }

    #[inline(always)]
    pub fn edges_of(&self, action: usize) -> impl Iterator<Item = (u32, &F)> {
        let range = self.edge_starts[action] as usize..self.edge_starts[action + 1] as usize;
        let probabilities = &self.probabilities[self.probability_starts[action] as usize..];
        self.targets[range].iter().copied().zip(probabilities)
    }

    /// The targets of all of a node's actions.
    #[inline]
    pub fn successors(&self, node: usize) -> &[u32] {
        &self.targets
            [self.successor_starts[node] as usize..self.successor_starts[node + 1] as usize]
    }

    /// What an action of a solved node is worth, if best play follows.
    pub fn worth(&self, action: usize) -> F {
        let mut worth = self.rewards.get(action).cloned().unwrap_or(F::ZERO);
        self.edges_of(action).for_each(|(x, p)| worth.add_product(p, &self.values[x as usize]));
        worth
    }

    /// Whether an action leads only to nodes at which a chance is 1.
    pub fn is_certain(&self, action: usize) -> bool {
        self.edges_of(action).all(|(target, _)| self.values[target as usize] >= F::ONE)
    }

    /// Gives a chance of exactly 1 to each node from `first` on at which best play cannot fail,
    /// since a sum of floats may fall just short. Doubt spreads backwards from the other nodes.
    pub fn round_certainties(&mut self, first: usize) {
        const NEARLY_ONE: f64 = 1.0 - 1e-9;
        let is_likely = |node: usize| self.values[node].to_float() > NEARLY_ONE;
        let mut is_sure = Vec::from_iter((first..self.len()).map(is_likely));
        let (mut doubted, mut sources) = (Vec::new(), FxHashMap::<u32, Vec<u32>>::default());
        for node in (first..self.len()).filter(|node| is_likely(*node)) {
            self.for_each_play(node, |action, _| {
                for (target, _) in self.edges_of(action) {
                    if target as usize >= first && is_likely(target as usize) {
                        sources.entry(target).or_default().push(node as u32);
                    } else if self.values[target as usize] < F::ONE {
                        doubted.push(node as u32);
                    }
                }
            });
        }
        while let Some(node) = doubted.pop() {
            is_sure[node as usize - first] = false;
            doubted.extend(sources.remove(&node).into_iter().flatten());
        }
        let values = self.values[first..].iter_mut().zip(is_sure);
        values.filter(|(_, is_sure)| *is_sure).for_each(|(value, _)| *value = F::ONE);
    }

    /// Calls `visit` with each action that best play takes at a node, and its probability.
    #[inline]
    pub fn for_each_play(&self, node: usize, mut visit: impl FnMut(usize, &F)) {
        let actions = self.actions_of(node);
        let Mover::Both { .. } = self.movers[node] else {
            return actions.skip(self.marks[node].index()).take(1).for_each(|x| visit(x, &F::ONE));
        };
        let Equilibrium { rows, columns, .. } = &self.mixtures[&(node as u32)];
        let cells = rows.iter().flat_map(|row| columns.iter().map(move |column| (row, column)));
        for (action, (row, column)) in actions.zip(cells) {
            if *row != F::ZERO && *column != F::ZERO {
                visit(action, &row.times(column));
            }
        }
    }
}

/// A long sum of floats drifts, and a row that summed to more than 1 would seem to gain by a cycle.
#[inline]
fn normalise<F: Field>(row: &mut [F]) {
    let total: f64 = row.iter().map(F::to_float).sum();
    if !F::IS_EXACT && (total - 1.0).abs() > NOISE {
        let mut total = F::ZERO;
        row.iter().for_each(|probability| total.add(probability));
        row.iter_mut().for_each(|probability| *probability = probability.over(&total));
    }
}
