//! Computes each line's indentation in one pass, with a stack of open brackets.
//!
//! A bracket's contents are indented one level from the line that opens it. So is a continuation
//! line, except that `else` aligns with an `if` that starts its line, and the operands of a bare
//! chain of `and`, `or` or `+` align with one another.

use super::lines::{FormatToken, TokenLine};
use crate::syntax::token::TokenKind::{self, *};

#[derive(Clone, Copy)]
pub struct LineIndent {
    pub depth: usize,
    /// The enclosing bracket's kind and unique id.
    pub enclosing: (TokenKind, usize),
}

pub fn compute_indents(lines: &[TokenLine]) -> Vec<LineIndent> {
    let level = IndentLevel::new((OpenBrace, 0), 0);
    let mut indenter = Indenter { level, outer: Vec::new(), bracket_count: 0, margin: 0 };
    let mut indents = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let Some(first) = line.tokens.first() else { continue };
        let inner = indenter.level.indent_at(indenter.level.depth);
        let indent = indenter.start_line(first);
        // A comment is indented like the line below it, unless that line closes its bracket.
        indents.resize(index, if first.kind.is_closer() { inner } else { indent });
        // The words for an `else` stand with it, even after a closer.
        if first.kind == CloseBrace && line.tokens.get(1).is_some_and(|next| next.kind == Else) {
            let is_doc = |above: &&TokenLine| {
                above.tokens.is_empty() && above.comment.is_some_and(|x| x.starts_with("##"))
            };
            indents[index - lines[..index].iter().rev().take_while(is_doc).count()..].fill(indent);
        }
        indents.push(indent);
        line.tokens.iter().enumerate().for_each(|(at, token)| indenter.advance(token, at == 0));
    }
    indents.resize(lines.len(), indenter.level.indent_at(0));
    indents
}

struct Indenter {
    level: IndentLevel,
    outer: Vec<IndentLevel>,
    /// How many have been opened.
    bracket_count: usize,
    /// The indent of the closer of a bracket opened here.
    margin: usize,
}

/// The inside of one pair of brackets, or the whole file.
struct IndentLevel {
    enclosing: (TokenKind, usize),
    /// The indent of a line that is not a continuation.
    depth: usize,
    /// The indent of the line that began the current statement, or the value or branch in it.
    clause_depth: usize,
    /// Whether that clause is, so far, only operands and operators.
    is_chain: bool,
    /// The indent for a `then` or `else` of the latest `if`.
    branch_depth: usize,
}

impl IndentLevel {
    fn new(enclosing: (TokenKind, usize), depth: usize) -> Self {
        Self { enclosing, depth, clause_depth: depth, is_chain: false, branch_depth: depth }
    }

    fn indent_at(&self, depth: usize) -> LineIndent {
        LineIndent { depth, enclosing: self.enclosing }
    }

    fn start_clause(&mut self, depth: usize) -> usize {
        (self.clause_depth, self.is_chain) = (depth, true);
        depth
    }
}

impl Indenter {
    fn start_line(&mut self, first: &FormatToken) -> LineIndent {
        let level = &mut self.level;
        self.margin = match (first.previous, first.kind) {
            (_, closer) if closer.is_closer() => {
                let depth = level.depth.saturating_sub(1);
                return self.outer.last().unwrap_or(level).indent_at(depth);
            }
            (Comma, _) if first.enclosing == OpenBrace => level.depth + 1,
            (End | Comma, _) => level.start_clause(level.depth),
            (opener, _) if opener.closer().is_some() => level.start_clause(level.depth),
            (Equals | PlusEquals | MinusEquals | FatArrow | Then | Else | Colon | Usually, _)
            | (_, Usually) => level.start_clause(level.clause_depth + 1),
            (CloseBrace, Else | Until) => level.start_clause(self.margin),
            (_, Then | Else) => level.start_clause(level.branch_depth),
            (_, For | If) if first.enclosing == OpenBracket => level.start_clause(level.depth),
            (_, kind) => level.clause_depth + usize::from(kind == Dot || !level.is_chain),
        };
        level.indent_at(self.margin)
    }

    fn advance(&mut self, token: &FormatToken, starts_line: bool) {
        let level = &mut self.level;
        match token.kind {
            If if starts_line => level.branch_depth = level.clause_depth,
            If if token.previous != Else => level.branch_depth = level.clause_depth + 1,
            _ => {}
        }
        level.is_chain &= !ends_operator_chain(token.kind);
        if token.kind.closer().is_some() {
            // A block belongs to its `if` or `while`, however many lines the condition takes.
            let margin = if token.kind.opens_lines() { level.clause_depth } else { self.margin };
            self.bracket_count += 1;
            let inner = IndentLevel::new((token.kind, self.bracket_count), margin + 1);
            self.outer.push(std::mem::replace(level, inner));
        } else if let Some(outer) = self.outer.pop_if(|_| token.kind.is_closer()) {
            self.margin = std::mem::replace(level, outer).depth - 1;
        }
    }
}

fn ends_operator_chain(kind: TokenKind) -> bool {
    matches!(kind, If | Then | Else | For | While | Until | Match | Return | Expect | Snapshot)
        || matches!(kind, Equals | PlusEquals | MinusEquals | FatArrow | Colon | Text)
        || matches!(kind, Wants | Usually)
}
