//! Formats source text and values to fit on one line.

use super::step::StepPart;
use crate::eval::trace::Node;
use crate::program::{Type, Value};
use crate::source::limits::format_thousands;

/// Longer text, in bytes, has its middle elided.
const MAX_TEXT_LEN: usize = 400;
const QUOTES: [char; 3] = ['"', '“', '”'];
/// A value shows no more items and fields than this in all.
pub const MAX_ITEMS_SHOWN: usize = 24;

/// Source text on one line, without its comments.
pub fn one_line(text: &str) -> String {
    one_line_after("", text)
}

/// As [`one_line`], for text that may begin within quotes that `before` has opened.
pub fn one_line_after(before: &str, text: &str) -> String {
    if text.len() > MAX_TEXT_LEN {
        let first = &text[..text.floor_char_boundary(MAX_TEXT_LEN / 4)];
        let last = &text[text.ceil_char_boundary(text.len() - MAX_TEXT_LEN / 4)..];
        return format!("{} … {}", one_line_after(before, first), one_line(last));
    }
    let quotes = before.chars().rev().take_while(|&x| x != '\n').filter(|x| QUOTES.contains(x));
    let (mut line, mut in_quotes, mut in_comment) = (String::new(), quotes.count() % 2 == 1, false);
    for character in text.chars() {
        in_comment = character != '\n' && (in_comment || character == '#' && !in_quotes);
        in_quotes ^= !in_comment && QUOTES.contains(&character);
        if !in_comment && !character.is_whitespace() {
            if matches!(character, ')' | ']') && line.ends_with(' ') {
                line.truncate(line.trim_end_matches([' ', ',']).len());
            }
            line.push(character);
        } else if !line.ends_with([' ', '(', '[']) {
            line.push(' ');
        }
    }
    line
}

/// A value as a step shows it. A pool of numbers is their sum.
pub fn format_value(value: &Value, ty: &Type) -> String {
    let mut budget = MAX_ITEMS_SHOWN;
    format_bounded(value, ty, &mut budget)
}

/// A node's value, if that is a number, a word or a boolean.
pub fn format_scalar(node: &Node) -> Option<String> {
    let value = node.value.as_ref().filter(|value| is_scalar(value))?;
    Some(format_value(value, &node.expr()?.ty))
}

fn format_bounded(value: &Value, ty: &Type, budget: &mut usize) -> String {
    if let (Type::Pool(_), Type::Int(_) | Type::D66) = (ty, ty.item()) {
        let faces = value.items().iter().map(|face| i128::from(face.as_int()));
        return faces.sum::<i128>().to_string();
    }
    let mut items = Vec::new();
    for (position, item) in value.items().iter().enumerate() {
        if *budget == 0 {
            let more = format_thousands((value.items().len() - position) as u64);
            items.push(format!("… {more} more"));
            break;
        }
        *budget -= 1;
        items.push(match ty {
            Type::Record(record) => {
                let field = &record.fields[position];
                format!("{}: {}", field.name, format_bounded(item, &field.ty, budget))
            }
            _ => format_bounded(item, ty.item(), budget),
        });
    }
    match value {
        Value::List(_) | Value::Tracked(_) => format!("[{}]", items.join(", ")),
        Value::Record(_) => format!("({})", items.join(", ")),
        _ => ty.show(value),
    }
}

/// The end of a line. A boolean follows `:`, since another `=` would be misread.
pub fn result_parts(value: &Value, ty: &Type) -> [StepPart; 2] {
    let separator = if matches!(value, Value::Bool(_)) { ": " } else { " = " };
    [StepPart::text(separator), StepPart::Result(format_value(value, ty))]
}

/// A total of modifiers, which always has its sign.
pub fn format_signed(value: &Value) -> String {
    let sign = if *value < Value::Int(0) { "" } else { "+" };
    format!("{sign}{}", Type::Number.show(value))
}

pub fn is_scalar(value: &Value) -> bool {
    !matches!(value, Value::List(_) | Value::Tracked(_) | Value::Record(_) | Value::Nothing)
}

pub fn is_identifier_char(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}
