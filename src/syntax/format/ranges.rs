//! Normalises rulebook ranges in table cells (`4 or less`, `-2 to -4`, `2-3`) to `..` syntax.

use rustc_hash::FxHashSet;

use crate::source::Span;
use crate::syntax::DashedPair;
use crate::syntax::tree::{
    Amendment, Cell, CellKind, Definition, Expr, ExprKind, Field, File, ItemKind, Row, RowSource,
    TypeKind,
};

/// A range in a cell, however it is written.
pub struct CellRange {
    span: Span,
    ends: [Option<Span>; 2],
}

impl CellRange {
    /// As in `2..4` or `..4`.
    pub fn render(&self, text: &str) -> String {
        self.ends.map(|end| end.map_or("", |end| &text[end.range()])).join("..")
    }
}

pub fn normalise_ranges(tree: &File, text: &str) -> String {
    let (mut output, mut copied) = (String::new(), 0);
    for range in cell_ranges(tree) {
        output += &text[copied..range.span.start as usize];
        output += &range.render(text);
        copied = range.span.end as usize;
    }
    output + &text[copied..]
}

/// Every range in the file's cells, in order.
pub fn cell_ranges(tree: &File) -> Vec<CellRange> {
    let tables = tree.items.iter().filter_map(|item| inline_rows(&item.kind));
    tables.flat_map(|(params, rows)| ranges_in_table(params, rows)).collect()
}

/// An item's rows, with the parameters that its own heading declares.
fn inline_rows(item: &ItemKind) -> Option<(&[Field], &[Row])> {
    let (params, rows) = match item {
        ItemKind::Define {
            definition: Definition::Table { params, rows, .. } | Definition::Ladder { params, rows },
            ..
        } => (&params[..], rows),
        ItemKind::Define { definition: Definition::Enum(rows), .. }
        | ItemKind::Amend { amendment: Amendment::Rows(rows), .. } => (&[][..], rows),
        _ => return None,
    };
    if let RowSource::Inline(rows) = rows { Some((params, rows)) } else { None }
}

/// A dash is rewritten only under a parameter that is syntactically an integer. Elsewhere `1-2`
/// could be odds, which the checker reports.
fn ranges_in_table(params: &[Field], rows: &[Row]) -> Vec<CellRange> {
    let integer_params: FxHashSet<_> =
        params.iter().filter(|x| is_integer(x)).map(|x| &x.name.text).collect();
    let names_integer = |heading: &Expr| matches!(&heading.kind, ExprKind::Name(name) if integer_params.contains(name));
    let Some((header, body)) = rows.split_first() else { return Vec::new() };

    let (mut ranges, mut integer_columns, mut integer_across) = (Vec::new(), Vec::new(), None);
    for cell in &header.cells {
        ranges.extend(ranges_in_cell(cell, integer_across == Some(true)));
        integer_columns.push(match &cell.kind {
            _ if integer_across.is_some() => false,
            CellKind::Corner(down, across) => {
                integer_across = Some(names_integer(across));
                names_integer(down)
            }
            CellKind::Entries(entries) => matches!(&entries[..], [only] if names_integer(only)),
            _ => false,
        });
    }
    for row in body {
        let cells = row.cells.iter().zip(&integer_columns);
        ranges.extend(cells.flat_map(|(cell, &is_integer)| ranges_in_cell(cell, is_integer)));
    }
    ranges
}

fn is_integer(param: &Field) -> bool {
    match param.ty.as_ref().map(|ty| &ty.kind) {
        Some(TypeKind::Range(..) | TypeKind::D66) => true,
        Some(TypeKind::Named(path)) => matches!(&path[..], [name] if name.text == "Int"),
        Some(_) => false,
        None => matches!(param.default, Some(Expr { kind: ExprKind::Int(_), .. })),
    }
}

fn ranges_in_cell(cell: &Cell, is_integer: bool) -> impl Iterator<Item = CellRange> {
    let entries = if let CellKind::Entries(entries) = &cell.kind { &entries[..] } else { &[] };
    entries.iter().filter_map(move |entry| {
        let ends = match &entry.kind {
            ExprKind::Range(low, high) => [low.as_deref(), high.as_deref()],
            _ if !is_integer => return None,
            _ => DashedPair::new(entry).filter(|x| x.to_range().is_some())?.sorted_ends().map(Some),
        };
        Some(CellRange { span: entry.span, ends: ends.map(|end| Some(end?.span)) })
    })
}
