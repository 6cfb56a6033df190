//! A structural diff of the sources, ignoring layout, comments, tests and definition order.

use rustc_hash::FxHashMap;
use similar::DiffTag;

use super::elements::{Element, ElementKind, extract_elements};
use super::{PerSide, SCRIPT};
use crate::check::ModuleSnapshot;
use crate::source::{Sources, Span, edit_script};
use crate::syntax::NormalisedText;
use crate::syntax::tree::{Definition, ExprKind};

/// Longer bodies are shown whole, since Myers' diff is quadratic in the worst case.
const MAX_LINES_ALIGNED: usize = 5_000;

#[derive(Default, serde::Serialize)]
pub struct SourceChange {
    /// The keyword that declares what changed, or `script`.
    pub kind: &'static str,
    pub name: String,
    /// Which element changed. `None` for the whole definition.
    #[serde(rename = "piece")]
    pub element: Option<ElementKind>,
    /// Identifies the element among those of its kind. It may be empty, as may the texts.
    pub label: String,
    /// The label with a word as its author spelt it, where that differs.
    #[serde(skip)]
    pub spelt_label: Option<String>,
    /// Likewise `before` and `after`.
    #[serde(skip)]
    pub spelt_texts: [Option<String>; 2],
    /// `None` if it was added.
    pub before: Option<String>,
    /// `None` if it was dropped.
    pub after: Option<String>,
    /// Whether this is a rule's new body that calls the old one, through `base`.
    #[serde(skip)]
    pub calls_base: bool,
    /// The word and the column, for an attribute.
    #[serde(skip)]
    pub attribute: Option<(String, String)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ChangeKind {
    Added,
    Dropped,
    Changed,
}

impl SourceChange {
    pub fn action(&self) -> ChangeKind {
        match (&self.before, &self.after) {
            (None, _) => ChangeKind::Added,
            (_, None) => ChangeKind::Dropped,
            _ => ChangeKind::Changed,
        }
    }
}

/// The text on each side that has one.
type Texts = PerSide<Option<String>>;

/// A definition, normalised for comparison.
struct Outline<'a> {
    kind: &'static str,
    name: &'a str,
    elements: Vec<Element>,
    body: Vec<NormalisedText>,
}

pub fn diff_sources(sides: PerSide<&ModuleSnapshot>, sources: &Sources) -> Vec<SourceChange> {
    let [old, new] = sides.map(|snapshot| normalise(snapshot, sources));
    let mut changes = Vec::new();
    for pair in pair_by_key(&old, &new, |definition| (definition.kind, definition.name)) {
        match pair {
            (Some(old), Some(new)) => {
                changes.extend(diff_elements(old, new).chain(diff_order(old, new)));
                changes.extend(diff_body(old, new));
            }
            (old, new) => {
                let summaries = [old, new].map(|side| side.map(Outline::summary));
                changes.extend(old.or(new).map(|only| only.change(None, summaries)));
            }
        }
    }
    changes
}

fn normalise<'a>(snapshot: &'a ModuleSnapshot, sources: &Sources) -> Vec<Outline<'a>> {
    let lines = |spans: &[Span]| -> Vec<_> {
        spans.iter().flat_map(|&span| NormalisedText::lines(sources.text(span))).collect()
    };
    let uses = snapshot.uses.iter().map(|(name, module)| {
        let text = NormalisedText { display: module.clone(), tokens: vec![module.clone()] };
        let elements = vec![Element::new(ElementKind::Value, NormalisedText::default(), text)];
        Outline { kind: "use", name, elements, body: Vec::new() }
    });
    let definitions = snapshot.entries.iter().map(|entry| {
        let (kind, elements) = extract_elements(entry, sources);
        let body = lines(&statements(&entry.definition));
        Outline { kind, name: &entry.name.text, elements, body }
    });
    let body = lines(&snapshot.script);
    let script = Outline { kind: SCRIPT, name: "", elements: Vec::new(), body };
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

fn element_key(element: &Element) -> (ElementKind, &[String]) {
    (element.kind, &element.label.tokens)
}

fn diff_elements<'a>(old: &'a Outline, new: &'a Outline) -> impl Iterator<Item = SourceChange> {
    let pairs = pair_by_key(&old.elements, &new.elements, element_key);
    pairs.into_iter().filter_map(|(before, after)| {
        let element = before.or(after)?;
        let texts = [before, after].map(|element| element.map(|element| &element.text));
        let shown = texts.map(|text| text.map(|text| text.display.clone()));
        let change = new.change(Some(element.kind), shown);
        let (label, attribute) = (element.label.display.clone(), element.attribute.clone());
        let spelt_label = element.spelt_label.clone();
        let spelt_texts = [before, after].map(|element| element?.spelt_text.clone());
        (texts[0] != texts[1]).then_some(SourceChange {
            label,
            spelt_label,
            spelt_texts,
            attribute,
            ..change
        })
    })
}

/// Order is significant for words, parameters, modifier lines and a table's rows.
fn diff_order(old: &Outline, new: &Outline) -> Option<SourceChange> {
    let is_ordered = |x: &&Element| !matches!(x.kind, ElementKind::Attribute | ElementKind::Rung);
    let common = |from: &Outline, to: &Outline| -> Vec<_> {
        let pairs = pair_by_key(&from.elements, &to.elements, element_key).into_iter();
        let common = pairs.filter_map(|(element, partner)| partner.and(element)).filter(is_ordered);
        let name = |element: &Element| match element.label.tokens.is_empty() {
            true => NormalisedText::new(element.kind.into()),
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
    Some(new.change(Some(ElementKind::Order), [listed(&before), listed(&after)]))
}

/// Each hunk of Myers' diff, except those that only move line breaks.
fn diff_body(old: &Outline, new: &Outline) -> Vec<SourceChange> {
    let change = |before: &[NormalisedText], after: &[NormalisedText]| {
        let [old_tokens, new_tokens] =
            [before, after].map(|lines| lines.iter().flat_map(|line| &line.tokens));
        let texts = [before, after].map(|lines| (!lines.is_empty()).then(|| join_lines(lines)));
        old_tokens.ne(new_tokens).then(|| new.change(Some(ElementKind::Body), texts))
    };
    let Some(whole) = change(&old.body, &new.body) else { return Vec::new() };
    let calls_base = new.calls_base() && !old.calls_base();
    if calls_base || old.body.len().max(new.body.len()) > MAX_LINES_ALIGNED {
        return vec![SourceChange { calls_base, ..whole }];
    }
    let [before, after] =
        [old, new].map(|side| side.body.iter().map(|line| &line.tokens).collect::<Vec<_>>());
    let runs = edit_script(&before, &after);
    let runs = runs.iter().filter(|run| run.tag() != DiffTag::Equal);
    runs.filter_map(|run| change(&old.body[run.old_range()], &new.body[run.new_range()])).collect()
}

fn join_lines(lines: &[NormalisedText]) -> String {
    lines.iter().map(|line| line.display.as_str()).collect::<Vec<_>>().join("\n")
}

impl Outline<'_> {
    fn change(&self, element: Option<ElementKind>, [before, after]: Texts) -> SourceChange {
        let (kind, name) = (self.kind, self.name.into());
        SourceChange { kind, name, element, before, after, ..SourceChange::default() }
    }

    fn calls_base(&self) -> bool {
        let call = NormalisedText::new(&format!("base.{}", self.name)).tokens;
        self.body.iter().any(|line| line.tokens.windows(call.len()).any(|words| words == call))
    }

    /// Summarises a definition that only one side has: its value, if it has one.
    fn summary(&self) -> String {
        let value = self.elements.iter().find(|element| element.kind == ElementKind::Value);
        value.map(|element| element.text.display.clone()).unwrap_or_default()
    }
}
