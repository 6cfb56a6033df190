//! Words in a setting that have no quotes, as in `shot=12-pdr`, since a shell takes them off.
//!
//! Only the setting's type tells `D2` the word from `D2` the die, so the values are read again once
//! the modules are loaded.

use super::parsing::ParsedSetting;
use super::settings::BoundSetting;
use crate::check::ast_queries::names_in;
use crate::check::definitions::{Definitions, EnumInfo};
use crate::check::symbol_table::ModuleScope;
use crate::source::{Sources, Span};
use crate::syntax::parse_values;
use crate::syntax::tree::{Expr, ExprKind, FaceSpec};
use crate::syntax::words::{split_outside_quotes, tidy_spelling, unquote_word};

/// For each of the question's settings, its values if they hold words without quotes.
pub fn read_unquoted_words(
    definitions: &mut Definitions,
    settings: &[BoundSetting],
    parsed: &[ParsedSetting],
) -> Vec<Option<Vec<Expr>>> {
    let (symbols, sources) = (definitions.symbols, definitions.sources);
    let read = |(setting, written): (&BoundSetting, &ParsedSetting)| {
        let scope = &symbols[setting.scope];
        if !written.may_hold_unquoted_words(scope) {
            return None;
        }
        let target = setting.target_type(definitions);
        let enums: Vec<_> = match &target {
            Some(ty) => vec![definitions.enum_of_type(ty)?],
            None => {
                let text = sources.text(written.value_span);
                let pieces = text.split(',').chain([text]).map(tidy_spelling);
                let owners = pieces.flat_map(|piece| scope.possible_owners(&piece));
                owners.filter_map(|def| definitions.enum_info(def, written.value_span)).collect()
            }
        };
        let parameters = setting.rule.and_then(|rule| symbols[rule].definition.parameters());
        let parameters = parameters.into_iter().flatten().map(|x| &*x.name.text);
        let inputs: Vec<_> = parameters.chain(settings.iter().map(|x| &*x.root().text)).collect();
        let (enums, needs_word) = (enums.iter().map(|x| &**x).collect(), target.is_some());
        WordReader { sources, scope, enums, needs_word, inputs: &inputs }.read(written)
    };
    settings.iter().zip(parsed).map(read).collect()
}

/// What a setting's text is read against.
struct WordReader<'r> {
    sources: &'r Sources,
    scope: &'r ModuleScope<'r>,
    /// The enums that it may name a word of.
    enums: Vec<&'r EnumInfo<'r>>,
    /// Whether the setting must be a word, so that what cannot be one is a misspelling.
    needs_word: bool,
    /// The rule's parameters and the names that are set.
    inputs: &'r [&'r str],
}

impl ParsedSetting {
    /// False where no type could change the reading, which saves working the type out.
    fn may_hold_unquoted_words(&self, scope: &ModuleScope) -> bool {
        let is_settled = |value: &Expr| match &value.kind {
            ExprKind::Word(_) | ExprKind::Range(..) | ExprKind::Record(_) => true,
            ExprKind::Name(name) => scope.words.contains_key(&**name),
            ExprKind::Int(number) => !scope.words.contains_key(&*number.to_string()),
            ExprKind::Bool(_) => {
                !["yes", "no", "Yes", "No"].iter().any(|x| scope.words.contains_key(x))
            }
            _ => false,
        };
        !(self.errors.is_empty() && self.values.iter().all(is_settled) && self.values.len() == 1)
    }
}

impl WordReader<'_> {
    /// The setting's values, if any of them is a word without its quotes.
    fn read(&self, setting: &ParsedSetting) -> Option<Vec<Expr>> {
        let (span, text) = (setting.value_span, self.sources.text(setting.value_span));
        // A word may hold commas of its own.
        if text.contains(',') && self.is_word(text) {
            return Some(vec![Expr { kind: ExprKind::word(text), span }]);
        }
        let (mut start, mut values, mut has_words) = (span.start as usize, Vec::new(), false);
        for piece in split_outside_quotes(text, |character| character == ',') {
            let (from, to) = (start, start + piece.len());
            start = to + 1;
            let (mut parsed, errors) =
                parse_values(span.file, &self.sources.file(span.file).text[..to], from);
            let value = parsed.pop().filter(|_| errors.is_empty() && parsed.is_empty());
            if self.prefers_word(piece.trim(), value.as_ref()) {
                has_words = true;
                let span = Span::new(span.file, from, to);
                values.push(Expr { kind: ExprKind::word(piece), span });
            } else {
                values.push(value?);
            }
        }
        has_words.then_some(values)
    }

    fn is_word(&self, text: &str) -> bool {
        self.enums.iter().any(|words| words.find(&tidy_spelling(text)).is_some())
    }

    /// `value` is what the text parses as, if it does.
    fn prefers_word(&self, text: &str, value: Option<&Expr>) -> bool {
        use ExprKind::*;
        if text.is_empty() || unquote_word(text).is_some() {
            return false;
        }
        match value.map(|value| &value.kind) {
            Some(Name(name)) => {
                let is_taken = name == "all"
                    || self.inputs.contains(&&**name)
                    || self.scope.constants.contains_key(&**name)
                    || self.enums.iter().any(|words| words.positions.contains_key(&**name));
                !is_taken && self.is_word(text)
            }
            None => self.is_word(text) || self.needs_word && !text.starts_with(['"', '(', '[']),
            // With no type to go by, what is sound without quotes keeps its meaning.
            Some(_) if !self.needs_word => self.is_word(text) && self.has_unknown_name(value),
            Some(Binary(..)) => self.is_word(text) || self.has_unknown_name(value),
            Some(Dice { die, .. }) if matches!(die.faces, FaceSpec::Sides(_)) => true,
            Some(_) => self.is_word(text),
        }
    }

    fn has_unknown_name(&self, value: Option<&Expr>) -> bool {
        let ModuleScope { constants, callables, words, types, modules, .. } = self.scope;
        names_in(value).into_iter().any(|name| {
            !(self.inputs.contains(&name)
                || [constants, callables, types].iter().any(|all| all.contains_key(name))
                || words.contains_key(name)
                || modules.contains_key(name))
        })
    }
}
