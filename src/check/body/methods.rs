//! The methods of pools and lists.

use super::dice::{is_dice, joins_roll};
use super::{BodyChecker, Expected};
use crate::check::ir_builders::{boolean, int, op, pattern_op};
use crate::check::messages::{error, wrong_type};
use crate::check::types::{
    describe, has_same_representation, has_sum, item_type, list_of, pool_of, without_bounds,
};
use crate::program::{Bounds, Expr, Op, Origin, Pattern, PatternOp, Type};
use crate::source::{Span, help};
use crate::syntax::tree::{self, Argument, Expr as Ast, Name};

pub const POOL_METHODS: [&str; 11] = [
    "sum", "len", "count", "keep", "drop", "highest", "lowest", "sorted", "beats", "reroll",
    "change",
];
pub const LIST_METHODS: [&str; 13] = [
    "len", "sum", "min", "max", "any", "all", "count", "first", "rest", "reversed", "sorted",
    "without", "subsets",
];
/// Those that only follow the dice directly.
pub const RETHROW_METHODS: [&str; 3] = ["reroll_all", "explode", "extra"];

pub fn is_method(name: &str) -> bool {
    [&POOL_METHODS[..], &LIST_METHODS, &RETHROW_METHODS].iter().any(|all| all.contains(&name))
}

impl<'a> BodyChecker<'_, 'a> {
    pub fn lower_method_call(
        &mut self,
        owner: &'a Ast,
        name: &Name,
        args: &'a [Argument],
        span: Span,
        expected: Expected,
    ) -> Expr {
        let (method, counted) = (name.text.as_str(), Origin::Count { receiver: owner.span });
        let keeps_type = RETHROW_METHODS.contains(&method)
            || matches!(method, "sorted" | "reversed" | "without" | "reroll" | "change");
        let owner = match &owner.kind {
            tree::ExprKind::Name(_) => self.lower_receiver(owner),
            _ => self.lower_expr(owner, Expected::of(expected.ty().filter(|_| keeps_type))),
        };
        let available = match owner.ty {
            Type::Never => {
                self.has_unlowered_code = true;
                self.lower_pattern(args.iter().map(|x| &x.value), &Type::Never);
                return owner;
            }
            _ if method == "change" && is_dice(&owner)
                || method == "reroll" && !joins_roll(&owner, args) =>
            {
                return self.lower_alteration(owner, method, args, span);
            }
            _ if RETHROW_METHODS.contains(&method) || method == "reroll" => {
                return self.rethrow(owner, name, args, span);
            }
            Type::Pool(_) => &POOL_METHODS[..],
            Type::List(_) => &LIST_METHODS[..],
            _ => &[],
        };
        let (arity, values) = match method {
            "count" => (0..=usize::MAX, "5+"),
            "keep" | "drop" => (1..=usize::MAX, "5+"),
            "highest" | "lowest" | "subsets" => (0..=1, "2"),
            "beats" | "without" => (1..=1, "others"),
            _ => (0..=0, ""),
        };
        if !available.contains(&method) {
            self.report(self.no_such_method(&owner, name, args, span, available));
        } else if self.check_arity(method, args, arity, &format!(".{method}({values})"), span) {
            return match method {
                "count" => self.lower_count(owner, args, span).with_origin(counted),
                _ => self.call_method(owner, method, args, span),
            };
        }
        self.recover_call(args, span)
    }

    fn call_method(&mut self, owner: Expr, method: &str, args: &'a [Argument], span: Span) -> Expr {
        let (ty, count) = (owner.ty.clone(), self.pool_info(&owner).count);
        let item = item_type(&ty).cloned().unwrap_or(Type::Never);
        let (operation, result) = match method {
            "keep" | "drop" => {
                let pattern = self.lower_filter(args.iter().map(|given| &given.value), &item);
                let which = if method == "keep" { PatternOp::Keep } else { PatternOp::Drop };
                return pattern_op(which, owner, pattern, ty, span);
            }
            "highest" | "lowest" => {
                let kept = args.first().map(|kept| self.lower_int(&kept.value, "the number kept"));
                self.require_order(&item, span);
                let which = if method == "highest" { Op::KeepHighest } else { Op::KeepLowest };
                return op(which, vec![owner, kept.unwrap_or_else(|| int(1, span))], ty, span);
            }
            "beats" => return self.lower_beats(owner, &args[0].value, span),
            "without" => return self.lower_without(owner, &args[0].value, span),
            "subsets" => return self.lower_subsets(owner, args.first(), span),
            "sum" => return self.lower_sum(owner, span),
            "min" | "max" | "sorted" => return self.lower_ordering_method(owner, method, span),
            "any" => return self.lower_any_or_all(Op::Any, owner, method, span),
            "all" => return self.lower_any_or_all(Op::All, owner, method, span),
            "len" => (Op::Len, Type::Int(count)),
            "first" => (Op::First, item),
            "rest" => (Op::Rest, ty),
            _ => (Op::Reversed, ty),
        };
        op(operation, vec![owner], result, span)
    }

    fn lower_beats(&mut self, ours: Expr, theirs: &'a Ast, span: Span) -> Expr {
        let face = item_type(&ours.ty).map_or(Type::Never, without_bounds);
        let theirs = self.lower_expr_as(theirs, &pool_of(face.clone()), "what is beaten");
        self.require_order(&face, span);
        let wins = Type::Int(Bounds::new(0, self.pool_info(&ours).count.high));
        op(Op::Beats, vec![ours, theirs], wins, span)
    }

    fn lower_any_or_all(&mut self, operation: Op, list: Expr, method: &str, span: Span) -> Expr {
        let what = format!("what `.{method}()` looks at");
        let list = self.coerce(list, &list_of(Type::Bool), &what);
        op(operation, vec![list], Type::Bool, span)
    }

    /// Sums any pools in a list, and leaves a pool unchanged. Also returns the item type.
    fn sum_list_items(&mut self, owner: Expr) -> (Expr, Type) {
        let owner = if matches!(owner.ty, Type::Pool(_)) { owner } else { self.sum_pools(owner) };
        let item = item_type(&owner.ty).cloned().unwrap_or(Type::Never);
        (owner, item)
    }

    fn lower_sum(&mut self, owner: Expr, span: Span) -> Expr {
        if has_sum(&owner.ty) {
            let ty = self.pool_sum_type(&owner);
            return op(Op::Sum, vec![owner], ty, span);
        }
        match self.sum_list_items(owner) {
            (list, Type::Never) => op(Op::Sum, vec![list], Type::INT, span),
            (list, ty) if ty.is_number() => op(Op::Sum, vec![list], without_bounds(&ty), span),
            (other, item) => {
                let diagnostic = wrong_type("only numbers can be added up", &other);
                self.emit_error(diagnostic.help(match item {
                    Type::Bool => "To count each yes, use `count` in place of `sum`.",
                    Type::Enum(_) => "To count some of the words, write `.count(…)`.",
                    _ => "Pick a number from each first, as in `[x.cost for x in …].sum()`.",
                }))
            }
        }
    }

    fn lower_ordering_method(&mut self, owner: Expr, method: &str, span: Span) -> Expr {
        let (owner, item) = self.sum_list_items(owner);
        self.require_order(&item, span);
        match method {
            "min" => op(Op::ListMin, vec![owner], item, span),
            "max" => op(Op::ListMax, vec![owner], item, span),
            _ => op(Op::Sorted, vec![owner], list_of(item), span),
        }
    }

    fn lower_without(&mut self, list: Expr, unwanted: &'a Ast, span: Span) -> Expr {
        let list = self.sum_pools(list);
        let unwanted = self.lower_expr(unwanted, Expected::Hint(&list.ty));
        let unwanted = match unwanted.ty {
            Type::List(_) => self.sum_pools(unwanted),
            _ => self.coerce(unwanted, &list.ty, "what is taken out"),
        };
        let own_type = list.ty.clone();
        let (lists, shared) = self.unify(vec![list, unwanted], "lists");
        let ty = if has_same_representation(&own_type, &shared) { own_type } else { shared };
        op(Op::Without, lists, ty, span)
    }

    fn lower_subsets(&mut self, list: Expr, size: Option<&'a Argument>, span: Span) -> Expr {
        let list = self.sum_pools(list);
        let size = size.map(|size| self.lower_int(&size.value, "the number picked"));
        let ty = list_of(list.ty.clone());
        self.check_size(op(Op::Subsets, [list].into_iter().chain(size).collect(), ty, span))
    }

    fn lower_count(&mut self, owner: Expr, args: &'a [Argument], span: Span) -> Expr {
        let pool_info = self.pool_info(&owner);
        if let Some(error) = self.exploded_count_error(&owner, "these dice add up") {
            self.report(error.help(help!(
                "To count each throw as a die of its own, use `.extra(…)` in place of \
                 `.explode(…)` or `!`. To count the totals, write {}.",
                self.append(owner.span, ".sorted()")
            )));
        }
        let summed_dice = self.summed_dice(&owner);
        let (owner, item) = self.sum_list_items(owner);
        let pattern = match args {
            [] if matches!(item, Type::Bool | Type::Never) => {
                Pattern::equal_to(boolean(true, span))
            }
            [] => {
                let label = format!("this is {}", describe(&owner.ty));
                let message = "`.count()` with no pattern counts each yes, and there are none here";
                let help =
                    "Say which to count, as in `.count(5+)`, or count them all with `.len()`.";
                return self
                    .emit_error(error("wrong-arguments", message, owner.span, label).help(help));
            }
            _ => self.lower_filter(args.iter().map(|given| &given.value), &item),
        };
        if let Some(face) = summed_dice {
            self.lint_counted_totals(owner.span, &face, &pattern);
        }
        let ty = Type::Int(Bounds::new(0, pool_info.count.high));
        pattern_op(PatternOp::Count, owner, pattern, ty, span)
    }
}
