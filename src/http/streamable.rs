//! `/mcp`: streamable HTTP, with no sessions, so that clients outlast a restart.

pub(super) mod message;

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::HeaderValue;
use axum::http::header::ACCEPT;
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use axum::{Extension, Router};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use super::App;
use super::refusal::Refusal;
use crate::client::REQUEST_LIMIT;
use crate::mcp::Server;
use crate::tools::Caller;

pub fn routes() -> Router<Arc<App>> {
    Router::new().route("/mcp", any(serve)).route("/mcp/", any(serve))
}

async fn serve(
    State(app): State<Arc<App>>,
    Extension(caller): Extension<Arc<Caller>>,
    request: Request,
) -> Result<Response, Refusal> {
    let (head, body) = request.into_parts();
    let (bytes, _room) = message::read(&app, body).await?;
    let mut request = Request::from_parts(head, Body::from(bytes));
    // rmcp insists on both types, and many clients name one or none.
    request.headers_mut().insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(REQUEST_LIMIT)
        // The guard has checked these, and admits the phone's LAN addresses.
        .disable_allowed_hosts()
        .disable_allowed_origins();
    let server = Server { gate: app.gate.clone(), caller };
    let service =
        StreamableHttpService::new(move || Ok(server.clone()), Arc::new(NeverSessionManager::default()), config);
    Ok(service.handle(request).await.into_response())
}
