//! Parses `[MODULE] [EXPR] [name=value …]` from the command line.

use clap::Args;

use crate::api::{ModuleRef, Outline, Query, Setting};
use crate::source::{Diagnostic, FileId, Loader, library};
use crate::syntax::parse;
use crate::syntax::tree::ExprKind;
use crate::syntax::words::is_identifier;

const QUESTION: &str = "\
[MODULE] [EXPR] [name=value …]
MODULE      a .wgr file or a library module
EXPR        a rule's name or a script; without it, the module's own
name=value  sets a parameter, a field, a constant, a cell or a free name";

#[derive(Args)]
pub struct QuestionArgs {
    #[arg(help = QUESTION)]
    question: Vec<String>,
    #[command(flatten)]
    with: WithArgs,
}

#[derive(Args)]
pub struct WithArgs {
    /// Play with this house rule too; may be repeated
    #[arg(long, value_name = "FILE")]
    with: Vec<String>,
}

impl WithArgs {
    pub fn apply_to(&self, module: ModuleRef) -> ModuleRef {
        self.modules().fold(module, ModuleRef::with)
    }

    /// With no module, the house rules bring their own base.
    pub fn apply_to_any(&self, module: Option<ModuleRef>) -> Option<ModuleRef> {
        module.into_iter().chain(self.modules()).reduce(ModuleRef::with)
    }

    fn modules(&self) -> impl Iterator<Item = ModuleRef> {
        self.with.iter().map(|word| parse_module(word))
    }
}

impl QuestionArgs {
    pub fn query(&self) -> Result<Query, Diagnostic> {
        let Some((first, rest)) = self.question.split_first() else {
            return Err(Diagnostic::error("no-question", "there is no question to answer")
                .help("Give dice, a script or a module and a rule, as in `wgr odds 4d6kh3`."));
        };
        let (settings, mut texts) = partition_settings(rest);
        if let Some(option) = self.question.iter().find_map(|word| dash_mangled_option(word)) {
            let message = "an option starts with two hyphens, not a dash";
            let help = format!("Write `--{option}`.");
            return Err(Diagnostic::error("extra-argument", message).help(help));
        }
        let is_miscased_module = texts.is_empty() && library::find(&first.to_lowercase()).is_some();
        // A name followed by one expression is taken as a module, even an unknown one.
        let misspelt = (is_bare_name(first) && texts.len() == 1 || is_miscased_module)
            .then(|| ModuleRef::Library(first.clone()));
        let module = try_parse_module(first).or(misspelt);
        if module.is_none() {
            texts.insert(0, first);
        }
        let module = self.with.apply_to_any(module);
        Ok(Query { module, text: at_most_one(&texts, rest)?, settings, ..Query::default() })
    }
}

/// Parses `[EXPR] [name=value …]`, for a module that is named elsewhere.
pub fn parse_moduleless_query(words: &[String]) -> Result<Query, Diagnostic> {
    let (settings, texts) = partition_settings(words);
    Ok(Query { text: at_most_one(&texts, words)?, settings, ..Query::default() })
}

/// Parses `BASE VARIANT`, and returns the remaining arguments too.
pub fn parse_module_pair<'w>(
    words: &'w [String],
    disk: &dyn Loader,
) -> Result<([ModuleRef; 2], &'w [String]), Diagnostic> {
    let lacks_second = words.get(1).is_none_or(|second| try_parse_module(second).is_none());
    let lone = words.first().filter(|_| lacks_second);
    let help = match (words, lone.and_then(|lone| Some((find_base(lone, disk)?, lone)))) {
        (_, Some((base, lone))) => format!("Name its base first: `wgr diff {base} {lone}`."),
        ([base, variant, rest @ ..], _) => {
            return Ok(([parse_module(base), parse_module(variant)], rest));
        }
        _ => "Name the base and then the variant, as in `wgr diff impetus ours.wgr`.".into(),
    };
    Err(Diagnostic::error("no-question", "`diff` needs two modules to compare").help(help))
}

/// The further variants among the words after `BASE VARIANT`, and the other words. A rule may be
/// named like a library module, so the last word that could be a rule's name is taken as one.
pub fn partition_modules(words: &[String]) -> (Vec<ModuleRef>, Vec<String>) {
    let module = |word: &String| try_parse_module(word).filter(|_| parse_setting(word).is_none());
    let could_be_rule = |word: &String| {
        parse_setting(word).is_none() && !matches!(module(word), Some(ModuleRef::File(_)))
    };
    let rule = words.iter().rposition(could_be_rule);
    let (mut modules, mut rest) = (Vec::new(), Vec::new());
    for (position, word) in words.iter().enumerate() {
        match module(word).filter(|_| rule != Some(position)) {
            Some(module) => modules.push(module),
            None => rest.push(word.clone()),
        }
    }
    (modules, rest)
}

/// What the house rule in a file extends, as the command line would name it.
fn find_base(word: &str, disk: &dyn Loader) -> Option<ModuleRef> {
    let ModuleRef::File(path) = try_parse_module(word)? else { return None };
    let text = super::context(disk).read_text(&path).ok()?;
    Outline::new(&path, &text).bases().next()
}

fn partition_settings(words: &[String]) -> (Vec<Setting>, Vec<&String>) {
    let settings = words.iter().filter_map(|word| parse_setting(word)).collect();
    (settings, words.iter().filter(|word| parse_setting(word).is_none()).collect())
}

/// The one of `texts`, which are those of `words` that are no settings.
fn at_most_one(texts: &[&String], words: &[String]) -> Result<Option<String>, Diagnostic> {
    match texts {
        [] | [_] => Ok(texts.first().copied().cloned()),
        _ => Err(extra_argument_error(texts, words)),
    }
}

/// An unknown name is taken as a library module, so that loading reports the error.
pub fn parse_module(word: &str) -> ModuleRef {
    try_parse_module(word).unwrap_or_else(|| ModuleRef::Library(word.into()))
}

/// The module that a word names, if it ends in `.wgr` or is in the library.
pub fn try_parse_module(word: &str) -> Option<ModuleRef> {
    if word.to_ascii_lowercase().ends_with(".wgr") {
        return Some(ModuleRef::File(word.into()));
    }
    library::find(word).map(|module| ModuleRef::Library(module.name.into()))
}

/// `name=value`, `name.field=value` or `row.column=value`, but not a comparison or a script of several statements.
pub fn parse_setting(word: &str) -> Option<Setting> {
    let (name, value) = word.split_once('=')?;
    let setting = Setting { name: name.into(), value: value.into() };
    (setting.has_path() && !value.starts_with('=') && !word.contains(';')).then_some(setting)
}

/// The name of an option whose `--` a word processor has made into a long dash.
fn dash_mangled_option(word: &str) -> Option<&str> {
    let name = word.strip_prefix('—').or_else(|| word.strip_prefix("–-"))?;
    name.starts_with(char::is_alphabetic).then_some(name)
}

/// A name, and not dice such as `d6`.
pub fn is_bare_name(word: &str) -> bool {
    let script = parse(FileId::default(), word).0.script;
    is_identifier(word)
        && script.iter().all(|x| matches!(x.kind, ExprKind::Name(_) | ExprKind::Error))
}

/// Whether the text parses. Names are not resolved.
pub fn is_script(text: &str) -> bool {
    !parse(FileId::default(), text).1.iter().any(Diagnostic::is_error)
}

fn extra_argument_error(pieces: &[&String], words: &[String]) -> Diagnostic {
    let pieces: Vec<_> = pieces.iter().map(|piece| piece.as_str()).collect();
    let file = pieces.iter().find(|x| matches!(try_parse_module(x), Some(ModuleRef::File(_))));
    let help = match pieces.windows(3).find(|window| window[1] == "=") {
        Some(window) => format!("Write a setting without spaces: `{}`.", window.concat()),
        None if let Some(file) = file => format!("To add a house rule, write `--with {file}`."),
        None if let Some(setting) = split_setting(pieces[1], words) => {
            format!("If the value has spaces, put the setting in quotes: \"{setting}\"")
        }
        None if is_script(&pieces.join(" ")) || !pieces.iter().all(|piece| is_script(piece)) => {
            format!("If it is all one expression, put it in quotes: '{}'", pieces.join(" "))
        }
        None if is_bare_name(pieces[0]) => {
            format!("Give each input its name, as in `name={}`.", pieces[pieces.len() - 1])
        }
        None => format!(
            "For their total write '{}', and for each apart '[{}]'.",
            pieces.join(" + "),
            pieces.join(", ")
        ),
    };
    let message = format!("`{}` is neither a setting nor part of `{}`", pieces[1], pieces[0]);
    Diagnostic::error("extra-argument", message)
        .help(help)
        .note("A question is `[MODULE] [EXPR] [name=value …]`.")
}

/// The setting before the bare word `piece`, joined with the words up to the next setting.
fn split_setting(piece: &str, words: &[String]) -> Option<String> {
    let rest = &words[words.iter().position(|word| word == piece)?.checked_sub(1)?..];
    let length = 1 + rest[1..].iter().take_while(|word| parse_setting(word).is_none()).count();
    let is_text = |word: &str| word.contains(char::is_alphabetic) && !word.contains(['(', ' ']);
    (is_text(&parse_setting(&rest[0])?.value) && is_bare_name(piece))
        .then(|| rest[..length].join(" "))
}
