//! Reports settings that bind nothing.

use rustc_hash::FxHashSet;

use super::{BoundQuestion, BoundSetting, ParsedQuery, QuestionKind, ScriptFunction, SettingSweep};
use crate::check::ast_queries::{find, name_of, names_in};
use crate::check::body::BodyChecker;
use crate::check::definitions::Definitions;
use crate::check::messages::{duplicate, error, format_list, with_suggestion};
use crate::check::suggest::split_count_and_die;
use crate::check::symbol_table::DefInfo;
use crate::source::{Diagnostic, Fix, help};
use crate::syntax::tree::{Definition, Expr, Name, TypeKind, Word};

impl<'a> BoundQuestion<'a> {
    /// Finds settings that the question never mentions. Checking their values would only add noise.
    pub(super) fn check_unbound_settings(&self, definitions: &Definitions<'a>) -> Vec<Diagnostic> {
        // Unparsable text may have mentioned the name.
        if definitions.has_errors() {
            return Vec::new();
        }
        let ParsedQuery { of, given, filter, .. } = self.parsed;
        let script = self.kind.script();
        let values = self.settings.iter().flat_map(|setting| setting.values);
        let others = of.iter().flat_map(|(_, of)| of).chain(given.iter().flatten()).chain(filter);
        let mentioned = FxHashSet::from_iter(names_in(script.iter().chain(values).chain(others)));
        let check = |setting: &BoundSetting| {
            let root = setting.root();
            let is_unbound = !mentioned.contains(&*root.text);
            is_unbound
                .then(|| self.unbound_setting_error(definitions, root, setting.path.len() > 1))
        };
        self.free_settings().filter_map(check).collect()
    }

    /// Finds sweeps that have no effect because a later setting overwrites them.
    pub(super) fn check_overwritten_sweeps(&self, sweeps: &[SettingSweep]) -> Vec<Diagnostic> {
        let swept =
            sweeps.iter().enumerate().filter(|(_, sweep)| matches!(sweep, SettingSweep::Values(_)));
        let overwritten = swept.filter_map(|(position, _)| {
            let (first, later) = (&self.settings[position], &self.settings[position + 1..]);
            let second = later.iter().find(|second| second.name == first.name)?;
            Some(duplicate("setting", first.name, second.span(), first.span()))
        });
        overwritten.collect()
    }

    /// Reports settings whose name resolves to something else at every mention.
    pub(super) fn check_unread_settings(
        &self,
        body: &mut BodyChecker<'_, 'a>,
        script: Option<&ScriptFunction>,
    ) {
        if body.has_errors() || body.definitions.has_errors() {
            return;
        }
        let free = script.iter().flat_map(|(_, free)| free);
        let read: FxHashSet<_> =
            free.filter(|(_, is_read)| *is_read).map(|(name, _)| &name.text).collect();
        for name in self.free_settings().map(BoundSetting::root) {
            let is_read_later = || self.is_read_elsewhere(name) || body.is_name_read(&name.text);
            if !read.contains(&name.text) && !is_read_later() {
                body.report(self.unbound_setting_error(body.definitions, name, false));
            }
        }
    }

    /// Constant settings, sweeps and the filter are lowered apart, so their reads are not recorded.
    fn is_read_elsewhere(&self, name: &Name) -> bool {
        let later = self.settings.iter().skip_while(|setting| setting.root() != name).skip(1);
        names_in(later.flat_map(|setting| setting.values).chain(&self.parsed.filter))
            .contains(&name.text.as_str())
    }

    /// A name that `has_field` may be a misspelt row.
    fn unbound_setting_error(
        &self,
        definitions: &Definitions<'a>,
        name: &Name,
        has_field: bool,
    ) -> Diagnostic {
        let (Name { text, span }, scope) = (name, &definitions.symbols[self.scope]);
        let message = format!("the setting `{text}` has nothing to set");
        let (label, candidates, help) = match self.kind {
            QuestionKind::Rule(def, _) => {
                let rule = definitions.symbols[def];
                let parameters = rule.definition.parameters().unwrap_or_default();
                let known: Vec<_> = parameters.iter().map(|known| &*known.name.text).collect();
                let help = match parameter_with_field(definitions, rule, text) {
                    Some(owner) => help!(
                        "It is a field, so say whose: {}.",
                        Fix::wrap(*span, &format!("{owner}."), text, "").amid("", "=…")
                    ),
                    None => {
                        format!("`{}` takes {}.", rule.name.text, format_list(known.clone(), "and"))
                            .into()
                    }
                };
                let label = if has_field {
                    "not a parameter, a constant or a row"
                } else {
                    "not a parameter or a constant"
                };
                (label, known, help)
            }
            QuestionKind::Script(script) => {
                let help = "A setting gives a value to a name that the script reads and never \
                            sets first. To set a rule's parameters, ask for the rule by its bare \
                            name, with no brackets.";
                ("not a constant, or a name left open", names_in(script), help.into())
            }
        };
        if let Some((count, die)) = candidates
            .iter()
            .filter_map(|name| split_count_and_die(name))
            .find(|(count, _)| count == text)
        {
            let joined = format!("{count}{die}");
            let is_joined = |part: &Expr| name_of(part) == Some(&joined);
            let place = self.kind.script().iter().find_map(|x| Some(find(x, is_joined)?.span));
            let fix = Fix::replace(place.unwrap_or(*span), format!("{count} {die}"))
                .only_if(place.is_some());
            let help = help!("`{joined}` is all one name. For dice, write {}.", fix);
            return error("unbound-setting", message, *span, label).help(help);
        }
        let rows = scope.words.keys().filter(|_| has_field);
        let others = scope.constants.keys().chain(rows).copied();
        let key = if has_field { Word::new(text).key } else { text.clone() };
        let suggestion = definitions.suggest(&key, candidates.into_iter().chain(others));
        with_suggestion(error("unbound-setting", message, *span, label), *span, suggestion, || help)
    }
}

/// The rule's first parameter that is declared as a record with this field.
fn parameter_with_field<'a>(
    definitions: &Definitions<'a>,
    rule: DefInfo<'a>,
    field: &str,
) -> Option<&'a str> {
    rule.definition.parameters()?.iter().find_map(|parameter| {
        let TypeKind::Named(path) = &parameter.ty.as_ref()?.kind else { return None };
        let def = *definitions.symbols[rule.scope].types.get(&*path.first()?.text)?;
        let Definition::Record(fields) = definitions.symbols[def].definition else { return None };
        fields.iter().any(|known| known.name.text == field).then_some(&*parameter.name.text)
    })
}
