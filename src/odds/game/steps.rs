//! A game in A-normal form. Its expressions' locals are slots, and none decides or returns.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::program::{
    Expr, ExprId, ExprKind, FieldType, FramePart, Function, FunctionId, FunctionKind, Local,
    LocalId, RecordType, Type,
};
use crate::source::Span;

#[derive(Default)]
pub struct NormalForm {
    pub slots: Vec<Slot>,
    /// The game itself is the first.
    pub instances: Vec<Instance>,
    pub points: Vec<Point>,
    /// The instance that each call in each instance enters.
    pub callees: FxHashMap<(usize, ExprId), usize>,
    /// The slots that keep the game's parameters as they were given. The first slots start as them.
    pub inputs: Vec<LocalId>,
    /// Whether any step is a [`Step::Jump`].
    pub is_recursive: bool,
}

pub struct Slot {
    pub instance: usize,
    /// Where the evaluator keeps it. `None` if it is never live at a decision.
    pub part: Option<FramePart>,
    pub local: Local,
    /// Whether it is updated from its own value, as a tally is.
    pub is_accumulator: bool,
}

/// A rule as called from one place.
pub struct Instance {
    pub function: FunctionId,
    /// The caller to which it returns.
    pub parent: Option<usize>,
    /// The slot of each of its locals.
    pub slots: BTreeMap<LocalId, LocalId>,
    pub steps: Vec<Step>,
}

pub enum Step {
    Run(Expr),
    /// Holds the index of a point.
    Decide(usize),
    If(Expr, [Vec<Step>; 2]),
    /// Runs `test`, leaves unless the condition holds, runs `body`, and starts again.
    Loop {
        test: Vec<Step>,
        condition: Expr,
        body: Vec<Step>,
        /// For a `for`, its position's slot and its last position.
        counter: Option<(LocalId, Expr)>,
    },
    /// Its arguments are already in their slots, as are a jump's.
    Call {
        instance: usize,
        result: Option<LocalId>,
    },
    /// A recursive tail call.
    Jump(usize),
    Return(Expr),
}

/// A place at which best play makes one decision, or two at once.
pub struct Point {
    pub instance: usize,
    /// The `Decide` expression, and which of its decisions are made here.
    pub expr: ExprId,
    pub is_solved: [bool; 2],
    pub offers: Vec<Offer>,
    /// A slot for the record of the offers' choices.
    pub choices: LocalId,
    /// The names that can be seen from here, the deciding rule's first.
    pub names: Vec<VisibleName>,
    pub filter: Option<Expr>,
}

pub struct Offer {
    pub label: Arc<str>,
    pub span: Span,
    pub player: Expr,
    pub options: Expr,
    pub has_habit: bool,
    pub choice: LocalId,
}

pub struct VisibleName {
    /// The rule that has it, unless that is the deciding one.
    pub caller: Option<String>,
    pub name: String,
    pub slot: LocalId,
}

impl Instance {
    pub fn new(function: FunctionId, parent: Option<usize>) -> Self {
        Self { function, parent, slots: BTreeMap::new(), steps: Vec::new() }
    }
}

impl NormalForm {
    pub fn read(&self, slot: LocalId) -> Expr {
        let Local { ty, span, .. } = &self.slots[slot.0].local;
        Expr::new(ExprKind::Local(slot), ty.clone(), *span)
    }

    /// The last slot is for the game's result.
    pub fn result(&self) -> LocalId {
        LocalId(self.slots.len() - 1)
    }

    /// An instance, then those that it returns to.
    pub fn call_stack(&self, instance: usize) -> impl Iterator<Item = &Instance> {
        let indexes = std::iter::successors(Some(instance), |&x| self.instances[x].parent);
        indexes.map(|index| &self.instances[index])
    }

    /// A function whose parameters are the slots.
    pub fn function(&self, body: Expr, result_type: Type) -> Function {
        synthetic(self.slots.iter().map(|slot| slot.local.clone()).collect(), body, result_type)
    }

    /// A call to such a function, which passes every slot. Slicing later drops the dead ones.
    pub fn call(&self, function: FunctionId, ty: &Type, span: Span) -> Expr {
        let arguments = (0..self.slots.len()).map(|slot| (slot, self.read(LocalId(slot))));
        Expr::new(ExprKind::Call(function, arguments.collect()), ty.clone(), span)
    }
}

pub fn synthetic(parameters: Vec<Local>, body: Expr, result_type: Type) -> Function {
    Function {
        name: String::new(),
        kind: FunctionKind::Synthetic,
        parameter_count: parameters.len(),
        locals: parameters,
        result_type,
        span: body.span,
        body,
        house_overrides: Vec::new(),
        goal: None,
    }
}

pub fn tuple_type(types: impl IntoIterator<Item = Type>) -> Type {
    let fields = types.into_iter().map(|ty| FieldType { name: String::new(), ty }).collect();
    Type::Record(Arc::new(RecordType { declared: None, fields, tags: None }))
}
