//! `wgr sheet`

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;

use super::console::{CliError, Console};
use super::disk::{self, DiskLoader};
use super::question::parse_module;
use crate::api::{Sheet, SheetRequest};
use crate::report::text::sanitise;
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

type SheetRenderFn = fn(&Sheet) -> String;

impl SheetArgs {
    pub fn run(self, console: &Console) -> Result<(), CliError> {
        let render = self.output.as_deref().map(choose_renderer).transpose()?;
        let request = SheetRequest::new(parse_module(&self.module));
        let sheet = super::context(&DiskLoader).sheet(&request)?;
        console.print_diagnostics(sheet.warnings());
        let text = render.unwrap_or(Sheet::markdown)(&sheet);
        let Some(path) = &self.output else { return console.print(&text) };
        disk::replace_atomically(path, &text).map_err(|error| disk::write_error(path, &error))?;
        console.print(&format!("Wrote {}.\n", sanitise(&path.display().to_string())))
    }
}

/// Also checks a symlink's target extension, so that no rule file is ever overwritten.
fn choose_renderer(path: &Path) -> Result<SheetRenderFn, Diagnostic> {
    let by_extension = |path: &Path| match path.extension()?.to_ascii_lowercase().to_str()? {
        "html" | "htm" => Some(Sheet::html as SheetRenderFn),
        "md" => Some(Sheet::markdown as SheetRenderFn),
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
