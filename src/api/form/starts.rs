//! Searches for starting values on which a rule does not fail, for the inputs with no default.

use super::fields::{FieldKind, FormField, record};
use super::probe::{MAX_CELLS, probe};
use crate::check::{Checker, Query};
use crate::study::mixed_radix_digits;

const MAX_ALTERNATIVES: usize = 40;
/// How far from its start a number is tried.
const REACH: i64 = 12;

/// `rule` asks for the rule by its bare name.
pub fn avoid_failure(fields: &mut [FormField], rule: &Query, checker: &mut Checker) {
    let required: Vec<_> = fields.iter_mut().filter(|field| field.default.is_none()).collect();
    let mut run = |values: &[Vec<String>]| {
        let each = required.iter().zip(values);
        let query = each.fold(rule.clone(), |query, (x, all)| query.set(&x.name, &all.join(", ")));
        probe(checker, &query.of("yes"), true).unwrap_or_default()
    };
    let starts: Vec<_> = required.iter().map(|field| vec![field.start.clone()]).collect();
    if required.is_empty() || run(&starts) != [None] {
        return;
    }
    let mut values: Vec<_> = required.iter().map(|field| alternatives(field)).collect();
    while values.iter().map(Vec::len).fold(1, usize::saturating_mul) > MAX_CELLS {
        values.iter_mut().max_by_key(|all| all.len()).and_then(Vec::pop);
    }
    let Some(position) = run(&values).iter().position(Option::is_some) else { return };
    let digits = mixed_radix_digits(values.iter().map(Vec::len), position);
    for ((field, all), at) in required.into_iter().zip(&values).zip(digits) {
        field.start.clone_from(&all[at]);
    }
}

/// The field's start, and then the values that are most like it.
fn alternatives(field: &FormField) -> Vec<String> {
    let mut all = vec![field.start.clone()];
    all.extend(field.shape.presets().iter().map(|preset| preset.text.clone()));
    match &field.shape {
        FieldKind::Whole { low, high } => {
            let start: i64 = field.start.parse().unwrap_or_default();
            let near =
                (1..=REACH).flat_map(|by| [start.saturating_sub(by), start.saturating_add(by)]);
            let bounds = low.unwrap_or(i64::MIN)..=high.unwrap_or(i64::MAX);
            all.extend(near.chain(*low).filter(|x| bounds.contains(x)).map(|x| x.to_string()));
        }
        FieldKind::Fraction => all.extend(["2", "1/2", "0"].map(String::from)),
        FieldKind::YesNo => all.push("yes".into()),
        FieldKind::Choice { choices, .. } => all.extend(choices.iter().map(|x| x.text.clone())),
        FieldKind::Record { fields, .. } => {
            for changed in fields {
                let values = alternatives(changed).into_iter();
                all.extend(values.map(|value| record(fields, changed, &value)));
            }
        }
        FieldKind::List { item, .. } => {
            let items = alternatives(item);
            let runs = (0..=items.len().min(6)).map(|length| items[..length].join(", "));
            all.extend(runs.chain(items.iter().cloned()).map(|inside| format!("[{inside}]")));
        }
        FieldKind::Pool | FieldKind::Formula => {}
    }
    let mut seen = rustc_hash::FxHashSet::default();
    all.into_iter().filter(|value| seen.insert(value.clone())).take(MAX_ALTERNATIVES).collect()
}
