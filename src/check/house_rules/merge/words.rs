//! Merges the rows of an enum or a ladder, cell by cell.

use rustc_hash::{FxHashMap, FxHashSet};

use super::pieces::{Conflict, Fingerprint, Piece, Pieces, ThreeWayMerge, cell_fingerprint};
use crate::check::house_rules::enums::{absent_cell, words_to_rows};
use crate::check::rows::{cell_name, key_column, word_column, word_header, word_rows};
use crate::source::Sources;
use crate::syntax::tree::{Cell, CellKind, Definition, Row, RowSource};

/// A branch's rows, by word and by heading.
struct WordGrid<'a> {
    header: &'a Row,
    word_column: usize,
    key_column: Option<usize>,
    /// The other columns' headings, and their positions.
    columns: Vec<(&'a str, usize)>,
    words: Vec<&'a str>,
    /// A ladder may have a word on several rungs.
    rows: FxHashMap<&'a str, Vec<&'a Row>>,
}

pub fn pieces(definition: &Definition, sources: &Sources) -> Pieces {
    let mut pieces = Pieces::default();
    let grid = word_rows(definition).and_then(|rows| WordGrid::new(definition, rows));
    let Some(grid) = grid else { return pieces };
    for (&word, rows) in &grid.rows {
        let values = |at: usize| -> Vec<Fingerprint> {
            rows.iter().map(|row| cell_fingerprint(&row.cells[at], sources)).collect()
        };
        let mut add = |piece, values: Vec<Fingerprint>, at: usize| {
            pieces.insert(piece, (values.join(&String::new()), rows[0].cells[at].span));
        };
        if let Some(at) = grid.key_column {
            add(Piece::Rungs(word.into()), values(at), at);
        }
        for &(column, at) in &grid.columns {
            let mut values = values(at);
            if values.iter().all(|value| *value == values[0]) {
                values.truncate(1);
            }
            add(cell_piece(word, column), values, at);
        }
    }
    pieces
}

/// `None` if a branch's rows have a mistake, which is reported there.
pub fn merge(merge: &mut ThreeWayMerge) -> Option<Definition> {
    let definitions: Vec<_> = merge.branches.iter().map(|branch| &branch.definition).collect();
    let lists = definitions.iter().map(|definition| match definition {
        Definition::Words(list) => Some(list),
        _ => None,
    });
    let Some(header) = definitions.iter().find_map(|definition| word_header(definition)) else {
        let mut seen = FxHashSet::default();
        let words = lists.flatten().flatten().filter(|word| seen.insert(&word.name.text));
        return Some(Definition::Words(words.cloned().collect()));
    };
    // A plain list joins those that a branch has given columns.
    let heading = Row { cells: header.cells[..1].into(), ..header.clone() };
    let listed: Vec<_> =
        lists.map(|list| Some(Definition::Enum(words_to_rows(heading.clone(), list?)))).collect();
    let grids = definitions.iter().zip(&listed).map(|(&own, listed)| {
        let definition = listed.as_ref().unwrap_or(own);
        WordGrid::new(definition, word_rows(definition)?)
    });
    let grids: Vec<_> = grids.collect::<Option<_>>()?;

    let mut header = grids[0].header.clone();
    let mut columns = grids[0].columns.clone();
    for grid in &grids {
        for &(name, at) in &grid.columns {
            if columns.iter().all(|(known, _)| *known != name) {
                columns.push((name, header.cells.len()));
                header.cells.push(grid.header.cells[at].clone());
            }
        }
    }
    let (mut seen, mut rows) = (FxHashSet::default(), Vec::new());
    for word in grids.iter().flat_map(|grid| &grid.words).filter(|word| seen.insert(**word)) {
        rows.extend(merge_word(merge, &grids, word, (&header, &columns))?);
    }
    rows.insert(0, header);
    let rows = RowSource::Inline(rows);
    Some(match definitions[0] {
        Definition::Ladder { params, .. } => Definition::Ladder { params: params.clone(), rows },
        _ => Definition::Enum(rows),
    })
}

fn merge_word(
    merge: &mut ThreeWayMerge,
    grids: &[WordGrid],
    word: &str,
    (header, columns): (&Row, &[(&str, usize)]),
) -> Option<Vec<Row>> {
    let rungs = Piece::Rungs(word.into());
    let first = grids.iter().position(|grid| grid.rows.contains_key(word));
    let keyed = merge.choose(&rungs).first().copied().or(first)?;
    let mut rows: Vec<_> = grids[keyed].rows[word].iter().map(|&row| row.clone()).collect();
    // The branches agree on where the words and the numbers are, and every other cell is set below.
    rows.iter_mut().for_each(|row| row.cells.resize(header.cells.len(), row.cells[0].clone()));
    let word_column = grids[0].word_column;
    let mut is_credited = !merge.is_agreed(&rungs);
    for &(column, at) in columns {
        let piece = cell_piece(word, column);
        let Some(&source) = merge.choose(&piece).first() else {
            let (name, heading) = (&rows[0].cells[word_column], &header.cells[at]);
            let cell = missing_cell(merge, grids, piece, [name, heading])?;
            rows.iter_mut().for_each(|row| row.cells[at] = cell.clone());
            continue;
        };
        let (given, position) = (&grids[source].rows[word], grids[source].position(column)?);
        let value = |row: &Row| cell_fingerprint(&row.cells[position], merge.sources);
        let varies = given[1..].iter().any(|row| value(row) != value(given[0]));
        if varies && merge.value(source, &rungs) != merge.value(keyed, &rungs) {
            merge.add_conflict(&rungs, [keyed, source]);
        }
        // An explanation credits a rung to the file that its word is in.
        let takes_credit = !is_credited && !merge.is_agreed(&piece);
        is_credited |= takes_credit;
        for (row, given) in rows.iter_mut().zip(given.iter().cycle()) {
            row.cells[at] = given.cells[position].clone();
            if takes_credit {
                row.cells[word_column] = given.cells[word_column].clone();
                (row.doc, row.span) = (given.doc.clone(), given.span);
            }
        }
    }
    Some(rows)
}

/// The cell where one branch's new word meets another's new column. A spreadsheet's column may
/// leave words out, and any other leaves a conflict.
fn missing_cell(
    merge: &mut ThreeWayMerge,
    grids: &[WordGrid],
    piece: Piece,
    [name, heading]: [&Cell; 2],
) -> Option<Cell> {
    let column = cell_name(heading)?;
    let sheet = grids.iter().find_map(|grid| {
        let at = grid.position(column)?;
        grid.words.iter().find_map(|word| grid.rows[word][0].cells[at].deferred_column())
    });
    if let Some(sheet) = sheet {
        return absent_cell(sheet, heading, name);
    }
    let places =
        [(name.span, "this adds the word".into()), (heading.span, "this adds the column".into())];
    merge.conflicts.push(Conflict { piece, places });
    Some(Cell { kind: CellKind::NotAllowed, span: name.span })
}

fn cell_piece(word: &str, column: &str) -> Piece {
    Piece::Cell { word: word.into(), column: column.into() }
}

impl<'a> WordGrid<'a> {
    fn new(definition: &Definition, rows: &'a [Row]) -> Option<Self> {
        let (header, body) = rows.split_first()?;
        let (word_column, key_column) =
            (word_column(definition, header), key_column(definition, header));
        let others = (0..header.cells.len()).filter(|&at| at != word_column);
        let others = others.filter(|&at| Some(at) != key_column);
        let columns = others.map(|at| Some((cell_name(&header.cells[at])?, at)));
        let (mut words, mut rows) = (Vec::new(), FxHashMap::<_, Vec<_>>::default());
        for row in body.iter().filter(|row| row.cells.len() == header.cells.len()) {
            let word = cell_name(row.cells.get(word_column)?)?;
            words.extend((!rows.contains_key(word)).then_some(word));
            rows.entry(word).or_default().push(row);
        }
        let columns = columns.collect::<Option<_>>()?;
        Some(Self { header, word_column, key_column, columns, words, rows })
    }

    fn position(&self, column: &str) -> Option<usize> {
        self.columns.iter().find(|(name, _)| *name == column).map(|(_, at)| *at)
    }
}
