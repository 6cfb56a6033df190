//! Panic-mode error recovery: replaces each line that fails to parse with an error node, keeping
//! the names it declares so that their uses cause no further errors.

use lalrpop_util::{ErrorRecovery, ParseError};

use super::builder::{Builder, TokenRange};
use super::context::{DIAGNOSTIC_LIMIT, FatalError, too_many_errors};
use super::hints::ErrorSite;
use super::keywords::kind_at;
use super::token::{Token, TokenKind, split_at_commas};
use super::tree::*;
use crate::source::Diagnostic;

/// A line that failed to parse.
pub struct SkippedLine {
    pub line: TokenRange,
    /// The index of the unexpected token.
    pub index: usize,
    /// The names of the terminals that were valid there.
    pub expected: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LineKind {
    Statement,
    Member,
    Modifier,
    Row,
    Arm,
    Value,
}

impl Builder<'_> {
    /// Recovery is slow, so the parse is aborted well after the last error that could be shown.
    pub fn skip_line(
        &mut self,
        line: TokenRange,
        recovery: ErrorRecovery<usize, TokenKind, FatalError>,
    ) -> Result<SkippedLine, FatalError> {
        self.skipped_count += 1;
        if self.skipped_count > 10 * DIAGNOSTIC_LIMIT.max {
            return Err(too_many_errors(self.span(line)));
        }
        Ok(match recovery.error {
            ParseError::UnrecognizedToken { token: (index, ..), expected } => {
                SkippedLine { line, index, expected }
            }
            _ => SkippedLine { index: line.end, line, expected: Vec::new() },
        })
    }

    pub fn recover(&mut self, skipped: SkippedLine, line_kind: LineKind) -> Expr {
        let span = self.span(skipped.line.clone());
        // Unless the line starts with a known keyword, its `{ }` was classified by a guess.
        if !opens_known_body(self.tokens[skipped.line.start].kind) {
            while self.skipped_lines.pop_if(|(inner, _)| inner.index > skipped.index).is_some() {}
        }
        self.skipped_lines.push((skipped, line_kind));
        Expr { kind: ExprKind::Error, span }
    }

    /// Keeps the name in `rule f(…`, even if the word before it is misspelt.
    pub fn recover_top_line(&mut self, skipped: SkippedLine) {
        let line = skipped.line.clone();
        let first = self.tokens[line.start].kind;
        let is_override = self.qualifiers(line.start).any(|kind| kind == TokenKind::Override);
        let heading = line.start + self.qualifiers(line.start).count();
        let [keyword, name, after] = [0, 1, 2].map(|offset| kind_at(self.tokens, heading + offset));
        let defines = name == TokenKind::Name
            && (keyword.starts_definition()
                || keyword == TokenKind::Name && after.closer().is_some());
        if !defines && !first.starts_item() {
            let statement = self.recover_statement(skipped);
            return self.tree.script.push(statement);
        }
        let error_node = self.recover(skipped, LineKind::Statement);
        // The names in a broken statement are not reported as unknown, and an `amend` may add some.
        if first == TokenKind::Amend {
            self.tree.script.insert(0, error_node);
        }
        if defines {
            let name = self.name(heading + 1);
            let kind = ItemKind::Define { name, definition: Definition::Error, is_override };
            self.push_item(line, kind);
        }
    }

    /// Keeps the name in `x = …`, and in `let x = …`.
    pub fn recover_statement(&mut self, skipped: SkippedLine) -> Expr {
        let line = &self.tokens[skipped.line.clone()];
        let error_node = self.recover(skipped, LineKind::Statement);
        let is_word = |token: &&Token| matches!(token.kind, TokenKind::Name | TokenKind::Const);
        let words = line.iter().take_while(is_word).count();
        if words == 0 || !matches!(kind_at(line, words), TokenKind::Equals | TokenKind::Colon) {
            return error_node;
        }
        let Name { text, span } = self.name_at(line[words - 1].span);
        let target = Box::new(Expr { kind: ExprKind::Name(text), span });
        let (span, value) = (error_node.span, Box::new(error_node));
        Expr { kind: ExprKind::Assign { target, operator: None, value }, span }
    }

    /// Keeps whatever starts the line, and each name that follows a comma outside brackets.
    pub fn recover_members(&mut self, skipped: SkippedLine) -> Vec<Field> {
        let line = &self.tokens[skipped.line.clone()];
        let error_node = self.recover(skipped, LineKind::Member);
        let later = split_at_commas(line).skip(1).filter_map(|part| part.first());
        let names =
            line.first().into_iter().chain(later.filter(|first| first.kind == TokenKind::Name));
        let field = |name: &Token| Field {
            name: self.name_at(name.span),
            ty: None,
            default: Some(error_node.clone()),
            doc: Doc::new(),
            span: name.span,
        };
        names.map(field).collect()
    }

    pub fn recover_modifier(&mut self, skipped: SkippedLine) -> ModifierLine {
        let line = self.modifier_line(skipped.line.clone(), ModifierKind::Error);
        self.recover(skipped, LineKind::Modifier);
        line
    }

    pub fn recover_row(&mut self, skipped: SkippedLine) -> Row {
        let row = self.row(skipped.line.clone(), Vec::new());
        self.recover(skipped, LineKind::Row);
        row
    }

    pub fn report_skipped_lines(&self) {
        for &(ref skipped, line_kind) in &self.skipped_lines {
            if self.context.is_over_error_limit() {
                return;
            }
            let line = &self.tokens[skipped.line.start..=skipped.line.end];
            if line.iter().all(|token| token.kind != TokenKind::Invalid) {
                let index = skipped.index.saturating_sub(skipped.line.start);
                let (context, expected) = (self.context, &skipped.expected);
                context.report(ErrorSite { context, line, index, line_kind, expected }.diagnose());
            }
        }
    }

    /// Converts the error that ended the parse. Any line can be skipped, so it should be a limit.
    pub fn to_fatal_error(&self, error: ParseError<usize, TokenKind, FatalError>) -> FatalError {
        let index = match error {
            ParseError::User { error } => return error,
            ParseError::UnrecognizedToken { token: (index, ..), .. } => index,
            _ => self.tokens.len(),
        };
        let fatal = Diagnostic::error("syntax", "the text cannot be read");
        Box::new(fatal.label(self.span(index..index + 1), "from here on"))
    }
}

fn opens_known_body(first: TokenKind) -> bool {
    use TokenKind::{For, If, Match, Repeat, Secretly, While};
    first.starts_item() || matches!(first, If | For | While | Repeat | Match | Secretly)
}
