//! Merges the versions of one definition.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::pieces::{Conflict, Fingerprint, Piece, ThreeWayMerge, cell_fingerprint, fingerprint};
use super::{MergeContext, fields, lines, tables, words};
use crate::check::house_rules::RulebookEntry;
use crate::check::rows::word_rows;
use crate::source::{FileId, Sources, Span};
use crate::syntax::tree::{Definition, Note, RowSource};

pub fn merge(
    all: &[&Arc<RulebookEntry>],
    context: &MergeContext,
) -> (Arc<RulebookEntry>, Vec<Conflict>) {
    let branches = newest(all);
    if let [only] = branches[..] {
        return (only.clone(), Vec::new());
    }
    let common = common_version(&branches);
    let mut merged = joint_history(&branches, context);
    merged.previous = common.cloned();
    merged.branches = branches.iter().map(|&branch| branch.clone()).collect();
    if branches.iter().any(|branch| is_broken(&branch.definition)) {
        merged.definition = Definition::Error;
        return (Arc::new(merged), Vec::new());
    }
    if let Some(conflict) = definition_conflict(&branches, context) {
        // An override that settles it then has to fit the common version, and neither branch's.
        merged.definition = common.map_or(Definition::Error, |old| old.definition.clone());
        return (Arc::new(merged), vec![conflict]);
    }
    let mut merge = ThreeWayMerge::new(&branches, context.sources);
    match &mut merged.definition {
        Definition::Record(all) => *all = fields::merge(&mut merge),
        Definition::Modifiers { lines: all, .. } => *all = lines::merge(&mut merge),
        Definition::Words(_) | Definition::Enum(_) | Definition::Ladder { .. } => {
            merged.definition = words::merge(&mut merge).unwrap_or(Definition::Error)
        }
        Definition::Table { params, rows, .. } => {
            tables::replace_repeats(params, rows, &mut merged.amendment_rows, context);
            // An amendment may have taken the implicit `shift` away.
            let each = branches.iter().filter_map(|branch| branch.definition.parameters());
            params.truncate(each.map(<[_]>::len).min().unwrap_or(params.len()));
        }
        _ => {}
    }
    merged.contested = merge.conflicts.iter().map(|conflict| conflict.piece.clone()).collect();
    (Arc::new(merged), merge.conflicts)
}

/// The versions that no other builds on.
fn newest<'a>(all: &[&'a Arc<RulebookEntry>]) -> Vec<&'a Arc<RulebookEntry>> {
    let mut newest: Vec<&Arc<RulebookEntry>> = Vec::new();
    for &version in all {
        if !newest.iter().any(|other| version.is_from(|file| other.files.contains(file))) {
            newest.retain(|other| !other.is_from(|file| version.files.contains(file)));
            newest.push(version);
        }
    }
    newest
}

/// The newest version that all of these build on.
pub fn common_version<'a>(versions: &[&'a Arc<RulebookEntry>]) -> Option<&'a Arc<RulebookEntry>> {
    let is_shared = |file: &FileId| versions.iter().all(|version| version.files.contains(file));
    let earlier = versions.iter().flat_map(|version| version.earlier_versions());
    earlier.filter(|old| old.is_from(is_shared)).max_by_key(|old| old.files.len())
}

/// The version in which it was declared or last overridden.
pub fn declaration(version: &RulebookEntry) -> &RulebookEntry {
    let earlier = version.earlier_versions().into_iter().map(|old| &**old);
    let same = earlier.filter(|old| old.name.span == version.name.span);
    same.min_by_key(|old| old.files.len()).unwrap_or(version)
}

/// Whether it has a mistake, already reported, that leaves its pieces unknown.
fn is_broken(definition: &Definition) -> bool {
    match definition {
        Definition::Enum(_) | Definition::Ladder { .. } => {
            word_rows(definition).is_none_or(|rows| {
                rows.iter()
                    .any(|row| row.cells.is_empty() || row.cells.len() != rows[0].cells.len())
            })
        }
        other => matches!(other, Definition::Error),
    }
}

/// The first branch, with the files, amendments and notes of them all.
fn joint_history(branches: &[&Arc<RulebookEntry>], context: &MergeContext) -> RulebookEntry {
    let file_of = |span: Span| context.sources.rule_file(span);
    let rank = |file: FileId| context.ranks.get(&file);
    let header = |rows: &RowSource| match rows {
        RowSource::Inline(rows) => rows[0].span,
        RowSource::Spreadsheet(source) => source.span,
    };
    let mut merged = RulebookEntry {
        files: union(branches, |x| &x.files, |&file| file),
        spans: union(branches, |x| &x.spans, |&span| span),
        amendment_rows: union(branches, |x| &x.amendment_rows, header),
        notes: union(branches, |x| &x.notes, |note| note.span),
        dropped: union(branches, |x| &x.dropped, |label| label.span),
        is_house_rule: true,
        is_helper: branches.iter().any(|branch| branch.is_helper),
        ..RulebookEntry::clone(branches[0])
    };
    merged.files.sort_by_cached_key(|&file| rank(file));
    merged.spans[1..].sort_by_cached_key(|span| rank(span.file));
    merged.amendment_rows.sort_by_cached_key(|rows| rank(file_of(header(rows))));
    let has_replaced = |branch: &RulebookEntry, note: &Note| {
        branch.files.contains(&note.span.file)
            && branch.notes.iter().all(|kept| kept.span != note.span)
    };
    merged.notes.retain(|note| !branches.iter().any(|branch| has_replaced(branch, note)));
    merged
}

fn union<T: Clone, K: Eq + std::hash::Hash>(
    branches: &[&Arc<RulebookEntry>],
    items: impl Fn(&RulebookEntry) -> &Vec<T>,
    key: impl Fn(&T) -> K,
) -> Vec<T> {
    let mut seen = FxHashSet::default();
    let all = branches.iter().flat_map(|branch| items(branch));
    all.filter(|item| seen.insert(key(item))).cloned().collect()
}

/// Finds two branches that do not start from the same declaration, or from two that say the same.
fn definition_conflict(
    branches: &[&Arc<RulebookEntry>],
    context: &MergeContext,
) -> Option<Conflict> {
    let first = branches[0];
    let meaning = |version: &RulebookEntry| {
        let declared = declaration(version);
        let text = declaration_fingerprint(declared, context.sources);
        // `base` means something else in a file that extends something else.
        let reads_base = text.iter().any(|token| token == "base");
        (text, reads_base.then(|| declared.files.last().map(|file| &context.modules[file].beneath)))
    };
    let differs =
        |x: &&&Arc<RulebookEntry>| x.name.span != first.name.span && meaning(x) != meaning(first);
    let second = branches.iter().find(differs)?;
    let places = [(first, *second), (*second, first)].map(|(own, other)| {
        let is_own = |span: &&Span| !other.files.contains(&span.file);
        let (span, verb) = match own.spans.iter().find(is_own) {
            Some(&amendment) if amendment != own.spans[0] => (amendment, "amends"),
            _ if declaration(own).previous.is_some() => (own.name.span, "overrides"),
            _ => (own.name.span, "declares"),
        };
        (span, format!("this {verb} it"))
    });
    Some(Conflict { piece: Piece::Definition, places })
}

/// Its text, and what it takes from elsewhere: inherited defaults, and a spreadsheet's cells.
fn declaration_fingerprint(declared: &RulebookEntry, sources: &Sources) -> Fingerprint {
    let mut all = fingerprint(declared.spans[0], sources);
    let parameters = declared.definition.parameters().unwrap_or_default().iter();
    let defaults = parameters.filter_map(|parameter| parameter.default.as_ref());
    all.extend(defaults.flat_map(|default| fingerprint(default.span, sources)));
    let rows = match &declared.definition {
        Definition::Table { rows: RowSource::Inline(rows), .. } => &rows[..],
        other => word_rows(other).unwrap_or_default(),
    };
    let cells = rows.iter().flat_map(|row| &row.cells);
    all.extend(cells.flat_map(|cell| cell_fingerprint(cell, sources)));
    all
}
