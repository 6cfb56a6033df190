//! Checks record declarations and resolves type expressions.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Definitions, Parameter, ParameterDefault};
use crate::check::messages::{duplicate, error, inverted_bounds, with_suggestion};
use crate::check::symbol_table::{DefId, DefInfo, ScopeId};
use crate::check::types::{exceeded_limit, list_of, pool_of, record_of};
use crate::program::{Bounds, FieldType, RecordType, Type, Value};
use crate::source::{Span, with_stack};
use crate::syntax::BUILT_IN_TYPES;
use crate::syntax::tree::{self, Definition, Name, TypeKind};

type RangeEnds<'a> = [&'a Option<Box<tree::Expr>>; 2];

pub struct RecordInfo<'a> {
    pub ty: Type,
    pub fields: Vec<Parameter<'a>>,
}

impl<'a> Definitions<'a> {
    pub fn record(&mut self, def: DefId, use_span: Span) -> Option<Rc<RecordInfo<'a>>> {
        let DefInfo { name, definition, scope, .. } = self.symbols[def];
        let Definition::Record(ast) = definition else { return None };
        self.references.insert((use_span, def));
        let compute = |defs: &mut Self| {
            let unique = defs.unique_fields("field", ast);
            let fields: Vec<_> =
                unique.iter().map(|field| defs.check_field(scope, field)).collect();
            let types =
                fields.iter().map(|f| FieldType { name: f.name.text.clone(), ty: f.ty.clone() });
            let declared = Some((def.0 as u32, name.text.clone()));
            let ty = Type::Record(Arc::new(RecordType {
                declared,
                fields: types.collect(),
                tags: None,
            }));
            Some(Rc::new(RecordInfo { ty: defs.check_type_limits(ty, name.span)?, fields }))
        };
        self.memoise(|defs| &mut defs.records, (def, 0), use_span, compute)
    }

    /// The declaration of a named record type.
    pub fn record_of_type(&mut self, ty: &Type) -> Option<Rc<RecordInfo<'a>>> {
        let def = DefId(ty.declaration_id().filter(|_| matches!(ty, Type::Record(_)))?);
        self.record(def, self.symbols[def].name.span)
    }

    fn check_field(&mut self, scope: ScopeId, field: &'a tree::Field) -> Parameter<'a> {
        let declared = field.ty.as_ref().map(|ty| self.resolve_type(scope, ty));
        let default = field.default.as_ref().map(|default| {
            let name = &field.name.text;
            match self.eval_constant(scope, default, declared.clone(), name, "a field's default") {
                Some(constant) => (ParameterDefault::Value(constant.value), constant.ty),
                None => (ParameterDefault::Broken, Type::Never),
            }
        });
        self.build_parameter(field, declared, default)
    }

    /// A record type has an implicit default if all its fields have defaults.
    pub fn implicit_default(&mut self, ty: &Type) -> Option<ParameterDefault> {
        if *ty == Type::Never {
            return Some(ParameterDefault::Broken);
        }
        let record = self.record_of_type(ty)?;
        let defaults: Vec<_> =
            record.fields.iter().map(|f| f.default.as_ref()).collect::<Option<_>>()?;
        let values: Option<Arc<[Value]>> = defaults.iter().map(|x| x.value().cloned()).collect();
        Some(values.map(Value::Record).map_or(ParameterDefault::Broken, ParameterDefault::Value))
    }

    /// Returns `Never` on error.
    pub fn resolve_type(&mut self, scope: ScopeId, ast: &'a tree::Type) -> Type {
        let resolved = with_stack(|| match &ast.kind {
            TypeKind::Named(path) => self.resolve_type_path(scope, path),
            TypeKind::Range(low, high) => self.resolve_range(scope, [low, high], ast.span),
            TypeKind::D66 => Some(Type::D66),
            TypeKind::List(item) => self.resolve_component(scope, item).map(list_of),
            TypeKind::Record(fields) => self.resolve_record(scope, fields),
        });
        resolved.and_then(|ty| self.check_type_limits(ty, ast.span)).unwrap_or(Type::Never)
    }

    /// The type that an enum, a ladder or a record declares.
    pub fn named_type(&mut self, def: DefId, use_span: Span) -> Type {
        let record = self.record(def, use_span).map(|record| record.ty.clone());
        record.or_else(|| Some(self.enum_info(def, use_span)?.ty())).unwrap_or(Type::Never)
    }

    fn resolve_component(&mut self, scope: ScopeId, ast: &'a tree::Type) -> Option<Type> {
        Some(self.resolve_type(scope, ast)).filter(|ty| *ty != Type::Never)
    }

    fn check_type_limits(&mut self, ty: Type, span: Span) -> Option<Type> {
        match exceeded_limit(&ty) {
            Some(limit) => self.reject(limit.exceeded().label(span, "this holds too much")),
            None => Some(ty),
        }
    }

    fn resolve_record(&mut self, scope: ScopeId, ast: &'a [(Name, tree::Type)]) -> Option<Type> {
        let mut seen = FxHashMap::default();
        let fields = ast.iter().map(|(name, ty)| match seen.insert(&name.text, name.span) {
            Some(first) => self.reject(duplicate("field", &name.text, name.span, first)),
            None => {
                Some(FieldType { name: name.text.clone(), ty: self.resolve_component(scope, ty)? })
            }
        });
        let fields: Vec<_> = fields.collect();
        fields.into_iter().collect::<Option<_>>().map(record_of)
    }

    fn resolve_range(&mut self, scope: ScopeId, ends: RangeEnds<'a>, span: Span) -> Option<Type> {
        let mut end = |ast: &'a Option<Box<tree::Expr>>, open| match ast {
            None => Some(open),
            Some(end) => {
                let name = self.sources.text(span);
                let bound = self.eval_constant(scope, end, Some(Type::INT), name, "a bound")?;
                Some(bound.value.as_int())
            }
        };
        let (low, high) = (end(ends[0], i64::MIN), end(ends[1], i64::MAX));
        let (low, high) = (low?, high?);
        if low <= high {
            return Some(Type::Int(Bounds::new(low, high)));
        }
        self.reject(inverted_bounds(&low.to_string(), &high.to_string(), "", span))
    }

    fn resolve_type_path(&mut self, mut scope: ScopeId, path: &[Name]) -> Option<Type> {
        let (name, modules) = path.split_last()?;
        for module in modules {
            scope = match self.symbols[scope].module(&module.text, module.span.file) {
                Some(used) => used?,
                None => return self.unknown_type(scope, module, true),
            };
        }
        let types = if modules.is_empty() {
            &self.symbols.scope_at(scope, name.span).types
        } else {
            &self.symbols[scope].types
        };
        match (types.get(name.text.as_str()), name.text.as_str()) {
            (Some(&def), _) => Some(self.named_type(def, name.span)),
            (None, "Int") => Some(Type::INT),
            (None, "Number") => Some(Type::Number),
            (None, "Bool") => Some(Type::Bool),
            (None, "Pool") => Some(pool_of(Type::INT)),
            _ => self
                .column_words_called(scope, &name.text)
                .or_else(|| self.unknown_type(scope, name, false)),
        }
    }

    fn unknown_type(&mut self, scope: ScopeId, name: &Name, is_module: bool) -> Option<Type> {
        let what = if is_module { "module" } else { "type" };
        let (scope, Name { text, span }) = (&self.symbols[scope], name);
        if scope.suppresses(text) {
            return None;
        }
        let candidates = scope.types.keys().chain(scope.modules.keys()).chain(&BUILT_IN_TYPES);
        let suggestion = self.suggest(text, candidates.copied());
        let message = format!("there is no {what} called `{text}`");
        let diagnostic = error("unknown-type", message, *span, "not declared");
        self.reject(with_suggestion(diagnostic, *span, suggestion, || match is_module {
            true => format!("Add `use {text}` at the top of the file."),
            _ => format!(
                "Write `Int`, `Number`, `Bool`, `Pool` or a range such as `0..5`, or declare \
                 `{text}` with `enum` or `record`."
            ),
        }))
    }
}
