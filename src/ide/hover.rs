//! What to tell about the text under a pointer: a symbol's signature and doc, and the odds of dice
//! or of a rule with no required arguments.

use std::ops::Range;

use super::{Cursor, Document};
use crate::api::{Error, Query};
use crate::report::Theme;

/// A hundredth of a second or so, in the exact engine's units.
const WORK_BUDGET: u64 = 8_000_000;
const THEME: Theme = Theme { colour: false, width: Some(60) };

pub struct Hover {
    pub range: Range<usize>,
    /// A symbol's signature, and its doc in Markdown that is not yet sanitised.
    pub symbol: Option<(String, String)>,
    pub odds: Option<QuickOdds>,
}

pub enum QuickOdds {
    /// As text, with a title.
    Chart(String),
    /// They take too long, or the rules can fail.
    Unavailable,
}

impl Document<'_> {
    /// `offset` must be a character boundary of the decoded text.
    pub fn hover(&self, offset: usize) -> Result<Option<Hover>, Error> {
        let index = self.index()?;
        let cursor = Cursor::new(index.text(), offset);
        let Some(symbol) = index.resolve(&cursor) else {
            let roll = index.roll_at(&cursor).filter(|_| !cursor.in_comment);
            return Ok(roll.and_then(|(span, needs_module)| {
                let odds = self.quick_odds(index.sources.text(span), needs_module)?;
                Some(Hover { range: span.range(), symbol: None, odds: Some(odds) })
            }));
        };
        let call = symbol.has_all_defaults.then(|| format!("{}()", cursor.path()));
        let notes = symbol.doc.notes.iter().map(|(kind, text)| format!("{}: {text}", kind.label()));
        let doc: Vec<_> = symbol.doc.paragraphs.iter().cloned().chain(notes).collect();
        Ok(Some(Hover {
            range: cursor.word,
            symbol: Some((symbol.short_heading(), doc.join("\n\n"))),
            odds: call.and_then(|call| self.quick_odds(&call, true)),
        }))
    }

    /// `None` if the expression does not compile.
    fn quick_odds(&self, text: &str, needs_module: bool) -> Option<QuickOdds> {
        let module = needs_module.then(|| self.module.clone());
        let query = Query { module, text: Some(text.into()), ..Query::default() };
        Some(match self.context.prepare(&query).ok()?.quick_chart(WORK_BUDGET, THEME) {
            Some(chart) => QuickOdds::Chart(format!("Odds of {text}\n\n{chart}")),
            None => QuickOdds::Unavailable,
        })
    }
}
