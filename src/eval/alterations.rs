//! Re-rolling and changing the dice of a finished pool.

use super::dice::{DieFaces, DieRef};
use super::evaluator::{Evaluator, Flow, fault_at, value_size};
use super::trace::{ThrowKind, TracedThrow};
use crate::program::{Alteration, DieKind, Expr, Fault, Value, check_most, pick_dice};

impl<'p> Evaluator<'p, '_> {
    #[inline(never)]
    pub(super) fn eval_alteration(&mut self, alteration: &'p Alteration, expr: &'p Expr) -> Flow {
        let (span, ty) = (expr.span, expr.ty.item());
        let pool = self.eval(&alteration.pool)?;
        let pattern = self.eval_pattern(&alteration.pattern)?;
        let to = alteration.to.as_ref().map(|to| self.eval(to)).transpose()?;
        let most = match &alteration.most {
            Some(most) => check_most(&self.eval(most)?).map_err(fault_at(span))?,
            None => usize::MAX,
        };
        self.charge(value_size(&pool).saturating_mul(pattern.0.len()), span)?;
        let mut dice = pool.dice().into_owned();
        let picked = pick_dice(&dice, &pattern, most);
        if let Some(face) = to {
            for die in picked {
                dice[die].face = face.clone();
                let (kind, face) = (ThrowKind::Change, face.clone());
                self.record_throw(TracedThrow { die, kind, face });
            }
            return Ok(Value::from_dice(dice));
        }

        let before = pool.dice();
        for alike in picked.chunk_by(|x, y| before[*x].kind == before[*y].kind) {
            let faces = match &before[alike[0]].kind {
                DieKind::Sides(sides) => DieFaces::Numbered(*sides as usize),
                DieKind::Faces(faces) => DieFaces::Listed(faces),
                DieKind::Unknown => return Err(fault_at(span)(Fault::UnknownDie)),
            };
            let die = DieRef { faces, ty, span };
            self.begin_throws(&die, alike.len(), true)?;
            for &position in alike {
                dice[position].face = self.throw(&die, ty, position, ThrowKind::Reroll)?.1;
            }
        }
        Ok(Value::from_dice(dice))
    }
}
