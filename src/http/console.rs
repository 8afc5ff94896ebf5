//! The console: a page at `/`, and the few things that it needs besides the tools, which it calls as any client does.

use std::sync::Arc;

use axum::extract::State;
use axum::http::header::{self, HeaderName};
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::from_fn;
use axum::routing::{get, put};
use axum::{Extension, Json, Router};
use serde::{Deserialize, Serialize};

use super::App;
use super::guard::refuse_agents;
use super::refusal::Refusal;
use crate::client::configs::{CLIENTS, Client, ClientConfig};
use crate::error::Because;
use crate::state::{audit, pause};
use crate::tools::Caller;

const CALLS_SHOWN: usize = 100;
/// A log-in ends after hours, so it is never shown a token that lasts.
const TOKEN_PLACEHOLDER: &str = "YOUR_TOKEN";

const SCRIPT: &str = "text/javascript; charset=utf-8";
const FILES: [(&str, &str, &str); 8] = [
    ("/", "text/html; charset=utf-8", include_str!("console/index.html")),
    ("/console/style.css", "text/css; charset=utf-8", include_str!("console/style.css")),
    ("/console/icon.svg", "image/svg+xml", include_str!("console/icon.svg")),
    ("/console/main.js", SCRIPT, include_str!("console/main.js")),
    ("/console/daemon.js", SCRIPT, include_str!("console/daemon.js")),
    ("/console/dom.js", SCRIPT, include_str!("console/dom.js")),
    ("/console/screen.js", SCRIPT, include_str!("console/screen.js")),
    ("/console/panels.js", SCRIPT, include_str!("console/panels.js")),
];

/// Trusted Types make the browser refuse any string that is assigned as markup, so screen text can only be text.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";
const HEADERS: [(HeaderName, &str); 3] = [
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::CACHE_CONTROL, "no-store"),
];

/// Served without a token.
pub fn page() -> Router<Arc<App>> {
    FILES.into_iter().fold(Router::new(), |router, (path, kind, text)| {
        router.route(path, get(move || async move { (HEADERS, [(header::CONTENT_TYPE, kind)], text) }))
    })
}

pub fn api() -> Router<Arc<App>> {
    Router::new()
        .route("/console/activity", get(activity))
        .route("/console/pause", put(set_pause))
        .route("/console/clients", get(clients))
        .route_layer(from_fn(refuse_agents))
}

#[derive(Serialize)]
struct Activity {
    paused: bool,
    calls: Vec<audit::Record>,
}

async fn activity(State(app): State<Arc<App>>) -> Result<Json<Activity>, Refusal> {
    let read = move || {
        let home = &app.gate.phone.home;
        Activity { paused: pause::is_on(home), calls: audit::newest(home, CALLS_SHOWN) }
    };
    Ok(Json(tokio::task::spawn_blocking(read).await.because("Cannot read the audit log")?))
}

#[derive(Serialize, Deserialize)]
struct Pause {
    paused: bool,
}

async fn set_pause(
    State(app): State<Arc<App>>,
    Extension(caller): Extension<Arc<Caller>>,
    Json(Pause { paused }): Json<Pause>,
) -> Result<Json<Pause>, Refusal> {
    // A program can hold any other role, and programs are what Pause stops.
    if !paused && !caller.is_console() {
        return Err(Refusal::new(StatusCode::FORBIDDEN, "Only the owner, logged in at the console, may lift Pause."));
    }
    pause::set(&app.gate.phone.home, paused)?;
    if !paused {
        app.gate.phone.driver.end_owners_turn();
    }
    tracing::info!(paused, "Pause was switched");
    Ok(Json(Pause { paused }))
}

#[derive(Serialize)]
struct Clients {
    relay: Vec<ClientConfig>,
    http: Vec<ClientConfig>,
}

/// For the machine that the browser runs on, which reaches the daemon at the address in `Host`.
async fn clients(State(app): State<Arc<App>>, headers: HeaderMap) -> Json<Clients> {
    let options = &app.gate.phone.options;
    let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    let origin = format!("{}://{host}", if options.tls || options.tls_cert.is_some() { "https" } else { "http" });
    let is_forwarded = ["127.", "localhost", "[::1]"].iter().any(|start| host.starts_with(start));
    let target = if is_forwarded { Vec::new() } else { vec!["--url".into(), origin.clone()] };
    // Claude Desktop starts its servers without the user's PATH.
    let relay = CLIENTS.map(|client| match client {
        Client::ClaudeDesktop => {
            client.relay_config("/FULL/PATH/TO/android-mcpd", &target, is_forwarded.then_some("/FULL/PATH/TO/adb"))
        }
        _ => client.relay_config("android-mcpd", &target, None),
    });
    let http = CLIENTS.iter().filter_map(|client| client.http_config(&format!("{origin}/mcp"), TOKEN_PLACEHOLDER));
    Json(Clients { relay: relay.into(), http: http.collect() })
}
