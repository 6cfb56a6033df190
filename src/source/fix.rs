//! Helps, and the fixes that they spell.
//!
//! A [`Fix`] displays as the code that it writes, and [`help!`] puts it in a sentence and keeps its
//! edits. So what the user reads is what an editor applies, and what the tests apply and check.

use std::fmt;

use super::Span;

/// Stands for code that only the user can supply, or that is too long to quote.
const PLACEHOLDER: char = '…';

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub replacement: String,
}

/// One way to mend a mistake.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    /// The code that the help shows. A fix in several places has one for each.
    pub spellings: Vec<String>,
    /// In one file, in source order, and disjoint.
    pub edits: Vec<Edit>,
}

/// Advice, with a fix for each alternative that can be applied as it stands.
#[derive(Clone, Default)]
pub struct Help {
    pub text: String,
    pub fixes: Vec<Fix>,
}

/// Like `format!`, where each positional argument is a [`Fix`].
macro_rules! help {
    ($text:literal) => {
        $crate::source::Help::from(format!($text))
    };
    ($text:literal, $($fix:expr),+ $(,)?) => {{
        let mut help = $crate::source::Help::default();
        help.text = format!($text, $(help.offer($fix)),+);
        help
    }};
}
pub(crate) use help;

impl Fix {
    pub fn replace(span: Span, replacement: impl Into<String>) -> Self {
        let replacement = replacement.into();
        Self { spellings: vec![replacement.trim().into()], edits: vec![Edit { span, replacement }] }
    }

    pub fn before(span: Span, text: impl Into<String>) -> Self {
        Self::replace(Span { end: span.start, ..span }, text)
    }

    pub fn after(span: Span, text: impl Into<String>) -> Self {
        Self::replace(Span { start: span.end, ..span }, text)
    }

    /// Inserts text around `span`. `quoted` is how the help shows what lies there.
    pub fn wrap(span: Span, before: &str, quoted: &str, after: &str) -> Self {
        let mut edits = Self::before(span, before).and(Self::after(span, after)).edits;
        edits.retain(|edit| !edit.replacement.is_empty());
        Self { spellings: vec![format!("{before}{quoted}{after}").trim().into()], edits }
    }

    /// Shows the fix between text that is there already.
    pub fn amid(mut self, before: &str, after: &str) -> Self {
        self.spellings[0] = format!("{before}{}{after}", self.spellings[0]);
        self
    }

    /// Both fixes as one, which needs the edits of each.
    pub fn and(mut self, other: Self) -> Self {
        let is_whole = !self.edits.is_empty() && !other.edits.is_empty();
        self.spellings.extend(other.spellings);
        self.edits.extend(other.edits);
        self.edits.sort_by_cached_key(|edit| edit.span);
        self.only_if(is_whole)
    }

    /// Otherwise the help shows it as a pattern, which is not applied.
    pub fn only_if(self, applies: bool) -> Self {
        if applies { self } else { Self { edits: Vec::new(), ..self } }
    }

    pub fn span(&self) -> Span {
        self.edits.iter().map(|edit| edit.span).reduce(Span::to).unwrap_or_default()
    }

    /// `text` is the whole of the file that the fix is in.
    pub fn apply(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for Edit { span, replacement } in self.edits.iter().rev() {
            text.replace_range(span.range(), replacement);
        }
        text
    }
}

impl fmt::Display for Fix {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "`{}`", self.spellings[0])
    }
}

impl Help {
    /// Keeps the fix if it can be applied, and returns its spelling.
    pub fn offer(&mut self, fix: Fix) -> String {
        let spelling = fix.to_string();
        let is_pattern = fix.edits.iter().any(|edit| edit.replacement.contains(PLACEHOLDER));
        if !is_pattern && !fix.edits.is_empty() {
            self.fixes.push(fix);
        }
        spelling
    }

    /// Adds a fix that the text describes in words.
    pub fn with(mut self, fix: Fix) -> Self {
        self.offer(fix);
        self
    }

    /// "Write `a`, `b` or `c`."
    pub fn write_one_of(fixes: impl IntoIterator<Item = Fix>) -> Self {
        let mut help = Self::default();
        let spellings: Vec<_> = fixes.into_iter().map(|fix| help.offer(fix)).collect();
        help.text = format!("Write {}.", super::english::join_list(spellings, "or"));
        help
    }

    /// Adds a further sentence.
    pub fn then(mut self, next: impl Into<Self>) -> Self {
        let Self { text, fixes } = next.into();
        self.text = format!("{} {text}", self.text);
        self.fixes.extend(fixes);
        self
    }
}

impl<T: Into<String>> From<T> for Help {
    fn from(text: T) -> Self {
        Self { text: text.into(), fixes: Vec::new() }
    }
}
