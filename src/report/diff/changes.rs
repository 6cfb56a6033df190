//! Renders a diff's source changes, grouped by definition.

use crate::report::page::{Page, TextStyle};
use crate::report::text::{format_count, sanitise};
use crate::study::diff::{ChangeKind, Diff, ElementKind, SourceChange};

/// A wider change is split into separate lines for before and after.
const MAX_LINE_WIDTH: usize = 96;
const MAX_LINES: usize = 8;

/// When one rule is queried, a long list of changes is reduced to the definitions' names.
pub fn add(page: &mut Page, diff: &Diff) {
    let [baseline, variant] = &diff.modules;
    page.heading(format!("From {baseline} to {variant}"));
    let groups = diff.changes.chunk_by(|a, b| (a.kind, &a.name) == (b.kind, &b.name));
    let lines: Vec<_> = groups.clone().flat_map(render_group).collect();
    if diff.query.text.is_none() || lines.len() <= MAX_LINES {
        let text = lines.iter().map(|line| format!("{}\n", sanitise(line))).collect();
        return page.wrappable(text);
    }
    let names: Vec<_> = groups.map(group_heading).collect();
    page.line(TextStyle::Plain, format!("Changes in {}.", names.join(", ")));
    page.line(TextStyle::Dim, "To list them, leave the rule out.");
}

fn group_heading(group: &[SourceChange]) -> String {
    format!("{} {}", group[0].kind, group[0].name).trim_end().into()
}

fn verb(change: &SourceChange) -> &'static str {
    match change.action() {
        ChangeKind::Added => "added",
        ChangeKind::Dropped => "dropped",
        ChangeKind::Changed => "changed",
    }
}

/// The cells of an added or removed variant or rung are merged into its line.
fn render_group(mut changes: &[SourceChange]) -> Vec<String> {
    let heading = group_heading(changes);
    let mut lines = match changes {
        [only] if matches!(only.element, None | Some(ElementKind::Value)) => {
            let action = only.element.map_or(format!(" {}", verb(only)), |_| String::new());
            return render_inline(heading + &action, only);
        }
        _ => vec![heading],
    };
    while let [first, rest @ ..] = changes {
        let cells: Vec<_> = rest.iter().map_while(|cell| format_row_cell(first, cell)).collect();
        changes = &rest[cells.len()..];
        lines.extend(render_piece(first));
        if let Some(line) = lines.last_mut().filter(|_| !cells.is_empty()) {
            *line += &format!(" ({})", cells.join(", "));
        }
    }
    lines
}

/// `move: 10`, if `cell` was added or removed together with `variant`.
fn format_row_cell(variant: &SourceChange, cell: &SourceChange) -> Option<String> {
    let is_row = matches!(variant.element, Some(ElementKind::Word | ElementKind::Rung));
    let (_, column) = cell.attribute.as_ref().filter(|(word, _)| *word == variant.label)?;
    let text = cell.after.as_ref().or(cell.before.as_ref())?;
    let is_together = cell.action() == variant.action() && cell.action() != ChangeKind::Changed;
    (is_row && is_together).then(|| format!("{column}: {text}"))
}

fn render_piece(change: &SourceChange) -> Vec<String> {
    if change.element == Some(ElementKind::Body) {
        return render_multiline(change, "  ");
    }
    let kind = change.element.map_or("", Into::into);
    let label = change.spelt_label.as_ref().unwrap_or(&change.label);
    render_inline(format!("  {:7} {kind} {label}", verb(change)).trim_end().into(), change)
}

/// `prefix: before → after`, or several lines if that is too wide.
fn render_inline(prefix: String, change: &SourceChange) -> Vec<String> {
    let texts = change.spelt_texts.iter().zip([&change.before, &change.after]);
    let texts: Vec<_> =
        texts.filter_map(|(spelt, key)| spelt.as_deref().or(key.as_deref())).collect();
    let line = format!("{prefix}: {}", texts.join(" → "));
    let is_wide = line.chars().count() > MAX_LINE_WIDTH;
    match texts[..] {
        [""] => vec![prefix],
        [_, _] if is_wide => [vec![prefix], render_multiline(change, "    ")].concat(),
        _ => vec![line],
    }
}

fn render_multiline(change: &SourceChange, indent: &str) -> Vec<String> {
    let tags =
        if change.action() == ChangeKind::Changed { ["was", "now"] } else { [verb(change); 2] };
    let mut lines = Vec::new();
    let texts = tags.into_iter().zip([&change.before, &change.after]);
    for (mut tag, text) in texts.skip(usize::from(change.calls_base)) {
        let all: Vec<_> = text.iter().flat_map(|text| text.lines()).collect();
        let more = (all.len() > MAX_LINES)
            .then(|| format!("… and {}", format_count(all.len() - MAX_LINES, "more line")));
        for line in all.into_iter().take(MAX_LINES).chain(more.as_deref()) {
            lines.push(format!("{indent}{:7} {line}", std::mem::take(&mut tag)));
        }
    }
    if change.calls_base {
        lines.push(format!("{indent}kept    the old rule, as base.{}", change.name));
    }
    lines
}
