//! The REPL's state: its module, the items entered so far, and its variable bindings.
//!
//! Entered items form a house rule on the module, so `amend` and `override` work as in a file.
//! Invariant: an entry with an error, or a roll that fails, changes nothing.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::{CompiledQuestion, ResultShape};
use crate::check::{Checker, ModuleDescription, ModuleRef, PendingBindings, Query, ReplBinding};
use crate::program::Value;
use crate::source::paths::to_portable;
use crate::source::{Diagnostic, Loader, Sources};
use crate::syntax::parse;
use crate::syntax::tree::{self, Definition, ItemKind};

/// The name of the virtual file that holds the entered items.
const PROMPT_FILE: &str = "prompt";
const TESTS_HELP: &str = "Tests go in a `.wgr` file, for `wgr test` to run.";

pub struct Session<'a> {
    loader: &'a dyn Loader,
    /// Files are cached when first read, so that an unfinished edit does not break the session.
    files: Mutex<BTreeMap<PathBuf, Vec<u8>>>,
    module: Option<ModuleRef>,
    items: Vec<PromptItem>,
    bindings: Vec<ReplBinding>,
}

/// Errors or warnings, with the sources that their spans refer to.
#[derive(Default)]
pub struct SourcedDiagnostics(pub Vec<Diagnostic>, pub Sources);

#[derive(Clone)]
struct PromptItem {
    text: String,
    /// Whether it is a constant, and its name. A later item with the same key replaces it.
    declares: Option<(bool, String)>,
}

impl Loader for Session<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if path == Path::new(PROMPT_FILE) {
            return Ok(self.prompt_source().into_bytes());
        }
        let mut files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        if !files.contains_key(path) {
            files.insert(path.into(), self.loader.read(path)?);
        }
        Ok(files[path].clone())
    }
}

impl<'a> Session<'a> {
    pub fn new(loader: &'a dyn Loader, module: Option<ModuleRef>) -> Self {
        Self { loader, files: Mutex::default(), module, items: Vec::new(), bindings: Vec::new() }
    }

    pub fn module(&self) -> Option<&ModuleRef> {
        self.module.as_ref()
    }

    pub fn bindings(&self) -> &[ReplBinding] {
        &self.bindings
    }

    /// The warnings of the module and the entered items, or else their errors.
    pub fn check(&self) -> Result<SourcedDiagnostics, SourcedDiagnostics> {
        let Some(subject) = self.subject() else { return Ok(SourcedDiagnostics::default()) };
        let mut checker = Checker::new(self);
        let (_, found) = checker.describe(&subject);
        let has_errors = found.iter().any(Diagnostic::is_error);
        let diagnostics = SourcedDiagnostics(found, checker.sources().clone());
        if has_errors { Err(self.with_prompt_help(diagnostics)) } else { Ok(diagnostics) }
    }

    /// Reads the files again. Drops and returns the entered items that no longer check.
    pub fn reload(&mut self) -> Result<(SourcedDiagnostics, Vec<String>), SourcedDiagnostics> {
        let mut fresh = Self::new(self.loader, self.module.clone());
        let (warnings, mut dropped) = (fresh.check()?, Vec::new());
        if fresh.try_set_items(self.items.clone()).is_err() {
            for item in &self.items {
                if fresh
                    .try_set_items([&fresh.items[..], std::slice::from_ref(item)].concat())
                    .is_err()
                {
                    dropped.push(item.text.clone());
                }
            }
        }
        *self = Self { bindings: std::mem::take(&mut self.bindings), ..fresh };
        Ok((warnings, dropped))
    }

    /// Adds an entry's items. Returns their warnings, and the entry's script if it has one.
    pub fn declare(
        &mut self,
        entry: &str,
    ) -> Result<(SourcedDiagnostics, Option<String>), SourcedDiagnostics> {
        let mut sources = Sources::default();
        let (tree, mut errors) = parse(sources.add(PROMPT_FILE, entry), entry);
        errors.retain(Diagnostic::is_error);
        errors.extend(tree.items.iter().filter_map(check_placement));
        if !errors.is_empty() {
            return Err(self.with_prompt_help(SourcedDiagnostics(errors, sources)));
        }
        if tree.items.is_empty() {
            return Ok((
                SourcedDiagnostics::default(),
                (!tree.script.is_empty()).then(|| entry.into()),
            ));
        }
        let mut items = self.items.clone();
        for new in tree.items.iter().map(|item| PromptItem::new(item, &sources)) {
            match items
                .iter_mut()
                .find(|old| old.declares.is_some() && old.declares == new.declares)
            {
                Some(old) => *old = new,
                None => items.push(new),
            }
        }
        let script: Vec<_> = tree.script.iter().map(|line| sources.text(line.span)).collect();
        Ok((self.try_set_items(items)?, (!script.is_empty()).then(|| script.join("\n"))))
    }

    /// Compiles a query, and lists the names that rolling it will bind. A script can read earlier
    /// bindings; a query with settings or options is compiled as on the command line, and cannot.
    pub fn compile(
        &self,
        query: Query,
    ) -> Result<(CompiledQuestion, PendingBindings), SourcedDiagnostics> {
        let query = Query { module: self.subject(), ..query };
        let mut checker = Checker::new(self);
        if !query.settings.is_empty() || !query.of.is_empty() || query.given.is_some() {
            let question = CompiledQuestion::new(&mut checker, &query);
            let question =
                question.map_err(|all| SourcedDiagnostics(all, checker.sources().clone()))?;
            return Ok((self.attribute_assumptions(question), PendingBindings::new()));
        }
        let compiled = checker.compile_with_bindings(&query, Some(&self.bindings));
        let sources = checker.sources().clone();
        match compiled {
            Ok((compiled, assigned)) => {
                let shape = ResultShape::new(&query, &compiled);
                Ok((
                    self.attribute_assumptions(CompiledQuestion { shape, compiled, sources }),
                    assigned,
                ))
            }
            Err(errors) => Err(self.with_prompt_help(SourcedDiagnostics(errors, sources))),
        }
    }

    /// Attributes assumptions to the module, since `wgr show` cannot open the virtual file.
    fn attribute_assumptions(&self, mut question: CompiledQuestion) -> CompiledQuestion {
        for assumed in question.compiled.assumed.iter_mut().filter(|x| x.module == PROMPT_FILE) {
            self.module.iter().for_each(|module| assumed.module = module.to_string());
        }
        question
    }

    /// Replaces help written for a file or a command line with help for the prompt.
    fn with_prompt_help(
        &self,
        SourcedDiagnostics(mut found, sources): SourcedDiagnostics,
    ) -> SourcedDiagnostics {
        for error in &mut found {
            let (Some(span), Some(help)) = (error.span(), &mut error.help) else { continue };
            let (text, is_from_prompt) =
                (sources.text(span), sources.file(span.file).name == PROMPT_FILE);
            let binding = self.bindings.iter().find(|binding| binding.name == text);
            if let Some(binding) =
                binding.filter(|_| is_from_prompt && error.code == "unknown-name")
            {
                let value = binding.ty().show(&binding.value);
                *help = format!(
                    "An item cannot read what was rolled. Make it a parameter, or type \
                     `const {text} = {value}`."
                );
            } else if help.contains("add the setting") {
                *help = format!("Set it first, as in `{text} = 1`. `:help` lists the commands.");
            } else if is_from_prompt && error.message.ends_with("belongs in a test") {
                *help = TESTS_HELP.into();
            }
        }
        SourcedDiagnostics(found, sources)
    }

    /// Binds each name to the value that a roll left in its local.
    pub fn bind(&mut self, assigned: PendingBindings, locals: &[Value]) {
        for (local, mut binding) in assigned {
            // A name that is set in a branch that was not taken has no value.
            if let Some(value) = locals.get(local.0).filter(|value| **value != Value::Nothing) {
                binding.value = value.clone();
                self.bindings.retain(|old| old.name != binding.name);
                self.bindings.push(binding);
            }
        }
    }

    /// What the module and the entered items declare.
    pub fn describe(&self) -> Option<(ModuleDescription, Sources)> {
        let mut checker = Checker::new(self);
        let mut module = checker.describe(&self.subject()?).0?;
        self.module.iter().for_each(|loaded| module.name = loaded.to_string());
        Some((module, checker.sources().clone()))
    }

    /// Whether the name is bound or declared.
    pub fn has_name(&self, name: &str) -> bool {
        let declares = |(module, _): (ModuleDescription, _)| {
            module.declarations.iter().any(|declaration| declaration.name == name)
        };
        self.bindings.iter().any(|binding| binding.name == name)
            || self.describe().is_some_and(declares)
    }

    fn try_set_items(
        &mut self,
        items: Vec<PromptItem>,
    ) -> Result<SourcedDiagnostics, SourcedDiagnostics> {
        let before = std::mem::replace(&mut self.items, items);
        self.check().inspect_err(|_| self.items = before)
    }

    /// The module with the entered items, for a checker that uses this session as its loader.
    pub fn subject(&self) -> Option<ModuleRef> {
        if self.items.is_empty() {
            self.module.clone()
        } else {
            Some(ModuleRef::File(PROMPT_FILE.into()))
        }
    }

    fn prompt_source(&self) -> String {
        let base = self.module.iter().map(|module| match module {
            ModuleRef::Library(name) => format!("extends {name}"),
            ModuleRef::File(path) => {
                format!("extends \"{}\"", to_portable(path).replace('"', "\\\""))
            }
        });
        base.chain(self.items.iter().map(|item| item.text.clone())).map(|x| x + "\n").collect()
    }
}

impl PromptItem {
    fn new(item: &tree::Item, sources: &Sources) -> Self {
        let text = sources.text(item.span).to_owned();
        let declares = match &item.kind {
            ItemKind::Define { name, definition, .. } => {
                Some((matches!(definition, Definition::Const { .. }), name.text.clone()))
            }
            ItemKind::Use { .. } => Some((false, text.clone())),
            _ => None,
        };
        Self { text, declares }
    }
}

fn check_placement(item: &tree::Item) -> Option<Diagnostic> {
    let (word, help) = match item.kind {
        ItemKind::Extends(_) => ("extends", "`:load` the module, and then type the changes."),
        ItemKind::Test { .. } => ("test", "Put it in a `.wgr` file, and run `wgr test`."),
        _ => return None,
    };
    let message = format!("`{word}` cannot be typed at the prompt");
    let error = Diagnostic::error("misplaced-declaration", message);
    Some(error.label(item.span, "this belongs in a file").help(help))
}
