//! The tests of a game and of its house rules: listed, run a few at a time, and accepted.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::{Value, json};

use super::context::{RequestContext, module_name};
use super::reply::{HandlerReply, WorkbenchError};
use crate::api::{ModuleRef, Query, snapshot_path};
use crate::source::paths::to_portable;

/// Each file has its own tests, since a house rule leaves its game's behind.
pub fn list(context: &RequestContext) -> HandlerReply {
    let modules = match context.subject() {
        ModuleRef::Combined(parts) => parts,
        single => vec![single],
    };
    let files: Result<Vec<_>, _> =
        modules.iter().map(|module| list_file(context, module)).collect();
    Ok(json!(files?))
}

fn list_file(context: &RequestContext, module: &ModuleRef) -> HandlerReply {
    let listing = match context.api().list_tests(module).map_err(|error| context.to_error(error)) {
        Err(WorkbenchError::OverBudget) => return Err(WorkbenchError::OverBudget),
        Err(mistakes) => mistakes.into_json(),
        Ok(listing) => json!({ "answer": {
            "stamp": listing.fingerprint.to_string(),
            "tests": listing.tests,
            "obsolete": listing.obsolete,
            "mistakes": context.page_diagnostics(&listing.snapshot_errors),
        }}),
    };
    Ok(json!({
        "module": module_name(module),
        "snapshotFile": snapshot_path(module).as_deref().map(to_portable),
        "command": context.command_line("test", std::slice::from_ref(module), &Query::default()),
        "listing": listing,
    }))
}

pub fn run(context: &RequestContext) -> HandlerReply {
    #[derive(Deserialize)]
    struct Body {
        headings: BTreeSet<String>,
    }
    let outcomes = context.api().run_some_tests(&context.base, &context.body::<Body>()?.headings);
    let outcomes = outcomes.map_err(|error| context.to_error(error))?;
    Ok(Value::from_iter(outcomes.iter().map(|outcome| {
        let mut reply = json!(outcome);
        reply["failures"] = json!(context.page_diagnostics(&outcome.failures));
        reply
    })))
}

/// The `.snap` file's new text, for the page to keep; or null, if it would not change.
pub fn accept(context: &RequestContext) -> HandlerReply {
    #[derive(Deserialize)]
    struct Body {
        accepted: BTreeMap<String, Vec<String>>,
    }
    let update = context.api().accept_snapshots(&context.base, &context.body::<Body>()?.accepted);
    let update = update.map_err(|error| context.to_error(error))?;
    Ok(json!({ "text": update.map(|update| update.text.unwrap_or_default()) }))
}
