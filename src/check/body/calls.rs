//! Calls of rules, tables, ladders, modifier lists, records and the built-in functions.

use super::arguments::{CallArgument, CallTarget};
use super::methods::is_method;
use super::operators::build_arithmetic;
use super::{BodyChecker, Expected, Resolution};
use crate::check::ast_queries::name_of;
use crate::check::ir_builders::{op, with_temporaries};
use crate::check::messages::{error, with_suggestion};
use crate::check::symbol_table::{DefId, ScopeId};
use crate::check::types::list_of;
use crate::program::{Expr, ExprKind, FunctionKind, Op, Origin, Rounding, Type};
use crate::source::{Diagnostic, Fix, Span, help};
use crate::syntax::Precedence;
use crate::syntax::tree::{self, Argument, Definition, Expr as Ast};

/// Each built-in function's name, minimum and maximum arity, and usage.
pub const BUILT_INS: [(&str, usize, usize, &str); 11] = [
    ("min", 1, usize::MAX, "min(a, b)"),
    ("max", 1, usize::MAX, "max(a, b)"),
    ("abs", 1, 1, "abs(x)"),
    ("clamp", 3, 3, "clamp(x, lowest, highest)"),
    ("floor", 1, 1, "floor(x)"),
    ("ceil", 1, 1, "ceil(x)"),
    ("round", 1, 1, "round(x)"),
    ("trunc", 1, 1, "trunc(x)"),
    ("mod", 2, 2, "mod(x, divisor)"),
    ("draw", 1, 2, "draw(deck)` or `draw(deck, n)"),
    ("pool", 1, usize::MAX, "pool(2d6, 3d8)"),
];

impl<'a> BodyChecker<'_, 'a> {
    pub fn lower_call(
        &mut self,
        callee: &'a Ast,
        args: &'a [Argument],
        span: Span,
        expected: Expected,
    ) -> Expr {
        match &callee.kind {
            tree::ExprKind::Name(name) => match self.resolve_callee(name, span) {
                Some(def) => return self.lower_call_to(def, callee.span, args, span),
                None if self.is_in_expect && matches!(name.as_str(), "chance" | "mean") => {
                    return self.lower_odds(name, args, span);
                }
                None => match BUILT_INS.iter().find(|(known, ..)| known == name) {
                    Some(&(_, min_arity, max_arity, usage)) => {
                        if self.check_arity(name, args, min_arity..=max_arity, usage, span) {
                            return self.built_in(name, args, span, expected);
                        }
                    }
                    None => self.report_unknown_rule(name, callee.span),
                },
            },
            tree::ExprKind::Field(owner, name) => {
                let Some(module) = self.called_module(owner, &name.text, span) else {
                    return self.lower_method_call(owner, name, args, span, expected);
                };
                if let Some(scope) = module.map(|module| &self.symbols[module]) {
                    match scope.callables.get(name.text.as_str()) {
                        Some(&def) => return self.lower_call_to(def, callee.span, args, span),
                        None => _ = self.report_not_in_module(scope, name, callee.span),
                    }
                }
            }
            _ if self.lower_expr(callee, Expected::Any).ty == Type::Never && self.has_errors => {}
            _ => {
                let message = "only a name can be called";
                let diagnostic = error("unknown-rule", message, callee.span, "this is a value");
                self.report(diagnostic.help("To multiply, put `*` before the bracket."));
            }
        }
        self.recover_call(args, span)
    }

    /// The module in `owner.name(…)`, unless that calls a method of a value with the same name.
    fn called_module(&self, owner: &Ast, name: &str, span: Span) -> Option<Option<ScopeId>> {
        let owner = name_of(owner)?;
        let module = self.resolve_module(owner, span)?;
        // A module's own `change` wins over the method.
        let is_own = name == "change"
            && module.is_some_and(|module| self.symbols[module].callables.contains_key(name));
        (is_own || !is_method(name) || !self.is_value_in_scope(owner, span)).then_some(module)
    }

    /// A house rule's new `round` shadows the built-in one in the house rule, but not in its base.
    fn resolve_callee(&self, name: &str, span: Span) -> Option<DefId> {
        let def = *self.scope_at(span).callables.get(name)?;
        let is_declared_yet = || self.symbols.is_in_sight(self.scope(), def, span);
        (BUILT_INS.iter().all(|(known, ..)| *known != name) || is_declared_yet()).then_some(def)
    }

    /// Names the values that a file gives by position, since a house rule that it does not know may
    /// have added fields or parameters that come first.
    fn name_arguments(&self, def: DefId, args: &mut [CallArgument<'a>], span: Span) {
        let own = self.symbols.inputs_seen_at(def, span);
        let pairs = own.iter().zip(self.symbols[def].entry.inputs());
        let same = pairs.take_while(|(own, current)| own.name.text == current.name.text).count();
        let unnamed = args.iter_mut().take_while(|(name, _)| name.is_none());
        unnamed.zip(own).skip(same).for_each(|((name, _), field)| *name = Some(&field.name));
    }

    /// Checks the arguments of an erroneous call for errors of their own.
    pub fn recover_call(&mut self, args: &'a [Argument], span: Span) -> Expr {
        self.lower_pattern(args.iter().map(|given| &given.value), &Type::Never);
        self.error_expr(span)
    }

    /// Whether a built-in function or method has `arity` unnamed arguments. Reports it if not.
    pub fn check_arity(
        &mut self,
        name: &str,
        args: &[Argument],
        arity: std::ops::RangeInclusive<usize>,
        usage: &str,
        span: Span,
    ) -> bool {
        let (place, label) = match args.iter().find_map(|argument| argument.name.as_ref()) {
            Some(named) => (named.span, "its values have no names"),
            None if args.len() < *arity.start() => (span, "too few values"),
            None if args.len() > *arity.end() => (span, "too many values"),
            None => return true,
        };
        self.report(usage_error(name, usage, place, label));
        false
    }

    fn lower_call_to(&mut self, def: DefId, name: Span, args: &'a [Argument], span: Span) -> Expr {
        self.record_resolution(name, Resolution::Definition(def));
        let mut given: Vec<_> =
            args.iter().map(|given| (given.name.as_ref(), &given.value)).collect();
        self.name_arguments(def, &mut given, span);
        let named = self.symbols[def];
        if let Definition::Record(_) = named.definition {
            return match self.definitions.record(def, span) {
                Some(record) => self.lower_constructor(&record, given, span),
                None => self.recover_call(args, span),
            };
        }
        let Some(callee) = self.definitions.callee(def, span) else {
            return self.recover_call(args, span);
        };
        // A constant or a default is checked only once, so it cannot use a provisional type.
        if !callee.is_final && self.spec.kind == FunctionKind::Synthetic {
            return self.emit_error(self.definitions.cycle_error(def, span));
        }
        let parameters = &callee.signature.parameters;
        let target = CallTarget { name: &named.name.text, parameters, is_record: false };
        let Some((steps, values)) = self.bind_arguments(target, given, span) else {
            return self.error_expr(span);
        };
        self.check_counted_arguments(callee.id, &named.name.text, &values);
        let call = Expr::new(ExprKind::Call(callee.id, values), callee.result, span);
        with_temporaries(steps, call.with_origin(Origin::Call { callee: name }), span)
    }

    fn report_unknown_rule(&mut self, name: &str, span: Span) {
        if self.is_suppressed(name) {
            return;
        }
        if matches!(name, "chance" | "mean") {
            let message = format!("`{name}` stands only in a test's `expect`");
            let help = "Put it in an `expect` line, outside any other `chance` or `mean`. \
                        Elsewhere, ask with `wgr odds`.";
            return self.report(error("unknown-rule", message, span, "not here").help(help));
        }
        let scope = self.scope();
        let odds = ["chance", "mean"].into_iter().filter(|_| self.is_in_expect);
        let known =
            scope.callables.keys().copied().chain(BUILT_INS.map(|(known, ..)| known)).chain(odds);
        let near = || self.definitions.suggest(name, known).map(String::from);
        let suggestion = self.qualified_name(name).or_else(near).filter(|_| !is_method(name));
        let message = format!("there is no rule called `{name}`");
        let diagnostic = error("unknown-rule", message, span, "not declared");
        self.report(with_suggestion(diagnostic, span, suggestion.as_deref(), || match name {
            _ if self.is_variable(name, span) => {
                help!(
                    "`{name}` is a value. To multiply it, write {}.",
                    self.wrap(span, "", " * ").amid("", " (…)")
                )
            }
            _ if scope.types.contains_key(name) => {
                help!("For one of its words, write `{name}.…`.")
            }
            _ if is_method(name) => {
                help!("Put it after the dice or the list, as in `3d6.{name}(…)`.")
            }
            _ => help!("Declare it, as in `rule {name}() = …`."),
        }));
    }

    fn built_in(&mut self, name: &str, args: &'a [Argument], span: Span, hint: Expected) -> Expr {
        let (operation, ty) = match name {
            "draw" => return self.lower_draw(args, span, hint),
            "pool" => return self.lower_pool(args, span, hint),
            "min" => return self.lower_min_max_clamp(Op::Min, name, args, span, hint),
            "max" => return self.lower_min_max_clamp(Op::Max, name, args, span, hint),
            "clamp" => return self.lower_min_max_clamp(Op::Clamp, name, args, span, hint),
            "floor" => (Op::Round(Rounding::Floor), Some(Type::INT)),
            "ceil" => (Op::Round(Rounding::Ceil), Some(Type::INT)),
            "round" => (Op::Round(Rounding::Nearest), Some(Type::INT)),
            "trunc" => (Op::Round(Rounding::TowardsZero), Some(Type::INT)),
            "abs" => (Op::Abs, None),
            _ => (Op::Modulo, None),
        };
        let what = format!("what `{name}` is given");
        let operands =
            args.iter().map(|given| self.lower_expr_as(&given.value, &Type::Number, &what));
        match ty {
            Some(ty) => op(operation, operands.collect(), ty, span),
            None => build_arithmetic(operation, operands.collect(), span),
        }
    }

    /// The operands are numbers or enum words.
    fn lower_min_max_clamp(
        &mut self,
        operation: Op,
        name: &str,
        args: &'a [Argument],
        span: Span,
        expected: Expected,
    ) -> Expr {
        let expected = Expected::of(expected.ty().filter(|ty| !ty.is_number()));
        let values = self.lower_siblings(args.iter().map(|given| &given.value), expected);
        if let [only] = &values[..] {
            return self.report_single_operand(name, only, span);
        }
        let values = values.into_iter().map(|value| self.sum_pools(value)).collect();
        let (values, ty) = self.unify(values, "values");
        self.require_ordered_scalar(&ty, span);
        op(operation, values, ty, span)
    }

    fn report_single_operand(&mut self, name: &str, only: &Expr, span: Span) -> Expr {
        let (text, receiver) =
            (self.snippet(only.span), self.operand(only.span, Precedence::Postfix));
        let best = if name == "max" { "highest" } else { "lowest" };
        let help = match only.ty {
            Type::Never if self.has_errors => return self.error_expr(span),
            Type::Pool(_) => help!(
                "For the {best} die, write {}.",
                Fix::replace(span, format!("{receiver}.{best}()"))
            ),
            Type::List(_) => help!(
                "For the {best} item, write {}.",
                Fix::replace(span, format!("{receiver}.{name}()"))
            ),
            _ => help!("Give it something to compare with, as in `{name}({text}, 0)`."),
        };
        let code = if let Type::Pool(_) = only.ty { "pool-not-list" } else { "wrong-arguments" };
        let message = format!("`{name}` picks among two or more values");
        self.emit_error(error(code, message, span, "it is given only one").help(help))
    }

    fn lower_draw(&mut self, args: &'a [Argument], span: Span, expected: Expected) -> Expr {
        let hint = expected.ty().cloned().map(|ty| if args.len() == 1 { list_of(ty) } else { ty });
        let deck = self.lower_expr(&args[0].value, Expected::of(hint.as_ref()));
        let count = args.get(1).map(|count| self.lower_int(&count.value, "the number drawn"));
        let Some(item) = self.require_list(&deck, "drawn from") else {
            return self.poison(deck);
        };
        let ty = if count.is_some() { deck.ty.clone() } else { item };
        Expr::new(ExprKind::Draw { deck: Box::new(deck), count: count.map(Box::new) }, ty, span)
    }
}

pub fn usage_error(name: &str, usage: &str, span: Span, label: &str) -> Diagnostic {
    error("wrong-arguments", format!("`{name}` is not written like this"), span, label)
        .help(format!("It is written like `{usage}`."))
}
