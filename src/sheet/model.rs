//! The sheet's data model. A `doc` is its author's Markdown; every other string is plain text.

use crate::source::Diagnostic;

/// The text of a cell whose case is not allowed.
pub const NOT_ALLOWED: &str = "—";

#[derive(Clone, Default)]
pub struct Sheet {
    pub title: String,
    /// Names the base of a house rule. Empty for a game.
    pub subtitle: String,
    pub doc: String,
    /// The assumptions that are about the whole game.
    pub assumed: Vec<String>,
    /// For each block that a house rule changes, its title and a summary of the change.
    pub changes: Vec<(String, String)>,
    pub sections: Vec<SheetSection>,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Default)]
pub struct SheetSection {
    /// It may be empty.
    pub title: String,
    pub blocks: Vec<SheetBlock>,
}

/// One definition, or a few small ones of a kind.
#[derive(Clone, Default)]
pub struct SheetBlock {
    /// Matches it between the baseline's sheet and the variant's.
    pub id: String,
    pub origin: BlockOrigin,
    pub title: String,
    pub doc: String,
    /// Each parameter that needs explaining, with its doc.
    pub terms: Vec<(String, String)>,
    /// Defaults and bounds, each as the start of a sentence and its end. They are printed only
    /// where a house rule changes them.
    pub fine_print: Vec<(String, String)>,
    /// The title of the version that it overrides, if it still uses that.
    pub builds_on: Option<String>,
    pub tables: Vec<SheetTable>,
    pub steps: Vec<ProcedureStep>,
    /// Reading instructions, such as "Use the first row that fits."
    pub remarks: Vec<String>,
    /// Assumptions. A note that no row refers to applies to the whole block.
    pub notes: Vec<String>,
    pub mark: ChangeMark,
}

/// Where a block's text comes from.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum BlockOrigin {
    /// Several definitions, or a script.
    #[default]
    Aggregate,
    /// A definition that no house rule of this game has touched.
    Game,
    HouseRule,
}

#[derive(Clone, Default)]
pub struct SheetTable {
    pub layout: TableLayout,
    /// It may be empty.
    pub caption: String,
    /// In a grid, the variable whose values head the columns after the keys.
    pub column_variable: Option<String>,
    pub header: Vec<SheetCell>,
    /// The number of leading key columns.
    pub key_count: usize,
    pub rows: Vec<SheetRow>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum TableLayout {
    /// Columns under a header.
    #[default]
    Columns,
    /// Names with a value each, which need no header.
    Pairs,
    /// The same, under a header that says what the values are.
    Traits,
}

#[derive(Clone, Default)]
pub struct SheetRow {
    /// Matches it between the baseline's sheet and the variant's.
    pub id: String,
    pub cells: Vec<SheetCell>,
    pub doc: String,
    /// Indices into its block's notes.
    pub notes: Vec<usize>,
    /// Whether it limits the total of the lines above it.
    pub is_cap: bool,
    pub mark: ChangeMark,
}

#[derive(Clone, Default)]
pub struct SheetCell {
    pub text: String,
    /// The small print, such as a modifier's condition. It may be empty.
    pub detail: String,
    pub mark: ChangeMark,
}

#[derive(Clone, Default)]
pub struct ProcedureStep {
    /// The nesting level.
    pub depth: usize,
    pub text: String,
    pub mark: ChangeMark,
}

/// How a house rule changed an element.
#[derive(Clone, Default, PartialEq, Eq)]
pub enum ChangeMark {
    #[default]
    Unchanged,
    Added,
    /// Holds the previous text, which is empty for a whole block.
    Changed(String),
    Dropped,
}

impl Sheet {
    pub fn blocks(&self) -> impl Iterator<Item = &SheetBlock> {
        self.sections.iter().flat_map(|section| &section.blocks)
    }

    pub fn has_assumptions(&self) -> bool {
        !self.assumed.is_empty() || self.blocks().any(|block| !block.notes.is_empty())
    }
}

impl SheetBlock {
    pub fn rows(&self) -> impl Iterator<Item = &SheetRow> {
        self.tables.iter().flat_map(|table| &table.rows)
    }

    /// The indices of the notes that apply to the whole block.
    pub fn block_notes(&self) -> Vec<usize> {
        let mut is_own = vec![true; self.notes.len()];
        self.rows().flat_map(|row| &row.notes).for_each(|&note| is_own[note] = false);
        (0..is_own.len()).filter(|&note| is_own[note]).collect()
    }

    /// A dagger, numbered if the block has several notes.
    pub fn footnote_marker(&self, notes: &[usize]) -> String {
        let numbers: Vec<_> = notes.iter().map(|note| (note + 1).to_string()).collect();
        match (notes, self.notes.len()) {
            ([], _) => String::new(),
            (_, 1) => "†".into(),
            _ => format!("†{}", numbers.join(",")),
        }
    }
}

impl SheetTable {
    /// A table with one key column.
    pub fn new(layout: TableLayout, header: Vec<SheetCell>, rows: Vec<SheetRow>) -> Self {
        Self { layout, header, key_count: 1, rows, ..Self::default() }
    }
}

impl SheetCell {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Its text and its small print, on one line.
    pub fn full_text(&self) -> String {
        match self.detail.is_empty() {
            true => self.text.clone(),
            false => format!("{} ({})", self.text, self.detail),
        }
    }
}

impl ChangeMark {
    pub fn label(&self) -> Option<&'static str> {
        match self {
            Self::Unchanged => None,
            Self::Added => Some("new"),
            Self::Changed(_) => Some("changed"),
            Self::Dropped => Some("dropped"),
        }
    }
}
