//! Generates example house-rule changes from a module's own definitions.

use crate::check::{Declaration, DeclarationKind, FieldInfo, ModuleSnapshot, RulebookEntry};
use crate::program::{Type, Value};
use crate::source::Sources;
use crate::syntax::NormalisedText;
use crate::syntax::tree::{Definition, ExprKind, ModifierKind, ModifierOperation, RowSource};

/// An example with a longer line would be hard to read.
const MAX_WIDTH: usize = 98;

pub const EXAMPLE_KINDS: [&str; 5] =
    ["Change a modifier", "Add a modifier", "Change a number", "Change a table", "Replace a rule"];

/// The candidates for each kind of example. Any of them may fail to check.
pub fn candidates(snapshot: &ModuleSnapshot, sources: &Sources) -> [Vec<String>; 5] {
    let (entries, declarations) = (&snapshot.entries, &snapshot.description.declarations);
    let lists = declarations.iter().rev().filter(|x| x.kind == DeclarationKind::Modifiers);
    let changes = |drops| entries.iter().filter_map(move |entry| change_modifier(entry, drops));
    let mut rules: Vec<_> = entries.iter().collect();
    rules.sort_by_cached_key(|entry| !snapshot.rolls_dice(&entry.name.text));
    let mut kinds: [Vec<_>; _] = [
        changes(true).chain(changes(false)).collect(),
        lists.flat_map(|list| list.inputs.iter().filter_map(|x| add_modifier(list, x))).collect(),
        declarations.iter().filter_map(override_constant).collect(),
        entries.iter().filter_map(|entry| amend_table(entry, sources)).collect(),
        rules.into_iter().filter_map(|entry| override_rule(entry, sources)).collect(),
    ];
    for candidates in &mut kinds {
        candidates.retain(|text| text.lines().all(|line| line.chars().count() <= MAX_WIDTH));
    }
    kinds
}

/// Increments one line's amount, and optionally drops another line.
fn change_modifier(entry: &RulebookEntry, drops: bool) -> Option<String> {
    let Definition::Modifiers { lines, .. } = &entry.definition else { return None };
    let mut plain = lines.iter().filter_map(|line| {
        let ModifierKind::Line(line) = &line.kind else { return None };
        let ExprKind::Int(amount) = line.amount.kind else { return None };
        let (operation, label) = (line.operation, line.label.text.replace('"', "\\\""));
        (operation != ModifierOperation::Multiply).then_some((operation.sign(), amount, label))
    });
    let (sign, amount, label) = plain.next()?;
    let larger = amount.checked_add(1)?;
    let mut text = format!("amend {} {{\n", entry.name.text);
    text += &format!("  change \"{label}\" to {sign}{larger}  # It was {sign}{amount}.\n");
    if drops {
        text += &format!("  drop \"{}\"\n", plain.next_back()?.2);
    }
    Some(text + "}\n")
}

/// A new field, and a line that reads it.
fn add_modifier(list: &Declaration, input: &FieldInfo) -> Option<String> {
    let Type::Record(record) = &input.ty else { return None };
    let (record, list, input) = (&record.declared.as_ref()?.1, &list.name, &input.name);
    Some(format!(
        "amend {record} {{\n  inspired: Bool = no  # A new field needs a default.\n}}\n\
         amend {list} {{\n  add +1 \"inspired\" if {input}.inspired\n}}\n"
    ))
}

fn override_constant(declaration: &Declaration) -> Option<String> {
    let Some(Value::Int(value)) = declaration.value else { return None };
    let (name, larger) = (&declaration.name, value.checked_add(1)?);
    Some(format!("override const {name} = {larger}  # It was {value}.\n"))
}

/// The header and first row of a table or an enum, ready to be edited.
fn amend_table(entry: &RulebookEntry, sources: &Sources) -> Option<String> {
    let (Definition::Table { rows, .. } | Definition::Enum(rows)) = &entry.definition else {
        return None;
    };
    let RowSource::Inline(rows) = rows else { return None };
    let [header, row] = [rows.first()?, rows.get(1)?].map(|row| sources.text(row.span).trim());
    let name = &entry.name.text;
    Some(format!(
        "amend {name} {{  # This row is as it was: put in your own values.\n  {header}\n  {row}\n}}\n"
    ))
}

/// Overrides a rule with a call to its base version.
fn override_rule(entry: &RulebookEntry, sources: &Sources) -> Option<String> {
    let Definition::Rule { params, .. } = &entry.definition else { return None };
    let signature: Vec<_> =
        params.iter().map(|x| NormalisedText::new(sources.text(x.span)).display).collect();
    let arguments: Vec<_> = params.iter().map(|param| param.name.text.as_str()).collect();
    let (name, arguments) = (&entry.name.text, arguments.join(", "));
    let mut heading = format!("override rule {name}({}) {{", signature.join(", "));
    if heading.chars().count() > MAX_WIDTH {
        heading = format!("override rule {name}(\n  {},\n) {{", signature.join(",\n  "));
    }
    Some(format!(
        "{heading}\n  # The old rule. Build on it, or write your own.\n  base.{name}({arguments})\n}}\n"
    ))
}
