//! `wgr new`

use std::io;
use std::path::{Path, PathBuf};

use clap::Args;

use super::console::{CliError, Console};
use super::disk::{self, DiskLoader};
use super::question::parse_module;
use crate::check::{Checker, ModuleRef};
use crate::report::text::sanitise;
use crate::source::Diagnostic;
use crate::study::Scaffold;

const EXAMPLES: &str = "\
Examples:
  wgr new skirmish
  wgr new our_impetus --extends impetus";

/// Start a game of your own, or house rules for another
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct NewArgs {
    /// The file to write, with or without `.wgr`
    name: String,
    /// Write house rules for this library module or .wgr file
    #[arg(long, value_name = "MODULE")]
    extends: Option<String>,
}

impl NewArgs {
    pub fn run(self, console: &Console) -> Result<(), CliError> {
        let path = self.path()?;
        let starter = Scaffold { loader: &DiskLoader, path: &path };
        let text = match self.extends.as_deref().map(parse_module) {
            None => starter.render_game(),
            Some(base) => {
                let mut checker = Checker::new(&DiskLoader);
                let text =
                    starter.render_house_rule(&mut checker, &base, &extends_operand(&base, &path));
                text.map_err(|diagnostics| {
                    CliError::Diagnostics(diagnostics, checker.sources().clone())
                })?
            }
        };
        disk::create_atomically(&path, &text).map_err(|error| write_error(&path, &error))?;
        let message = format!("Wrote {}. Its first lines say what to try.", path.display());
        console.print(&format!("{}\n", sanitise(&message)))
    }

    fn path(&self) -> Result<PathBuf, Diagnostic> {
        let has_extension = self.name.to_ascii_lowercase().ends_with(".wgr");
        let name = if has_extension { self.name.clone() } else { format!("{}.wgr", self.name) };
        let stem = &name[..name.len() - ".wgr".len()];
        if stem.trim().is_empty() || stem.ends_with(std::path::is_separator) || stem.ends_with('.')
        {
            return Err(Diagnostic::error("bad-name", "the new file needs a name")
                .help("Give one, as in `wgr new skirmish`."));
        }
        Ok(name.into())
    }
}

/// The base as written after `extends`. A path is relative to the new file's directory.
fn extends_operand(base: &ModuleRef, new: &Path) -> String {
    let ModuleRef::File(base) = base else { return base.to_string() };
    let folder = |file: &Path| std::path::absolute(file).ok()?.parent()?.canonicalize().ok();
    let relative = folder(new).zip(folder(base)).and_then(|(from, to)| {
        let common = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        let up = from.iter().skip(common).map(|_| "..".as_ref());
        let components = up.chain(to.iter().skip(common)).chain(base.file_name());
        let components: Vec<_> = components.map(|component| component.to_string_lossy()).collect();
        (common > 0).then(|| components.join("/"))
    });
    format!("\"{}\"", relative.unwrap_or_else(|| base.display().to_string()).replace('"', "\\\""))
}

fn write_error(path: &Path, error: &io::Error) -> Diagnostic {
    let path = path.display();
    match error.kind() {
        io::ErrorKind::AlreadyExists => {
            Diagnostic::error("file-exists", format!("there is a file called `{path}` already"))
                .help("Choose another name. `wgr new` never writes over a file.")
        }
        reason => Diagnostic::error("cannot-write", format!("cannot write `{path}`: {reason}"))
            .help("Name a file in a folder that exists, and that you may write in."),
    }
}
