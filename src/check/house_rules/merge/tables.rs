//! Lets a table's cell that a house rule only repeats give way to another's change.
//!
//! A row has to give every result, and a grid's row is easiest copied whole. Where two house rules
//! have the same keys, a repeated cell is replaced by the changed one, and so their rows agree.
//!
//! Invariant: a cell is replaced only if the text alone proves that it changed nothing. Any other
//! overlap is left for the checker to report.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::MergeContext;
use super::pieces::{Fingerprint, cell_fingerprint, fingerprint};
use crate::check::ast_queries::{key_of, leading_name, name_of};
use crate::check::rows::{cell_name, single_entry};
use crate::source::{FileId, Sources, Span};
use crate::syntax::tree::{Cell, CellKind, Expr, ExprKind, Field, RowSource, UnaryOperator};

/// A result's cell, with what leads to it.
struct ResultCell<'a> {
    /// By heading.
    keys: BTreeMap<Fingerprint, &'a Cell>,
    /// Its heading, if the table has several columns of results.
    column: Option<&'a str>,
    cell: &'a Cell,
    /// Its amendment, row and column; `None` among the table's own rows.
    place: Option<[usize; 3]>,
    file: FileId,
}

pub fn replace_repeats(
    params: &[Field],
    rows: &RowSource,
    amendments: &mut [RowSource],
    context: &MergeContext,
) {
    let sources = context.sources;
    let groups = amendments.iter().enumerate().rev().map(|(at, rows)| (rows, Some(at)));
    let groups = groups.chain([(rows, None)]).map(|(rows, at)| cells_of(params, rows, at, sources));
    let Some(all) = groups.collect::<Option<Vec<_>>>() else { return };
    // In the order that they are tried.
    let all: Vec<_> = all.iter().flatten().collect();
    let text = |cell: &Cell| cell_fingerprint(cell, sources);
    let mut by_keys = FxHashMap::<_, Vec<_>>::default();
    for &result in all.iter().filter(|result| result.place.is_some()) {
        let keys: Vec<_> = result.keys.iter().map(|(heading, key)| (heading, text(key))).collect();
        by_keys.entry((keys, result.column)).or_default().push(result);
    }
    let sees = |file: FileId, other| context.modules[&file].rulebook.files.contains(&other);
    let is_word = |name: &str| {
        params.iter().all(|param| param.name.text != name) && !context.constants.contains(name)
    };
    let repeats = |own: &ResultCell, rival: &ResultCell| {
        let is_shared = |old: &ResultCell| sees(own.file, old.file) && sees(rival.file, old.file);
        let is_apart = |old: &ResultCell| {
            let mut keys = old.keys.iter().filter_map(|(at, key)| Some((key, own.keys.get(at)?)));
            old.column != own.column || keys.any(|(x, y)| are_disjoint(x, y, &is_word))
        };
        let covers = |(heading, key): (&Fingerprint, &&Cell)| {
            single_entry(key).is_some_and(|entry| matches!(entry.kind, ExprKind::Wildcard))
                || own.keys.get(heading).is_some_and(|own| text(own) == text(key))
        };
        let mut beneath =
            all.iter().filter(|old| (old.place.is_none() || is_shared(old)) && !is_apart(old));
        let Some(first) = beneath.next() else { return false };
        // To repeat one side of a clash is to settle it.
        let clashes = |old: &&ResultCell| {
            old.place.is_some() && !sees(first.file, old.file) && text(old.cell) != text(first.cell)
        };
        first.keys.iter().all(covers) && text(first.cell) == text(own.cell) && !beneath.any(clashes)
    };
    let mut replacements = Vec::new();
    for alike in by_keys.values() {
        let mut live: Vec<&ResultCell> = Vec::new();
        for &result in alike {
            if live.iter().all(|newer| !sees(newer.file, result.file)) {
                live.push(result);
            }
        }
        for own in &live {
            let rival = live.iter().find(|x| text(x.cell) != text(own.cell) && repeats(own, x));
            replacements.extend(own.place.zip(rival.map(|rival| rival.cell.clone())));
        }
    }
    for ([amendment, row, column], cell) in replacements {
        if let RowSource::Inline(rows) = &mut amendments[amendment] {
            rows[row].cells[column] = cell;
        }
    }
}

/// `None` if the rows have a mistake.
fn cells_of<'a>(
    params: &[Field],
    rows: &'a RowSource,
    amendment: Option<usize>,
    sources: &Sources,
) -> Option<Vec<ResultCell<'a>>> {
    let RowSource::Inline(rows) = rows else { return None };
    let is_key = |heading: &&Expr| {
        let start = leading_name(heading);
        params.iter().any(|param| Some(&*param.name.text) == start)
    };
    // A spreadsheet's heading may have been read as a name that it does not spell.
    let key_name = |heading: &Expr| match name_of(heading) {
        Some(name) => vec![name.into()],
        None => fingerprint(heading.span, sources),
    };
    let (mut keys, mut across, mut results) = (Vec::new(), None, Vec::new());
    for (at, heading) in rows[0].cells.iter().enumerate() {
        match (&heading.kind, single_entry(heading).filter(is_key)) {
            (CellKind::Corner(down, column_key), _) => {
                keys.push((key_name(down), at));
                across = Some(key_name(column_key));
            }
            (_, Some(key)) if across.is_none() => keys.push((key_name(key), at)),
            _ => results.push((heading, at)),
        }
    }
    let file = |span: Span| sources.rule_file(span);
    let mut all = Vec::new();
    for (number, row) in rows.iter().enumerate().skip(1) {
        for &(heading, at) in &results {
            let given = keys.iter().map(|(name, at)| Some((name.clone(), row.cells.get(*at)?)));
            let column_key = across.clone().map(|name| Some((name, heading)));
            all.push(ResultCell {
                keys: given.chain(column_key).collect::<Option<_>>()?,
                column: cell_name(heading).filter(|_| across.is_none() && results.len() > 1),
                cell: row.cells.get(at)?,
                place: amendment.map(|amendment| [amendment, number, at]),
                file: file(row.span),
            });
        }
    }
    Some(all)
}

/// Whether no value can match both keys.
fn are_disjoint(first: &Cell, second: &Cell, is_word: &impl Fn(&str) -> bool) -> bool {
    let differ = |x: &Expr, y: &Expr| match (key_of(x).zip(key_of(y)), &x.kind, &y.kind) {
        (Some((x, y)), ..) => x != y && is_word(x) && is_word(y),
        (_, ExprKind::Bool(x), ExprKind::Bool(y)) => x != y,
        _ => interval(x)
            .zip(interval(y))
            .is_some_and(|(x, y)| x.end() < y.start() || y.end() < x.start()),
    };
    match (&first.read().kind, &second.read().kind) {
        (CellKind::Odds(x), CellKind::Odds(y)) => x.rank() != y.rank(),
        (CellKind::Entries(xs), CellKind::Entries(ys)) => {
            xs.iter().all(|x| ys.iter().all(|y| differ(x, y)))
        }
        _ => false,
    }
}

fn interval(key: &Expr) -> Option<RangeInclusive<i64>> {
    let end = |end: &Option<Box<Expr>>, open| end.as_deref().map_or(Some(open), literal);
    Some(match &key.kind {
        ExprKind::Range(low, high) => end(low, i64::MIN)?..=end(high, i64::MAX)?,
        ExprKind::OrMore(low) => literal(low)?..=i64::MAX,
        _ => literal(key)?..=literal(key)?,
    })
}

fn literal(number: &Expr) -> Option<i64> {
    match &number.kind {
        ExprKind::Int(value) => Some(*value),
        ExprKind::Unary(UnaryOperator::Minus, size) => literal(size)?.checked_neg(),
        _ => None,
    }
}
