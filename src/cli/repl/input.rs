//! Reads whole entries, from a terminal with editing and history, or from a pipe.

use std::io::{self, BufRead, IsTerminal, Read};
use std::path::PathBuf;

use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Editor};

use super::completion::NameCompleter;
use crate::api::Session;
use crate::source::{Diagnostic, limits};
use crate::syntax::is_incomplete;

const HISTORY_FILE: &str = ".wgr_history";

/// Has no editor when the input is a pipe.
pub struct EntryReader(Option<Editor<NameCompleter, FileHistory>>);

enum InputLine {
    Text(String),
    Cancelled,
    End,
}

impl EntryReader {
    pub fn new() -> Self {
        let config = Config::builder().completion_type(CompletionType::List).build();
        let editor = io::stdin().is_terminal().then(|| Editor::with_config(config).ok());
        let mut editor = editor.flatten();
        if let Some((editor, path)) = editor.as_mut().zip(history_file()) {
            // The prompt works as well without a history.
            _ = editor.load_history(&path);
        }
        Self(editor)
    }

    pub fn is_interactive(&self) -> bool {
        self.0.is_some()
    }

    /// Reads an entry of one or more lines. `None` at the end of the input.
    pub fn read_entry(&mut self, session: &Session) -> Result<Option<String>, Diagnostic> {
        if let Some(editor) = &mut self.0 {
            editor.set_helper(Some(NameCompleter::new(session)));
        }
        let mut entry = String::new();
        loop {
            match self.read_line(if entry.is_empty() { "wgr> " } else { "...> " })? {
                InputLine::End if entry.is_empty() => return Ok(None),
                InputLine::End => break,
                InputLine::Cancelled => entry.clear(),
                InputLine::Text(line) => {
                    // Two empty lines end an entry even if a bracket is unclosed.
                    let is_abandoned = line.trim().is_empty() && entry.ends_with("\n\n");
                    entry += line.trim_end();
                    entry.push('\n');
                    if is_abandoned || !needs_more_lines(&entry) {
                        break;
                    }
                }
            }
        }
        entry.truncate(entry.trim_end().len());
        if let Some(editor) = &mut self.0 {
            _ = editor.add_history_entry(&entry);
            _ = history_file().map(|path| editor.append_history(&path));
        }
        Ok(Some(entry))
    }

    fn read_line(&mut self, prompt: &str) -> Result<InputLine, Diagnostic> {
        let read_error = |reason: String| {
            Diagnostic::error("unreadable-file", format!("cannot read the input: {reason}"))
                .help("Type at a terminal, or pipe in lines of text.")
        };
        match self.0.as_mut().map(|editor| editor.readline(prompt)) {
            Some(Ok(line)) => Ok(InputLine::Text(line)),
            Some(Err(ReadlineError::Eof)) => Ok(InputLine::End),
            Some(Err(ReadlineError::Interrupted)) => Ok(InputLine::Cancelled),
            Some(Err(ReadlineError::Io(error))) if error.kind() == io::ErrorKind::InvalidData => {
                Ok(InputLine::Cancelled)
            }
            Some(Err(error)) => Err(read_error(error.to_string())),
            None => read_piped_line().map_err(|error| read_error(error.to_string())),
        }
    }
}

fn needs_more_lines(entry: &str) -> bool {
    let script = match entry.trim_start().strip_prefix(':') {
        Some(command) => command.strip_prefix("odds").unwrap_or_default(),
        None => entry,
    };
    entry.len() <= limits::FILE_SIZE.max && is_incomplete(script)
}

fn read_piped_line() -> io::Result<InputLine> {
    // One byte past the limit is enough for the parser to reject the line.
    let (mut input, mut bytes) = (io::stdin().lock(), Vec::new());
    if input.by_ref().take(limits::FILE_SIZE.max as u64 + 1).read_until(b'\n', &mut bytes)? == 0 {
        return Ok(InputLine::End);
    }
    if !bytes.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok(InputLine::Text(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into()))
}

fn history_file() -> Option<PathBuf> {
    Some(std::env::home_dir()?.join(HISTORY_FILE))
}
