//! Sanitising, measuring and truncating text for a terminal.

use std::borrow::Cow;

use anstyle::Style;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub use crate::source::limits::format_count;

/// The output device's capabilities.
#[derive(Clone, Copy, Debug, Default)]
pub struct Theme {
    pub colour: bool,
    /// Columns, if the output goes to a terminal.
    pub width: Option<usize>,
}

impl Theme {
    pub const PLAIN: Self = Self { colour: false, width: None };

    /// Applies [`sanitise`] to the text, and then `style` if colour is on.
    pub fn paint(self, style: Style, text: &str) -> String {
        let text = sanitise(text);
        if self.colour { format!("{style}{text}{style:#}") } else { text.into_owned() }
    }
}

/// Removes the colour escape sequences from sanitised text.
pub fn strip_ansi(styled: &str) -> String {
    let mut pieces = styled.split('\x1b');
    let first = pieces.next();
    first.into_iter().chain(pieces.filter_map(|piece| Some(piece.split_once('m')?.1))).collect()
}

/// Whether it is a control character, a line separator or a bidirectional override.
pub fn is_unsafe_char(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Replaces an unsafe character with a visible placeholder, such as `␛`.
pub fn sanitise_char(character: char) -> char {
    match character {
        '\t' => ' ',
        '\0'..' ' => char::from_u32(0x2400 + character as u32).unwrap_or_default(),
        _ if is_unsafe_char(character) => char::REPLACEMENT_CHARACTER,
        _ => character,
    }
}

/// Replaces every unsafe character, including newlines.
pub fn sanitise(text: &str) -> Cow<'_, str> {
    let is_unsafe = text.contains(is_unsafe_char);
    if is_unsafe { text.chars().map(sanitise_char).collect() } else { text.into() }
}

/// As [`sanitise`], but keeps newlines.
pub fn sanitise_lines(text: &str) -> String {
    text.chars().map(|c| if c == '\n' { c } else { sanitise_char(c) }).collect()
}

/// The width of the sanitised text, in terminal columns.
pub fn display_width(text: &str) -> usize {
    sanitise(text).width()
}

/// Replaces the middle of the text with `…` if it is wider than `max_width` columns.
pub fn truncate_middle(text: &str, max_width: usize) -> Cow<'_, str> {
    if text.width() <= max_width {
        return text.into();
    }
    let fitting_bytes = |characters: &mut dyn Iterator<Item = char>| {
        let mut used = 0;
        let fits = |character: &char| {
            used += character.width().unwrap_or(1);
            2 * used < max_width
        };
        characters.take_while(fits).map(char::len_utf8).sum::<usize>()
    };
    let (head, tail) = (fitting_bytes(&mut text.chars()), fitting_bytes(&mut text.chars().rev()));
    format!("{}…{}", &text[..head], &text[text.len() - tail..]).into()
}
