//! Sanitises doc comments, which are untrusted Markdown.
//!
//! Raw HTML is escaped, an image is replaced by its alt text, and only `http(s)` links are kept,
//! and on a sheet's web page those to its own entries.

use pulldown_cmark::Event::{Code, End, Start, Text};
use pulldown_cmark::{CodeBlockKind, Event, LinkType, Parser, Tag, TagEnd};

use super::markdown::escape_text;
use crate::report::text::sanitise_lines;
use crate::sheet::{ANCHOR_PREFIX, humanise};

pub fn doc_to_html(doc: &str) -> String {
    to_html(sheet_events(&sanitise_lines(doc), false))
}

/// As [`doc_to_html`], with its links to the sheet's entries.
pub(super) fn doc_to_sheet_html(doc: &str) -> String {
    to_html(sheet_events(&sanitise_lines(doc), true))
}

/// As [`doc_to_html`], but names stay as they are typed in rules.
pub fn doc_to_editor_html(doc: &str) -> String {
    to_html(sanitised_events(&sanitise_lines(doc), false).into_iter())
}

fn to_html<'a>(events: impl Iterator<Item = Event<'a>>) -> String {
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}

/// Re-serialises a doc comment as Markdown, sanitised in the same way as its HTML.
pub fn doc_to_markdown(doc: &str) -> String {
    to_markdown(sheet_events(&sanitise_lines(doc), false))
}

/// As [`doc_to_markdown`], but names stay as they are typed in rules.
#[cfg(feature = "cli")]
pub fn doc_to_editor_markdown(doc: &str) -> String {
    to_markdown(sanitised_events(&sanitise_lines(doc), false).into_iter())
}

/// A doc comment's words without their markup.
#[cfg(feature = "cli")]
pub fn doc_to_plain_text(doc: &str) -> String {
    let mut out = String::new();
    for event in sanitised_events(&sanitise_lines(doc), false) {
        match event {
            Text(content) | Code(content) => out += &content,
            Event::SoftBreak | Event::HardBreak => out.push(' '),
            Start(Tag::Item) => out = format!("{}\n- ", out.trim_end()),
            End(TagEnd::Paragraph | TagEnd::CodeBlock | TagEnd::List(_)) => out += "\n\n",
            _ => {}
        }
    }
    out.trim().into()
}

fn to_markdown<'a>(events: impl Iterator<Item = Event<'a>>) -> String {
    let (mut out, mut url) = (String::new(), String::new());
    let mut lists: Vec<Option<u64>> = Vec::new();
    let mut is_code = false;
    for event in pulldown_cmark::TextMergeStream::new(events) {
        match event {
            Text(content) if is_code => {
                out += &content.lines().map(code_span).collect::<Vec<_>>().join("  \n");
            }
            Text(content) => out += &escape_text(&content),
            Code(content) => out += &code_span(&content),
            Event::SoftBreak | Event::HardBreak => out.push(' '),
            Start(Tag::Emphasis) | End(TagEnd::Emphasis) => out.push('*'),
            Start(Tag::Strong) | End(TagEnd::Strong) => out += "**",
            Start(Tag::Link { dest_url, .. }) => {
                url = dest_url.chars().map(encode_link_char).collect();
                out.push('[');
            }
            End(TagEnd::Link) => out += &format!("]({url})"),
            Start(Tag::List(first)) => lists.push(first),
            Start(Tag::Item) => {
                let marker =
                    lists.last().copied().flatten().map_or("-".into(), |n| format!("{n}."));
                out += &format!("\n{}{marker} ", "    ".repeat(lists.len().saturating_sub(1)));
                lists.last_mut().into_iter().flatten().for_each(|number| *number += 1);
            }
            Start(Tag::CodeBlock(_)) => is_code = true,
            End(end @ (TagEnd::Paragraph | TagEnd::CodeBlock | TagEnd::List(_))) => {
                lists.truncate(lists.len() - usize::from(matches!(end, TagEnd::List(_))));
                is_code = false;
                out += if lists.is_empty() { "\n\n" } else { " " };
            }
            _ => {}
        }
    }
    out.replace("\n\n\n", "\n\n").trim().into()
}

fn code_span(line: &str) -> String {
    let is_unquotable = line.contains(['`', '|']) || line.trim().is_empty();
    if is_unquotable { escape_text(line) } else { format!("`{line}`") }
}

/// Percent-encodes a character that could end a link or a table cell. The rest stay readable.
fn encode_link_char(c: char) -> String {
    if " ()<>|\\\"`\n".contains(c) { format!("%{:02X}", c as u32) } else { c.into() }
}

/// The sanitised events, with each name from the rules put into words.
fn sheet_events(doc: &str, has_entries: bool) -> impl Iterator<Item = Event<'_>> {
    sanitised_events(doc, has_entries).into_iter().flat_map(|event| match event {
        Code(name) if is_identifier_path(&name) => {
            let content = humanise(name.rsplit('.').next().unwrap_or_default());
            vec![Start(Tag::Emphasis), Text(content.into()), End(TagEnd::Emphasis)]
        }
        _ => vec![event],
    })
}

fn sanitised_events(doc: &str, has_entries: bool) -> Vec<Event<'_>> {
    let (mut events, mut links_kept) = (Vec::new(), Vec::new());
    for event in Parser::new(doc) {
        match event {
            Event::Html(raw) | Event::InlineHtml(raw) => {
                events.push(Text(raw.replace('\n', " ").into()))
            }
            Start(Tag::Link { link_type, ref dest_url, .. }) => {
                let url = dest_url.to_ascii_lowercase();
                let is_web = url.starts_with("https://") || url.starts_with("http://");
                let is_entry = url.strip_prefix('#').is_some_and(|x| x.starts_with(ANCHOR_PREFIX));
                links_kept
                    .push((is_web && link_type != LinkType::Email) || (is_entry && has_entries));
                events.extend((links_kept.last() == Some(&true)).then_some(event));
            }
            End(TagEnd::Link) => events.extend((links_kept.pop() == Some(true)).then_some(event)),
            Start(Tag::Image { .. }) | End(TagEnd::Image) => {}
            Start(Tag::HtmlBlock) => events.push(Start(Tag::Paragraph)),
            End(TagEnd::HtmlBlock) => events.push(End(TagEnd::Paragraph)),
            // Headings become bold paragraphs, so that they cannot outrank the page's own.
            Start(Tag::Heading { .. }) => events.extend([Tag::Paragraph, Tag::Strong].map(Start)),
            End(TagEnd::Heading(_)) => events.extend([TagEnd::Strong, TagEnd::Paragraph].map(End)),
            Start(Tag::CodeBlock(_)) => events.push(Start(Tag::CodeBlock(CodeBlockKind::Indented))),
            _ => events.push(event),
        }
    }
    events
}

/// True for `light_horse` or `pools.hits`, but not for a file name.
fn is_identifier_path(code: &str) -> bool {
    let is_word_char = |c: char| c.is_alphanumeric() || c == '_';
    let is_identifier = |s: &str| s.starts_with(char::is_alphabetic) && s.chars().all(is_word_char);
    code.split('.').all(is_identifier) && !code.ends_with(".wgr") && !code.ends_with(".csv")
}
