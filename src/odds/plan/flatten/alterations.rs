//! Lowers re-rolls and changes of a finished pool.
//!
//! Where its dice are known, the dice that are taken and those that replace them become
//! [terms](super::pool_terms). Otherwise a loop throws each run of like dice.

use super::dice::item_repr;
use super::pool_terms::{Group, PoolTerms, Term};
use super::{Flattener, Lowered};
use crate::odds::plan::ir::{Effects, IrBlock, IrOp, IrStep, Loop};
use crate::odds::plan::operation::ValueOp;
use crate::odds::plan::tracking::TrackingOp;
use crate::odds::plan::{PoolView, Primitive, Repr, Rewrite, Var};
use crate::program::ComparisonOperator::{AtMost, Equal, Less};
use crate::program::{Alteration, Bounds, Expr, Op, Pattern, PatternOp, PatternTest, Type};
use crate::source::{Span, limits};

/// The most faces that a `most:` goes through one by one.
const MAX_FACES: u64 = 24;

/// Which dice are altered.
struct Choice<'c> {
    pattern: &'c Pattern<Var>,
    most: Option<Var>,
    /// An upper bound on the size of the pool.
    size: i64,
    span: Span,
}

impl Flattener<'_> {
    pub fn lower_alteration(&mut self, alteration: &Alteration, expr: &Expr) -> Lowered {
        let (span, repr) = (expr.span, item_repr(&expr.ty));
        let pool = self.scalar(&alteration.pool)?;
        let pattern = self.lower_pattern(&alteration.pattern)?;
        let (mut to, mut most) = (None, None);
        if let Some(face) = &alteration.to {
            to = Some(self.scalar(face)?);
        }
        if let Some(limit) = &alteration.most {
            let (limit, check) = (self.scalar(limit)?, ValueOp::Tracking(TrackingOp::CheckMost));
            most = Some(self.emit_range_check(check, limit, span));
        }
        let limit = most.unwrap_or_else(|| self.variables.int(i64::MAX));
        let operands = [pool].into_iter().chain(to).chain([limit]);
        let operands: Vec<_> = operands.chain(pattern.operands().copied()).collect();

        let before = self.terms_of(pool);
        let is_known = self.options.applies(Rewrite::PoolTerms)
            && (to.is_some() || before.groups.iter().all(|group| group.die.is_some()));
        let choice = Choice { pattern: &pattern, most, size: self.count_bounds(pool).high, span };
        let taken = is_known.then(|| self.take(&before, &choice, expr.ty.item())).flatten();

        let shape = pattern.map(|_| ());
        let op = if to.is_some() { TrackingOp::Change(shape) } else { TrackingOp::Lift(shape) };
        let mut result = self.variables.fresh(Repr::Interned, Bounds::ANY);
        let effects = Effects::aborting_if(to.is_none() && !is_known);
        self.emit(IrStep::new(
            IrOp::Value(ValueOp::Tracking(op)),
            operands,
            vec![result],
            effects,
            span,
        ));
        if let Some(taken) = taken {
            let mut groups = Vec::new();
            for (mut group, count) in taken {
                if let Some(face) = to {
                    group.terms.push((Term::Face(face), count));
                } else {
                    let fresh = self.throw_again(count, group.die?, repr, span);
                    result = self.emit_tracking(TrackingOp::Fill, vec![result, fresh], span);
                    group.terms.push((Term::Pool(fresh, Vec::new()), self.variables.int(1)));
                }
                groups.push(group);
            }
            let faces = to.map_or(before.faces, |x| before.faces.hull(self.variables.bounds(x)));
            self.record_terms(result, PoolTerms { plain: result, groups, faces });
        } else if to.is_none() {
            result = self.fill_runs(result, repr, span)?.var()?;
        }
        self.copy_length(pool, result);
        Some(result.into())
    }

    /// Each group without its chosen dice, and how many those are.
    fn take(
        &mut self,
        pool: &PoolTerms,
        choice: &Choice,
        face: &Type,
    ) -> Option<Vec<(Group, Var)>> {
        let &Choice { pattern, most, size, span } = choice;
        let count_matching = |this: &mut Self, group: &Group, pattern: &Pattern<Var>| {
            let matching = this.filter(group, pattern, true, span);
            this.total(&[matching], &Op::Len, size, span)
        };
        let Some(mut allowance) = most else {
            let each = pool.groups.iter().map(|group| {
                (self.filter(group, pattern, false, span), count_matching(self, group, pattern))
            });
            return Some(each.collect());
        };
        let candidates = self.candidate_faces(pool.faces, face, pattern, span);
        let faces = match (&pattern.0[..], &pool.groups[..]) {
            ([PatternTest::Compare(Equal, only)], _) if only.repr != Repr::Interned => {
                vec![(*only, false)]
            }
            // Faces that cannot be listed are ranked instead.
            (_, [group])
                if let [(Term::Pool(..), weight)] = &group.terms[..]
                    && self.variables.constant_bits(*weight) == Some(1)
                    && candidates.is_none() =>
            {
                let mut lowest = self.filter(group, pattern, true, span);
                if let (Term::Pool(_, views), weight) = &mut lowest.terms[0] {
                    views.push(PoolView::Rank { count: allowance, from_top: false, keeps: true });
                    *weight = self.variables.int(-1);
                }
                let rest = Group { terms: [&group.terms[..], &lowest.terms].concat(), ..lowest };
                let matching = count_matching(self, group, pattern);
                let count = self.emit_primitive(Primitive::Min, matching, allowance, span);
                return Some(vec![(rest, count)]);
            }
            _ => candidates?,
        };

        let zero = self.variables.int(0);
        let mut taken: Vec<_> = pool.groups.iter().map(|group| (group.clone(), zero)).collect();
        for (face, may_not_match) in faces {
            for (group, (rest, count)) in pool.groups.iter().zip(&mut taken) {
                // Filtering first keeps the faces that do not match from being told apart.
                let filtered = may_not_match.then(|| self.filter(group, pattern, true, span));
                let showing = Pattern::equal_to(face);
                let showing = count_matching(self, filtered.as_ref().unwrap_or(group), &showing);
                let here = self.emit_primitive(Primitive::Min, showing, allowance, span);
                allowance = self.emit_primitive(Primitive::Subtract, allowance, here, span);
                allowance = self.emit_primitive(Primitive::Max, allowance, zero, span);
                *count = self.emit_primitive(Primitive::Add, *count, here, span);
                let weight = self.emit_primitive(Primitive::Subtract, zero, here, span);
                rest.terms.push((Term::Face(face), weight));
            }
        }
        Some(taken)
    }

    /// The faces that may match, from low to high, each with whether it also may not.
    fn candidate_faces(
        &mut self,
        bounds: Bounds,
        face: &Type,
        pattern: &Pattern<Var>,
        span: Span,
    ) -> Option<Vec<(Var, bool)>> {
        let Bounds { low, high } = match face {
            Type::Enum(words) => Bounds::new(0, words.words.len() as i64 - 1),
            Type::Bool => Bounds::new(0, 1),
            _ => bounds,
        };
        let faces = (high.abs_diff(low) < MAX_FACES).then_some(low..=high)?.filter_map(|bits| {
            let face = self.variables.constant(Repr::of(face), bits);
            let matches = self.emit_sift(PatternOp::Matches, face, pattern, span);
            (self.variables.constant_bits(matches) != Some(0))
                .then_some((face, !matches.is_constant))
        });
        Some(faces.collect())
    }

    /// Throws the lifted dice of a pool, whatever they are.
    fn fill_runs(&mut self, lifted: Var, repr: Repr, span: Span) -> Lowered {
        let sizes = Bounds::new(0, limits::DICE.max as i64);
        let read = |this: &mut Self, op, pool| {
            this.emit_op(ValueOp::Tracking(op), vec![pool], Repr::Int, sizes, span)
        };
        let (first, runs) = (self.variables.int(1), read(self, TrackingOp::Runs, lifted));
        let fill = |this: &mut Self| {
            let pool = this.variables.fresh_like(lifted);
            let run = this.variables.fresh(Repr::Int, sizes);
            let outer = std::mem::take(&mut this.builder.steps);
            let count = read(this, TrackingOp::RunLength, pool);
            let die = this.emit_tracking(TrackingOp::RunDie, vec![pool], span);
            let fresh = this.throw_again(count, die, repr, span);
            let filled = this.emit_tracking(TrackingOp::Fill, vec![pool, fresh], span);
            let continues = this.emit_compare(Less, run, runs, span);
            let next = this.emit_primitive(Primitive::Add, run, continues, span);
            let steps = std::mem::replace(&mut this.builder.steps, outer);

            let body = IrBlock { steps, results: vec![continues, filled, next, filled] };
            let (state, controls_exit) = (vec![pool, run], vec![true; 2]);
            let op = IrOp::Loop(Box::new(Loop { state, body, last: Some(runs), controls_exit }));
            let result = this.variables.fresh_like(lifted);
            this.emit(IrStep::pure(op, vec![lifted, first], vec![result], span));
            Some(result.into())
        };
        let starts = self.emit_compare(AtMost, first, runs, span);
        self.emit_if(starts, span, fill, |_| Some(lifted.into()))
    }

    fn emit_tracking(&mut self, op: TrackingOp, operands: Vec<Var>, span: Span) -> Var {
        self.emit_interned(ValueOp::Tracking(op), operands, span)
    }
}
