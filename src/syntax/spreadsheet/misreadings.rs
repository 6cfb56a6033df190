//! Judges cells that parse as arithmetic or dice but may mean something else: `4/6` and `D1`.
//!
//! A column or a grid is judged as a whole, and draws at most one diagnostic. The caller adds the
//! help, since the spelling that settles it differs between enums and tables.

use num_rational::Rational64;

use super::fields::is_blank;
use super::figures::split_unit;
use crate::source::{Diagnostic, Span};

/// For cells such as `4/6`, given with their texts: an error if one is a fraction that nobody would
/// write, else a warning.
pub fn judge_fractions<'t>(cells: impl Iterator<Item = (Span, &'t str)>) -> Option<Diagnostic> {
    let fractions = cells.filter(|(_, text)| text.contains('/')).filter_map(|(span, text)| {
        let figure = split_unit(text).map_or(text, |(bytes, _)| &text[bytes]);
        let (above, below) = figure.split_once('/')?;
        let [above, below] =
            [above, below].map(|x| x.trim_matches(is_blank).parse::<i32>().ok().map(i64::from));
        Some((span, text, above?, below?))
    });
    let fractions: Vec<_> = fractions.collect();
    let unlikely = fractions
        .iter()
        .find(|(.., above, below)| *below <= 1 || Rational64::new(*above, *below).denom() != below);
    let &(span, text, above, below) = unlikely.or(fractions.first())?;
    let label = format!("{above} divided by {below}, or {above} and {below}?");
    let diagnostic = match unlikely {
        Some(_) => Diagnostic::error("unclear-slash", format!("`{text}` can be read in two ways")),
        None => Diagnostic::warning("unclear-slash", format!("`{text}` is read as a fraction")),
    };
    Some(diagnostic.label(span, label))
}

/// The error for cells that look like dice, if one is `D1`, which nobody rolls.
pub fn judge_dice_codes<'t>(
    mut cells: impl Iterator<Item = (Span, &'t str)>,
) -> Option<Diagnostic> {
    let (span, text) = cells.find(|(_, text)| *text == "D1")?;
    let error = Diagnostic::error("unclear-dice", format!("`{text}` can be read in two ways"));
    Some(error.label(span, "a die with one side, or the name of a result?"))
}
