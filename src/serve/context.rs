//! The context of one request: its parameters, the files, any house rule, and a budget.

use std::io;
use std::path::Path;

use serde::Deserialize;

use super::house::DraftHouseRule;
use super::pools::Attempt;
use super::reply::{PageDiagnostic, WorkbenchError};
use super::root::ServedRoot;
use crate::check::{Checker, ModuleRef, Query, Setting, normalise_path};
use crate::source::paths::{is_rule_file, to_portable};
use crate::source::{Diagnostic, Loader, Sources};
use crate::study::CompiledQuestion;

/// More than anyone reads at once.
const MAX_DIAGNOSTICS: usize = 50;

/// The request body. Each route reads the fields that it needs.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct RequestParams {
    pub module: String,
    /// A rule's name or a script. Empty means the module's own script.
    pub rule: Option<String>,
    pub settings: Vec<(String, String)>,
    pub of: Option<String>,
    pub given: Option<String>,
    pub house: Option<String>,
    pub seed: String,
    /// The width available for a chart, in pixels.
    pub width: u32,
}

pub struct RequestContext<'a> {
    pub root: &'a ServedRoot,
    pub params: &'a RequestParams,
    pub attempt: &'a Attempt,
    /// The module without the house rule.
    pub base: ModuleRef,
    pub house: DraftHouseRule,
}

impl<'a> RequestContext<'a> {
    pub fn new(root: &'a ServedRoot, params: &'a RequestParams, attempt: &'a Attempt) -> Self {
        let base = match Path::new(&params.module) {
            path if is_rule_file(path) => ModuleRef::File(normalise_path(path)),
            _ => ModuleRef::Library(params.module.clone()),
        };
        let house = DraftHouseRule::new(&base, params.house.as_deref().unwrap_or_default(), root);
        Self { root, params, attempt, base, house }
    }

    /// The module with the house rule, if there is one.
    pub fn subject(&self) -> ModuleRef {
        if self.params.house.is_some() { self.house.subject() } else { self.base.clone() }
    }

    pub fn query(&self) -> Query {
        let RequestParams { rule, settings, of, given, .. } = self.params;
        let non_blank = |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty());
        let settings = settings.iter().cloned().map(|(name, value)| Setting { name, value });
        Query {
            module: Some(self.subject()),
            text: non_blank(rule),
            settings: settings.collect(),
            of: non_blank(of).into_iter().collect(),
            given: non_blank(given),
            ..Query::default()
        }
    }

    pub fn compile(&self, query: &Query) -> Result<CompiledQuestion, WorkbenchError> {
        let mut checker = Checker::new(self);
        CompiledQuestion::new(&mut checker, query)
            .map_err(|errors| self.to_error(&errors, checker.sources()))
    }

    /// Warnings are left out: the page has them already.
    pub fn to_error(&self, diagnostics: &[Diagnostic], sources: &Sources) -> WorkbenchError {
        WorkbenchError::Diagnostics(
            self.page_diagnostics(diagnostics.iter().filter(|each| each.is_error()), sources),
        )
    }

    pub fn page_diagnostics<'d>(
        &self,
        diagnostics: impl IntoIterator<Item = &'d Diagnostic>,
        sources: &Sources,
    ) -> Vec<PageDiagnostic> {
        let mut diagnostics: Vec<_> = diagnostics.into_iter().collect();
        diagnostics.sort_by_key(|diagnostic| !diagnostic.is_error());
        let convert = |diagnostic| {
            let mut converted = PageDiagnostic::new(diagnostic, sources);
            converted.typed_line = self.house.typed_line(diagnostic, sources);
            converted
        };
        diagnostics.into_iter().take(MAX_DIAGNOSTICS).map(convert).collect()
    }

    /// The equivalent command, to be run in the server's working directory.
    pub fn command_line(&self, subcommand: &str, modules: &[ModuleRef], query: &Query) -> String {
        let modules = modules.iter().map(|module| match module {
            ModuleRef::File(path) => {
                to_portable(&normalise_path(&self.root.folder_as_given.join(path)))
            }
            ModuleRef::Library(name) => name.clone(),
        });
        let settings = query.settings.iter().map(|each| format!("{}={}", each.name, each.value));
        let options = [("--of", query.of.first()), ("--given", query.given.as_ref())];
        let options =
            options.into_iter().filter_map(|(name, text)| Some([name.into(), text?.clone()]));
        let words = modules.chain(query.text.clone()).chain(settings).chain(options.flatten());
        words.fold(format!("wgr {subcommand}"), |line, word| {
            format!("{line} {}", shell_quote(&word))
        })
    }
}

impl Loader for RequestContext<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.params.house.is_some() && path == self.house.path {
            true => Ok(self.house.full_text.clone().into()),
            false => self.root.read(path),
        }
    }
}

fn shell_quote(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "_-=.,/:+".contains(c));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
