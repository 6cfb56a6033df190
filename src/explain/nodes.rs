//! Queries on a trace node, answered from its event and its instruction's [`Origin`].

use rustc_hash::FxHashSet;

use crate::eval::trace::{Event, Node};
use crate::program::{ExprKind, FunctionKind, LocalId, Op, Origin, PatternOp, SourceTag, Type};
use crate::source::{Span, with_stack};

impl<'p> Node<'p> {
    pub fn origin(&self) -> Origin {
        self.expr().map_or(Origin::Plain, |expr| expr.origin)
    }

    /// The node without the wrappers that the checker inserted.
    pub fn core(&self) -> &Self {
        match (self.origin(), &self.children[..]) {
            (Origin::Implicit, [inner]) => inner.core(),
            _ => self,
        }
    }

    /// The assignments to any temporaries, and the expression that reads them.
    pub fn split_temporaries(&self) -> (&[Self], &Self) {
        let split = self.children.split_last().filter(|_| self.origin() == Origin::Temporaries);
        split.map_or((&[], self), |(last, temporaries)| (temporaries, last))
    }

    pub fn is_assignment(&self) -> bool {
        matches!(self.split_temporaries().1.origin(), Origin::Assign { .. })
    }

    pub fn is_call(&self) -> bool {
        matches!(self.split_temporaries().1.kind(), Some(ExprKind::Call(..)))
    }

    pub fn is_constant(&self) -> bool {
        matches!(self.kind(), Some(ExprKind::Constant(_)))
    }

    /// Whether this is a constant that has no name.
    pub fn is_literal(&self) -> bool {
        self.core().is_constant() && self.core().origin() != Origin::Name
    }

    pub fn is_statement(&self) -> bool {
        self.expr().is_some_and(|expr| expr.ty == Type::Nothing)
    }

    pub fn is_loop(&self) -> bool {
        use ExprKind::{For, Repeat, While};
        matches!(self.kind(), Some(For { .. } | While { .. } | Repeat { .. }))
    }

    pub fn is_dice(&self) -> bool {
        use ExprKind::{Alter, Draw, Of, Roll};
        matches!(self.kind(), Some(Roll(_) | Alter(_) | Draw { .. } | Of { .. }))
    }

    pub fn is_decision(&self) -> bool {
        matches!(self.kind(), Some(ExprKind::Decide(_)))
    }

    /// For a `secretly` block, its two decisions.
    pub fn secret_decisions(&self) -> Option<&Self> {
        let Some(ExprKind::Block(_)) = self.kind() else { return None };
        let decide = self.children.first()?.children.first()?;
        matches!(decide.kind()?, ExprKind::Decide(both) if both.len() > 1).then_some(decide)
    }

    /// Whether this takes more than one step to explain.
    pub fn is_compound(&self) -> bool {
        match self.origin() {
            Origin::If | Origin::Match { .. } => true,
            Origin::Temporaries => false,
            _ => matches!(self.kind(), Some(ExprKind::Block(_))),
        }
    }

    /// Whether this only forwards values that are already known.
    pub fn is_passthrough(&self) -> bool {
        use ExprKind::{Assign, Constant, Local};
        let core = self.core();
        let forwards = match core.kind() {
            Some(Constant(_) | Local(_) | Assign { .. }) => true,
            Some(ExprKind::Op(op, _)) => matches!(op, Op::MakeRecord | Op::Field(_)),
            _ => core.origin() == Origin::Temporaries,
        };
        forwards && with_stack(|| core.children.iter().all(Self::is_passthrough))
    }

    /// Whether this is a local or a constant, or a projection of one.
    pub fn is_access(&self) -> bool {
        matches!(self.projection_base().kind(), Some(ExprKind::Local(_) | ExprKind::Constant(_)))
    }

    /// Whether this reduces many values to one, which a reader would otherwise have to compute.
    pub fn is_aggregate(&self) -> bool {
        use Op::*;
        match self.kind() {
            Some(ExprKind::Op(Sum | Len | ListMin | ListMax | Any | All | Beats, _)) => true,
            Some(ExprKind::Op(First | Index | Field(_) | Attribute(_), _)) => true,
            kind => matches!(kind, Some(ExprKind::PatternOp(PatternOp::Count, ..))),
        }
    }

    /// Whether this keeps some of a pool's dice and drops the others.
    pub fn is_selection(&self) -> bool {
        use Op::*;
        match self.kind() {
            Some(ExprKind::Op(KeepHighest | KeepLowest | DropHighest | DropLowest, _)) => true,
            Some(ExprKind::PatternOp(op, ..)) => matches!(op, PatternOp::Keep | PatternOp::Drop),
            _ => false,
        }
    }

    /// Its children, but for the body of a callee.
    pub fn own_children(&self) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(|child| !matches!(child.event, Event::Body(_)))
    }

    /// Whether this throws dice, makes a choice, or reads one of its own function's `locals`.
    pub fn throws_or_reads(&self, locals: &FxHashSet<LocalId>) -> bool {
        self.throw_count > 0
            || matches!(self.kind(), Some(ExprKind::Local(local)) if locals.contains(local))
            || with_stack(|| self.own_children().any(|child| child.throws_or_reads(locals)))
    }

    pub fn has_call(&self) -> bool {
        let is_call = self.as_call().is_some() && !self.is_plain_cell();
        is_call || with_stack(|| self.children.iter().any(Self::has_call))
    }

    /// Whether this reads a column that has dice, and threw none.
    pub fn is_plain_cell(&self) -> bool {
        self.throw_count == 0 && self.callee_kind() == Some(FunctionKind::Column)
    }

    pub fn callee_kind(&self) -> Option<FunctionKind> {
        self.as_call().map(|(_, function, _)| function.kind)
    }

    /// The part of a call that precedes its arguments.
    pub fn callee_span(&self) -> Span {
        let origin = self.split_temporaries().1.origin();
        if let Origin::Call { callee } = origin { callee } else { self.span() }
    }

    /// The parameter that receives a call's argument at `index`, in evaluation order.
    pub fn parameter_name(&self, index: usize) -> Option<&'p str> {
        let ExprKind::Call(_, arguments) = self.kind()? else { return None };
        self.as_call()?.1.locals[arguments.get(index)?.0].name.as_deref()
    }

    /// The base of a chain of projections such as `.grade` and `.len()`, or else the node itself.
    pub fn projection_base(&self) -> &Self {
        let mut node = self;
        while let Some(ExprKind::Op(op, _)) = node.kind()
            && matches!(op, Op::Field(_) | Op::Attribute(_) | Op::Index | Op::Len | Op::First)
            && let Some(base) = node.children.first().filter(|x| x.throw_count == node.throw_count)
        {
            node = base;
        }
        node
    }

    /// The selected arm or cell, with its keys. The nodes evaluated before it go in `tests`.
    pub fn selected_arm<'n>(&'n self, tests: &mut Vec<&'n Self>) -> Option<(&'n Self, &'p [Span])> {
        let (earlier, next) = match self.kind() {
            Some(ExprKind::Tagged(SourceTag::Selected { keys }, _)) => return Some((self, keys)),
            Some(ExprKind::If { .. }) => self.as_conditional(),
            Some(ExprKind::Block(_) | ExprKind::Op(Op::CheckBounds(..), _)) | None => {
                self.children.split_last().map(|(last, earlier)| (earlier, Some(last)))?
            }
            _ => (std::slice::from_ref(self), None),
        };
        tests.extend(earlier);
        next?.selected_arm(tests)
    }
}
