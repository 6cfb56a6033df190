//! The REPL's queries: roll, `:odds`, `:sweep`, `:best` and `:show`.

use super::{ReplState, entry};
use crate::api::{BestRequest, Format, Method, Query, Reads};
use crate::cli::console::CliError;
use crate::cli::odds::warn_if_sampled;
use crate::cli::progress::with_progress;
use crate::cli::sweep::warn_of_sampled_cells;
use crate::source::Diagnostic;

impl ReplState<'_> {
    pub(super) fn roll(&mut self, entry: &str) -> Result<(), CliError> {
        let bare = entry.trim_end().strip_suffix(" --steps");
        let (entry, shows_steps) = (bare.unwrap_or(entry), bare.is_some());
        let with_settings =
            entry::parse_question(entry).filter(|x| x.of.is_empty() && x.given.is_none());
        let query = match with_settings {
            Some(query) => query,
            None => {
                let (warnings, script) = self.session.declare(entry)?;
                self.warn(warnings);
                let Some(script) = script else { return Ok(()) };
                entry::parse_query(&script)
            }
        };
        let (question, pending) = self.session.prepare(query)?;
        self.warn(question.warnings());
        let (page, rolled) =
            self.session.roll(&question, pending, shows_steps, self.console.theme)?;
        self.print(&page.to_text(self.console.theme))?;
        self.print_assumed(rolled.unless_failed()?.assumed())
    }

    pub(super) fn odds(&mut self, words: &str) -> Result<(), CliError> {
        let ((question, _), method) =
            (self.session.prepare(entry::parse_query(words))?, Method::default());
        if !question.has_value() {
            return Err(Diagnostic::error("no-value", "this gives no value to find the odds of")
                .help("End it with an expression, as in `:odds x = d6; x + x`.")
                .into());
        }
        self.warn(question.warnings());
        let odds = with_progress(&self.session.context(), |x| {
            x.solve(&question, method, Reads::Marginals)
        })?;
        if odds.trials().is_some() {
            warn_if_sampled(method, "these are", |x| question.with_causes(&odds, x), self.console);
        }
        self.print(&odds.render_body(Format::Text, self.console.theme))?;
        self.print_assumed(odds.assumed())
    }

    pub(super) fn sweep(&mut self, words: &str) -> Result<(), CliError> {
        let mut request = entry::parse_sweep(words)?;
        request.query.module = self.session.subject();
        let mut sweep = self.session.context().prepare_sweep(&request)?;
        self.warn(sweep.warnings().into());
        with_progress(&self.session.context(), |x| x.run_for_figures(&mut sweep, &request))?;
        warn_of_sampled_cells(&sweep, request.method, self.console);
        self.print(&sweep.render_body(Format::Text, self.console.theme))?;
        self.print_assumed(sweep.unless_failed()?.assumed())
    }

    pub(super) fn best(&mut self, words: &str) -> Result<(), CliError> {
        if words.is_empty() {
            let error = Diagnostic::error("bad-command", "`:best` needs a game");
            return Err(error.help("Name a rule that starts with what a player `wants`.").into());
        }
        let query = entry::parse_question_with_at(words).unwrap_or_else(|| Query::new(words));
        let (at, query) = (query.at.clone(), Query { module: self.session.subject(), ..query });
        let (assesses, request) = (at.is_none(), BestRequest { at, ..BestRequest::new(query) });
        let best = with_progress(&self.session.context(), |x| {
            x.best_after(&request, assesses, |_| Ok(()))
        })?;
        self.warn(best.warnings().into());
        self.print(&best.render_body(Format::Text, self.console.theme))?;
        self.print_assumed(best.assumed())
    }

    pub(super) fn show_item(&self, name: &str) -> Result<(), CliError> {
        let error = Diagnostic::error("bad-command", "there are no rules to show");
        let shown = self.session.show(name);
        self.print(&shown.ok_or(error.help("Load some first, as in `:load impetus`."))??)
    }
}
