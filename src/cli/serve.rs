//! `wgr serve`

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};

use clap::Args;

use super::console::{CliError, Console};
use super::disk::DiskLoader;
use crate::serve::{self, ServedRoot};
use crate::source::{Diagnostic, library};

const EXAMPLES: &str = "\
Examples:
  wgr serve
  wgr serve club --port 0";

/// Open the workbench: forms, charts and house rules in your browser
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct ServeArgs {
    /// The folder of your rule files, or just one of them
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Listen on this port of this computer; 0 takes any that is free
    #[arg(long, value_name = "N", default_value = "7466", value_parser = parse_port)]
    port: u16,
}

impl ServeArgs {
    pub fn run(self, console: &Console) -> Result<(), CliError> {
        let root = ServedRoot::new(&self.path, &DiskLoader)
            .map_err(|error| path_error(&self.path, &error))?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, self.port));
        let listener = listener.map_err(|error| bind_error(self.port, &error))?;
        console.print(&format!("The workbench is at http://{}/\n", listener.local_addr()?))?;
        console.print_notes(&["Open that address in your browser. Ctrl-C stops it.".into()]);
        serve::serve(listener, root).map_err(|error| bind_error(self.port, &error).into())
    }
}

fn parse_port(text: &str) -> Result<u16, String> {
    text.parse().map_err(|_| "a port is a whole number from 0 to 65535".into())
}

fn path_error(path: &Path, error: &io::Error) -> Diagnostic {
    let name = path.display();
    let diagnostic = match error.kind() {
        ErrorKind::NotFound => {
            Diagnostic::error("missing-file", format!("there is no folder or file `{name}`"))
        }
        ErrorKind::InvalidInput => {
            Diagnostic::error("unreadable-file", format!("`{name}` is not a rule file"))
        }
        reason => Diagnostic::error("unreadable-file", format!("cannot read `{name}`: {reason}")),
    };
    diagnostic.help(match path.to_str().and_then(library::find) {
        Some(_) => "The library is always in the workbench, so run just `wgr serve`.",
        None => "Name the folder that holds your rules, or one `.wgr` file.",
    })
}

fn bind_error(port: u16, error: &io::Error) -> Diagnostic {
    let help = "Choose another with `--port N`, or take any that is free with `--port 0`.";
    match error.kind() {
        ErrorKind::AddrInUse => {
            Diagnostic::error("port-in-use", format!("port {port} is already in use")).note(
                format!(
                    "If another `wgr serve` has it, that workbench is at http://127.0.0.1:{port}/"
                ),
            )
        }
        reason => Diagnostic::error("cannot-listen", format!("cannot use port {port}: {reason}")),
    }
    .help(help)
}
