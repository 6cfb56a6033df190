//! `--plot`: also writes the result to an SVG file.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;

use super::console::CliError;
use super::disk;
use super::watch::TrackingLoader;
use crate::api::{Answer, Plot};
use crate::report::plot::FigureSpec;
use crate::source::Diagnostic;
use crate::source::paths::has_extension;

#[derive(Args)]
pub struct PlotArgs {
    /// Also draw the answer, in this SVG file
    #[arg(long, value_name = "FILE.svg", value_parser = parse_svg_path)]
    plot: Option<PathBuf>,
}

impl PlotArgs {
    pub fn is_requested(&self) -> bool {
        self.plot.is_some()
    }

    /// Rejects a path that is unwritable or is an input. Call it after loading the rules through
    /// `disk`, and before solving.
    pub fn check_path(&self, disk: &TrackingLoader) -> Result<(), Diagnostic> {
        let Some(path) = &self.plot else { return Ok(()) };
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        if let Some(folder) = folder.filter(|folder| !folder.is_dir()) {
            let reason = format!("there is no folder `{}`", folder.display());
            return Err(write_error(path, &reason).help("Make the folder first, or name another."));
        }
        let reason = match fs::metadata(path) {
            Ok(metadata) if metadata.is_dir() => "it is a folder",
            Ok(metadata) if !metadata.is_file() => "it is not an ordinary file",
            Ok(_) if disk.has_read(path) => "the rules are read from it",
            _ => return Ok(()),
        };
        Err(write_error(path, reason).help("Give the plot another name."))
    }

    pub fn write<T: Plot>(&self, answer: &Answer<T>) -> Result<(), CliError> {
        let Some(path) = &self.plot else { return Ok(()) };
        disk::replace_atomically(path, &answer.plot(FigureSpec::DEFAULT_WIDTH)).map_err(|error| {
            let help = "Name a file in a folder that you may write in.";
            write_error(path, &error.kind().to_string()).help(help).into()
        })
    }
}

fn write_error(path: &Path, reason: &str) -> Diagnostic {
    Diagnostic::error("cannot-write", format!("cannot write `{}`: {reason}", path.display()))
}

fn parse_svg_path(name: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(name);
    if has_extension(&path, "svg") {
        return Ok(path);
    }
    Err("a plot is an SVG picture, so give a name that ends in .svg, such as odds.svg".into())
}
