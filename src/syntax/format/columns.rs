//! Aligns table cells, modifier lists, match arrows and trailing comments, by display width.

use unicode_width::UnicodeWidthStr;

use super::indent::LineIndent;
use super::lines::{FormatToken, TokenLine};
use super::spacing::render_tokens;
use crate::syntax::token::TokenKind;
use crate::syntax::token::TokenKind::*;

const INDENT: &str = "  ";
const COMMENT_GAP: &str = "  ";
/// Outside tables, alignment never pushes a line past this column.
const MAX_WIDTH: usize = 100;
/// A wider gap between a pattern and its arrow is hard to read across.
const MAX_ARROW_GAP: usize = 20;

/// A partly rendered line.
struct LineBuilder<'a> {
    line: &'a TokenLine<'a>,
    indent: LineIndent,
    /// The line so far.
    text: String,
    /// What is still to be added, apart from the comment.
    rest: &'a [FormatToken<'a>],
}

pub fn render(lines: &[TokenLine], indents: &[LineIndent]) -> String {
    let builders = lines.iter().zip(indents).map(|(line, &indent)| LineBuilder::new(line, indent));
    let mut builders: Vec<_> = builders.collect();
    for body in builders.chunk_by_mut(|a, b| a.indent.enclosing == b.indent.enclosing) {
        if body[0].indent.enclosing.0 == OpenRows {
            align_table(body);
        }
        body.chunk_by_mut(|_, below| !below.line.follows_blank).for_each(align_paragraph);
    }

    let (mut output, mut above) = (String::new(), None);
    for builder in &builders {
        if above.is_some_and(|above| keeps_blank_between(above, builder.line)) {
            output.push('\n');
        }
        output.extend([&builder.text, "\n"]);
        above = Some(builder.line);
    }
    output
}

/// Blank lines are dropped just inside brackets.
fn keeps_blank_between(above: &TokenLine, below: &TokenLine) -> bool {
    let opens = above.last().and_then(TokenKind::closer).is_some() && above.comment.is_none();
    below.follows_blank && !opens && !below.first().is_some_and(TokenKind::is_closer)
}

fn align_table(builders: &mut [LineBuilder]) {
    let rows: Vec<_> = builders.iter().map(|builder| row_cells(builder.rest)).collect();
    let mut widths = Vec::new();
    for cells in rows.iter().flatten() {
        widths.resize(widths.len().max(cells.len()), 1);
        for (width, cell) in widths.iter_mut().zip(cells) {
            *width = cell.width().clamp(*width, MAX_WIDTH);
        }
    }
    for (builder, cells) in builders.iter_mut().zip(rows) {
        if builder.line.is_delimiter_row {
            let widths = if widths.is_empty() { &[1] } else { &widths[..] };
            builder.text.extend(widths.iter().map(|width| format!("|{}", "-".repeat(width + 2))));
        } else if let Some(cells) = cells {
            let cells = cells.into_iter().zip(&widths);
            let cells = cells.map(|(cell, &width)| format!("| {} ", pad_right(cell, width)));
            builder.text.extend(cells);
        } else {
            continue;
        }
        builder.text.push('|');
        builder.rest = &[];
    }
}

/// The cells of a line that is one whole row.
fn row_cells(tokens: &[FormatToken]) -> Option<Vec<String>> {
    let [first, inside @ .., last] = tokens else { return None };
    let is_pipe = |token: &FormatToken| token.kind == Pipe;
    let is_row = is_pipe(first) && is_pipe(last) && inside.iter().all(|x| x.previous != End);
    is_row.then(|| inside.split(is_pipe).map(render_tokens).collect())
}

/// Aligns lines that share a bracket and have no blank line between them.
fn align_paragraph(builders: &mut [LineBuilder]) {
    let opener = builders[0].indent.enclosing.0;
    if opener.opens_modifiers() {
        align_column(builders, |builder| builder.label_index());
        align_column(builders, |line| (line.has_emitted() && line.rest.len() > 1).then_some(1));
    } else if opener == OpenArms && has_similar_pattern_widths(builders) {
        align_column(builders, |builder| builder.arrow_index());
    }
    builders.iter_mut().for_each(|builder| builder.emit(builder.rest.len()));

    // A list's comments share a column. Those of statements do only if they are neighbours.
    let is_list = opener != OpenBrace;
    for run in builders.chunk_by_mut(|a, b| is_list || a.is_commented() && b.is_commented()) {
        pad_to_common_width(run.iter_mut().filter(|builder| builder.is_commented()).collect());
    }
    for builder in builders {
        builder.text.extend(builder.is_commented().then_some(COMMENT_GAP));
        builder.text.extend(builder.line.comment);
    }
}

fn has_similar_pattern_widths(arms: &[LineBuilder]) -> bool {
    let widths =
        arms.iter().filter_map(|arm| Some(render_tokens(&arm.rest[..arm.arrow_index()?]).width()));
    widths.clone().max() <= widths.min().map(|narrowest| narrowest + MAX_ARROW_GAP)
}

/// `length` gives how many of a line's remaining tokens precede the column, if it has one.
fn align_column(builders: &mut [LineBuilder], length: fn(&LineBuilder) -> Option<usize>) {
    let mut members = Vec::new();
    for builder in builders {
        if let Some(length) = length(builder) {
            builder.emit(length);
            members.push(builder);
        }
    }
    pad_to_common_width(members);
}

/// Greedily starts a new group wherever padding would exceed `MAX_WIDTH`.
fn pad_to_common_width(mut builders: Vec<&mut LineBuilder>) {
    let mut remaining = &mut builders[..];
    while !remaining.is_empty() {
        let (mut count, mut head, mut tail) = (0, 0, 0);
        for builder in remaining.iter() {
            let (own_head, own_tail) = (builder.text.width(), builder.remaining_width());
            // The tail of a line that is already too long is ignored.
            let own_tail = if own_head + own_tail > MAX_WIDTH { 0 } else { own_tail };
            if count > 0 && head.max(own_head) + tail.max(own_tail) > MAX_WIDTH {
                break;
            }
            (count, head, tail) = (count + 1, head.max(own_head), tail.max(own_tail));
        }
        let (run, later) = remaining.split_at_mut(count);
        run.iter_mut()
            .for_each(|builder| builder.text = pad_right(std::mem::take(&mut builder.text), head));
        remaining = later;
    }
}

fn pad_right(text: String, width: usize) -> String {
    let gap = " ".repeat(width.saturating_sub(text.width()));
    text + &gap
}

impl<'a> LineBuilder<'a> {
    fn new(line: &'a TokenLine<'a>, indent: LineIndent) -> Self {
        Self { line, indent, text: INDENT.repeat(indent.depth), rest: &line.tokens }
    }

    fn emit(&mut self, count: usize) {
        let (taken, rest) = self.rest.split_at(count);
        self.text.extend((count > 0 && self.has_emitted()).then_some(' '));
        self.text += &render_tokens(taken);
        self.rest = rest;
    }

    fn has_emitted(&self) -> bool {
        self.rest.len() < self.line.tokens.len()
    }

    fn remaining_width(&self) -> usize {
        let code = if self.rest.is_empty() { 0 } else { 1 + render_tokens(self.rest).width() };
        code + self.line.comment.map_or(0, |comment| COMMENT_GAP.len() + comment.width())
    }

    /// Whether a comment follows its code.
    fn is_commented(&self) -> bool {
        self.line.comment.is_some() && (self.line.is_delimiter_row || !self.line.tokens.is_empty())
    }

    /// The position of the label, on a line that starts with a modifier.
    fn label_index(&self) -> Option<usize> {
        let first =
            self.rest.first().filter(|first| matches!(first.kind, Plus | Minus | Star | Add))?;
        self.rest.iter().position(|x| x.kind == Text && x.enclosing == first.enclosing)
    }

    /// The position of the `=>`, on a line that holds one arm.
    fn arrow_index(&self) -> Option<usize> {
        let mut arrows = (0..self.rest.len()).filter(|&index| self.rest[index].kind == FatArrow);
        arrows.next().filter(|&only| only > 0 && arrows.next().is_none())
    }
}
