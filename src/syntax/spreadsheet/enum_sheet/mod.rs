//! Reads a spreadsheet as the rows of an enum, where a cell is a mistake only if a rule reads it.
//!
//! Only the [`headings`] and the [`row_names`] are read at once. Every other cell is deferred:
//! [`column`] parses a column on first use, from its [`content`] and each cell's [`reading`] or
//! [`tags`], and [`advice`] words the error that a missing cell carries.

mod advice;
mod column;
mod content;
mod headings;
mod reading;
mod row_names;
mod tags;

use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::names::SpreadsheetVocabulary;
use super::numbers::DecimalStyle;
use super::{fields, load_records, region, split_unit};
use crate::source::{Diagnostic, FileId, SourceFile, Sources, Span};
use crate::syntax::context::ParseContext;
use crate::syntax::tree::{
    Cell, CellKind, DeferredColumn, Expr, ExprKind, Field, Row, SpreadsheetSource, TypeKind, Word,
};
use headings::Heading;
use row_names::RowName;

/// What the rules declare, which decides what a cell means.
#[derive(Default)]
pub struct RuleNames {
    /// As in [`SpreadsheetVocabulary`].
    pub items: FxHashSet<String>,
    pub declared: FxHashMap<String, String>,
    pub constants: FxHashSet<String>,
    /// The names under which modules are used.
    pub modules: FxHashSet<String>,
    /// The keys of each enum's and ladder's words.
    pub enums: FxHashMap<String, FxHashSet<String>>,
    /// The keys of the words of other modules.
    pub foreign_words: FxHashSet<String>,
    /// The fields of each record.
    pub records: FxHashMap<String, Vec<String>>,
}

/// What the reader of one sheet is told.
pub struct EnumSheetRequest<'a> {
    pub source: &'a SpreadsheetSource,
    pub vocabulary: &'a SpreadsheetVocabulary<'a>,
    /// For an amendment, the rows that it changes, whose columns it reads in the same way.
    pub base: Option<&'a [Row]>,
    /// Set once every sheet of the file has named its rows, and before any column is read.
    pub names: &'a Arc<OnceLock<RuleNames>>,
}

/// What the deferred columns of one sheet share.
struct EnumSheet {
    file: Arc<SourceFile>,
    source: SpreadsheetSource,
    /// Whether `source` ends in a `{ }`.
    has_block: bool,
    names: Arc<OnceLock<RuleNames>>,
    headings: Vec<Heading>,
    rows: Vec<(RowName, Vec<Span>)>,
    separator: u8,
    decimal_style: OnceLock<DecimalStyle>,
}

/// The header and the rows, each with its name first. `None` if an error has been reported.
pub fn read_enum_sheet(
    sources: &mut Sources,
    file: FileId,
    request: &EnumSheetRequest,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Vec<Row>> {
    let (separator, records) = load_records(sources, file, request.source.path.span);
    let context = ParseContext::new(file, &sources.file(file).text);
    let grid = region::find_table(&context, &records, request.vocabulary);
    drop(records);
    let layout = grid.and_then(|mut grid| {
        let header = grid.remove(0);
        let headings = headings::read(&context, &header, request)?;
        let name_columns = row_names::find_columns(&context, &headings, &grid, request)?;
        let rows = row_names::read(&context, grid, &headings, &name_columns, request);
        Some((headings, name_columns, rows))
    });
    diagnostics.extend(context.into_diagnostics());
    let (headings, name_columns, rows) = layout?;
    let sheet = EnumSheet::new(sources, file, separator, request, headings, rows);
    let mut rows = sheet.to_rows(&name_columns);
    // An amendment's names are the base's, however it heads them.
    if let Some(heading) = request.base.and_then(|base| base.first()?.cells.first()) {
        rows[0].cells[0].kind = heading.kind.clone();
    }
    Some(rows)
}

/// Defers the columns of a ladder's `rows` that its block declares, to be read as an enum's are.
pub fn defer_ladder_columns(
    sources: &Sources,
    rows: &mut [Row],
    [key, words]: [usize; 2],
    request: &EnumSheetRequest,
) -> Vec<Diagnostic> {
    let [header, rungs @ ..] = rows else { return Vec::new() };
    let (id, file) = (header.span.file, sources.file(header.span.file));
    let context = ParseContext::new(id, &file.text);
    let spans = |row: &Row| row.cells.iter().map(|cell| cell.span).collect::<Vec<_>>();
    let headings = headings::read(&context, &spans(header), request);
    let Some(headings) = headings.filter(|x| x.len() > 1) else {
        return context.into_diagnostics();
    };
    let named = rungs.iter().map(|rung| {
        let (mut cells, span) = (spans(rung), rung.cells[words].span);
        // A key's `2,3` must say nothing of the sheet's decimals.
        cells[key] = span;
        (RowName { word: spelling_of(context.slice(span)), span, twin: None }, cells)
    });
    let separator = fields::parse_csv(&file.text, file.sheet.is_some()).0;
    let sheet = EnumSheet::new(sources, id, separator, request, headings, named.collect());
    for (at, heading) in sheet.headings.iter().enumerate() {
        let Some(field) = &heading.declaration else { continue };
        if at == key || at == words {
            let error = Diagnostic::error("bad-header", "this column takes no type or stand-in")
                .label(field.span, "it holds the ladder's numbers or its words");
            context.report(error.help("Name only the ladder's other columns here."));
            continue;
        }
        header.cells[at] = heading.to_cell();
        let column = sheet.defer(at);
        for (rung, position) in rungs.iter_mut().zip(0..) {
            rung.cells[at].kind = CellKind::Deferred(column.clone(), position);
        }
    }
    context.into_diagnostics()
}

impl EnumSheet {
    fn new(
        sources: &Sources,
        file: FileId,
        separator: u8,
        request: &EnumSheetRequest,
        headings: Vec<Heading>,
        rows: Vec<(RowName, Vec<Span>)>,
    ) -> Arc<Self> {
        Arc::new(Self {
            file: sources.shared_file(file),
            source: request.source.clone(),
            has_block: sources.text(request.source.span).ends_with('}'),
            names: request.names.clone(),
            headings,
            rows,
            separator,
            decimal_style: OnceLock::new(),
        })
    }

    fn defer(self: &Arc<Self>, at: usize) -> Arc<DeferredColumn> {
        let (sheet, declaration) = (self.clone(), self.headings[at].declaration.clone());
        Arc::new(DeferredColumn::new(declaration, Box::new(move || column::parse(&sheet, at))))
    }

    /// Columns that are joined into names can also be read on their own.
    fn to_rows(self: &Arc<Self>, name_columns: &[usize]) -> Vec<Row> {
        let others: Vec<_> = (0..self.headings.len()).filter(|&at| name_columns != [at]).collect();
        let deferred: Vec<_> = others.iter().map(|&at| self.defer(at)).collect();
        let make_row = |cells: Vec<Cell>| {
            let spans = cells.iter().map(|cell| cell.span);
            let (first, last) = (spans.clone().min().unwrap_or(cells[0].span), spans.max());
            Row { span: first.to(last.unwrap_or(first)), cells, doc: Vec::new() }
        };
        let name_heading = Heading::join(name_columns.iter().map(|&at| &self.headings[at]));
        let header = others.iter().map(|&at| self.headings[at].to_cell());
        let header = make_row(name_heading.into_iter().chain(header).collect());
        let rows = self.rows.iter().zip(0..).map(|((name, spans), position)| {
            let cells = others.iter().zip(&deferred).map(|(&at, column)| Cell {
                kind: CellKind::Deferred(column.clone(), position),
                span: spans[at],
            });
            let name = word_cell(name.word.clone(), name.span);
            make_row(std::iter::once(name).chain(cells).collect())
        });
        std::iter::once(header).chain(rows).collect()
    }

    fn text(&self, span: Span) -> &str {
        self.file.text.get(span.range()).unwrap_or_default()
    }

    fn names(&self) -> &RuleNames {
        self.names.get_or_init(RuleNames::default)
    }

    fn cells(&self, column: usize) -> impl Iterator<Item = (Span, &str)> + Clone {
        self.rows.iter().map(move |(_, spans)| (spans[column], self.text(spans[column])))
    }

    /// The column's cells without their units.
    fn figures(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.cells(column).filter_map(|(_, text)| Some(&text[split_unit(text)?.0]))
    }

    /// The notation of the whole sheet, for a column that shows none of its own.
    fn decimal_style(&self) -> DecimalStyle {
        *self.decimal_style.get_or_init(|| {
            // A list's `1,5` is no decimal.
            let is_list = |field: &Field| {
                matches!(field.ty.as_ref().map(|ty| &ty.kind), Some(TypeKind::List(_)))
            };
            let columns = (0..self.headings.len())
                .filter(|&at| !self.headings[at].declaration.as_ref().is_some_and(is_list));
            DecimalStyle::of_sheet(columns.flat_map(|at| self.figures(at)), self.separator)
        })
    }
}

fn word_cell(word: Word, span: Span) -> Cell {
    Cell { kind: CellKind::Entries(vec![Expr { kind: ExprKind::Word(word.into()), span }]), span }
}

/// A cell's text as its author sees it, without the doubled quotes of CSV.
fn spelling_of(text: &str) -> Word {
    Word::new(&text.replace("\"\"", "\""))
}
