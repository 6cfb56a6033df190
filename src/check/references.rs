//! The graph of references between definitions, which keeps what is folded out of the IR.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::definitions::Definitions;
use super::symbol_table::{DefId, SymbolTable};
use crate::source::Span;

/// The definitions that `roots` refer to, at any depth, sorted by id. The root `None` is the text
/// outside any definition. Only the references that `is_followed` count.
pub fn reachable(
    defs: &Definitions,
    owners: &SpanOwners,
    roots: Vec<Option<DefId>>,
    is_followed: impl Fn(Span, DefId) -> bool,
) -> Vec<DefId> {
    let mut edges = FxHashMap::<_, Vec<_>>::default();
    for &(span, def) in defs.references.iter().filter(|&&(span, def)| is_followed(span, def)) {
        match owners.at(span) {
            [] => edges.entry(None).or_default().push(def),
            some => some.iter().for_each(|&user| edges.entry(Some(user)).or_default().push(def)),
        }
    }
    let (mut worklist, mut visited) = (roots, FxHashSet::default());
    while let Some(user) = worklist.pop() {
        let needed = edges.remove(&user).into_iter().flatten();
        worklist.extend(needed.filter(|&def| visited.insert(def)).map(Some));
    }
    let mut visited: Vec<_> = visited.into_iter().collect();
    visited.sort_by_cached_key(|def| def.0);
    visited
}

/// The definitions that own each span. A house rule's definitions share spans with its base's.
pub struct SpanOwners(BTreeMap<Span, Vec<DefId>>);

impl SpanOwners {
    pub fn new(symbols: &SymbolTable) -> Self {
        let mut owners = BTreeMap::<_, Vec<_>>::new();
        for (info, def) in symbols.definitions.iter().zip((0..).map(DefId)) {
            info.entry.spans.iter().for_each(|&text| owners.entry(text).or_default().push(def));
        }
        Self(owners)
    }

    pub fn at(&self, span: Span) -> &[DefId] {
        let last = self.0.range(..=Span { end: u32::MAX, ..span }).next_back();
        last.filter(|(text, _)| text.contains(span)).map_or(&[], |(_, owners)| owners)
    }
}
