//! Describes a merged, re-rolled or changed pool as a weighted sum of plain pools and single faces.
//!
//! Counts and sums are linear, so they become arithmetic on the statistics of plain rolls, which
//! fusion can take. The whole pool is computed too, and slicing removes it unless a step needs it.

use super::{FlatValue, Flattener, Fold};
use crate::odds::plan::operation::ValueOp;
use crate::odds::plan::statistics::view_op;
use crate::odds::plan::tracking::TrackingOp;
use crate::odds::plan::{PoolView, Primitive, Repr, Rewrite, Var};
use crate::program::{Bounds, Op, Pattern, PatternOp, Type, Value};
use crate::source::{Span, limits};

/// A pool with more terms and views than this is left whole, so that compiling stays linear.
const MAX_TERMS: usize = 128;

#[derive(Clone)]
pub struct PoolTerms {
    /// A pool with the same faces, which need not remember its dice.
    pub plain: Var,
    /// In the order thrown.
    pub groups: Vec<Group>,
    /// Bounds on the bits of every face.
    pub faces: Bounds,
}

/// Like dice.
#[derive(Clone)]
pub struct Group {
    /// A number of sides or a list of faces. `None` if the dice are known only at run time.
    pub die: Option<Var>,
    /// Each with its weight, which is negative for dice that are taken away.
    pub terms: Vec<(Term, Var)>,
}

#[derive(Clone, PartialEq)]
pub enum Term {
    Pool(Var, Vec<PoolView<Var>>),
    Face(Var),
}

/// Emits a phi for two variables, unless they are the same.
pub type Phi<'p> = &'p mut dyn FnMut(&mut Flattener, [Var; 2]) -> Var;

impl Flattener<'_> {
    pub fn record_terms(&mut self, pool: Var, terms: PoolTerms) {
        let size = terms.groups.iter().flat_map(|group| &group.terms).map(|(term, _)| match term {
            Term::Pool(_, views) => 1 + views.len(),
            Term::Face(_) => 1,
        });
        let size: usize = size.sum();
        if !pool.is_constant && size <= MAX_TERMS && self.options.applies(Rewrite::PoolTerms) {
            self.pool_terms.insert(pool, terms);
        }
    }

    /// What is recorded of a pool, or else the pool as its own only term.
    pub fn terms_of(&mut self, pool: Var) -> PoolTerms {
        self.pool_terms.get(&pool).cloned().unwrap_or_else(|| self.single_term(pool, None))
    }

    pub fn single_term(&mut self, plain: Var, die: Option<Var>) -> PoolTerms {
        let terms = vec![(Term::Pool(plain, Vec::new()), self.variables.int(1))];
        let face = self.known_fold(plain, &Fold::Items).filter(|face| face.repr == Repr::Int);
        let faces = face.map_or(Bounds::ANY, |face| self.variables.bounds(face));
        PoolTerms { plain, groups: vec![Group { die, terms }], faces }
    }

    /// A fresh roll, which remembers its die if the program may throw it again.
    pub fn track(&mut self, roll: Var, die: Var, span: Span) -> Var {
        let pool = self.emit_interned(ValueOp::Tracking(TrackingOp::Track), vec![roll, die], span);
        let terms = self.single_term(roll, Some(die));
        self.record_terms(pool, terms);
        self.copy_length(roll, pool);
        pool
    }

    pub fn copy_length(&mut self, from: Var, to: Var) {
        if let Some(length) = self.known_fold(from, &Fold::Len).filter(|_| !to.is_constant) {
            self.known_folds.insert(to, vec![(Fold::Len, length)]);
        }
    }

    pub fn plain(&self, pool: Var) -> Var {
        self.pool_terms.get(&pool).map_or(pool, |terms| terms.plain)
    }

    /// `is_fresh` says that every part is rolled on the spot, so that they can be one roll.
    pub fn lower_merge(&mut self, parts: &[Var], is_fresh: bool, span: Span) -> Var {
        let mut length = self.variables.int(0);
        for &part in parts {
            let own = self.known_fold(part, &Fold::Len);
            let own = own.unwrap_or_else(|| self.emit_statistic(part, &Op::Len, span));
            length = self.emit_primitive(Primitive::Add, length, own, span);
        }
        let length = self.emit_range_check(ValueOp::CheckDiceCount, length, span);
        let each: Vec<_> = parts.iter().map(|part| self.terms_of(*part)).collect();
        let faces = each.iter().map(|x| x.faces).reduce(Bounds::hull).unwrap_or(Bounds::ANY);
        let plain_parts: Vec<_> = each.iter().map(|terms| terms.plain).collect();
        let plain = self.emit_interned(ValueOp::Op(Op::Merge), plain_parts.clone(), span);
        let pool = match plain_parts == parts {
            true => plain,
            false => self.emit_interned(ValueOp::Op(Op::Merge), parts.to_vec(), span),
        };
        if !is_fresh || pool != plain {
            let groups = each.into_iter().flat_map(|terms| terms.groups).collect();
            self.record_terms(pool, PoolTerms { plain, groups, faces });
        }
        if !pool.is_constant {
            self.record_size(pool, length, faces);
        }
        pool
    }

    /// The result of `op`, if it is a sum or a selection of a pool that has terms.
    pub fn op_on_terms(&mut self, op: &Op, operands: &[Var], span: Span) -> Option<Var> {
        let pool = *operands.first()?;
        let terms = self.pool_terms.get(&pool)?.clone();
        match op {
            Op::Len if let Some(length) = self.known_fold(pool, &Fold::Len) => Some(length),
            Op::Len | Op::Sum => Some(self.emit_statistic(pool, op, span)),
            Op::KeepHighest | Op::KeepLowest | Op::DropHighest | Op::DropLowest => {
                let [kept, plain] = self.on_both(ValueOp::Op(op.clone()), operands, span);
                let die = if let [only] = &terms.groups[..] { only.die } else { None };
                let single = self.single_term(plain, die);
                self.record_terms(kept, PoolTerms { faces: terms.faces, ..single });
                Some(kept)
            }
            _ => None,
        }
    }

    /// As [`Self::op_on_terms`], for a count or a filter.
    pub fn sift_terms(
        &mut self,
        op: PatternOp,
        pool: Var,
        pattern: &Pattern<Var>,
        span: Span,
    ) -> Option<Var> {
        let terms = self.pool_terms.get(&pool).filter(|_| op != PatternOp::Matches)?.clone();
        let keeps = op != PatternOp::Drop;
        let groups: Vec<_> =
            terms.groups.iter().map(|x| self.filter(x, pattern, keeps, span)).collect();
        if op == PatternOp::Count {
            return Some(self.total(&groups, &Op::Len, self.count_bounds(pool).high, span));
        }
        let operands: Vec<_> = [pool].into_iter().chain(pattern.operands().copied()).collect();
        let [kept, plain] = self.on_both(ValueOp::Sift(op, pattern.map(|_| ())), &operands, span);
        self.record_terms(kept, PoolTerms { plain, groups, ..terms });
        Some(kept)
    }

    /// Applies a selection to a pool, and to its plain form.
    fn on_both(&mut self, op: ValueOp, operands: &[Var], span: Span) -> [Var; 2] {
        let selected = self.emit_interned(op.clone(), operands.to_vec(), span);
        let mut plain = operands.to_vec();
        plain[0] = self.plain(plain[0]);
        [selected, if plain == operands { selected } else { self.emit_interned(op, plain, span) }]
    }

    fn emit_statistic(&mut self, pool: Var, op: &Op, span: Span) -> Var {
        let groups = self.terms_of(pool).groups;
        self.total(&groups, op, self.count_bounds(pool).high, span)
    }

    pub fn filter(&mut self, of: &Group, pattern: &Pattern<Var>, keeps: bool, span: Span) -> Group {
        let mut terms = Vec::new();
        for (mut term, mut weight) in of.terms.iter().cloned() {
            match &mut term {
                Term::Pool(_, views) => {
                    views.push(PoolView::Filter { pattern: pattern.clone(), keeps })
                }
                Term::Face(face) => {
                    let matches = self.emit_sift(PatternOp::Matches, *face, pattern, span);
                    let is_kept = if keeps { matches } else { self.not(matches, span) };
                    weight = self.scale(weight, is_kept, span);
                }
            }
            terms.extend(
                (self.variables.constant_bits(weight) != Some(0)).then_some((term, weight)),
            );
        }
        Group { die: of.die, terms }
    }

    fn scale(&mut self, number: Var, factor: Var, span: Span) -> Var {
        match self.variables.constant_bits(factor) {
            Some(0) => self.variables.int(0),
            Some(1) => number,
            _ => self.emit_primitive(Primitive::Multiply, number, factor, span),
        }
    }

    /// The `Len` or `Sum` of these groups, which hold at most `most` dice.
    pub fn total(&mut self, groups: &[Group], op: &Op, most: i64, span: Span) -> Var {
        let zero = self.variables.int(0);
        let mut total = zero;
        for (term, weight) in groups.iter().flat_map(|group| &group.terms) {
            let share = match term {
                Term::Face(_) if *op == Op::Len => *weight,
                Term::Face(face) => self.scale(*weight, *face, span),
                Term::Pool(pool, views) => {
                    let each = self.viewed_statistic(*pool, views, op, span);
                    self.scale(each, *weight, span)
                }
            };
            total = self.emit_primitive(Primitive::Add, total, share, span);
        }
        // The clamps change no value. They tell interval analysis what the weights hide.
        if *op == Op::Len && self.variables.bounds(total).low < 0 {
            total = self.emit_primitive(Primitive::Max, total, zero, span);
        }
        if *op == Op::Len && self.variables.bounds(total).high > most {
            let most = self.variables.int(most.min(limits::DICE.max as i64));
            total = self.emit_primitive(Primitive::Min, total, most, span);
        }
        total
    }

    fn viewed_statistic(&mut self, pool: Var, views: &[PoolView<Var>], op: &Op, span: Span) -> Var {
        let is_count = *op == Op::Len;
        let bounds = match self.known_fold(pool, &Fold::Len) {
            Some(length) if is_count && views.is_empty() => return length,
            _ if is_count => self.count_bounds(pool),
            _ if views.is_empty() => self.sum_bounds(pool),
            _ => Bounds::ANY,
        };
        let viewed = views.iter().fold(pool, |pool, view| {
            let (op, operands) = view_op(pool, view);
            self.emit_interned(op, operands, span)
        });
        self.emit_op(ValueOp::Op(op.clone()), vec![viewed], Repr::Int, bounds, span)
    }

    /// Gives terms to the phi of two pools: a term that one side lacks has no weight there.
    pub fn join_terms(&mut self, sides: [Option<Var>; 2], merged: Var, first_inner: u32, phi: Phi) {
        if sides.iter().flatten().all(|pool| !self.pool_terms.contains_key(pool)) {
            return;
        }
        let empty = self.variables.constant_from(Repr::Interned, &Value::pool(Vec::new()));
        let terms = sides.map(|side| side.map(|pool| self.terms_of(pool)));
        let faces = terms.iter().flatten().map(|x| x.faces).reduce(Bounds::hull);
        let plain = terms.each_ref().map(|side| side.as_ref().map(|terms| terms.plain));
        let [ours, theirs] = terms.map(|side| side.map_or(Vec::new(), |terms| terms.groups));
        let mut pairs = Vec::new();
        for position in 0..ours.len().max(theirs.len()) {
            match [ours.get(position), theirs.get(position)] {
                [Some(x), Some(y)] if x.die != y.die => {
                    pairs.extend([[Some(x), None], [None, Some(y)]])
                }
                pair => pairs.push(pair),
            }
        }
        let groups = pairs.into_iter().map(|x| self.join_groups(x, empty, first_inner, phi));
        let Some(groups) = groups.collect() else { return };
        let plain =
            if plain == sides { merged } else { phi(self, plain.map(|x| x.unwrap_or(empty))) };
        self.record_terms(merged, PoolTerms { plain, groups, faces: faces.unwrap_or(Bounds::ANY) });
    }

    /// `None` if a view's operand is computed inside a branch, where no later step can read it.
    fn join_groups(
        &mut self,
        sides: [Option<&Group>; 2],
        empty: Var,
        first_inner: u32,
        phi: Phi,
    ) -> Option<Group> {
        let is_outer = |var: &Var| var.is_constant || var.register < first_inner;
        let (zero, mut weighted) = (self.variables.int(0), Vec::<(Term, [Var; 2])>::new());
        for (side, group) in sides.iter().enumerate() {
            for (term, weight) in group.iter().flat_map(|group| &group.terms) {
                let is_free =
                    |(known, weights): &(Term, [Var; 2])| known == term && weights[side] == zero;
                let position = weighted.iter().position(is_free).unwrap_or_else(|| {
                    weighted.push((term.clone(), [zero; 2]));
                    weighted.len() - 1
                });
                weighted[position].1[side] = *weight;
            }
        }
        let mut terms = Vec::new();
        for (mut term, weights) in weighted {
            let (subject, filler) = match &mut term {
                Term::Face(face) => {
                    let filler = self.variables.placeholder(face.repr);
                    (face, filler)
                }
                Term::Pool(pool, views) => {
                    let is_readable = views.iter().all(|view| match view {
                        PoolView::Filter { pattern, .. } => pattern.operands().all(is_outer),
                        PoolView::Rank { count, .. } => is_outer(count),
                    });
                    is_readable.then_some((pool, empty))?
                }
            };
            if !is_outer(subject) {
                *subject = phi(self, weights.map(|x| if x == zero { filler } else { *subject }));
            }
            terms.push((term, phi(self, weights)));
        }
        // A die must be valid even on the path where none is thrown.
        let die = sides[0].or(sides[1])?.die.map(|die| {
            let is_valid = die.is_constant && self.is_valid_die(die);
            let stand_in = self.variables.constant_from(die.repr, &Value::Int(1));
            phi(self, sides.map(|side| if is_valid || side.is_some() { die } else { stand_in }))
        });
        Some(Group { die, terms })
    }

    /// Forgets the dice of every pool in a value.
    pub fn untrack(&mut self, flat: &FlatValue, ty: &Type, span: Span) -> FlatValue {
        match (flat, ty) {
            _ if !self.program.tracks_dice || !ty.contains(&|x| matches!(x, Type::Pool(_))) => {
                flat.clone()
            }
            (FlatValue::Record(fields), Type::Record(record)) => {
                let pairs = fields.iter().zip(&record.fields);
                FlatValue::Record(
                    pairs.map(|(x, field)| self.untrack(x, &field.ty, span)).collect(),
                )
            }
            _ => {
                let whole = self.pack(flat, span);
                self.emit_interned(ValueOp::Op(Op::Untracked), vec![self.plain(whole)], span).into()
            }
        }
    }
}
