//! What the rules declare about a swept input, beyond its values: its bounds and its columns.

use std::rc::Rc;
use std::sync::Arc;

use super::definitions::{Column, Definitions, EnumInfo};
use super::query::SweepInput;
use super::question::find_parameter;
use super::rows::word_heading;
use crate::program::{Type, Value};
use crate::source::{Diagnostic, Span};
use crate::syntax::tree::Word;
use crate::syntax::words::to_identifier;

#[derive(Clone)]
pub struct InputFacts {
    /// The setting, as it was typed.
    pub span: Span,
    /// The type that the rules give it, with its bounds. A script's free name has none.
    pub declared: Option<Type>,
    /// The name of the parameter that it sets.
    pub parameter: Option<Span>,
    /// Its enum's columns, or its record's fields.
    pub columns: Vec<String>,
    /// The tags in its columns, if a name that was asked for is no plain column.
    pub tags: Vec<String>,
    /// For each name that was asked for, the column that it stands for, or the tags.
    pub cells: Vec<Vec<ColumnCells>>,
    /// Where the question reads the first of those columns, if that left no instruction.
    pub folded_read: Option<Span>,
    /// The heading of its enum's words.
    pub word_heading: Option<String>,
    /// Whether the module declares its enum, or a constant for each record, for a house rule to change.
    pub is_amendable: bool,
}

/// A column, a field or a tag.
#[derive(Clone)]
pub struct ColumnCells {
    pub name: String,
    /// Each value's cell. The error is that of a missing cell, and is `None` for dice.
    pub cells: Vec<Result<Value, Option<Arc<Diagnostic>>>>,
}

impl ColumnCells {
    fn new(name: &str, column: &Column, words: &[Value]) -> Self {
        let read = |word: &Value| {
            let at = column.cells[word.as_int() as usize].clone()?;
            column.values[at].plain().cloned().ok_or(None)
        };
        Self { name: name.into(), cells: words.iter().map(read).collect() }
    }
}

impl InputFacts {
    pub(super) fn read(
        definitions: &mut Definitions,
        input: &SweepInput,
        wanted: &[String],
    ) -> Option<Self> {
        let (symbols, settings) = (definitions.symbols, definitions.settings);
        let setting = settings.iter().rfind(|setting| setting.name == input.name)?;
        let (span, scope) = (setting.span(), &symbols[setting.scope]);
        let parameter = find_parameter(symbols, setting.rule, &setting.root().text);
        let mut facts = Self {
            span,
            declared: setting.target_type(definitions),
            parameter: parameter.map(|parameter| parameter.name.span),
            columns: Vec::new(),
            tags: Vec::new(),
            cells: vec![Vec::new(); wanted.len()],
            folded_read: None,
            word_heading: None,
            is_amendable: false,
        };
        let words = definitions.enum_of_type(&input.ty).filter(|words| !words.columns.is_empty());
        facts.columns = match &input.ty {
            Type::Record(record) => record.fields.iter().map(|field| field.name.clone()).collect(),
            _ => words.iter().flat_map(|words| words.column_names()).map(String::from).collect(),
        };
        let first = wanted.first().and_then(|name| find_heading(&facts.columns, name));
        facts.folded_read =
            first.and_then(|at| definitions.folded_read(&input.ty, &facts.columns[at]));
        if let Type::Record(_) = &input.ty {
            for (cells, name) in facts.cells.iter_mut().zip(wanted) {
                cells.extend(find_heading(&facts.columns, name).map(|at| ColumnCells {
                    name: facts.columns[at].clone(),
                    cells: input.values.iter().map(|x| Ok(x.items()[at].clone())).collect(),
                }));
            }
            let is_constant = |at| scope.constants.contains_key(&*input.text(at));
            facts.is_amendable = (0..input.values.len()).all(is_constant);
        } else if let Some(words) = words {
            for (at, name) in wanted.iter().enumerate() {
                facts.cells[at] = facts.read_columns(definitions, &words, name, &input.values);
            }
            let def = words.def();
            facts.word_heading = word_heading(symbols[def].definition).map(String::from);
            facts.is_amendable = scope.types.get(&*words.declared.name) == Some(&def);
        }
        Some(facts)
    }

    /// `name` is a column, or a tag with or without its column, or a whole column of tags.
    fn read_columns<'a>(
        &mut self,
        definitions: &mut Definitions<'a>,
        words: &EnumInfo<'a>,
        name: &str,
        values: &[Value],
    ) -> Vec<ColumnCells> {
        let heading = find_heading(&self.columns, name).map(|at| words.columns[at]);
        let whole = heading.and_then(|heading| definitions.column(words, heading, self.span));
        if let Some(column) = whole.as_ref().filter(|x| !matches!(x.ty, Type::Record(_))) {
            return vec![ColumnCells::new(&column.name, column, values)];
        }
        let mut tags: Vec<(String, Rc<Column>, Rc<Column>)> = Vec::new();
        for column in definitions.tag_columns(words, self.span) {
            let Type::Record(record) = &column.ty else { continue };
            let fields = record.fields.iter().enumerate();
            tags.extend(
                fields.filter_map(|(at, x)| {
                    Some((x.name.clone(), column.clone(), column.field(at)?))
                }),
            );
        }
        self.tags = tags.iter().map(|tag| tag.0.clone()).collect();
        let key = to_identifier(name);
        let found = tags.iter().filter_map(|(tag, column, field)| {
            let is_wanted = match &whole {
                Some(whole) => whole.name == column.name,
                None if to_identifier(&field.name) == key => {
                    return Some(ColumnCells::new(&field.name, field, values));
                }
                None => to_identifier(tag) == key,
            };
            let is_shared =
                || self.tags.iter().chain(&self.columns).filter(|x| *x == tag).count() > 1;
            is_wanted.then(|| {
                ColumnCells::new(if is_shared() { &field.name } else { tag }, field, values)
            })
        });
        let mut found: Vec<_> = found.collect();
        // A tag that all these types have, or none, cannot be priced, and was not asked for by name.
        let varies = |tag: &ColumnCells| {
            tag.cells.iter().any(|x| x.as_ref().ok() != tag.cells[0].as_ref().ok())
        };
        if found.iter().any(varies) {
            found.retain(varies);
        }
        match whole {
            Some(column) if found.is_empty() => {
                vec![ColumnCells::new(&column.name, &column, values)]
            }
            _ => found,
        }
    }
}

/// A spreadsheet's heading may be given as it is spelt.
fn find_heading(columns: &[String], typed: &str) -> Option<usize> {
    let key = Word::new(typed).key;
    let position = |name: &str| columns.iter().position(|column| column == name);
    let alike = || columns.iter().position(|column| to_identifier(column) == to_identifier(typed));
    position(typed).or_else(|| position(&key)).or_else(alike)
}
