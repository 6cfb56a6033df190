//! The ways in which the search for leads varies a point: first to the values that the change and
//! its guards name, and otherwise at random.

use rustc_hash::FxHashSet;

use super::sites::ChangeSites;
use super::space::{SearchPoint, SearchSpace};
use crate::eval::SeededDice;
use crate::program::{Expr, ExprKind, Type, Value};

/// Every value of an input with no more than this is favoured.
const FEW_VALUES: usize = 4;

/// An axis, and the choice to give it.
type Move = (usize, Option<usize>);

pub struct Moves<'a> {
    space: &'a SearchSpace<'a>,
    start: SearchPoint,
    /// For each axis, the choices that may be tried, in order of value.
    probes: Vec<Vec<usize>>,
    /// The words of changed cells, the other favoured moves, and then the rest.
    listed: Vec<Move>,
    favoured_count: usize,
}

impl<'a> Moves<'a> {
    pub fn new(space: &'a SearchSpace<'a>, sites: &ChangeSites, guards: &[&Expr]) -> Self {
        let words =
            sites.marks.iter().filter_map(|x| Some(x.expr.ty.show_source(x.word.as_ref()?)));
        let (words, mut named): (FxHashSet<_>, _) = (words.collect(), FxHashSet::default());
        for expr in guards.iter().copied().chain(sites.marks.iter().map(|mark| mark.expr)) {
            expr.walk(&mut |part| match &part.kind {
                ExprKind::Constant(Value::Int(number)) => {
                    named.extend([-1, 0, 1].map(|step| number.saturating_add(step).to_string()));
                }
                ExprKind::Constant(word @ Value::Word(_)) => {
                    named.extend([part.ty.show_source(word)])
                }
                _ => {}
            });
        }
        let probes: Vec<_> = space.axes.iter().map(|axis| axis.probes()).collect();
        let mut ranked = Vec::new();
        for (at, (axis, probes)) in space.axes.iter().zip(&probes).enumerate() {
            for (position, &choice) in probes.iter().enumerate() {
                let value = axis.choice(choice);
                let is_word = matches!(value.ty.item(), Type::Enum(_));
                // A list is known by its one word.
                let text = value.text.trim_matches(['[', ']']);
                let is_end = !is_word && (position == 0 || position + 1 == probes.len());
                let rank = match () {
                    () if is_word && words.contains(text) => 0,
                    () if probes.len() <= FEW_VALUES => 1,
                    () if is_end || named.contains(text) => 2,
                    () if choice < axis.choices.len() => 3,
                    () => continue,
                };
                ranked.push((rank, (at, Some(choice))));
            }
        }
        ranked.sort_by_cached_key(|&(rank, _)| rank);
        let favoured_count = ranked.partition_point(|&(rank, _)| rank < 3);
        let listed = ranked.into_iter().map(|(_, step)| step).collect();
        Self { space, start: space.start(), probes, listed, favoured_count }
    }

    pub fn listed(&self, position: usize) -> Option<Move> {
        self.listed.get(position).copied()
    }

    /// Makes a few random moves, or now and then many, and gives the axis of the last.
    /// `promising` is an axis that has just made progress.
    pub fn mutate(
        &self,
        from: &SearchPoint,
        promising: Option<usize>,
        random: &mut SeededDice,
    ) -> (SearchPoint, Option<usize>) {
        let (mut point, mut moved, axis_count) = (from.clone(), None, self.probes.len());
        if random.below(4) == 0 {
            point.variant = random.below(self.space.variant_count());
        }
        let count = [0, 1, 1, 1, 2, 2, axis_count / 2, axis_count][random.below(8)];
        for _ in 0..count.min(axis_count) {
            let any = random.below(axis_count);
            let axis = promising.filter(|_| random.below(3) == 0).unwrap_or(any);
            let (axis, choice) = self.random_move(&point, axis, random);
            (point.choices[axis], moved) = (choice, Some(axis));
        }
        (point, moved)
    }

    fn random_move(&self, from: &SearchPoint, axis: usize, random: &mut SeededDice) -> Move {
        let probes = &self.probes[axis];
        let position = || probes.iter().position(|&choice| Some(choice) == from.choices[axis]);
        match random.below(8) {
            0 => (axis, self.start.choices[axis]),
            1 | 2 if self.favoured_count > 0 => self.listed[random.below(self.favoured_count)],
            3..=5 if let Some(position) = position() => {
                let step = 1 << random.below(probes.len().ilog2() as usize);
                let near = [position.saturating_sub(step), (position + step).min(probes.len() - 1)];
                (axis, Some(probes[near[random.below(2)]]))
            }
            // The sides may have no value in common.
            _ => (axis, probes.get(random.below(probes.len())).copied()),
        }
    }
}
