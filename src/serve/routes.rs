//! The router.

use std::sync::Arc;

use axum::extract::rejection::JsonRejection;
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::{StatusCode, header};
use axum::middleware::from_fn_with_state;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::json;

use super::pools::WorkerPools;
use super::{ServedRoot, guard};
use crate::source::limits::Limit;
use crate::workbench::{RequestParams, WorkbenchError, answer, assets, bad_request};

/// The prefix of every route but the page itself.
pub const INTERNAL_PREFIX: &str = "/internal";

const REQUEST: Limit = Limit { max: 16_000_000, unit: "bytes in a request to the workbench" };

struct AppState {
    root: ServedRoot,
    pools: WorkerPools,
}

pub fn router(root: ServedRoot, port: u16) -> Router {
    let internal = Router::new()
        .route("/page/{*name}", get(asset))
        .route("/files", get(files))
        .route("/{route}", post(handle));
    Router::new()
        .route("/", get(async || asset(Path("index.html".into())).await))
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
    Path(route): Path<String>,
    params: Result<Json<RequestParams>, JsonRejection>,
) -> Response {
    let params = match params {
        Ok(Json(params)) => params,
        Err(rejection) => return reject(rejection.status()),
    };
    let shared = Arc::clone(&state);
    let work = state.pools.run(move |attempt| {
        answer(&route, &params, &shared.root, Some(&shared.root.folder_as_given), attempt)
    });
    let reply = work.await.map_or_else(WorkbenchError::into_json, |x| json!({ "answer": x }));
    Json(reply).into_response()
}

fn reject(status: StatusCode) -> Response {
    let help = "Delete a large file that is kept in the browser, and serve it from the folder.";
    let error = match status {
        StatusCode::PAYLOAD_TOO_LARGE => REQUEST.exceeded().help(help).into(),
        _ => bad_request(),
    };
    (status, Json(error.into_json())).into_response()
}
