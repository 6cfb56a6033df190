//! Marks and summarises the differences between a house rule's sheet and its base's.
//!
//! The rendered text is compared, so a changed constant shows wherever its value is printed.

use rustc_hash::FxHashMap;
use similar::DiffTag;

use super::credits::Credits;
use super::{
    BlockOrigin, ChangeMark, ProcedureStep, SheetBlock, SheetCell, SheetRow, SheetSection,
    SheetTable, TableLayout,
};
use crate::source::edit_script;
use crate::source::english::join_list;

/// Longer lists are not aligned, since Myers' diff is quadratic in the worst case.
const MAX_ALIGNED: usize = 5_000;
const MAX_SUMMARY_ITEMS: usize = 6;

/// How a block differs from the base's.
pub struct BlockChanges {
    pub id: String,
    pub title: String,
    /// A phrase for each change.
    pub summary: Vec<String>,
}

/// Marks the differences, and lists them for each block that has any.
pub fn compare(after: &mut [SheetSection], before: Vec<SheetSection>) -> Vec<BlockChanges> {
    let before = before.into_iter().flat_map(|section| section.blocks);
    let mut before: FxHashMap<_, _> = before.map(|block| (block.id.clone(), block)).collect();
    let mut changes = Vec::new();
    for block in after.iter_mut().flat_map(|section| &mut section.blocks) {
        let is_aggregate = block.origin == BlockOrigin::Aggregate;
        let summary = match before.remove(&block.id).or(is_aggregate.then(Default::default)) {
            Some(old) => compare_blocks(block, old),
            None if block.origin == BlockOrigin::Game => Vec::new(),
            None => {
                block.mark = ChangeMark::Added;
                vec!["new".into()]
            }
        };
        let (id, title) = (block.id.clone(), block.title.clone());
        changes.extend((!summary.is_empty()).then_some(BlockChanges { id, title, summary }));
    }
    changes
}

impl BlockChanges {
    /// The changes on one line, each with the files that make it if there are credits.
    pub fn summarise(&self, credits: &Credits) -> String {
        let credit = |text: String, change| match credits.files(self, change) {
            Some(files) => format!("{text}, by {files}"),
            None => text,
        };
        let count = self.summary.len();
        let shown = if count > MAX_SUMMARY_ITEMS { MAX_SUMMARY_ITEMS - 1 } else { count };
        let listed =
            self.summary[..shown].iter().map(|change| credit(change.clone(), Some(change)));
        let rest = (shown < count).then(|| credit(format!("and {} more", count - shown), None));
        listed.chain(rest).collect::<Vec<_>>().join("; ")
    }
}

fn compare_blocks(block: &mut SheetBlock, old: SheetBlock) -> Vec<String> {
    let mut summary = Vec::new();
    match &block.builds_on {
        // Nothing is dropped: the old lines are in the earlier version's block, and still apply.
        Some(earlier) => summary.push(format!("now builds on {earlier}")),
        None => {
            compare_bodies(block, old.tables, old.steps, &mut summary);
            if compare_steps(&mut block.forbidden, old.forbidden) {
                summary.push("what it does not allow has changed".into());
            }
        }
    }
    for (start, now) in &block.fine_print {
        let was = old.fine_print.iter().find(|(other, was)| other == start && was != now);
        if let Some((_, was)) = was {
            block.remarks.push(format!("{start} {now} (was {was})."));
            summary.push(format!("{start} {now} (was {was})"));
        }
    }
    if summary.is_empty() && block.origin == BlockOrigin::HouseRule {
        let text =
            if block.doc == old.doc { "rewritten, in the same words" } else { "described anew" };
        summary.push(text.into());
    }
    if !summary.is_empty() {
        block.mark = ChangeMark::Changed(String::new());
    }
    summary
}

fn compare_bodies(
    block: &mut SheetBlock,
    mut tables: Vec<SheetTable>,
    steps: Vec<ProcedureStep>,
    summary: &mut Vec<String>,
) {
    // A table's own rows come after any exceptions.
    for table in block.tables.iter_mut().rev() {
        let blank = || SheetTable { rows: Vec::new(), ..table.clone() };
        let before = tables.pop().unwrap_or_else(blank);
        compare_tables(table, before, summary);
    }
    for mut table in tables {
        table.rows = table.rows.into_iter().map(mark_dropped).collect();
        block.tables.push(table);
        summary.push("its table is dropped".into());
    }
    if compare_steps(&mut block.steps, steps) {
        let what =
            if block.is_unordered { "the list has changed" } else { "its steps have changed" };
        summary.push(what.into());
    }
}

fn compare_tables(table: &mut SheetTable, old: SheetTable, summary: &mut Vec<String>) {
    let same = |(position, heading): (usize, &SheetCell)| {
        let is_same = |at: &usize| {
            old.header[*at].text == heading.text
                && (*at < old.key_count) == (position < table.key_count)
        };
        (0..old.header.len())
            .find(is_same)
            .filter(|_| position < table.key_count || old.column_variable == table.column_variable)
    };
    let columns: Vec<_> = table.header.iter().enumerate().map(same).collect();
    let lost: Vec<_> = (0..old.header.len()).filter(|at| !columns.contains(&Some(*at))).collect();
    summary.extend(lost.iter().map(|&at| format!("drops the column {}", old.header[at].text)));
    for (heading, _) in table.header.iter_mut().zip(&columns).filter(|(_, old)| old.is_none()) {
        heading.mark = ChangeMark::Added;
        summary.push(format!("adds the column {}", heading.text));
    }
    let rows = std::mem::take(&mut table.rows);
    for pair in align(old.rows, rows, |row| &row.id, false) {
        let row = match pair {
            (Some(old), Some(mut row)) => {
                for (position, column) in columns.iter().enumerate() {
                    let was = column.map(|at| old.cells[at].full_text());
                    let now = row.cells[position].full_text();
                    let is_reworded = |was: &str| is_wildcard(was) && is_wildcard(&now);
                    let is_key = position < table.key_count;
                    row.cells[position].mark = match was {
                        Some(was) if was != now && !(is_key && is_reworded(&was)) => {
                            let name = cell_name(table, &row, position);
                            summary.push(format!("{name} is now {now} (was {was})"));
                            ChangeMark::Changed(was)
                        }
                        None if !is_key => ChangeMark::Added,
                        _ => ChangeMark::Unchanged,
                    };
                }
                row
            }
            (None, Some(row)) => {
                summary.push(format!("adds {}", describe_row(table, &row)));
                SheetRow { mark: ChangeMark::Added, ..row }
            }
            (Some(mut old), _) => {
                let cell =
                    |at: &Option<usize>| at.map(|at| old.cells[at].clone()).unwrap_or_default();
                old.cells = columns.iter().map(cell).collect();
                summary.push(format!("drops {}", describe_row(table, &old)));
                mark_dropped(old)
            }
            (None, None) => continue,
        };
        table.rows.push(row);
    }
}

/// The text of a `_` depends on the other rows, so a new row can reword it without changing it.
fn is_wildcard(key: &str) -> bool {
    matches!(key, "" | "Any" | "Any other" | "Any other case")
}

fn mark_dropped(row: SheetRow) -> SheetRow {
    SheetRow { mark: ChangeMark::Dropped, notes: Vec::new(), doc: String::new(), ..row }
}

/// "Militia", or with several keys "the row where Troop is Militia and Cover is Fort".
fn row_name(table: &SheetTable, row: &SheetRow) -> String {
    let keys = table.header.iter().zip(&row.cells).take(table.key_count);
    let named = keys.filter(|(_, key)| !is_wildcard(&key.text));
    let named: Vec<_> = named.map(|(x, key)| format!("{} is {}", x.text, key.text)).collect();
    match table.key_count {
        0 | 1 => row.cells[0].text.clone(),
        _ if named.is_empty() => "any other case".into(),
        _ => format!("the row where {}", join_list(named, "and")),
    }
}

fn cell_name(table: &SheetTable, row: &SheetRow, column: usize) -> String {
    let is_id = column < table.key_count && row.cells.iter().any(|cell| cell.text == row.id);
    let (name, heading) = (row_name(table, row), &table.header[column].text);
    match (table.layout, &table.column_variable) {
        (TableLayout::Pairs | TableLayout::Traits, _) => name,
        _ if is_id => row.id.clone(),
        (_, Some(across)) if column >= table.key_count => {
            format!("{name} under {across} {heading}")
        }
        _ => format!("{heading} for {name}"),
    }
}

fn describe_row(table: &SheetTable, row: &SheetRow) -> String {
    let changes = row.cells.iter().zip(&table.header).filter_map(|(cell, heading)| {
        let ChangeMark::Changed(was) = &cell.mark else { return None };
        Some(format!("{}: {}, was {was}", heading.text, cell.text))
    });
    let name = row_name(table, row);
    match (changes.collect::<Vec<_>>(), &row.cells[table.key_count..]) {
        (changes, _) if !changes.is_empty() => format!("{name} ({})", changes.join("; ")),
        (_, [only]) if table.layout != TableLayout::Traits => format!("{name} ({})", only.text),
        _ => name,
    }
}

/// Returns whether they differ.
fn compare_steps(steps: &mut Vec<ProcedureStep>, old: Vec<ProcedureStep>) -> bool {
    let keyed = |x: ProcedureStep| (format!("{} {}", x.depth, x.text), x);
    let [old, new] = [old, std::mem::take(steps)].map(|x| x.into_iter().map(keyed).collect());
    let pairs = align(old, new, |(key, _)| key, true);
    steps.extend(pairs.into_iter().filter_map(|pair| match pair {
        (Some((before, old)), Some((after, new))) if before != after => {
            Some(ProcedureStep { mark: ChangeMark::Changed(old.text), ..new })
        }
        (Some(_), Some((_, same))) => Some(same),
        (None, Some((_, new))) => Some(ProcedureStep { mark: ChangeMark::Added, ..new }),
        (old, None) => old.map(|(_, old)| ProcedureStep {
            mark: ChangeMark::Dropped,
            notes: Vec::new(),
            ..old
        }),
    }));
    steps.iter().any(|step| step.mark != ChangeMark::Unchanged)
}

/// Aligns two lists by Myers' diff. If `pair_replacements`, a run that replaces one of equal length
/// is paired with it item by item.
fn align<T>(
    old: Vec<T>,
    new: Vec<T>,
    id: impl Fn(&T) -> &String,
    pair_replacements: bool,
) -> Vec<(Option<T>, Option<T>)> {
    let [before, after] = [&old, &new].map(|list| list.iter().map(&id).collect::<Vec<_>>());
    let runs: Vec<_> = if before.len().max(after.len()) <= MAX_ALIGNED {
        let runs = edit_script(&before, &after).into_iter();
        runs.map(|run| (run.tag() == DiffTag::Equal, run.old_range().len(), run.new_range().len()))
            .collect()
    } else {
        let same = |(a, b): &(&&String, &&String)| a == b;
        let start = before.iter().zip(&after).take_while(same).count();
        let end =
            before[start..].iter().rev().zip(after[start..].iter().rev()).take_while(same).count();
        let middle = (false, before.len() - start - end, after.len() - start - end);
        vec![(true, start, start), middle, (true, end, end)]
    };
    let (mut old, mut new, mut pairs) = (old.into_iter(), new.into_iter(), Vec::new());
    for (is_same, old_count, new_count) in runs {
        if is_same || (pair_replacements && old_count == new_count) {
            pairs.extend((0..old_count).map(|_| (old.next(), new.next())));
        } else {
            pairs.extend((0..old_count).map(|_| (old.next(), None)));
            pairs.extend((0..new_count).map(|_| (None, new.next())));
        }
    }
    pairs
}
