//! Lowers settings to assignments on locals for a rule's parameters and a script's free names.

use rustc_hash::FxHashMap;

use super::settings::{BoundSetting, SettingTarget, find_parameter};
use crate::check::ast_queries::names_in;
use crate::check::body::{BodyChecker, Expected, TypeConstraint};
use crate::check::definitions::{Fixed, Parameter, Signature};
use crate::check::ir_builders::{assign, op};
use crate::check::messages::{error, format_list};
use crate::check::symbol_table::DefId;
use crate::check::types::field_named;
use crate::program::{Expr, ExprKind, LocalId, Op, Type};
use crate::source::{Diagnostic, Span, with_stack};
use crate::syntax::tree;

pub enum ValueSource {
    Ast,
    /// A parameter of the question's function.
    Input(LocalId),
    Value(Expr),
    Broken,
}

#[derive(Default)]
pub struct SettingsFrame<'a> {
    pub statements: Vec<Expr>,
    /// For each record parameter with no default, the fields set so far, by their positions.
    partial_records: FxHashMap<&'a str, FxHashMap<usize, Expr>>,
}

impl<'a> SettingsFrame<'a> {
    /// Applies a setting on a parameter or a free name.
    pub fn apply(
        &mut self,
        body: &mut BodyChecker<'_, 'a>,
        setting: &BoundSetting<'a>,
        source: ValueSource,
    ) {
        let root = setting.root();
        self.bind_dependencies(body, setting);
        let rule = setting.rule.filter(|_| setting.target == SettingTarget::Parameter);
        let signature = rule.and_then(|rule| body.definitions.signature(rule, root.span));
        let parameter = signature.as_ref().and_then(|all| Some((all, all.position(&root.text)?)));
        if let (Some((signature, position)), [_, _, ..]) = (parameter, setting.path)
            && self.parameter_local(body, signature, position).is_none()
        {
            return self.set_partial_field(body, &signature.parameters[position], setting, source);
        }
        if let Some(local) = body.lookup_local(&root.text) {
            return self.assign(body, local, setting, source);
        }
        let declared = parameter.map(|(signature, position)| &signature.parameters[position].ty);
        let value = match setting.path {
            [_] => lower_setting_value(body, setting, source, declared),
            _ if setting.target == SettingTarget::Parameter => body.error_expr(root.span),
            _ => body.emit_error(unset_record_error(&root.text, root.span)),
        };
        let local = match declared {
            Some(ty) => {
                body.declare_local(&root.text, root.span, ty.clone(), TypeConstraint::Declared)
            }
            None => {
                body.declare_local(&root.text, root.span, Type::Never, TypeConstraint::Inferred)
            }
        };
        self.statements.push(body.lower_store(
            body.local_place(local, root.span),
            value,
            setting.span(),
        ));
    }

    /// Assigns to an initialised local, or to a field of it.
    pub fn assign(
        &mut self,
        body: &mut BodyChecker<'_, 'a>,
        local: LocalId,
        setting: &BoundSetting<'a>,
        source: ValueSource,
    ) {
        let whole = body.local_place(local, setting.root().span);
        match setting.path[1..]
            .iter()
            .try_fold(whole, |place, name| body.resolve_field_place(place, name))
        {
            Some(place) => {
                let value = lower_setting_value(body, setting, source, Some(&place.ty));
                self.statements.push(body.lower_store(place, value, setting.span()));
            }
            None => _ = body.error_expr(setting.span()),
        }
    }

    /// Binds the parameters that a setting's values read, using their defaults if unset.
    pub fn bind_dependencies(
        &mut self,
        body: &mut BodyChecker<'_, 'a>,
        setting: &BoundSetting<'a>,
    ) {
        self.bind_parameters(body, setting.rule, setting.values, setting.root().span);
    }

    /// Binds the parameters of `rule` that `values` read, using their defaults if unset.
    pub fn bind_parameters(
        &mut self,
        body: &mut BodyChecker<'_, 'a>,
        rule: Option<DefId>,
        values: &[tree::Expr],
        span: Span,
    ) {
        for name in names_in(values) {
            if find_parameter(body.definitions.symbols, rule, name).is_some()
                && let Some(signature) =
                    rule.and_then(|rule| body.definitions.signature(rule, span))
                && let Some(position) = signature.position(name)
            {
                self.parameter_local(body, &signature, position);
            }
        }
    }

    /// The local for a parameter, which gets its default if no setting has given it a value.
    fn parameter_local(
        &mut self,
        body: &mut BodyChecker<'_, 'a>,
        signature: &Signature<'a>,
        position: usize,
    ) -> Option<LocalId> {
        let parameter = &signature.parameters[position];
        let name = parameter.name;
        if let Some(local) = body.lookup_local(&name.text) {
            return Some(local);
        }
        let value = match &parameter.default {
            None => self.assemble_record(body, parameter)?,
            Some(_) => {
                let mut earlier = FxHashMap::default();
                for &at in parameter.default_dependencies() {
                    let local = with_stack(|| self.parameter_local(body, signature, at))?;
                    earlier.insert(at, body.read_local(local, name.span));
                }
                body.lower_default(parameter, |at| earlier.get(&at).cloned())
            }
        };
        let local = body.declare_local(
            &name.text,
            name.span,
            parameter.ty.clone(),
            TypeConstraint::Declared,
        );
        self.statements.push(assign(local, value, parameter.span));
        Some(local)
    }

    /// Stores one field of a record parameter that has no value yet.
    fn set_partial_field(
        &mut self,
        body: &mut BodyChecker<'_, 'a>,
        parameter: &Parameter<'a>,
        setting: &BoundSetting<'a>,
        source: ValueSource,
    ) {
        let (root, name) = (setting.root(), &setting.path[1]);
        let field = match &parameter.ty {
            Type::Record(record) => field_named(record, &name.text),
            _ => None,
        };
        let Some((position, ty)) = field else {
            return body.report_unknown_field(&parameter.ty, root.span, name);
        };
        if setting.path.len() > 2 {
            let span = root.span.to(name.span);
            return body.report(unset_record_error(body.snippet(span), span));
        }
        let value = lower_setting_value(body, setting, source, Some(ty));
        let value = body.coerce(value, ty, &format!("`{}`", name.text));
        let temporary = body.spill(value, &mut self.statements);
        self.partial_records.entry(&parameter.name.text).or_default().insert(position, temporary);
    }

    /// Builds a record parameter from the fields set so far, if all the others have defaults.
    fn assemble_record(
        &mut self,
        body: &mut BodyChecker<'_, 'a>,
        parameter: &Parameter<'a>,
    ) -> Option<Expr> {
        let Type::Record(record) = &parameter.ty else { return None };
        let parts = self.partial_records.get(&*parameter.name.text)?;
        let declared = body.definitions.record_of_type(&parameter.ty);
        let fields = (0..record.fields.len()).map(|position| {
            let field = declared.as_ref().map(|declared| &declared.fields[position]);
            let field = field.filter(|field| field.default.is_some());
            parts.get(&position).cloned().or_else(|| Some(body.lower_default(field?, |_| None)))
        });
        Some(op(
            Op::MakeRecord,
            fields.collect::<Option<_>>()?,
            parameter.ty.clone(),
            parameter.span,
        ))
    }

    /// Calls the rule with arguments from the settings and its defaults.
    pub fn lower_call(&mut self, body: &mut BodyChecker<'_, 'a>, rule: DefId, span: Span) -> Expr {
        let Some(callee) = body.definitions.callee(rule, span) else {
            return body.error_expr(span);
        };
        let (signature, mut arguments, mut missing) = (&callee.signature, Vec::new(), Vec::new());
        for (position, parameter) in signature.parameters.iter().enumerate() {
            match self.parameter_local(body, signature, position) {
                Some(local) => {
                    arguments.push((position, body.read_local(local, parameter.name.span)))
                }
                None if parameter.default.is_none() => {
                    missing.extend(self.missing_settings(body, parameter))
                }
                None => {}
            }
        }
        if arguments.len() == signature.parameters.len() {
            return Expr::new(ExprKind::Call(callee.id, arguments), callee.result, span);
        }
        if body.has_errors() {
            return body.error_expr(span);
        }
        let name = &body.definitions.symbols[rule].name.text;
        let message = format!("`{name}` needs {}", format_list(&missing, "and"));
        let settings: Vec<_> = missing.iter().map(|name| format!("{name}=…")).collect();
        let help = format!("Add `{}` after `{name}`.", settings.join(" "));
        body.emit_error(
            error("missing-argument", message, span, "no default, and no setting").help(help),
        )
    }

    /// The settings that would give a parameter its value.
    fn missing_settings(
        &self,
        body: &mut BodyChecker<'_, 'a>,
        parameter: &Parameter<'a>,
    ) -> Vec<String> {
        let name = &parameter.name.text;
        let (Some(parts), Some(record)) =
            (self.partial_records.get(&**name), body.definitions.record_of_type(&parameter.ty))
        else {
            return vec![name.clone()];
        };
        let unset = record
            .fields
            .iter()
            .enumerate()
            .filter(|(at, f)| f.default.is_none() && !parts.contains_key(at));
        unset.map(|(_, field)| format!("{name}.{}", field.name.text)).collect()
    }
}

fn lower_setting_value<'a>(
    body: &mut BodyChecker<'_, 'a>,
    setting: &BoundSetting<'a>,
    source: ValueSource,
    ty: Option<&Type>,
) -> Expr {
    let (ast, span) = (&setting.values[0], setting.span());
    match source {
        ValueSource::Input(local) => body.read_local(local, span),
        ValueSource::Value(value) => value,
        ValueSource::Broken => body.error_expr(span),
        ValueSource::Ast => {
            body.prescan([ast]);
            let expected = Expected::of(ty);
            let value =
                body.in_value_context(Fixed::Setting.name(), |body| body.lower_expr(ast, expected));
            body.require_no_dice(value, Fixed::Setting)
        }
    }
}

fn unset_record_error(name: &str, span: Span) -> Diagnostic {
    error(
        "bad-setting",
        format!("`{name}` has no value whose field could be set"),
        span,
        "not set yet",
    )
    .help(format!("Set it as a whole first: `{name}=…`."))
}
