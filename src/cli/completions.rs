//! `wgr completions`

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::Cli;
use super::console::{CliError, Console};

const EXAMPLES: &str = "\
Examples:
  wgr completions bash
  wgr completions fish > wgr.fish";

/// Print a script that lets a shell complete wgr's commands and options
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct CompletionsArgs {
    /// The shell that will read the script
    shell: Shell,
}

impl CompletionsArgs {
    pub fn run(self, console: &Console) -> Result<(), CliError> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "wgr", &mut script);
        console.print(&String::from_utf8_lossy(&script))
    }
}
