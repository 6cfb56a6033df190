//! Leaves out bookkeeping: the statements that no die touched, and the insides of a `helper`.

use rustc_hash::FxHashSet;

use super::Explainer;
use super::mechanisms::retain_dice_steps;
use super::step::{ExplanationStep, StepKind, Steps};
use crate::eval::trace::{Event, Node};
use crate::program::{ExprKind, FunctionKind, LocalId, Value};
use crate::source::with_stack;

/// The parameters whose arguments a die or a choice may have affected, as a bit set.
#[derive(Clone, Copy, Default)]
pub struct TouchedParameters(u128);

impl TouchedParameters {
    pub const ALL: Self = Self(u128::MAX);

    fn contains(self, position: usize) -> bool {
        position >= 128 || self.0 >> position & 1 == 1
    }
}

/// What the dice touched in one run of a rule. It follows only the outermost statements, and counts
/// all that one assigns as touched if any of it is, so it needs no control dependences.
#[derive(Default)]
pub struct Bookkeeping {
    touched: FxHashSet<LocalId>,
    /// The addresses of the statements that are left out, unless they have more to show.
    statements: FxHashSet<usize>,
}

impl Bookkeeping {
    pub fn analyse(run: &Node, parameter_count: usize, parameters: TouchedParameters) -> Self {
        let touched = (0..parameter_count).filter(|&at| parameters.contains(at)).map(LocalId);
        let mut found = Self { touched: touched.collect(), ..Self::default() };
        for statement in run.children.iter().flat_map(|body| &body.core().children) {
            if found.is_touched(statement) {
                found.touch_assigned(statement);
            } else if run.throw_count > 0 && is_bookkeeping(statement) {
                found.statements.insert(std::ptr::from_ref(statement).addr());
            }
        }
        found
    }

    pub fn contains(&self, statement: &Node) -> bool {
        self.statements.contains(&std::ptr::from_ref(statement).addr())
    }

    fn is_touched(&self, node: &Node) -> bool {
        node.throws_or_reads(&self.touched)
    }

    /// Includes the branches that were not taken, since the dice decided that too.
    fn touch_assigned(&mut self, statement: &Node) {
        let Some(statement) = statement.expr() else { return };
        statement.walk(&mut |expr| {
            if let ExprKind::Assign { local, .. } | ExprKind::For { local, .. } = expr.kind {
                self.touched.insert(local);
            }
        });
    }
}

/// Whether a statement only copies values or sets flags. Arithmetic is a rule's working.
fn is_bookkeeping(statement: &Node) -> bool {
    statement.is_statement() && statement.value.is_some() && !calculates(statement)
}

fn calculates(node: &Node) -> bool {
    match (&node.event, &node.value, node.core().kind()) {
        (Event::Condition(_), ..) | (_, Some(Value::Bool(_)), _) => false,
        (.., Some(ExprKind::Op(..) | ExprKind::PatternOp(..) | ExprKind::Call(..))) => {
            !node.is_passthrough()
        }
        _ => with_stack(|| node.own_children().any(calculates)),
    }
}

impl Explainer<'_> {
    pub fn touched_parameters(self, call: &Node) -> TouchedParameters {
        let Some(ExprKind::Call(_, arguments)) = call.kind() else { return TouchedParameters::ALL };
        let is_touched = |argument: &Node| match self.bookkeeping {
            Some(bookkeeping) => bookkeeping.is_touched(argument),
            None => self.function.kind != FunctionKind::Synthetic || argument.throw_count > 0,
        };
        let each = arguments.iter().zip(&call.children);
        let touched = each.filter(|((position, _), x)| *position < 128 && is_touched(x));
        TouchedParameters(touched.map(|((position, _), _)| 1 << position).sum())
    }
}

/// Keeps of a helper's steps only its dice, and moves any mark of a house rule to its `call`.
pub fn summarise_helper(steps: Steps, run: &Node, call: &mut ExplanationStep) -> Steps {
    if has_choice(run) {
        return steps;
    }
    call.house_rule = call.house_rule.take().or_else(|| first_house_rule(&steps));
    let mut steps = if run.throw_count == 0 { Vec::new() } else { retain_dice_steps(steps) };
    steps.retain(|step| step.kind != StepKind::Modifier || !step.steps.is_empty());
    steps
}

fn has_choice(node: &Node) -> bool {
    node.throw_count > 0
        && (!node.choices.is_empty() || with_stack(|| node.children.iter().any(has_choice)))
}

fn first_house_rule(steps: &[ExplanationStep]) -> Option<String> {
    let own = |step: &ExplanationStep| step.house_rule.clone();
    steps.iter().find_map(|x| own(x).or_else(|| with_stack(|| first_house_rule(&x.steps))))
}
