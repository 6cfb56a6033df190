//! Attaches `##` doc comments to the file and to each item, field, word, row, modifier and step.

use super::builder::TokenRange;
use super::context::ParseContext;
use super::doc_text::parse_note;
use super::token::{Token, TokenKind};
use super::tree::{AnchoredDoc, Doc, Note};
use crate::source::Span;

pub struct DocComments<'a> {
    context: &'a ParseContext<'a>,
    tokens: &'a [Token],
    /// The comments after the file's own doc.
    comments: &'a [Token],
}

impl<'a> DocComments<'a> {
    /// Also returns the file's doc: the first `##` block, if a blank line follows it, or a line
    /// that takes no doc.
    pub fn new(
        context: &'a ParseContext,
        tokens: &'a [Token],
        comments: &'a [Token],
    ) -> (Self, Doc) {
        let docs = Self { context, tokens, comments };
        let leading = docs.comments_before(0);
        let first = leading.iter().position(|&comment| docs.doc_text(comment).is_some());
        let takes_no_doc =
            |token: &Token| matches!(token.kind, TokenKind::Extends | TokenKind::Use);
        let last = first.and_then(|first| {
            let mut block = first..leading.len();
            let whole = block.clone().last().filter(|_| tokens.first().is_some_and(takes_no_doc));
            block.find(|&index| docs.precedes_blank_line(leading[index])).or(whole)
        });
        let (file_comments, comments) = comments.split_at(last.map_or(0, |last| last + 1));
        let doc = file_comments.iter().filter_map(|&comment| docs.doc_text(comment)).collect();
        (Self { comments, ..docs }, doc)
    }

    /// The lines above the tokens, then the one that trails them.
    pub fn doc_for(&self, range: TokenRange) -> Doc {
        let above = |&comment| self.doc_text(comment).filter(|_| self.is_on_own_line(comment));
        let mut doc: Doc = self.comments_before(range.start).iter().filter_map(above).collect();
        doc.extend(self.trailing_comment(range).and_then(|comment| self.doc_text(comment)));
        doc
    }

    /// The tokens' `span`, with their doc and any comment that trails them.
    pub fn extent(&self, range: TokenRange, span: Span) -> Span {
        let is_doc =
            |comment: &&Token| self.doc_text(**comment).is_some() && self.is_on_own_line(**comment);
        let first = self.comments_before(range.start).iter().find(is_doc);
        let first = first.map_or(span, |comment| comment.span);
        first.to(self.trailing_comment(range).map_or(span, |comment| comment.span))
    }

    /// The notes in `comments`, which must be all the comments in the file.
    pub fn notes(&self, comments: &[Token]) -> Vec<Note> {
        let file_doc_length = comments.len() - self.comments.len();
        let (mut found, mut position) = (Vec::new(), 0);
        for block in comments.chunk_by(|above, below| self.is_next_line(above.span, below.span)) {
            let lines: Vec<_> =
                block.iter().map(|&c| self.doc_text(c).unwrap_or_default()).collect();
            for (index, (line, comment)) in lines.iter().zip(block).enumerate() {
                let mut later = lines[index + 1..].iter().map(String::as_str);
                let (span, is_file_level) = (comment.span, position + index < file_doc_length);
                let note = parse_note(line, &mut later);
                found.extend(note.map(|((kind, text), _)| Note {
                    kind,
                    text,
                    span,
                    is_file_level,
                }));
            }
            position += block.len();
        }
        found
    }

    pub fn anchored_docs(&self) -> Vec<AnchoredDoc> {
        let mut docs: Vec<AnchoredDoc> = Vec::new();
        for &comment in self.comments {
            let Some(line) = self.doc_text(comment) else { continue };
            let (anchor, span) = (self.anchor_of(comment), comment.span);
            match docs.last_mut() {
                Some(doc) if doc.anchor == anchor && self.is_next_line(doc.span, span) => {
                    doc.lines.push(line);
                    doc.span = doc.span.to(span);
                }
                _ => docs.push(AnchoredDoc { lines: vec![line], span, anchor }),
            }
        }
        docs
    }

    fn anchor_of(&self, comment: Token) -> u32 {
        let line_start = comment.span.start - self.context.line_before(comment.span).len() as u32;
        let first = self.tokens.partition_point(|token| token.span.start < line_start);
        let mut code = self.tokens[first..].iter().filter(|token| token.kind != TokenKind::End);
        match (code.next(), code.next()) {
            (Some(close), Some(next))
                if (close.kind, next.kind) == (TokenKind::CloseBrace, TokenKind::Else) =>
            {
                next.span.start
            }
            (first, _) => first.map_or(u32::MAX, |token| token.span.start),
        }
    }

    fn is_next_line(&self, above: Span, below: Span) -> bool {
        let between = &self.context.text[above.end as usize..below.start as usize];
        between.trim().is_empty() && between.matches('\n').count() == 1
    }

    fn trailing_comment(&self, range: TokenRange) -> Option<Token> {
        let is_separator = |token: &&Token| matches!(token.kind, TokenKind::Comma | TokenKind::End);
        let separators = self.tokens[range.end..].iter().take_while(is_separator).count();
        (range.end..=range.end + separators).find_map(|next| self.trailing_comment_before(next))
    }

    /// An item's doc may also trail the `{` or `=` that ends its heading.
    pub fn item_doc(&self, range: TokenRange) -> Doc {
        let mut doc = self.doc_for(range.clone());
        let mut depth = 0;
        let heading_end = range.into_iter().find(|&index| {
            let kind = self.tokens[index].kind;
            let ends_heading =
                kind == TokenKind::Equals || kind.closer() == Some(TokenKind::CloseBrace);
            let found = depth == 0 && ends_heading;
            depth += kind.depth_change();
            found
        });
        let trailing = heading_end.and_then(|index| self.trailing_comment_before(index + 1));
        doc.extend(trailing.and_then(|comment| self.doc_text(comment)));
        doc
    }

    /// The comments between a token and the one before it.
    fn comments_before(&self, index: usize) -> &'a [Token] {
        let start = index.checked_sub(1).map_or(0, |previous| self.tokens[previous].span.end);
        let end = self.tokens.get(index).map_or(u32::MAX, |token| token.span.start);
        let count_before =
            |offset| self.comments.partition_point(|comment| comment.span.start < offset);
        &self.comments[count_before(start)..count_before(end)]
    }

    fn trailing_comment_before(&self, index: usize) -> Option<Token> {
        self.comments_before(index).first().copied().filter(|&first| !self.is_on_own_line(first))
    }

    fn is_on_own_line(&self, comment: Token) -> bool {
        self.context.line_before(comment.span).chars().all(|c| c.is_whitespace() || c == '\u{FEFF}')
    }

    fn precedes_blank_line(&self, comment: Token) -> bool {
        let after = &self.context.text[comment.span.end as usize..];
        after.lines().nth(1).is_none_or(|line| line.trim().is_empty())
    }

    /// The text of a `##` line. A longer run of `#` is only decoration.
    fn doc_text(&self, comment: Token) -> Option<String> {
        let text = self.context.lexeme(comment).strip_prefix("##")?;
        // Pasted prose is often full of no-break spaces, at which no line could be wrapped.
        let text = text.replace(|x: char| x.is_whitespace() && !x.is_ascii(), " ");
        (!text.starts_with('#'))
            .then(|| text.strip_prefix(' ').unwrap_or(&text).trim_end().to_owned())
    }
}
