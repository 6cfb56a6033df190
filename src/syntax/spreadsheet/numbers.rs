//! Parses locale-formatted numbers: `1,5`, `2.00`, `12,5 %`, `1 200` and `1E+03`.

use num_rational::Rational64;
use unicode_normalization::UnicodeNormalization;

use super::fields::is_blank;
use crate::syntax::literals::parse_ratio;

const DECIMAL_MARKS: [char; 2] = ['.', ','];
const MINUS_SIGNS: [char; 5] = ['-', '−', '–', '‐', '‑'];

/// How a column or a sheet writes its decimals.
#[derive(Clone, Copy)]
pub enum DecimalStyle {
    /// Other cells use this decimal mark, so the other mark separates thousands.
    Observed(char),
    /// The file is comma-separated, so `.` is a decimal point, while `,` is still ambiguous.
    CommaSeparated,
    /// The column is declared to hold whole numbers.
    Whole,
    Unknown,
}

/// A cell that holds only a number.
pub struct NumericCell<'a> {
    is_negative: bool,
    /// Its digits, with the marks between them.
    digits: &'a str,
    /// The power of ten that a `%` or an `E+03` multiplies it by.
    exponent: i32,
}

impl DecimalStyle {
    /// The style that the cells show, or `otherwise` if none of them has a clear decimal mark.
    pub fn infer<'a>(cells: impl Iterator<Item = &'a str>, otherwise: Self) -> Self {
        let mut marks =
            cells.filter_map(NumericCell::parse).filter_map(|number| number.decimal_mark());
        match marks.next() {
            Some(first) if marks.all(|mark| mark == first) => Self::Observed(first),
            None => otherwise,
            _ => Self::Unknown,
        }
    }

    /// The style of a whole sheet: the one that its cells agree on, or else its separator's.
    pub fn of_sheet<'a>(cells: impl Iterator<Item = &'a str>, separator: u8) -> Self {
        match Self::infer(cells, Self::Unknown) {
            Self::Unknown if separator == b',' => Self::CommaSeparated,
            shown => shown,
        }
    }
}

impl<'a> NumericCell<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let negative = text.strip_prefix(MINUS_SIGNS);
        let zero = || text.strip_prefix('±').filter(|rest| *rest == "0");
        let unsigned = negative.or(text.strip_prefix('+')).or_else(zero).unwrap_or(text);
        let (digits, exponent) = match unsigned.split_once(['E', 'e']) {
            Some((digits, power)) => (digits, power.parse::<i8>().ok()?.into()),
            None => unsigned.strip_suffix('%').map_or((unsigned, 0), |digits| (digits, -2)),
        };
        let digits = digits.trim_matches(is_blank);
        let number = Self { is_negative: negative.is_some(), digits, exponent };
        (is_grouped(digits) || number.decimal_mark().is_some()).then_some(number)
    }

    /// Its decimal mark, if that cannot be a separator of thousands.
    fn decimal_mark(&self) -> Option<char> {
        let (whole, places) = self.digits.rsplit_once(DECIMAL_MARKS)?;
        let mark = self.digits[whole.len()..].chars().next()?;
        let is_decimal = (whole.is_empty() || is_grouped(whole)) && !whole.contains(mark);
        (is_decimal && is_digits(places) && !is_grouped(self.digits)).then_some(mark)
    }

    /// The mark in `1,250` or `1.250`, which may be either.
    fn ambiguous_mark(&self) -> Option<char> {
        let mut marks = self.digits.chars().filter(|character| !character.is_ascii_digit());
        let only =
            marks.next().filter(|mark| DECIMAL_MARKS.contains(mark) && marks.next().is_none());
        only.filter(|_| self.decimal_mark().is_none())
    }

    /// Its value, or `None` on overflow. If it is ambiguous, an unambiguous form of each reading.
    pub fn value(&self, style: DecimalStyle) -> Result<Option<Rational64>, [String; 2]> {
        let decimal_mark = match (self.ambiguous_mark(), style) {
            (None, _) => self.decimal_mark(),
            (Some(_), DecimalStyle::Whole) => None,
            (Some(_), DecimalStyle::Observed(mark))
            | (Some(mark @ '.'), DecimalStyle::CommaSeparated) => Some(mark),
            (Some(mark), _) => {
                return Err([self.digits.replace(mark, ""), format!("{}0", self.digits)]);
            }
        };
        let plain = self.digits.chars().filter_map(|character| match Some(character) {
            mark if mark == decimal_mark => Some('.'),
            digit => digit.filter(char::is_ascii_digit),
        });
        let plain: String = std::iter::once('0').chain(plain).collect();
        let zeros = "0".repeat(self.exponent.unsigned_abs() as usize);
        let divisor =
            if self.exponent > 0 { format!("0.{}1", &zeros[1..]) } else { format!("1{zeros}") };
        let magnitude = parse_ratio(&plain, &divisor);
        Ok(magnitude.map(|magnitude| if self.is_negative { -magnitude } else { magnitude }))
    }
}

/// `½`, `1½`, or `1 1/2` as a spreadsheet shows a number that is formatted as a fraction.
pub fn parse_mixed_fraction(text: &str) -> Option<Rational64> {
    if let Some(whole) = text.strip_suffix(is_vulgar_fraction) {
        let fraction: String = text[whole.len()..].nfkd().collect();
        let whole = whole.strip_prefix('+').unwrap_or(whole).trim_end_matches(is_blank);
        let zero = if whole.trim_start_matches(MINUS_SIGNS).is_empty() { "0" } else { "" };
        return parse_mixed_fraction(&format!("{whole}{zero} {}", fraction.replace('⁄', "/")));
    }
    let negative = text.strip_prefix(MINUS_SIGNS);
    let (whole, fraction) = negative.unwrap_or(text).split_once(is_blank)?;
    let (above, below) = fraction.trim_start_matches(is_blank).split_once('/')?;
    let number = |x: &str| x.parse::<i32>().ok().filter(|_| is_digits(x)).map(i64::from);
    // Three digits after a space may be thousands.
    let (whole, above) = (number(whole)?, number(above).filter(|_| above.len() < 3)?);
    let magnitude = Rational64::new(above, number(below).filter(|&below| above < below)?) + whole;
    Some(if negative.is_some() { -magnitude } else { magnitude })
}

pub fn is_vulgar_fraction(character: char) -> bool {
    matches!(character, '¼'..='¾' | '⅐'..='⅞')
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether this is a whole number, perhaps with one kind of mark between its thousands.
fn is_grouped(text: &str) -> bool {
    let Some(mark) = text.chars().find(|character| !character.is_ascii_digit()) else {
        return !text.is_empty();
    };
    let mut groups = text.split(mark);
    let is_first = |group: &str| is_digits(group) && group.len() <= 3 && !group.starts_with('0');
    (DECIMAL_MARKS.contains(&mark) || matches!(mark, '\'' | '’') || is_blank(mark))
        && groups.next().is_some_and(is_first)
        && groups.all(|group| is_digits(group) && group.len() == 3)
}
