//! Throwing dice and drawing cards, in the order that seeds and replays rely on.
//!
//! A roll's operands come first, then every first throw, then the re-rolls in waves, then the
//! explosions in waves. Each wave goes in die order.

use super::dice::{DieFaces, DieRef};
use super::error::EvalErrorKind;
use super::evaluator::{Evaluator, Flow, Unwind, fault_at, value_size};
use super::trace::{ThrowKind, TracedThrow};
use crate::program::{
    DieKind, Explosion, Expr, Fault, Op, Pattern, RethrowClause, RollExpr, RollFaces, Type, Value,
    check_dice_count, check_die_sides,
};
use crate::source::{Diagnostic, Span, limits};

/// Every face is stored for replay, so a throw costs enough steps to bound that memory.
const STEPS_PER_THROW: usize = 8;

/// A [`RethrowClause`] with its operands evaluated.
struct Rethrow {
    kind: ThrowKind,
    pattern: Option<Pattern<Value>>,
    limit: Option<i64>,
}

impl<'p> Evaluator<'p, '_> {
    #[inline(never)]
    pub(super) fn eval_roll(&mut self, roll: &'p RollExpr, expr: &'p Expr) -> Flow {
        let (span, ty) = (expr.span, expr.ty.item());
        let count = self.eval(&roll.count)?.as_int();
        let kind = match &roll.faces {
            RollFaces::Sides(die) | RollFaces::Items(die) => self.eval(die)?,
            RollFaces::Listed(faces) => Value::List(self.eval_all(faces)?.into()),
        };
        let mut rethrows = Vec::new();
        if let Some(reroll) = &roll.reroll {
            rethrows.push(self.eval_rethrow(ThrowKind::Reroll, reroll)?);
        }
        if let Some((explosion, rethrow)) = &roll.explosion {
            rethrows.push(self.eval_rethrow(ThrowKind::Explosion(*explosion), rethrow)?);
        }

        let count = check_dice_count(count).map_err(fault_at(span))?;
        let faces = match &kind {
            Value::Int(sides) => {
                DieFaces::Numbered(check_die_sides(*sides).map_err(fault_at(span))?)
            }
            list if list.items().is_empty() => return Err(fault_at(span)(Fault::NoFaces)),
            list => DieFaces::Listed(list.items()),
        };
        let die = DieRef { faces, ty, span };
        let patterns = rethrows.iter().map(|rethrow| self.finite_pattern(rethrow, &die));
        let patterns = patterns.collect::<Flow<Vec<_>>>()?;

        self.begin_throws(&die, count, false)?;
        let mut pool = Vec::with_capacity(count);
        for position in 0..count {
            pool.push(self.throw(&die, ty, position, ThrowKind::First)?.1);
        }
        for (rethrow, pattern) in rethrows.iter().zip(&patterns) {
            self.run_rethrows(&die, ty, rethrow, pattern, &mut pool)?;
        }
        let (pool, is_tracked) = (Value::pool(pool), self.tracks_dice && roll.has_single_throws());
        Ok(if is_tracked { pool.tracked(&DieKind::new(&kind)) } else { pool })
    }

    #[inline(never)]
    pub(super) fn eval_draw(
        &mut self,
        deck: &'p Expr,
        count: Option<&'p Expr>,
        span: Span,
    ) -> Flow {
        let ty = deck.ty.item();
        let deck = self.eval(deck)?;
        let wanted = count.map_or(Ok(Value::Int(1)), |count| self.eval(count))?.as_int();
        self.charge(value_size(&deck), span)?;
        let mut left = deck.items().to_vec();
        if wanted < 0 {
            return Err(fault_at(span)(Fault::NegativeCount { count: wanted, action: "draw" }));
        } else if wanted > left.len() as i64 {
            return Err(fault_at(span)(Fault::DeckExhausted { wanted, left: left.len() }));
        }

        let full = DieRef { faces: DieFaces::Deck(&left), ty, span };
        self.begin_throws(&full, wanted as usize, false)?;
        let mut hand = Vec::new();
        for card in 0..wanted as usize {
            let die = DieRef { faces: DieFaces::Deck(&left), ty, span };
            let (position, _) = self.throw(&die, ty, card, ThrowKind::First)?;
            hand.push(left.swap_remove(position));
        }
        Ok(if count.is_some() { Value::List(hand.into()) } else { hand.swap_remove(0) })
    }

    fn eval_rethrow(&mut self, kind: ThrowKind, clause: &'p RethrowClause) -> Flow<Rethrow> {
        let pattern =
            clause.pattern.as_ref().map(|pattern| self.eval_pattern(pattern)).transpose()?;
        let limit = clause.limit.as_ref().map(|limit| self.eval(limit)).transpose()?;
        Ok(Rethrow { kind, pattern, limit: limit.as_ref().map(Value::as_int) })
    }

    /// The pattern of faces to rethrow, after checking that rethrowing can terminate.
    fn finite_pattern(&mut self, rethrow: &Rethrow, die: &DieRef) -> Flow<Pattern<Value>> {
        let highest = || Pattern::equal_to(die.highest());
        let pattern = rethrow.pattern.clone().unwrap_or_else(highest);
        match rethrow.limit {
            Some(0..) => Ok(pattern),
            Some(count) => {
                Err(fault_at(die.span)(Fault::NegativeCount { count, action: "throw again" }))
            }
            None => {
                for position in 0..die.sides() {
                    self.charge(pattern.0.len(), die.span)?;
                    if !pattern.matches(&die.face(position)) {
                        return Ok(pattern);
                    }
                }
                Err(fault_at(die.span)(Fault::InfiniteRethrow))
            }
        }
    }

    fn run_rethrows(
        &mut self,
        die: &DieRef,
        ty: &'p Type,
        rethrow: &Rethrow,
        pattern: &Pattern<Value>,
        pool: &mut Vec<Value>,
    ) -> Flow<()> {
        // The index of each original die, with the latest face of it or of its extra die.
        let mut wave: Vec<_> = pool.iter().cloned().enumerate().collect();
        for _ in 0..rethrow.limit.unwrap_or(i64::MAX) {
            self.charge(wave.len().saturating_mul(pattern.0.len()), die.span)?;
            wave.retain(|(_, face)| pattern.matches(face));
            if wave.is_empty() {
                break;
            }
            self.begin_throws(die, wave.len(), true)?;
            for (position, face) in &mut wave {
                *face = self.throw(die, ty, *position, rethrow.kind)?.1;
                add_throw(pool, *position, face.clone(), rethrow.kind)
                    .map_err(fault_at(die.span))?;
            }
        }
        Ok(())
    }

    pub(super) fn begin_throws(
        &mut self,
        die: &DieRef,
        count: usize,
        is_rethrow: bool,
    ) -> Flow<()> {
        self.charge(count * STEPS_PER_THROW, die.span)?;
        if count == 0 {
            return Ok(());
        }
        self.dice.begin_throws(die, count, is_rethrow).map_err(mismatch_at(die.span))
    }

    /// Returns the face's position on the die, and the face. `die_index` is within the roll.
    pub(super) fn throw(
        &mut self,
        die: &DieRef,
        ty: &'p Type,
        die_index: usize,
        kind: ThrowKind,
    ) -> Flow<(usize, Value)> {
        let position = self.dice.throw(die).map_err(mismatch_at(die.span))?;
        let face = die.face(position);
        self.thrown.push((face.clone(), ty));
        self.record_throw(TracedThrow { die: die_index, kind, face: face.clone() });
        Ok((position, face))
    }
}

fn add_throw(pool: &mut Vec<Value>, die: usize, face: Value, kind: ThrowKind) -> Result<(), Fault> {
    match kind {
        ThrowKind::First | ThrowKind::Reroll | ThrowKind::Change => pool[die] = face,
        ThrowKind::Explosion(Explosion::Add) => {
            pool[die] = Op::Add.apply(&[pool[die].clone(), face])?;
        }
        ThrowKind::Explosion(Explosion::Extra) if pool.len() == limits::DICE.max => {
            return Err(Fault::Limit(limits::DICE));
        }
        ThrowKind::Explosion(Explosion::Extra) => pool.push(face),
    }
    Ok(())
}

pub(super) fn mismatch_at(span: Span) -> impl Fn(Box<Diagnostic>) -> Unwind {
    move |mismatch| Unwind::error(EvalErrorKind::ReplayMismatch(mismatch), span)
}
