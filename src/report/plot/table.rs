//! A plot's figures as CSV, in the plot's own words and unrounded.

use super::Wording;
use super::diff::reword_comparison;
use super::odds::part_title;
use super::sweep::measure_label;
use crate::odds::{Method, Solution};
use crate::report::bins::bin_outcomes;
use crate::report::diff::{all_rows, failure_messages, part_name, single_projection};
use crate::report::spreadsheet::{CsvWriter, number};
use crate::source::english::capitalise;
use crate::study::diff::Diff;
use crate::study::{Number, ResultShape, SweepGrid, leaf_parts, value_indices};

/// A part with more outcomes has a row for each of its plot's bars instead.
const MAX_OUTCOMES: usize = 5_000;
const MARGIN: &str = "95% margin";

/// A row for each outcome of each part.
pub fn odds(odds: &Solution, shape: &ResultShape, wording: &Wording) -> String {
    let margin = (odds.method != Method::Exact).then_some(MARGIN);
    let mut writer = CsvWriter::new(["What", "Outcome", "Chance"].into_iter().chain(margin));
    for part in leaf_parts(&shape.ty) {
        let name = wording.name(part_title(&part, shape));
        let marginal = part.marginal(odds);
        let rows: Vec<_> = if marginal.outcomes.len() > MAX_OUTCOMES {
            bin_outcomes(&marginal, &part).into_iter().map(|x| (x.label, x.probability)).collect()
        } else {
            let each = marginal.outcomes.iter();
            each.map(|x| (part.ty.show(&x.value), Number::probability_of(&marginal, [x]))).collect()
        };
        for (outcome, chance) in rows {
            let row = [name.clone(), wording.value(&outcome), number(chance.value)];
            writer.write_row(row.into_iter().chain(chance.margin().map(number)));
        }
    }
    writer.finish()
}

/// A row for each cell.
pub fn sweep(grid: &SweepGrid, wording: &Wording) -> String {
    let is_sampled = (0..grid.size()).any(|at| grid.status(at).is_ok_and(|x| x != Method::Exact));
    let mut header: Vec<_> = grid.inputs.iter().map(|input| wording.name(&input.name)).collect();
    for measure in 0..grid.metrics.len() {
        header.push(capitalise(&measure_label(grid, measure, wording)));
        header.extend(is_sampled.then(|| MARGIN.into()));
    }
    header.extend((!grid.failures.all.is_empty()).then(|| "Why it fails".into()));
    let mut writer = CsvWriter::new(header);
    for cell in 0..grid.size() {
        let inputs = grid.inputs.iter().zip(value_indices(&grid.inputs, grid.positions[cell]));
        let mut row: Vec<_> = inputs.map(|(input, at)| wording.input_value(input, at)).collect();
        for found in (0..grid.metrics.len()).map(|measure| grid.number(cell, measure)) {
            let margin = found.and_then(Number::margin).map(number).unwrap_or_default();
            row.push(found.map(|found| number(found.value)).unwrap_or_default());
            row.extend(is_sampled.then_some(margin));
        }
        let failure = grid.status(cell).err().map(|at| &grid.failures.all[at]);
        row.extend(failure.map(|failure| wording.sentence(&failure.message)));
        writer.write_row(row);
    }
    writer.finish()
}

/// A row for each outcome and mean of each part, in a diff of one rule at one choice of inputs.
pub fn diff(diff: &Diff, wording: &Wording) -> String {
    let mut writer = CsvWriter::new(["What", "Outcome", "Before", "After", "Change"]);
    let projection = single_projection(diff).map(|text| wording.name(text));
    for (_, row) in all_rows(diff) {
        let comparison = row.comparison.as_ref().map(|x| reword_comparison(x, wording));
        for part in comparison.iter().flat_map(|comparison| &comparison.parts) {
            for delta in part.outcomes.iter().chain(&part.mean) {
                let numbers = [delta.before.value, delta.after.value, delta.change()].map(number);
                let names = [part_name(projection.as_deref(), part), &delta.label];
                writer.write_row(names.into_iter().chain(numbers.iter().map(String::as_str)));
            }
        }
        failure_messages(diff, row)
            .for_each(|reason| writer.write_row([wording.sentence(&reason)]));
    }
    writer.finish()
}
