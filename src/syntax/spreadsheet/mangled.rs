//! Detects cells mangled by a spreadsheet's automatic conversions.

use super::names::SpreadsheetVocabulary;
use super::numbers::{NumericCell, is_digits};
use crate::source::{Diagnostic, Span, UNCALCULATED};
use crate::syntax::tree::{Cell, CellKind};

/// As spreadsheets shorten them in English, French, German, Spanish, Italian, Dutch and Portuguese.
const MONTHS: &str = "jan feb mar apr may jun jul aug sep sept oct nov dec \
    janv févr mars avr mai juin juil août déc jän mär mrz okt dez ene abr ago dic \
    gen mag giu lug set ott mrt mei fev out \
    january february march april june july august september october november december";

/// The same in the Nordic languages, Polish, Hungarian, Turkish and Russian. They count only after
/// a day, since `Maj 2` may be a name.
const MONTHS_AFTER_DAY: &str = "maj juni juli des sty lut kwi cze lip sie wrz paź lis gru \
    tammi helmi maalis huhti touko kesä heinä elo syys loka marras joulu \
    febr márc ápr máj jún júl szept oca şub nis haz tem ağu eyl eki kas ara \
    янв фев февр мар апр май мая июн июл авг сен сент окт ноя нояб дек";

/// The error for a cell that is a date, a time, a formula error or an accounting negative.
pub fn diagnose(text: &str, span: Span, vocabulary: &SpreadsheetVocabulary) -> Option<Diagnostic> {
    let turned_into = |what: &str, help: &str| {
        let message = format!("the spreadsheet has turned this cell into a {what}");
        Diagnostic::error("spreadsheet-date", message)
            .label(span, format!("`{text}` is a {what}"))
            .help(format!("Format the column as text, and type the cell again. {help}"))
    };
    let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    Some(if is_date(text, vocabulary) {
        turned_into("date", "A range written like `2..3` is never taken for one.")
            .note("Spreadsheets take `2-3` and `1/2` for dates as they are typed.")
    } else if is_time(text) {
        turned_into("time", "Odds written like `>= 3:1` are never taken for one.")
    } else if text == UNCALCULATED {
        Diagnostic::error("spreadsheet-error", "this cell's formula was saved without its value")
            .label(span, "wgr does not work out a spreadsheet's formulas")
            .help("Open the workbook in a spreadsheet program, and save it again.")
    } else if is_error_value(text) {
        Diagnostic::error("spreadsheet-error", format!("the spreadsheet gave `{text}` here"))
            .label(span, "a formula that failed, or a column that is too narrow")
            .help("Mend the cell in the spreadsheet, and export it again.")
    } else if let Some(magnitude) = bracketed.filter(|inside| NumericCell::parse(inside).is_some())
    {
        Diagnostic::error("unclear-number", format!("`{text}` may be {magnitude} or -{magnitude}"))
            .label(span, "spreadsheets can show a minus as brackets")
            .help(format!("Write `{magnitude}` or `-{magnitude}`."))
    } else {
        return None;
    })
}

impl Cell {
    /// Whether a spreadsheet has turned it into a date, a time or an error value.
    pub fn is_mangled(&self) -> bool {
        matches!(&self.kind, CellKind::Missing(x) if matches!(x.code, "spreadsheet-date" | "spreadsheet-error"))
    }
}

/// `#N/A`, `#DIV/0!`, `#NAME?`, `#####` or `Err:502`.
pub fn is_error_value(text: &str) -> bool {
    let is_upper_case =
        |rest: &str| !rest.contains(|c: char| c.is_lowercase() || c.is_whitespace());
    let is_error = |rest: &str| {
        is_upper_case(rest) && (rest.ends_with(['!', '?', '#']) || matches!(rest, "N/A" | "NV"))
    };
    text.strip_prefix('#').is_some_and(is_error) || text.strip_prefix("Err:").is_some_and(is_digits)
}

/// `2-Mar`, `Mar-02`, `02. Mrz`, `2.3.`, `3/2/2024`, `2024-03-02 00:00:00` or `3月2日`.
fn is_date(text: &str, vocabulary: &SpreadsheetVocabulary) -> bool {
    let parts = text.split(['-', '/', '.', ' ', ',', '\u{a0}']).filter(|part| !part.is_empty());
    let (numbers, words): (Vec<_>, Vec<_>) = parts.partition(|part| is_digits(part));
    let has_day_first = text.starts_with(|c: char| c.is_ascii_digit()) && !text.contains(',');
    let is_month = |word: &str| {
        let is_among = |months: &str| months.split(' ').any(|month| month == word.to_lowercase());
        is_among(MONTHS)
            || has_day_first && is_among(MONTHS_AFTER_DAY) && !vocabulary.is_variable(word)
    };
    let is_dotted = matches!(text.split('.').map(str::trim).collect::<Vec<_>>()[..],
        [day, month, year] if [day, month].iter().all(|x| is_digits(x) && x.len() <= 2)
            && (year.is_empty() || is_digits(year) && year.len() == 4));
    let day = text.split([' ', 'T']).next().unwrap_or_default();
    let is_numeric_date = |mark| {
        let lengths = day.split(mark).map(|part| if is_digits(part) { part.len() } else { 0 });
        matches!(lengths.collect::<Vec<_>>()[..], [1 | 2, 1 | 2, 2 | 4] | [4, 1 | 2, 1 | 2])
    };
    matches!((numbers.len(), &words[..]), (1 | 2, [word]) if is_month(word))
        || is_dotted
        || ['-', '/', '.'].into_iter().any(is_numeric_date)
        || text.starts_with(|c: char| c.is_ascii_digit()) && text.ends_with('日')
}

/// `03:01:00` or `3:01 AM`. A bare `3:01` still has the value of the odds that were typed.
fn is_time(text: &str) -> bool {
    let clock = text.strip_suffix("AM").or(text.strip_suffix("PM"));
    let parts: Vec<_> = clock.unwrap_or(text).trim_end().split(':').collect();
    parts.iter().all(|part| is_digits(part)) && parts.len() + usize::from(clock.is_some()) > 2
}
