//! `wgr show`

use clap::Args;

use super::console::{CliError, Console};
use super::disk::DiskLoader;
use super::list::describe;
use crate::check::Checker;
use crate::report::render_definition;

const EXAMPLES: &str = "\
Examples:
  wgr show impetus melee
  wgr show impetus > my_impetus.wgr";

/// Print a module or one item of it, with its documentation and assumed values
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct ShowArgs {
    /// A library module or a .wgr file
    module: String,
    /// A rule, table, ladder, modifier list, record, enum or constant in it, or a word or field of one
    item: Option<String>,
}

impl ShowArgs {
    pub fn run(self, console: &Console) -> Result<(), CliError> {
        let mut checker = Checker::new(&DiskLoader);
        let module = describe(&mut checker, &self.module)?;
        console.print(&render_definition(&module, self.item.as_deref(), checker.sources())?)
    }
}
