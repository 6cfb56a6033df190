//! A module's declarations with their docs, types and spans, for presentation.

use super::definitions::{Definitions, Parameter};
use super::games::{check_playable, has_decisions, labels_reached};
use super::messages::format_list;
use super::modules::{ModuleId, ModuleSet};
use super::suggest::closest_match;
use super::symbol_table::DefId;
use crate::program::{Type, Value};
use crate::source::{Diagnostic, FileId, Span};
use crate::syntax::tree::{Definition, Doc, ExprKind, Field, Note};
use crate::syntax::{DocText, NormalisedText};

pub struct ModuleDescription {
    pub name: String,
    pub file: FileId,
    pub doc: DocText,
    /// The same, with its notes and its line breaks.
    pub doc_lines: Doc,
    /// In source order.
    pub declarations: Vec<Declaration>,
    /// The library's that a house rule hides. No name leads to one, but a type may.
    pub hidden: Vec<Declaration>,
    /// Those in the file, then those that a house rule inherits.
    pub notes: Vec<Note>,
}

pub struct Declaration {
    pub name: String,
    pub kind: DeclarationKind,
    /// Whether it is bookkeeping, which lists, sheets and menus leave out.
    pub is_helper: bool,
    pub doc: DocText,
    /// The definition, docs included, then each amendment.
    pub spans: Vec<Span>,
    /// Its parameters, or a record's fields.
    pub inputs: Vec<FieldInfo>,
    /// The names of an enum's or a ladder's attribute columns.
    pub columns: Vec<String>,
    /// The result, value or declared type. `Never` if the declaration has an error.
    pub ty: Type,
    /// A constant's value.
    pub value: Option<Value>,
    /// A game's `wants` line, as written.
    pub goal: Option<String>,
    /// The labels of the decisions that it reaches. Only a [`ModuleDescription`] fills in these two.
    pub labels: Vec<String>,
    /// Whether it reaches a decision that has no habit, with no goal around it.
    pub needs_game: bool,
    /// Those on it and on anything inside it.
    pub notes: Vec<Note>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DeclarationKind {
    Rule,
    Modifiers,
    Ladder,
    Table,
    Record,
    Enum,
    Const,
}

/// A parameter or a field.
pub struct FieldInfo {
    pub name: String,
    pub doc: DocText,
    pub ty: Type,
    /// The type as it is written in this module, such as `lanes.Lane`.
    pub type_text: String,
    pub default: Option<DefaultValue>,
}

pub struct DefaultValue {
    /// The source text, on one line.
    pub text: String,
    /// `None` if it rolls dice or reads other parameters.
    pub value: Option<Value>,
}

impl ModuleDescription {
    pub(super) fn new(defs: &mut Definitions, modules: &ModuleSet, module: ModuleId) -> Self {
        let scope = defs.symbols.scope_of(module);
        let described =
            scope.definitions().filter_map(|def| Some((def, describe_definition(defs, def)?)));
        let (hidden, named): (Vec<_>, Vec<_>) = described.partition(|x| scope.is_hidden(x.0));
        let (ids, mut declarations): (Vec<_>, Vec<_>) = named.into_iter().unzip();
        if has_decisions(&defs.program) {
            for (def, item) in ids.into_iter().zip(&mut declarations) {
                let Some(callee) = defs.callee(def, defs.symbols[def].name.span) else { continue };
                item.labels = labels_reached(&defs.program, callee.id);
                item.needs_game = defs.program[callee.id].goal.is_none()
                    && check_playable(&defs.program, callee.id).is_some();
            }
        }
        let (id, file) = (defs.symbols.module_scopes[&module], modules[module].file);
        let doc_lines: Doc =
            modules[module].tree.doc.iter().map(|line| defs.expand_text(id, file, line)).collect();
        Self {
            name: scope.name.into(),
            file,
            doc: DocText::new(&doc_lines),
            doc_lines,
            declarations,
            hidden: hidden.into_iter().map(|(_, item)| item).collect(),
            notes: defs.expand_notes(id, &scope.notes),
        }
    }

    /// Its declarations, hidden or not.
    pub fn all(&self) -> impl Iterator<Item = &Declaration> {
        self.declarations.iter().chain(&self.hidden)
    }

    /// The declarations called `name`. A rule and a constant may share it.
    pub fn find(&self, name: &str) -> Result<Vec<&Declaration>, Diagnostic> {
        let matching: Vec<_> = self.declarations.iter().filter(|item| item.name == name).collect();
        if !matching.is_empty() {
            return Ok(matching);
        }
        let names = || self.declarations.iter().map(|item| item.name.as_str());
        let message = format!("`{}` declares nothing called `{name}`", self.name);
        Err(Diagnostic::error("unknown-name", message).help(match closest_match(name, names()) {
            Some(suggestion) => format!("Did you mean `{suggestion}`?"),
            None => format!("It has {}.", format_list(names(), "and")),
        }))
    }
}

impl Declaration {
    /// Whether it can be queried by its bare name, with no settings.
    pub fn has_all_defaults(&self) -> bool {
        self.inputs.iter().all(|input| input.default.is_some())
    }
}

impl DeclarationKind {
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Rule => "rule",
            Self::Modifiers => "modifiers",
            Self::Ladder => "ladder",
            Self::Table => "table",
            Self::Record => "record",
            Self::Enum => "enum",
            Self::Const => "const",
        }
    }

    pub(super) fn of(definition: &Definition) -> Option<Self> {
        Some(match definition {
            Definition::Rule { .. } => Self::Rule,
            Definition::Modifiers { .. } => Self::Modifiers,
            Definition::Ladder { .. } => Self::Ladder,
            Definition::Table { .. } => Self::Table,
            Definition::Record(_) => Self::Record,
            Definition::Words(_) | Definition::Enum(_) => Self::Enum,
            Definition::Const { .. } => Self::Const,
            Definition::Error => return None,
        })
    }
}

pub fn describe_definition(defs: &mut Definitions, def: DefId) -> Option<Declaration> {
    let info = defs.symbols[def];
    let span = info.name.span;
    let mut result = Declaration {
        name: info.name.text.clone(),
        kind: DeclarationKind::of(info.definition)?,
        is_helper: info.entry.is_helper,
        doc: DocText::new(&info.entry.doc),
        spans: info.entry.spans.clone(),
        inputs: Vec::new(),
        columns: Vec::new(),
        ty: Type::Never,
        value: None,
        goal: goal_line(info.definition)
            .map(|line| NormalisedText::new(defs.sources.text(line)).display),
        labels: Vec::new(),
        needs_game: false,
        notes: defs.expand_notes(info.scope, &info.entry.notes),
    };
    if let Some(ast_fields) = info.definition.parameters() {
        if let Some(callee) = defs.callee(def, span) {
            result.inputs = field_infos(defs, ast_fields, &callee.signature.parameters);
            result.ty = callee.result;
        }
    } else if let Definition::Record(ast_fields) = info.definition {
        if let Some(record) = defs.record(def, span) {
            (result.inputs, result.ty) =
                (field_infos(defs, ast_fields, &record.fields), record.ty.clone());
        }
    } else if result.kind == DeclarationKind::Enum {
        result.ty = defs.named_type(def, span);
    } else if let Some(constant) = defs.constant(def, span) {
        (result.value, result.ty) = (Some(constant.value), constant.ty);
    }
    if matches!(result.kind, DeclarationKind::Enum | DeclarationKind::Ladder)
        && let Some(words) = defs.enum_of_type(&result.ty)
    {
        result.columns = words.column_names().map(String::from).collect();
    }
    for doc in result.inputs.iter_mut().map(|input| &mut input.doc).chain([&mut result.doc]) {
        defs.expand_doc(info.scope, span.file, doc);
    }
    Some(result)
}

fn goal_line(definition: &Definition) -> Option<Span> {
    let Definition::Rule { body, .. } = definition else { return None };
    let ExprKind::Block(statements) = &body.kind else { return None };
    statements.first().filter(|first| matches!(first.kind, ExprKind::Goal(_))).map(|goal| goal.span)
}

/// `checked` is in the order of `ast_fields`, without duplicate names.
fn field_infos(defs: &Definitions, ast_fields: &[Field], checked: &[Parameter]) -> Vec<FieldInfo> {
    let text = |span| defs.sources.text(span).split_whitespace().collect::<Vec<_>>().join(" ");
    let mut ast_fields = ast_fields.iter();
    let field_infos = checked.iter().filter_map(|parameter| {
        let field = ast_fields.find(|field| field.span == parameter.span)?;
        let type_text = field.ty.as_ref().map_or(parameter.ty.to_string(), |ty| text(ty.span));
        let default = parameter.default.as_ref().map(|default| DefaultValue {
            text: match (&field.default, default.value()) {
                (_, Some(value)) if field.is_implicit() => parameter.ty.show(value),
                (Some(written), _) => text(written.span),
                (None, _) => format!("{type_text}()"),
            },
            value: default.value().cloned(),
        });
        let (name, doc) = (field.name.text.clone(), DocText::new(&field.doc));
        Some(FieldInfo { name, doc, ty: parameter.ty.clone(), type_text, default })
    });
    field_infos.collect()
}
