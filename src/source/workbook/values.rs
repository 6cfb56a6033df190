//! Spells a stored value as a cell's text, as near as may be to what its author saw.

use std::borrow::Cow;

use calamine::{Data, DataRef, ExcelDateTime};

/// The text of a formula that was saved without its value.
pub const UNCALCULATED: &str = "=(no value)";

/// The largest denominator with which a recurring decimal is read as a fraction.
const MAX_DENOMINATOR: u32 = 100;
/// As many places as fit a fraction of 64 bits.
const MAX_PLACES: usize = 18;

pub fn spell<'a>(value: &'a DataRef, is_formula: bool) -> Cow<'a, str> {
    match value {
        DataRef::Empty => if is_formula { UNCALCULATED } else { "" }.into(),
        DataRef::String(text) | DataRef::DateTimeIso(text) => text.into(),
        DataRef::SharedString(text) => (*text).into(),
        DataRef::Bool(truth) => if *truth { "TRUE" } else { "FALSE" }.into(),
        DataRef::Int(number) => number.to_string().into(),
        DataRef::Float(number) => spell_number(*number).into(),
        DataRef::DateTime(moment) => spell_moment(moment).into(),
        DataRef::DurationIso(text) => spell_duration(text).into(),
        DataRef::Error(error) => error.to_string().into(),
    }
}

pub fn borrow(value: &Data) -> DataRef<'_> {
    match value {
        Data::Empty => DataRef::Empty,
        Data::String(text) | Data::DateTimeIso(text) => DataRef::SharedString(text),
        Data::Bool(truth) => DataRef::Bool(*truth),
        Data::Int(number) => DataRef::Int(*number),
        Data::Float(number) => DataRef::Float(*number),
        Data::DateTime(moment) => DataRef::DateTime(*moment),
        Data::DurationIso(text) => DataRef::DurationIso(text.clone()),
        Data::Error(error) => DataRef::Error(error.clone()),
    }
}

/// Spreadsheets show 15 significant digits, which hides the error of binary arithmetic.
fn round_as_shown(number: f64) -> f64 {
    format!("{number:.14e}").parse().unwrap_or(number)
}

fn spell_number(number: f64) -> String {
    if number.fract() == 0.0 {
        return (number + 0.0).to_string();
    }
    let shown = round_as_shown(number);
    let text = shown.to_string();
    let places = text.split_once('.').map_or(0, |(_, places)| places.len());
    if places > 10
        && let Some(fraction) = spell_fraction(shown)
    {
        return fraction;
    }
    let shortened = || format!("{shown:.MAX_PLACES$}");
    if places > MAX_PLACES && shown.abs() >= 1e-18 { shortened() } else { text }
}

/// `0 1/3` for 0.333333333333333. The whole part keeps it from being read as two figures.
fn spell_fraction(shown: f64) -> Option<String> {
    let (size, sign) = (shown.abs(), if shown < 0.0 { "-" } else { "" });
    (3..=MAX_DENOMINATOR).map(f64::from).find_map(|below| {
        let above = (size * below).round();
        let is_near = (above / below - size).abs() <= size * 1e-14;
        is_near.then(|| match ((above / below).trunc(), above % below) {
            (whole, 0.0) => format!("{sign}{whole}"),
            (whole, part) => format!("{sign}{whole} {part}/{below}"),
        })
    })
}

fn spell_moment(moment: &ExcelDateTime) -> String {
    let days = moment.as_f64();
    if moment.is_duration() || days < 1.0 {
        let seconds = (days.abs() * 86_400.0).round() as u64;
        return format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    let (year, month, day, ..) = moment.to_ymd_hms_milli();
    format!("{year:04}-{month:02}-{day:02}")
}

/// `PT03H02M00S` as `03:02:00`.
fn spell_duration(text: &str) -> String {
    let figure = |unit: char| {
        let before = text.split_once(unit).map_or("", |(before, _)| before);
        let digits = before.rsplit(char::is_alphabetic).next().unwrap_or_default();
        digits.parse::<f64>().unwrap_or_default() as u32
    };
    format!("{:02}:{:02}:{:02}", figure('H'), figure('M'), figure('S'))
}
