//! A plan's operations on whole pools whose dice are changed or thrown again.
//!
//! A re-roll lifts some dice, which forgets their faces, and then fills them a kind at a time.

use super::operation::with_operands;
use crate::program::{Die, DieKind, Fault, Pattern, Value, check_most, pick_dice};

#[derive(Clone, Debug, PartialEq)]
pub enum TrackingOp {
    /// A pool, and the die that it was thrown with.
    Track,
    /// Checks a `most:`.
    CheckMost,
    /// A pool, the new face, the most dice to change, and the pattern's operands.
    Change(Pattern<()>),
    /// A pool, the most dice to lift, and the pattern's operands.
    Lift(Pattern<()>),
    /// How many runs of like dice a pool's lifted dice form.
    Runs,
    /// The die of the first such run.
    RunDie,
    /// The length of the first such run.
    RunLength,
    /// A pool, and a pool of faces for its first lifted dice.
    Fill,
}

impl TrackingOp {
    pub fn apply(&self, operands: &[Value]) -> Result<Value, Fault> {
        let mut dice = operands[0].dice().into_owned();
        let pick = |dice: &[Die], shape, most: usize| {
            let pattern = with_operands(shape, &operands[most + 1..]);
            pick_dice(dice, &pattern, operands[most].as_count())
        };
        match self {
            Self::Track => return Ok(operands[0].tracked(&DieKind::new(&operands[1]))),
            Self::CheckMost => return check_most(&operands[0]).map(|_| operands[0].clone()),
            Self::Change(shape) => {
                pick(&dice, shape, 2).into_iter().for_each(|at| dice[at].face = operands[1].clone())
            }
            Self::Lift(shape) => {
                for position in pick(&dice, shape, 1) {
                    if dice[position].kind == DieKind::Unknown {
                        return Err(Fault::UnknownDie);
                    }
                    dice[position].face = Value::Nothing;
                }
            }
            Self::Fill => {
                let lifted = dice.iter_mut().filter(|die| die.is_lifted());
                lifted.zip(operands[1].items()).for_each(|(die, face)| die.face = face.clone());
            }
            Self::Runs | Self::RunDie | Self::RunLength => {
                dice.retain(Die::is_lifted);
                let mut runs = dice.chunk_by(|x, y| x.kind == y.kind);
                return Ok(match self {
                    Self::Runs => Value::Int(runs.count() as i64),
                    Self::RunDie => runs.next().map_or(Value::Int(1), |run| run[0].kind.to_value()),
                    _ => Value::Int(runs.next().map_or(0, <[Die]>::len) as i64),
                });
            }
        }
        Ok(Value::from_dice(dice))
    }
}
