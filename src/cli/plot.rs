//! `--plot`: also writes the result to an SVG file.

use std::path::PathBuf;

use clap::Args;

use super::console::CliError;
use super::watch::TrackingLoader;
use super::write::{FileRole, check_target, write_file};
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
        check_target(path, FileRole::Output(disk)).map(drop)
    }

    pub fn write<T: Plot>(
        &self,
        answer: &Answer<T>,
        disk: &TrackingLoader,
    ) -> Result<(), CliError> {
        let Some(path) = &self.plot else { return Ok(()) };
        Ok(write_file(path, &answer.plot(FigureSpec::DEFAULT_WIDTH), FileRole::Output(disk))?)
    }
}

fn parse_svg_path(name: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(name);
    if has_extension(&path, "svg") {
        return Ok(path);
    }
    Err("a plot is an SVG picture, so give a name that ends in .svg, such as odds.svg".into())
}
