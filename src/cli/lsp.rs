//! `wgr lsp`

use std::path::PathBuf;
use std::{env, fs, io};

use clap::Args;

use super::console::CliError;
use super::disk::{self, DiskLoader};
use crate::lsp::{self, LspHost};
use crate::source::library::Module;

const EXAMPLES: &str = "\
Examples:
  wgr lsp";

/// Serve an editor, which runs this command itself (the Language Server Protocol)
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct LspArgs {
    /// Changes nothing. Some editors always add it.
    #[arg(long, hide = true)]
    stdio: bool,
}

impl LspArgs {
    pub fn run(self) -> Result<(), CliError> {
        let folder = env::current_dir().unwrap_or_else(|_| env::temp_dir());
        let host = LspHost { disk: &DiskLoader, folder, library_file };
        let is_clean_exit = lsp::serve(io::stdin(), &mut io::stdout().lock(), host)?;
        if is_clean_exit { Ok(()) } else { Err(CliError::AlreadyReported) }
    }
}

/// A read-only copy of a library module, in the user's cache.
fn library_file(module: Module) -> io::Result<PathBuf> {
    let env_path = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let cache = env_path("XDG_CACHE_HOME").or_else(|| env_path("LOCALAPPDATA"));
    let cache = cache.or_else(|| Some(env::home_dir()?.join(".cache")));
    let folder = cache.ok_or(io::ErrorKind::NotFound)?.join("wgr").join(env!("CARGO_PKG_VERSION"));
    let path = folder.join(format!("{}.wgr", module.name));
    if !fs::read(&path).is_ok_and(|bytes| bytes == module.text.as_bytes()) {
        fs::create_dir_all(folder)?;
        disk::replace_atomically(&path, module.text)?;
        let mut permissions = fs::metadata(&path)?.permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&path, permissions)?;
    }
    Ok(path)
}
