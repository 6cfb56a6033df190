//! `wgr list`

use clap::Args;

use super::console::{CliError, Console};
use super::disk::DiskLoader;
use super::options::{Format, OutputArgs};
use super::question::parse_module;
use crate::check::{Checker, ModuleDescription};
use crate::report::page::Page;
use crate::report::{Theme, listing, spreadsheet};
use crate::source::{FileId, library};
use crate::syntax::{DocText, parse};

const EXAMPLES: &str = "\
Examples:
  wgr list
  wgr list impetus";

/// List the library's modules, or a module's rules and their inputs
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct ListArgs {
    /// A library module or a .wgr file
    module: Option<String>,
    #[command(flatten)]
    output: OutputArgs,
}

impl ListArgs {
    pub fn run(self, console: &Console) -> Result<(), CliError> {
        let names = match &self.module {
            Some(name) => vec![name.as_str()],
            None => library::modules().iter().map(|module| module.name).collect(),
        };
        let mut checker = Checker::new(&DiskLoader);
        let mut describe_all = || -> Result<Vec<_>, _> {
            names.iter().map(|name| describe(&mut checker, name)).collect()
        };
        console.print(&match (self.output.format, &self.module) {
            (Format::Json, _) => {
                let groups = names.iter().map(|name| Some(library::find(name)?.category()));
                listing::json(describe_all()?.iter().zip(groups))
            }
            (Format::Csv, _) => spreadsheet::table(&listing::table(&describe_all()?)),
            (_, Some(_)) => {
                let modules = describe_all()?;
                self.output.render_page(console.theme, |theme| listing::module(&modules[0], theme))
            }
            (_, None) => self.output.render_page(console.theme, library_page),
        })
    }
}

/// Fails if the module has errors.
pub fn describe(checker: &mut Checker, name: &str) -> Result<ModuleDescription, CliError> {
    match checker.describe(&parse_module(name)) {
        (Some(description), found) if !found.iter().any(|found| found.is_error()) => {
            Ok(description)
        }
        (_, found) => Err(CliError::Diagnostics(found, checker.sources().clone())),
    }
}

/// Parses only each file's header comment, for speed.
pub fn library_page(theme: Theme) -> Page {
    let summary = |text: &str| {
        let header: String =
            text.split_inclusive('\n').take_while(|x| x.starts_with('#')).collect();
        DocText::new(&parse(FileId::default(), &header).0.doc).summary().into()
    };
    let summaries = library::modules().iter().map(|&module| (module, summary(module.text)));
    listing::library(&summaries.collect::<Vec<_>>(), theme)
}
