//! Middleware against cross-site requests and DNS rebinding.
//!
//! Any page open in the browser can send requests to localhost. A cross-site request is detected
//! by `Origin` and `Sec-Fetch-Site`, and a foreign name that resolves to 127.0.0.1 by `Host`.

use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::routes::INTERNAL_PREFIX;

const LOCAL_HOSTS: [&str; 2] = ["127.0.0.1", "localhost"];

const CSP: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

const SECURITY_HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", CSP),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
];

pub async fn guard(State(port): State<u16>, request: Request, next: Next) -> Response {
    let refusal = format!("The workbench answers only its own page, http://127.0.0.1:{port}/\n");
    let mut response = match is_allowed(&request, port) {
        true => next.run(request).await,
        false => (StatusCode::FORBIDDEN, refusal).into_response(),
    };
    for (name, value) in SECURITY_HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

fn is_allowed(request: &Request, port: u16) -> bool {
    let values =
        |name| request.headers().get_all(name).iter().map(|x| x.to_str().unwrap_or_default());
    let [host] = values("host").collect::<Vec<_>>()[..] else { return false };
    let (name, named_port) = host.rsplit_once(':').unwrap_or((host, "80"));
    let is_own_host = LOCAL_HOSTS.iter().any(|own| own.eq_ignore_ascii_case(name))
        && named_port == port.to_string();
    // Another site may link to the page, but not to an internal route.
    let is_internal = request.uri().path().starts_with(INTERNAL_PREFIX);
    is_own_host
        && request.uri().authority().is_none_or(|authority| authority == host)
        && values("origin").all(|origin| origin.eq_ignore_ascii_case(&format!("http://{host}")))
        && values("sec-fetch-site")
            .all(|site| !is_internal || matches!(site, "same-origin" | "none"))
}
