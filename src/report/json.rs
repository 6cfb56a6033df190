//! JSON output. Keys may be added, but never removed.
//!
//! The text is written straight into a buffer, because a sweep may have a million cells and
//! serialising them would otherwise cost more than solving them.

use std::fmt::Write;

use serde::Serialize;

use super::DiagnosticRecord;
use super::explanation::step_records;
use super::text::is_unsafe_char;
use crate::check::SweepInput;
use crate::explain::RollResult;
use crate::odds::{Method, Probability, Solution};
use crate::program::{Type, Value};
use crate::source::with_stack;
use crate::study::{Number, ResultShape, SweepCell, SweepGrid, SweepTarget, value_indices};

#[derive(Default)]
pub struct JsonWriter {
    pub text: String,
}

pub fn odds(odds: &Solution, shape: &ResultShape) -> String {
    let mut json = JsonWriter::default();
    json.raw("{").solution_members(odds, shape).raw("}\n");
    json.text
}

/// The first roll, and if there are several, all of them under `rolls`.
pub fn rolls(rolls: &[RollResult], seed: Option<u64>, ty: &Type) -> String {
    let mut json = JsonWriter::default();
    json.raw("{\"seed\":").data(&seed);
    if let Some(first) = rolls.first() {
        json.raw(",").roll_members(first, ty);
    }
    if rolls.len() > 1 {
        json.raw(",\"rolls\":");
        json.array(rolls, |json, rolled| json.raw("\n{").roll_members(rolled, ty).raw("}"));
    }
    json.raw("}\n");
    json.text
}

pub fn diagnostics(diagnostics: &[DiagnosticRecord]) -> String {
    let mut json = JsonWriter::default();
    json.raw("{\"diagnostics\":").data(diagnostics).raw("}\n");
    json.text
}

/// Streams a sweep cell by cell. The caller may drain `json.text` at any time.
pub struct SweepJsonWriter<'a> {
    pub json: JsonWriter,
    shape: &'a ResultShape,
    inputs: &'a [SweepInput],
    /// Each input's `"name":`.
    keys: Vec<String>,
}

impl<'a> SweepJsonWriter<'a> {
    pub fn new(inputs: &'a [SweepInput], shape: &'a ResultShape) -> Self {
        let key = |input: &SweepInput| {
            std::mem::take(&mut JsonWriter::default().data(&input.name).raw(":").text)
        };
        let json = JsonWriter { text: "{\"cells\":[".into() };
        Self { json, shape, inputs, keys: inputs.iter().map(key).collect() }
    }

    pub fn push(&mut self, cell: &SweepCell) {
        let json = self.json.raw(if cell.position == 0 { "\n" } else { ",\n" });
        let inputs =
            self.inputs.iter().zip(&self.keys).zip(value_indices(self.inputs, cell.position));
        json.raw("{\"inputs\":{");
        json.comma_separated(inputs, |json, ((input, key), choice)| {
            json.raw(key).value(&input.values[choice], &input.ty)
        });
        match &cell.solution {
            Ok(solution) => json.raw("},").solution_members(solution, self.shape),
            Err(error) => json.raw("},\"error\":").data(&error.message),
        }
        .raw("}");
    }

    /// Returns the remaining text, with the indices of any cells that border the target.
    pub fn finish(mut self, targeted: Option<(&SweepGrid, &SweepTarget)>) -> String {
        self.json.raw("\n]");
        if let Some((grid, target)) = targeted {
            let cells: Vec<_> =
                (0..grid.size()).filter(|&cell| grid.has_crossing(cell, target)).collect();
            self.json.raw(",\"target\":{\"figure\":").float(target.wanted.to_f64());
            self.json.raw(",\"cells\":").data(&cells).raw("}");
        }
        self.json.raw("}\n");
        self.json.text
    }
}

impl JsonWriter {
    pub fn raw(&mut self, text: &str) -> &mut Self {
        self.text.push_str(text);
        self
    }

    /// Serialises with serde, and also escapes every character that is unsafe in a terminal.
    pub fn data(&mut self, data: &(impl Serialize + ?Sized)) -> &mut Self {
        let text = serde_json::to_string(data).unwrap_or_else(|_| "null".into());
        for character in text.chars() {
            match is_unsafe_char(character) {
                true => _ = write!(self.text, "\\u{:04x}", u32::from(character)),
                false => self.text.push(character),
            }
        }
        self
    }

    pub fn float(&mut self, number: f64) -> &mut Self {
        match number.is_finite() {
            true => self.raw(zmij::Buffer::new().format_finite(number)),
            false => self.raw("null"),
        }
    }

    pub fn array<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        write: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        self.raw("[").comma_separated(items, write).raw("]")
    }

    pub fn comma_separated<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (position, item) in items.into_iter().enumerate() {
            if position > 0 {
                self.text.push(',');
            }
            write(self, item);
        }
        self
    }

    pub fn value(&mut self, value: &Value, ty: &Type) -> &mut Self {
        match (value, ty) {
            (Value::Int(number), _) => self.raw(itoa::Buffer::new().format(*number)),
            (Value::Bool(answer), _) => self.raw(if *answer { "true" } else { "false" }),
            (Value::Fraction(_) | Value::Word(_), _) => self.data(&ty.show(value)),
            (Value::List(items), Type::List(ty) | Type::Pool(ty)) => {
                with_stack(|| self.array(items.iter(), |json, item| json.value(item, ty)))
            }
            (Value::Record(values), Type::Record(record)) => with_stack(|| {
                self.raw("{").comma_separated(
                    record.fields.iter().zip(values.iter()),
                    |json, (field, value)| json.data(&field.name).raw(":").value(value, &field.ty),
                );
                self.raw("}")
            }),
            _ => self.raw("null"),
        }
    }

    /// The members of a solution's object, without its braces.
    pub fn solution_members(&mut self, solution: &Solution, shape: &ResultShape) -> &mut Self {
        match solution.method {
            Method::Exact => self.raw("\"method\":\"exact\""),
            Method::Sampled { trials, seed } => {
                self.raw("\"method\":\"sampled\",\"trials\":").data(&trials);
                self.raw(",\"seed\":").data(&seed)
            }
        };
        self.raw(",\"outcomes\":").array(&solution.outcomes, |json, outcome| {
            json.raw("{\"value\":").outcome(&outcome.value, shape);
            json.raw(",\"p\":").probability(&outcome.probability, ",\"fraction\":");
            if let Some((low, high)) =
                Number::wilson_interval(solution.method, outcome.probability.p)
            {
                json.raw(",\"low\":").float(low).raw(",\"high\":").float(high);
            }
            json.raw("}")
        });
        if let Some(mean) = solution.mean() {
            self.raw(",\"mean\":").probability(&mean, ",\"mean_fraction\":");
        }
        if let Some(given) = &solution.given {
            self.raw(",\"given\":").probability(given, ",\"given_fraction\":");
        }
        self.raw(",\"unresolved\":").float(solution.unresolved_mass())
    }

    fn outcome(&mut self, value: &Value, shape: &ResultShape) -> &mut Self {
        match &shape.ty {
            Type::Record(record) if shape.is_tuple => {
                let items = value.items().iter().zip(&record.fields);
                self.array(items, |json, (item, field)| json.value(item, &field.ty))
            }
            ty => self.value(value, ty),
        }
    }

    /// The float, and then under `key` the fraction if there is one.
    fn probability(&mut self, probability: &Probability, key: &str) -> &mut Self {
        self.float(probability.p);
        if let Some(fraction) = &probability.fraction {
            _ = write!(self.text, "{key}\"{fraction}\"");
        }
        self
    }

    fn roll_members(&mut self, rolled: &RollResult, ty: &Type) -> &mut Self {
        self.raw("\"value\":").value(rolled.result.as_ref().unwrap_or(&Value::Nothing), ty);
        self.raw(",\"dice\":")
            .data(&rolled.faces)
            .raw(",\"steps\":")
            .data(&step_records(&rolled.steps))
    }
}
