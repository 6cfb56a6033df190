//! Resolves each setting's target, and applies the settings on constants.

use rustc_hash::FxHashSet;

use super::call_frame::{SettingsFrame, ValueSource};
use super::cell_settings::CellTarget;
use super::parsing::ParsedSetting;
use super::question_spec;
use super::sweeps::SettingSweep;
use crate::check::ast_queries::names_in;
use crate::check::body::{BodyChecker, FunctionSpec, LoweredFunction, TypeConstraint};
use crate::check::definitions::{Definitions, Fixed, TypedConstant};
use crate::check::ir_builders::{assign, constant, sequence};
use crate::check::messages::error;
use crate::check::symbol_table::{DefId, ScopeId, SymbolTable};
use crate::check::types::{field_named, without_bounds};
use crate::program::{Expr, Type};
use crate::source::Span;
use crate::syntax::tree::{self, Definition, Field, Name};

/// A setting with its resolved target.
pub struct BoundSetting<'a> {
    pub name: &'a str,
    pub path: &'a [Name],
    pub values: &'a [tree::Expr],
    pub target: SettingTarget,
    pub scope: ScopeId,
    /// The rule that the question asks for by its bare name.
    pub rule: Option<DefId>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SettingTarget {
    Parameter,
    Constant(DefId),
    Cell(CellTarget),
    Free,
}

impl<'a> BoundSetting<'a> {
    pub fn new(
        symbols: &SymbolTable,
        scope: ScopeId,
        rule: Option<DefId>,
        parsed: &'a ParsedSetting,
        all: &[ParsedSetting],
    ) -> Self {
        let ParsedSetting { name, path, values, .. } = parsed;
        let root = path[0].text.as_str();
        let cell = || {
            CellTarget::resolve(symbols, scope, path)
                .map_or(SettingTarget::Free, SettingTarget::Cell)
        };
        let target = match symbols[scope].constants.get(root) {
            _ if name.starts_with('"') => cell(),
            _ if find_parameter(symbols, rule, root).is_some() => SettingTarget::Parameter,
            Some(&def) => SettingTarget::Constant(def),
            // A script's free name may be spelt like a word.
            None if all.iter().any(|other| other.name == root) => SettingTarget::Free,
            None => cell(),
        };
        Self { name, path, values, target, scope, rule }
    }

    pub fn root(&self) -> &'a Name {
        &self.path[0]
    }

    pub fn span(&self) -> Span {
        self.values.iter().fold(self.root().span, |span, value| span.to(value.span))
    }

    /// Whether it sets a cell in this column of this enum or ladder.
    pub fn sets(&self, def: DefId, column: &str) -> bool {
        matches!(self.target, SettingTarget::Cell(cell) if cell.def == def && self.path[cell.row + 1].text == column)
    }

    /// Whether it changes a definition, and so is applied while checking.
    pub fn is_constant(&self) -> bool {
        matches!(self.target, SettingTarget::Constant(_) | SettingTarget::Cell(_))
    }

    /// The target's declared type, if it has one.
    pub fn target_type(&self, definitions: &mut Definitions) -> Option<Type> {
        let Name { text, span } = self.root();
        let root_type = match self.target {
            SettingTarget::Parameter => {
                let signature = definitions.signature(self.rule?, *span)?;
                signature.parameters[signature.position(text)?].ty.clone()
            }
            SettingTarget::Constant(def) => definitions.declared_constant(def, *span)?.ty,
            SettingTarget::Cell(cell) => return cell.ty(definitions, self),
            SettingTarget::Free => return None,
        };
        Some(type_at_path(root_type, &self.path[1..]))
    }
}

/// `Never` for an unknown field, which is reported when the setting is applied.
pub fn type_at_path(whole: Type, fields: &[Name]) -> Type {
    fields.iter().fold(whole, |ty, name| match &ty {
        Type::Record(x) => field_named(x, &name.text).map_or(Type::Never, |(_, ty)| ty.clone()),
        _ => Type::Never,
    })
}

pub fn find_parameter<'a>(
    symbols: &SymbolTable<'a>,
    rule: Option<DefId>,
    name: &str,
) -> Option<&'a Field> {
    symbols[rule?].definition.parameters()?.iter().find(|parameter| parameter.name.text == name)
}

/// The swept settings on a constant, or on an enum's column: each one's name, and its path from
/// there. `None` if a fixed setting follows one, since it may read it.
pub fn swept_paths<'a>(
    definitions: &mut Definitions<'a>,
    def: DefId,
    column: Option<&str>,
) -> Option<Vec<(&'a str, Vec<&'a str>)>> {
    let mut swept = Vec::new();
    for setting in definitions.settings {
        let start = match (setting.target, column) {
            (SettingTarget::Constant(target), None) if target == def => 1,
            (SettingTarget::Cell(cell), Some(column)) if setting.sets(def, column) => cell.row,
            _ => continue,
        };
        if SettingSweep::is_sweep(definitions, setting) {
            swept.push((setting.name, setting.path[start..].iter().map(|x| &*x.text).collect()));
        } else if !swept.is_empty() {
            return None;
        }
    }
    Some(swept)
}

/// Applies each setting on a constant in order. A sweep contributes its first value.
pub fn apply_constant_settings(
    definitions: &mut Definitions,
    def: DefId,
    declared: TypedConstant,
) -> Option<TypedConstant> {
    let is_typed =
        matches!(definitions.symbols[def].definition, Definition::Const { ty: Some(_), .. });
    let mut own = definitions
        .settings
        .iter()
        .enumerate()
        .filter(|(_, s)| s.target == SettingTarget::Constant(def));
    own.try_fold(declared, |before, (position, setting)| {
        let (Name { text, span }, sweep) =
            (setting.root(), SettingSweep::evaluate(definitions, position));
        let (ty, constraint) = match is_typed {
            true => (before.ty.clone(), TypeConstraint::Declared),
            false => (without_bounds(&before.ty), TypeConstraint::Inferred),
        };
        let result = evaluate_setting(definitions, position, |body, frame| {
            let local = body.declare_local(text, *span, ty.clone(), constraint);
            let value = constant(before.value.clone(), ty.clone(), *span);
            frame.statements.push(assign(local, value, *span));
            frame.assign(body, local, setting, sweep.first_value(setting));
            body.read_local(local, *span)
        })?;
        Some(TypedConstant {
            value: result.value,
            ty: if is_typed { ty } else { without_bounds(&result.ty) },
        })
    })
}

/// Evaluates `build` for one setting, after applying the earlier settings that it depends on.
pub fn evaluate_setting<'a>(
    definitions: &mut Definitions<'a>,
    position: usize,
    build: impl FnMut(&mut BodyChecker<'_, 'a>, &mut SettingsFrame<'a>) -> Expr,
) -> Option<TypedConstant> {
    let lowered = lower_setting(definitions, position, build)?;
    definitions.evaluate_lowered(lowered, Fixed::Setting)
}

/// The function that [`evaluate_setting`] evaluates.
pub fn lower_setting<'a>(
    definitions: &mut Definitions<'a>,
    position: usize,
    mut build: impl FnMut(&mut BodyChecker<'_, 'a>, &mut SettingsFrame<'a>) -> Expr,
) -> Option<LoweredFunction> {
    let (settings, setting) = (definitions.settings, &definitions.settings[position]);
    let needed = dependencies(definitions, setting.rule, setting.values, position);
    if let Some(&swept) =
        needed.iter().find(|&&at| SettingSweep::is_sweep(definitions, &settings[at]))
    {
        let (name, other) = (setting.name, settings[swept].name);
        let message = format!("`{name}` must be known before `{other}` takes each of its values");
        let diagnostic =
            error("bad-setting", message, setting.span(), format!("this reads `{other}`"));
        return definitions
            .reject(diagnostic.help(format!("Give `{other}` one value, or write `{name}` out.")));
    }
    let spec =
        FunctionSpec { setting: Some(position), ..question_spec(setting.scope, setting.span()) };
    Some(BodyChecker::lower(definitions, spec, |body| {
        let mut frame = SettingsFrame::default();
        needed.iter().for_each(|&at| frame.apply(body, &settings[at], ValueSource::Ast));
        frame.bind_dependencies(body, setting);
        let value = build(body, &mut frame);
        sequence(frame.statements, value, setting.span())
    }))
}

/// The settings before `position` that `values` read, transitively and through `rule`'s defaults.
pub fn dependencies<'a>(
    definitions: &Definitions<'a>,
    rule: Option<DefId>,
    values: &'a [tree::Expr],
    position: usize,
) -> Vec<usize> {
    let (mut read, mut needed) = (FxHashSet::default(), Vec::new());
    let add_reads = |values: &'a [tree::Expr], read: &mut FxHashSet<&'a str>| {
        let mut worklist = names_in(values);
        while let Some(name) = worklist.pop() {
            if read.insert(name) {
                let parameter = find_parameter(definitions.symbols, rule, name);
                worklist
                    .extend(names_in(parameter.and_then(|parameter| parameter.default.as_ref())));
            }
        }
    };
    add_reads(values, &mut read);
    for (at, earlier) in definitions.settings[..position].iter().enumerate().rev() {
        if !earlier.is_constant() && read.contains(&*earlier.root().text) {
            add_reads(earlier.values, &mut read);
            needed.push(at);
        }
    }
    needed.reverse();
    needed
}
