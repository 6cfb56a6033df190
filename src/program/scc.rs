//! Strongly connected components by an iterative form of Tarjan's algorithm, in O(V + E).
//!
//! A graph crate would need its own copy of a chain's millions of transitions.

use std::convert::Infallible;
use std::ops::Range;

/// The components of a graph, in topological order. Each one's nodes are in depth-first post-order.
pub struct Components {
    nodes: Vec<u32>,
    /// Where each component ends in `nodes`, last component first.
    ends: Vec<u32>,
}

impl Components {
    /// `successors` may name nodes from `count` up, which are ignored.
    pub fn tarjan<'a>(count: usize, successors: impl Fn(usize) -> &'a [u32]) -> Self {
        let Ok(components) = Self::try_tarjan(0..count, successors, || Ok::<_, Infallible>(()));
        components
    }

    /// As [`Self::tarjan`], for a range of nodes. It calls `poll` at every step, and stops at its
    /// first error.
    pub fn try_tarjan<'a, E>(
        range: Range<usize>,
        successors: impl Fn(usize) -> &'a [u32],
        mut poll: impl FnMut() -> Result<(), E>,
    ) -> Result<Self, E> {
        const FINISHED: u32 = u32::MAX;
        let (base, count) = (range.start, range.len());
        let mut components = Self { nodes: Vec::with_capacity(count), ends: Vec::new() };
        // Zero if unvisited; else the lowest height on the stack that the node is known to reach.
        let mut lowlink = vec![0; count];
        // The number of nodes on Tarjan's stack, and those of them that the search has left.
        let (mut height, mut left) = (0, Vec::new());
        let mut path: Vec<(usize, &[u32], u32)> = Vec::new();
        for root in 0..count {
            let mut entering = (lowlink[root] == 0).then_some(root);
            loop {
                poll()?;
                if let Some(node) = entering.take() {
                    height += 1;
                    lowlink[node] = height;
                    path.push((node, successors(base + node), height));
                }
                let Some((node, edges_left, own)) = path.last_mut() else { break };
                if let Some((&next, rest)) = edges_left.split_first() {
                    let next = (next as usize).wrapping_sub(base);
                    match lowlink.get(next) {
                        Some(0) => {
                            entering = Some(next);
                            continue;
                        }
                        Some(&reached) => lowlink[*node] = lowlink[*node].min(reached),
                        None => {}
                    }
                    *edges_left = rest;
                    continue;
                }
                left.push(*node as u32);
                if lowlink[*node] == *own {
                    for member in left.drain(left.len() - (height + 1 - *own) as usize..) {
                        lowlink[member as usize] = FINISHED;
                        components.nodes.push(base as u32 + member);
                    }
                    height = *own - 1;
                    components.ends.push(components.nodes.len() as u32);
                }
                path.pop();
            }
        }
        Ok(components)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &[u32]> {
        (0..self.ends.len()).rev().map(|index| {
            let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
            &self.nodes[start as usize..self.ends[index] as usize]
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn components_come_before_those_that_they_lead_to() {
        let edges: [&[u32]; 5] = [&[3], &[2, 9], &[1, 4], &[0, 1], &[4]];
        let components = Components::tarjan(5, |node| edges[node]);
        assert_eq!(components.iter().collect::<Vec<_>>(), [&[3, 0][..], &[2, 1], &[4]]);
    }
}
