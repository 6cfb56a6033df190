//! Binds the arguments of a call to its parameters, or to a record's fields.

use super::operators::is_atomic;
use super::{BodyChecker, Expected};
use crate::check::definitions::{Parameter, ParameterDefault, RecordInfo};
use crate::check::ir_builders::{constant, op, with_temporaries};
use crate::check::messages::{duplicate, error, format_count, format_list, with_suggestion};
use crate::program::{Expr, ExprKind, Op, Type};
use crate::source::{Diagnostic, Span};
use crate::syntax::tree::{Expr as Ast, Name};

/// An argument in the AST, with its name if it has one.
pub type CallArgument<'a> = (Option<&'a Name>, &'a Ast);

#[derive(Clone, Copy)]
pub struct CallTarget<'t, 'a> {
    pub name: &'t str,
    pub parameters: &'t [Parameter<'a>],
    pub is_record: bool,
}

impl CallTarget<'_, '_> {
    fn noun(self) -> &'static str {
        if self.is_record { "field" } else { "parameter" }
    }
}

/// Statements to run first, then each value with its parameter's position, in evaluation order.
pub type BoundArguments = (Vec<Expr>, Vec<(usize, Expr)>);

impl<'a> BodyChecker<'_, 'a> {
    pub fn lower_constructor(
        &mut self,
        record: &RecordInfo<'a>,
        args: Vec<CallArgument<'a>>,
        span: Span,
    ) -> Expr {
        let name = record.ty.to_string();
        let target = CallTarget { name: &name, parameters: &record.fields, is_record: true };
        let Some((mut steps, mut values)) = self.bind_arguments(target, args, span) else {
            return self.error_expr(span);
        };
        let effectful = values.iter().filter(|(_, value)| !is_atomic(value));
        let can_reorder = values.is_sorted_by_key(|(position, _)| *position)
            || effectful.map(|(position, _)| position).is_sorted()
                && !values.iter().any(|(_, value)| self.assigns_named_local(value));
        // Fields are stored in declaration order, but evaluated in source order.
        if !can_reorder {
            let spilled = values.into_iter().map(|(at, value)| (at, self.spill(value, &mut steps)));
            values = spilled.collect();
        }
        values.sort_by_cached_key(|(position, _)| *position);
        let fields = values.into_iter().map(|(_, value)| value).collect();
        with_temporaries(steps, op(Op::MakeRecord, fields, record.ty.clone(), span), span)
    }

    /// `None` if the arguments do not match the parameters.
    pub fn bind_arguments(
        &mut self,
        target: CallTarget<'_, 'a>,
        args: Vec<CallArgument<'a>>,
        span: Span,
    ) -> Option<BoundArguments> {
        let mut argument_spans: Vec<Option<Span>> = vec![None; target.parameters.len()];
        let (mut values, mut all_matched, mut after_named) = (Vec::new(), true, false);
        for (index, &(name, value)) in args.iter().enumerate() {
            after_named |= name.is_some();
            let position = self.resolve_argument(target, &args, index, after_named);
            let position = position.and_then(|at| {
                let place = name.map_or(value.span, |name| name.span);
                let Some(first) = argument_spans[at].replace(place) else { return Ok(at) };
                Err(Some(duplicate(target.noun(), &target.parameters[at].name.text, place, first)))
            });
            match position {
                Ok(position) => {
                    let Parameter { name, ty, .. } = &target.parameters[position];
                    let what = format!("`{}`", name.text);
                    values.push((position, self.lower_expr_as(value, ty, &what)));
                }
                Err(diagnostic) => {
                    self.report_all(diagnostic);
                    self.lower_expr(value, Expected::Hint(&Type::Never));
                    all_matched = false;
                }
            }
        }
        let omitted: Vec<_> =
            (0..argument_spans.len()).filter(|&at| argument_spans[at].is_none()).collect();
        let required = omitted.iter().map(|&at| &target.parameters[at]);
        let required: Vec<_> = required.filter(|parameter| parameter.default.is_none()).collect();
        if all_matched && !required.is_empty() {
            self.report(missing_arguments_error(target, &required, span));
        }
        (all_matched && required.is_empty()).then(|| self.fill_defaults(target, values, &omitted))
    }

    fn resolve_argument(
        &self,
        target: CallTarget,
        args: &[CallArgument],
        index: usize,
        after_named: bool,
    ) -> Result<usize, Option<Diagnostic>> {
        let (CallTarget { name: callee, parameters, is_record }, part) = (target, target.noun());
        let names = || parameters.iter().map(|parameter| parameter.name.text.as_str());
        let usage_help = || format!("It takes {}.", format_list(names(), "and"));
        let span = args[index].1.span;
        Err(Some(match args[index].0 {
            Some(name) => match names().position(|known| known == name.text) {
                Some(position) => return Ok(position),
                None if is_record && self.scope().suppresses(&name.text) => return Err(None),
                None => {
                    let message = format!("`{callee}` has no {part} `{}`", name.text);
                    let code = if is_record { "unknown-field" } else { "unknown-parameter" };
                    let found = error(code, message, name.span, format!("not one of its {part}s"));
                    let near = self.definitions.suggest(&name.text, names());
                    with_suggestion(found, name.span, near, usage_help)
                }
            },
            None if after_named => {
                let message = "a value with no name cannot follow one that has a name";
                error("wrong-arguments", message, span, format!("which {part} is this for?"))
                    .help(format!("Name it too, or move it to the front. {}", usage_help()))
            }
            None if index < parameters.len() => return Ok(index),
            None if index > parameters.len() => return Err(None),
            None => {
                let most = format_count(parameters.len(), "value");
                let message = format!("`{callee}` takes {most}, but is given {}", args.len());
                error("wrong-arguments", message, span, "this is one too many").help(usage_help())
            }
        }))
    }

    fn fill_defaults(
        &mut self,
        target: CallTarget<'_, 'a>,
        mut values: Vec<(usize, Expr)>,
        omitted: &[usize],
    ) -> BoundArguments {
        let mut statements = Vec::new();
        let defaults_read_arguments =
            omitted.iter().any(|&at| !target.parameters[at].default_dependencies().is_empty());
        let mut spilled = rustc_hash::FxHashMap::default();
        if defaults_read_arguments {
            values =
                values.into_iter().map(|(at, x)| (at, self.spill(x, &mut statements))).collect();
            spilled.extend(values.iter().cloned());
        }
        for &position in omitted {
            let parameter = &target.parameters[position];
            let default = self.lower_default(parameter, |at| spilled.get(&at).cloned());
            let mut value = self.pass_on(parameter, default);
            if defaults_read_arguments {
                value = self.spill(value, &mut statements);
                spilled.insert(position, value.clone());
            }
            values.push((position, value));
        }
        (statements, values)
    }

    /// `read_parameter` reads the earlier parameter at a position.
    pub fn lower_default(
        &mut self,
        parameter: &Parameter,
        read_parameter: impl Fn(usize) -> Option<Expr>,
    ) -> Expr {
        let Parameter { ty, span, default, .. } = parameter;
        let found = match default {
            Some(ParameterDefault::Value(x)) => Some(constant(x.clone(), ty.clone(), *span)),
            Some(ParameterDefault::Call(function, reads)) => {
                let args =
                    reads.iter().enumerate().map(|(to, &at)| Some((to, read_parameter(at)?)));
                let call = args.collect::<Option<_>>().map(|all| ExprKind::Call(*function, all));
                call.map(|call| Expr::new(call, ty.clone(), *span))
            }
            Some(ParameterDefault::Broken) | None => None,
        };
        found.unwrap_or_else(|| self.error_expr(*span))
    }
}

fn missing_arguments_error(target: CallTarget, required: &[&Parameter], span: Span) -> Diagnostic {
    let names = format_list(required.iter().map(|parameter| parameter.name.text.as_str()), "and");
    let first = required[0].name;
    error("missing-argument", format!("`{}` needs {names}", target.name), span, "not given here")
        .label(first.span, "this has no default")
        .help(format!("Add `{}: …` between the brackets.", first.text))
}
