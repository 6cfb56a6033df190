//! Renders diagnostics with annotated source snippets.
//!
//! ariadne is given an [`Excerpt`] rather than the file, so that very long lines are truncated
//! and control characters are sanitised.

use anstyle::AnsiColor;
use ariadne::{Color, Config, FnCache, LabelAttach, Report, ReportKind, Source};
use serde::Serialize;
use unicode_width::UnicodeWidthChar;

use super::excerpt::Excerpt;
use super::page::{Align, TextStyle, TextTable};
use super::text::{
    Theme, display_width, format_count, sanitise_lines, strip_ansi, truncate_middle,
};
use super::wrapping::wrap;
use crate::source::{Diagnostic, FileId, Label, Sources};

/// More than anyone reads at once. The JSON of a check has them all.
const MAX_RENDERED: usize = 100;
/// The columns that ariadne uses before a source line (excluding its number), before a help or a
/// note, and for the arrow of a multi-line label.
const GUTTER_WIDTH: usize = 4;
const HELP_PREFIX_WIDTH: usize = "Help: ".len();
const MULTILINE_ARROW_WIDTH: usize = 4;
const MAX_MESSAGE_WIDTH: usize = 2000;

/// A serialisable diagnostic. One without a span has no file, line or column.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct DiagnosticRecord {
    pub severity: &'static str,
    pub code: &'static str,
    pub message: String,
    pub file: Option<String>,
    pub line: Option<usize>,
    pub column: Option<usize>,
    pub help: Option<String>,
}

impl DiagnosticRecord {
    pub fn new(diagnostic: &Diagnostic, sources: &Sources) -> Self {
        let location = diagnostic.span().map(|span| (sources.file(span.file), span.start));
        let position = location.map(|(file, offset)| file.position(offset));
        Self {
            severity: if diagnostic.is_error() { "error" } else { "warning" },
            code: diagnostic.code,
            message: diagnostic.message.clone(),
            file: location.map(|(file, _)| file.name.clone()),
            line: position.map(|position| position.line),
            column: position.map(|position| position.column),
            help: diagnostic.help.clone(),
        }
    }

    /// One row per diagnostic, with the JSON keys as columns.
    pub fn to_table(records: impl Iterator<Item = Self>) -> TextTable {
        let mut table = TextTable::default();
        let keys = ["severity", "code", "message", "file", "line", "column", "help"];
        table.add_columns(Align::Left, keys);
        for record in records {
            let [line, column] = [record.line, record.column].map(|n| n.map(|n| n.to_string()));
            let kind = [record.severity.into(), record.code.into(), record.message];
            let rest = [record.file, line, column, record.help].map(Option::unwrap_or_default);
            table.add_row(kind.into_iter().chain(rest));
        }
        table
    }
}

/// Renders the diagnostics, separated by blank lines.
pub fn diagnostics(diagnostics: &[Diagnostic], sources: &Sources, theme: Theme) -> String {
    let first = diagnostics.iter().take(MAX_RENDERED);
    let mut rendered: Vec<_> =
        first.map(|diagnostic| render_diagnostic(diagnostic, sources, theme)).collect();
    if diagnostics.len() > MAX_RENDERED {
        rendered
            .push(format!("… and {}\n", format_count(diagnostics.len() - MAX_RENDERED, "other")));
    }
    rendered.join("\n")
}

/// `2 mistakes and 1 warning`
pub fn count_summary(diagnostics: &[Diagnostic]) -> String {
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    match (errors, diagnostics.len() - errors) {
        (0, 0) => "no mistakes".into(),
        (_, 0) => format_count(errors, "mistake"),
        (0, warnings) => format_count(warnings, "warning"),
        (_, warnings) => {
            format!("{} and {}", format_count(errors, "mistake"), format_count(warnings, "warning"))
        }
    }
}

/// `None` unless there are several errors, when the first may have scrolled out of view.
#[cfg(feature = "cli")]
pub fn first_error_location(diagnostics: &[Diagnostic], sources: &Sources) -> Option<String> {
    let mut errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
    let (first, _) = errors.next().zip(errors.next())?;
    let DiagnosticRecord { file, line, column, .. } = DiagnosticRecord::new(first, sources);
    Some(format!("The first is at {}:{}:{}.", file?, line?, column?))
}

fn render_diagnostic(diagnostic: &Diagnostic, sources: &Sources, theme: Theme) -> String {
    let (kind, colour) = match diagnostic.is_error() {
        true => ("Error:", AnsiColor::Red),
        false => ("Warning:", AnsiColor::Yellow),
    };
    let code = format!("[{}]", diagnostic.code);
    let heading = wrap_message(
        &format!("{} {code}", sanitise_message(&diagnostic.message)),
        kind.len() + 1,
        theme,
    );
    let message = heading.strip_suffix(&code).unwrap_or(&heading);
    let mut text = format!(
        "{} {}{}\n",
        theme.paint(colour.on_default().bold(), kind),
        message.replace('\n', &format!("\n{} ", " ".repeat(kind.len()))),
        theme.paint(TextStyle::Dim.to_ansi(), &code),
    );
    if diagnostic.labels.is_empty() {
        let help = diagnostic.help.iter().map(|help| ("Help:", help));
        for (kind, remark) in help.chain(diagnostic.notes.iter().map(|note| ("Note:", note))) {
            let kind = theme.paint(AnsiColor::Cyan.on_default(), kind);
            let remark = wrap_message(&sanitise_message(remark), 2 + HELP_PREFIX_WIDTH, theme);
            text += &format!("  {kind} {}\n", remark.replace('\n', "\n        "));
        }
    } else {
        // ariadne's own first line is left out, as it puts the code before the message.
        let output = render_snippets(diagnostic, sources, theme);
        let lines = output.lines().skip(1).map(str::trim_end);
        text.extend(lines.map(|line| wrap_label_message(line, &diagnostic.labels, theme) + "\n"));
    }
    text
}

fn sanitise_message(message: &str) -> String {
    sanitise_lines(&truncate_middle(message, MAX_MESSAGE_WIDTH))
}

fn label_message(label: &Label) -> String {
    sanitise_message(&label.message).replace('\n', " ")
}

/// Wraps each line of a message that starts at column `indent`.
fn wrap_message(text: &str, indent: usize, theme: Theme) -> String {
    text.split('\n').flat_map(|line| wrap(line, indent, theme)).collect::<Vec<_>>().join("\n")
}

/// Wraps the label message that ends a rendered line, if any: only now is its column known.
fn wrap_label_message(line: &str, labels: &[Label], theme: Theme) -> String {
    let before_message = |label: &Label| line.strip_suffix(&label_message(label));
    let arrows = labels.iter().filter_map(before_message).filter(|arrow| arrow.contains('─'));
    let Some(arrow) = arrows.min_by_key(|arrow| arrow.len()) else { return line.into() };
    let plain = strip_ansi(arrow);
    let margin: String = plain.chars().map(|x| if x == '│' { x } else { ' ' }).collect();
    let margin = format!("\n{}", theme.paint(TextStyle::Dim.to_ansi(), &margin));
    format!("{arrow}{}", wrap(&line[arrow.len()..], display_width(&plain), theme).join(&margin))
}

fn render_snippets(diagnostic: &Diagnostic, sources: &Sources, theme: Theme) -> String {
    let mut files: Vec<FileId> = Vec::new();
    for label in &diagnostic.labels {
        files.extend(Some(label.span.file).filter(|file| !files.contains(file)));
    }
    let labels_in = |file| diagnostic.labels.iter().filter(move |label| label.span.file == file);
    let margin = margin_width(&diagnostic.labels, sources);
    let max_width = theme.width.unwrap_or(usize::MAX).saturating_sub(margin);
    let excerpt =
        |&file: &FileId| Excerpt::new(sources.file(file), labels_in(file).collect(), max_width);
    let excerpts: Vec<_> = files.iter().map(excerpt).collect();

    let location = (excerpts[0].placeholder_name.clone(), excerpts[0].range(&diagnostic.labels[0]));
    // A label's connector is lost if it attaches to a zero-width combining mark.
    let has_combining_marks = excerpts.iter().any(|e| e.text.chars().any(|c| c.width() == Some(0)));
    let attach = if has_combining_marks { LabelAttach::Start } else { LabelAttach::Middle };
    let config = Config::new().with_color(theme.colour).with_label_attach(attach);
    let mut report = Report::build(ReportKind::Error, location).with_config(config);
    let in_order = excerpts.iter().flat_map(|e| e.labels.iter().map(move |&label| (e, label)));
    for (order, (excerpt, label)) in (0..).zip(in_order) {
        let colour = match std::ptr::eq(label, &diagnostic.labels[0]) {
            true if diagnostic.is_error() => Color::Red,
            true => Color::Yellow,
            false => Color::Cyan,
        };
        let ariadne_label =
            ariadne::Label::new((excerpt.placeholder_name.clone(), excerpt.range(label)));
        let message = label_message(label);
        report.add_label(ariadne_label.with_message(message).with_color(colour).with_order(order));
    }
    let remark =
        |text: &str| wrap_message(&sanitise_message(text), margin + HELP_PREFIX_WIDTH, theme);
    report.with_helps(diagnostic.help.as_deref().map(remark));
    if !diagnostic.notes.is_empty() {
        report.add_note(remark(&diagnostic.notes.join("\n")));
    }

    let texts = excerpts
        .iter()
        .map(|excerpt| (excerpt.placeholder_name.clone(), Source::from(&excerpt.text)));
    let cache = FnCache::new(|_: &String| Err::<&String, _>(())).with_sources(texts.collect());
    let mut output = Vec::new();
    // Writing to memory cannot fail.
    let _ = report.finish().write(cache, &mut output);
    let locations = excerpts.iter().enumerate().map(|(position, excerpt)| {
        excerpt.location(if position == 0 { &diagnostic.labels[0] } else { excerpt.labels[0] })
    });
    patch_locations(&String::from_utf8_lossy(&output), &excerpts, locations)
}

/// The columns that ariadne will draw before each source line.
fn margin_width(labels: &[Label], sources: &Sources) -> usize {
    let lines = labels.iter().map(|Label { span, .. }| {
        [span.start, span.end].map(|offset| sources.file(span.file).position(offset).line)
    });
    let last_line = lines.clone().flatten().max().unwrap_or(1);
    let is_multiline = lines.clone().any(|[first, last]| first < last);
    GUTTER_WIDTH
        + last_line.to_string().len()
        + if is_multiline { MULTILINE_ARROW_WIDTH } else { 0 }
}

/// Writes the real `file:line:column` in each snippet's header; ariadne's refers to the excerpt.
fn patch_locations(
    output: &str,
    excerpts: &[Excerpt],
    locations: impl Iterator<Item = String>,
) -> String {
    let mut output = output.to_owned();
    let mut searched = 0;
    for (excerpt, location) in excerpts.iter().zip(locations) {
        let Some(found) = output[searched..].find(&format!(" {}:", excerpt.placeholder_name))
        else {
            continue;
        };
        let (start, name_end) =
            (searched + found + 1, searched + found + 1 + excerpt.placeholder_name.len());
        let end = output[name_end..].find(' ').map_or(name_end, |length| name_end + length);
        output.replace_range(start..end, &location);
        searched = start + location.len();
    }
    output
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Span;

    #[test]
    fn a_drawing_fits_the_terminal_and_loses_no_word() {
        let line =
            format!("{} + first + {} + second + 1", ["alpha"; 8].join(" + "), "b".repeat(50));
        let (mut sources, sentence) = (Sources::default(), ["word"; 30].join(" "));
        let file = sources.add("rules.wgr", &line);
        let at =
            |word: &str| line.find(word).map(|at| Span::new(file, at, at + word.len())).unwrap();
        let bare = Diagnostic::error("syntax", &sentence).help(&sentence).note(&sentence);
        let labelled = bare.clone().label(at("first"), &sentence).label(at("second"), &sentence);
        for (columns, colour) in [(80, false), (80, true), (60, false), (120, false)] {
            let theme = Theme { colour, width: Some(columns) };
            let rendered = diagnostics(&[bare.clone(), labelled.clone()], &sources, theme);
            let rendered = strip_ansi(&rendered);
            assert!(rendered.lines().all(|line| display_width(line) <= columns), "{rendered}");
            assert_eq!(rendered.matches("word").count(), 8 * 30, "{rendered}");
            assert!(rendered.contains("first") && rendered.contains("second"), "{rendered}");
        }
        let all = [Diagnostic::warning("unused-name", ""), labelled.clone(), labelled];
        assert_eq!(count_summary(&all), "2 mistakes and 1 warning");
        #[cfg(feature = "cli")]
        assert_eq!(
            first_error_location(&all, &sources).unwrap(),
            "The first is at rules.wgr:1:65."
        );
    }
}
