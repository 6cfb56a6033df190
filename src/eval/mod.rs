//! The reference evaluator, which defines the language, and its explainer.
//!
//! It is a tree-walking interpreter that asks a [`DiceSource`] for each face. Faster engines, such
//! as the exact one, are correct only if they agree with it.

mod dice;
mod error;
mod evaluator;
mod explain;
mod face;
mod replay;
mod step;
mod test_hook;
mod throws;
mod trace;
mod witness_search;

pub use dice::{DiceSource, DieRef, SeededDice};
pub use error::{EvalError, EvalErrorKind};
pub use face::{Face, to_dice_argument};
pub use replay::ReplayDice;
pub use step::{DieStatus, DisplayDie, DisplayPool, ExplanationStep, StepKind, StepPart};
pub use test_hook::{SuspendedTest, TestHook, run_test};
pub use witness_search::find_witness;

use crate::program::{FunctionId, Program, Value};
use crate::source::{Diagnostic, Sources};
use evaluator::Evaluator;

/// The result of one roll of a rule, with its faces and explanation.
#[derive(Clone, Debug)]
pub struct RollResult {
    pub result: Result<Value, EvalError>,
    /// In replay order.
    pub faces: Vec<Face>,
    /// The explanation, up to any error.
    pub steps: Vec<ExplanationStep>,
    /// The final values of the script's locals.
    pub script_locals: Vec<Value>,
}

/// Rolls a function and explains it. A replay with faces left over fails.
pub fn roll(
    program: &Program,
    sources: &Sources,
    function: FunctionId,
    arguments: &[Value],
    dice: &mut dyn DiceSource,
) -> RollResult {
    let mut evaluator = Evaluator::new(program, dice).with_trace();
    let result = evaluator.run(function, arguments);
    let (faces, script_locals) = (evaluator.faces(), evaluator.script_locals);
    let steps = explain::explain_trace(evaluator.trace, program, sources);
    let result = result.and_then(|value| match dice.finish() {
        Ok(()) => Ok(value),
        Err(mismatch) => {
            Err(EvalError::new(EvalErrorKind::ReplayMismatch(mismatch), program[function].span))
        }
    });
    RollResult { result, faces, steps, script_locals }
}

/// Rolls a function without explaining it. The dice source may be reused for further rolls.
pub fn roll_untraced(
    program: &Program,
    function: FunctionId,
    arguments: &[Value],
    dice: &mut dyn DiceSource,
) -> RollResult {
    let mut evaluator = Evaluator::new(program, dice);
    let result = evaluator.run(function, arguments);
    let (faces, script_locals) = (evaluator.faces(), evaluator.script_locals);
    RollResult { result, faces, steps: Vec::new(), script_locals }
}

/// Evaluates a function that rolls no dice.
pub fn evaluate(
    program: &Program,
    function: FunctionId,
    arguments: &[Value],
) -> Result<Value, Diagnostic> {
    roll_untraced(program, function, arguments, &mut dice::NoDice)
        .result
        .map_err(|error| error.to_diagnostic())
}
