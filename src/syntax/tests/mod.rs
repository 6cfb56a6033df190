//! Tests of the AST. The wording of diagnostics is tested through the façade.

mod decisions;
mod expressions;
mod items;
mod layout;
mod outline;
mod recovery;

use super::parse;
use super::tree::File;
use crate::source::FileId;

/// The AST of a text that has no diagnostics.
#[track_caller]
fn tree(text: &str) -> File {
    let (tree, diagnostics) = parse(FileId::default(), text);
    assert!(diagnostics.is_empty(), "{text}\n{diagnostics:#?}");
    tree
}

/// Checks each script's outline.
#[track_caller]
fn assert_scripts(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(outline::join(&tree(text).script, outline::expr, "; "), *expected, "{text}");
    }
}

/// The line and code of each diagnostic.
fn diagnostics(text: &str) -> Vec<(usize, &'static str)> {
    let line = |offset: u32| text[..offset as usize].matches('\n').count() + 1;
    let (_, diagnostics) = parse(FileId::default(), text);
    diagnostics.iter().map(|error| (line(error.labels[0].span.start), error.code)).collect()
}
