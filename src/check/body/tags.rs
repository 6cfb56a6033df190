//! Lowers a column of `Tags`, whose cells list only the tags that each row has.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{BodyChecker, Expected};
use crate::check::ast_queries::names_in_text;
use crate::check::ir_builders::{boolean, int, op};
use crate::check::messages::error;
use crate::check::rows::single_entry;
use crate::program::{Expr, FieldType, Op, RecordType, Type};
use crate::source::{Diagnostic, Fix, Span, help, limits};
use crate::syntax::tree::{Cell, CellKind, Expr as Ast, ExprKind, Name, Word};
use crate::syntax::words::{plain_name, to_identifier};

/// The values of a column's tags, counting those that a row lacks.
const TAG_VALUES: limits::Limit = limits::Limit { max: 2_000_000, unit: "tags in a column" };

/// No more tags than this are compared for misspellings, since every pair is.
const MAX_TAGS_COMPARED: usize = 500;

impl<'a> BodyChecker<'_, 'a> {
    /// Each cell as a record with a field for every tag in the column.
    pub fn lower_tag_cells(&mut self, cells: &[&'a Cell]) -> Vec<Expr> {
        let is_bare = |value: &Ast| matches!(value.kind, ExprKind::Bool(_));
        let (mut names, mut figures) = (Vec::new(), FxHashMap::<&str, Option<Span>>::default());
        for (name, value) in cells.iter().filter_map(|cell| tags_of(cell)).flatten() {
            let figure = figures.entry(&name.text).or_insert_with(|| {
                names.push(name);
                None
            });
            *figure = figure.or((!is_bare(value)).then_some(name.span));
        }
        let limit = [(limits::FIELDS, 1), (TAG_VALUES, cells.len())]
            .into_iter()
            .find(|(limit, rows)| names.len().saturating_mul(*rows) > limit.max);
        if let Some((limit, _)) = limit {
            let error = limit.exceeded().label(cells[0].span, "this column has too many tags");
            return vec![self.emit_error(error); cells.len()];
        }
        let spellings: Arc<[_]> = names.iter().map(|name| self.tag_spelling(name)).collect();
        self.warn_of_near_tags(&names, &spellings, cells);
        let names: Vec<_> = names.iter().map(|name| name.text.as_str()).collect();
        let mut doubtful = FxHashMap::default();
        let records = cells.iter().map(|cell| {
            let Some(tags) = tags_of(cell) else {
                return match self.listed_tags_error(cell, &names) {
                    Some(error) => self.emit_error(error),
                    None => self.lower_cell(cell, &mut None),
                };
            };
            let values = names.iter().map(|&name| {
                match (tags.iter().find(|(tag, _)| tag.text == name), figures[name]) {
                    (None, None) => boolean(false, cell.span),
                    (None, Some(_)) => int(0, cell.span),
                    (Some((tag, Ast { kind: ExprKind::Bool(has), .. })), Some(figure)) => {
                        doubtful.entry(name).or_insert((tag.span, figure));
                        int(i64::from(*has), tag.span)
                    }
                    (Some((_, value)), _) => {
                        self.prescan([value]);
                        let value = self.lower_expr(value, Expected::Any);
                        self.sum_pools(value)
                    }
                }
            });
            let values: Vec<_> = values.collect();
            let fields = names.iter().zip(&values);
            let fields = fields.map(|(&name, x)| FieldType { name: name.into(), ty: x.ty.clone() });
            let (fields, tags) = (fields.collect(), Some(spellings.clone()));
            let ty = Type::Record(RecordType { declared: None, fields, tags }.into());
            op(Op::MakeRecord, values, ty, cell.span)
        });
        let records = records.collect();
        for (name, (bare, figure)) in doubtful {
            let warning =
                Diagnostic::warning("bare-tag", format!("`{name}` is taken to be 1 here"))
                    .label(bare, "this has no figure")
                    .label(figure, "but this has");
            self.report(warning.help("Write its figure after it."));
        }
        records
    }

    fn tag_spelling(&self, tag: &Name) -> String {
        let text = self.sources.text(tag.span).replace("\"\"", "\"");
        let mut words = [split_tag(&text).0, &text].into_iter().map(Word::new);
        let word = words.find(|word| word.key == tag.text && word.spelling != word.key);
        word.map_or_else(|| tag.text.replace('_', " "), |word| word.spelling)
    }

    /// Two tags are meant to differ if a cell has both, or the rules name both.
    fn warn_of_near_tags(&mut self, tags: &[&Name], spellings: &[String], cells: &[&Cell]) {
        let (sources, mut named) = (self.sources, None);
        for (second, later) in tags.iter().enumerate().take(MAX_TAGS_COMPARED) {
            let is_near = |tag: &&Name| is_misspelling(&tag.text, &later.text);
            let Some(first) = tags[..second].iter().position(is_near) else { continue };
            let named: &FxHashSet<_> = named.get_or_insert_with(|| {
                let texts = self.scope().files.iter().map(|&file| &sources.file(file).text);
                texts.flat_map(|text| names_in_text(text)).collect()
            });
            let pair = [first, second].map(|at| &*tags[at].text);
            let has_both = |cell: &[(Name, Ast)]| {
                pair.iter().all(|tag| cell.iter().any(|(name, _)| name.text == *tag))
            };
            let (odd, usual) = match pair.map(|tag| named.contains(tag)) {
                [true, true] => continue,
                _ if cells.iter().filter_map(|cell| tags_of(cell)).any(has_both) => continue,
                [false, true] => (first, second),
                _ => (second, first),
            };
            let message =
                format!("`{}` and `{}` are different tags", spellings[odd], spellings[usual]);
            let warning = Diagnostic::warning("near-tag", message)
                .label(tags[odd].span, "this may be misspelt")
                .label(tags[usual].span, "it is nearly this")
                .note(format!(
                    "If they really differ, name both `{}` and `{}` in a rule or a comment.",
                    pair[0], pair[1]
                ));
            self.report(warning.help("Spell them alike."));
        }
    }

    /// The error for a house rule's cell that lists its tags as a spreadsheet would.
    fn listed_tags_error(&self, cell: &Cell, known: &[&str]) -> Option<Diagnostic> {
        let first = known.first()?;
        let entries = match &cell.read().kind {
            CellKind::Entries(entries) => match &entries[..] {
                [Ast { kind: ExprKind::List(items), .. }] => &items[..],
                entries => entries,
            },
            CellKind::NotAllowed => &[],
            _ => return None,
        };
        let mut fields = Vec::new();
        for entry in entries {
            for (tag, figure) in listed_tags(self.tag_text(entry)?) {
                let name = plain_name(tag)?;
                if name != "none" || known.contains(&"none") {
                    fields.push(format!("{name}: {}", figure.unwrap_or("yes")));
                }
            }
        }
        let write = |fields: &str| Fix::replace(cell.span, format!("({fields})"));
        let help = match fields.is_empty() {
            true => help!("For no tags at all, write {}.", write(&format!("{first}: no"))),
            false => help!("Write {}. The row then has no other tags.", write(&fields.join(", "))),
        };
        let message = "between `|` marks, tags are written as a record";
        Some(error("bad-cell", message, cell.span, "only a spreadsheet lists them so").help(help))
    }

    /// The text of a word, or of a name that holds no value, which may be meant as a tag.
    pub(super) fn tag_text<'t>(&self, written: &'t Ast) -> Option<&'t str> {
        match &written.kind {
            ExprKind::Word(word) => Some(&word.spelling),
            ExprKind::Name(name) if !self.is_value_in_scope(name, written.span) => Some(name),
            _ => None,
        }
    }
}

/// The tags that the text would have in a column of `Tags`, nearly enough for a help.
pub(super) fn listed_tags(text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    text.split([',', ';', '\n']).map(split_tag).filter(|tag| !to_identifier(tag.0).is_empty())
}

/// `Blast (3")` as `Blast` and `3`.
fn split_tag(text: &str) -> (&str, Option<&str>) {
    let (text, is_digit) = (text.trim(), |c: char| c.is_ascii_digit());
    let is_break = |c: char| c.is_whitespace() || "(:=".contains(c);
    let split = text.match_indices(is_break).find_map(|(at, mark)| {
        let rest = &text[at + mark.len()..];
        rest.strip_prefix(['-', '+', 'd', 'D']).unwrap_or(rest).starts_with(is_digit).then(|| {
            (text[..at].trim_end_matches(is_break), Some(rest.trim_end_matches(|c| !is_digit(c))))
        })
    });
    split.unwrap_or((text, None))
}

/// Whether two plain names differ only in their word breaks, or by one slip inside a long word.
///
/// Short words, first letters and figures often tell tags apart: `hunter` and `hunted`, `slayer` and
/// `flayer`, `level_ii` and `level_iii`.
fn is_misspelling(one: &str, other: &str) -> bool {
    let [short, long] = if one.len() < other.len() { [one, other] } else { [other, one] };
    if long.len() > 100
        || long.contains(|c: char| c.is_numeric())
        || short.get(..1) != long.get(..1)
    {
        return false;
    }
    let letters = |tag| str::chars(tag).filter(|&c| c != '_');
    let mut words = one.split('_').zip(other.split('_')).filter(|(a, b)| a != b);
    letters(one).eq(letters(other))
        || long.chars().count() >= 7
            && words.next().is_some_and(|(a, b)| {
                a.chars().next() == b.chars().next()
                    && a.chars().count().max(b.chars().count()) >= 5
            })
            && !short.contains(|c: char| c.is_numeric())
            && strsim::osa_distance(one, other) == 1
}

fn tags_of(cell: &Cell) -> Option<&[(Name, Ast)]> {
    if let ExprKind::Record(tags) = &single_entry(cell)?.kind { Some(tags) } else { None }
}
