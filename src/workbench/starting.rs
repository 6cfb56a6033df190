//! Handlers that write a designer's first lines: example house rules, and a rule from a script.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::json;

use super::context::RequestContext;
use super::reply::HandlerReply;
use crate::api::SelectOption;

#[derive(Deserialize)]
struct NewFile {
    path: PathBuf,
    /// What it holds so far.
    text: String,
}

/// Example amendments that use the game's own names, and check both alone and together.
pub fn examples(context: &RequestContext) -> HandlerReply {
    let NewFile { path, text } = context.body()?;
    let examples = context.api().example_amendments(&context.base, &path, &text);
    let examples = examples.map_err(|error| context.to_error(error))?;
    let choice = |(label, text): (&str, _)| SelectOption { label: label.into(), text };
    Ok(json!(examples.into_iter().map(choice).collect::<Vec<_>>()))
}

/// The file's text with its script made into a rule, or null if that would not check.
pub fn script_as_rule(context: &RequestContext) -> HandlerReply {
    let NewFile { path, text } = context.body()?;
    Ok(json!(context.api().script_as_rule(&path, &text)))
}
