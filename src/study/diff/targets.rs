//! Selects the rules that a diff compares when none is named.

use rustc_hash::FxHashSet;

use super::axes::search_axes;
use super::dependence::{functions_differ, is_affected};
use super::{Diff, SCRIPT, Sides};
use crate::check::{Checker, DeclarationKind, ModuleSnapshot, Query};

/// A rule, a script or, with no text, the modules' own script.
pub struct DiffTarget {
    pub text: Option<String>,
    pub rolls_dice: bool,
    pub is_affected: bool,
    /// How many of the other targets it calls.
    pub callee_count: usize,
}

impl DiffTarget {
    pub fn new(text: Option<&str>) -> Self {
        Self { text: text.map(Into::into), rolls_dice: true, is_affected: true, callee_count: 0 }
    }

    pub fn name(&self) -> String {
        self.text.as_deref().unwrap_or(SCRIPT).into()
    }
}

/// The rules on both sides whose odds may differ, and the script if its odds may.
/// Tables and other callables are compared only when no rule or script is affected.
pub(super) fn affected(checker: &mut Checker, sides: &Sides, diff: &Diff) -> Vec<DiffTarget> {
    let [base, variant] = sides.each_ref().map(|side| &side.snapshot);
    let (query, is_question_affected) = (&diff.query, names_a_change(sides, diff));
    let all = variant.callables().filter(|callable| {
        let is_shared_rule =
            callable.kind == DeclarationKind::Rule && base.callable(&callable.name).is_some();
        is_question_affected && is_shared_rule || is_affected(base, variant, &callable.name)
    });
    let (rules, others): (Vec<_>, Vec<_>) =
        all.partition(|callable| callable.kind == DeclarationKind::Rule);
    let script = affected_script(checker, sides, &query.plays, is_question_affected);
    let selected = if rules.is_empty() && script.is_none() { others } else { rules };
    let names: Vec<_> = selected.iter().map(|callable| callable.name.as_str()).collect();
    let script = script.map(|script| DiffTarget { callee_count: names.len(), ..script });
    let targets = selected.iter().map(|callable| DiffTarget {
        callee_count: count_callees(variant, &callable.name, &names),
        rolls_dice: [base, variant].iter().any(|side| side.rolls_dice(&callable.name)),
        ..DiffTarget::new(Some(&callable.name))
    });
    targets.chain(script).collect()
}

/// The unaffected rules that roll dice and accept an enum word which only the variant has.
pub(super) fn accepting_added_words(sides: &Sides, affected: &[DiffTarget]) -> Vec<DiffTarget> {
    let affected: FxHashSet<_> =
        affected.iter().filter_map(|target| target.text.as_ref()).collect();
    let variant = &sides[1].snapshot;
    let rules = variant.callables().filter(|callable| callable.kind == DeclarationKind::Rule);
    let names = rules.map(|callable| &callable.name).filter(|name| !affected.contains(name));
    let accepts = |name: &str| search_axes(sides, name).iter().any(|a| !a.added_words().is_empty());
    names
        .filter(|name| accepts(name) && variant.rolls_dice(name))
        .map(|name| DiffTarget { is_affected: false, ..DiffTarget::new(Some(name)) })
        .collect()
}

/// Whether the question's own expressions may differ between the sides, and so any rule's answer.
fn names_a_change(sides: &Sides, diff: &Diff) -> bool {
    let [base, variant] = sides.each_ref().map(|side| &side.snapshot);
    let Query { of, given, plays, settings, .. } = &diff.query;
    let texts = of.iter().chain(given).chain(plays).chain(settings.iter().map(|x| &x.value));
    let constant = |side: &ModuleSnapshot, name: &str| {
        let found = side.constants().find(|constant| constant.name == name)?;
        Some(found.ty.show_source(found.value.as_ref()?))
    };
    let columns = diff.changes.iter().filter_map(|change| Some(&change.attribute.as_ref()?.1));
    let columns: FxHashSet<_> = columns.map(String::as_str).collect();
    texts.flat_map(|text| text.split(|x| !unicode_ident::is_xid_continue(x))).any(|name| {
        columns.contains(name)
            || is_affected(base, variant, name)
            || constant(base, name)
                .zip(constant(variant, name))
                .is_some_and(|(old, new)| old != new)
    })
}

fn affected_script(
    checker: &mut Checker,
    sides: &Sides,
    plays: &[String],
    is_question_affected: bool,
) -> Option<DiffTarget> {
    let target = DiffTarget::new(None);
    let [base, variant] = sides.each_ref().map(|side| {
        let query =
            side.query(&target, &Query { plays: plays.into(), ..Query::default() }, Vec::new());
        (!side.snapshot.script.is_empty()).then(|| checker.compile(&query).ok())?
    });
    let (base, variant) = (base?, variant?);
    let programs = [&base.program, &variant.program];
    let entries: [&[_]; 2] = [&[base.entry], &[variant.entry]];
    (is_question_affected || functions_differ(programs, entries)).then_some(target)
}

pub fn count_callees(snapshot: &ModuleSnapshot, caller: &str, names: &[&str]) -> usize {
    let reachable: FxHashSet<_> = snapshot.reachable_functions(caller).into_iter().collect();
    let others = names.iter().filter(|&&name| name != caller);
    let bodies = others.filter_map(|&name| snapshot.functions.get(name)?.first());
    bodies.filter(|body| reachable.contains(body)).count()
}
