//! The signatures of callables: parameter types and defaults.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Definitions, Fixed};
use crate::check::ast_queries::names_in;
use crate::check::body::{BodyChecker, Expected, FunctionSpec, LoweredFunction};
use crate::check::messages::{duplicate, error};
use crate::check::symbol_table::{DefId, DefInfo, ScopeId};
use crate::check::types::{list_of, without_bounds};
use crate::program::{FunctionId, Type, Value};
use crate::source::Span;
use crate::syntax::tree::{Definition, Expr, Field, Name};

pub struct Signature<'a> {
    pub parameters: Vec<Parameter<'a>>,
    /// `None` if it is inferred from the body.
    pub result: Option<Type>,
}

/// A parameter, or a field of a declared record.
pub struct Parameter<'a> {
    pub name: &'a Name,
    pub ty: Type,
    pub default: Option<ParameterDefault>,
    pub span: Span,
}

#[derive(Clone)]
pub enum ParameterDefault {
    Value(Value),
    /// Evaluated at each call, from the earlier parameters at these positions.
    Call(FunctionId, Vec<usize>),
    Broken,
}

impl Signature<'_> {
    pub fn position(&self, name: &str) -> Option<usize> {
        self.parameters.iter().position(|parameter| parameter.name.text == name)
    }
}

impl ParameterDefault {
    pub fn value(&self) -> Option<&Value> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }
}

impl Parameter<'_> {
    /// The positions of the earlier parameters that its default reads.
    pub fn default_dependencies(&self) -> &[usize] {
        if let Some(ParameterDefault::Call(_, reads)) = &self.default { reads } else { &[] }
    }
}

impl<'a> Definitions<'a> {
    pub fn signature(&mut self, def: DefId, use_span: Span) -> Option<Rc<Signature<'a>>> {
        let DefInfo { name, definition, scope, latest, .. } = self.symbols[def];
        let fields = definition.parameters()?;
        let compute = |defs: &mut Self| {
            let result = match definition {
                Definition::Rule { result, .. } | Definition::Table { result, .. } => {
                    result.as_ref().map(|ty| defs.resolve_type(scope, ty))
                }
                Definition::Ladder { .. } => Some(defs.named_type(latest, name.span)),
                _ => None,
            };
            Some(Rc::new(Signature { parameters: defs.parameters(scope, fields), result }))
        };
        self.memoise(|defs| &mut defs.signatures, (def, 0), use_span, compute)
    }

    fn parameters(&mut self, scope: ScopeId, fields: &'a [Field]) -> Vec<Parameter<'a>> {
        let (mut parameters, mut positions) = (Vec::new(), FxHashMap::default());
        for field in self.unique_fields("parameter", fields) {
            let declared = field.ty.as_ref().map(|ty| self.resolve_type(scope, ty));
            let default = field.default.as_ref().map(|default| {
                let names = names_in([default]).into_iter();
                let mut reads: Vec<_> = names.filter_map(|n| positions.get(n).copied()).collect();
                reads.sort_unstable();
                reads.dedup();
                self.lower_default(scope, &field.name, default, &declared, &parameters, reads)
            });
            positions.insert(field.name.text.as_str(), parameters.len());
            parameters.push(self.build_parameter(field, declared, default));
        }
        parameters
    }

    /// Reports and drops each field or parameter that repeats a name.
    pub fn unique_fields(&mut self, what: &str, fields: &'a [Field]) -> Vec<&'a Field> {
        let mut seen = FxHashMap::default();
        let unique = fields.iter().filter(|Field { name, .. }| {
            let first = *seen.entry(&name.text).or_insert(name.span);
            if first != name.span {
                self.diagnostics.push(duplicate(what, &name.text, name.span, first));
            }
            first == name.span
        });
        unique.collect()
    }

    /// Combines the type and the default, either of which may be inferred from the other.
    pub fn build_parameter(
        &mut self,
        field: &'a Field,
        declared: Option<Type>,
        default: Option<(ParameterDefault, Type)>,
    ) -> Parameter<'a> {
        let Field { name, span, .. } = field;
        let (default, inferred) = default.unzip();
        let ty = declared.unwrap_or_else(|| without_bounds(&inferred.unwrap_or(Type::Never)));
        if ty.contains(&|part| *part == list_of(Type::Never)) {
            let message = format!("an empty list does not say what `{}` holds", name.text);
            let help = format!("Give its type too, as in `{}: [Int] = []`.", name.text);
            self.diagnostics.push(error("needs-type", message, *span, "no type").help(help));
            let default = Some(ParameterDefault::Broken);
            return Parameter { name, ty: Type::Never, default, span: *span };
        }
        let default = default.or_else(|| self.implicit_default(&ty));
        Parameter { name, ty, default, span: *span }
    }

    fn lower_default(
        &mut self,
        scope: ScopeId,
        name: &Name,
        default: &'a Expr,
        declared: &Option<Type>,
        earlier: &[Parameter<'a>],
        reads: Vec<usize>,
    ) -> (ParameterDefault, Type) {
        let spec =
            FunctionSpec { name: name.text.clone(), ..FunctionSpec::hidden(scope, default.span) };
        let lowered = BodyChecker::lower(self, spec, |body| {
            let read = reads.iter().map(|&at| &earlier[at]);
            read.for_each(|x| _ = body.declare_parameter(x.name, x.ty.clone()));
            body.prescan([default]);
            match declared {
                Some(ty) => body.lower_expr_as(default, ty, &format!("`{}`", name.text)),
                None => body.lower_expr(default, Expected::Any),
            }
        });
        let ty = lowered.function.result_type.clone();
        if ty == Type::Never && declared.is_none() && !lowered.has_errors {
            let message = format!("this default never gives `{}` a value", name.text);
            let help = format!("Give `{}` a type, or a default that has a value.", name.text);
            self.diagnostics.push(error("needs-type", message, default.span, "no type").help(help));
        }
        (self.fold(lowered, reads), ty)
    }

    /// Evaluates a constant default now, so that an error in it is reported at once.
    fn fold(&mut self, mut lowered: LoweredFunction, reads: Vec<usize>) -> ParameterDefault {
        let is_constant = reads.is_empty()
            && !lowered.has_errors
            && self.require_deterministic(&lowered.function.body, Fixed::DEFAULT).is_ok();
        if !is_constant {
            let function = self.add_function(lowered);
            self.defaults.push(function);
            return ParameterDefault::Call(function, reads);
        }
        self.take_diagnostics(&mut lowered);
        let value = self.evaluate(lowered.function, Fixed::DEFAULT);
        let value = value.map_err(|diagnostic| self.diagnostics.extend(diagnostic));
        value.map_or(ParameterDefault::Broken, ParameterDefault::Value)
    }
}
