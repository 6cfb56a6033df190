//! What a form needs to know: a module's rules, and the inputs and results of one of them.

mod decisions;
mod fields;
mod probe;
mod results;
mod starts;

use serde::Serialize;
use serde_json::{Value, json};

use super::{Context, Diagnostic, Error};
use crate::check::{
    Checker, Declaration, DeclarationKind, ModuleDescription, ModuleRef, ModuleSnapshot, Query,
};
use crate::program::Type;
use crate::report::sheet::doc_to_html;
use crate::sheet::{Lexicon, split_title};
use crate::study::main_rules;
use fields::FormBuilder;
use results::ResultOptions;

const SCRIPT: &str = "The file's own script";
const GROUPS: [&str; 5] = ["Rolls", "Rules without dice", "Tables", "Ladders", "Modifiers"];

#[derive(Serialize)]
pub struct Form {
    title: String,
    doc: String,
    groups: Vec<Value>,
    rule: Option<Value>,
    #[serde(skip)]
    pub warnings: Vec<Diagnostic>,
    #[serde(skip)]
    pub house_diagnostics: Vec<Diagnostic>,
}

/// An entry in a list: a display label, and the wgr source that it stands for.
#[derive(Serialize)]
pub struct SelectOption {
    pub label: String,
    pub text: String,
}

impl Context<'_> {
    /// The form for `rule`, or for the main one. A house rule with errors is not applied.
    pub(crate) fn form(
        &self,
        module: &ModuleRef,
        house: Option<&ModuleRef>,
        rule: Option<&str>,
    ) -> Result<Form, Error> {
        let mut checker = self.checker();
        let base =
            checker.snapshot(module).map_err(|errors| self.error(errors, checker.sources()))?;
        // Its tests are checked too, as they will be once it is saved.
        let mut found = house.map(|house| checker.check(house)).unwrap_or_default();
        found.retain(|found| !base.warnings.contains(found));
        let variant = house.and_then(|house| Some((checker.snapshot(house).ok()?, house)));
        let (snapshot, subject) = variant.as_ref().map_or((&base, module), |(x, house)| (x, house));
        let (layers, lexicon) = (checker.layers(module), Lexicon::from_docs(checker.sources()));
        let (title, doc) = layers
            .last()
            .map(|x| split_title(&x.name, &base.description.doc_lines))
            .unwrap_or_default();
        let rule = rule.or_else(|| first_rule(snapshot));
        let rule = rule.map(|name| describe_rule(name, snapshot, subject, &lexicon, &mut checker));
        self.check_cancelled_in(checker.sources())?;
        let [warnings, house_diagnostics] =
            [base.warnings.clone(), found].map(|x| self.diagnostics(x, checker.sources()));
        let (doc, groups) = (doc_to_html(&doc), rule_groups(snapshot, &lexicon));
        Ok(Form { title, doc, groups, rule, warnings, house_diagnostics })
    }
}

fn used_modules(module: &ModuleRef, checker: &mut Checker) -> Vec<(String, ModuleDescription)> {
    let uses = checker.layers(module).into_iter().flat_map(|layer| layer.uses);
    uses.filter_map(|(alias, used)| Some((alias, checker.describe(&used).0?))).collect()
}

fn first_rule(snapshot: &ModuleSnapshot) -> Option<&str> {
    let script = (!snapshot.script.is_empty()).then_some("");
    let any = snapshot.callables().filter(|declaration| !declaration.is_helper);
    let any = any.map(|declaration| declaration.name.as_str());
    script.into_iter().chain(main_rules(snapshot)).chain(any).next()
}

fn rule_groups(snapshot: &ModuleSnapshot, lexicon: &Lexicon) -> Vec<Value> {
    let mut groups = GROUPS.map(|label| (label, Vec::new()));
    if !snapshot.script.is_empty() {
        groups[0].1.push(SelectOption { label: SCRIPT.into(), text: String::new() });
    }
    for Declaration { name, kind, .. } in snapshot.callables().filter(|x| !x.is_helper) {
        let group = match kind {
            DeclarationKind::Rule => usize::from(!snapshot.rolls_dice(name)),
            DeclarationKind::Table => 2,
            DeclarationKind::Ladder => 3,
            _ => 4,
        };
        groups[group].1.push(SelectOption { label: lexicon.to_label(name), text: name.clone() });
    }
    let non_empty = groups.into_iter().filter(|(_, rules)| !rules.is_empty());
    non_empty.map(|(label, rules)| json!({ "label": label, "rules": rules })).collect()
}

/// A rule, the module's own script, or any other script, whose errors are reported when it is run.
fn describe_rule(
    name: &str,
    snapshot: &ModuleSnapshot,
    module: &ModuleRef,
    lexicon: &Lexicon,
    checker: &mut Checker,
) -> Value {
    let query = Query::new(name).module(module.clone());
    let rule = snapshot.callable(name);
    let (label, doc, inputs, results, is_game, decisions) = match rule {
        Some(rule) => {
            let form = FormBuilder { snapshot, rule, used: used_modules(module, checker), lexicon };
            let results = ResultOptions::new(&rule.ty, &rule.inputs, lexicon);
            let mut inputs = form.build();
            starts::avoid_failure(&mut inputs, &query, checker);
            let body = snapshot.functions.get(name).and_then(|functions| functions.first());
            let is_game = body.is_some_and(|id| snapshot.program[*id].goal.is_some());
            let decisions = body.map(|id| decisions::decisions(&snapshot.program, *id));
            let (label, doc) = (lexicon.to_label(name), doc_to_html(&rule.doc.text()));
            (label, doc, inputs, results, is_game, decisions)
        }
        None => {
            let compiled = checker.compile(&query).ok();
            let is_game = compiled.as_ref().is_some_and(|x| {
                x.program[x.entry].callees().iter().any(|script| x.program[*script].goal.is_some())
            });
            let decisions = compiled.as_ref().map(|x| decisions::decisions(&x.program, x.entry));
            let ty = compiled.map_or(Type::Never, |x| x.program[x.entry].result_type.clone());
            let results = ResultOptions::new(&ty, &[], lexicon);
            let label = if name.is_empty() { SCRIPT } else { name };
            (label.into(), String::new(), Vec::new(), results, is_game, decisions)
        }
    };
    let ResultOptions { parts, figures, words, lists } = results;
    json!({
        "name": name, "label": label, "doc": doc, "inputs": inputs,
        "parts": parts, "figures": figures, "words": words, "lists": lists, "isGame": is_game,
        "decisions": decisions.unwrap_or_default(),
        "goal": rule.and_then(|rule| rule.goal.as_ref()),
    })
}
