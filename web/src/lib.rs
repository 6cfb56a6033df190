//! The workbench's engine as WebAssembly, for the workers of the site that `web/build` makes.
//!
//! This is the counterpart of `src/serve/`, with no disk: a request brings all its own files.

#![cfg(target_family = "wasm")]

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use wasm_bindgen::prelude::wasm_bindgen;
use wgr::api::MemoryLoader;
use wgr::workbench::{self, Attempt, HandlerReply, WorkbenchError};

/// A worker hears nothing while it works, so the next keystroke may have to wait this long.
const QUICK_TIME: Duration = Duration::from_millis(400);

#[wasm_bindgen]
extern "C" {
    /// In milliseconds.
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;
}

/// Answers a request, with the JSON that `wgr serve` would send. A quick attempt may instead give
/// `{"overBudget": true}`, and the request should then be put again as a slow one.
#[wasm_bindgen]
pub fn answer(route: &str, body: &str, is_quick: bool) -> String {
    let (budget, time) =
        if is_quick { (Attempt::QUICK, QUICK_TIME) } else { (Attempt::SLOW, Attempt::TIMEOUT) };
    let deadline = now() + time.as_millis() as f64;
    let attempt = Attempt { budget, is_cancelled: Arc::new(move || now() > deadline) };
    let reply = match run(route, body, &attempt) {
        Ok(answer) => json!({ "answer": answer }),
        Err(WorkbenchError::OverBudget) if is_quick => json!({ "overBudget": true }),
        Err(error) => error.into_json(),
    };
    reply.to_string()
}

/// The reply to a request that panics. A panic spoils the instance, so ask for this beforehand.
#[wasm_bindgen]
pub fn fault() -> String {
    workbench::fault().into_json().to_string()
}

fn run(route: &str, body: &str, attempt: &Attempt) -> HandlerReply {
    let params = serde_json::from_str(body).map_err(|_| workbench::bad_request())?;
    workbench::answer(route, &params, &MemoryLoader::new(), None, attempt)
}
