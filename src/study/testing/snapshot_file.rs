//! The `.snap` file beside a rule file, which stores the odds that its author has accepted.
//!
//! ```text
//! wgr snapshots, format 1
//!
//! test "a sica wins ties"
//!   snapshot attack(sica: yes)
//!      44.367284%  miss
//!      55.632716%  hit
//! ```

use std::iter::from_fn;

use rustc_hash::{FxHashMap, FxHashSet};
use unicode_normalization::UnicodeNormalization;

use super::TestResult;
use super::snapshots::{QUESTION_PREFIX, render_diff};
use crate::source::{Diagnostic, Remedy};

const HEADER: &str = "wgr snapshots, format ";
/// Left by a merge. They count as tests that are gone, so that an update clears them.
const CONFLICT_MARKERS: [&str; 4] = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"];
const FORMAT: u64 = 1;

#[derive(Default, PartialEq)]
pub struct SnapshotFile {
    /// The comments above the header.
    first_comments: Vec<String>,
    entries: Vec<Entry>,
    /// The comments after the last entry, and those of tests that are gone.
    last_comments: Vec<String>,
}

/// An unindented line, with the indented lines under it.
#[derive(Default, PartialEq)]
struct Entry {
    heading: String,
    lines: Vec<String>,
    /// Each with the number of lines, the heading included, that come before it.
    comments: Vec<(usize, String)>,
}

impl SnapshotFile {
    /// Parses the file called `name`. A file that fails to parse must not be overwritten.
    pub fn parse(name: &str, text: &str) -> Result<Self, Diagnostic> {
        let text: String = text.nfc().collect();
        let lines = text.lines().map(str::trim_end).filter(|line| !line.is_empty());
        let (mut file, mut lines) = (Self::default(), lines.peekable());
        file.first_comments.extend(from_fn(|| lines.next_if(|x| is_comment(x))).map(String::from));
        let Some(header) = lines.next() else { return Ok(file) };
        let header = header.split_whitespace().collect::<Vec<_>>().join(" ");
        match header.strip_prefix(HEADER).and_then(|format| format.parse().ok()) {
            Some(FORMAT) => {}
            Some(later @ 2..) => return Err(newer_format_error(name, later)),
            _ => return Err(bad_header_error(name)),
        }
        for line in lines {
            file.add_line(line).ok_or_else(|| stray_line_error(name, line))?;
        }
        Ok(file)
    }

    /// `None` if the line has no place in the file. A comment waits in `last_comments` for the
    /// line that it stands above, unless it is indented under a test.
    fn add_line(&mut self, line: &str) -> Option<()> {
        let is_indented = line.starts_with(char::is_whitespace);
        let (line, comment) = split_comment(line);
        self.last_comments.extend(comment.map(String::from));
        if !is_indented && !line.is_empty() {
            let is_conflict_marker = CONFLICT_MARKERS.iter().any(|mark| line.starts_with(mark));
            if !(is_conflict_marker || line.starts_with("test") && line.contains('"')) {
                return None;
            }
            let comments = self.last_comments.drain(..).map(|comment| (0, comment)).collect();
            self.entries.push(Entry { heading: line.into(), lines: Vec::new(), comments });
        } else if let Some(entry) = self.entries.last_mut().filter(|_| is_indented) {
            let position = entry.lines.len() + 1;
            entry.comments.extend(self.last_comments.drain(..).map(|x| (position, x)));
            entry.lines.extend((!line.is_empty()).then(|| line.into()));
        } else if !line.is_empty() {
            return None;
        }
        Some(())
    }

    /// The file's text, unless it would be empty.
    pub fn render(&self) -> Option<String> {
        let header = self.first_comments.iter().cloned().chain([format!("{HEADER}{FORMAT}")]);
        let mut blocks = vec![header.collect::<Vec<_>>().join("\n")];
        blocks.extend(self.entries.iter().map(Entry::render));
        blocks.extend((!self.last_comments.is_empty()).then(|| self.last_comments.join("\n")));
        (*self != Self::default()).then(|| blocks.join("\n\n") + "\n")
    }

    /// The file with the snapshots of the tests that passed. Other tests keep their stored ones,
    /// and every comment is kept.
    pub fn updated(&self, results: &[TestResult]) -> Self {
        self.with_entries(
            results.iter().map(|result| {
                (result.heading(), result.failures.is_empty().then(|| result.lines()))
            }),
        )
    }

    /// The file with just these headings, each with its lines or else with those that are stored.
    pub fn with_entries<'l>(
        &self,
        entries: impl Iterator<Item = (String, Option<Vec<&'l str>>)>,
    ) -> Self {
        let stored = self.by_heading();
        let entries = entries.map(|(heading, lines)| {
            let lines = lines.as_ref().or_else(|| stored.get(&*heading)).into_iter().flatten();
            Entry { lines: lines.map(ToString::to_string).collect(), heading, comments: vec![] }
        });
        let mut entries: Vec<_> = entries.filter(|entry| !entry.lines.is_empty()).collect();
        let positions: FxHashMap<_, _> =
            entries.iter().map(|x| x.heading.clone()).zip(0..).collect();
        let mut last_comments = Vec::new();
        for Entry { heading, comments, .. } in &self.entries {
            match positions.get(heading).map(|&at: &usize| &mut entries[at]) {
                Some(entry) => entry.comments.extend_from_slice(comments),
                None => last_comments.extend(comments.iter().map(|(_, x)| x.trim_start().into())),
            }
        }
        last_comments.extend_from_slice(&self.last_comments);
        Self { first_comments: self.first_comments.clone(), entries, last_comments }
    }

    /// Fails each passing test whose snapshots differ from the stored ones.
    pub fn compare(&self, name: &str, results: &mut [TestResult]) {
        let stored = self.by_heading();
        for result in results.iter_mut().filter(|result| result.failures.is_empty()) {
            let stored = stored.get(&*result.heading()).map_or(&[][..], Vec::as_slice);
            result.failures.extend(result.compare_snapshots(name, stored));
        }
    }

    /// A failure for each entry that matches no test.
    pub fn find_obsolete(&self, name: &str, results: &[TestResult]) -> Vec<Diagnostic> {
        let headings: FxHashSet<_> = results.iter().map(TestResult::heading).collect();
        let obsolete = self.entries.iter().filter(|entry| !headings.contains(&entry.heading));
        let failures = obsolete.map(|Entry { heading, lines, .. }| {
            let message = format!("`{name}` keeps snapshots for a test that is gone");
            let stored: Vec<_> = [heading].into_iter().chain(lines).map(String::as_str).collect();
            Diagnostic::error("stale-snapshot", message)
                .note(render_diff(&stored, &[]))
                .remedy(Remedy::DropSnapshots)
        });
        failures.collect()
    }

    /// Each different one, in order.
    pub fn headings(&self) -> impl Iterator<Item = &str> {
        let mut seen = FxHashSet::default();
        self.entries.iter().map(|entry| &*entry.heading).filter(move |x| seen.insert(*x))
    }

    pub fn by_heading(&self) -> FxHashMap<&str, Vec<&str>> {
        let mut stored = FxHashMap::<&str, Vec<&str>>::default();
        for Entry { heading, lines, .. } in &self.entries {
            stored.entry(heading).or_default().extend(lines.iter().map(String::as_str));
        }
        stored
    }
}

impl Entry {
    fn render(&self) -> String {
        let lines = [&self.heading].into_iter().chain(&self.lines).enumerate();
        let mut all: Vec<_> = self.comments.iter().map(|(at, x)| (*at, x)).chain(lines).collect();
        // The sort is stable, so a comment stays above the line at its position.
        all.sort_by_cached_key(|&(position, _)| position);
        all.into_iter().map(|(_, line)| line.as_str()).collect::<Vec<_>>().join("\n")
    }
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#')
}

/// A line's content and its comment. A question is kept whole, as it may quote the rules' comments.
fn split_comment(line: &str) -> (&str, Option<&str>) {
    if is_comment(line) {
        return ("", Some(line));
    }
    let (mut is_quoted, mut is_escaped) = (false, false);
    let start = line.find(|character| {
        is_quoted ^= character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        character == '#' && !is_quoted
    });
    match start.filter(|_| !line.trim_start().starts_with(QUESTION_PREFIX.trim())) {
        Some(start) => (line[..start].trim_end(), Some(&line[start..])),
        None => (line, None),
    }
}

fn newer_format_error(name: &str, format: u64) -> Diagnostic {
    let message =
        format!("`{name}` is in format {format}, and this wgr reads only format {FORMAT}");
    Diagnostic::error("snapshot-format", message).help("Use the later wgr that wrote it.")
}

fn stray_line_error(name: &str, line: &str) -> Diagnostic {
    let message = format!("`{name}` has a line that belongs to no test");
    Diagnostic::error("snapshot-format", message)
        .note(format!("It reads: {}", line.trim()))
        .help("If it is a note, start it with `#`. Otherwise remove it.")
}

fn bad_header_error(name: &str) -> Diagnostic {
    Diagnostic::error("snapshot-format", format!("`{name}` is not a file of snapshots"))
        .note(format!("Its first line should be `{HEADER}{FORMAT}`."))
        .remedy(Remedy::MendSnapshots)
}
