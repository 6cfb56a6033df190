//! Works out a module's base: the one module that it extends, or several house rules merged.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::house_rules::{Clash, Combiner, merge, script_clash};
use super::modules::{ModuleId, ModuleSet, ParsedModule};
use crate::source::{Diagnostic, Sources};

impl ModuleSet<'_> {
    /// Sets the module's `beneath` and `base`, and returns the clashes that it has to settle.
    pub(super) fn inherit(
        &self,
        module: &mut ParsedModule,
        sources: &Sources,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Vec<Clash> {
        let named = module.extends.iter().map(|(_, base)| *base).collect::<Option<Vec<_>>>();
        let branches = self.branches(&named.unwrap_or_default(), sources);
        let Some(&first) = branches.first() else { return Vec::new() };
        if let Some(&stranger) = branches.iter().find(|&&x| self.root(x) != self.root(first)) {
            // A root that extends something has an error of its own, since that did not load.
            if [first, stranger].iter().all(|&x| self[self.root(x)].extends.is_empty()) {
                diagnostics.push(self.no_shared_base_error(module, [first, stranger], sources));
            }
            return Vec::new();
        }
        let mut beneath: Vec<_> = branches.iter().flat_map(|&x| self.layers(x)).collect();
        if branches.len() == 1 {
            (module.beneath, module.base) = (beneath, Some(self[first].rulebook.clone()));
            return Vec::new();
        }
        beneath.sort_by_cached_key(|&layer| self.rank(layer, sources));
        beneath.dedup();
        let by_file: FxHashMap<_, _> = beneath.iter().map(|&x| (self[x].file, &self[x])).collect();
        let rulebooks: Vec<_> = branches.iter().map(|&branch| &*self[branch].rulebook).collect();
        let files = beneath.iter().map(|&layer| self[layer].file).collect();
        let (base, clashes) = merge(&rulebooks, files, &by_file, sources);
        if module.tree.script.is_empty() {
            let mut authors = beneath.clone();
            authors.retain(|&layer| !self[layer].tree.script.is_empty());
            let authors = self.branches(&authors, sources);
            let scripts: Vec<_> = authors.iter().map(|&x| &self[x].tree.script[..]).collect();
            diagnostics.extend(script_clash(&scripts, Combiner { module, sources }));
        }
        (module.beneath, module.base) = (beneath, Some(Arc::new(base)));
        clashes
    }

    /// Those of `modules` that none of the others extends, each once, in order of rank.
    pub(super) fn branches(&self, modules: &[ModuleId], sources: &Sources) -> Vec<ModuleId> {
        let mut branches: Vec<_> = modules.iter().map(|&x| self.first_copy(x, sources)).collect();
        branches.sort_by_cached_key(|&branch| self.rank(branch, sources));
        branches.dedup();
        let all = branches.clone();
        branches.retain(|branch| all.iter().all(|&other| !self[other].beneath.contains(branch)));
        branches
    }

    /// Puts a file after those that it extends, and otherwise goes by its name. It ignores the
    /// folder, whose spelling depends on where the question is asked.
    fn rank<'s>(&'s self, id: ModuleId, sources: &'s Sources) -> impl Ord + use<'s> {
        let module = &self[id];
        (module.beneath.len(), &module.name[..], &sources.file(module.file).text[..], id)
    }

    fn root(&self, module: ModuleId) -> ModuleId {
        self[module].beneath.first().copied().unwrap_or(module)
    }

    /// The first module loaded that is this one in all but its folder. A loader cannot tell that
    /// two paths lead to one file, so the contents have to.
    fn first_copy(&self, id: ModuleId, sources: &Sources) -> ModuleId {
        let contents = |module: &ParsedModule| {
            let items = module.tree.items.iter();
            let sheets = items.flat_map(|item| sources.spreadsheets_referenced_in(item.span));
            let texts = sheets.chain([sources.file(module.file)]).map(|file| &file.text);
            let uses = module.uses.iter().map(|(_, used)| Some(self.first_copy((*used)?, sources)));
            (texts.collect::<Vec<_>>(), uses.collect::<Vec<_>>())
        };
        let is_copy = |other: &ParsedModule| {
            other.name == self[id].name
                && other.beneath == self[id].beneath
                && sources.file(other.file).text == sources.file(self[id].file).text
                && contents(other) == contents(&self[id])
        };
        (0..id.0).map(ModuleId).find(|&other| is_copy(&self[other])).unwrap_or(id)
    }

    fn no_shared_base_error(
        &self,
        module: &ParsedModule,
        pair: [ModuleId; 2],
        sources: &Sources,
    ) -> Diagnostic {
        let name = |id: ModuleId| format!("`{}`", self[id].module_ref);
        let message = format!("{} and {} are not for the same game", name(pair[0]), name(pair[1]));
        let mut error = Diagnostic::error("no-shared-base", message);
        for id in pair {
            let text = match self.root(id) {
                root if root == id => format!("{} extends nothing", name(id)),
                root => format!("{} is a house rule for {}", name(id), name(root)),
            };
            let mut named = module.extends.iter().filter(|_| module.extends_line().is_some());
            let is_named =
                |base: Option<_>| base.is_some_and(|x| self.first_copy(x, sources) == id);
            error = match named.find(|(_, base)| is_named(*base)) {
                Some(&(span, _)) => error.label(span, text),
                None => error.note(text + "."),
            };
        }
        error.help("Let each extend the same game. To borrow rules from another, `use` it.")
    }
}
