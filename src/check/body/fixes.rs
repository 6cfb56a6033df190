//! Builds fixes from the user's own expressions, with the brackets that precedence needs.
//!
//! Brackets leave no instruction, so a lowered expression's span lacks them.

use super::BodyChecker;
use crate::source::{Fix, Span};
use crate::syntax::Precedence;

impl BodyChecker<'_, '_> {
    /// Puts text around an expression that may then be of any kind, as an argument may.
    pub fn wrap(&self, span: Span, before: &str, after: &str) -> Fix {
        Fix::wrap(span, before, self.snippet(span), after)
    }

    /// Puts text around an expression that must then bind at least as tightly as `level`.
    pub fn wrap_operand(&self, span: Span, level: Precedence, before: &str, after: &str) -> Fix {
        let span = self.with_brackets(span);
        match Precedence::of(self.sources.text(span)) < level {
            true => self.wrap(span, &format!("{before}("), &format!("){after}")),
            false => self.wrap(span, before, after),
        }
    }

    /// Follows an expression with a field or a method.
    pub fn append(&self, span: Span, suffix: &str) -> Fix {
        self.wrap_operand(span, Precedence::Postfix, "", suffix)
    }

    /// The text of an expression, to be copied to where it must bind as tightly as `level`.
    pub fn operand(&self, span: Span, level: Precedence) -> String {
        let text = self.snippet(span);
        if Precedence::of(text) < level { format!("({text})") } else { text.into() }
    }

    /// Replaces an operand with a comparison, in brackets if an operator beside it would split it.
    pub fn replace_with_comparison(&self, span: Span, comparison: String) -> Fix {
        let (before, after) = self.surroundings(span);
        let is_split = ["==", "!=", "<=", ">=", "<", "+", "-", "*", "/"]
            .iter()
            .any(|sign| before.ends_with(sign) || after.starts_with(sign))
            || after.starts_with(['>', '.']);
        Fix::replace(span, if is_split { format!("({comparison})") } else { comparison })
    }

    /// Adds an item to the end of the rule file that `span` is in. A question can declare nothing.
    pub fn declare(&self, span: Span, item: &str) -> Fix {
        let file = self.sources.rule_file(span);
        let text = &self.sources.file(file).text;
        let gap = if text.ends_with('\n') { "\n" } else { "\n\n" };
        Fix::after(Span::new(file, 0, text.len()), format!("{gap}{item}\n"))
            .only_if(self.scope().files.contains(&file))
    }

    /// Adds a `use` line to the rule file that `span` is in, below the file's own doc.
    pub fn import(&self, span: Span, module: &str) -> Fix {
        let file = self.sources.rule_file(span);
        let text = &self.sources.file(file).text;
        let comments = text.split_inclusive('\n').take_while(|line| line.starts_with('#'));
        let end: usize = comments.map(str::len).sum();
        let at = if text[end..].starts_with('\n') { end + 1 } else { 0 };
        Fix::replace(Span::new(file, at, at), format!("use {module}\n"))
            .only_if(self.scope().files.contains(&file))
    }

    /// The text of the file before and after `span`, without the spaces next to it.
    pub fn surroundings(&self, span: Span) -> (&str, &str) {
        let text = &self.sources.file(span.file).text;
        let (before, after) = (&text[..span.start as usize], &text[span.end as usize..]);
        (before.trim_end_matches(' '), after.trim_start_matches(' '))
    }

    /// Widens `span` over any brackets that only group it, unlike those of a call.
    fn with_brackets(&self, mut span: Span) -> Span {
        let ends_callee = |c: char| c.is_alphanumeric() || matches!(c, '_' | ')' | ']');
        while let (before, after) = self.surroundings(span)
            && let Some(outside) = before.trim_end().strip_suffix('(')
            && let Some(rest) = after.trim_start().strip_prefix(')')
            && !outside.ends_with(ends_callee)
        {
            let length = self.sources.file(span.file).text.len();
            span = Span::new(span.file, outside.len(), length - rest.len());
        }
        span
    }
}
