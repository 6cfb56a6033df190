//! Reports unresolved names, and suggests replacements.

use super::goals::GOAL_NAME;
use super::{BodyChecker, Expected};
use crate::check::messages::{NO_EMPTY_VALUE, error, format_list, unknown_name, with_suggestion};
use crate::check::suggest::split_count_and_die;
use crate::check::symbol_table::ModuleScope;
use crate::program::{Expr, FunctionKind, Type};
use crate::source::{Diagnostic, Remedy, Span, help};
use crate::syntax::IGNORE_COLUMN_NOTE;
use crate::syntax::words::word_source;

impl<'a> BodyChecker<'_, 'a> {
    pub fn is_suppressed(&self, name: &str) -> bool {
        self.suppressed_names.contains(name) || self.scope().suppresses(name)
    }

    pub fn similar_name(&self, name: &str) -> Option<&str> {
        let ModuleScope { constants, words, modules, .. } = self.scope();
        let declared = constants.keys().chain(words.keys()).chain(modules.keys()).copied();
        self.definitions.suggest(name, self.names.names().chain(declared))
    }

    pub fn report_unknown_name(&mut self, name: &'a str, span: Span, expected: Expected) -> Expr {
        let may_be_elsewhere = expected.ty() == Some(&Type::Never)
            && (self.symbols.has_word(name) || self.scope().modules.values().any(Option::is_none));
        let has_failed = self.resolve_module(name, span) == Some(None);
        if may_be_elsewhere || has_failed || self.is_suppressed(name) {
            return self.error_expr(span);
        }
        self.suppressed_names.insert(name);
        if self.assigned.contains(name) {
            let message = format!("`{name}` is read before it is set");
            let help = format!("Give it a starting value first, as in `{name} = 0`.");
            return self
                .emit_error(error("unset-name", message, span, "it has no value yet").help(help));
        }
        let diagnostic = match expected.ty().and_then(|ty| self.definitions.enum_of_type(ty)) {
            Some(words) if !self.scope().callables.contains_key(name) => {
                let near = self.definitions.suggest(name, words.names());
                let message = format!("`{}` has no word `{name}`", words.declared.name);
                let found = error("unknown-name", message, span, "not declared");
                let near = near.or_else(|| self.similar_name(name)).map(word_source);
                with_suggestion(found, span, near.as_deref(), || {
                    let all = format_list(words.sources(), "or");
                    format!("Give {all}, or add `{name}` to its words.")
                })
            }
            _ => self.unknown_name_error(name, span, expected),
        };
        self.emit_error(diagnostic)
    }

    fn unknown_name_error(&self, name: &str, span: Span, expected: Expected) -> Diagnostic {
        let scope = self.scope();
        let not_a_value = |label, help: String| {
            error("unknown-name", format!("`{name}` is not a value"), span, label).help(help)
        };
        if scope.callables.contains_key(name) {
            let help = format!("Write `{name}(…)`, with brackets.");
            return not_a_value("this has to be called", help);
        }
        if self.resolve_module(name, span).is_some() {
            return not_a_value("this is a module", format!("Name something in it: `{name}.…`."));
        }
        if matches!(name, "break" | "continue") {
            let help = "Put the test in the loop's `while` or `until`, skip lines with `if`, \
                        or leave the rule with `return`.";
            let message = format!("wgr has no `{name}`");
            return error("unknown-name", message, span, "not a word of wgr").help(help);
        }
        let diagnostic = unknown_name(name, span);
        if let Some(help) = self.owner_help(name, span) {
            return diagnostic.help(help);
        }
        let suggestion = self.suggest_replacement(name);
        let mut remedy = None;
        let help = || match self.spec.kind {
            _ if name == "none" => help!("{NO_EMPTY_VALUE} As a word, declare it in an `enum`."),
            _ if self.spec.name == GOAL_NAME => help!(
                "A goal sees only `result`, its fields and the inputs. Make this part of the \
                 result: `({name}: {name}, …)`."
            ),
            _ if self.spec.is_question
                && self.names.get("result").is_some()
                && self.spec.kind == FunctionKind::Synthetic =>
            {
                help!(
                    "Only `result`, its fields and the inputs can be named here. To ask about \
                     anything else, make it part of the result: `({name}: {name}, …)`."
                )
            }
            _ if name == "less" => "Outside a table, write `4 or less` as `..4` or `<= 4`.".into(),
            _ if name == "more" => "Outside a table, write `4 or more` as `4+` or `>= 4`.".into(),
            _ if name == "explode" => "It follows a die, as in `d6.explode(6)`.".into(),
            _ if self.sources.is_in_spreadsheet(span) => {
                help!(
                    "If it is a word, declare it, as in `enum Kind {{ {name} }}`. {IGNORE_COLUMN_NOTE}"
                )
            }
            FunctionKind::Script => {
                remedy = Some(Remedy::SetName(name.into()));
                help!("Set it first, as in `{name} = 1`, or add the setting `{name}=1`.")
            }
            _ if let Some(help) = self.new_condition_help(name, span, expected) => help,
            _ if expected.ty().is_some() => {
                help!("Set it first, or add a parameter called `{name}`.")
            }
            _ => help!(
                "Set it first, or if it is a word, declare it, as in `enum Kind {{ {name} }}`."
            ),
        };
        let diagnostic = with_suggestion(diagnostic, span, suggestion.as_deref(), help);
        Diagnostic { remedy, ..diagnostic }
    }

    /// Tries dice missing a space, a capitalised `Yes`, another module's name, and a misspelling.
    fn suggest_replacement(&self, name: &str) -> Option<String> {
        let is_count =
            |count: &str| count.len() == 1 || self.is_value_in_scope(count, self.spec.span);
        if let Some((count, die)) = split_count_and_die(name).filter(|(count, _)| is_count(count)) {
            return Some(format!("{count} {die}"));
        }
        let lowercase = name.to_lowercase();
        if matches!(&*lowercase, "yes" | "no" | "true" | "false") {
            return Some(lowercase);
        }
        let rules = self.scope().callables.keys().copied();
        self.qualified_name(name)
            .or_else(|| self.similar_name(name).map(word_source))
            .or_else(|| Some(format!("{}()", self.definitions.suggest(name, rules)?)))
    }

    /// The name qualified by an imported module that defines it, if there is one.
    pub fn qualified_name(&self, name: &str) -> Option<String> {
        let defines_name = |ModuleScope { constants, words, callables, .. }: &ModuleScope| {
            constants.contains_key(name) || words.contains_key(name) || callables.contains_key(name)
        };
        let libraries = self.symbols.libraries.keys();
        let aliases = self.scope().modules.keys().chain(libraries);
        let used =
            aliases.filter_map(|alias| Some((alias, self.resolve_module(alias, self.spec.span)?)));
        let defining =
            used.filter(|(_, used)| used.is_some_and(|id| defines_name(&self.symbols[id])));
        Some(format!("{}.{name}", defining.map(|(alias, _)| alias).min()?))
    }
}
