//! The errors of an enum's column, whose helps add to the block after `from`.

use super::EnumSheet;
use super::headings::Heading;
use crate::source::{Diagnostic, Fix, Span, help};
use crate::syntax::context::ParseContext;
use crate::syntax::spreadsheet::to_type_name;
use crate::syntax::words::{is_name, word_source};

pub struct Advisor<'a> {
    pub sheet: &'a EnumSheet,
    pub column: usize,
    pub context: &'a ParseContext<'a>,
}

impl Advisor<'_> {
    fn heading(&self) -> &Heading {
        &self.sheet.headings[self.column]
    }

    /// Without the doubled quotes of CSV.
    fn excerpt(&self, cell: Span) -> String {
        self.context.excerpt(cell).replace("\"\"", "\"")
    }

    /// The error for reading a cell that is blank, or is not `wanted`: "a number or dice".
    pub fn missing(
        &self,
        row: usize,
        wanted: &str,
        stand_in: Option<&(String, &str)>,
    ) -> Diagnostic {
        let ((name, cells), heading) = (&self.sheet.rows[row], self.heading());
        let span = cells[self.column];
        let found = match self.excerpt(span) {
            text if text.is_empty() => "is empty".into(),
            text => format!("holds `{text}`"),
        };
        // A short row has no such cell to point at.
        let [above, beside] = [heading.span, name.span]
            .map(|span| self.sheet.file.cell_reference(span.start).unwrap_or_default());
        let letters = above.trim_end_matches(char::is_numeric);
        let number = &beside[beside.trim_end_matches(char::is_numeric).len()..];
        let message = format!(
            "`{}` has no `{}`: cell {letters}{number} of {} {found}",
            name.word.spelling, heading.word.key, self.sheet.file.name
        );
        let mut error = Diagnostic::error("missing-cell", message);
        if self.has_only_name(row) {
            error = error.note("If this row is only a subheading, start it with `#`.");
        }
        error.label(span, format!("{wanted} belongs here")).help(match stand_in {
            Some((value, remark)) => help!(
                "Fill in the cell, or give a stand-in for all such cells after the file's name: {}{remark}.",
                self.declare(None, Some(value))
            ),
            None => "Fill in the cell.".into(),
        })
    }

    fn has_only_name(&self, row: usize) -> bool {
        let cells = &self.sheet.rows[row].1;
        cells.len() > 2 && cells.iter().filter(|cell| !cell.range().is_empty()).count() == 1
    }

    /// The warning for a stand-in that hides a figure, as in `~1400`, or fills in a subheading.
    pub fn doubtful_stand_in(&self, row: usize, wanted: &str) -> Option<Diagnostic> {
        let (name, cells) = &self.sheet.rows[row];
        let span = cells[self.column];
        if self.has_only_name(row) && row + 1 < self.sheet.rows.len() {
            let message = format!("`{}` is read as a row", name.word.spelling);
            let warning = Diagnostic::warning("missing-cell", message);
            return Some(warning.label(name.span, "it has only stand-ins").help(
                "If it is a subheading, start it with `#`. If it is a row, put `-` in a cell.",
            ));
        }
        self.sheet.text(span).contains(char::is_numeric).then(|| {
            let message = format!("the stand-in takes the place of `{}`", self.excerpt(span));
            Diagnostic::warning("missing-cell", message)
                .label(span, format!("this is not {wanted}"))
                .help("Write the value that it stands for or, to use the stand-in, `-`.")
        })
    }

    pub fn shared_name(&self, row: usize) -> Option<Diagnostic> {
        let name = &self.sheet.rows[row].0;
        let (other, help) = name.twin.clone()?;
        let message = format!("`{}` could be more than one row", name.word.spelling);
        let error = Diagnostic::error("shared-name", message).label(name.span, "this one");
        Some(error.label(other, "or this").help(help))
    }

    pub fn shared_heading(&self) -> Option<Diagnostic> {
        let heading = self.heading();
        let message = format!("more than one column is headed `{}`", heading.word.spelling);
        let error = Diagnostic::error("shared-heading", message).label(heading.twin?, "this one");
        Some(error.label(heading.span, "and this").help("Give each a heading of its own."))
    }

    pub fn several_figures(&self, cell: Span) -> Diagnostic {
        let message = format!("`{}` is more than one figure", self.excerpt(cell));
        let help = help!(
            "To read the figures in order, give the column a type after the file's name: {}.",
            self.declare(Some("[Int]"), None)
        );
        Diagnostic::error("several-figures", message).label(cell, "one belongs here").help(help)
    }

    pub fn mixed_units(&self, [first, second]: [(Span, &str); 2]) -> Diagnostic {
        let message = format!("the column `{}` has two units", self.heading().word.key);
        Diagnostic::error("mixed-units", message)
            .label(second.0, format!("this is in `{}`", second.1))
            .label(first.0, format!("this is in `{}`", first.1))
            .help(help!(
                "Write them in one unit. If they are names, say so after the file's name: {}.",
                self.declare(Some(&self.type_name()), None)
            ))
    }

    pub fn with_fraction_help(&self, diagnostic: Diagnostic) -> Diagnostic {
        let [one, several] = ["Number", "[Int]"].map(|ty| self.declare(Some(ty), None));
        diagnostic.help(help!(
            "After the file's name, write {} for fractions, or {} for figures in order.",
            one,
            several
        ))
    }

    pub fn with_dice_help(&self, diagnostic: Diagnostic) -> Diagnostic {
        let [words, dice] = [&self.type_name(), "Int"].map(|ty| self.declare(Some(ty), None));
        diagnostic.help(help!(
            "After the file's name, write {} for words, or {} for dice.",
            words,
            dice
        ))
    }

    /// A name for the column's own words that the rules do not use.
    fn type_name(&self) -> String {
        let name = to_type_name(&self.heading().word.key);
        let is_free = is_name(&name) && !self.sheet.names().items.contains(&name);
        if is_free { name } else { "Kind".into() }
    }

    /// Gives the column a type or a stand-in.
    pub fn declare(&self, ty: Option<&str>, stand_in: Option<&str>) -> Fix {
        let (source, heading) = (&self.sheet.source, self.heading());
        let name = word_source(&heading.word.key);
        let addition = ty.map(|ty| format!(": {ty}")).or(stand_in.map(|x| format!(" = {x}")));
        let addition = addition.unwrap_or_default();
        let line = format!("{name}{addition}");
        let own = heading.declaration.as_ref().filter(|field| source.span.contains(field.span));
        let fix = match (own, source.columns.last()) {
            (Some(own), _) if ty.is_none() => Fix::after(own.span, addition),
            (Some(own), _) => {
                let end = own.ty.as_ref().map_or(own.name.span.end, |old| old.span.end);
                Fix::replace(Span { start: own.name.span.end, end, ..own.span }, addition)
            }
            (None, Some(last)) => Fix::after(last.span, format!(", {line}")),
            (None, None) if self.sheet.has_block => {
                Fix::before(Span { start: source.span.end - 1, ..source.span }, &line)
            }
            (None, None) => return Fix::after(source.span, format!(" {{ {line} }}")),
        };
        Fix { spellings: vec![line], ..fix }
    }
}
