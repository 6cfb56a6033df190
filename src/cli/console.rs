//! Standard output and standard error, and the exit status that a command ends with.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use terminal_size::{Width, terminal_size_of};

use crate::report::text::sanitise_lines;
use crate::report::{self, Theme};
use crate::source::{Diagnostic, Sources};

pub struct Console {
    /// For standard output.
    pub theme: Theme,
    /// For standard error.
    pub error_theme: Theme,
}

pub enum CliError {
    Diagnostics(Vec<Diagnostic>, Sources),
    AlreadyReported,
    Output(io::Error),
    /// A request for help, or invalid arguments.
    Usage(clap::Error),
}

impl CliError {
    pub fn new(diagnostic: Diagnostic, sources: &Sources) -> Self {
        Self::Diagnostics(vec![diagnostic], sources.clone())
    }
}

/// For a diagnostic with no source location.
impl From<Diagnostic> for CliError {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::new(Diagnostic { labels: Vec::new(), ..diagnostic }, &Sources::default())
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
        match self.stream(text) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// Like `print`, but fails on a broken pipe, so that the caller can stop computing.
    pub fn stream(&self, text: &str) -> io::Result<()> {
        // Colour is already decided; the wrapper only translates it for old Windows consoles.
        let mut out = AutoStream::always(io::stdout().lock());
        out.write_all(text.as_bytes())?;
        out.flush()
    }

    pub fn is_terminal(&self) -> bool {
        io::stdout().is_terminal()
    }

    /// Renders diagnostics on standard error.
    pub fn print_diagnostics(&self, diagnostics: &[Diagnostic], sources: &Sources) {
        self.write_stderr(&report::diagnostics(diagnostics, sources, self.error_theme));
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
                self.print_diagnostics(
                    &[Diagnostic::error("cannot-write", message)],
                    &Sources::default(),
                );
            }
            Err(CliError::Diagnostics(diagnostics, sources)) => {
                self.print_diagnostics(&diagnostics, &sources);
                if self.error_theme.width.is_some()
                    && let Some(first) = report::first_error_location(&diagnostics, &sources)
                {
                    self.print_notes(&[format!(
                        "\n{}. {first}",
                        report::count_summary(&diagnostics)
                    )]);
                }
            }
            Err(CliError::AlreadyReported) => {}
        }
        ExitCode::FAILURE
    }
}
