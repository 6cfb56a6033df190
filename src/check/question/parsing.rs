//! Parses each part of a query as a separate source file.

use unicode_normalization::UnicodeNormalization;

use crate::check::ast_queries::{name_of, walk};
use crate::check::messages::error;
use crate::check::query::{Query, Setting};
use crate::source::{Diagnostic, FileId, Sources, Span, library};
use crate::syntax::tree::{Expr, ExprKind, Name};
use crate::syntax::{parse, parse_values};

pub struct ParsedQuery {
    pub script: Option<Vec<Expr>>,
    pub settings: Vec<ParsedSetting>,
    /// Each with its text.
    pub of: Vec<(String, Vec<Expr>)>,
    pub given: Option<Vec<Expr>>,
    /// What messages call `of` and `given`.
    pub of_name: String,
    pub given_name: String,
}

pub struct ParsedSetting {
    pub name: String,
    /// The parts of the name, of which there is at least one.
    pub path: Vec<Name>,
    /// At least one.
    pub values: Vec<Expr>,
}

impl ParsedQuery {
    pub fn parse(query: &Query, sources: &mut Sources, errors: &mut Vec<Diagnostic>) -> Self {
        let vocabulary = query.vocabulary;
        let script = query.text.as_ref().map(|text| {
            let file = sources.add("question", text);
            sources.mark_question(file);
            parse_script(file, text, errors)
        });
        let settings = query.settings.iter().map(|s| parse_setting(s, sources, errors)).collect();
        let mut parse = |label, text: &String| parse_script(sources.add(label, text), text, errors);
        let of = query.of.iter().map(|of| (of.trim().into(), parse(vocabulary.of, of))).collect();
        let given = query.given.as_ref().map(|text| parse(vocabulary.given, text));
        let [of_name, given_name] = [vocabulary.of, vocabulary.given].map(|x| format!("`{x}`"));
        Self { script, settings, of, given, of_name, given_name }
    }

    /// The library modules used as qualifiers, as in `impetus.melee`.
    pub fn libraries(&self) -> Vec<&'static str> {
        let scripts = self.script.iter().chain(&self.given).chain(self.of.iter().map(|(_, of)| of));
        let values = self.settings.iter().map(|setting| &setting.values);
        let mut libraries = Vec::new();
        for text in scripts.chain(values).flatten() {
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

fn parse_setting(
    setting: &Setting,
    sources: &mut Sources,
    errors: &mut Vec<Diagnostic>,
) -> ParsedSetting {
    let Setting { name, value } = setting;
    let file = sources.add("setting", format!("{name}={value}"));
    // Diagnostics show the whole setting, so the value is parsed at its offset in it.
    let (values, parse_errors) = parse_values(file, &sources.file(file).text, name.len() + 1);
    errors.extend(parse_errors);
    let mut start = 0;
    let path = name.split('.').map(|part| {
        let span = Span::new(file, start, start + part.len());
        start += part.len() + 1;
        Name { text: part.nfc().collect(), span }
    });
    ParsedSetting { name: name.clone(), path: path.collect(), values }
}
