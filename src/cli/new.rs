//! `wgr new`

use std::path::{Path, PathBuf};

use clap::Args;
use pathdiff::diff_paths;

use super::console::{CliError, Console};
use super::disk::DiskLoader;
use super::question::parse_module;
use super::write::{FileRole, write_file};
use crate::api::ModuleRef;
use crate::report::text::sanitise;
use crate::source::Diagnostic;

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
        let base = self.extends.as_deref().map(parse_module);
        let base = base.as_ref().map(|base| (base, seen_from(base, &path).extends_operand()));
        let text = super::context(&DiskLoader).starter(&path, base)?;
        write_file(&path, &text, FileRole::New)?;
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

/// The base as the file at `new` names it, with each path starting from that file's folder.
pub fn seen_from(base: &ModuleRef, new: &Path) -> ModuleRef {
    let folder = |file: &Path| std::path::absolute(file).ok()?.parent()?.canonicalize().ok();
    let relative =
        |file: &Path| Some(diff_paths(folder(file)?, folder(new)?)?.join(file.file_name()?));
    match base {
        ModuleRef::Combined(parts) => {
            ModuleRef::Combined(parts.iter().map(|part| seen_from(part, new)).collect())
        }
        ModuleRef::File(path) if let Some(path) = relative(path) => ModuleRef::File(path),
        _ => base.clone(),
    }
}
