//! `wgr sheet`

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;

use super::console::{CliError, Console};
use super::disk::{self, DiskLoader};
use super::question::parse_module;
use crate::check::Checker;
use crate::report::sheet::{html, markdown};
use crate::report::text::sanitise;
use crate::sheet;
use crate::source::Diagnostic;

const EXAMPLES: &str = "\
Examples:
  wgr sheet impetus -o impetus.html
  wgr sheet gladiators";

/// Make a quick-reference sheet to print and take to the table
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct SheetArgs {
    /// A library module or a .wgr file
    module: String,
    /// The .html or .md file to write; without it, Markdown is printed
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

type SheetRenderFn = fn(&sheet::Sheet) -> String;

impl SheetArgs {
    pub fn run(self, console: &Console) -> Result<(), CliError> {
        let render =
            self.output.as_deref().map_or(Ok(markdown as SheetRenderFn), choose_renderer)?;
        let mut checker = Checker::new(&DiskLoader);
        let sheet = sheet::Sheet::new(&mut checker, &parse_module(&self.module))
            .map_err(|diagnostics| CliError::Diagnostics(diagnostics, checker.sources().clone()))?;
        console.print_diagnostics(&sheet.warnings, checker.sources());
        let Some(path) = &self.output else { return console.print(&render(&sheet)) };
        disk::replace_atomically(path, &render(&sheet)).map_err(|error| {
            let message = format!("cannot write `{}`: {}", path.display(), error.kind());
            Diagnostic::error("cannot-write", message)
                .help("Name a file in a folder that exists, and that you may write in.")
        })?;
        console.print(&format!("Wrote {}.\n", sanitise(&path.display().to_string())))
    }
}

/// Also checks a symlink's target extension, so that no rule file is ever overwritten.
fn choose_renderer(path: &Path) -> Result<SheetRenderFn, Diagnostic> {
    let by_extension = |path: &Path| match path.extension()?.to_ascii_lowercase().to_str()? {
        "html" | "htm" => Some(html as SheetRenderFn),
        "md" => Some(markdown as SheetRenderFn),
        _ => None,
    };
    let extension_error = |path: &Path| {
        let message = format!("a sheet cannot be written to `{}`", path.display());
        Diagnostic::error("cannot-write", message).help(
            "End the name in `.html`, or in `.md` for Markdown. \
             For a PDF, print the `.html` file from a browser.",
        )
    };
    match fs::canonicalize(path) {
        Ok(target) if path.is_symlink() && by_extension(&target).is_none() => {
            Err(extension_error(&target))
        }
        _ => by_extension(path).ok_or_else(|| extension_error(path)),
    }
}
