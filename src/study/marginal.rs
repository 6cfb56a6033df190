//! Marginal distributions of the fields of a record result.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::number::add_probability;
use crate::odds::{MeanBound, Probability, Solution, WeightedOutcome};
use crate::program::{Type, Value};
use crate::source::with_stack;

/// The name by which a question refers to its result.
pub const RESULT: &str = "result";

/// A non-record result, or a leaf field of a record at any depth. A list of records has a part for
/// each field, which is the list of that field's values.
#[derive(Clone, Debug)]
pub struct ResultPart {
    /// `result`, or a path such as `attacker.dp`.
    pub name: String,
    pub ty: Type,
    path: Vec<usize>,
}

/// The parts of a result, in the order of its fields.
pub fn leaf_parts(ty: &Type) -> Vec<ResultPart> {
    let mut parts = Vec::new();
    let root = ResultPart { name: RESULT.into(), ty: ty.clone(), path: Vec::new() };
    collect_parts(root, &mut parts);
    parts
}

fn collect_parts(part: ResultPart, parts: &mut Vec<ResultPart>) {
    let (record, is_list) = match &part.ty {
        Type::Record(record) if !record.fields.is_empty() => (record, false),
        Type::List(item)
            if let Type::Record(record) = &**item
                && !record.fields.is_empty() =>
        {
            (record, true)
        }
        _ => return parts.push(part),
    };
    for (position, field) in record.fields.iter().enumerate() {
        let name = match part.path.is_empty() {
            true => field.name.clone(),
            false => format!("{}.{}", part.name, field.name),
        };
        let ty = if is_list { Type::List(field.ty.clone().into()) } else { field.ty.clone() };
        let path = [&part.path[..], &[position]].concat();
        with_stack(|| collect_parts(ResultPart { name, ty, path }, parts));
    }
}

impl ResultPart {
    pub fn project(&self, result: &Value) -> Value {
        self.path.iter().fold(result.clone(), |whole, &position| match &whole {
            Value::List(records) => {
                Value::List(records.iter().map(|record| record.items()[position].clone()).collect())
            }
            _ => whole.items()[position].clone(),
        })
    }

    pub fn marginal<'a>(&self, joint: &'a Solution) -> Cow<'a, Solution> {
        if self.path.is_empty() {
            return Cow::Borrowed(joint);
        }
        if let Some((path, field)) = joint.fields.iter().find(|x| self.path.starts_with(&x.0)) {
            return Self { path: self.path[path.len()..].into(), ..self.clone() }.marginal(field);
        }
        let mut probabilities = BTreeMap::<Value, Probability>::new();
        for WeightedOutcome { value, probability } in &joint.outcomes {
            let entry = probabilities.entry(self.project(value));
            entry
                .and_modify(|sum| add_probability(sum, probability))
                .or_insert_with(|| probability.clone());
        }
        let outcome = |(value, probability)| WeightedOutcome { value, probability };
        let own_bound = joint.mean_bounds.iter().filter(|bound| bound.path == self.path);
        Cow::Owned(Solution {
            causes: Vec::new(),
            mean_bounds: own_bound
                .map(|x| MeanBound { path: Vec::new(), error: x.error })
                .collect(),
            outcomes: probabilities.into_iter().map(outcome).collect(),
            divergent: joint.divergent.clone(),
            given: joint.given.clone(),
            fields: Vec::new(),
            ..*joint
        })
    }

    /// Whether it is the result itself, and not a field.
    pub fn is_root(&self) -> bool {
        self.path.is_empty()
    }

    /// Whether it is the result itself, or a field that the rule's author named for it.
    pub fn is_result(&self) -> bool {
        self.is_root() || self.name == RESULT
    }

    pub fn is_number(&self) -> bool {
        self.ty.is_number()
    }
}
