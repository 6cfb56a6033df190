//! Measures, truncates and wraps text from built-in font metrics, since no font file is available.
//!
//! Plots request Helvetica or a metric-compatible font. Widths in other scripts are overestimated,
//! since a gap is better than an overlap.

use unicode_normalization::char::decompose_canonical;
use unicode_width::UnicodeWidthChar;

use super::canvas::{FOREGROUND, MUTED};
use crate::report::text::sanitise_char;

pub const FONT_FAMILY: &str = "Helvetica, Arial, 'Liberation Sans', sans-serif";

/// Helvetica's advance widths from the space to the tilde, in thousandths of an em.
const ASCII_WIDTHS: [u16; 95] = [
    278, 278, 355, 556, 556, 889, 667, 222, 333, 333, 389, 584, 278, 333, 278, 278, 556, 556, 556,
    556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556, 1015, 667, 667, 722, 722, 667,
    611, 778, 722, 278, 500, 667, 556, 833, 722, 778, 667, 778, 722, 667, 611, 722, 667, 944, 667,
    667, 611, 278, 278, 278, 469, 556, 333, 556, 556, 500, 556, 556, 278, 556, 556, 222, 222, 500,
    222, 833, 556, 556, 556, 556, 333, 500, 278, 556, 500, 722, 500, 500, 500, 334, 260, 334, 584,
];
/// Bounds a line's length even if its characters have zero width.
const MAX_LINE_CHARS: usize = 400;

#[derive(Clone, Copy)]
pub struct Font {
    pub size: f64,
    pub is_bold: bool,
    pub colour: &'static str,
}

pub const TITLE: Font = Font { size: 18.0, is_bold: true, colour: FOREGROUND };
pub const SUBTITLE: Font = Font { size: 13.0, is_bold: false, colour: MUTED };
pub const HEADING: Font = Font { size: 13.0, is_bold: true, colour: FOREGROUND };
pub const LABEL: Font = Font { size: 13.0, is_bold: false, colour: FOREGROUND };
pub const NUMBER: Font = Font { size: 12.0, is_bold: false, colour: FOREGROUND };
pub const AXIS: Font = Font { size: 12.0, is_bold: false, colour: MUTED };
pub const SMALL: Font = Font { size: 11.0, is_bold: false, colour: MUTED };
/// For densely packed numbers.
pub const SMALL_NUMBER: Font = Font { size: 10.5, is_bold: false, colour: FOREGROUND };

impl Font {
    pub fn bold(self) -> Self {
        Self { is_bold: true, ..self }
    }

    pub fn with_colour(self, colour: &'static str) -> Self {
        Self { colour, ..self }
    }

    pub fn line_height(self) -> f64 {
        (self.size * 1.3).round()
    }

    pub fn width(self, text: &str) -> f64 {
        text.chars().map(|character| self.advance(character)).sum()
    }

    pub fn max_width<T: AsRef<str>>(self, texts: impl IntoIterator<Item = T>) -> f64 {
        texts.into_iter().map(|text| self.width(text.as_ref())).fold(0.0, f64::max)
    }

    fn advance(self, character: char) -> f64 {
        em_width(sanitise_xml_char(character)) * self.size * if self.is_bold { 1.1 } else { 1.02 }
    }

    /// Replaces the middle of the text with `…` if it is wider than `available`.
    pub fn truncate(self, text: &str, available: f64) -> String {
        if self.fitting_bytes(text.chars(), available) == text.len() {
            return text.into();
        }
        let half = (available - self.width("…")) / 2.0;
        let [head, tail] =
            [self.fitting_bytes(text.chars(), half), self.fitting_bytes(text.chars().rev(), half)];
        format!("{}…{}", &text[..head], &text[(text.len() - tail).max(head)..])
    }

    /// Wraps greedily to at most `max_lines` lines, truncating the last if necessary.
    pub fn wrap(self, text: &str, available: f64, max_lines: usize) -> Vec<String> {
        let (mut lines, mut rest) = (Vec::new(), text.trim());
        while lines.len() + 1 < max_lines {
            let end = self.fitting_bytes(rest.chars(), available);
            if end == rest.len() || end == 0 {
                break;
            }
            let after = |breaks: &[char]| rest[..end].rfind(breaks).map(|at| at + 1);
            let at_space = if rest[end..].starts_with(' ') { Some(end) } else { after(&[' ']) };
            let breaks = [at_space, after(&['_', '.', ',', '/', '-'])];
            let end = breaks.into_iter().flatten().find(|&at| 3 * at > end).unwrap_or(end);
            lines.push(rest[..end].trim_end().into());
            rest = rest[end..].trim_start();
        }
        lines.extend((!rest.is_empty()).then(|| self.truncate(rest, available)));
        lines
    }

    /// The length in bytes of the longest prefix that fits.
    fn fitting_bytes(self, characters: impl Iterator<Item = char>, available: f64) -> usize {
        let mut used = 0.0;
        let fits = |&character: &char| {
            used += self.advance(character);
            used <= available + 1e-6
        };
        characters.take(MAX_LINE_CHARS).take_while(fits).map(char::len_utf8).sum()
    }
}

/// Replaces a character that XML forbids, or a bidirectional override, with a placeholder.
pub fn sanitise_xml_char(character: char) -> char {
    match character {
        '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER,
        _ => sanitise_char(character),
    }
}

fn em_width(character: char) -> f64 {
    let mut base = None;
    decompose_canonical(character, |part| _ = base.get_or_insert(part));
    match (base.unwrap_or(character), character.width()) {
        (base @ ' '..='~', _) => f64::from(ASCII_WIDTHS[base as usize - 0x20]) / 1000.0,
        (_, Some(0)) => 0.0,
        ('·' | '‘' | '’', _) => 0.34,
        ('±' | '−' | '×' | '≤' | '≥', _) => 0.6,
        ('\u{1f000}'..='\u{1ffff}' | '\u{2600}'..='\u{27bf}', _) => 1.3,
        ('ж' | 'м' | 'ф' | 'ш' | 'щ' | 'ы' | 'ю' | 'ω' | 'æ' | 'œ', _) => 0.9,
        (letter, Some(1)) if letter.is_lowercase() => 0.62,
        _ => 1.0,
    }
}
