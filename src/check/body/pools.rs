//! Pools that are made from other pools: `pool(…)`, and re-rolls and changes of finished dice.

use super::calls::usage_error;
use super::dice::{as_pool, expected_face, unwrap_single_die};
use super::{BodyChecker, Expected};
use crate::check::coverage::narrowest_type;
use crate::check::ir_builders::{constant_pattern, implicit, op};
use crate::check::messages::wrong_type;
use crate::check::types::{self, bounds, item_type, list_of, pool_of, without_bounds};
use crate::program::{Alteration, Expr, ExprKind, Fault, Op, Pattern, Type, Value};
use crate::source::{Diagnostic, Fix, Span, help};
use crate::syntax::tree::{Argument, Expr as Ast};

impl<'a> BodyChecker<'_, 'a> {
    pub fn lower_pool(&mut self, args: &'a [Argument], span: Span, expected: Expected) -> Expr {
        let hint = Expected::of(expected_face(expected).ty().filter(|x| !x.is_number()));
        let parts = self.lower_siblings(args.iter().map(|given| &given.value), hint);
        let parts = parts.into_iter().map(|part| self.coerce_to_pool(part)).collect();
        let (parts, ty) = self.unify(parts, "dice");
        op(Op::Merge, parts, ty, span)
    }

    /// A face, or a list of faces, stands for dice that have been set aside.
    fn coerce_to_pool(&mut self, part: Expr) -> Expr {
        let (part, _) = as_pool(part);
        let face = match (&part.ty, narrowest_type(&part)) {
            (Type::Pool(_) | Type::Never, _) => return part,
            (Type::List(face), _) => Type::clone(face),
            (_, face) => face,
        };
        if !is_face(&face) {
            let diagnostic = wrong_type("`pool` takes dice and faces", &part);
            return self
                .emit_error(diagnostic.help("Give it each handful, as in `pool(2d6, d8)`."));
        }
        let list = match part.ty {
            Type::List(_) => part,
            _ => implicit(Op::MakeList, part, list_of(face.clone())),
        };
        implicit(Op::Sorted, list, pool_of(face))
    }

    /// `.change(…)`, or a `.reroll(…)` that is not part of the roll itself.
    pub fn lower_alteration(
        &mut self,
        dice: Expr,
        method: &str,
        args: &'a [Argument],
        span: Span,
    ) -> Expr {
        let is_change = method == "change";
        let (patterns, named) = args.split_at(args.iter().take_while(|x| x.name.is_none()).count());
        let (mut to, mut most, mut stray) = (None, None, None);
        for given in named {
            match given.name.as_ref().map(|name| (&*name.text, name.span)) {
                Some(("to", _)) if is_change && to.is_none() => to = Some(&given.value),
                Some(("most", _)) if most.is_none() => most = Some(&given.value),
                name => stray = stray.or(Some(name.map_or(given.value.span, |(_, span)| span))),
            }
        }
        let usage = match is_change {
            true => ".change(1, to: 6)` or `.change(1, to: 6, most: 2)",
            false => {
                ".reroll(1)` or `.reroll(1, most: 2)`, or for more throws of each die \
                      `.reroll_all(1, limit: 2)"
            }
        };
        if !self.check_arity(method, patterns, 1..=usize::MAX, usage, span) {
            return self.recover_call(args, span);
        }
        let missing = (is_change && to.is_none()).then_some((span, "it has no `to:`"));
        if let Some((place, label)) = stray.map(|stray| (stray, "out of place")).or(missing) {
            self.report(usage_error(method, usage, place, label));
            return self.recover_call(args, span);
        }
        let (pool, is_single_die) = as_pool(dice);
        let Type::Pool(face) = pool.ty.clone() else {
            let message = format!("`.{method}` needs dice");
            let help = "Keep the dice under a name, as in `roll = 1d6`, and add up or count last.";
            self.report(wrong_type(message, &pool).help(help));
            return self.recover_call(args, span);
        };
        let is_computed = matches!(pool.kind, ExprKind::Of { .. });
        if !is_change && (is_computed || self.pool_info(&pool).is_exploded) {
            self.report(Fault::UnknownDie.to_diagnostic(pool.span));
            return self.recover_call(args, span);
        }

        let pattern = self.lower_filter(patterns.iter().map(|given| &given.value), &face);
        let to = to.map(|to| self.lower_new_face(to, &face));
        let most = most.map(|most| self.lower_int(most, "`most`"));
        let wider = to.as_ref().and_then(|to| types::join(&face, &narrowest_type(to)));
        let ty = wider.map_or(pool.ty.clone(), pool_of);
        self.definitions.program.tracks_dice |= !is_change;
        let alteration = Box::new(Alteration { pool, pattern, to, most });
        let altered = Expr::new(ExprKind::Alter(alteration), ty, span);
        if is_single_die { unwrap_single_die(altered) } else { altered }
    }

    fn lower_new_face(&mut self, to: &'a Ast, face: &Type) -> Expr {
        let face = if *face == Type::Never { Type::INT } else { without_bounds(face) };
        self.lower_expr_as(to, &face, "`to`")
    }

    /// The range of the dice in `[2d6, 3d8]`, if that is a list of totals of several dice.
    pub fn summed_dice(&self, list: &Expr) -> Option<Type> {
        let ExprKind::Op(Op::MakeList, items) = &list.kind else { return None };
        let has_handful = items.iter().any(|item| self.pool_info(item).count.high > 1);
        let face = item_type(&list.ty).filter(|item| types::has_sum(item))?.item();
        has_handful.then(|| face.clone())
    }

    /// Warns where such totals are counted by a pattern that one of their dice could match.
    pub fn lint_counted_totals(&mut self, list: Span, face: &Type, pattern: &Pattern<Expr>) {
        let Some(die) = bounds(face) else { return };
        let fits_a_die = constant_pattern(pattern).is_none_or(|pattern| {
            let operands = pattern.operands().map(|x| x.as_int().clamp(die.low, die.high));
            operands.chain([die.low, die.high]).any(|face| pattern.matches(&Value::Int(face)))
        });
        let written = self.snippet(list).strip_prefix('[').and_then(|x| x.strip_suffix(']'));
        let Some(handfuls) = written.filter(|_| fits_a_die) else { return };
        let is_built_in = !self.scope().callables.contains_key("pool");
        let warning = Diagnostic::warning("counted-totals", "this counts totals, not each die")
            .label(list, "each item is added up first")
            .help(help!(
                "To count the dice write {}; for the totals, put `.sum()` after each.",
                Fix::replace(list, format!("pool({handfuls})")).only_if(is_built_in)
            ));
        self.report(warning);
    }
}

/// Whether a die can show such a value.
pub fn is_face(ty: &Type) -> bool {
    matches!(ty, Type::Int(_) | Type::D66 | Type::Enum(_) | Type::Bool | Type::Never)
}
