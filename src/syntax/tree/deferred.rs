//! Columns of a spreadsheet that are parsed when a rule first reads them.
//!
//! An unread column then costs little, and cannot be a mistake.

use std::fmt;
use std::panic::UnwindSafe;
use std::sync::LazyLock;

use super::{Cell, CellKind, Field};
use crate::source::{Diagnostic, Fix};

type Parser = Box<dyn FnOnce() -> ParsedColumn + Send + UnwindSafe>;

pub struct DeferredColumn {
    /// Its line in the block after `from`.
    pub declaration: Option<Field>,
    parsed: LazyLock<ParsedColumn, Parser>,
}

pub struct ParsedColumn {
    /// Each is a single entry, or missing.
    pub cells: Vec<Cell>,
    /// About the column as a whole, to be reported when a rule reads it.
    pub diagnostics: Vec<Diagnostic>,
    /// Whether its cells are words that no enum declares.
    pub supplies_words: bool,
    /// Gives it the type `Tags`, if it supplies words and has no type.
    pub as_tags: Option<Fix>,
}

impl DeferredColumn {
    pub fn new(declaration: Option<Field>, parser: Parser) -> Self {
        Self { declaration, parsed: LazyLock::new(parser) }
    }

    pub fn parsed(&self) -> &ParsedColumn {
        &self.parsed
    }
}

impl fmt::Debug for DeferredColumn {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("DeferredColumn").finish_non_exhaustive()
    }
}

impl Cell {
    /// The cell as parsed, which is never [`CellKind::Deferred`].
    pub fn read(&self) -> &Self {
        match &self.kind {
            CellKind::Deferred(column, position) => &column.parsed().cells[*position as usize],
            _ => self,
        }
    }

    pub fn deferred_column(&self) -> Option<&DeferredColumn> {
        if let CellKind::Deferred(column, _) = &self.kind { Some(column) } else { None }
    }
}
