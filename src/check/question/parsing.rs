//! Parses each part of a query as a separate source file.

use unicode_normalization::UnicodeNormalization;

use crate::check::ast_queries::{name_of, walk};
use crate::check::messages::error;
use crate::check::query::{Query, Setting};
use crate::source::{Diagnostic, FileId, Sources, Span, library};
use crate::syntax::tree::{Expr, ExprKind, Name};
use crate::syntax::{parse, parse_values};

/// Each reading is parsed, and no label holds so many `=`.
const MAX_PLAY_READINGS: usize = 16;

pub struct ParsedQuery {
    pub script: Option<Vec<Expr>>,
    pub settings: Vec<ParsedSetting>,
    /// Each with its text.
    pub of: Vec<(String, Vec<Expr>)>,
    pub given: Option<Vec<Expr>>,
    pub plays: Vec<ParsedPlay>,
    pub allows_idle_plays: bool,
    pub at: Option<Expr>,
    pub filter: Option<Expr>,
    /// What messages call `of`, `given` and `filter`.
    pub of_name: String,
    pub given_name: String,
    pub filter_name: String,
}

/// A `WHAT=HOW`. A label may hold `=` too, so only the labels can tell where it divides.
pub struct ParsedPlay {
    pub span: Span,
    /// One for each `=` that could be the one, from the left.
    pub readings: Vec<PlayReading>,
}

pub struct PlayReading {
    pub what: Name,
    pub how: Expr,
    /// Those in `how`.
    pub errors: Vec<Diagnostic>,
}

pub struct ParsedSetting {
    pub name: String,
    /// The parts of the name, of which there is at least one.
    pub path: Vec<Name>,
    /// At least one.
    pub values: Vec<Expr>,
    pub value_span: Span,
    /// Those in `values`. They wait until it is known that the text is not a word without quotes.
    pub errors: Vec<Diagnostic>,
}

impl ParsedQuery {
    pub fn parse(query: &Query, sources: &mut Sources, errors: &mut Vec<Diagnostic>) -> Self {
        let vocabulary = query.vocabulary;
        let script = query.text.as_ref().map(|text| {
            let file = sources.add("question", text);
            sources.mark_question(file);
            parse_script(file, text, errors)
        });
        let settings = query.settings.iter().map(|s| parse_setting(s, sources)).collect();
        let mut parse = |label, text: &String| parse_script(sources.add(label, text), text, errors);
        let of = query.of.iter().map(|of| (of.trim().into(), parse(vocabulary.of, of))).collect();
        let given = query.given.as_ref().map(|text| parse(vocabulary.given, text));
        let [of_name, given_name, filter_name] =
            [vocabulary.of, vocabulary.given, vocabulary.filter].map(|x| format!("`{x}`"));
        let plays = query.plays.iter().map(|x| parse_play(sources.add(vocabulary.play, x), x));
        let plays = plays.collect();
        let [at, filter] = [(vocabulary.at, &query.at), (vocabulary.filter, &query.filter)].map(
            |(label, text)| text.as_ref().map(|x| parse_value(sources.add(label, x), x, 0, errors)),
        );
        Self {
            script,
            settings,
            of,
            given,
            plays,
            allows_idle_plays: query.allows_idle_plays,
            at,
            filter,
            of_name,
            given_name,
            filter_name,
        }
    }

    /// The library modules used as qualifiers, as in `impetus.melee`.
    pub fn libraries(&self) -> Vec<&'static str> {
        let scripts = self.script.iter().chain(&self.given).chain(self.of.iter().map(|(_, of)| of));
        let values = self.settings.iter().map(|setting| &setting.values);
        let mut libraries = Vec::new();
        let plays = self.plays.iter().flat_map(|play| &play.readings).map(|reading| &reading.how);
        for text in scripts.chain(values).flatten().chain(plays).chain(&self.at).chain(&self.filter)
        {
            walk(text, &mut |part| {
                if let ExprKind::Field(owner, _) = &part.kind {
                    libraries
                        .extend(name_of(owner).and_then(library::find).map(|module| module.name));
                }
            });
        }
        libraries
    }
}

fn parse_script(file: FileId, text: &str, errors: &mut Vec<Diagnostic>) -> Vec<Expr> {
    let (tree, parse_errors) = parse(file, text);
    let whole = Span::new(file, 0, text.len());
    let diagnostic = match tree.items.first() {
        Some(item) => {
            let message = "a question cannot declare anything";
            error("misplaced-declaration", message, item.span, "this belongs in a file")
                .help("Put it in a `.wgr` file, and name that file before the question.")
        }
        None if !tree.script.is_empty() || !parse_errors.is_empty() => {
            errors.extend(parse_errors);
            return tree.script;
        }
        None => error("no-question", "there is nothing to work out", whole, "this is empty")
            .help("Give an expression, such as `2d6 + 1`."),
    };
    errors.push(diagnostic);
    vec![Expr { kind: ExprKind::Error, span: whole }]
}

/// Each possible `WHAT` of a play, with the offset of the `=` after it.
pub fn play_divisions(text: &str) -> impl Iterator<Item = (String, usize)> {
    let signs = text.match_indices('=').filter(|(at, _)| !text[at + 1..].starts_with('='));
    signs.take(MAX_PLAY_READINGS).map(|(at, _)| (text[..at].trim().nfc().collect(), at))
}

fn parse_play(file: FileId, text: &str) -> ParsedPlay {
    let readings = play_divisions(text).map(|(what, at)| {
        let mut errors = Vec::new();
        let how = parse_value(file, text, at + 1, &mut errors);
        let what = Name { text: what, span: Span::new(file, 0, at) };
        PlayReading { what, how, errors }
    });
    ParsedPlay { span: Span::new(file, 0, text.len()), readings: readings.collect() }
}

/// The one expression from `start` to the end of the text.
fn parse_value(file: FileId, text: &str, start: usize, errors: &mut Vec<Diagnostic>) -> Expr {
    let (mut values, parse_errors) = parse_values(file, text, start);
    errors.extend(parse_errors);
    if let Some(second) = values.get(1) {
        let found =
            error("extra-value", "only one value can stand here", second.span, "this is a second");
        errors.push(found.help("For a list, put `[` and `]` around them."));
    }
    values.swap_remove(0)
}

fn parse_setting(setting: &Setting, sources: &mut Sources) -> ParsedSetting {
    let Setting { name, value } = setting;
    let file = sources.add("setting", format!("{name}={value}"));
    // Diagnostics show the whole setting, so the value is parsed at its offset in it.
    let text = &sources.file(file).text;
    let (values, errors) = parse_values(file, text, name.len() + 1);
    let value_span = Span::new(file, name.len() + 1, text.len());
    let mut start = 0;
    let path = setting.path().into_iter().map(|part| {
        let span = Span::new(file, start, start + part.len());
        start += part.len() + 1;
        let unquoted = part.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        Name { text: unquoted.unwrap_or(part).nfc().collect(), span }
    });
    ParsedSetting { name: name.clone(), path: path.collect(), values, value_span, errors }
}
