//! Parses a table's header: which columns are keys, which are results, and whether it is a grid.

use super::BodyChecker;
use crate::check::ast_queries::leading_name;
use crate::check::messages::{error, format_list, with_suggestion};
use crate::check::rows::{cell_name, single_entry};
use crate::check::types::field_named;
use crate::program::Type;
use crate::source::{Diagnostic, Fix, Span, help};
use crate::syntax::tree::{self, Cell, CellKind, Expr as Ast, Row};

pub struct Header<'a> {
    pub span: Span,
    /// Each key column's position and heading.
    pub keys: Vec<(usize, &'a Ast)>,
    /// In a grid, the key that the result columns' headings are patterns for.
    pub column_key: Option<&'a Ast>,
    pub results: Vec<(usize, &'a Cell)>,
}

impl<'a> Header<'a> {
    pub fn headings(&self) -> impl Iterator<Item = &'a Ast> {
        self.keys.iter().map(|(_, heading)| *heading).chain(self.column_key)
    }

    pub fn result_position(&self, name: Option<&str>) -> Option<usize> {
        self.results.iter().find(|(_, cell)| cell_name(cell) == name).map(|(at, _)| *at)
    }
}

impl<'a> BodyChecker<'_, 'a> {
    pub fn returns_records(&self, header: &Header) -> bool {
        match (header.column_key, &header.results[..]) {
            (None, [_, _, ..]) => true,
            (None, [(_, only)]) => self.is_result_field(only),
            _ => false,
        }
    }

    pub fn parse_header(&mut self, row: &'a Row) -> Option<Header<'a>> {
        let mut header =
            Header { span: row.span, keys: Vec::new(), column_key: None, results: Vec::new() };
        for (position, cell) in row.cells.iter().enumerate() {
            match (&cell.kind, single_entry(cell)) {
                _ if header.column_key.is_some() => header.results.push((position, cell)),
                (CellKind::Corner(row_key, column_key), _) => {
                    if let Some(&(_, stray)) = header.results.first() {
                        let message = "a grid's keys come first, and this is not one";
                        return self.bad_header(stray.span, message);
                    }
                    header.keys.push((position, row_key));
                    header.column_key = Some(column_key);
                }
                (_, Some(heading)) if self.starts_with_parameter(heading) => {
                    header.keys.push((position, heading))
                }
                (_, Some(Ast { kind: tree::ExprKind::Error, .. })) => return None,
                (CellKind::Missing(error), _) => {
                    self.report((**error).clone());
                    return None;
                }
                _ if cell_name(cell).is_some() => header.results.push((position, cell)),
                _ => {
                    let message = "this heading is neither a key nor a result's name";
                    return self.bad_header(cell.span, message);
                }
            }
        }
        if header.keys.is_empty() {
            return self.bad_header(row.cells[0].span, "this table has no key column");
        }
        if header.results.is_empty() {
            return self.bad_header(row.span, "this table has no column of results");
        }
        Some(header)
    }

    /// Warns of result columns headed by the enum words of an unread parameter: a likely grid.
    pub fn lint_missing_corner(&mut self, header: &Header) {
        let (None, Some((_, last_key))) = (header.column_key, header.keys.last()) else { return };
        let heads_results = |ty| {
            header.results.iter().all(|(_, cell)| {
                cell_name(cell).is_some_and(|name| self.resolve_word(ty, name, cell.span).is_some())
            })
        };
        let mut parameters = self.locals[..self.parameter_count].iter();
        let unread = parameters.find(|slot| !slot.is_read && heads_results(&slot.info.ty));
        let Some(name) = unread.and_then(|slot| slot.name) else { return };
        let corner = format!("{} \\ {name}", self.snippet(last_key.span));
        self.report(
            Diagnostic::warning("bad-header", format!("this table never looks at `{name}`"))
                .label(last_key.span, format!("the headings after this are words for `{name}`"))
                .help(help!("For a grid, write {}.", Fix::replace(last_key.span, corner))),
        );
    }

    fn is_result_field(&self, heading: &Cell) -> bool {
        let Some(Type::Record(record)) = &self.spec.declared_result else { return false };
        cell_name(heading).is_some_and(|name| field_named(record, name).is_some())
    }

    fn starts_with_parameter(&self, heading: &Ast) -> bool {
        leading_name(heading).is_some_and(|name| self.names.get(name).is_some())
    }

    fn bad_header<T>(&mut self, span: Span, message: &str) -> Option<T> {
        let parameters = format_list(self.locals.iter().filter_map(|slot| slot.name), "or");
        let help = format!(
            "A key's heading starts with a parameter: {parameters}. A result's is any other name."
        );
        let suggestion = self.definitions.suggest(self.snippet(span), self.names.names());
        let diagnostic = error("bad-header", message, span, "in this header");
        self.report(with_suggestion(diagnostic, span, suggestion, || help));
        None
    }
}
