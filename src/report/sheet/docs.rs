//! Sanitises doc comments, which are untrusted Markdown.
//!
//! Raw HTML is escaped, an image is replaced by its alt text, and only `http(s)` links are kept.

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Parser, Tag, TagEnd};

use super::markdown::escape_text;
use crate::report::text::sanitise_lines;
use crate::sheet::humanise;

pub fn doc_to_html(doc: &str) -> String {
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, sanitised_events(&sanitise_lines(doc)).into_iter());
    html
}

/// Re-serialises a doc comment as Markdown, sanitised in the same way as its HTML.
pub fn doc_to_markdown(doc: &str) -> String {
    let doc = sanitise_lines(doc);
    let (mut out, mut url) = (String::new(), String::new());
    let mut lists: Vec<Option<u64>> = Vec::new();
    let mut is_code = false;
    for event in pulldown_cmark::TextMergeStream::new(sanitised_events(&doc).into_iter()) {
        match event {
            Event::Text(content) if is_code => {
                out += &content.lines().map(code_span).collect::<Vec<_>>().join("  \n");
            }
            Event::Text(content) => out += &escape_text(&content),
            Event::Code(content) => out += &code_span(&content),
            Event::SoftBreak | Event::HardBreak => out.push(' '),
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => out.push('*'),
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => out += "**",
            Event::Start(Tag::Link { dest_url, .. }) => {
                url = percent_encode(&dest_url);
                out.push('[');
            }
            Event::End(TagEnd::Link) => out += &format!("]({url})"),
            Event::Start(Tag::List(first)) => lists.push(first),
            Event::Start(Tag::Item) => {
                let marker =
                    lists.last().copied().flatten().map_or("-".into(), |n| format!("{n}."));
                out += &format!("\n{}{marker} ", "    ".repeat(lists.len().saturating_sub(1)));
                lists.last_mut().into_iter().flatten().for_each(|number| *number += 1);
            }
            Event::Start(Tag::CodeBlock(_)) => is_code = true,
            Event::End(end @ (TagEnd::Paragraph | TagEnd::CodeBlock | TagEnd::List(_))) => {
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
    if line.contains(['`', '|']) || line.trim().is_empty() {
        escape_text(line)
    } else {
        format!("`{line}`")
    }
}

/// Encodes the characters of a URL that could end a link or a table cell.
fn percent_encode(url: &str) -> String {
    let encoded = url.chars().map(|c| match " ()<>|\\\"`\n".contains(c) {
        true => format!("%{:02X}", c as u32),
        false => c.into(),
    });
    encoded.collect()
}

fn sanitised_events(doc: &str) -> Vec<Event<'_>> {
    let (mut events, mut links_kept) = (Vec::new(), Vec::new());
    for event in Parser::new(doc) {
        match event {
            Event::Html(raw) | Event::InlineHtml(raw) => {
                events.push(Event::Text(raw.replace('\n', " ").into()));
            }
            Event::Code(name) if is_identifier_path(&name) => {
                let content = humanise(name.rsplit('.').next().unwrap_or_default());
                let (start, end) = (Event::Start(Tag::Emphasis), Event::End(TagEnd::Emphasis));
                events.extend([start, Event::Text(content.into()), end]);
            }
            Event::Start(Tag::Link { link_type, ref dest_url, .. }) => {
                let url = dest_url.to_ascii_lowercase();
                let is_web = url.starts_with("https://") || url.starts_with("http://");
                links_kept.push(is_web && link_type != LinkType::Email);
                events.extend((links_kept.last() == Some(&true)).then_some(event));
            }
            Event::End(TagEnd::Link) => {
                events.extend((links_kept.pop() == Some(true)).then_some(event));
            }
            Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => {}
            Event::Start(Tag::HtmlBlock) => events.push(Event::Start(Tag::Paragraph)),
            Event::End(TagEnd::HtmlBlock) => events.push(Event::End(TagEnd::Paragraph)),
            // Headings become bold paragraphs, so that they cannot outrank the page's own.
            Event::Start(Tag::Heading { .. }) => {
                events.extend([Tag::Paragraph, Tag::Strong].map(Event::Start));
            }
            Event::End(TagEnd::Heading(_)) => {
                events.extend([TagEnd::Strong, TagEnd::Paragraph].map(Event::End));
            }
            Event::Start(Tag::CodeBlock(_)) => {
                events.push(Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)));
            }
            _ => events.push(event),
        }
    }
    events
}

/// True for `light_horse` or `pools.hits`, but not for a file name.
fn is_identifier_path(code: &str) -> bool {
    let is_identifier = |part: &str| {
        part.starts_with(char::is_alphabetic)
            && part.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    code.split('.').all(is_identifier) && !code.ends_with(".wgr") && !code.ends_with(".csv")
}
