//! Reads result cells by the type that they must have: as words, as several figures, or as numbers.

use super::keys::Coordinates;
use super::{PrintedTable, set_entry};
use crate::check::messages::{error, format_count, format_list};
use crate::check::rows::{cell_name, single_entry};
use crate::source::{Fix, Span, help};
use crate::syntax::tree::{Cell, CellKind, Definition, Expr, ExprKind, Name, Type, TypeKind};
use crate::syntax::{
    BUILT_IN_TYPES, bare_figure, judge_dice_codes, judge_fractions, parse_mixed_fraction,
    parse_values, split_figures, split_unit,
};

/// What a written type asks of its cells.
pub enum Wanted<'a> {
    /// The words of an enum that cells declare.
    NewWords(&'a Name),
    Words(&'a Definition),
    /// Each field, with its type if that is written.
    Record(Vec<(&'a Name, Option<&'a Type>)>),
    List,
    Scalar,
    /// A type from another module, or one with an error.
    Unknown,
}

impl<'a> PrintedTable<'a> {
    fn wanted(&self, ty: &'a Type) -> Wanted<'a> {
        let name = match &ty.kind {
            TypeKind::Named(path) if let [name] = &path[..] => name,
            TypeKind::Named(_) => return Wanted::Unknown,
            TypeKind::Record(fields) => {
                return Wanted::Record(fields.iter().map(|(name, ty)| (name, Some(ty))).collect());
            }
            TypeKind::List(_) => return Wanted::List,
            TypeKind::Range(..) | TypeKind::D66 => return Wanted::Scalar,
        };
        match self.scope.find_type(&name.text) {
            Some(Definition::Record(fields)) => {
                Wanted::Record(fields.iter().map(|x| (&x.name, x.ty.as_ref())).collect())
            }
            Some(Definition::Error) => Wanted::Unknown,
            Some(_) if self.inherited_cell_enum(&name.text).is_some() => Wanted::NewWords(name),
            Some(definition) => Wanted::Words(definition),
            None if BUILT_IN_TYPES.contains(&&*name.text) => Wanted::Scalar,
            None if self.scope.is_partial() || !name.text.starts_with(char::is_uppercase) => {
                Wanted::Unknown
            }
            None => Wanted::NewWords(name),
        }
    }

    /// Whether its cells are as a rulebook prints them, rather than in wgr's own syntax.
    pub(super) fn is_printed(&self) -> bool {
        self.is_spreadsheet
            || matches!(self.result.map(|x| self.wanted(x)), Some(Wanted::NewWords(_)))
    }

    /// Whether the result is declared as something other than a record.
    pub(super) fn has_one_result(&self) -> bool {
        self.result.is_some_and(|x| !matches!(self.wanted(x), Wanted::Record(_) | Wanted::Unknown))
    }

    /// The columns that are headed by a field of the declared result, or else by its name.
    pub(super) fn named_result_columns(&self) -> Vec<usize> {
        let names: Vec<&str> = match self.result.map(|ty| (ty, self.wanted(ty))) {
            Some((_, Wanted::Record(fields))) => fields.iter().map(|x| &*x.0.text).collect(),
            None | Some((_, Wanted::Unknown)) => Vec::new(),
            Some((ty, _)) => vec![self.sources.text(ty.span), &self.name.text, "result"],
        };
        let is_named = |at: &usize| {
            let heading = cell_name(&self.header()[*at]).unwrap_or_default();
            names.iter().any(|name| name.eq_ignore_ascii_case(heading))
        };
        self.result_columns().into_iter().filter(is_named).collect()
    }

    pub(super) fn read_results(&mut self) {
        let (columns, named, height) =
            (self.result_columns(), self.named_result_columns(), self.rows.len());
        let cells_of = |columns: &[usize]| -> Vec<Coordinates> {
            (1..height).flat_map(|row| columns.iter().map(move |&at| (row, at))).collect()
        };
        let is_grid = self.corner().is_some();
        match self.result.map(|ty| self.wanted(ty)) {
            Some(Wanted::Record(fields)) if !is_grid && !named.is_empty() => {
                for at in named {
                    let heading = cell_name(&self.header()[at]);
                    let field = fields.iter().find(|(name, _)| Some(&*name.text) == heading);
                    let wanted = field.and_then(|x| x.1).map_or(Wanted::Scalar, |x| self.wanted(x));
                    self.read_cells(&cells_of(&[at]), wanted, field.and_then(|x| x.1));
                }
            }
            Some(wanted) => self.read_cells(&cells_of(&columns), wanted, self.result),
            None if !self.is_spreadsheet => {}
            None if is_grid => self.read_untyped(&cells_of(&columns), None),
            None => columns.iter().for_each(|&at| self.read_untyped(&cells_of(&[at]), Some(at))),
        }
    }

    fn read_cells(&mut self, cells: &[Coordinates], wanted: Wanted<'a>, ty: Option<&Type>) {
        match wanted {
            Wanted::NewWords(name) => self.declare_words(name, cells),
            Wanted::Words(definition) if self.is_spreadsheet => self.match_words(definition, cells),
            Wanted::Record(fields) => {
                let names: Vec<_> = fields.iter().map(|(name, _)| *name).collect();
                self.split_cells(cells, Some(&names));
            }
            Wanted::List => self.split_cells(cells, None),
            Wanted::Scalar if self.is_spreadsheet => {
                self.drop_units(cells);
                if ty.is_none_or(|ty| self.sources.text(ty.span) != "Number") {
                    self.judge_figures(cells, false);
                }
            }
            _ => {}
        }
    }

    /// With no type to go by, a column or a grid of text supplies its own words.
    fn read_untyped(&mut self, cells: &[Coordinates], column: Option<usize>) {
        let filled = || cells.iter().map(|&at| self.cell(at)).filter(|x| !self.text(x).is_empty());
        let is_prose = |cell: &&Cell| {
            let text = self.text(cell);
            let is_figure = text.starts_with(|c: char| c.is_ascii_digit())
                && (!text.contains(' ') || split_unit(text).is_some());
            self.is_text(cell) && !is_figure && !cell.is_mangled()
        };
        let has_known = filled().any(|cell| cell_name(cell).is_some_and(|x| !self.is_unknown(x)));
        let has_truth =
            filled().filter_map(single_entry).any(|x| matches!(x.kind, ExprKind::Bool(_)));
        if has_known || has_truth || 2 * filled().filter(is_prose).count() <= filled().count() {
            self.drop_units(cells);
            let is_whole_result = self.result_columns().len() == 1 || column.is_none();
            if is_whole_result && !has_known && !has_truth && self.reject_codes(cells) {
                return;
            }
            return self.judge_figures(cells, is_whole_result);
        }
        let name = self.implicit_enum_name(column);
        self.declare_words(&name, cells);
    }

    /// Reports once that several results, such as `A1` and `1R`, are codes among figures. Returns
    /// whether it did.
    fn reject_codes(&mut self, cells: &[Coordinates]) -> bool {
        let is_code = |cell: &&Cell| {
            let text = self.text(cell);
            text.contains(char::is_uppercase) && self.is_text(cell) && !cell.is_mangled()
        };
        let mut codes = cells.iter().map(|&at| self.cell(at)).filter(is_code);
        let (Some(first), Some(_), Some(end)) = (codes.next(), codes.next(), self.signature_end)
        else {
            return false;
        };
        let message = format!("`{}` is neither a number nor a declared word", self.text(first));
        let help = help!(
            "To read each cell as a result, as it is spelt, give the table the type {}.",
            Fix::after(end, " -> Result")
        );
        let diagnostic = error("bad-cell", message, first.span, "it stands among figures");
        self.diagnostics.push(diagnostic.help(help));
        self.poison(cells.iter().copied());
        true
    }

    /// Reads the figures in a ladder's other columns. A dash among them is missing.
    pub(super) fn read_rung_figures(&mut self) {
        for at in self.result_columns().into_iter().skip(1) {
            let cells: Vec<_> = (1..self.rows.len()).map(|row| (row, at)).collect();
            if self.is_declared(at)
                || !self.column(at).any(|cell| split_unit(self.text(cell)).is_some())
            {
                continue;
            }
            self.drop_units(&cells);
            let texts = || self.column(at).map(|cell| (cell.span, self.text(cell)));
            let code = judge_dice_codes(texts()).map(|x| {
                x.help("As a die, `D1` is plain `1`. For a result, make it the rung's word.")
            });
            let fraction = judge_fractions(texts()).map(|x| {
                x.help("Write a fraction like `(2/3)`, and several figures like `[4, 6]`.")
            });
            self.diagnostics.extend(code.or(fraction));
            let help = format!(
                "Fill in the cell, or give a stand-in for all such cells after the file's name: `{{ {} = 0 }}`.",
                cell_name(&self.header()[at]).unwrap_or("column")
            );
            for (row, at) in cells {
                let cell = &mut self.rows[row].cells[at];
                if matches!(cell.kind, CellKind::NotAllowed) {
                    let label = "a number or dice belongs here";
                    let missing = error("missing-cell", "this cell has no value", cell.span, label);
                    cell.kind = CellKind::Missing(missing.help(&*help).into());
                }
            }
        }
    }

    /// Reports `2/1` and `D1`, which parse as a division and a die. `is_whole_result` says whether
    /// the fix is a type for the table.
    fn judge_figures(&mut self, cells: &[Coordinates], is_whole_result: bool) {
        let texts = || cells.iter().map(|&at| (self.cell(at).span, self.text(self.cell(at))));
        let end = self.signature_end.filter(|_| is_whole_result);
        let give =
            |ty| Fix::after(end.unwrap_or_default(), format!(" -> {ty}")).only_if(end.is_some());
        let found = match (judge_dice_codes(texts()), judge_fractions(texts())) {
            (Some(error), _) => error.help(match is_whole_result {
                true => help!("For results, give the table the type {}. As a die, `D1` is plain `1`.", give("Result")),
                false => "For results, give this column a new type, such as `Result`, in the table's own type. As a die, `D1` is plain `1`.".into(),
            }),
            (_, Some(found)) => found.help(match is_whole_result {
                true => help!(
                    "For fractions, give the table the type {}; for two figures, {} or {}.",
                    give("Number"), give("[Int]"), give("(ours: Int, theirs: Int)")
                ),
                false => "In the table's type, make this a `Number` for fractions, or `[Int]` for several figures.".into(),
            }),
            (None, None) => return,
        };
        if found.is_error() {
            self.poison(cells.iter().copied());
        }
        self.diagnostics.push(found);
    }

    /// Reads `6 cm` as 6, `4+*` as `4+`, and `N/A` as `-`.
    fn drop_units(&mut self, cells: &[Coordinates]) {
        let mut units = Vec::new();
        for &(row, at) in cells {
            let cell = self.cell((row, at));
            let (text, bare) = (self.text(cell), bare_figure(self.text(cell)));
            let bytes = bare.clone().unwrap_or(0..text.len());
            let span = Span { start: cell.span.start + bytes.start as u32, ..cell.span };
            if text.eq_ignore_ascii_case("n/a") && self.is_text(cell) {
                self.rows[row].cells[at].kind = CellKind::NotAllowed;
            } else if (matches!(cell.kind, CellKind::Missing(_))
                || bare.is_some() && split_unit(text).is_none())
                && !cell.is_mangled()
                && let Some((figure, unit)) = self.parse_figure(&text[bytes], span)
            {
                units.extend((!unit.is_empty()).then_some((unit, cell.span)));
                self.rows[row].cells[at].kind = CellKind::Entries(vec![figure]);
            }
        }
        self.check_units(&units);
    }

    /// The number or dice in `text`, which starts at `span`, and its unit.
    fn parse_figure(&self, text: &str, span: Span) -> Option<(Expr, String)> {
        let (bytes, unit) = split_unit(text)?;
        let (figure, suffix) = (&text[bytes.clone()], &text[bytes.end..]);
        // In `1R` and `2r` the letter is a result of its own.
        let is_letter =
            unit.len() == 1 && unit.starts_with(char::is_alphabetic) && !"mx".contains(&unit);
        if is_letter || suffix.contains(char::is_uppercase) {
            return None;
        }
        if let Ok(whole) = figure.replace('−', "-").parse() {
            return Some((Expr { kind: ExprKind::Int(whole), span }, unit));
        }
        if let Some(number) = parse_mixed_fraction(figure) {
            return Some((Expr { kind: ExprKind::Number(number), span }, unit));
        }
        // Parsed in place, so that its spans point into the file.
        let start = span.start as usize + bytes.start;
        let source = self.sources.file(span.file).text.get(..start + figure.len())?;
        match parse_values(span.file, source, start) {
            (mut values, errors) if errors.is_empty() && values.len() == 1 => {
                Some((values.pop()?, unit))
            }
            _ => None,
        }
    }

    pub(super) fn check_units(&mut self, units: &[(String, Span)]) {
        let Some((first, first_span)) = units.first() else { return };
        if let Some((other, span)) = units.iter().find(|(unit, _)| unit != first) {
            let message = format!("these cells mix the units `{first}` and `{other}`");
            let diagnostic = error("mixed-units", message, *span, format!("this is in `{other}`"));
            let diagnostic = diagnostic.label(*first_span, format!("this is in `{first}`"));
            self.diagnostics.push(diagnostic.help("Give them all in one unit."));
        }
    }

    /// Reads `2/1` as a record with these fields, or else as a list. A dash is 0, as in `-/1`.
    fn split_cells(&mut self, cells: &[Coordinates], fields: Option<&[&Name]>) {
        let mut has_reported = false;
        for &(row, at) in cells {
            let (cell, span) = (self.cell((row, at)), self.cell((row, at)).span);
            let text = self.text(cell);
            let figures = split_figures(text).into_iter().map(|bytes| match &text[bytes.clone()] {
                "-" | "–" | "—" | "−" => Some(Expr { kind: ExprKind::Int(0), span }),
                part => {
                    let start = span.start + bytes.start as u32;
                    Some(Expr { span, ..self.parse_figure(part, Span { start, ..span })?.0 })
                }
            });
            let is_open = !matches!(cell.kind, CellKind::NotAllowed) && !cell.is_mangled();
            let figures = figures.collect::<Option<Vec<_>>>();
            let Some(figures) = figures.filter(|x| is_open && (self.is_spreadsheet || x.len() > 1))
            else {
                continue;
            };
            let kind = match fields {
                None => ExprKind::List(figures),
                Some(fields) if fields.len() == figures.len() => {
                    let names = fields.iter().map(|name| Name { text: name.text.clone(), span });
                    ExprKind::Record(names.zip(figures).collect())
                }
                Some(fields) => {
                    let (found, needed) = (format_count(figures.len(), "figure"), fields.len());
                    let message = format!("`{text}` has {found}, but the result has {needed}");
                    let names = format_list(fields.iter().map(|name| &*name.text), "and");
                    let help =
                        format!("Give a figure for each of {names}, with a slash between them.");
                    let diagnostic = error("bad-cell", message, span, found).help(help);
                    self.diagnostics.extend(
                        (!std::mem::replace(&mut has_reported, true)).then_some(diagnostic),
                    );
                    ExprKind::Error
                }
            };
            set_entry(&mut self.rows[row].cells[at], kind);
        }
    }
}
