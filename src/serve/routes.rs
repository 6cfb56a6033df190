//! The router.

use std::sync::Arc;

use axum::extract::rejection::JsonRejection;
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::{StatusCode, header};
use axum::middleware::from_fn_with_state;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::json;

use super::pools::WorkerPools;
use super::{ServedRoot, guard};
use crate::source::Diagnostic;
use crate::source::limits::Limit;
use crate::workbench::{HANDLERS, Handler, RequestContext, RequestParams, WorkbenchError, assets};

/// The prefix of every route but the page itself.
pub const INTERNAL_PREFIX: &str = "/internal";

const REQUEST: Limit = Limit { max: 1_000_000, unit: "bytes in a request to the workbench" };

struct AppState {
    root: ServedRoot,
    pools: WorkerPools,
}

pub fn router(root: ServedRoot, port: u16) -> Router {
    let internal = Router::new().route("/page/{*name}", get(asset)).route("/files", get(files));
    let internal = HANDLERS.into_iter().fold(internal, |routes, (path, handler)| {
        routes.route(path, post(move |state, params| handle(state, params, handler)))
    });
    Router::new()
        .route("/", get(async || Html(assets::INDEX_HTML)))
        .nest(INTERNAL_PREFIX, internal)
        .fallback(async || not_found())
        .layer(DefaultBodyLimit::max(REQUEST.max))
        .layer(from_fn_with_state(port, guard::guard))
        .with_state(Arc::new(AppState { root, pools: WorkerPools::new() }))
}

async fn asset(Path(name): Path<String>) -> Response {
    let send = |(kind, text)| ([(header::CONTENT_TYPE, kind)], text).into_response();
    assets::find(&name).map_or_else(not_found, send)
}

fn not_found() -> Response {
    (StatusCode::NOT_FOUND, "There is no such page. The workbench is at /\n").into_response()
}

/// Bypasses the worker pools, so that the page's liveness poll works while they are busy.
async fn files(State(state): State<Arc<AppState>>) -> Response {
    match tokio::task::spawn_blocking(move || state.root.listing()).await {
        Ok(files) => Json(files).into_response(),
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}

async fn handle(
    State(state): State<Arc<AppState>>,
    params: Result<Json<RequestParams>, JsonRejection>,
    handler: Handler,
) -> Response {
    let params = match params {
        Ok(Json(params)) => params,
        Err(rejection) => return reject(rejection.status()),
    };
    let shared = Arc::clone(&state);
    let work = state.pools.run(move |attempt| {
        handler(&RequestContext::new(&shared.root, &shared.root.folder_as_given, &params, attempt))
    });
    let reply = work.await.map_or_else(WorkbenchError::into_json, |x| json!({ "answer": x }));
    Json(reply).into_response()
}

fn reject(status: StatusCode) -> Response {
    let error = WorkbenchError::from(match status {
        StatusCode::PAYLOAD_TOO_LARGE => {
            REQUEST.exceeded().help("Save so long a house rule in a file, and open that instead.")
        }
        _ => Diagnostic::error("bad-request", "the workbench cannot read this request")
            .help("Load the page again."),
    });
    (status, Json(error.into_json())).into_response()
}
