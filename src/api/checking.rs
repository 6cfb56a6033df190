//! Checking and formatting rule files.

use rustc_hash::FxHashSet;
use serde::Serialize;
use similar::TextDiff;

use super::{Answer, CheckRequest, Context, Diagnostic, Error, FmtRequest, ModuleRef, Report};
use crate::check::{Definitions, ModuleId, ModuleSet, read_error};
use crate::report::page::{Page, TextStyle, TextTable};
use crate::report::text::{format_count, sanitise_lines};
use crate::report::{self, DiagnosticRecord, Theme, spreadsheet};
use crate::source::{Sources, decode};
use crate::syntax;

/// What checking found. Its mistakes are an answer, and not an [`Error`].
#[derive(Serialize)]
pub struct Checked {
    diagnostics: Vec<Diagnostic>,
    #[serde(skip)]
    module_count: usize,
}

/// A rule file's tidy text. Nothing is written.
#[derive(Serialize)]
pub struct Formatted {
    text: String,
    changed: bool,
    #[serde(skip)]
    original: String,
}

impl Context<'_> {
    /// Finds mistakes and warnings, without rolling a die. It fails only if it is cancelled.
    pub fn check(&self, request: &CheckRequest) -> Result<Answer<Checked>, Error> {
        let (mut checker, mut seen) = (self.checker(), FxHashSet::default());
        let modules = request.modules.iter().take_while(|_| !self.cancellation.is_requested());
        let found: Vec<_> = modules.flat_map(|module| checker.check(module)).collect();
        let mut diagnostics = self.diagnostics(found, checker.sources());
        // A file may be used by several others.
        diagnostics.retain(|diagnostic| seen.insert(diagnostic.record()));
        self.check_cancelled_in(checker.sources())?;
        Ok(Checked::answer(diagnostics, request.modules.len()))
    }

    /// Checks all of a module, and returns what `read` makes of it with its diagnostics.
    pub(crate) fn analyse<T>(
        &self,
        module: &ModuleRef,
        read: impl FnOnce(Definitions, &ModuleSet, ModuleId) -> T,
    ) -> Result<(T, Vec<Diagnostic>), Error> {
        let mut checker = self.checker();
        let analysed = checker.analyse(module, |defs, modules, module| {
            let diagnostics = self.diagnostics(defs.diagnostics.clone(), defs.sources);
            (read(defs, modules, module), diagnostics)
        });
        self.check_cancelled_in(checker.sources())?;
        analysed.map_err(|errors| self.error(errors, checker.sources()))
    }

    /// Indents a file, lines up its tables, and makes pasted text plain. A file whose encoding
    /// has to be guessed is refused.
    pub fn fmt(&self, request: &FmtRequest) -> Result<Answer<Formatted>, Error> {
        let (module, mut sources) = (ModuleRef::file(&request.path), Sources::default());
        let read = self.loader.read(&request.path);
        let bytes = read.map_err(|error| Error::unplaced(read_error(&module, &error)))?;
        let decoded = decode(&module.to_string(), &bytes).map_err(Error::unplaced)?;
        decoded.check_rewritable().map_err(Error::unplaced)?;
        let original = decoded.text;
        let file = sources.add(module.to_string(), &*original);
        let text = syntax::format(file, &original).map_err(|x| self.error(x, &sources))?;
        self.answer(Formatted { changed: text.as_bytes() != bytes, text, original }, &[], &sources)
    }
}

impl Checked {
    pub(crate) fn answer(diagnostics: Vec<Diagnostic>, module_count: usize) -> Answer<Self> {
        let warnings = diagnostics.iter().filter(|found| !found.is_error()).cloned().collect();
        Answer::new(Self { diagnostics, module_count }, warnings)
    }

    /// Each module's in source order, and none twice.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The line that counts what was found.
    pub(crate) fn summary(&self) -> String {
        let counts = report::count_summary(&Diagnostic::unzip(&self.diagnostics).0);
        format!("Checked {}: {counts}.", format_count(self.module_count, "file"))
    }

    fn table(&self) -> TextTable {
        DiagnosticRecord::to_table(self.diagnostics.iter().map(Diagnostic::record))
    }
}

impl Report for Checked {
    fn page(checked: &Answer<Self>, _: Theme) -> Page {
        let mut page = Page::default();
        if !checked.diagnostics.is_empty() {
            page.table(checked.table());
        }
        page.line(TextStyle::Plain, checked.summary());
        page
    }

    fn text(checked: &Answer<Self>, theme: Theme) -> String {
        let (found, sources) = Diagnostic::unzip(&checked.diagnostics);
        report::diagnostics(&found, &sources, theme) + &checked.summary() + "\n"
    }

    fn csv(checked: &Answer<Self>) -> String {
        spreadsheet::table(&checked.table())
    }
}

impl Formatted {
    /// The tidy text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether it differs from the file's bytes.
    pub fn is_changed(&self) -> bool {
        self.changed
    }

    /// The lines that change, as a unified diff for people to read.
    pub fn changes(&self) -> String {
        let [old, new] = [&self.original, &self.text].map(|x| x.lines().collect::<Vec<_>>());
        if self.changed && old == new {
            return "Only its encoding or line ends would change.\n".into();
        }
        sanitise_lines(
            &TextDiff::from_slices(&old, &new).unified_diff().context_radius(1).to_string(),
        )
    }
}
