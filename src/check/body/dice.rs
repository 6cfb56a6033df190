//! Dice expressions: counts, faces, shorthand, re-rolls and explosions, and `n of …`.

use super::pools::is_face;
use super::{BodyChecker, Expected};
use crate::check::ast_queries::find;
use crate::check::coverage::{bounds_of, narrowest_type};
use crate::check::ir_builders::{constant_pattern, constant_value, implicit, int, op};
use crate::check::messages::{error, wrong_type};
use crate::check::types::{bounds, has_sum, item_type, list_of, pool_of, without_bounds};
use crate::program::{
    Bounds, Explosion, Expr, ExprKind, Fault, Op, Origin, Pattern, RethrowClause, RollExpr,
    RollFaces, Type, Value, check_dice_count, check_die_sides, d66_faces,
};
use crate::source::{Diagnostic, Fix, Help, Span, help};
use crate::syntax::Precedence;
use crate::syntax::tree::{self, Argument, DieTerm, Expr as Ast, Name, Shorthand};

impl<'a> BodyChecker<'_, 'a> {
    pub fn lower_dice(
        &mut self,
        count: Option<&'a Ast>,
        die: &'a DieTerm,
        span: Span,
        expected: Expected,
    ) -> Expr {
        let number = count.map_or_else(|| int(1, die.span), |count| self.lower_dice_count(count));
        let (faces, face) = self.lower_faces(die, expected);
        if face == Type::Never {
            return self.poison(number);
        }
        let roll = RollExpr { count: number, faces, reroll: None, explosion: None };
        let mut pool = Expr::new(ExprKind::Roll(Box::new(roll)), pool_of(face.clone()), span);
        pool.origin = Origin::Dice { count: count.map_or(die.span, |x| x.span), die: die.span };
        for &shorthand in &die.shorthand {
            pool = self.lower_shorthand(pool, shorthand, die.span);
        }
        if count.is_some() { pool } else { unwrap_single_die(pool) }
    }

    fn lower_dice_count(&mut self, count: &'a Ast) -> Expr {
        if let tree::ExprKind::Int(number) = count.kind
            && let Err(fault) = check_dice_count(number)
        {
            return self.emit_error(fault.to_diagnostic(count.span));
        }
        self.lower_int(count, "a count of dice")
    }

    /// The faces, and the type of one.
    fn lower_faces(&mut self, die: &'a DieTerm, expected: Expected) -> (RollFaces, Type) {
        let span = die.span;
        let sides = match &die.faces {
            tree::FaceSpec::Sides(sides) => match check_die_sides(*sides) {
                Ok(_) => int(*sides, span),
                Err(fault) => self.emit_error(fault.to_diagnostic(span)),
            },
            tree::FaceSpec::Computed(die) => {
                let words = expected_face(expected).ty().filter(|ty| matches!(ty, Type::Enum(_)));
                let hint = words.cloned().map_or(Type::INT, list_of);
                let die = self.lower_expr(die, Expected::Hint(&hint));
                if matches!(die.ty, Type::List(_)) {
                    return self.faces_from_list(die);
                }
                self.coerce(die, &Type::INT, "a number of sides")
            }
            tree::FaceSpec::D66 => {
                let faces = d66_faces().map(|face| int(face, span));
                return (RollFaces::Listed(faces.collect()), Type::D66);
            }
            tree::FaceSpec::Fudge => {
                let faces = [-1, 0, 1].map(|face| int(face, span));
                return (RollFaces::Listed(faces.into()), Type::Int(Bounds::new(-1, 1)));
            }
            tree::FaceSpec::Listed(faces) => {
                let shared = self.branch_hint(faces, expected_face(expected));
                let weights = self.weighted_faces_help(faces, span);
                let faces = self.lower_siblings(faces, Expected::of(shared.as_ref()));
                if let Some((first, help)) = weights {
                    let is_legal = faces.iter().all(|x| has_sum(&x.ty) || is_face(&x.ty));
                    let new = if is_legal { Diagnostic::warning } else { Diagnostic::error };
                    let found = new("weighted-faces", "`of` does not repeat a face");
                    self.report(found.label(first, "this is one face, not several").help(help));
                    if !is_legal {
                        return (RollFaces::Listed(faces), Type::Never);
                    }
                }
                let faces = faces.into_iter().map(|x| self.coerce_to_face(x, "a die's face"));
                let faces = faces.collect();
                let (faces, ty) = self.unify(faces, "faces");
                return (RollFaces::Listed(faces), ty);
            }
        };
        let face = Type::Int(Bounds::new(1, bounds_of(&sides).high.max(1)));
        let face = if sides.ty == Type::Never && self.has_errors { Type::Never } else { face };
        (RollFaces::Sides(sides), face)
    }

    fn faces_from_list(&mut self, list: Expr) -> (RollFaces, Type) {
        let list = self.sum_pools(list);
        let face = list.ty.item().clone();
        let diagnostic = match face {
            Type::Never => Fault::NoFaces.to_diagnostic(list.span),
            _ if is_face(&face) => return (RollFaces::Items(list), face),
            _ => {
                let message = "a die's face must be a whole number, a word, or yes or no";
                wrong_type(message, &list)
                    .help("To pick any other kind of item, use `draw` in place of `d`.")
            }
        };
        (RollFaces::Items(self.emit_error(diagnostic)), Type::Never)
    }

    /// For `d{5 of 0, 3 of 1}`: the first such face, and the die that was probably meant.
    fn weighted_faces_help(&self, faces: &[Ast], die: Span) -> Option<(Span, Help)> {
        let weighted = |face: &Ast| {
            let tree::ExprKind::Of(count, item) = &face.kind else { return None };
            let may_roll =
                |x: &Ast| matches!(x.kind, tree::ExprKind::Dice { .. } | tree::ExprKind::Call(..));
            find(item, may_roll).is_none().then(|| {
                format!(
                    "[{}] * {}",
                    self.snippet(item.span),
                    self.operand(count.span, Precedence::Postfix)
                )
            })
        };
        let first = faces.iter().find(|face| weighted(face).is_some())?;
        let lists = faces
            .iter()
            .map(|face| weighted(face).unwrap_or_else(|| format!("[{}]", self.snippet(face.span))));
        let list = lists.collect::<Vec<_>>().join(" + ");
        let shorthand = self.snippet(die).rsplit('}').next().unwrap_or_default();
        let fix = Fix::replace(die, format!("d({list}){shorthand}"));
        Some((first.span, help!("For a die with repeated faces, write {}.", fix)))
    }

    /// A face is an integer, an enum word or a boolean.
    fn coerce_to_face(&mut self, value: Expr, what: &str) -> Expr {
        let value = self.sum_pools(value);
        match value.ty {
            _ if is_face(&value.ty) => value,
            Type::Number => self.coerce(value, &Type::INT, what),
            _ => {
                let message = format!("{what} must be a whole number, a word, or yes or no");
                let help = "For other values use a list: `draw([…])`, or `[… for _ in 1..n]`.";
                self.emit_error(wrong_type(message, &value).help(help))
            }
        }
    }

    pub fn lower_of(&mut self, count: &'a Ast, item: &'a Ast, span: Span, hint: Expected) -> Expr {
        let count = self.lower_dice_count(count);
        let item = self.in_value_context("what follows `of`", |this| {
            this.lower_expr(item, expected_face(hint))
        });
        let item = self.coerce_to_face(item, "what follows `of`");
        // If the item diverges, the pool is either empty or never produced.
        let ty = match narrowest_type(&item) {
            Type::Never if self.has_errors => Type::Never,
            Type::Never => pool_of(Type::Never),
            face => pool_of(face),
        };
        Expr::new(ExprKind::Of { count: Box::new(count), item: Box::new(item) }, ty, span)
    }

    fn lower_shorthand(&mut self, pool: Expr, shorthand: Shorthand, written: Span) -> Expr {
        let (ty, span) = (pool.ty.clone(), pool.span);
        let (operation, number) = match shorthand {
            Shorthand::KeepHighest(number) => (Op::KeepHighest, number),
            Shorthand::KeepLowest(number) => (Op::KeepLowest, number),
            Shorthand::DropHighest(number) => (Op::DropHighest, number),
            Shorthand::DropLowest(number) => (Op::DropLowest, number),
            Shorthand::RerollOnce(face) => {
                let face_type = item_type(&ty).map_or(Type::Never, without_bounds);
                let face = self.coerce(int(face, written), &face_type, "the face re-rolled");
                let pattern = Some(Pattern::equal_to(face));
                let rethrow = RethrowClause { pattern, limit: Some(int(1, written)) };
                return self.attach_rethrow(pool, None, rethrow, written, span);
            }
            Shorthand::Explode => {
                let rethrow = RethrowClause { pattern: None, limit: None };
                return self.attach_rethrow(pool, Some(Explosion::Add), rethrow, written, span);
            }
        };
        op(operation, vec![pool, int(number, written)], ty, span)
    }

    pub fn rethrow(&mut self, dice: Expr, name: &Name, args: &'a [Argument], span: Span) -> Expr {
        let method = name.text.as_str();
        let (patterns, limit) = match args.split_last() {
            Some((Argument { name: Some(last), value }, rest)) if last.text == "limit" => {
                (rest, Some(value))
            }
            _ => (args, None),
        };
        let usage = format!(".{method}(6)` or `.{method}(6, limit: 2)");
        if !self.check_arity(method, patterns, 1..=usize::MAX, &usage, span) {
            return self.recover_call(args, span);
        }
        let (pool, is_single_die) = as_pool(dice);
        let face = item_type(&pool.ty).cloned().unwrap_or(Type::Never);
        let pattern = Some(self.lower_filter(patterns.iter().map(|given| &given.value), &face));
        let limit = limit.map(|limit| self.lower_int(limit, "`limit`"));
        let (explosion, limit) = match method {
            "reroll" => (None, Some(int(1, span))),
            "reroll_all" => (None, limit),
            "explode" => (Some(Explosion::Add), limit),
            _ => (Some(Explosion::Extra), limit),
        };
        let pool =
            self.attach_rethrow(pool, explosion, RethrowClause { pattern, limit }, name.span, span);
        if is_single_die && explosion.is_none() { unwrap_single_die(pool) } else { pool }
    }

    /// Adds the re-roll or explosion at `written` to the roll in `pool`.
    fn attach_rethrow(
        &mut self,
        pool: Expr,
        explosion: Option<Explosion>,
        rethrow: RethrowClause,
        written: Span,
        span: Span,
    ) -> Expr {
        let misplaced = |message: &str, label: &str, help: &str| {
            error("misplaced-rethrow", message, written, label).help(help)
        };
        let face = item_type(&pool.ty).and_then(bounds);
        let not_numbers = wrong_type("only numbers can be added up", &pool);
        let mut roll = match pool.kind {
            _ if pool.ty == Type::Never => return pool,
            ExprKind::Roll(roll) => roll,
            _ => {
                return self.emit_error(misplaced(
                    "this applies to dice only as they are rolled",
                    "this does not follow the dice directly",
                    "Put it straight after them, as in `4d6.explode(6).highest(3)`.",
                ));
            }
        };
        if roll.explosion.is_some() || (roll.reroll.is_some() && explosion.is_none()) {
            return self.emit_error(misplaced(
                "dice take at most one re-roll, and then at most one explosion",
                "this is one too many, or out of turn",
                "List the faces together, re-rolls first, as in `d6.reroll(1, 2).explode(6)`.",
            ));
        }
        if always_rethrows(&roll.faces, &rethrow) {
            return self.emit_error(Fault::InfiniteRethrow.to_diagnostic(span));
        }
        let ty = match (explosion, face) {
            (Some(Explosion::Add), Some(Bounds { low, high })) => {
                let low = if low < 0 { i64::MIN } else { low };
                pool_of(Type::Int(Bounds::new(low, if high > 0 { i64::MAX } else { high })))
            }
            (Some(Explosion::Add), None) => {
                return self.emit_error(not_numbers.help("To add a further die, use `.extra(…)`."));
            }
            _ => pool.ty,
        };
        match explosion {
            Some(explosion) => roll.explosion = Some((explosion, rethrow)),
            None => roll.reroll = Some(rethrow),
        }
        Expr::new(ExprKind::Roll(roll), ty, span).with_origin(pool.origin)
    }
}

/// The pool of a single non-numeric die, and `true`; or any other value as it is.
pub fn as_pool(dice: Expr) -> (Expr, bool) {
    match dice.kind {
        ExprKind::Op(Op::First, mut pool) if matches!(pool[0].ty, Type::Pool(_)) => {
            (pool.remove(0), true)
        }
        _ => (dice, false),
    }
}

fn pool_in(dice: &Expr) -> &Expr {
    if let ExprKind::Op(Op::First, pool) = &dice.kind { &pool[0] } else { dice }
}

pub fn is_dice(value: &Expr) -> bool {
    matches!(pool_in(value).ty, Type::Pool(_))
}

/// Whether a `.reroll` with these arguments is a clause of the roll that it follows.
pub fn joins_roll(dice: &Expr, args: &[Argument]) -> bool {
    let ExprKind::Roll(roll) = &pool_in(dice).kind else { return false };
    let is_plain = !args.is_empty() && args.iter().all(|given| given.name.is_none());
    is_plain && (roll.reroll.is_none() || roll.explosion.is_some())
}

/// A single non-numeric die is its face. A numeric one stays a pool, which coerces to its sum.
pub fn unwrap_single_die(pool: Expr) -> Expr {
    match item_type(&pool.ty).filter(|face| bounds(face).is_none()).cloned() {
        Some(face) => implicit(Op::First, pool, face),
        None => pool,
    }
}

pub fn expected_face(expected: Expected) -> Expected {
    Expected::of(expected.ty().map(|ty| item_type(ty).unwrap_or(ty)))
}

/// Whether it is statically known that every face is rethrown, with no limit.
fn always_rethrows(faces: &RollFaces, rethrow: &RethrowClause) -> bool {
    let pattern = rethrow.pattern.as_ref().map(constant_pattern);
    let representatives = match (faces, &pattern) {
        _ if rethrow.limit.is_some() => None,
        (_, Some(None)) => None,
        (RollFaces::Listed(faces), _) => {
            faces.iter().map(|face| constant_value(face).cloned()).collect()
        }
        (RollFaces::Items(list), _) => constant_value(list).map(|list| list.items().to_vec()),
        (RollFaces::Sides(sides), _) => constant_value(sides).map(|sides| {
            // Whether a pattern matches can change only next to one of its operands.
            let operands = pattern.iter().flatten().flat_map(Pattern::operands);
            let near = operands.map(|operand| operand.as_ratio().to_integer() as i64);
            let near = near.flat_map(|at| [-1, 0, 1].map(|step| at.saturating_add(step)));
            let faces = near.chain([1, sides.as_int()]);
            faces.filter(|face| (1..=sides.as_int()).contains(face)).map(Value::Int).collect()
        }),
    };
    representatives.filter(|faces: &Vec<Value>| !faces.is_empty()).is_some_and(
        |faces| match pattern.flatten() {
            Some(pattern) => faces.iter().all(|face| pattern.matches(face)),
            None => faces.iter().all(|face| *face == faces[0]),
        },
    )
}
