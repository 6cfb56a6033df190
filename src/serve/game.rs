//! The `/form` handler: a module's rules, the form for one of them, and its diagnostics.

use serde_json::{Value, json};

use super::context::RequestContext;
use super::fields::FormBuilder;
use super::reply::{HandlerReply, SelectOption};
use super::results::ResultOptions;
use crate::check::{
    Checker, Declaration, DeclarationKind, ModuleDescription, ModuleRef, ModuleSnapshot, Query,
};
use crate::program::Type;
use crate::report::sheet::doc_to_html;
use crate::sheet::{Lexicon, split_title};
use crate::study::main_rules;

const SCRIPT: &str = "The file's own script";
const GROUPS: [&str; 5] = ["Rolls", "Rules without dice", "Tables", "Ladders", "Modifiers"];

pub fn describe(context: &RequestContext) -> HandlerReply {
    let mut checker = Checker::new(context);
    let base = checker
        .snapshot(&context.base)
        .map_err(|errors| context.to_error(&errors, checker.sources()))?;
    let (mut house_diagnostics, mut variant) = (Vec::new(), None);
    if context.params.house.is_some() {
        // Its tests are checked too, as they will be once it is saved.
        house_diagnostics = checker.check(&context.subject());
        house_diagnostics.retain(|found| !base.warnings.contains(found));
        variant = checker.snapshot(&context.subject()).ok();
    }
    let (snapshot, subject) = match &variant {
        Some(variant) => (variant, context.subject()),
        None => (&base, context.base.clone()),
    };
    let (layers, lexicon) = (checker.layers(&context.base), build_lexicon(snapshot));
    let (title, doc) = layers.last().map(|x| split_title(&x.name, &x.tree.doc)).unwrap_or_default();
    let name = context.params.rule.as_deref().or_else(|| first_rule(snapshot));
    let rule = name.map(|name| match snapshot.callable(name) {
        Some(declared) => {
            let used = used_modules(&subject, &mut checker);
            describe_rule(&FormBuilder { snapshot, rule: declared, used, lexicon: &lexicon })
        }
        None => describe_script(name, subject, &lexicon, &mut checker),
    });
    Ok(json!({
        "title": title,
        "doc": doc_to_html(&doc),
        "groups": rule_groups(snapshot, &lexicon),
        "rule": rule,
        "warnings": context.page_diagnostics(&base.warnings, checker.sources()),
        "house": {
            "file": context.house.path.file_name().unwrap_or_default().to_string_lossy(),
            "heading": context.house.heading,
            "whole": context.house.full_text,
            "mistakes": context.page_diagnostics(&house_diagnostics, checker.sources()),
        },
    }))
}

/// How the game's own documentation spells its abbreviations.
fn build_lexicon(snapshot: &ModuleSnapshot) -> Lexicon {
    let ModuleDescription { doc, declarations, .. } = &snapshot.description;
    let inputs =
        declarations.iter().flat_map(|declaration| &declaration.inputs).map(|input| &input.doc);
    let docs = declarations.iter().map(|declaration| &declaration.doc).chain(inputs).chain([doc]);
    Lexicon::new(docs.flat_map(|doc| &doc.paragraphs).map(String::as_str))
}

fn used_modules(module: &ModuleRef, checker: &mut Checker) -> Vec<ModuleDescription> {
    let uses = checker.layers(module).into_iter().flat_map(|layer| layer.uses);
    uses.filter_map(|(_, used)| checker.describe(&used).0).collect()
}

fn first_rule(snapshot: &ModuleSnapshot) -> Option<&str> {
    let script = (!snapshot.script.is_empty()).then_some("");
    let any = snapshot.callables().map(|declaration| declaration.name.as_str());
    script.into_iter().chain(main_rules(snapshot)).chain(any).next()
}

fn rule_groups(snapshot: &ModuleSnapshot, lexicon: &Lexicon) -> Vec<Value> {
    let mut groups = GROUPS.map(|label| (label, Vec::new()));
    if !snapshot.script.is_empty() {
        groups[0].1.push(SelectOption { label: SCRIPT.into(), text: String::new() });
    }
    for Declaration { name, kind, .. } in snapshot.callables() {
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

fn describe_rule(form: &FormBuilder) -> Value {
    let FormBuilder { rule: declared, lexicon, .. } = form;
    let ResultOptions { parts, figures } =
        ResultOptions::new(&declared.ty, &declared.inputs, lexicon);
    json!({
        "name": declared.name,
        "label": lexicon.to_label(&declared.name),
        "doc": doc_to_html(&declared.doc.text()),
        "inputs": form.build(),
        "parts": parts,
        "figures": figures,
    })
}

/// The module's own script, or any other in the URL. Its errors are reported when it is run.
fn describe_script(
    text: &str,
    module: ModuleRef,
    lexicon: &Lexicon,
    checker: &mut Checker,
) -> Value {
    let own = (!text.is_empty()).then(|| text.to_owned());
    let compiled = checker.compile(&Query { module: Some(module), text: own, ..Query::default() });
    let ty = compiled.map_or(Type::Never, |found| found.program[found.entry].result_type.clone());
    let ResultOptions { parts, figures } = ResultOptions::new(&ty, &[], lexicon);
    json!({
        "name": text,
        "label": if text.is_empty() { SCRIPT } else { text },
        "doc": "",
        "inputs": [],
        "parts": parts,
        "figures": figures,
    })
}
