//! Parses text into an AST. Parsing always returns a tree, along with any diagnostics.
//!
//! Each of the four stages reports its errors and repairs its output for the next, so that one
//! error causes one diagnostic:
//!
//! 1. [`lexer`] tokenises, discarding only spaces.
//! 2. [`brackets`] balances the brackets, after [`dice_groups`] and [`missing_braces`].
//! 3. [`layout`] inserts line terminators and resolves contextual [`keywords`].
//! 4. The LR(1) parser, `grammar/wgr.lalrpop`, builds the AST through [`builder`]. It skips any
//!    line that does not parse, and [`recovery`] reports it.

mod brackets;
mod builder;
mod context;
mod dice;
mod dice_groups;
mod doc_text;
mod docs;
mod format;
mod highlight;
mod hints;
#[cfg(feature = "cli")]
mod incomplete;
mod items;
mod keywords;
mod layout;
mod lexer;
mod lexical_errors;
mod literals;
mod missing_braces;
mod normalised;
mod precedence;
mod printed_keys;
mod printed_numbers;
mod recovery;
mod shorthand;
mod spreadsheet;
#[cfg(test)]
mod tests;
mod texts;
mod token;
pub mod tree;
mod verbatim_cells;
pub mod words;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, reason = "generated code")]
    grammar,
    "/wgr.rs"
);

pub use context::{DIAGNOSTIC_LIMIT, too_many_errors};
pub use doc_text::DocText;
pub use format::format;
pub use highlight::highlight;
#[cfg(feature = "cli")]
pub use incomplete::is_incomplete;
pub use keywords::ITEM_KEYWORDS;
pub use normalised::NormalisedText;
pub use precedence::Precedence;
pub use printed_keys::{OddsNotation, PrintedOdds, is_half_open, parse_whole_key};
pub use printed_numbers::{DashedPair, may_separate_thousands};
pub use spreadsheet::{
    EnumSheetRequest, IGNORE_COLUMN_NOTE, RuleNames, SpreadsheetVocabulary, bare_figure,
    complete_cells, defer_ladder_columns, judge_dice_codes, judge_fractions, parse_mixed_fraction,
    read_enum_sheet, read_spreadsheet, split_figures, split_unit, to_identifier, to_type_name,
    translated_truth,
};
pub use verbatim_cells::BUILT_IN_TYPES;

use crate::source::{Diagnostic, FileId, limits, with_stack};
use builder::Builder;
use context::{FatalError, ParseContext};
use layout::StartSymbol;
use token::TokenKind;
use tree::{Expr, ExprKind, File};

/// Parses a rule file, or a script from the command line.
pub fn parse(file: FileId, text: &str) -> (File, Vec<Diagnostic>) {
    parse_as(ParseContext::new(file, text), StartSymbol::File)
}

/// Parses a setting's value or a spreadsheet cell: comma-separated expressions, ranges or patterns.
/// They run from `start` to the end of the text, and there is always at least one.
pub fn parse_values(file: FileId, text: &str, start: usize) -> (Vec<Expr>, Vec<Diagnostic>) {
    let (tree, diagnostics) =
        parse_as(ParseContext::new(file, text).starting_at(start), StartSymbol::Values);
    (tree.script, diagnostics)
}

fn parse_as(context: ParseContext, start_symbol: StartSymbol) -> (File, Vec<Diagnostic>) {
    let tree = with_stack(|| build_tree(&context, start_symbol)).unwrap_or_else(|fatal| {
        context.report(*fatal);
        let error_node = Expr { kind: ExprKind::Error, span: context.start };
        File { script: vec![error_node], ..File::default() }
    });
    (tree, context.into_diagnostics())
}

fn build_tree(context: &ParseContext, start_symbol: StartSymbol) -> Result<File, FatalError> {
    if context.text.len() - context.start.range().start > limits::FILE_SIZE.max {
        let fatal = limits::FILE_SIZE.exceeded().label(context.start, "this file");
        return Err(Box::new(fatal.help("Split it into files that `use` one another.")));
    }
    let mut tokens = lexer::lex(context);
    let comments: Vec<_> = tokens.extract_if(.., |x| x.kind == TokenKind::Comment).collect();
    tokens = dice_groups::reject_groups(context, tokens);
    tokens = missing_braces::restore_braces(context, tokens);
    tokens = brackets::match_brackets(context, &tokens);
    tokens = layout::resolve_layout(context, &tokens, start_symbol)?;

    let mut builder = Builder::new(context, &tokens, &comments);
    let located =
        tokens.iter().enumerate().map(|(index, token)| Ok((index, token.kind, index + 1)));
    let result = grammar::StartParser::new().parse(&mut builder, located);
    builder.report_skipped_lines();
    result.map_err(|error| builder.to_fatal_error(error))?;
    Ok(builder.tree)
}
