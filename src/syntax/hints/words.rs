//! Hints for misplaced, misspelt and foreign keywords, and reserved words used as names.

use logos::Logos;

use super::{ErrorSite, is_slip_for};
use crate::source::{Diagnostic, Fix, Remedy, Span, help};
use crate::syntax::context::ParseContext;
use crate::syntax::keywords::ITEM_KEYWORDS;
use crate::syntax::recovery::LineKind;
use crate::syntax::token::TokenKind::*;
use crate::syntax::token::{Token, TokenKind};
use crate::syntax::words::{is_name, plain_name};

pub fn reserved_word_error(context: &ParseContext, word: Token) -> Diagnostic {
    let lexeme = context.excerpt(word.span);
    let what = if word.kind == Die { "a die" } else { "one of wgr's own words" };
    Diagnostic::error("reserved-word", format!("`{lexeme}` cannot be a name"))
        .label(word.span, format!("this is {what}"))
        .help(format!("Choose another name, such as `{lexeme}_value`."))
}

/// The parser may stop at the word, or take it as a keyword and stop just after it.
pub fn reserved_as_name(site: &ErrorSite) -> Option<Diagnostic> {
    let is_reserved = |offset| site.kind(offset).is_reserved() || site.kind(offset) == Die;
    let only_names_fit = site.expects("NAME") && !site.expects("NUMBER");
    let offset = [-1, 0].into_iter().find(|&offset| {
        is_reserved(offset) && (is_in_name_position(site, offset) || offset == 0 && only_names_fit)
    })?;
    Some(reserved_word_error(site.context, site.token(offset)))
}

/// Whether the word is being given a value, or stands alone in a list or cell.
fn is_in_name_position(site: &ErrorSite, offset: isize) -> bool {
    let (before, after) = (site.kind(offset - 1), site.kind(offset + 1));
    let is_listed = matches!(before, Comma | Pipe | OpenParen | OpenBracket);
    let is_assigned = matches!(after, Equals | PlusEquals | MinusEquals | Colon);
    let is_alone = matches!(after, Comma | Pipe | CloseParen | CloseBracket)
        && !site.kind(offset).starts_operand();
    is_listed && (is_assigned || is_alone) || before == End && is_assigned
}

pub fn misplaced_item(site: &ErrorSite) -> Option<Diagnostic> {
    (site.index == 0 && site.kind(0).starts_item()).then(|| {
        let message = format!("`{}` cannot stand inside `{{ }}`", site.text(0));
        site.error(0, message, "this belongs to the file itself").help(match site.kind(0) {
            Const => "Move it out of the braces, or remove the word `const`.",
            _ => "Move it out of the braces.",
        })
    })
}

/// `say "{if hit then "a hit" else "a miss"}"`, whose text ends at the second quote.
pub fn quote_in_brace(site: &ErrorSite) -> Option<Diagnostic> {
    if (site.kind(-2), site.kind(-1)) != (Say, Text) || !site.is_joined(0) {
        return None;
    }
    let text = site.context.slice(site.token(-1).span);
    (text.matches('{').count() > text.matches('}').count()).then(|| {
        Diagnostic::error("bad-placeholder", "quotes cannot stand inside braces")
            .label(site.token(-1).span, "the text ends with its brace still open")
            .help(
                "Give the word a name on an earlier line, or choose between whole lines with `if`.",
            )
    })
}

/// Another language's keyword, or one of wgr's within an edit distance of 1.
pub fn foreign_keyword(site: &ErrorSite) -> Option<Diagnostic> {
    let starts_line = site.index == 1 && site.is_in(LineKind::Statement);
    let offset = if starts_line && site.kind(-1) == Name { -1 } else { 0 };
    let (word, span) = (site.text(offset), site.token(offset).span);
    let correct = match word.as_str() {
        "elif" | "elsif" | "elseif" => "else if",
        _ if offset == 0 => return None,
        "let" | "var" | "val" | "set" | "local" => {
            let name = site.text(0);
            return Some(
                Diagnostic::error("foreign-spelling", format!("a name needs no `{word}`"))
                    .label(span, "not a word of wgr")
                    .help(help!(
                        "Write just {}.",
                        Fix::replace(site.span(-1, 0), name).amid("", " = …")
                    )),
            );
        }
        "def" | "fn" | "func" | "function" => "rule",
        "struct" | "class" => "record",
        "import" | "include" => "use",
        "switch" | "case" => "match",
        "constant" => "const",
        _ => nearest_item_keyword(site, &word)?,
    };
    Some(site.foreign_spelling(span, correct))
}

fn nearest_item_keyword(site: &ErrorSite, word: &str) -> Option<&'static str> {
    let has_heading =
        site.kind(0) == Text || site.kind(1).closer().is_some() || site.kind(1) == Equals;
    let mut keywords = ITEM_KEYWORDS.into_iter().map(|(keyword, _)| keyword);
    keywords.find(|keyword| is_slip_for(word, keyword)).filter(|_| has_heading)
}

pub fn capitalised_keyword(site: &ErrorSite) -> Option<Diagnostic> {
    [0, -1].into_iter().filter(|&offset| site.kind(offset) == Name).find_map(|offset| {
        let correct = site.text(offset).to_lowercase();
        let kind = TokenKind::lexer(&correct).next()?.ok()?;
        (kind.is_reserved() && !matches!(kind, Bool(_))).then(|| {
            let message = format!("`{correct}` is written in small letters");
            site.error_with_fix(site.token(offset).span, message, &correct)
        })
    })
}

pub fn assertion_outside_test(site: &ErrorSite) -> Option<Diagnostic> {
    let word = site.text(-1);
    let is_assertion = site.kind(-1) == Name && matches!(word.as_str(), "expect" | "snapshot");
    (site.index == 1 && is_assertion).then(|| {
        site.error(-1, format!("`{word}` belongs in a test"), "this is outside any test")
            .help(format!("Put it in one: `test \"what it shows\" {{ {word} … }}`."))
            .remedy(Remedy::MoveToTestFile)
    })
}

/// For text in quotes where only a name can stand.
pub fn quoted_name_error(spelling: &str, span: Span) -> Diagnostic {
    let name = if is_name(spelling) { Some(spelling.into()) } else { plain_name(spelling) };
    let error =
        Diagnostic::error("syntax", "a name has no quotes").label(span, "a name belongs here");
    error.help(match name {
        Some(name) => {
            help!("Write {}. Quotes are for words, labels and titles.", Fix::replace(span, name))
        }
        None => "Write a name that starts with a letter, and has no spaces.".into(),
    })
}
