//! Finds the definitions with `## Assumed:` notes that a question reaches.
//!
//! Constants and columns are folded out of the IR, so this searches the checker's reference graph
//! instead. Reachability is static: it does not depend on the dice.

use rustc_hash::FxHashMap;

use super::ModuleRef;
use super::definitions::Definitions;
use super::references::{SpanOwners, reachable};
use super::symbol_table::{DefId, ScopeId, SymbolTable};
use crate::syntax::tree::Note;

/// A module, and those of its definitions whose assumed values a question reaches.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct ModuleAssumptions {
    /// A library module's name, or a file's path.
    pub module: String,
    /// In source order. If empty, the notes are in the file's own doc or its script.
    pub names: Vec<String>,
}

/// `script` is the module whose own script is queried. `replaced` constants have settings.
pub fn reachable_assumptions(
    defs: &Definitions,
    script: Option<ScopeId>,
    replaced: &[DefId],
) -> Vec<ModuleAssumptions> {
    let symbols = defs.symbols;
    let mut modules: FxHashMap<_, _> = script.iter().map(|&scope| (scope, Vec::new())).collect();
    let owners = SpanOwners::new(symbols);
    for def in reachable(defs, &owners, vec![None], |_, def| !replaced.contains(&def)) {
        let (info, names) = (symbols[def], modules.entry(symbols[def].scope).or_default());
        if info.entry.notes.iter().any(Note::is_assumption) && !names.contains(&info.name.text) {
            names.push(info.name.text.clone());
        }
    }
    let mut modules: Vec<_> = modules.into_iter().collect();
    // Scopes are numbered dependencies first, and the question's own module should lead.
    modules.sort_by_cached_key(|(scope, _)| std::cmp::Reverse(*scope));
    let applies = |scope: ScopeId, note: &Note| {
        note.is_assumption()
            && (note.is_file_level || (script == Some(scope) && owners.at(note.span).is_empty()))
    };
    modules.retain(|(scope, names)| {
        !names.is_empty() || symbols[*scope].notes.iter().any(|note| applies(*scope, note))
    });
    let to_results = |(scope, names): (ScopeId, Vec<_>)| match symbols[scope].module_ref {
        Some(ModuleRef::Combined(_)) => by_file(symbols, scope, &names, |x| applies(scope, x)),
        Some(module) => vec![ModuleAssumptions { module: module.to_string(), names }],
        None => Vec::new(),
    };
    modules.into_iter().flat_map(to_results).collect()
}

/// A combination has no file to look its notes up in, so each goes under the file that has it.
fn by_file(
    symbols: &SymbolTable,
    scope: ScopeId,
    names: &[String],
    applies: impl Fn(&Note) -> bool,
) -> Vec<ModuleAssumptions> {
    let scope = &symbols[scope];
    let each = scope.layers.iter().filter_map(|layer| {
        let is_here = |note: &Note| note.is_assumption() && note.span.file == layer.file;
        let entries = scope.definitions().map(|def| symbols[def].entry);
        let noted = entries.filter(|entry| entry.notes.iter().any(is_here));
        let own: Vec<_> =
            noted.map(|x| &x.name.text).filter(|x| names.contains(x)).cloned().collect();
        let has_notes = !own.is_empty() || scope.notes.iter().any(|x| is_here(x) && applies(x));
        has_notes.then(|| ModuleAssumptions { module: layer.module_ref.to_string(), names: own })
    });
    each.collect()
}
