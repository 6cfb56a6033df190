//! Standard output and standard error, and the exit status that a command ends with.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use terminal_size::{Width, terminal_size_of};

use crate::api::{Diagnostic, Error};
use crate::report::page::{Page, TextStyle};
use crate::report::text::sanitise_lines;
use crate::report::{self, Theme};
use crate::source;

pub struct Console {
    /// For standard output.
    pub theme: Theme,
    /// For standard error.
    pub error_theme: Theme,
}

pub enum CliError {
    Diagnostics(Error),
    AlreadyReported,
    Output(io::Error),
    /// A request for help, or invalid arguments.
    Usage(clap::Error),
}

impl From<Error> for CliError {
    fn from(error: Error) -> Self {
        Self::Diagnostics(error)
    }
}

/// For a diagnostic with no source location.
impl From<source::Diagnostic> for CliError {
    fn from(diagnostic: source::Diagnostic) -> Self {
        Error::unplaced(diagnostic).into()
    }
}

impl From<io::Error> for CliError {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

impl Console {
    pub fn new() -> Self {
        let (out, err) = (io::stdout(), io::stderr());
        let theme = |choice, size: Option<(Width, _)>| Theme {
            colour: choice != ColorChoice::Never,
            width: size.map(|(Width(columns), _)| columns.into()),
        };
        Self {
            theme: theme(AutoStream::choice(&out), terminal_size_of(&out)),
            error_theme: theme(AutoStream::choice(&err), terminal_size_of(&err)),
        }
    }

    /// Writes to standard output. A broken pipe is ignored, so the exit status is unchanged.
    pub fn print(&self, text: &str) -> Result<(), CliError> {
        match self.stream(text.as_bytes()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// Like `print`, but fails on a broken pipe, so that the caller can stop computing.
    pub fn stream(&self, text: &[u8]) -> io::Result<()> {
        // Colour is already decided; the wrapper only translates it for old Windows consoles.
        let mut out = AutoStream::always(io::stdout().lock());
        out.write_all(text)?;
        out.flush()
    }

    /// One line in a style, wrapped to the terminal.
    pub fn line(&self, style: TextStyle, text: impl Into<String>) -> String {
        let mut page = Page::default();
        page.line(style, text);
        page.to_text(self.theme)
    }

    pub fn is_terminal(&self) -> bool {
        io::stdout().is_terminal()
    }

    /// Renders diagnostics on standard error.
    pub fn print_diagnostics(&self, diagnostics: &[Diagnostic]) {
        let (found, sources) = Diagnostic::unzip(diagnostics);
        self.write_stderr(&report::diagnostics(&found, &sources, self.error_theme));
    }

    /// Where the first of several errors is, if a terminal may have scrolled it out of view.
    pub fn first_error_location(&self, diagnostics: &[Diagnostic]) -> Option<String> {
        let (found, sources) = Diagnostic::unzip(diagnostics);
        self.error_theme.width.and(report::first_error_location(&found, &sources))
    }

    /// Writes to standard error the notes that the output format has no place for.
    pub fn print_notes(&self, notes: &[String]) {
        notes.iter().for_each(|note| self.write_stderr(&(sanitise_lines(note) + "\n")));
    }

    fn write_stderr(&self, text: &str) {
        // There is nowhere left to report that standard error has failed.
        _ = AutoStream::always(io::stderr().lock()).write_all(text.as_bytes());
    }

    /// Reports the error, if any, and returns the exit status.
    pub fn finish(&self, result: Result<(), CliError>) -> ExitCode {
        match result {
            Ok(()) => return ExitCode::SUCCESS,
            Err(CliError::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => {
                return ExitCode::SUCCESS;
            }
            Err(CliError::Usage(help)) if !help.use_stderr() => {
                return self.finish(help.print().map_err(CliError::from));
            }
            Err(CliError::Usage(error)) => {
                self.write_stderr(&sanitise_lines(&error.render().to_string()));
                return ExitCode::from(2);
            }
            Err(CliError::Output(error)) => {
                let message = format!("cannot write the answer: {error}");
                return self.finish(Err(source::Diagnostic::error("cannot-write", message).into()));
            }
            Err(CliError::Diagnostics(error)) => {
                self.print_diagnostics(error.diagnostics());
                if let Some(first) = self.first_error_location(error.diagnostics()) {
                    let counts = report::count_summary(&Diagnostic::unzip(error.diagnostics()).0);
                    self.print_notes(&[format!("\n{counts}. {first}")]);
                }
            }
            Err(CliError::AlreadyReported) => {}
        }
        ExitCode::FAILURE
    }
}
