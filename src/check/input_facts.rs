//! What the rules declare about a swept input, beyond its values: its bounds and its columns.

use super::definitions::Definitions;
use super::query::SweepInput;
use super::question::find_parameter;
use super::rows::word_heading;
use crate::program::{Type, Value};
use crate::source::Span;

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
    /// For each column that was asked for, if there is one: each value's cell, unless that is
    /// missing or has dice.
    pub cells: Vec<Option<Vec<Option<Value>>>>,
    /// Where the question reads the first of those columns, if that left no instruction.
    pub folded_read: Option<Span>,
    /// The heading of its enum's words.
    pub word_heading: Option<String>,
    /// Whether the module declares its enum, or a constant for each record, for a house rule to change.
    pub is_amendable: bool,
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
            cells: vec![None; wanted.len()],
            folded_read: wanted.first().and_then(|name| definitions.folded_read(&input.ty, name)),
            word_heading: None,
            is_amendable: false,
        };
        if let Type::Record(record) = &input.ty {
            facts.columns = record.fields.iter().map(|field| field.name.clone()).collect();
            for (cells, name) in facts.cells.iter_mut().zip(wanted) {
                let field = facts.columns.iter().position(|field| field == name);
                let read =
                    |at: usize| input.values.iter().map(move |x| Some(x.items()[at].clone()));
                *cells = field.map(|at| read(at).collect());
            }
            let is_constant = |at| scope.constants.contains_key(&*input.text(at));
            facts.is_amendable = (0..input.values.len()).all(is_constant);
        } else if let Some(words) = definitions.enum_of_type(&input.ty)
            && !words.columns.is_empty()
        {
            facts.columns = words.column_names().map(String::from).collect();
            for (cells, name) in facts.cells.iter_mut().zip(wanted) {
                let heading = words.find_column(name);
                *cells = heading.and_then(|x| definitions.column(&words, x, span)).map(|column| {
                    let read = |word: &Value| column.cell(word.as_int() as u32)?.plain().cloned();
                    input.values.iter().map(read).collect()
                });
            }
            let def = words.def();
            facts.word_heading = word_heading(symbols[def].definition).map(String::from);
            facts.is_amendable = scope.types.get(&*words.declared.name) == Some(&def);
        }
        Some(facts)
    }
}
