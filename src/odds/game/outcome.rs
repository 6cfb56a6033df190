//! The Markov chain that best play leaves of a game's graph: where it ends, and what it visits.

use super::field::Field;
use super::graph::{DIVERGENT, TRUNCATED};
use super::solver::GameSolver;
use crate::odds::exact::prelude::*;
use crate::odds::exact::{EXIT_BASE, TransitionMatrix, absorb};

struct Chain<W> {
    transitions: TransitionMatrix<W>,
    /// The node of each state.
    nodes: Vec<u32>,
    /// The results, still unweighted.
    exits: Distribution<W>,
}

impl<F: Field> GameSolver<'_, F> {
    /// The distribution of the game's result, which the last cut must keep.
    pub fn outcome(&mut self, root: usize) -> Evaluated<F::Weight> {
        let Chain { transitions, mut exits, .. } = self.chain(root)?;
        let (count, budget) = (ABORTS.len() + exits.len(), &mut self.engine.budget);
        let (masses, has_closed_class) = absorb(&transitions, &[], count, budget, |_, _| {})?;
        exits.masses = masses;
        if has_closed_class {
            exits.record_abort(Abort::Divergent, None);
        }
        Ok(exits)
    }

    /// How often best play meets each node, on average. One that it never leaves counts once.
    pub fn visits(&mut self, root: usize) -> Result<Vec<f64>> {
        let (chain, mut visits) = (self.chain(root)?, vec![0.0; self.graph.len()]);
        let (count, budget) = (ABORTS.len() + chain.exits.len(), &mut self.engine.budget);
        let record =
            |state: u32, times: &f64| visits[chain.nodes[state as usize] as usize] = *times;
        absorb(&chain.transitions.to_floats(budget)?, &[], count, budget, record)?;
        Ok(visits)
    }

    fn chain(&mut self, root: usize) -> Result<Chain<F::Weight>> {
        const UNSEEN: u32 = u32::MAX;
        let (graph, width) = (&self.graph, usize::from(self.game.cuts.keeps_result));
        let (transitions, exits) = (TransitionMatrix::default(), Distribution::new(width));
        let mut chain = Chain { transitions, nodes: vec![root as u32], exits };
        let (mut states, mut row) =
            (vec![UNSEEN; graph.len()], Weights::new(Vec::new(), <F::Weight>::ONE));
        states[root] = 0;
        while let Some(&node) = chain.nodes.get(chain.transitions.explored()) {
            graph.for_each_play(node as usize, |action, share| {
                for (target, probability) in graph.edges_of(action) {
                    let state = &mut states[target as usize];
                    if *state == UNSEEN {
                        let is_terminal = graph.actions_of(target as usize).is_empty();
                        *state = chain.add(
                            target,
                            is_terminal.then(|| {
                                self.situations.get(target as usize).1.get(1..).unwrap_or_default()
                            }),
                        );
                    }
                    let (weight, scale) = share.times(probability).to_weight();
                    chain.transitions.targets.push(*state);
                    row.add(row.values.len(), Mass(&<F::Weight>::ONE, &weight, &scale));
                }
            });
            self.engine.budget.spend(row.values.len(), 4)?;
            chain.transitions.finish_state(row.drain());
        }
        Ok(chain)
    }
}

impl<W: Weight> Chain<W> {
    /// The target that stands for a node. A terminal one comes with its result.
    fn add(&mut self, node: u32, result: Option<&[i64]>) -> u32 {
        let exit = match (node, result) {
            (_, None) => {
                self.nodes.push(node);
                return self.nodes.len() as u32 - 1;
            }
            (TRUNCATED | DIVERGENT, _) => {
                let abort = if node == TRUNCATED { Abort::Truncated } else { Abort::Divergent };
                self.exits.record_abort(abort, None);
                abort as usize
            }
            (_, Some(result)) => ABORTS.len() + self.exits.rows.intern(result),
        };
        EXIT_BASE + exit as u32
    }
}
