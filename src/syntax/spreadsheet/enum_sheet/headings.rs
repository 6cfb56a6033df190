//! Names the columns of an enum's sheet, and matches them with the block after `from`.

use rustc_hash::FxHashMap;

use super::{EnumSheetRequest, spelling_of, word_cell};
use crate::source::english::join_list;
use crate::source::{Diagnostic, Fix, Span, help};
use crate::syntax::context::ParseContext;
use crate::syntax::spreadsheet::to_identifier;
use crate::syntax::tree::{Cell, CellKind, Expr, ExprKind, Field, Name, Word};
use crate::syntax::words::{is_name, plain_name, settle_keys, word_source};

/// Between the headings of columns that together name the rows.
pub const JOINER: &str = ", ";
/// How many headings a message lists.
const MAX_LISTED: usize = 30;

pub struct Heading {
    /// Its key is the column's name, which no other column has.
    pub word: Word,
    pub span: Span,
    /// Another heading that a rule could not tell from this one.
    pub twin: Option<Span>,
    pub declaration: Option<Field>,
}

impl Heading {
    pub fn to_cell(&self) -> Cell {
        if !is_name(&self.word.key) {
            return word_cell(self.word.clone(), self.span);
        }
        let name = Expr { kind: ExprKind::Name(self.word.key.clone()), span: self.span };
        Cell { kind: CellKind::Entries(vec![name]), span: self.span }
    }

    /// The heading over the names that these columns make.
    pub fn join<'h>(columns: impl Iterator<Item = &'h Self>) -> Option<Cell> {
        let columns: Vec<_> = columns.collect();
        let [first, _, ..] = columns[..] else { return Some(columns.first()?.to_cell()) };
        let join = |part: fn(&Word) -> &str| {
            columns.iter().map(|heading| part(&heading.word)).collect::<Vec<_>>().join(JOINER)
        };
        let word = Word { key: join(|word| &word.key), spelling: join(|word| &word.spelling) };
        Some(word_cell(word, first.span))
    }
}

pub fn read(
    context: &ParseContext,
    header: &[Span],
    request: &EnumSheetRequest,
) -> Option<Vec<Heading>> {
    let heading = |&span: &Span| {
        let text = Some(context.slice(span)).filter(|text| !text.is_empty());
        let mut word = spelling_of(text.unwrap_or(&request.vocabulary.item_name));
        if plain_name(&word.spelling).is_some() {
            word.key = request.vocabulary.resolve(&word.key);
        }
        Heading { word, span, twin: None, declaration: None }
    };
    let mut headings: Vec<_> = header.iter().map(heading).collect();
    separate(&mut headings);
    inherit_declarations(&mut headings, request);
    let mut seen = FxHashMap::default();
    let mut is_sound = true;
    for field in &request.source.columns {
        let Some(at) = find(context, &headings, &field.name) else {
            is_sound = false;
            continue;
        };
        if let Some(first) = seen.insert(at, field.name.span) {
            let message = format!("the column `{}` is given twice", field.name.text);
            let error = Diagnostic::error("duplicate-name", message)
                .label(field.name.span, "again here")
                .label(first, "first here");
            context.report(error.help("Give its type and its stand-in on one line."));
        }
        is_sound &= !field.is_error();
        headings[at].declaration = Some(field.clone());
    }
    is_sound.then_some(headings)
}

/// Gives each heading a key of its own. Those that are spelt alike are numbered from the second.
fn separate(headings: &mut [Heading]) {
    let words = headings.iter_mut().map(|heading| &mut heading.word);
    let mut words: Vec<_> = words.map(|word| (&mut word.key, Some(&*word.spelling))).collect();
    settle_keys(&mut words);
    let mut seen = FxHashMap::<String, (usize, usize)>::default();
    for at in 0..headings.len() {
        let (first, count) = seen.entry(headings[at].word.key.clone()).or_insert((at, 0));
        *count += 1;
        if *first != at {
            headings[*first].twin = Some(headings[at].span);
            headings[at].word.key = format!("{} ({count})", headings[at].word.spelling);
        }
    }
}

fn inherit_declarations(headings: &mut [Heading], request: &EnumSheetRequest) {
    let Some([header, rows @ ..]) = request.base else { return };
    for heading in headings {
        let position = header.cells.iter().position(|cell| key_of(cell) == Some(&heading.word.key));
        let column = rows.iter().find_map(|row| row.cells.get(position?)?.deferred_column());
        heading.declaration = column.and_then(|column| column.declaration.clone());
    }
}

/// The name or the key of the word in a heading or a name's cell.
pub fn key_of(cell: &Cell) -> Option<&str> {
    let CellKind::Entries(entries) = &cell.kind else { return None };
    match &entries.first()?.kind {
        ExprKind::Name(name) => Some(name),
        ExprKind::Word(word) => Some(&word.key),
        _ => None,
    }
}

/// The column that the rules call `name`, or else an error.
pub fn find(context: &ParseContext, headings: &[Heading], name: &Name) -> Option<usize> {
    let words = || headings.iter().map(|heading| &heading.word);
    let plain = to_identifier(&name.text);
    let found = words()
        .position(|word| word.key == name.text)
        .or_else(|| words().position(|word| word.spelling == name.text))
        .or_else(|| words().position(|word| word.key == plain));
    if found.is_none() {
        let message = format!("the spreadsheet has no column `{}`", name.text);
        let error =
            Diagnostic::error("unknown-field", message).label(name.span, "not one of its headings");
        let distance = |word: &&Word| strsim::osa_distance(&word.key, &plain);
        let near = words().min_by_key(distance).filter(|near| 3 * distance(near) <= plain.len());
        context.report(error.help(match near {
            Some(near) => {
                help!("Did you mean {}?", Fix::replace(name.span, word_source(&near.key)))
            }
            None => {
                let all = words().take(MAX_LISTED).map(|x| format!("`{}`", word_source(&x.key)));
                format!("It has {}.", join_list(all, "and")).into()
            }
        }));
    }
    found
}
