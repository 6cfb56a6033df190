//! Combines house rules that share a base, by a three-way merge of their rulebooks.
//!
//! A definition is split into [`pieces`]: lines, cells, rungs and fields. Each takes the value of
//! whichever *branch* changed it since their common version. Where two changed it differently there
//! is a [`Clash`], which the file that combines them may settle. A table's rows are all kept, and
//! the checker finds their clashes, since it takes types to tell whether two overlap.
//!
//! Invariant: the branches come in an order that `extends` has no say in, so neither has the result.

mod clashes;
mod fields;
mod lines;
mod pieces;
mod tables;
mod versions;
mod words;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use clashes::{CLASH, Clash, Combiner, script_clash, settle};
pub use pieces::{Fingerprint, Piece, cell_fingerprint, fingerprint};

use super::overrides::shares_namespace;
use super::{Rulebook, RulebookEntry};
use crate::check::modules::ParsedModule;
use crate::source::{FileId, Sources};
use crate::syntax::tree::Definition;

/// The rulebook of all of `branches`, whose `files` are in order, and the clashes in it.
/// `modules` has the module of each file.
pub fn merge<'a>(
    branches: &[&Rulebook],
    files: Vec<FileId>,
    modules: &'a FxHashMap<FileId, &'a ParsedModule>,
    sources: &'a Sources,
) -> (Rulebook, Vec<Clash>) {
    let ranks = files.iter().copied().zip(0..).collect();
    let all = branches.iter().flat_map(|branch| &branch.entries);
    let constants = all.filter(|entry| matches!(entry.definition, Definition::Const { .. }));
    let constants = constants.map(|entry| &*entry.name.text).collect();
    let context = MergeContext { ranks, constants, modules, sources };
    let (mut entries, mut clashes) = (Vec::new(), Vec::new());
    for versions in group_by_name(branches) {
        let (entry, conflicts) = versions::merge(&versions, &context);
        clashes.extend(conflicts.into_iter().map(|x| Clash { entry: entries.len(), conflict: x }));
        entries.push(entry);
    }
    let rejected = branches.iter().flat_map(|branch| &branch.rejected);
    let rejected: FxHashSet<_> = rejected.copied().collect();
    let (rejected, is_base_missing) =
        (rejected.into_iter().collect(), branches.iter().any(|branch| branch.is_base_missing));
    (Rulebook { files, entries, rejected, is_base_missing }, clashes)
}

struct MergeContext<'a> {
    /// Each file's position in the merged rulebook.
    ranks: FxHashMap<FileId, usize>,
    constants: FxHashSet<&'a str>,
    modules: &'a FxHashMap<FileId, &'a ParsedModule>,
    sources: &'a Sources,
}

/// For each definition, its version in each branch that has it.
fn group_by_name<'a>(branches: &[&'a Rulebook]) -> Vec<Vec<&'a Arc<RulebookEntry>>> {
    let mut groups: Vec<Vec<&Arc<RulebookEntry>>> = Vec::new();
    let mut positions = FxHashMap::<&str, Vec<usize>>::default();
    for branch in branches {
        // A name that one branch declares twice stays two definitions.
        let mut joined = FxHashSet::default();
        for entry in &branch.entries {
            let known = positions.entry(&entry.name.text).or_default();
            let found = known.iter().copied().find(|&at| {
                !joined.contains(&at)
                    && groups[at][0].is_library == entry.is_library
                    && shares_namespace(&groups[at][0].definition, &entry.definition)
            });
            let at = found.unwrap_or_else(|| {
                known.push(groups.len());
                groups.push(Vec::new());
                groups.len() - 1
            });
            joined.insert(at);
            groups[at].push(entry);
        }
    }
    groups
}
