//! `wgr lsp`

use std::path::PathBuf;
use std::{env, fs, io};

use clap::Args;

use super::console::CliError;
use super::disk::DiskLoader;
use super::write::{FileRole, write_file};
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
    /// Changes nothing: the server ends when the editor closes its input.
    #[arg(long = "clientProcessId", value_name = "PID", hide = true)]
    client_process_id: Option<String>,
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
fn library_file(module: Module) -> Option<PathBuf> {
    let env_path = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let cache = env_path("XDG_CACHE_HOME").or_else(|| env_path("LOCALAPPDATA"));
    let cache = cache.or_else(|| Some(env::home_dir()?.join(".cache")));
    let folder = cache?.join("wgr").join(env!("CARGO_PKG_VERSION"));
    let path = folder.join(format!("{}.wgr", module.name));
    if !fs::read(&path).is_ok_and(|bytes| bytes == module.text.as_bytes()) {
        write_file(&path, module.text, FileRole::Cache).ok()?;
    }
    Some(path)
}
