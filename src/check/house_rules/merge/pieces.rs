//! The pieces of a definition that house rules change one by one, and the choice among their values.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::versions::{common_version, declaration};
use super::{fields, lines, words};
use crate::check::house_rules::RulebookEntry;
use crate::check::messages::quote;
use crate::check::rows::cell_name;
use crate::source::{FileId, Sources, Span};
use crate::syntax::NormalisedText;
use crate::syntax::tree::{Cell, Definition};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    /// All of it.
    Definition,
    /// The order of a modifier list's lines.
    Order,
    /// By its label.
    Line(String),
    /// A cap, or a line with a mistake: by its text, and how many like it come before.
    OtherLine(Fingerprint, usize),
    /// By the field's name.
    FieldType(String),
    FieldDefault(String),
    /// The numbers that give a ladder's word.
    Rungs(String),
    Cell {
        word: String,
        column: String,
    },
}

/// Tokens, which are equal for two texts that differ only in layout.
pub type Fingerprint = Vec<String>;

/// Each piece's value, and where that is written.
pub type Pieces = FxHashMap<Piece, (Fingerprint, Span)>;

/// A piece that two branches disagree on, with a label for each.
#[derive(Clone, Debug)]
pub struct Conflict {
    pub piece: Piece,
    pub places: [(Span, String); 2],
}

pub fn fingerprint(span: Span, sources: &Sources) -> Fingerprint {
    NormalisedText::new(sources.text(span)).tokens
}

/// It leaves a spreadsheet's column unparsed.
pub fn cell_fingerprint(cell: &Cell, sources: &Sources) -> Fingerprint {
    let text = sources.text(cell.span).trim();
    let name = || cell.deferred_column().is_none().then(|| cell_name(cell)).flatten();
    match name() {
        Some(name) => vec![name.into()],
        // In a spreadsheet these are text, and the lexer would drop them.
        None if text.contains(['#', ',', ';']) && sources.is_in_spreadsheet(cell.span) => {
            vec![text.into()]
        }
        None => fingerprint(cell.span, sources),
    }
}

pub fn pieces_of(definition: &Definition, sources: &Sources) -> Pieces {
    match definition {
        Definition::Record(all) => fields::pieces(all, sources),
        Definition::Modifiers { lines: all, .. } => lines::pieces(all, sources),
        other => words::pieces(other, sources),
    }
}

/// Versions of one definition, none of which builds on another.
pub struct ThreeWayMerge<'a> {
    pub branches: &'a [&'a Arc<RulebookEntry>],
    /// Those of each branch.
    pub pieces: Vec<Pieces>,
    pub sources: &'a Sources,
    pub conflicts: Vec<Conflict>,
    /// For a pair of branches, a position in `common_pieces`.
    common: FxHashMap<[usize; 2], usize>,
    common_pieces: Vec<(&'a RulebookEntry, Pieces)>,
}

impl<'a> ThreeWayMerge<'a> {
    pub fn new(branches: &'a [&'a Arc<RulebookEntry>], sources: &'a Sources) -> Self {
        let pieces = branches.iter().map(|x| pieces_of(&x.definition, sources)).collect();
        let (conflicts, common, common_pieces) = Default::default();
        Self { branches, pieces, sources, conflicts, common, common_pieces }
    }

    pub fn value(&self, branch: usize, piece: &Piece) -> Option<&Fingerprint> {
        self.pieces[branch].get(piece).map(|(value, _)| value)
    }

    /// Whether every branch has the same value.
    pub fn is_agreed(&self, piece: &Piece) -> bool {
        (1..self.branches.len()).all(|at| self.value(at, piece) == self.value(0, piece))
    }

    /// The branches whose value the piece takes; none if it is dropped, or no branch has it. After a
    /// conflict, which it records, they are those with the first value, for a change to replace.
    pub fn choose(&mut self, piece: &Piece) -> Vec<usize> {
        let all = 0..self.branches.len();
        let mut live: Vec<_> = all.clone().collect();
        if !self.is_agreed(piece) {
            live.retain(|&own| !all.clone().any(|other| self.gives_way(piece, own, other)));
        }
        if live.is_empty() {
            live.extend(all);
        }
        let kept = live.iter().copied().find(|&at| self.value(at, piece).is_some());
        let Some(first) = kept else { return Vec::new() };
        let (agree, differ): (Vec<_>, Vec<_>) =
            live.iter().partition(|&&at| self.value(at, piece) == self.value(first, piece));
        if let Some(&second) = differ.first() {
            self.add_conflict(piece, [first, second]);
        }
        agree
    }

    pub fn add_conflict(&mut self, piece: &Piece, branches: [usize; 2]) {
        let places = branches.map(|at| match self.pieces[at].get(piece) {
            Some(&(_, span)) if matches!(piece, Piece::Line(_)) => (span, "this sets it".into()),
            Some(&(_, span)) => (span, format!("this makes it `{}`", quote(self.sources, span))),
            None => {
                let RulebookEntry { dropped, name, .. } = &**self.branches[at];
                let label = dropped.iter().rfind(|label| *piece == Piece::Line(label.text.clone()));
                (label.unwrap_or(name).span, "this drops it".into())
            }
        });
        self.conflicts.push(Conflict { piece: piece.clone(), places });
    }

    /// Whether `other` has changed the piece since their common version, and `own` has not.
    fn gives_way(&mut self, piece: &Piece, own: usize, other: usize) -> bool {
        if self.value(own, piece) == self.value(other, piece) {
            return false;
        }
        let common = self.common_position([own.min(other), own.max(other)]);
        let (version, pieces) = &self.common_pieces[common];
        let is_unchanged = !version.contested.contains(piece)
            && pieces.get(piece).map(|(value, _)| value) == self.value(own, piece);
        let is_shared =
            |file: &FileId| [own, other].iter().all(|&at| self.branches[at].files.contains(file));
        if self.branches[own].files.iter().all(|x| !is_shared(x) || version.files.contains(x)) {
            return is_unchanged;
        }
        // They share house rules that no version combines, so go by who wrote each value.
        let is_inherited =
            |at: usize| Some(is_shared(&self.sources.rule_file(self.pieces[at].get(piece)?.1)));
        match [own, other].map(is_inherited) {
            [Some(false), _] => false,
            [Some(true), Some(false)] => true,
            _ => is_unchanged,
        }
    }

    fn common_position(&mut self, pair: [usize; 2]) -> usize {
        if let Some(&known) = self.common.get(&pair) {
            return known;
        }
        let versions = pair.map(|at| self.branches[at]);
        // Two files that declare it alike have that declaration in common.
        let shared = common_version(&versions)
            .filter(|old| versions.iter().any(|version| version.name.span == old.name.span));
        let version = shared.map_or_else(|| declaration(versions[0]), |old| &**old);
        let known = self.common_pieces.iter().position(|(old, _)| std::ptr::eq(*old, version));
        let position = known.unwrap_or_else(|| {
            self.common_pieces.push((version, pieces_of(&version.definition, self.sources)));
            self.common_pieces.len() - 1
        });
        self.common.insert(pair, position);
        position
    }
}
