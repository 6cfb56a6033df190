//! Inlines the rows of each `from "troops.csv"` into the AST.
//!
//! An unreadable spreadsheet is reported, and its node is left unchanged.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::ast_queries::definitions_in;
use super::files::resolve_relative;
use super::house_rules::Rulebook;
use super::rows::{cell_name, key_column, single_entry, word_column, word_keys, word_rows};
use super::sheet_files::read_sheet;
use crate::source::{Diagnostic, Loader, Sources};
use crate::syntax::tree::{
    Amendment, Cell, CellKind, Definition, ExprKind, Item, ItemKind, Name, Row, RowSource,
    SpreadsheetSource,
};
use crate::syntax::{
    EnumSheetRequest, RuleNames, SpreadsheetVocabulary, defer_ladder_columns, read_enum_sheet,
    read_spreadsheet, translated_truth,
};

/// `importer` is the path of the file containing `items`, `base` is what that file extends, and
/// `loaded` includes all that it uses, under the names in `modules`.
pub fn inline_rows(
    items: &mut [Item],
    (importer, base, loaded): (&Path, Option<&Rulebook>, &[&Rulebook]),
    modules: FxHashSet<String>,
    loader: &dyn Loader,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
) {
    if !items.iter_mut().any(|item| matches!(rows_mut(item), Some((_, RowSource::Spreadsheet(_)))))
    {
        return;
    }
    let inherited = base.iter().flat_map(|base| &base.entries);
    let own = definitions_in(items).map(|(_, definition)| definition);
    let declared = words_by_lowercase(inherited.clone().map(|entry| &entry.definition).chain(own));
    let names =
        inherited.clone().map(|entry| &entry.name).chain(definitions_in(items).map(|x| x.0));
    let names: FxHashSet<_> = names.map(|name| name.text.clone()).collect();
    let (mut inlined, mut enums, rule_names) = (Vec::new(), Vec::new(), Arc::new(OnceLock::new()));
    let mut has_deferred = false;
    for (position, item) in items.iter_mut().enumerate() {
        let SheetOwner { parameters, is_enum, is_ladder, amended } = SheetOwner::new(item, base);
        let Some((name, rows)) = rows_mut(item) else { continue };
        let RowSource::Spreadsheet(source) = rows else { continue };
        let file = &source.path;
        let vocabulary = SpreadsheetVocabulary {
            item_name: name.text.clone(),
            parameters,
            items: &names,
            declared: &declared,
        };
        let (path, path_span) = (resolve_relative(importer, &file.text), file.span);
        let text = read_sheet(loader, (&path, path_span), source.sheet.as_ref(), &vocabulary)
            .map_err(|x| vec![x]);
        if is_enum {
            let base = amended.and_then(word_rows);
            let request =
                EnumSheetRequest { source, vocabulary: &vocabulary, base, names: &rule_names };
            let file = text.map(|text| text.add_to(sources, diagnostics));
            let file = file.map_err(|errors| diagnostics.extend(errors)).ok();
            if let Some(read) =
                file.and_then(|x| read_enum_sheet(sources, x, &request, diagnostics))
            {
                *rows = RowSource::Inline(read);
                enums.push(position);
            }
            continue;
        }
        diagnostics.extend(reject_enum_clauses(source, is_ladder));
        let source = source.clone();
        let read = text.and_then(|text| {
            let file = text.add_to(sources, diagnostics);
            read_spreadsheet(sources, file, path_span, &vocabulary)
        });
        match read {
            Ok(read) => {
                diagnostics.extend(check_total_row(&read));
                *rows = RowSource::Inline(read);
                move_word_column_first(item, &vocabulary);
                let base = amended.and_then(word_rows);
                let mut cells = base.into_iter().flatten().flat_map(|row| &row.cells);
                if is_ladder
                    && (!source.columns.is_empty() || cells.any(|x| x.deferred_column().is_some()))
                {
                    let request = EnumSheetRequest {
                        source: &source,
                        vocabulary: &vocabulary,
                        base,
                        names: &rule_names,
                    };
                    diagnostics.extend(
                        apply_ladder_block(item, amended, &request, sources).into_iter().flatten(),
                    );
                    has_deferred = true;
                }
                inlined.push((position, vocabulary.parameters));
            }
            Err(errors) => diagnostics.extend(errors),
        }
    }

    if has_deferred || !enums.is_empty() {
        let others = loaded.iter().filter(|x| base.is_none_or(|base| !std::ptr::eq(base, **x)));
        let foreign = others.flat_map(|rulebook| &rulebook.entries);
        let foreign_words =
            foreign.flat_map(|x| word_keys(&x.definition)).map(String::from).collect();
        let known = collect_names(items, base);
        let known = RuleNames { items: names.clone(), declared, foreign_words, modules, ..known };
        rule_names.get_or_init(|| known);
    }
    for position in enums {
        if let Some((_, RowSource::Inline(rows))) = rows_mut(&mut items[position]) {
            diagnostics.extend(check_total_row(rows));
        }
    }
    if !inlined.is_empty() {
        translate_truth(items, inlined, loaded, &names, sources);
    }
}

/// What the item that has a `from` defines or amends.
struct SheetOwner<'a> {
    parameters: Vec<String>,
    is_enum: bool,
    is_ladder: bool,
    /// The base's enum or ladder, if the item amends one.
    amended: Option<&'a Definition>,
}

impl<'a> SheetOwner<'a> {
    fn new(item: &Item, base: Option<&'a Rulebook>) -> Self {
        let is_enum = |x: &&Definition| matches!(x, Definition::Words(_) | Definition::Enum(_));
        let is_ladder = |x: &&Definition| matches!(x, Definition::Ladder { .. });
        let (own, namesakes) = match &item.kind {
            ItemKind::Define { definition, .. } => (Some(definition), Vec::new()),
            ItemKind::Amend { name, amendment: Amendment::Rows(RowSource::Spreadsheet(_)) } => {
                let entries = base.iter().flat_map(|base| &base.entries);
                let named = entries.filter(|entry| entry.name.text == name.text);
                (None, named.map(|entry| &entry.definition).collect())
            }
            _ => (None, Vec::new()),
        };
        let namesakes = || namesakes.iter().copied();
        let amended = namesakes().rfind(is_enum).or_else(|| namesakes().find(is_ladder));
        let parameters = own.into_iter().chain(namesakes().rev()).find_map(Definition::parameters);
        Self {
            parameters: parameters.into_iter().flatten().map(|x| x.name.text.clone()).collect(),
            is_enum: own.or(amended).filter(is_enum).is_some(),
            is_ladder: own.or(amended).filter(is_ladder).is_some(),
            amended,
        }
    }
}

/// Only with every spreadsheet read is it known whether `WAHR` is a word of the rules. `inlined`
/// has the position of each table or ladder, and its parameters; `names` are the definitions'.
fn translate_truth(
    items: &mut [Item],
    inlined: Vec<(usize, Vec<String>)>,
    loaded: &[&Rulebook],
    names: &FxHashSet<String>,
    sources: &Sources,
) {
    let elsewhere = loaded.iter().flat_map(|rulebook| &rulebook.entries).map(|x| &x.definition);
    let mut words = words_by_lowercase(elsewhere.chain(definitions_in(items).map(|x| x.1)));
    for item in &*items {
        if let ItemKind::Amend { amendment: Amendment::Words(added), .. } = &item.kind {
            words.extend(added.iter().map(|x| (x.name.text.to_lowercase(), x.name.text.clone())));
        }
    }
    for (position, parameters) in inlined {
        let is_known = |name: &str| {
            words.contains_key(&name.to_lowercase())
                || names.contains(name)
                || parameters.iter().any(|parameter| parameter == name)
        };
        if let Some((_, RowSource::Inline(rows))) = rows_mut(&mut items[position]) {
            translate_truth_columns(rows, sources, is_known);
        }
    }
}

/// The constants, words, records and modules that a cell of this file may name.
fn collect_names(items: &[Item], base: Option<&Rulebook>) -> RuleNames {
    let mut names = RuleNames::default();
    let inherited = base.iter().flat_map(|base| &base.entries).map(|x| (&x.name, &x.definition));
    for (name, definition) in inherited.chain(definitions_in(items)) {
        let name = name.text.clone();
        match definition {
            Definition::Const { .. } => _ = names.constants.insert(name),
            Definition::Record(fields) => {
                names.records.insert(name, fields.iter().map(|x| x.name.text.clone()).collect());
            }
            Definition::Words(_) | Definition::Enum(_) | Definition::Ladder { .. } => {
                names
                    .enums
                    .insert(name, word_keys(definition).into_iter().map(String::from).collect());
            }
            _ => {}
        }
    }
    for item in items {
        let (name, added): (_, Vec<_>) = match &item.kind {
            ItemKind::Amend { name, amendment: Amendment::Words(added) } => {
                (name, added.iter().map(|word| &*word.name.text).collect())
            }
            // Which column holds the words is the base's to say, so any may.
            ItemKind::Amend { name, amendment: Amendment::Rows(RowSource::Inline(rows)) } => {
                let cells = rows[1..].iter().flat_map(|row| &row.cells);
                (
                    name,
                    cells.filter(|x| x.deferred_column().is_none()).filter_map(cell_name).collect(),
                )
            }
            _ => continue,
        };
        if let Some(words) = names.enums.get_mut(&name.text) {
            words.extend(added.into_iter().map(String::from));
        }
    }
    names
}

/// `base` is the ladder that `item` amends, if it does.
fn apply_ladder_block(
    item: &mut Item,
    base: Option<&Definition>,
    request: &EnumSheetRequest,
    sources: &Sources,
) -> Option<Vec<Diagnostic>> {
    let (ladder, rows) = match &item.kind {
        ItemKind::Define { definition, .. } => (definition, word_rows(definition)?),
        ItemKind::Amend { amendment: Amendment::Rows(RowSource::Inline(rows)), .. } => {
            (base?, &rows[..])
        }
        _ => return None,
    };
    let mut columns = [key_column(ladder, &rows[0])?, word_column(ladder, &rows[0])];
    // An amendment may leave out the key, and heads the words as its base does.
    if let Some([header, ..]) = request.base {
        let words = cell_name(header.cells.get(word_column(ladder, header))?);
        columns[1] = rows[0].cells.iter().position(|cell| cell_name(cell) == words)?;
        let is_key = |x: &String| cell_name(&rows[0].cells[columns[0]]) == Some(x);
        if !request.vocabulary.parameters.iter().any(is_key) {
            columns[0] = columns[1];
        }
    }
    let (_, RowSource::Inline(rows)) = rows_mut(item)? else { return None };
    Some(defer_ladder_columns(sources, rows, columns, request))
}

/// The error for a `by` in a table's or a ladder's amendment, or a block in a table's.
fn reject_enum_clauses(source: &SpreadsheetSource, is_ladder: bool) -> Option<Diagnostic> {
    let block = source.columns.first().filter(|_| !is_ladder);
    let span = source.by.first().map(|x| x.span).or(block.map(|x| x.span))?;
    let error = Diagnostic::error("not-an-enum", "only an enum's columns can be named here");
    Some(error.label(span, "this amends something else").help("End the line at the file's name."))
}

/// Reads a column of `WAHR` and `FALSCH` as yes and no, unless the rules know those names.
fn translate_truth_columns(rows: &mut [Row], sources: &Sources, is_known: impl Fn(&str) -> bool) {
    let Some((header, rows)) = rows.split_first_mut() else { return };
    let truth = |cell: &Cell| {
        translated_truth(sources.text(cell.span))
            .filter(|_| !cell_name(cell).is_some_and(&is_known))
    };
    for at in 0..header.cells.len() {
        let is_other_word =
            |cell: &Cell| cell_name(cell).is_some_and(|x| x != "_") && truth(cell).is_none();
        if rows.iter().any(|row| is_other_word(&row.cells[at])) {
            continue;
        }
        for cell in rows.iter_mut().map(|row| &mut row.cells[at]) {
            if let (Some(truth), CellKind::Entries(entries)) = (truth(cell), &mut cell.kind) {
                entries[0].kind = ExprKind::Bool(truth);
            }
        }
    }
}

/// Spreadsheets order their columns freely, so the expected word column may hold numbers.
fn move_word_column_first(item: &mut Item, vocabulary: &SpreadsheetVocabulary) {
    let ItemKind::Define { definition, .. } = &mut item.kind else { return };
    let Some(rows) = word_rows(definition) else { return };
    let (header, default_column) = (&rows[0], word_column(definition, &rows[0]));
    let is_word = |row: &Row, at: usize| row.cells.get(at).and_then(cell_name).is_some();
    if rows[1..].iter().any(|row| is_word(row, default_column)) {
        return;
    }
    let word_columns =
        (0..header.cells.len()).filter(|&at| rows.iter().all(|row| is_word(row, at)));
    let is_named =
        |&at: &usize| cell_name(&header.cells[at]).is_some_and(|x| vocabulary.is_item_name(x));
    let column = match word_columns.collect::<Vec<_>>()[..] {
        [only] => Some(only),
        ref several => several.iter().copied().find(is_named),
    };
    if let (Some(column), Some((_, RowSource::Inline(rows)))) = (column, rows_mut(item)) {
        rows.iter_mut().for_each(|row| row.cells[..=column].rotate_right(1));
    }
}

/// Warns about a last row that sums the others, since it would be read as data.
fn check_total_row(rows: &[Row]) -> Option<Diagnostic> {
    let [_, others @ .., last] = rows else { return None };
    let is_total = |cell: &&Cell| {
        cell.deferred_column().is_none()
            && matches!(cell_name(cell), Some("total" | "totals" | "sum"))
    };
    let word = last.cells.iter().find(is_total).filter(|_| others.len() > 1)?;
    let number = |row: &Row, at: usize| match single_entry(&row.cells[at])?.kind {
        ExprKind::Int(number) => Some(i128::from(number)),
        _ => None,
    };
    let sum = |at| others.iter().map(|row| number(row, at)).sum::<Option<i128>>();
    (0..last.cells.len()).find(|&at| sum(at).is_some_and(|sum| Some(sum) == number(last, at)))?;
    Some(
        Diagnostic::warning("total-row", "this row seems to add up the others")
            .label(word.span, "it is read as one more of them")
            .help("To leave it out, start it with `#`."),
    )
}

fn rows_mut(item: &mut Item) -> Option<(&Name, &mut RowSource)> {
    use Definition::{Enum, Ladder, Table};
    match &mut item.kind {
        ItemKind::Amend { name, amendment: Amendment::Rows(rows) } => Some((name, rows)),
        ItemKind::Define {
            name,
            definition: Enum(rows) | Ladder { rows, .. } | Table { rows, .. },
            ..
        } => Some((name, rows)),
        _ => None,
    }
}

/// Maps the lower-case form of each declared word to its spelling. A lower-case spelling wins ties.
fn words_by_lowercase<'a>(defs: impl Iterator<Item = &'a Definition>) -> FxHashMap<String, String> {
    let mut words: Vec<_> = defs.flat_map(word_keys).collect();
    words.sort_by_cached_key(|word| !word.contains(char::is_uppercase));
    words.into_iter().map(|word| (word.to_lowercase(), word.into())).collect()
}
