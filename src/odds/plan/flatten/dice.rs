//! Lowers dice, `of` and draws to whole pools, into which statistics are later fused.

use super::branches::FlatBranch;
use super::folds::Fold;
use super::{Flattener, Lowered};
use crate::odds::die::ResolvedDie;
use crate::odds::plan::ir::{Effects, IrBlock, IrOp, IrStep};
use crate::odds::plan::operation::ValueOp;
use crate::odds::plan::{
    Aggregate, DiceGroup, DiceSpec, DieFaceSet, FaceSource, PoolSpec, Primitive, Repr, RethrowSpec,
    Statistic, Var,
};
use crate::program::{Bounds, Expr, Op, RethrowClause, RollExpr, RollFaces, Type};
use crate::source::{Span, limits};

/// A constant list with more faces than this stays one operand.
const MAX_LISTED_FACES: usize = 256;

type Pool = PoolSpec<IrBlock>;

impl Flattener<'_> {
    pub fn lower_roll(&mut self, roll: &RollExpr, expr: &Expr) -> Lowered {
        let count = self.scalar(&roll.count)?;
        let faces = match &roll.faces {
            RollFaces::Sides(sides) => DieFaceSet::Sides(self.scalar(sides)?),
            RollFaces::Items(list) => {
                let list = self.scalar(list)?;
                self.face_set(list, item_repr(&expr.ty))
            }
            RollFaces::Listed(faces) => DieFaceSet::Listed(
                faces.iter().map(|face| self.scalar(face)).collect::<Option<_>>()?,
            ),
        };
        let mut dice = DiceSpec { faces, reroll: None, explosion: None };
        if let Some(reroll) = &roll.reroll {
            dice.reroll = Some(self.lower_rethrow(reroll)?);
        }
        if let Some((mode, spec)) = &roll.explosion {
            dice.explosion = Some((*mode, self.lower_rethrow(spec)?));
        }
        let count = self.emit_range_check(ValueOp::CheckDiceCount, count, roll.count.span);
        let is_tracked = self.program.tracks_dice && roll.has_single_throws();
        let die = is_tracked.then(|| match &dice.faces {
            DieFaceSet::Sides(die) | DieFaceSet::Computed(die) => *die,
            DieFaceSet::Listed(faces) => {
                self.emit_interned(ValueOp::Op(Op::MakeList), faces.clone(), expr.span)
            }
        });
        let may_abort = !self.is_always_valid(&dice);
        let faces = (!dice.can_grow()).then(|| dice.face_bounds(&self.variables));
        let spec = sorted_pool(count, FaceSource::Dice(dice), item_repr(&expr.ty));
        let pool = self.emit_pool(spec, Repr::Interned, may_abort, expr.span);
        if let Some(faces) = faces {
            self.record_size(pool, count, faces);
        }
        Some(die.map_or(pool, |die| self.track(pool, die, expr.span)).into())
    }

    /// The faces of a die that is given as a number of sides or a list.
    fn face_set(&mut self, die: Var, repr: Repr) -> DieFaceSet<Var> {
        match self.variables.constant_value(die) {
            _ if die.repr == Repr::Int => DieFaceSet::Sides(die),
            Some(list) if (1..=MAX_LISTED_FACES).contains(&list.items().len()) => {
                DieFaceSet::Listed(
                    list.items().iter().map(|x| self.variables.constant_from(repr, x)).collect(),
                )
            }
            _ => DieFaceSet::Computed(die),
        }
    }

    pub fn is_valid_die(&self, die: Var) -> bool {
        self.is_always_valid(&DiceSpec {
            faces: DieFaceSet::Computed(die),
            reroll: None,
            explosion: None,
        })
    }

    /// A pool of a die that has been thrown before, and so is valid.
    pub fn throw_again(&mut self, count: Var, die: Var, repr: Repr, span: Span) -> Var {
        let dice = DiceSpec { faces: self.face_set(die, repr), reroll: None, explosion: None };
        let faces = dice.face_bounds(&self.variables);
        let spec = sorted_pool(count, FaceSource::Dice(dice), repr);
        let pool = self.emit_pool(spec, Repr::Interned, false, span);
        self.record_size(pool, count, faces);
        pool
    }

    pub fn lower_of(&mut self, count: &Expr, item: &Expr, expr: &Expr) -> Lowered {
        let times = self.scalar(count)?;
        let times = self.emit_range_check(ValueOp::CheckDiceCount, times, count.span);
        Some(self.emit_repeats(times, item, expr).into())
    }

    /// The pool of this many independent values of `item`. `times` is a valid number of dice.
    pub fn emit_repeats(&mut self, times: Var, item: &Expr, expr: &Expr) -> Var {
        let FlatBranch { steps, exit } =
            self.in_new_block(|this| Some(this.repeatedly(|x| x.scalar(item))?.into()));
        let face = exit.value.and_then(|face| face.var());
        let face = face.unwrap_or_else(|| self.variables.placeholder(item_repr(&expr.ty)));
        let face_source = FaceSource::Repeats(IrBlock { steps, results: vec![face] });
        let spec = sorted_pool(times, face_source, face.repr);
        let pool = self.emit_pool(spec, Repr::Interned, false, expr.span);
        self.record_size(pool, times, self.variables.bounds(face));
        pool
    }

    pub fn lower_draw(&mut self, deck: &Expr, count: Option<&Expr>, expr: &Expr) -> Lowered {
        let cards = self.scalar(deck)?;
        let (wanted, aggregate) = match count {
            Some(count) if self.is_unordered(expr) => (self.scalar(count)?, Aggregate::Sorted),
            Some(count) => (self.scalar(count)?, Aggregate::AsDrawn),
            None => (self.variables.int(1), Aggregate::Card),
        };
        let has_enough = self.variables.constant_value(cards).is_some_and(|cards| {
            Bounds::new(0, cards.items().len() as i64).covers(self.variables.bounds(wanted))
        });
        let (face_source, face_repr) = (FaceSource::Deck(cards), item_repr(&deck.ty));
        let statistics = vec![Statistic::unfiltered(aggregate)];
        let pool =
            Pool { groups: vec![DiceGroup { count: wanted, face_source }], face_repr, statistics };
        let drawn = self.emit_pool(pool, Repr::of(&expr.ty), !has_enough, expr.span);
        Some(self.unpack(drawn, &expr.ty, expr.span))
    }

    fn lower_rethrow(&mut self, rethrow: &RethrowClause) -> Option<RethrowSpec<Var>> {
        let mut flat = RethrowSpec { pattern: None, limit: None };
        if let Some(pattern) = &rethrow.pattern {
            flat.pattern = Some(self.lower_pattern(pattern)?);
        }
        if let Some(limit) = &rethrow.limit {
            flat.limit = Some(self.scalar(limit)?);
        }
        Some(flat)
    }

    fn emit_pool(&mut self, pool: Pool, repr: Repr, may_abort: bool, span: Span) -> Var {
        let out = self.variables.fresh(repr, Bounds::ANY);
        let (op, effects) = (IrOp::Pool(Box::new(pool)), Effects { rolls: true, may_abort });
        self.emit(IrStep::new(op, Vec::new(), vec![out], effects, span));
        out
    }

    /// Records a pool's size, and a dummy variable that carries the bounds of its faces.
    pub fn record_size(&mut self, pool: Var, count: Var, faces: Bounds) {
        let face = self.variables.fresh(Repr::Int, faces);
        if !self.variables.ignores_ranges {
            self.known_folds.insert(pool, vec![(Fold::Len, count), (Fold::Items, face)]);
        }
    }

    pub fn sum_bounds(&self, pool: Var) -> Bounds {
        let bounds = |fold| self.known_fold(pool, &fold).map(|var| self.variables.bounds(var));
        match (bounds(Fold::Len), bounds(Fold::Items)) {
            (Some(count), Some(faces)) => Primitive::Multiply.bounds(count, faces),
            _ => Bounds::ANY,
        }
    }

    /// Whether rolling such dice can never fault.
    fn is_always_valid(&self, dice: &DiceSpec<Var>) -> bool {
        let mut is_constant = true;
        let known = dice.map(|var| {
            is_constant &= var.is_constant;
            self.variables.constant_or_nothing(*var)
        });
        if is_constant {
            return ResolvedDie::new(&known).is_ok();
        }
        let within = |var, low, high| Bounds::new(low, high).covers(self.variables.bounds(var));
        let has_sides = match dice.faces {
            DieFaceSet::Sides(sides) => within(sides, 1, limits::SIDES.max as i64),
            DieFaceSet::Listed(_) => true,
            DieFaceSet::Computed(_) => false,
        };
        let mut rethrows = dice.reroll.iter().chain(dice.explosion.iter().map(|(_, spec)| spec));
        has_sides && rethrows.all(|x| x.limit.is_some_and(|limit| within(limit, 0, i64::MAX)))
    }
}

fn sorted_pool(count: Var, face_source: FaceSource<IrBlock>, face_repr: Repr) -> Pool {
    let statistics = vec![Statistic::unfiltered(Aggregate::Sorted)];
    Pool { groups: vec![DiceGroup { count, face_source }], face_repr, statistics }
}

pub fn item_repr(ty: &Type) -> Repr {
    match ty {
        Type::List(item) | Type::Pool(item) => Repr::of(item),
        _ => Repr::Interned,
    }
}
