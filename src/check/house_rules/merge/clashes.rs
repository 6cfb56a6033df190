//! Reports the clashes that the file which combines some house rules leaves unsettled.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::pieces::{Conflict, Piece, fingerprint, pieces_of};
use crate::check::description::DeclarationKind;
use crate::check::house_rules::{Rulebook, RulebookEntry};
use crate::check::modules::ParsedModule;
use crate::check::rows::{cell_name, key_column, word_header, word_heading};
use crate::source::{Diagnostic, FileId, Sources, Span};
use crate::syntax::NormalisedText;
use crate::syntax::tree::{Definition, Expr};

pub const CLASH: &str = "house-rules-clash";

/// A piece of a definition that two house rules change differently.
#[derive(Clone, Debug)]
pub struct Clash {
    /// A position in the merged rulebook.
    pub(super) entry: usize,
    pub(super) conflict: Conflict,
}

/// The module that brings house rules together, and so has to settle their clashes.
#[derive(Clone, Copy)]
pub struct Combiner<'a> {
    pub module: &'a ParsedModule,
    pub sources: &'a Sources,
}

/// `rulebook` is `merged` with the combiner's own changes. A definition that still has a clash is
/// marked as broken in it, so that nothing else is reported of either version.
pub fn settle(
    clashes: &[Clash],
    merged: &Rulebook,
    rulebook: &mut Rulebook,
    combiner: Combiner,
) -> Vec<Diagnostic> {
    let Combiner { module, sources } = combiner;
    let is_own = |span: Span| sources.rule_file(span) == module.file;
    let (mut diagnostics, mut broken, mut pieces) = (Vec::new(), Vec::new(), FxHashMap::default());
    for Clash { entry: at, conflict } in clashes {
        let (Some(before), Some(after)) = (merged.entries.get(*at), rulebook.entries.get(*at))
        else {
            continue;
        };
        let pieces = pieces.entry(at).or_insert_with(|| pieces_of(&after.definition, sources));
        let is_settled = match &conflict.piece {
            _ if is_own(after.name.span) => true,
            Piece::Definition | Piece::Order => false,
            piece => pieces.get(piece).is_none_or(|&(_, span)| is_own(span)),
        };
        let name = &before.name.text;
        let help = if !is_settled {
            combiner.help(&settlement(before, &conflict.piece))
        } else if reads_base(module, name, sources) {
            format!("This leaves `base.{name}` with no one meaning, so write it out in full.")
        } else {
            continue;
        };
        let subject = describe(&conflict.piece, name);
        diagnostics.push(combiner.error(&subject, conflict.places.clone()).help(help));
        broken.push(*at);
    }
    for at in broken {
        Arc::make_mut(&mut rulebook.entries[at]).definition = Definition::Error;
        // Its words go with it, and may have been in a spreadsheet.
        rulebook.is_base_missing = true;
    }
    diagnostics
}

/// `scripts` are those of the files beneath the combiner, less any that a later one replaces.
pub fn script_clash(scripts: &[&[Expr]], combiner: Combiner) -> Option<Diagnostic> {
    let text = |script: &[Expr]| -> Vec<_> {
        script.iter().map(|statement| fingerprint(statement.span, combiner.sources)).collect()
    };
    let (first, rest) = scripts.split_first()?;
    let second = rest.iter().find(|script| text(script) != text(first))?;
    let places = [first, second].map(|script| (script[0].span, "this starts one".into()));
    Some(combiner.error("the script", places).help(combiner.help("write a script")))
}

impl Combiner<'_> {
    /// `subject` is what the two places disagree on.
    pub fn error(self, subject: &str, mut places: [(Span, String); 2]) -> Diagnostic {
        let file = |(span, _): &(Span, String)| self.file_name(self.sources.rule_file(*span));
        places.sort_by_cached_key(file);
        let [first, second] = places.each_ref().map(file);
        let message = format!("`{first}` and `{second}` clash over {subject}");
        let line = self.module.extends_line().map(|line| (line, "combined here".into()));
        let labels = line.into_iter().chain(places);
        labels.fold(Diagnostic::error(CLASH, message), |all, (span, text)| all.label(span, text))
    }

    /// `advice` says what to write.
    pub fn help(self, advice: &str) -> String {
        format!("Settle it {}: {advice}.", self.place())
    }

    fn place(self) -> String {
        match self.module.extends_line() {
            Some(_) => format!("in `{}`", self.file_name(self.module.file)),
            None => "in a new file that extends them both".into(),
        }
    }

    fn file_name(self, file: FileId) -> String {
        self.sources.file(file).name.clone()
    }
}

/// Whether the module's own text has `base.NAME`.
fn reads_base(module: &ParsedModule, name: &str, sources: &Sources) -> bool {
    let wanted = NormalisedText::new(&format!("base.{name}")).tokens;
    let text = NormalisedText::new(&sources.file(module.file).text);
    text.tokens.windows(wanted.len()).any(|tokens| tokens == wanted)
}

fn describe(piece: &Piece, name: &str) -> String {
    match piece {
        Piece::Definition | Piece::OtherLine(..) => format!("`{name}`"),
        Piece::Order => format!("the order of the lines in `{name}`"),
        Piece::Line(label) => format!("the line \"{label}\" of `{name}`"),
        Piece::FieldType(field) => format!("the type of `{name}.{field}`"),
        Piece::FieldDefault(field) => format!("the default of `{name}.{field}`"),
        Piece::Rungs(word) => format!("the rungs for `{word}` in `{name}`"),
        Piece::Cell { word, column } => format!("the `{column}` of `{word}` in `{name}`"),
    }
}

/// What to write to settle a piece.
fn settlement(entry: &RulebookEntry, piece: &Piece) -> String {
    let RulebookEntry { name, definition, branches, previous, .. } = entry;
    let words = word_heading(definition).unwrap_or_default();
    let keys = word_header(definition)
        .and_then(|row| cell_name(row.cells.get(key_column(definition, row)?)?))
        .unwrap_or_default();
    let amend = |change: String| format!("write `amend {} {{ {change} }}`", name.text);
    let amend_rows = |header: String, row: String| {
        format!("in `amend {} {{ … }}`, put the row `{row}` under the header `{header}`", name.text)
    };
    match piece {
        Piece::Line(label) => amend(format!("change \"{label}\" to …")) + ", or drop the line",
        Piece::FieldType(field) => amend(format!("{field}: …")),
        Piece::FieldDefault(field) => amend(format!("{field} = …")),
        Piece::Rungs(word) => {
            amend_rows(format!("| {keys} | {words} |"), format!("| … | {word} |"))
        }
        Piece::Cell { word, column } => {
            amend_rows(format!("| {words} | {column} |"), format!("| {word} | … |"))
        }
        Piece::Definition | Piece::Order | Piece::OtherLine(..) => {
            let keyword =
                DeclarationKind::of(&branches[0].definition).map_or("rule", |x| x.keyword());
            let rename = if previous.is_none() { ". Or rename one of the two" } else { "" };
            format!("give it whole, with `override {keyword} {} …`{rename}", name.text)
        }
    }
}
