//! Splits a definition into the elements that a diff reports: lines, cells, rungs, fields, words.

use rustc_hash::FxHashMap;

use crate::check::{RulebookEntry, cell_spelling, key_column, word_column};
use crate::source::{Sources, Span};
use crate::syntax::tree::{
    Cell, CellKind, Definition, Expr, ExprKind, Field, ModifierKind, ModifierLine, Row, RowSource,
    Type,
};
use crate::syntax::words::word_source;
use crate::syntax::{DashedPair, NormalisedText};
use ElementKind as Kind;

#[derive(Clone, Copy, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(into = "&str")]
pub enum ElementKind {
    Word,
    Rung,
    /// A cell of an enum or a ladder.
    Attribute,
    Field,
    Parameter,
    Type,
    Value,
    Result,
    Line,
    Cap,
    Keys,
    Cell,
    Exception,
    Order,
    Body,
}

impl From<ElementKind> for &str {
    fn from(kind: ElementKind) -> Self {
        match kind {
            Kind::Word => "word",
            Kind::Rung => "rung",
            Kind::Attribute | Kind::Cell => "cell",
            Kind::Field => "field",
            Kind::Parameter => "parameter",
            Kind::Type => "type",
            Kind::Value => "value",
            Kind::Result => "result",
            Kind::Line => "line",
            Kind::Cap => "cap",
            Kind::Keys => "keys",
            Kind::Exception => "exception",
            Kind::Order => "order",
            Kind::Body => "body",
        }
    }
}

pub struct Element {
    pub kind: ElementKind,
    /// Identifies it among the elements of its kind.
    pub label: NormalisedText,
    pub text: NormalisedText,
    /// The word and the column, for an attribute.
    pub attribute: Option<(String, String)>,
    /// The label, with its words as the author spelt them.
    pub spelt_label: Option<String>,
    /// The text as the author spelt it, if it is a word in a table's cell.
    pub spelt_text: Option<String>,
}

impl Element {
    pub fn new(kind: ElementKind, label: NormalisedText, text: NormalisedText) -> Self {
        Self { kind, label, text, attribute: None, spelt_label: None, spelt_text: None }
    }
}

/// The keyword that declares a definition, and its elements, which exclude a rule's body.
pub fn extract_elements(entry: &RulebookEntry, sources: &Sources) -> (&'static str, Vec<Element>) {
    let (mut collector, definition) =
        (ElementCollector { sources, elements: Vec::new() }, &entry.definition);
    collector.add_fields(Kind::Parameter, definition.parameters().unwrap_or_default());
    (collector.visit_definition(entry), collector.elements)
}

type KeysAndCells = (NormalisedText, Vec<Element>);

struct ElementCollector<'a> {
    sources: &'a Sources,
    elements: Vec<Element>,
}

impl ElementCollector<'_> {
    fn visit_definition(&mut self, entry: &RulebookEntry) -> &'static str {
        let definition = &entry.definition;
        match definition {
            Definition::Words(words) => {
                for word in words {
                    let key = word_source(&word.name.text);
                    self.add_word(NormalisedText::new(&key));
                    self.spell_from(self.elements.len() - 1, &key, word.spelling.clone());
                }
                "enum"
            }
            Definition::Enum(rows) => {
                self.add_word_rows(definition, rows);
                "enum"
            }
            Definition::Record(fields) => {
                self.add_fields(Kind::Field, fields);
                "record"
            }
            Definition::Const { ty, value } => {
                self.add_type(Kind::Type, ty);
                self.add_unlabelled(Kind::Value, value.span);
                "const"
            }
            Definition::Rule { result, .. } => {
                self.add_type(Kind::Result, result);
                "rule"
            }
            Definition::Modifiers { lines, .. } => {
                lines.iter().for_each(|line| self.add_modifier_line(line));
                "modifiers"
            }
            Definition::Ladder { rows, .. } => {
                self.add_word_rows(definition, rows);
                "ladder"
            }
            Definition::Table { params, result, rows } => {
                self.add_type(Kind::Result, result);
                self.add_table(params, rows, &entry.amendment_rows);
                "table"
            }
            Definition::Error => "definition",
        }
    }

    fn add(&mut self, kind: Kind, label: NormalisedText, text: NormalisedText) -> &mut Element {
        self.elements.push_mut(Element::new(kind, label, text))
    }

    fn add_word(&mut self, word: NormalisedText) {
        self.add(Kind::Word, word, NormalisedText::default());
    }

    /// Records a word's spelling in the elements from `first` on.
    fn spell_from(&mut self, first: usize, key: &str, spelling: Option<String>) {
        let Some(spelling) = spelling else { return };
        for element in &mut self.elements[first..] {
            element.spelt_label = Some(element.label.display.replacen(key, &spelling, 1));
        }
    }

    fn add_unlabelled(&mut self, kind: Kind, span: Span) {
        self.add(kind, NormalisedText::default(), self.text_at(span));
    }

    fn text_at(&self, span: Span) -> NormalisedText {
        NormalisedText::new(self.sources.text(span))
    }

    /// Uses the parsed form, so that a spreadsheet's `Light Horse` equals `light_horse`.
    fn cell_text(&self, cell: &Cell) -> NormalisedText {
        let text = match &cell.read().kind {
            CellKind::NotAllowed => "-".into(),
            CellKind::Odds(_) => self.sources.text(cell.span).into(),
            CellKind::Missing(_) if self.sources.text(cell.span).is_empty() => "blank".into(),
            CellKind::Missing(_) | CellKind::Deferred(..) => self.sources.text(cell.span).into(),
            CellKind::Corner(down, across) => {
                format!("{} \\ {}", self.entry_text(down), self.entry_text(across))
            }
            CellKind::Entries(all) => {
                all.iter().map(|x| self.entry_text(x)).collect::<Vec<_>>().join(", ")
            }
        };
        NormalisedText::new(&text)
    }

    fn entry_text(&self, entry: &Expr) -> String {
        let text = self.sources.text(entry.span);
        match &entry.kind {
            ExprKind::Name(name) => name.clone(),
            ExprKind::Word(word) => word_source(&word.key),
            ExprKind::Field(owner, field) => format!("{}.{}", self.entry_text(owner), field.text),
            ExprKind::Bool(holds) => if *holds { "yes" } else { "no" }.into(),
            ExprKind::Int(whole) => whole.to_string(),
            ExprKind::Number(_) => text.replace(',', "."),
            _ if let Some((low, high)) = DashedPair::new(entry).and_then(DashedPair::to_range) => {
                format!("{low}..{high}")
            }
            _ => text.into(),
        }
    }

    fn add_type(&mut self, kind: Kind, ty: &Option<Type>) {
        ty.iter().for_each(|ty| self.add_unlabelled(kind, ty.span));
    }

    fn add_fields(&mut self, kind: Kind, fields: &[Field]) {
        for field in fields.iter().filter(|field| !field.is_implicit()) {
            let ty = field.ty.iter().map(|ty| self.text_at(ty.span));
            let text = NormalisedText::join(ty.chain(self.clause("=", field.default.as_ref())));
            self.add(kind, self.text_at(field.name.span), text);
        }
    }

    /// The keyword and then the expression, or nothing if there is no expression.
    fn clause(&self, keyword: &str, expr: Option<&Expr>) -> Option<NormalisedText> {
        Some(NormalisedText::join([NormalisedText::new(keyword), self.text_at(expr?.span)]))
    }

    /// A line that a house rule changed has parts in two files, so it is rebuilt from its parts.
    fn add_modifier_line(&mut self, line: &ModifierLine) {
        match &line.kind {
            ModifierKind::Line(line) => {
                let amount = self.sources.text(line.amount.span);
                let amount = NormalisedText::new(&format!("{}{amount}", line.operation.sign()));
                let per = self.clause("per", line.per.as_ref());
                let condition = self.clause("if", line.condition.as_ref());
                let parts = [Some(amount), per, condition].into_iter().flatten();
                let label = format!("\"{}\"", line.label.text);
                let label = NormalisedText { tokens: vec![label.clone()], display: label };
                self.add(Kind::Line, label, NormalisedText::join(parts));
            }
            ModifierKind::Cap(range) => self.add_unlabelled(Kind::Cap, range.span),
            ModifierKind::Error => {}
        }
    }

    /// The rows of an enum or a ladder, each keyed by its word.
    fn add_word_rows(&mut self, definition: &Definition, rows: &RowSource) {
        let Some((header, rows)) = split_header(rows) else { return };
        let (key, own) = (key_column(definition, header), word_column(definition, header));
        for row in rows {
            let Some(word) = row.cells.get(own).map(|cell| self.cell_text(cell)) else { continue };
            let first = self.elements.len();
            match key.and_then(|key| row.cells.get(key)) {
                Some(numbers) => _ = self.add(Kind::Rung, word.clone(), self.cell_text(numbers)),
                None => self.add_word(word.clone()),
            }
            let cells = header.cells.iter().zip(&row.cells).enumerate();
            for (_, (heading, cell)) in cells.filter(|&(at, _)| at != own && Some(at) != key) {
                let column = self.cell_text(heading);
                let attribute = Some((word.display.clone(), column.display.clone()));
                let label = cell_label([word.clone(), column]);
                self.add(Kind::Attribute, label, self.cell_text(cell)).attribute = attribute;
            }
            self.spell_from(first, &word.display, cell_spelling(&row.cells[own], self.sources));
        }
    }

    /// An amendment's cell replaces one with identical keys, or else is added.
    fn add_table(&mut self, params: &[Field], rows: &RowSource, amendments: &[RowSource]) {
        let Some((keys, mut cells)) = self.table_cells(params, rows) else { return };
        for rows in amendments {
            let Some((own_keys, amended)) = self.table_cells(params, rows) else { continue };
            let existing = cells.iter().enumerate().rev();
            let mut indices: FxHashMap<_, _> =
                existing.map(|(at, cell)| (cell.label.tokens.clone(), at)).collect();
            for mut cell in amended {
                if own_keys != keys {
                    let under = NormalisedText::new("under");
                    cell.label = NormalisedText::join([cell.label, under, own_keys.clone()]);
                    cell.spelt_label =
                        cell.spelt_label.map(|label| format!("{label} under {}", own_keys.display));
                }
                match indices.remove(&cell.label.tokens) {
                    Some(at) => cells[at] = cell,
                    None => cells.push(Element { kind: Kind::Exception, ..cell }),
                }
            }
        }
        self.add(Kind::Keys, NormalisedText::default(), keys);
        self.elements.extend(cells);
    }

    /// The key headings, and each result cell, labelled by its row's keys and its column's heading.
    fn table_cells(&self, params: &[Field], rows: &RowSource) -> Option<KeysAndCells> {
        let (header, rows) = split_header(rows)?;
        let headings: Vec<_> = header.cells.iter().map(|cell| self.cell_text(cell)).collect();
        let is_corner = |cell: &Cell| matches!(cell.kind, CellKind::Corner(..));
        let corner = header.cells.iter().position(is_corner);
        let is_parameter = |word: &String| params.iter().any(|param| param.name.text == *word);
        let (keys, results): (Vec<_>, Vec<_>) = (0..headings.len()).partition(|&at| match corner {
            Some(corner) => at <= corner,
            None => headings[at].tokens.first().is_some_and(is_parameter),
        });
        let spelt = |cell: &Cell| {
            cell_spelling(cell, self.sources).unwrap_or_else(|| self.cell_text(cell).display)
        };
        let spelt_headings: Vec<_> = header.cells.iter().map(spelt).collect();
        let mut cells = Vec::new();
        for row in rows.iter().filter(|row| row.cells.len() == headings.len()) {
            let spelt_keys: String = keys.iter().map(|&at| spelt(&row.cells[at]) + " | ").collect();
            let keys: Vec<_> = keys.iter().map(|&at| self.cell_text(&row.cells[at])).collect();
            for &at in &results {
                let label = cell_label(keys.iter().chain([&headings[at]]).cloned());
                cells.push(Element {
                    spelt_label: Some(format!("{spelt_keys}{}", spelt_headings[at])),
                    spelt_text: cell_spelling(&row.cells[at], self.sources),
                    ..Element::new(Kind::Cell, label, self.cell_text(&row.cells[at]))
                });
            }
        }
        Some((cell_label(keys.iter().map(|&at| headings[at].clone())), cells))
    }
}

fn split_header(rows: &RowSource) -> Option<(&Row, &[Row])> {
    let RowSource::Inline(rows) = rows else { return None };
    rows.split_first()
}

/// `militia | grade`
fn cell_label(cells: impl IntoIterator<Item = NormalisedText>) -> NormalisedText {
    let bar = NormalisedText::new("|");
    NormalisedText::join(cells.into_iter().flat_map(|cell| [bar.clone(), cell]).skip(1))
}
