//! The context of one request: its parameters, the files, any house rules, and a budget.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::advice::CONTROLS;
use super::attempt::Attempt;
use super::files::Contents;
use super::reply::{PageDiagnostic, WorkbenchError};
use crate::api::{
    Context, Diagnostic, Error, Loader, ModuleRef, Query, Refusal, Setting, normalise_path,
};
use crate::source::paths::{is_rule_file, to_portable};

/// More than anyone reads at once.
const MAX_DIAGNOSTICS: usize = 50;

/// The request body. Each route reads the fields that it needs.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct RequestParams {
    pub(super) module: String,
    /// The house rules in force.
    pub(super) with: Vec<String>,
    /// The browser's files, which hide any of the host's at the same paths.
    pub(super) files: BTreeMap<PathBuf, Contents>,
    /// A rule's name or a script. Empty means the module's own script.
    pub(super) rule: Option<String>,
    pub(super) settings: Vec<(String, String)>,
    pub(super) of: Option<String>,
    pub(super) given: Option<String>,
    /// The play that is held fixed, each as `WHAT=HOW`.
    pub(super) play: Vec<String>,
    pub(super) seed: String,
    /// The width available for a chart, in pixels.
    pub(super) width: u32,
    /// The fields that only one route reads.
    #[serde(flatten)]
    rest: serde_json::Value,
}

pub struct RequestContext<'a> {
    pub(super) host_files: &'a dyn Loader,
    /// The folder of the host's files, as a command would name it. The site has none.
    pub(super) folder: Option<&'a Path>,
    attempt: &'a Attempt,
    pub(super) params: &'a RequestParams,
    /// The module without the house rules.
    pub(super) base: ModuleRef,
}

impl<'a> RequestContext<'a> {
    pub(super) fn new(
        host_files: &'a dyn Loader,
        folder: Option<&'a Path>,
        params: &'a RequestParams,
        attempt: &'a Attempt,
    ) -> Self {
        Self { host_files, folder, attempt, params, base: parse_module(&params.module) }
    }

    /// The route's own fields.
    pub(super) fn body<T: DeserializeOwned>(&self) -> Result<T, WorkbenchError> {
        T::deserialize(&self.params.rest).map_err(|_| super::bad_request())
    }

    pub(super) fn api(&self) -> Context<'_> {
        self.api_over(self)
    }

    pub(super) fn api_over<'l>(&self, loader: &'l dyn Loader) -> Context<'l> {
        let is_cancelled = self.attempt.is_cancelled.clone();
        let context = Context::new(loader).vocabulary(CONTROLS).budget(self.attempt.budget);
        context.cancel_when(move || is_cancelled())
    }

    /// The module with its house rules.
    pub fn subject(&self) -> ModuleRef {
        self.params
            .with
            .iter()
            .map(|name| parse_module(name))
            .fold(self.base.clone(), ModuleRef::with)
    }

    pub fn query(&self) -> Query {
        let RequestParams { rule, settings, of, given, play, .. } = self.params;
        let non_blank = |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty());
        let settings = settings.iter().cloned().map(|(name, value)| Setting { name, value });
        Query {
            module: Some(self.subject()),
            text: non_blank(rule),
            settings: settings.collect(),
            of: non_blank(of).into_iter().collect(),
            given: non_blank(given),
            plays: play.clone(),
            ..Query::default()
        }
    }

    /// Warnings are left out: the page has them already.
    pub(super) fn to_error(&self, error: Error) -> WorkbenchError {
        if matches!(error.refusal(), Some(Refusal::OverBudget | Refusal::Cancelled)) {
            return WorkbenchError::OverBudget;
        }
        let errors = error.diagnostics().iter().filter(|each| each.is_error());
        WorkbenchError::Diagnostics(self.page_diagnostics(errors))
    }

    pub(super) fn page_diagnostics<'d>(
        &self,
        diagnostics: impl IntoIterator<Item = &'d Diagnostic>,
    ) -> Vec<PageDiagnostic> {
        let mut diagnostics: Vec<_> = diagnostics.into_iter().collect();
        diagnostics.sort_by_cached_key(|diagnostic| !diagnostic.is_error());
        let convert = |found| PageDiagnostic::new(found, self.folder.is_some());
        diagnostics.into_iter().take(MAX_DIAGNOSTICS).map(convert).collect()
    }
}

impl Loader for RequestContext<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.params.files.get(path).map_or_else(|| self.host_files.read(path), Contents::bytes)
    }
}

/// A file's path, or else a library module's name.
fn parse_module(name: &str) -> ModuleRef {
    match Path::new(name) {
        path if is_rule_file(path) => ModuleRef::File(normalise_path(path)),
        _ => ModuleRef::Library(name.into()),
    }
}

/// The inverse of [`parse_module`].
pub(super) fn module_name(module: &ModuleRef) -> String {
    if let ModuleRef::File(path) = module { to_portable(path) } else { module.to_string() }
}
