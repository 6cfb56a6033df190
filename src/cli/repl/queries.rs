//! The REPL's queries: roll, `:odds`, `:sweep`, `:list` and `:show`.

use super::{ReplState, entry};
use crate::check::{Checker, Query};
use crate::cli::console::CliError;
use crate::cli::list::library_page;
use crate::cli::odds::warn_if_sampled;
use crate::cli::progress::with_progress;
use crate::odds::Method;
use crate::program::Type;
use crate::report::{self, listing, matrix, rolls};
use crate::source::Diagnostic;
use crate::study::{SolveOptions, SourcedDiagnostics, Sweep, SweepCell, SweepGrid};

const CANCELLED: &str = "Given up.";

impl ReplState<'_> {
    pub(super) fn roll(&mut self, entry: &str) -> Result<(), CliError> {
        let with_settings =
            entry::parse_question(entry).filter(|x| x.of.is_empty() && x.given.is_none());
        let query = match with_settings {
            Some(query) => query,
            None => {
                let (SourcedDiagnostics(warnings, sources), script) =
                    self.session.declare(entry)?;
                self.warn(&warnings, &sources);
                let Some(script) = script else { return Ok(()) };
                parse_query(&script)
            }
        };
        let (question, kept) = self.session.compile(query)?;
        self.warn(&question.compiled.warnings, &question.sources);
        let rolled = question.roll(&mut self.dice);
        self.print_page(&rolls::repl_page(&rolled, &question.shape.ty, self.console.theme))?;
        rolled.result.map_err(|error| CliError::new(error.to_diagnostic(), &question.sources))?;
        self.session.bind(kept, &rolled.script_locals);
        self.print_assumed(&question.compiled.assumed)
    }

    pub(super) fn odds(&mut self, words: &str) -> Result<(), CliError> {
        let (question, _) = self.session.compile(parse_query(words))?;
        if question.shape.ty == Type::Nothing {
            return Err(Diagnostic::error("no-value", "this gives no value to find the odds of")
                .help("End it with an expression, as in `:odds x = d6; x + x`.")
                .into());
        }
        self.warn(&question.compiled.warnings, &question.sources);
        let Some((odds, question)) = self.interrupt.solve_interruptibly(question) else {
            return self.print_note(CANCELLED);
        };
        let odds = odds.map_err(|diagnostic| CliError::new(diagnostic, &question.sources))?;
        if odds.method != Method::Exact {
            warn_if_sampled(SolveOptions::DEFAULT, "these are", self.console);
        }
        self.print_page(&report::chart(&odds, &question.shape, self.console.theme))?;
        self.print_assumed(&question.compiled.assumed)
    }

    pub(super) fn sweep(&mut self, words: &str) -> Result<(), CliError> {
        let query = Query { module: self.session.subject(), ..parse_query(words) };
        let mut checker = Checker::new(&self.session);
        let (sweep, sources) = (Sweep::new(&mut checker, &query), checker.sources().clone());
        let sweep =
            sweep.map_err(|diagnostics| CliError::Diagnostics(diagnostics, sources.clone()))?;
        self.warn(&sweep.warnings, &sources);
        let (mut grid, is_interrupted) = (SweepGrid::new(&sweep)?, self.interrupt.arm());
        let on_cell = |cell: SweepCell| {
            grid.push(&cell);
            if is_interrupted() { Err(CANCELLED) } else { Ok(()) }
        };
        if let Err(message) =
            with_progress(|watcher| sweep.run(SolveOptions::DEFAULT, watcher, on_cell))
        {
            return self.print_note(message);
        }
        self.print_page(&matrix::matrix(&grid, None, self.console.theme))?;
        self.print_assumed(&sweep.assumed)
    }

    pub(super) fn list(&self) -> Result<(), CliError> {
        let theme = self.console.theme;
        Ok(self.print_page(&match self.session.describe() {
            Some((module, _)) => listing::module(&module, theme),
            None => library_page(theme),
        })?)
    }

    pub(super) fn show_item(&self, name: &str) -> Result<(), CliError> {
        let Some((module, sources)) = self.session.describe() else {
            return Err(Diagnostic::error("bad-command", "there are no rules to show")
                .help("Load some first, as in `:load impetus`.")
                .into());
        };
        Ok(self.console.stream(&report::render_definition(&module, Some(name), &sources)?)?)
    }
}

fn parse_query(words: &str) -> Query {
    entry::parse_question(words)
        .unwrap_or_else(|| Query { text: Some(words.into()), ..Query::default() })
}
