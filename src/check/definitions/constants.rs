//! Compile-time evaluation of constants, defaults, keys and bounds.

use super::Definitions;
use crate::check::body::{BodyChecker, Expected, FunctionSpec, LoweredFunction};
use crate::check::games::{decision_of_game, misplaced_decision};
use crate::check::ir_builders::constant_value;
use crate::check::messages::misplaced_dice;
use crate::check::question::apply_constant_settings;
use crate::check::symbol_table::{DefId, DefInfo, ScopeId};
use crate::check::template::HOLE_FAULT;
use crate::check::types::without_bounds;
use crate::eval::{EvalErrorKind, Evaluator, NoChoices, NoDice};
use crate::program::ExprKind::{Call, Decide};
use crate::program::{Decision, Expr, Fault, Function, FunctionId, Type, Value};
use crate::source::{Diagnostic, Span, limits};
use crate::syntax::tree::{self, Definition};

/// A kind of value that may not roll dice.
#[derive(Clone, Copy)]
pub enum Fixed {
    /// The value in `name=value`.
    Setting,
    /// The condition that picks a sweep's cells.
    Filter,
    /// A value in the braces of a `say`.
    Brace,
    /// Any other, with what messages call it: "a key".
    Named(&'static str),
}

impl Fixed {
    pub const KEY: Self = Self::Named("a key");
    pub const COLUMN: Self = Self::Named("a word's column");
    pub const DEFAULT: Self = Self::Named("a default");

    pub fn name(self) -> &'static str {
        match self {
            Self::Setting => "a setting",
            Self::Filter => "the condition that picks cells",
            Self::Brace => "a `say`",
            Self::Named(name) => name,
        }
    }
}

#[derive(Clone)]
pub struct TypedConstant {
    pub value: Value,
    pub ty: Type,
}

/// `Err(None)` means that the error was already reported.
type Evaluated<T> = Result<T, Option<Diagnostic>>;

/// Why an expression cannot be evaluated at compile time.
enum Blocker {
    Dice(Span),
    Decision(Box<Decision>),
    Unfinished(FunctionId),
    Reported,
}

impl<'a> Definitions<'a> {
    /// A constant, after any settings on it.
    pub fn constant(&mut self, def: DefId, use_span: Span) -> Option<TypedConstant> {
        let declared = self.declared_constant(def, use_span)?;
        self.references.insert((use_span, def));
        let set = |defs: &mut Self| {
            let set = apply_constant_settings(defs, def, declared)?;
            Some(defs.name_record(def, set))
        };
        self.memoise(|defs| &mut defs.constants, (def, 1), use_span, set)
    }

    pub fn declared_constant(&mut self, def: DefId, use_span: Span) -> Option<TypedConstant> {
        let DefInfo { name, definition, scope, .. } = self.symbols[def];
        let Definition::Const { ty, value } = definition else { return None };
        let compute = |defs: &mut Self| {
            let ty = ty.as_ref().map(|ty| defs.resolve_type(scope, ty));
            defs.eval_constant(scope, value, ty, &name.text, "a constant")
        };
        self.memoise(|defs| &mut defs.constants, (def, 0), use_span, compute)
    }

    /// `what` describes `name` in messages: "a constant". The type is inferred if `ty` is `None`.
    pub fn eval_constant(
        &mut self,
        scope: ScopeId,
        value: &'a tree::Expr,
        ty: Option<Type>,
        name: &str,
        what: &'static str,
    ) -> Option<TypedConstant> {
        let spec = FunctionSpec::hidden(scope, value.span);
        let constant = self.lower_and_evaluate(spec, Fixed::Named(what), |body| {
            body.prescan([value]);
            match &ty {
                Some(ty) => body.lower_expr_as(value, ty, &format!("`{name}`")),
                None => body.lower_expr(value, Expected::Any),
            }
        })?;
        let inferred_type = match constant.ty {
            Type::Int(_) => without_bounds(&constant.ty),
            _ => constant.ty,
        };
        Some(TypedConstant { value: constant.value, ty: ty.unwrap_or(inferred_type) })
    }

    /// Lowers the expression that `build` makes, which must not roll dice, and evaluates it.
    pub fn lower_and_evaluate(
        &mut self,
        spec: FunctionSpec,
        what: Fixed,
        build: impl FnMut(&mut BodyChecker<'_, 'a>) -> Expr,
    ) -> Option<TypedConstant> {
        let lowered = BodyChecker::lower(self, spec, build);
        self.evaluate_lowered(lowered, what)
    }

    pub fn evaluate_lowered(
        &mut self,
        mut lowered: LoweredFunction,
        what: Fixed,
    ) -> Option<TypedConstant> {
        self.take_diagnostics(&mut lowered);
        let LoweredFunction { function, has_errors, .. } = lowered;
        let (ty, span) = (function.result_type.clone(), function.span);
        match self.evaluate(Some(function).filter(|_| !has_errors)?, what) {
            Ok(value) if value.size(limits::CONSTANT_SIZE.max) > limits::CONSTANT_SIZE.max => {
                self.reject(limits::CONSTANT_SIZE.exceeded().label(span, "this holds too much"))
            }
            Ok(value) => Some(TypedConstant { value, ty }),
            Err(diagnostic) => self.reject(diagnostic?),
        }
    }

    /// Evaluates a function with no parameters.
    pub fn evaluate(&mut self, function: Function, what: Fixed) -> Evaluated<Value> {
        if let Some(value) = constant_value(&function.body) {
            return Ok(value.clone());
        }
        self.require_deterministic(&function.body, what)?;
        if self.has_hit_limit {
            return Err(None);
        }
        let (id, span) = (FunctionId(self.program.functions.len()), function.span);
        self.program.functions.push(function.into());
        let value = Evaluator::new(&self.program, &mut NoDice, &mut NoChoices, &self.cancellation)
            .run(id, &[]);
        self.program.functions.pop();
        let kind = value.as_ref().err().map(|error| error.kind());
        self.has_hit_limit = matches!(kind, Some(EvalErrorKind::Fault(Fault::Limit(_))));
        let value = value.map_err(|error| error.to_diagnostic());
        if let (Some(holes), Err(error)) = (&mut self.holes, &value) {
            holes.is_spoilt |= error.code == HOLE_FAULT;
        }
        let is_inside = |at: Span| span.file == at.file && span.range().contains(&at.range().start);
        value.map_err(|diagnostic| match diagnostic.span() {
            Some(at) if is_inside(at) => Some(diagnostic),
            _ => Some(diagnostic.label(span, format!("while working out {} here", what.name()))),
        })
    }

    /// Checks that `expr` neither rolls nor decides. The rules that it calls may follow habits.
    pub fn require_deterministic(&mut self, expr: &Expr, what: Fixed) -> Evaluated<()> {
        let blocker = self.find_blocker(expr, false);
        self.reject_blocker(blocker, expr, what)
    }

    /// Whether `expr` is known neither to roll nor to decide, but by the habits of rules that it calls.
    pub fn is_deterministic(&mut self, expr: &Expr) -> bool {
        self.find_blocker(expr, false).or_else(|| self.find_habit(expr)).is_none()
    }

    /// A decision in a rule that `expr` calls. A constant may follow its habit, but a narration may
    /// not, since it would take a choice from the roll.
    fn find_habit(&self, expr: &Expr) -> Option<Blocker> {
        let (mut callees, mut found) = (Vec::new(), None);
        expr.walk(&mut |inner| {
            if let Call(id, _) = inner.kind {
                callees.push(id);
            }
        });
        for id in self.program.reachable_from(&callees) {
            self.program[id].body.walk(&mut |inner| {
                if let Decide(all) = &inner.kind {
                    found.get_or_insert_with(|| Blocker::Decision(all[0].clone().into()));
                }
            });
        }
        found
    }

    /// The error for a brace that rolls or decides. One that calls an unfinished rule is deferred.
    pub fn check_brace(&mut self, value: &Expr) -> Option<Diagnostic> {
        let blocker = self.find_blocker(value, false).or_else(|| self.find_habit(value));
        if matches!(blocker, Some(Blocker::Unfinished(_))) {
            self.functions.deferred_braces.push(value.clone());
            return None;
        }
        self.reject_blocker(blocker, value, Fixed::Brace).err()?
    }

    /// Whether `expr` rolls dice. It may not decide.
    pub fn rolls_dice(&mut self, expr: &Expr, what: Fixed) -> Evaluated<bool> {
        let blocker = self.find_blocker(expr, true);
        self.reject_blocker(blocker, expr, what)?;
        Ok(self.find_blocker(expr, false).is_some())
    }

    fn reject_blocker(&self, blocker: Option<Blocker>, expr: &Expr, what: Fixed) -> Evaluated<()> {
        match blocker {
            None => Ok(()),
            Some(Blocker::Reported) => Err(None),
            Some(Blocker::Unfinished(id)) => {
                Err(self.functions.def_of(id).map(|def| self.cycle_error(def, expr.span)))
            }
            Some(Blocker::Decision(decision)) => {
                Err(Some(misplaced_decision(what.name(), expr.span, &decision)))
            }
            Some(Blocker::Dice(dice)) => {
                let found =
                    misplaced_dice(what.name(), expr.span, (dice != expr.span).then_some(dice));
                Err(Some(found.help(match what {
                    Fixed::Setting if self.is_for_best_play => {
                        "Give one value, or roll the dice inside the game, after its goal."
                    }
                    Fixed::Setting => {
                        "Put dice in the question itself, as in `'attack(bonus: d3)'`."
                    }
                    Fixed::Filter => "Test only the inputs here, as in `2 * a + 5 * b <= 12`.",
                    Fixed::Brace => {
 "Roll on an earlier line, as in `roll = d6`, and put that name in the braces."
}
                    _ => "Give a plain value here, and roll the dice in a rule.",
                })))
            }
        }
    }

    fn find_blocker(&mut self, start: &Expr, allows_dice: bool) -> Option<Blocker> {
        let mut visited = rustc_hash::FxHashSet::default();
        let (mut worklist, mut blocker) = (vec![start], None);
        while let Some(body) = worklist.pop().filter(|_| blocker.is_none()) {
            body.walk(&mut |expr| match expr.kind {
                _ if blocker.is_some() => {}
                Decide(ref all) => {
                    let barred =
                        all.iter().find(|x| x.habit.is_none() || std::ptr::eq(body, start));
                    blocker = barred.map(|decision| Blocker::Decision(decision.clone().into()))
                }
                Call(id, _) if let Some(decision) = decision_of_game(&self.program, id) => {
                    blocker = Some(Blocker::Decision(decision.clone().into()))
                }
                _ if expr.throws() && !allows_dice => blocker = Some(Blocker::Dice(expr.span)),
                // Of a column's dice, only those of a row that is known can be rolled.
                Call(..) if let Some(cell) = self.known_cell(expr).filter(|_| !allows_dice) => {
                    blocker = Some(Blocker::Dice(cell))
                }
                Call(id, _) => match &self.functions.finished[id.0] {
                    None => blocker = Some(Blocker::Unfinished(id)),
                    Some(callee) if callee.is_broken => blocker = Some(Blocker::Reported),
                    Some(callee) if callee.is_deterministic || !visited.insert(id) => {}
                    Some(_) => worklist.push(&self.program[id].body),
                },
                _ => {}
            });
        }
        for id in visited.into_iter().filter(|_| blocker.is_none() && !allows_dice) {
            self.functions.finished[id.0].iter_mut().for_each(|x| x.is_deterministic = true);
        }
        blocker
    }
}
