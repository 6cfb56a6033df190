//! The REPL's state: its module, the items entered so far, and its variable bindings.
//!
//! Entered items form a house rule on the module, so `amend` and `override` work as in a file.
//! Invariant: an entry with an error, or a roll that fails, changes nothing.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::modules::library_page;
use super::question::PreparedQuestion;
use super::{Answer, Context, Diagnostic, Error, Rolls};
use crate::check::{ModuleDescription, ModuleRef, PendingBindings, Query, ReplBinding};
use crate::eval::{MixtureStream, SeededDice, StrategyChooser};
use crate::odds::BestPlay;
use crate::program::{Type, Value};
use crate::report::page::Page;
use crate::report::{Theme, listing, render_definition, rolls};
use crate::source::{self, Loader, Remedy, Sources, lock};
use crate::study::CompiledQuestion;
use crate::syntax::parse;
use crate::syntax::tree::{self, Definition, ItemKind};

/// The name of the virtual file that holds the entered items.
const PROMPT_FILE: &str = "prompt";
const TESTS_HELP: &str = "Tests go in a `.wgr` file, for `wgr test` to run.";

pub struct Session<'a> {
    /// Reads the files that are not cached yet.
    outer: Context<'a>,
    /// Files are cached when first read, so that an unfinished edit does not break the session.
    files: Mutex<BTreeMap<PathBuf, Vec<u8>>>,
    module: Option<ModuleRef>,
    items: Vec<PromptItem>,
    bindings: Vec<ReplBinding>,
    dice: SeededDice,
    mixtures: MixtureStream,
}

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
        let mut files = lock(&self.files);
        if !files.contains_key(path) {
            files.insert(path.into(), self.outer.loader.read(path)?);
        }
        Ok(files[path].clone())
    }
}

impl<'a> Session<'a> {
    pub fn new(outer: Context<'a>, module: Option<ModuleRef>) -> Self {
        let (files, items, bindings) = Default::default();
        let (dice, mixtures) = (SeededDice::new(0), MixtureStream::new(0));
        Self { outer, files, module, items, bindings, dice, mixtures }
    }

    /// Starts afresh with a module, unless it has errors, and returns its warnings.
    pub fn load(&mut self, module: ModuleRef) -> Result<Vec<Diagnostic>, Error> {
        let mut fresh = Self::new(self.outer.clone(), Some(module));
        let warnings = fresh.check()?;
        std::mem::swap(&mut fresh.dice, &mut self.dice);
        std::mem::swap(&mut fresh.mixtures, &mut self.mixtures);
        *self = fresh;
        Ok(warnings)
    }

    pub fn module(&self) -> Option<&ModuleRef> {
        self.module.as_ref()
    }

    pub fn reseed(&mut self, seed: u64) {
        (self.dice, self.mixtures) = (SeededDice::new(seed), MixtureStream::new(seed));
    }

    /// Replaces the hook that cancels work, since one that has fired stays so.
    pub fn cancel_when(&mut self, hook: impl Fn() -> bool + Send + Sync + 'static) {
        self.outer = self.outer.clone().cancel_when(hook);
    }

    /// For requests about [`subject`](Self::subject).
    pub fn context(&self) -> Context<'_> {
        self.outer.clone().over(self)
    }

    /// The warnings of the module and the entered items, or else their errors.
    fn check(&self) -> Result<Vec<Diagnostic>, Error> {
        let Some(subject) = self.subject() else { return Ok(Vec::new()) };
        let mut checker = self.context().checker();
        let described = self.outer.describe(&mut checker, &subject);
        let (_, warnings) = described.map_err(|error| self.with_prompt_help(error))?;
        Ok(self.outer.diagnostics(warnings, checker.sources()))
    }

    /// Reads the files again. Drops and returns the entered items that no longer check.
    pub fn reload(&mut self) -> Result<(Vec<Diagnostic>, Vec<String>), Error> {
        let mut fresh = Self::new(self.outer.clone(), self.module.clone());
        let (warnings, mut dropped) = (fresh.check()?, Vec::new());
        if fresh.try_set_items(self.items.clone()).is_err() {
            for item in &self.items {
                let items = [&fresh.items[..], std::slice::from_ref(item)].concat();
                dropped.extend(fresh.try_set_items(items).is_err().then(|| item.text.clone()));
            }
        }
        self.outer.check_cancelled()?;
        (self.files, self.items) = (fresh.files, fresh.items);
        Ok((warnings, dropped))
    }

    /// Adds an entry's items. Returns their warnings, and the entry's script if it has one.
    pub fn declare(&mut self, entry: &str) -> Result<(Vec<Diagnostic>, Option<String>), Error> {
        let mut sources = Sources::default();
        let (tree, mut errors) = parse(sources.add(PROMPT_FILE, entry), entry);
        errors.retain(source::Diagnostic::is_error);
        errors.extend(tree.items.iter().filter_map(check_placement));
        if !errors.is_empty() {
            return Err(self.with_prompt_help(self.outer.error(errors, &sources)));
        }
        if tree.items.is_empty() {
            return Ok((Vec::new(), (!tree.script.is_empty()).then(|| entry.into())));
        }
        let mut items = self.items.clone();
        for new in tree.items.iter().map(|item| PromptItem::new(item, &sources)) {
            let is_replaced =
                |old: &&mut PromptItem| old.declares.is_some() && old.declares == new.declares;
            match items.iter_mut().find(is_replaced) {
                Some(old) => *old = new,
                None => items.push(new),
            }
        }
        let script: Vec<_> = tree.script.iter().map(|line| sources.text(line.span)).collect();
        Ok((self.try_set_items(items)?, (!script.is_empty()).then(|| script.join("\n"))))
    }

    /// Compiles a query, and lists the names that rolling it will bind. A script can read earlier
    /// bindings; a query with settings or options is compiled as on the command line, and cannot.
    pub fn prepare(&self, query: Query) -> Result<(PreparedQuestion, PendingBindings), Error> {
        let (context, query) =
            (self.context(), Query { module: self.subject(), ..self.outer.query(&query) });
        let is_script = query.settings.is_empty() && query.of.is_empty() && query.given.is_none();
        let (mut prepared, pending) = if is_script {
            let mut checker = context.checker();
            let (compiled, pending) =
                checker.compile_with_bindings(&query, Some(&self.bindings)).map_err(|errors| {
                    self.with_prompt_help(context.error(errors, checker.sources()))
                })?;
            let question = CompiledQuestion::from_compiled(&checker, &query, compiled);
            (PreparedQuestion { query, question }, pending)
        } else {
            (context.prepare(&query)?, PendingBindings::new())
        };
        // `wgr show` cannot open the virtual file, so its assumptions go to the module.
        let assumed = prepared.question.compiled.assumed.iter_mut();
        for assumed in assumed.filter(|assumed| assumed.module == PROMPT_FILE) {
            self.module.iter().for_each(|module| assumed.module = module.to_string());
        }
        Ok((prepared, pending))
    }

    /// Rolls, and unless that fails binds each name to the value that it was left with.
    pub fn roll(
        &mut self,
        prepared: &PreparedQuestion,
        pending: PendingBindings,
        shows_steps: bool,
        theme: Theme,
    ) -> Result<(Page, Answer<Rolls>), Error> {
        let (question, plan) = (&prepared.question, prepared.question.plan());
        let best_play = BestPlay::new(&plan);
        let chooser = &mut StrategyChooser::new(&best_play, &mut self.mixtures);
        let rolled = question.roll(&mut self.dice, chooser, true);
        let page = rolls::repl_page(&rolled, &question.shape.ty, shows_steps, theme);
        let answer = self.outer.rolls_answer(question, vec![rolled], None, shows_steps)?;
        for (local, mut binding) in pending.into_iter().filter(|_| answer.failure.is_none()) {
            // A name that is set in a branch that was not taken has no value.
            let value = answer.results[0].script_locals.get(local.0);
            if let Some(value) = value.filter(|value| **value != Value::Nothing) {
                binding.value = value.clone();
                self.bindings.retain(|old| old.name != binding.name);
                self.bindings.push(binding);
            }
        }
        Ok((page, answer))
    }

    /// Words the remedies for the prompt, rather than for a file or a command line.
    fn with_prompt_help(&self, mut error: Error) -> Error {
        for Diagnostic { inner: error, sources } in &mut error.diagnostics {
            let (Some(span), Some(help)) = (error.span(), &mut error.help) else { continue };
            let (text, is_item) = (sources.text(span), sources.file(span.file).name == PROMPT_FILE);
            *help = match (self.bindings.iter().find(|bound| bound.name == text), &error.remedy) {
                (Some(bound), _) if is_item && error.code == "unknown-name" => format!(
                    "An item cannot read what was rolled. Make it a parameter, or type \
                     `const {text} = {}`.",
                    bound.ty().show_source(&bound.value)
                ),
                (_, Some(Remedy::SetName(name))) => {
                    format!("Set it first, as in `{name} = 1`. `:help` lists the commands.")
                }
                (_, Some(Remedy::MoveToTestFile)) if is_item => TESTS_HELP.into(),
                _ => continue,
            };
        }
        error
    }

    /// What the module and the entered items declare.
    fn describe(&self) -> Option<(ModuleDescription, Sources)> {
        let mut checker = self.context().checker();
        let mut module = checker.describe(&self.subject()?).0?;
        self.module.iter().for_each(|loaded| module.name = loaded.to_string());
        Some((module, checker.sources().clone()))
    }

    /// The rules and their inputs, or if there are none the library's modules.
    pub fn list(&self, theme: Theme) -> Page {
        self.describe().map_or_else(|| library_page(theme), |(x, _)| listing::module(&x, theme))
    }

    /// An item's text; `None` if there are no rules.
    pub fn show(&self, item: &str) -> Option<Result<String, Error>> {
        let (module, sources) = self.describe()?;
        Some(render_definition(&module, Some(item), &sources).map_err(Error::unplaced))
    }

    /// Whether the name is bound or declared.
    pub fn has_name(&self, name: &str) -> bool {
        let declared = || self.describe().into_iter().flat_map(|(module, _)| module.declarations);
        self.bindings.iter().any(|bound| bound.name == name) || declared().any(|x| x.name == name)
    }

    /// Every item, input, word and binding, with the type of its value if it has one.
    pub fn names(&self) -> BTreeMap<String, Type> {
        let mut names = BTreeMap::new();
        for item in self.describe().into_iter().flat_map(|(module, _)| module.declarations) {
            let inputs = item.inputs.into_iter().map(|input| input.name);
            let words =
                if let Type::Enum(ty) = &item.ty { ty.sources().collect() } else { Vec::new() };
            inputs.chain(words).for_each(|name| _ = names.entry(name).or_insert(Type::Never));
            names.insert(item.name, item.ty);
        }
        names.extend(self.bindings.iter().map(|bound| (bound.name.clone(), bound.ty().clone())));
        names
    }

    fn try_set_items(&mut self, items: Vec<PromptItem>) -> Result<Vec<Diagnostic>, Error> {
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
        let base = self.module.iter().map(ModuleRef::extends_line);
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

fn check_placement(item: &tree::Item) -> Option<source::Diagnostic> {
    let (word, help) = match item.kind {
        ItemKind::Extends(_) => ("extends", "`:load` the module, and then type the changes."),
        ItemKind::Test { .. } => ("test", "Put it in a `.wgr` file, and run `wgr test`."),
        _ => return None,
    };
    let message = format!("`{word}` cannot be typed at the prompt");
    let error = source::Diagnostic::error("misplaced-declaration", message);
    Some(error.label(item.span, "this belongs in a file").help(help))
}
