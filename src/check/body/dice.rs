//! Dice expressions: counts, faces, shorthand, re-rolls and explosions, and `n of …`.

use super::{BodyChecker, Expected};
use crate::check::coverage::{bounds_of, narrowest_type};
use crate::check::ir_builders::{constant_pattern, constant_value, implicit, int, op};

use crate::check::messages::error;
use crate::check::types::{bounds, describe, item_type, pool_of, without_bounds};
use crate::program::{
    Bounds, Explosion, Expr, ExprKind, Fault, Op, Origin, Pattern, RethrowClause, RollExpr,
    RollFaces, Type, Value, check_dice_count, check_die_sides, d66_faces,
};
use crate::source::Span;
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
            tree::FaceSpec::Computed(sides) => self.lower_int(sides, "a number of sides"),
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
                let faces = self.lower_siblings(faces, Expected::of(shared.as_ref()));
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

    /// A face is an integer, an enum word or a boolean.
    fn coerce_to_face(&mut self, value: Expr, what: &str) -> Expr {
        let value = self.sum_pools(value);
        match value.ty {
            Type::Int(_) | Type::D66 | Type::Enum(_) | Type::Bool | Type::Never => value,
            Type::Number => self.coerce(value, &Type::INT, what),
            _ => {
                let message = format!("{what} must be a whole number, a word, or yes or no");
                let label = format!("this is {}", describe(&value.ty));
                let help = "For other values use a list: `draw([…])`, or `[… for _ in 1..n]`.";
                self.emit_error(error("wrong-type", message, value.span, label).help(help))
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
            Some((Argument { name: Some(last), value }, rest))
                if last.text == "limit" && method != "reroll" =>
            {
                (rest, Some(value))
            }
            _ => (args, None),
        };
        let usage = match method {
            "reroll" => ".reroll(1)`, or for more throws `.reroll_all(1, limit: 2)".into(),
            _ => format!(".{method}(6)` or `.{method}(6, limit: 2)"),
        };
        if !self.check_arity(method, patterns, 1..=usize::MAX, &usage, span) {
            return self.recover_call(args, span);
        }
        let (pool, is_single_die) = match dice.kind {
            ExprKind::Op(Op::First, mut pool) if matches!(pool[0].ty, Type::Pool(_)) => {
                (pool.remove(0), true)
            }
            _ => (dice, false),
        };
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

    /// Adds the re-roll or explosion written at `operator_span` to the roll in `pool`.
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
        let mut roll = match pool.kind {
            _ if pool.ty == Type::Never => return pool,
            ExprKind::Roll(roll) => roll,
            _ => {
                return self.emit_error(misplaced(
                    "dice are thrown again only as they are rolled",
                    "this does not follow the dice directly",
                    "Put it straight after them, as in `4d6.reroll(1).highest(3)`.",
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
                let label = format!("this is {}", describe(&pool.ty));
                let diagnostic =
                    error("wrong-type", "only numbers can be added up", pool.span, label);
                return self.emit_error(diagnostic.help("To add a further die, use `.extra(…)`."));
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

/// A single non-numeric die is its face. A numeric one stays a pool, which coerces to its sum.
fn unwrap_single_die(pool: Expr) -> Expr {
    match item_type(&pool.ty).filter(|face| bounds(face).is_none()).cloned() {
        Some(face) => implicit(Op::First, pool, face),
        None => pool,
    }
}

fn expected_face(expected: Expected) -> Expected {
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
