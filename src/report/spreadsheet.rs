//! CSV output: a header, then a row for each outcome, cell or roll, with unrounded numbers.

use std::borrow::Cow;

use super::page::TextTable;
use super::text::sanitise;
use crate::check::SweepInput;
use crate::eval::Face;
use crate::explain::RollResult;
use crate::odds::{Method, Solution};
use crate::program::{Type, Value};
use crate::study::{Number, ResultPart, SweepGrid, SweepTarget, leaf_parts, value_indices};

pub struct CsvWriter(csv::Writer<Vec<u8>>);

pub fn odds(odds: &Solution, ty: &Type) -> String {
    let parts = leaf_parts(ty);
    let probabilities: Vec<_> =
        odds.outcomes.iter().map(|o| Number::probability_of(odds, [o])).collect();
    let details = DetailColumns::needed_for(probabilities.iter());
    let is_ordinal = matches!(&parts[..], [part] if part.is_number());
    let mut at_least = vec![0.0; probabilities.len() + 1];
    for (position, probability) in probabilities.iter().enumerate().rev() {
        at_least[position] = (at_least[position + 1] + probability.value).min(1.0);
    }

    let mut header: Vec<_> = parts.iter().map(|part| part.name.clone()).collect();
    header.push("chance".into());
    header.extend(details.headers("").chain(is_ordinal.then(|| "at least".into())));
    let mut writer = CsvWriter::new(header);
    for ((outcome, probability), at_least) in odds.outcomes.iter().zip(&probabilities).zip(at_least)
    {
        let statistics =
            details.fields(Some(probability)).chain(is_ordinal.then(|| number(at_least)));
        writer.write_row(part_fields(&parts, &outcome.value).chain(statistics));
    }
    writer.finish()
}

pub fn sweep(grid: &SweepGrid, target: Option<&SweepTarget>) -> String {
    let (cells, measures) = (0..grid.size(), 0..grid.metrics.len());
    let statistics = |cell| measures.clone().map(move |measure| grid.number(cell, measure));
    let details = DetailColumns::needed_for(cells.clone().flat_map(statistics).flatten());
    let has_failures = !grid.failures.all.is_empty();

    let mut header: Vec<_> = grid.inputs.iter().map(|input| input.name.clone()).collect();
    for measure in &grid.metrics {
        header.push(measure.name.clone());
        header.extend(details.headers(&format!("{} ", measure.name)));
    }
    header.extend(details.has_intervals.then(|| "trials".into()));
    header.extend(grid.ranking.as_ref().map(|_| "rank".into()));
    header.extend(
        target.map(|_| "target".into()).into_iter().chain(has_failures.then(|| "error".into())),
    );
    let mut writer = CsvWriter::new(header);
    for cell in cells {
        let inputs = grid.inputs.iter().zip(value_indices(&grid.inputs, grid.positions[cell]));
        let mut row: Vec<_> = inputs.map(|(input, choice)| input_field(input, choice)).collect();
        row.extend(statistics(cell).flat_map(|statistic| details.fields(statistic)));
        let (trials, error) = match grid.status(cell) {
            Ok(Method::Exact) => Default::default(),
            Ok(Method::Sampled { trials, .. }) => (trials.to_string(), String::new()),
            Err(failure) => (String::new(), grid.failures.all[failure].message.clone()),
        };
        row.extend(details.has_intervals.then_some(trials));
        row.extend(grid.ranks.get(cell).map(usize::to_string));
        row.extend(
            target.map(|target| Type::Bool.show(&Value::Bool(grid.has_crossing(cell, target)))),
        );
        row.extend(has_failures.then_some(error));
        writer.write_row(row);
    }
    writer.finish()
}

pub fn rolls(rolls: &[RollResult], seed: Option<u64>, ty: &Type) -> String {
    let parts = leaf_parts(ty);
    let names = parts.iter().map(|part| part.name.as_str());
    let has_choices = rolls.iter().any(|rolled| !rolled.choices.made.is_empty());
    let last = ["dice", "seed"].into_iter().chain(has_choices.then_some("choices"));
    let mut writer = CsvWriter::new(["roll"].into_iter().chain(names).chain(last));
    let seed = seed.map(|seed| seed.to_string()).unwrap_or_default();
    for (number, rolled) in (1_usize..).zip(rolls) {
        let Ok(value) = &rolled.result else { continue };
        // Spaces between the faces, since a spreadsheet would read `3,4` as one number.
        let join = |all: &[Face]| all.iter().map(Face::to_source).collect::<Vec<_>>().join(" ");
        let choices = has_choices.then(|| join(&rolled.choices.made));
        let start = [number.to_string()].into_iter().chain(part_fields(&parts, value));
        writer.write_row(start.chain([join(&rolled.faces), seed.clone()]).chain(choices));
    }
    writer.finish()
}

/// A table's text, just as it would be shown.
pub fn table(table: &TextTable) -> String {
    let mut writer = CsvWriter::new(table.columns.iter().map(|column| &column.title));
    table.rows.iter().for_each(|row| writer.write_row(row.iter().map(|entry| &entry.text)));
    writer.finish()
}

fn part_fields(parts: &[ResultPart], result: &Value) -> impl Iterator<Item = String> {
    parts.iter().map(|part| format_field(&part.project(result), &part.ty))
}

fn input_field(input: &SweepInput, choice: usize) -> String {
    input
        .source_texts
        .get(choice)
        .cloned()
        .unwrap_or_else(|| format_field(&input.values[choice], &input.ty))
}

/// A fraction is written as a decimal, since a spreadsheet would read `3/2` as a date.
fn format_field(value: &Value, ty: &Type) -> String {
    if let Value::Fraction(_) = value { number(value.as_float()) } else { ty.show_key(value) }
}

pub(super) fn number(number: f64) -> String {
    zmij::Buffer::new().format(number).into()
}

/// The optional columns that follow each number.
#[derive(Clone, Copy, Default)]
struct DetailColumns {
    has_fractions: bool,
    has_intervals: bool,
}

impl DetailColumns {
    fn needed_for<'a>(figures: impl Iterator<Item = &'a Number>) -> Self {
        figures.fold(Self::default(), |details, statistic| Self {
            has_fractions: details.has_fractions || statistic.fraction.is_some(),
            has_intervals: details.has_intervals || statistic.interval.is_some(),
        })
    }

    fn headers(self, prefix: &str) -> impl Iterator<Item = String> {
        self.select(["fraction", "low", "high"].map(|title| format!("{prefix}{title}")))
    }

    /// The number's field, then its detail fields.
    fn fields(self, statistic: Option<&Number>) -> impl Iterator<Item = String> {
        let fraction =
            statistic.and_then(|statistic| Some(statistic.fraction.as_ref()?.to_string()));
        let (low, high) = statistic.and_then(|statistic| statistic.interval).unzip();
        let details = [fraction, low.map(number), high.map(number)].map(Option::unwrap_or_default);
        let value = statistic.map(|statistic| number(statistic.value)).unwrap_or_default();
        [value].into_iter().chain(self.select(details))
    }

    fn select(self, all: [String; 3]) -> impl Iterator<Item = String> {
        let enabled = [self.has_fractions, self.has_intervals, self.has_intervals];
        all.into_iter().zip(enabled).filter_map(|(field, is_enabled)| is_enabled.then_some(field))
    }
}

impl CsvWriter {
    pub fn new(header: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut options = csv::WriterBuilder::new();
        // Spreadsheets also split at `;`. The writer quotes any field that holds its comment mark.
        options.flexible(true).comment(Some(b';'));
        let mut writer = Self(options.from_writer(Vec::new()));
        writer.write_row(header);
        writer
    }

    pub fn write_row(&mut self, fields: impl IntoIterator<Item = impl AsRef<str>>) {
        // Writing to memory cannot fail.
        for field in fields {
            _ = self.0.write_field(escape_field(field.as_ref()).as_bytes());
        }
        _ = self.0.write_record(None::<&[u8]>);
    }

    /// Adds a byte-order mark to non-ASCII text, without which Excel does not read it as UTF-8.
    pub fn finish(self) -> String {
        let text = String::from_utf8(self.0.into_inner().unwrap_or_default()).unwrap_or_default();
        if text.is_ascii() { text } else { format!("\u{feff}{text}") }
    }
}

/// Guards against CSV injection by prefixing an apostrophe to a non-numeric field that looks like
/// a formula. Prefixes a space to a fraction, which a spreadsheet would parse as a date.
fn escape_field(field: &str) -> Cow<'_, str> {
    let mut field = sanitise(field);
    let starts_formula = |text: &str| text.trim_start().starts_with(['=', '+', '-', '@']);
    if let Some((first, rest)) = field.split_once(';') {
        // Where only `;` parts columns, quotes in the middle of a line protect nothing.
        let guard =
            |part: &str| if starts_formula(part.trim_start_matches('"')) { ";'" } else { ";" };
        let rest: String = rest.split(';').flat_map(|part| [guard(part), part]).collect();
        field = format!("{first}{rest}").into();
    }
    let is_number = || field.parse::<f64>().is_ok_and(f64::is_finite);
    let is_formula = starts_formula(&field) && !is_number();
    let is_integer = |digits: &str| digits.bytes().all(|byte| byte.is_ascii_digit());
    let is_fraction = field
        .split_once('/')
        .is_some_and(|(numerator, denominator)| is_integer(numerator) && is_integer(denominator));
    match (is_formula, is_fraction) {
        (true, _) => format!("'{field}").into(),
        (_, true) => format!(" {field}").into(),
        _ => field,
    }
}
