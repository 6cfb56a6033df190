//! Settings on one cell of an enum or a ladder: `lasgun.a=2`, `lasgun.keywords.rapid_fire=d3`.
//!
//! Like one on a constant, such a setting changes a definition, so all that reads the cell follows.

use std::rc::Rc;

use super::call_frame::ValueSource;
use super::settings::{BoundSetting, SettingTarget, find_parameter, lower_setting, type_at_path};
use super::sweeps::SettingSweep;
use crate::check::ast_queries::find;
use crate::check::body::{BodyChecker, Expected};
use crate::check::definitions::{
    CellValue, Column, Definitions, EnumInfo, Fixed, ParameterDefault,
};
use crate::check::messages::{ambiguous_word, error};
use crate::check::rows::{cell_name, word_header, word_rows};
use crate::check::symbol_table::{DefId, ScopeId, SymbolTable};
use crate::check::types::{field_named, has_sum, without_bounds};
use crate::program::Type;
use crate::source::{Diagnostic, Fix, Help, Span, help};
use crate::syntax::tree::{self, ExprKind, Name};
use crate::syntax::words::{is_name, quote_word, word_source};

#[derive(Clone, Copy, PartialEq)]
pub struct CellTarget {
    pub def: DefId,
    /// The word's position in the setting's path. The column follows it, and then any fields.
    pub row: usize,
    /// A second enum that has both the word and the column.
    rival: Option<DefId>,
}

impl CellTarget {
    /// Resolves `word.column`, which a module's name and an enum's may precede.
    pub fn resolve(symbols: &SymbolTable, scope: ScopeId, path: &[Name]) -> Option<Self> {
        let root = &path[0];
        let module = symbols[scope].module(&root.text, root.span.file).flatten();
        let module = module.or(symbols.libraries.get(&*root.text).copied());
        let starts = [(scope, 0)].into_iter().chain(module.map(|module| (module, 1)));
        starts.into_iter().find_map(|(scope, start)| {
            let scope = &symbols[scope];
            let [first, second, rest @ ..] = &path[start..] else { return None };
            if let Some(&def) = scope.types.get(&*first.text).filter(|_| !rest.is_empty())
                && word_rows(symbols[def].definition).is_some()
            {
                return Some(Self { def, row: start + 1, rival: None });
            }
            let owners = scope.possible_owners(&first.text);
            let has_column = |&def: &DefId| {
                let header = word_header(symbols[def].definition);
                header.is_some_and(|x| x.cells.iter().any(|x| cell_name(x) == Some(&second.text)))
            };
            let with_column: Vec<_> = owners.iter().copied().filter(has_column).collect();
            let mut with_column = symbols.likeliest(scope, &with_column, root.span).into_iter();
            let def = with_column.next().or(owners.first().copied())?;
            Some(Self { def, row: start, rival: with_column.next() })
        })
    }

    /// The type that the setting's values must have, if anything in the column says.
    pub fn ty(self, definitions: &mut Definitions, setting: &BoundSetting) -> Option<Type> {
        let column = (|| {
            let words = definitions.enum_info(self.def, setting.span())?;
            let heading = words.find_column(&setting.path[self.row + 1].text)?;
            definitions.column_before(0, &words, heading, setting.span())
        })();
        let Some(column) = column else { return Some(Type::Never) };
        if column.values.is_empty() && column.declared.is_none() {
            return None;
        }
        let whole = column.declared.clone().unwrap_or_else(|| without_bounds(&column.ty));
        Some(type_at_path(whole, &setting.path[self.row + 2..]))
    }
}

/// Reports a path that names no cell, and applies the setting even if nothing reads its column.
pub fn check_cell_setting(body: &mut BodyChecker, setting: &BoundSetting, target: CellTarget) {
    let [word, name] = [0, 1].map(|step| &setting.path[target.row + step]);
    let (symbols, span) = (body.definitions.symbols, setting.span());
    let Some(words) = body.definitions.enum_info(target.def, span) else { return };
    if let Some(rival) = target.rival {
        let owners = [target.def, rival].map(|def| &*symbols[def].name.text);
        let typed = body.definitions.sources.text(word.span);
        let fixes = owners.map(|owner| Fix::replace(word.span, format!("{owner}.{typed}")));
        let ambiguous = ambiguous_word(&word.text, owners, word.span);
        return body.report(ambiguous.help(Help::write_one_of(fixes)));
    }
    if words.find(&word.text).is_none() {
        let text = if is_name(&word.text) { word.text.clone() } else { quote_word(&word.text) };
        body.lower_qualified_word(target.def, &Name { text, span: word.span }, word.span);
        return;
    }
    let Some(heading) = words.find_column(&name.text) else {
        return body.report_unknown_field(&words.ty(), word.span, name);
    };
    let Some(column) = body.definitions.column_before(0, &words, heading, span) else { return };
    let (mut ty, mut owner) = (column.ty.clone(), word.span.to(name.span));
    for field in &setting.path[target.row + 2..] {
        let record = if let Type::Record(record) = &ty { Some(record) } else { None };
        let Some((_, inner)) = record.and_then(|record| field_named(record, &field.text)) else {
            return body.report_unknown_field(&ty, owner, field);
        };
        (ty, owner) = (inner.clone(), owner.to(field.span));
    }
    body.definitions.column(&words, heading, span);
}

/// The column after the setting at `position`. A sweep contributes one of its values. `None` with
/// no error if the path is wrong, which [`check_cell_setting`] reports.
pub fn apply_cell_setting<'a>(
    definitions: &mut Definitions<'a>,
    position: usize,
    words: &EnumInfo<'a>,
    before: &Column,
) -> Option<Rc<Column>> {
    let setting = &definitions.settings[position];
    let SettingTarget::Cell(target) = setting.target else { return None };
    let word = words.find(&setting.path[target.row].text)?;
    let (fields, ty) = (&setting.path[target.row + 2..], target.ty(definitions, setting));
    if ty == Some(Type::Never) {
        return None;
    }
    // A column of whole numbers may be given a fraction, and one of dice a number.
    let may_widen = fields.is_empty() && before.declared.is_none();
    let sweep = SettingSweep::evaluate(definitions, position);
    let mut lowered = lower_setting(definitions, position, |body, _| {
        let dice = setting.values.iter().find(|entry| has_dice(entry));
        let value = match (dice, sweep.first_value(setting)) {
            (_, ValueSource::Broken | ValueSource::Input(_)) => body.error_expr(setting.span()),
            (None, ValueSource::Value(value)) => value,
            _ => {
                let ast = dice.unwrap_or(&setting.values[0]);
                let expected = Expected::of(ty.as_ref());
                body.prescan([ast]);
                body.in_value_context(Fixed::Setting.name(), |body| body.lower_expr(ast, expected))
            }
        };
        let to = match &ty {
            Some(ty) if may_widen && has_sum(ty) && has_sum(&value.ty) => return value,
            Some(ty) if may_widen && (ty.is_number() || has_sum(ty)) => &Type::Number,
            Some(ty) => ty,
            None => return value,
        };
        body.coerce(value, to, &format!("`{}`", setting.name))
    })?;
    definitions.take_diagnostics(&mut lowered);
    let function = Some(lowered.function).filter(|_| !lowered.has_errors)?;
    let new = match definitions.cell_value(&function, (function.body.clone(), lowered.result_pool))
    {
        Ok(new) => new,
        Err(error) => return definitions.reject(error?),
    };
    let Some(cell) = with_field(before.cell(word), fields, new) else {
        return definitions.reject(unset_cell_error(definitions, setting, target));
    };
    let (mut values, mut cells) = (before.values.clone(), before.cells.clone());
    cells[word as usize] = Ok(values.len());
    values.push(cell);
    Some(Column::new((before.name.clone(), before.span), before.declared.clone(), values, cells))
}

/// `None` if the cell is missing, or rolls for its whole record.
fn with_field(cell: Option<&CellValue>, path: &[Name], new: CellValue) -> Option<CellValue> {
    let Some((name, rest)) = path.split_first() else { return Some(new) };
    let cell @ CellValue { ty: ty @ Type::Record(record), .. } = cell? else { return None };
    let fields = (0..record.fields.len()).map(|at| cell.field(at));
    let mut fields: Vec<_> = fields.collect::<Option<_>>()?;
    let (at, span) = (field_named(record, &name.text)?.0, new.span);
    fields[at] = with_field(Some(&fields[at]), rest, new)?;
    Some(CellValue::from_fields(fields, ty.clone(), span))
}

fn unset_cell_error(defs: &Definitions, setting: &BoundSetting, target: CellTarget) -> Diagnostic {
    let span = setting.root().span.to(setting.path[target.row + 1].span);
    let cell = defs.sources.text(span);
    let message = format!("`{cell}` has no value whose field could be set");
    error("bad-setting", message, span, "this is missing, or left to chance")
        .help(format!("Set it as a whole first: `{cell}=…`."))
}

pub fn has_dice(value: &tree::Expr) -> bool {
    find(value, |part| matches!(part.kind, ExprKind::Dice { .. })).is_some()
}

/// Rejects `weapon.s=14`, where `weapon` holds a word. Two inputs may hold the same word, and
/// setting its cell through one would silently change the other.
pub fn check_column_of_input(
    definitions: &mut Definitions,
    setting: &BoundSetting,
) -> Option<Diagnostic> {
    let (root, settings, sources) = (setting.root(), definitions.settings, definitions.sources);
    let (mut ty, mut value) = match setting.target {
        _ if setting.path.len() == 1 => return None,
        SettingTarget::Parameter => {
            let signature = definitions.signature(setting.rule?, root.span)?;
            let parameter = &signature.parameters[signature.position(&root.text)?];
            match &parameter.default {
                Some(ParameterDefault::Value(value)) => (parameter.ty.clone(), Some(value.clone())),
                _ => (parameter.ty.clone(), None),
            }
        }
        SettingTarget::Constant(def) => {
            definitions.declared_constant(def, root.span).map(|x| (x.ty, Some(x.value)))?
        }
        SettingTarget::Cell(_) | SettingTarget::Free => return None,
    };
    let (mut owner, mut steps) = (root.span, setting.path[1..].iter());
    while let Type::Record(record) = &ty {
        let step = steps.next()?;
        let (at, field) = field_named(record, &step.text)?;
        value = value.map(|record| record.items()[at].clone());
        (ty, owner) = (field.clone(), owner.to(step.span));
    }
    let (words, column) = (definitions.enum_of_type(&ty)?, steps.next()?);
    let (input, names) = (sources.text(owner), words.column_names());
    let exact = words.find_column(&column.text).map(|(name, _)| name);
    let name = exact.or_else(|| definitions.suggest(&column.text, names))?;
    let given = settings.iter().rfind(|other| other.name == input);
    let typed =
        |other: &BoundSetting| words.find(sources.text(other.values[0].span).trim_matches('"'));
    let word = given.and_then(typed).or(value.map(|word| word.as_int() as u32)).unwrap_or(0);
    let key = &*words.declared.words[word as usize];
    let symbols = definitions.symbols;
    let scope = &symbols[setting.scope];
    let is_clear = scope.words.get(key).is_some_and(|owners| owners.len() == 1)
        && !scope.constants.contains_key(key)
        && find_parameter(symbols, setting.rule, key).is_none();
    let qualifier = if is_clear { String::new() } else { format!("{ty}.") };
    let span = Span { end: setting.span().end, ..owner };
    let rest = sources.text(Span { start: column.span.end, ..span });
    let fix = Fix::replace(span, format!("{qualifier}{}.{name}{rest}", word_source(key)));
    let message = format!("`{name}` belongs to a row of `{ty}`, and not to `{input}`");
    let diagnostic = error("bad-setting", message, owner, "this only picks the row");
    Some(diagnostic.help(help!("Name the row whose cell is to change, as in {}.", fix)))
}
