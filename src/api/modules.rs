//! The requests that describe a module: its listing, its source and its sheet.

use std::fmt;
use std::path::Path;

use serde::{Serialize, Serializer};

use super::{Answer, Context, Error, ListRequest, ModuleRef, Report, SheetRequest, ShowRequest};
use crate::check::{Checker, ModuleDescription, read_error};
use crate::report::json::LineBreaks;
use crate::report::page::Page;
use crate::report::{self, Theme, listing, render_definition, spreadsheet};
use crate::source::{Diagnostic, FileId, decode, library};
use crate::study::Scaffold;
use crate::syntax::{DocText, parse};

/// A module's rules and their inputs, or the library's modules. Its JSON has every detail.
pub struct Listing {
    /// With its heading in the library. `None` is the library, which is checked only when needed.
    module: Option<(ModuleDescription, Option<String>)>,
}

/// The text of a module or of an item, with its assumed values as comments. It displays as that.
#[derive(Serialize)]
pub struct Shown {
    text: String,
}

/// A quick-reference sheet. It serialises as its `html` and its `markdown`.
pub struct Sheet(crate::sheet::Sheet);

impl Context<'_> {
    /// Lists a module that has no mistakes, or the library.
    pub fn list(&self, request: &ListRequest) -> Result<Answer<Listing>, Error> {
        let mut checker = self.checker();
        let described = request.module.as_ref().map(|x| self.describe(&mut checker, x));
        let (description, warnings) = described.transpose()?.unzip();
        let group = match &request.module {
            Some(ModuleRef::Library(name)) => library::find(name).map(|module| module.category()),
            _ => None,
        };
        let listing = Listing { module: description.map(|description| (description, group)) };
        self.answer(listing, &warnings.unwrap_or_default(), checker.sources())
    }

    /// Shows a module that has no mistakes, or one item of it.
    pub fn show(&self, request: &ShowRequest) -> Result<Answer<Shown>, Error> {
        let mut checker = self.checker();
        let (module, warnings) = self.describe(&mut checker, &request.module)?;
        let text = render_definition(&module, request.item.as_deref(), checker.sources());
        self.answer(Shown { text: text.map_err(Error::unplaced)? }, &warnings, checker.sources())
    }

    /// Makes a sheet to print and take to the table.
    pub fn sheet(&self, request: &SheetRequest) -> Result<Answer<Sheet>, Error> {
        let mut checker = self.checker();
        let sheet = crate::sheet::Sheet::new(&mut checker, &request.module);
        let sheet = sheet.map_err(|errors| self.error(errors, checker.sources()))?;
        let warnings = sheet.warnings.clone();
        self.answer(Sheet(sheet), &warnings, checker.sources())
    }

    /// With its warnings. Its tests are not checked.
    pub(super) fn describe(
        &self,
        checker: &mut Checker,
        module: &ModuleRef,
    ) -> Result<(ModuleDescription, Vec<Diagnostic>), Error> {
        match checker.describe(module) {
            (Some(module), found) if !found.iter().any(Diagnostic::is_error) => Ok((module, found)),
            (_, found) => Err(self.error(found, checker.sources())),
        }
    }

    /// A file's text, whatever mistakes it has.
    pub(crate) fn read_text(&self, path: &Path) -> Result<String, Error> {
        let bytes = self.loader.read(path).map_err(|x| read_error(&ModuleRef::file(path), &x));
        let decoded = bytes.and_then(|bytes| decode(&path.display().to_string(), &bytes));
        Ok(decoded.map_err(Error::unplaced)?.text)
    }

    /// The text of a new game at `path`, or of a house rule for a base and its name after `extends`.
    #[cfg(feature = "cli")]
    pub(crate) fn starter(
        &self,
        path: &Path,
        base: Option<(&ModuleRef, String)>,
    ) -> Result<String, Error> {
        let (scaffold, mut checker) = (Scaffold { loader: self.loader, path }, self.checker());
        let Some((base, operand)) = base else { return Ok(scaffold.render_game()) };
        let text = scaffold.render_house_rule(&mut checker, base, &operand);
        text.map_err(|errors| self.error(errors, checker.sources()))
    }

    /// Amendments in `base`'s own names, with their titles, that check after `head` in `path`.
    pub(crate) fn example_amendments(
        &self,
        base: &ModuleRef,
        path: &Path,
        head: &str,
    ) -> Result<Vec<(&'static str, String)>, Error> {
        let (scaffold, mut checker) = (Scaffold { loader: self.loader, path }, self.checker());
        let base =
            checker.snapshot(base).map_err(|errors| self.error(errors, checker.sources()))?;
        Ok(scaffold.select_examples(&base, checker.sources(), head, ""))
    }

    /// The `text` of the file at `path`, with its script made into a rule, if that checks.
    pub(crate) fn script_as_rule(&self, path: &Path, text: &str) -> Option<String> {
        Scaffold { loader: self.loader, path }.script_as_rule(text)
    }
}

impl Listing {
    /// The names of the module's items, or of the library's modules.
    pub fn names(&self) -> Vec<&str> {
        match &self.module {
            Some((module, _)) => module.declarations.iter().map(|item| &*item.name).collect(),
            None => library::modules().iter().map(|module| module.name).collect(),
        }
    }

    fn with_modules<T>(
        &self,
        read: impl FnOnce(Vec<(&ModuleDescription, Option<String>)>) -> T,
    ) -> T {
        if let Some((module, group)) = &self.module {
            return read(vec![(module, group.clone())]);
        }
        let no_files = super::MemoryLoader::new();
        let mut checker = Checker::new(&no_files);
        let describe = |module: &library::Module| {
            Some((checker.describe(&ModuleRef::library(module.name)).0?, module.category()))
        };
        let all: Vec<_> = library::modules().iter().filter_map(describe).collect();
        read(all.iter().map(|(module, group)| (module, Some(group.clone()))).collect())
    }
}

impl Serialize for Listing {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.with_modules(|modules| {
            let records = modules.into_iter().map(|(x, group)| listing::module_record(x, group));
            serializer.collect_map([("modules", records.collect::<Vec<_>>())])
        })
    }
}

impl Report for Listing {
    const LINE_BREAKS: LineBreaks = &[(1, "modules"), (2, "items")];

    fn page(answer: &Answer<Self>, theme: Theme) -> Page {
        answer
            .module
            .as_ref()
            .map_or_else(|| library_page(theme), |(x, _)| listing::module(x, theme))
    }

    fn csv(answer: &Answer<Self>) -> String {
        answer.with_modules(|all| spreadsheet::table(&listing::table(all.iter().map(|x| x.0))))
    }
}

/// Parses only each file's header comment, for speed.
pub(super) fn library_page(theme: Theme) -> Page {
    let summary = |text: &str| {
        let header: String =
            text.split_inclusive('\n').take_while(|x| x.starts_with('#')).collect();
        DocText::new(&parse(FileId::default(), &header).0.doc).summary().into()
    };
    let summaries = library::modules().iter().map(|&module| (module, summary(module.text)));
    listing::library(&summaries.collect::<Vec<_>>(), theme)
}

impl fmt::Display for Shown {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text)
    }
}

impl Sheet {
    /// One web page that needs no other file.
    pub fn html(&self) -> String {
        report::sheet::html(&self.0)
    }

    /// The same sheet as Markdown.
    pub fn markdown(&self) -> String {
        report::sheet::markdown(&self.0)
    }
}

impl Serialize for Sheet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([("html", self.html()), ("markdown", self.markdown())])
    }
}
