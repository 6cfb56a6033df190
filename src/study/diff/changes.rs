//! A structural diff of the sources, ignoring layout, comments, tests and definition order.

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::SCRIPT;
use super::elements::{DefinitionElement, extract_elements};
use crate::check::ModuleSnapshot;
use crate::source::{Sources, Span};
use crate::syntax::NormalisedText;
use crate::syntax::tree::{Definition, ExprKind};

/// Longer bodies are shown whole, since Myers' diff is quadratic in the worst case.
const MAX_LINES_ALIGNED: usize = 5_000;

pub struct SourceChange {
    /// The keyword that declares what changed, or `script`.
    pub kind: &'static str,
    pub name: String,
    /// Which element changed, such as "line", "cell" or "body". `None` for the whole definition.
    pub element: Option<&'static str>,
    /// Identifies the element among those of its kind. It may be empty, as may the texts.
    pub label: String,
    /// `None` if it was added.
    pub before: Option<String>,
    /// `None` if it was dropped.
    pub after: Option<String>,
    /// Whether this is a rule's new body that calls the old one, through `base`.
    pub calls_base: bool,
}

impl SourceChange {
    pub fn action(&self) -> &'static str {
        match (&self.before, &self.after) {
            (None, _) => "added",
            (_, None) => "dropped",
            _ => "changed",
        }
    }
}

struct NormalisedDefinition<'a> {
    kind: &'static str,
    name: &'a str,
    elements: Vec<DefinitionElement>,
    body: Vec<NormalisedText>,
}

pub fn diff_sources(
    base: &ModuleSnapshot,
    variant: &ModuleSnapshot,
    sources: &Sources,
) -> Vec<SourceChange> {
    let (old, new) = (normalise(base, sources), normalise(variant, sources));
    let mut changes = Vec::new();
    for pair in pair_by_key(&old, &new, |definition| (definition.kind, definition.name)) {
        match pair {
            (Some(old), Some(new)) => {
                changes.extend(diff_elements(old, new).chain(diff_order(old, new)));
                changes.extend(diff_body(old, new));
            }
            (old, new) => changes.extend(old.or(new).map(|only| SourceChange {
                before: old.map(NormalisedDefinition::summary),
                after: new.map(NormalisedDefinition::summary),
                ..only.change(None)
            })),
        }
    }
    changes
}

fn normalise<'a>(snapshot: &'a ModuleSnapshot, sources: &Sources) -> Vec<NormalisedDefinition<'a>> {
    let lines = |spans: &[Span]| -> Vec<_> {
        spans.iter().flat_map(|&span| NormalisedText::lines(sources.text(span))).collect()
    };
    let uses = snapshot.uses.iter().map(|(name, module)| {
        let text = NormalisedText { display: module.clone(), tokens: vec![module.clone()] };
        let elements =
            vec![DefinitionElement { kind: "value", label: NormalisedText::default(), text }];
        NormalisedDefinition { kind: "use", name, elements, body: Vec::new() }
    });
    let definitions = snapshot.entries.iter().map(|entry| {
        let (kind, elements) = extract_elements(entry, sources);
        NormalisedDefinition {
            kind,
            name: &entry.name.text,
            elements,
            body: lines(&statements(&entry.definition)),
        }
    });
    let body = lines(&snapshot.script);
    let script = NormalisedDefinition { kind: SCRIPT, name: "", elements: Vec::new(), body };
    uses.chain(definitions).chain([script]).collect()
}

fn statements(definition: &Definition) -> Vec<Span> {
    let Definition::Rule { body, .. } = definition else { return Vec::new() };
    match &body.kind {
        ExprKind::Block(statements) => statements.iter().map(|statement| statement.span).collect(),
        _ => vec![body.span],
    }
}

/// A full outer join: each old item with its new one, then the items that are only new. Items that
/// share a key, as two caps do, are paired in order.
fn pair_by_key<'a, T, K: Eq + std::hash::Hash>(
    old: &'a [T],
    new: &'a [T],
    key: impl Fn(&'a T) -> K,
) -> Vec<(Option<&'a T>, Option<&'a T>)> {
    let mut indices = FxHashMap::<_, Vec<_>>::default();
    for (index, item) in new.iter().enumerate().rev() {
        indices.entry(key(item)).or_default().push(index);
    }
    let mut unpaired: Vec<_> = new.iter().map(Some).collect();
    let mut partner = |item| unpaired[indices.get_mut(&key(item))?.pop()?].take();
    let mut pairs: Vec<_> = old.iter().map(|item| (Some(item), partner(item))).collect();
    pairs.extend(unpaired.into_iter().flatten().map(|item| (None, Some(item))));
    pairs
}

fn element_key(element: &DefinitionElement) -> (&'static str, &[String]) {
    (element.kind, &element.label.tokens)
}

fn diff_elements<'a>(
    old: &'a NormalisedDefinition,
    new: &'a NormalisedDefinition,
) -> impl Iterator<Item = SourceChange> {
    pair_by_key(&old.elements, &new.elements, element_key).into_iter().filter_map(
        |(before, after)| {
            let element = before.or(after)?;
            let [before, after] =
                [before, after].map(|element| element.map(|element| &element.text));
            (before != after).then(|| SourceChange {
                label: element.label.display.clone(),
                before: before.map(|text| text.display.clone()),
                after: after.map(|text| text.display.clone()),
                ..new.change(Some(element.kind))
            })
        },
    )
}

/// Order is significant for words, parameters, modifier lines and a table's rows.
fn diff_order(old: &NormalisedDefinition, new: &NormalisedDefinition) -> Option<SourceChange> {
    let is_ordered = |element: &&DefinitionElement| match element.kind {
        "cell" => new.kind == "table",
        kind => kind != "rung",
    };
    let common = |from: &NormalisedDefinition, to: &NormalisedDefinition| -> Vec<_> {
        let pairs = pair_by_key(&from.elements, &to.elements, element_key).into_iter();
        let common = pairs.filter_map(|(element, partner)| partner.and(element)).filter(is_ordered);
        let name = |element: &DefinitionElement| match element.label.tokens.is_empty() {
            true => NormalisedText::new(element.kind),
            false => element.label.clone(),
        };
        common.map(name).collect()
    };
    let (before, after) = (common(old, new), common(new, old));
    let mut moved = (0..before.len()).filter(|&at| before.get(at) != after.get(at));
    let first = moved.next()?;
    let range = first..=moved.next_back().unwrap_or(first);
    let listed = |labels: &[NormalisedText]| {
        let shown = labels.get(range.clone())?.iter().map(|label| label.display.as_str());
        Some(shown.collect::<Vec<_>>().join(", "))
    };
    Some(SourceChange {
        before: listed(&before),
        after: listed(&after),
        ..new.change(Some("order"))
    })
}

/// Each hunk of Myers' diff, except those that only move line breaks.
fn diff_body(old: &NormalisedDefinition, new: &NormalisedDefinition) -> Vec<SourceChange> {
    let change = |before: &[NormalisedText], after: &[NormalisedText]| {
        let [old_tokens, new_tokens] =
            [before, after].map(|lines| lines.iter().flat_map(|line| &line.tokens));
        let [before, after] =
            [before, after].map(|lines| (!lines.is_empty()).then(|| join_lines(lines)));
        old_tokens.ne(new_tokens).then(|| SourceChange {
            before,
            after,
            ..new.change(Some("body"))
        })
    };
    let Some(whole) = change(&old.body, &new.body) else { return Vec::new() };
    let calls_base = new.calls_base() && !old.calls_base();
    if calls_base || old.body.len().max(new.body.len()) > MAX_LINES_ALIGNED {
        return vec![SourceChange { calls_base, ..whole }];
    }
    let [before, after] =
        [old, new].map(|side| side.body.iter().map(|line| &line.tokens).collect::<Vec<_>>());
    let runs = capture_diff_slices(Algorithm::Myers, &before, &after);
    let runs = runs.iter().filter(|run| run.tag() != DiffTag::Equal);
    runs.filter_map(|run| change(&old.body[run.old_range()], &new.body[run.new_range()])).collect()
}

fn join_lines(lines: &[NormalisedText]) -> String {
    lines.iter().map(|line| line.display.as_str()).collect::<Vec<_>>().join("\n")
}

impl NormalisedDefinition<'_> {
    fn change(&self, element: Option<&'static str>) -> SourceChange {
        let (label, before, after, calls_base) = Default::default();
        SourceChange {
            kind: self.kind,
            name: self.name.into(),
            element,
            label,
            before,
            after,
            calls_base,
        }
    }

    fn calls_base(&self) -> bool {
        let call = NormalisedText::new(&format!("base.{}", self.name)).tokens;
        self.body.iter().any(|line| line.tokens.windows(call.len()).any(|words| words == call))
    }

    /// Summarises a definition that only one side has: its value, if it has one.
    fn summary(&self) -> String {
        let value = self.elements.iter().find(|element| element.kind == "value");
        value.map(|element| element.text.display.clone()).unwrap_or_default()
    }
}
