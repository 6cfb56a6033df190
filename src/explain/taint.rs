//! Dynamic taint analysis over one run of a rule: which locals depend on dice.

use rustc_hash::FxHashSet;

use crate::eval::trace::Node;
use crate::program::{ExprKind, LocalId, Op};
use crate::source::with_stack;

#[derive(Default)]
pub struct DiceTaint {
    /// Locals assigned from, or iterating over, dice or another tainted local.
    tainted: FxHashSet<LocalId>,
    /// Pool locals whose sum is used.
    summed: FxHashSet<LocalId>,
}

impl DiceTaint {
    pub fn analyse(run: &Node) -> Self {
        let mut taint = Self::default();
        taint.propagate(run);
        taint
    }

    pub fn is_summed(&self, local: LocalId) -> bool {
        self.summed.contains(&local)
    }

    /// Whether this throws dice, or reads a tainted local.
    pub fn is_tainted(&self, node: &Node) -> bool {
        node.throws_or_reads(&self.tainted)
    }

    fn propagate(&mut self, node: &Node) {
        if let Some(ExprKind::For { local, .. }) = node.kind()
            && node.children.iter().take_while(|x| x.expr().is_some()).any(|x| self.is_tainted(x))
        {
            self.tainted.insert(*local);
        }
        with_stack(|| node.own_children().for_each(|child| self.propagate(child)));
        match (node.kind(), node.children.first().and_then(Node::kind)) {
            (Some(ExprKind::Op(Op::Sum, _)), Some(ExprKind::Local(pool))) => {
                self.summed.insert(*pool);
            }
            (Some(ExprKind::Assign { local, .. }), _) if self.is_tainted(node) => {
                self.tainted.insert(*local);
            }
            _ => {}
        }
    }
}
