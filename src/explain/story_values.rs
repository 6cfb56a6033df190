//! Puts the value in a brace into plain words.

use super::formatting::MAX_ITEMS_SHOWN;
use super::lookups::format_adjustment;
use super::pools::PoolUsage;
use super::step::{DieStatus, DisplayPool, StepPart};
use crate::eval::provenance::{AppliedLine, LineEffect, RollFact, Shadowed, running_total};
use crate::program::{ModifierOperation, Program, RecordType, Type, Value};
use crate::source::english::join_list;
use crate::source::limits::format_thousands;
use crate::source::with_stack;

pub struct ValueWriter<'a> {
    program: &'a Program,
    parts: Vec<StepPart>,
    items_left: usize,
}

impl<'a> ValueWriter<'a> {
    /// Marks the rolls that it shows as shown.
    pub fn write(program: &'a Program, value: &Shadowed, ty: &Type) -> Vec<StepPart> {
        let mut writer = Self { program, parts: Vec::new(), items_left: MAX_ITEMS_SHOWN };
        writer.value(value, ty, false);
        writer.parts
    }

    fn value(&mut self, shown: &Shadowed, ty: &Type, is_nested: bool) {
        let Shadowed { value, provenance } = shown;
        provenance.mark_shown();
        let items = value.items();
        match ty {
            Type::Pool(_) if items.is_empty() && provenance.facts.is_empty() => {
                self.text("no dice")
            }
            Type::Pool(face) => self.parts.push(pool_part(display_pool(shown, face))),
            Type::Record(record) if let Some(spellings) = &record.tags => {
                let text = describe_tags(record, spellings, items);
                self.text(&if is_nested { format!("({text})") } else { text });
            }
            Type::Record(_) if let Some(name) = self.name_of(shown) => self.text(&name),
            Type::List(_) if items.is_empty() => self.text("none"),
            Type::Record(_) | Type::List(_) => {
                self.text(if is_nested { "(" } else { "" });
                with_stack(|| self.items(shown, ty));
                self.text(if is_nested { ")" } else { "" });
            }
            _ => self.parts.push(StepPart::Value(format_in_prose(value, ty))),
        }
    }

    /// `a, b and c`
    fn items(&mut self, whole: &Shadowed, ty: &Type) {
        let count = whole.value.items().len();
        for position in 0..count {
            if self.items_left == 0 {
                let lead = if position == 0 { "" } else { " and " };
                let more = format_thousands((count - position) as u64);
                return self.text(&format!("{lead}{more} more"));
            }
            self.items_left -= 1;
            self.text(match position {
                0 => "",
                _ if position + 1 == count => " and ",
                _ => ", ",
            });
            match ty {
                Type::Record(record) => self.field(&whole.part(position), record, position),
                _ => self.value(&whole.part(position), ty.item(), true),
            }
        }
    }

    /// `retreat 2`, or `not trapped`.
    fn field(&mut self, value: &Shadowed, record: &RecordType, position: usize) {
        let field = &record.fields[position];
        let name = field.name.replace('_', " ");
        match value.value {
            Value::Bool(true) => self.text(&name),
            Value::Bool(false) => self.text(&format!("not {name}")),
            _ => {
                self.text(&format!("{name} "));
                self.value(value, &field.ty, true);
            }
        }
    }

    fn name_of(&self, record: &Shadowed) -> Option<String> {
        let Some(identity) = &record.provenance.identity else {
            return self.program.record_names.get(&record.value).map(String::from);
        };
        match (identity.constant, identity.twin.get()) {
            (Some(constant), Some(input)) => Some(format!("{constant} ({input})")),
            (Some(constant), None) => Some(constant.into()),
            (None, _) => identity.input.get().cloned(),
        }
    }

    fn text(&mut self, text: &str) {
        self.parts.extend((!text.is_empty()).then(|| StepPart::text(text)));
    }
}

/// `Slow and Piercing 1`: only the tags that are there.
fn describe_tags(record: &RecordType, spellings: &[String], values: &[Value]) -> String {
    let tags = record.fields.iter().zip(spellings).zip(values);
    let present = tags.filter_map(|((field, tag), value)| match value {
        Value::Bool(false) | Value::Int(0) => None,
        Value::Bool(true) => Some(tag.clone()),
        _ => Some(format!("{tag} {}", format_in_prose(value, &field.ty))),
    });
    let mut present: Vec<_> = present.collect();
    if present.len() > MAX_ITEMS_SHOWN {
        let more = present.drain(MAX_ITEMS_SHOWN..).len();
        present.push(format!("{} more", format_thousands(more as u64)));
    }
    if present.is_empty() { "none".into() } else { join_list(present, "and") }
}

/// A fraction above 1 is a mixed number.
fn format_in_prose(value: &Value, ty: &Type) -> String {
    let text = ty.to_prose().show(value);
    match value {
        Value::Fraction(x) if text.contains('/') && x.to_integer() != 0 => {
            format!("{} {}/{}", x.to_integer(), x.fract().numer().unsigned_abs(), x.denom())
        }
        _ => text,
    }
}

/// A roll or a draw that no brace shows.
pub fn display_roll_fact(program: &Program, roll: &RollFact) -> Vec<StepPart> {
    if roll.is_draw {
        let hand = Value::List(roll.throws.iter().map(|throw| throw.face.clone()).collect());
        let hand = Shadowed::unknown(hand);
        return ValueWriter::write(program, &hand, &Type::List(roll.ty.clone().into()));
    }
    vec![pool_part(display_rolls(&[roll], roll.kept.borrow().clone(), roll.ty))]
}

fn display_pool(pool: &Shadowed, face: &Type) -> DisplayPool {
    let rolls: Vec<_> = pool.provenance.rolls().collect();
    match rolls[..] {
        [] => PoolUsage::default().display_pool(pool.value.items(), &face.to_prose()),
        _ => display_rolls(&rolls, pool.provenance.is_selection.then(|| pool.value.clone()), face),
    }
}

/// The rolls as one pool.
fn display_rolls(rolls: &[&RollFact], kept: Option<Value>, face: &Type) -> DisplayPool {
    let mut counted = Vec::new();
    for (face, count) in rolls.first().iter().flat_map(|first| first.counted.borrow().clone()) {
        counted.extend(std::iter::repeat_n(face, count));
    }
    let usage = PoolUsage { kept, counted: Some(Value::pool(counted)) };
    usage.display_rolls(rolls.iter().map(|roll| &roll.throws[..]), &face.to_prose())
}

/// One plain die is only its face.
fn pool_part(pool: DisplayPool) -> StepPart {
    match &pool.dice[..] {
        [die] if die.is_plain() && die.fate != DieStatus::Dropped => {
            StepPart::Value(die.face.to_string())
        }
        _ => StepPart::Dice(pool),
    }
}

/// A total that is only part of a sum. A cap or a multiplier must not seem to act on the whole.
pub fn describe_addend(lines: &[AppliedLine]) -> Option<String> {
    let only_adds = lines.iter().all(|line| {
        matches!(line.effect, LineEffect::Modifier { operation, .. } if operation != ModifierOperation::Multiply)
    });
    let each = describe_total(lines)?;
    Some(match only_adds {
        true => format!("with {each}"),
        false => format!("with modifiers of {}: {each}", Type::Number.show(&running_total(lines))),
    })
}

/// `5 VBU, +1 large unit`. `None` if no line applied.
pub fn describe_total(lines: &[AppliedLine]) -> Option<String> {
    let each = lines.iter().map(|line| match &line.effect {
        LineEffect::Modifier { label, amount, is_base: true, .. } => {
            format!("{} {label}", Type::Number.show(amount))
        }
        LineEffect::Modifier { label, operation, factors: Some([count, each]), .. }
            if *count != Value::Int(1) =>
        {
            format!(
                "{} {label} × {}",
                format_adjustment(*operation, each),
                Type::Number.show(count)
            )
        }
        LineEffect::Modifier { label, operation, amount, .. } => {
            format!("{} {label}", format_adjustment(*operation, amount))
        }
        LineEffect::Cap { before, after } => {
            let limit = if before < after { "raised to" } else { "capped at" };
            format!("{limit} {}", Type::Number.show(after))
        }
    });
    (!lines.is_empty()).then(|| each.collect::<Vec<_>>().join(", "))
}
