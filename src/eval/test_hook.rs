//! Delegates each [`TestOp`] of a test's function to a hook.

use super::error::EvalError;
use super::evaluator::{Evaluator, Flow, Unwind};
use crate::program::{Expr, TestOp, Value};

/// Takes `&self` because it is re-entrant: a test operation's operands may contain others.
pub trait TestHook<'p> {
    /// Evaluates `expr`, whose operation is `op`. Its operands have not been evaluated.
    fn handle(
        &self,
        test: &mut SuspendedTest<'_, 'p, '_>,
        op: TestOp,
        operands: &'p [Expr],
        expr: &'p Expr,
    ) -> Result<Value, EvalError>;
}

/// The evaluator, suspended at a test operation.
pub struct SuspendedTest<'e, 'p, 'd>(pub(super) &'e mut Evaluator<'p, 'd>);

impl<'p> SuspendedTest<'_, 'p, '_> {
    pub fn eval(&mut self, expr: &'p Expr) -> Result<Value, EvalError> {
        match self.0.eval(expr) {
            Ok(value) | Err(Unwind::Return(value)) => Ok(value),
            Err(Unwind::Error(error)) => Err(error),
        }
    }

    /// The values of the test's locals. An unassigned one is `Nothing`.
    pub fn locals(&self) -> &[Value] {
        &self.0.frame.locals
    }
}

impl<'p> Evaluator<'p, '_> {
    #[inline(never)]
    pub(super) fn eval_test(&mut self, op: TestOp, operands: &'p [Expr], expr: &'p Expr) -> Flow {
        let Some(hook) = self.hook else { return Ok(Value::Nothing) };
        hook.handle(&mut SuspendedTest(self), op, operands, expr).map_err(Unwind::Error)
    }
}
