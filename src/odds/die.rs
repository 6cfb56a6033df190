//! A die whose operands have been evaluated and validated.

use super::plan::{DiceSpec, DieFaceSet, RethrowSpec};
use crate::program::{ComparisonOperator, Explosion, Fault, Pattern, Value, check_die_sides};

pub struct ResolvedDie {
    pub sides: usize,
    /// Empty if the faces run from 1 up.
    listed: Vec<Value>,
    pub reroll: Option<RethrowRule>,
    pub explosion: Option<(Explosion, RethrowRule)>,
}

/// Which faces are thrown again, and at most how often.
pub struct RethrowRule {
    pub pattern: Pattern<Value>,
    pub limit: Option<u64>,
}

impl ResolvedDie {
    pub fn new(dice: &DiceSpec<Value>) -> Result<Self, Fault> {
        let (sides, listed) = match &dice.faces {
            DieFaceSet::Sides(sides) => (check_die_sides(sides.as_int())?, Vec::new()),
            DieFaceSet::Computed(Value::Int(sides)) => (check_die_sides(*sides)?, Vec::new()),
            DieFaceSet::Computed(list) if list.items().is_empty() => return Err(Fault::NoFaces),
            DieFaceSet::Computed(list) => (list.items().len(), list.items().to_vec()),
            DieFaceSet::Listed(faces) => (faces.len(), faces.clone()),
        };
        let plain = Self { sides, listed, reroll: None, explosion: None };
        let reroll = dice.reroll.as_ref().map(|spec| plain.resolve_rethrow(spec)).transpose()?;
        let explosion =
            dice.explosion.as_ref().map(|(mode, spec)| Ok((*mode, plain.resolve_rethrow(spec)?)));
        let explosion = explosion.transpose()?;
        Ok(Self { reroll, explosion, ..plain })
    }

    #[inline]
    pub fn face(&self, position: usize) -> Value {
        self.listed.get(position).cloned().unwrap_or(Value::Int(position as i64 + 1))
    }

    pub fn faces(&self) -> impl Iterator<Item = Value> {
        (0..self.sides).map(|position| self.face(position))
    }

    fn resolve_rethrow(&self, rethrow: &RethrowSpec<Value>) -> Result<RethrowRule, Fault> {
        let pattern = rethrow.pattern.clone().unwrap_or_else(|| {
            let highest =
                self.listed.iter().max().cloned().unwrap_or(Value::Int(self.sides as i64));
            Pattern::from_comparison(ComparisonOperator::Equal, highest)
        });
        match rethrow.limit.as_ref().map(Value::as_int) {
            Some(count @ ..0) => Err(Fault::NegativeCount { count, action: "throw again" }),
            None if self.faces().all(|face| pattern.matches(&face)) => Err(Fault::InfiniteRethrow),
            limit => Ok(RethrowRule { pattern, limit: limit.map(i64::unsigned_abs) }),
        }
    }
}

/// How many cards are drawn from a deck of this size.
pub fn check_draw_count(wanted: i64, left: usize) -> Result<usize, Fault> {
    match usize::try_from(wanted) {
        Ok(count) if count <= left => Ok(count),
        _ if wanted < 0 => Err(Fault::NegativeCount { count: wanted, action: "draw" }),
        _ => Err(Fault::DeckExhausted { wanted, left }),
    }
}
