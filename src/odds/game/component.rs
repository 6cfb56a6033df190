//! A strongly connected component of a game's graph, with all that lies beyond it already valued.
//!
//! Nodes are numbered in depth-first post-order, so most edges lead to a lower number. Values are
//! those of the maximiser, the player who has the goal.

use std::ops::Range;

use super::field::Field;

/// Who picks a node's action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mover {
    /// Nobody: the node has one action, or none if it is terminal.
    Chance,
    Max,
    Min,
    /// Both at once. The actions are a matrix's cells, with a row for each of the maximiser's options.
    Both {
        width: u32,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Action<F> {
    /// The mean reward, plus the values beyond the component weighted by their probabilities.
    pub constant: F,
    /// The probability of leaving the component at once.
    pub exit: F,
    /// Whether some edge leaves the component. Unlike `exit`, this cannot underflow.
    pub leaves: bool,
    /// Whether some edge leaves for a node from which play ends.
    pub leaves_to_end: bool,
    /// Whether some edge leaves for a node from which it does not.
    pub leaves_to_stall: bool,
    /// Where its edges within the component end. They start where the last action's end.
    pub edges_end: u32,
}

#[derive(Clone, Debug)]
pub struct Component<F> {
    pub movers: Vec<Mover>,
    /// Where each node's actions start, then where the last one's end.
    pub action_starts: Vec<u32>,
    pub actions: Vec<Action<F>>,
    pub edges: Vec<(u32, F)>,
    /// The targets of back edges. Without them the component has no cycle.
    pub is_feedback: Vec<bool>,
    /// The same nodes, in the order in which to eliminate them.
    pub feedback: Vec<u32>,
    /// The absolute rounding error of a value, which matters where terms of both signs cancel.
    pub noise: f64,
}

impl<F> Default for Component<F> {
    fn default() -> Self {
        Self {
            movers: Vec::new(),
            action_starts: vec![0],
            actions: Vec::new(),
            edges: Vec::new(),
            is_feedback: Vec::new(),
            feedback: Vec::new(),
            noise: 0.0,
        }
    }
}

impl<F: Field> Component<F> {
    /// Empties it, to be filled with this many nodes.
    pub fn reset(&mut self, nodes: usize) {
        self.movers.clear();
        self.action_starts.truncate(1);
        self.actions.clear();
        self.edges.clear();
        self.feedback.clear();
        self.is_feedback.clear();
        self.is_feedback.resize(nodes, false);
    }

    pub fn len(&self) -> usize {
        self.movers.len()
    }

    /// Adds a node whose actions are those added since the last.
    #[inline]
    pub fn finish_node(&mut self, mover: Mover) {
        self.movers.push(mover);
        self.action_starts.push(self.actions.len() as u32);
    }

    #[inline]
    pub fn actions_of(&self, node: usize) -> Range<usize> {
        self.action_starts[node] as usize..self.action_starts[node + 1] as usize
    }

    #[inline]
    pub fn edges_of(&self, action: usize) -> &[(u32, F)] {
        let start = action.checked_sub(1).map_or(0, |before| self.actions[before].edges_end);
        &self.edges[start as usize..self.actions[action].edges_end as usize]
    }

    /// The Bellman backup of one action.
    #[inline]
    pub fn worth(&self, action: usize, values: &[F]) -> F {
        let mut worth = self.actions[action].constant.clone();
        for (target, probability) in self.edges_of(action) {
            worth.add_product(probability, &values[*target as usize]);
        }
        worth
    }

    pub fn to_floats(&self) -> Component<f64> {
        let action = |x: &Action<F>| Action {
            constant: x.constant.to_float(),
            exit: x.exit.to_float(),
            leaves: x.leaves,
            leaves_to_end: x.leaves_to_end,
            leaves_to_stall: x.leaves_to_stall,
            edges_end: x.edges_end,
        };
        Component {
            movers: self.movers.clone(),
            action_starts: self.action_starts.clone(),
            actions: self.actions.iter().map(action).collect(),
            edges: self.edges.iter().map(|(target, p)| (*target, p.to_float())).collect(),
            is_feedback: self.is_feedback.clone(),
            feedback: self.feedback.clone(),
            noise: self.noise,
        }
    }

    /// Whether play leaves the component with probability 1, whatever the players do.
    pub fn is_stopping(&self) -> bool {
        let descends = |node: usize, action: usize| {
            self.actions[action].leaves
                || self.edges_of(action).iter().any(|(target, _)| (*target as usize) < node)
        };
        (0..self.len()).all(|node| self.actions_of(node).all(|action| descends(node, action)))
            || !self.attractor(|_, _| true, |x| self.actions[x].leaves, |_| true).contains(&None)
    }

    /// The nodes from which a `goal` action can be reached with positive probability, by `allowed`
    /// actions, when at `hostile` nodes every such action must lead there. Gives each its first
    /// action that brings the goal nearer. It is a breadth-first search backwards, in O(V + E).
    pub fn attractor(
        &self,
        allowed: impl Fn(usize, usize) -> bool,
        goal: impl Fn(usize) -> bool,
        hostile: impl Fn(usize) -> bool,
    ) -> Vec<Option<usize>> {
        let mut predecessors = vec![Vec::new(); self.len()];
        let (mut missing, mut layer) = (vec![0_usize; self.len()], Vec::new());
        for (node, missing) in missing.iter_mut().enumerate() {
            for action in self.actions_of(node).filter(|&action| allowed(node, action)) {
                *missing = if hostile(node) { *missing + 1 } else { 1 };
                layer.extend(goal(action).then_some((action, node)));
                for (target, _) in self.edges_of(action) {
                    predecessors[*target as usize].push((action, node));
                }
            }
        }
        let (mut witnesses, mut is_seen) =
            (vec![None; self.len()], vec![false; self.actions.len()]);
        while !layer.is_empty() {
            layer.sort_unstable();
            for (action, node) in std::mem::take(&mut layer) {
                if std::mem::replace(&mut is_seen[action], true) || missing[node] == 0 {
                    continue;
                }
                missing[node] -= 1;
                if missing[node] == 0 {
                    witnesses[node] = Some(action);
                    layer.append(&mut predecessors[node]);
                }
            }
        }
        witnesses
    }
}
