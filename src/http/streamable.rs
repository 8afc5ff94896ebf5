//! `/mcp`: streamable HTTP, with no session state, so that clients outlast a restart.

pub(super) mod batch;
pub(super) mod cancel;
pub(super) mod message;

use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::HeaderValue;
use axum::http::header::{ACCEPT, CONTENT_LENGTH, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use axum::{Extension, Router};
use cancel::{Running, Sender};
use http_body_util::BodyExt;
use rmcp::model::RequestId;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde::Deserialize;

use super::App;
use super::connections::Peer;
use super::refusal::Refusal;
use crate::client::REQUEST_LIMIT;
use crate::mcp::Server;
use crate::state::secrets::random_id;
use crate::tools::Caller;

const SESSION_HEADER: &str = "mcp-session-id";

pub fn routes() -> Router<Arc<App>> {
    Router::new().route("/mcp", any(serve)).route("/mcp/", any(serve))
}

async fn serve(
    State(app): State<Arc<App>>,
    Extension(caller): Extension<Arc<Caller>>,
    Extension(peer): Extension<Arc<Peer>>,
    request: Request,
) -> Result<Response, Refusal> {
    let (mut head, body) = request.into_parts();
    let (bytes, _permit) = message::read(&app, body).await?;
    // rmcp insists on both types, and many clients name one or none.
    head.headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
    head.headers.remove(CONTENT_LENGTH);
    let session = head.headers.get(SESSION_HEADER).cloned();
    let sender = Sender { token_name: caller.grant.name.clone(), address: peer.address, session };
    let post = Post { app, caller, sender, head };
    if batch::is_batch(&bytes) {
        return batch::answer(&post, &bytes).await;
    }
    let envelope = Envelope::of(&bytes);
    // A cancelled request is not answered, so its response is a stream with no event.
    let Some(mut response) = post.dispatch(bytes.into(), post.admit(&envelope)).await else {
        return Ok([(CONTENT_TYPE, "text/event-stream")].into_response());
    };
    if envelope.method == "initialize" && response.status().is_success() {
        response.headers_mut().insert(SESSION_HEADER, random_id().parse().expect("an id is plain text"));
    }
    Ok(response)
}

/// The parts of a message that cancelling needs.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Envelope {
    id: Option<RequestId>,
    method: String,
    params: Option<Cancelled>,
}

#[derive(Deserialize)]
struct Cancelled {
    #[serde(rename = "requestId")]
    request_id: Option<RequestId>,
}

impl Envelope {
    /// Empty for a malformed message, which rmcp then refuses.
    fn of(message: &[u8]) -> Self {
        serde_json::from_slice(message).unwrap_or_default()
    }
}

/// One HTTP request, without its body.
struct Post {
    app: Arc<App>,
    caller: Arc<Caller>,
    sender: Sender,
    head: Parts,
}

impl Post {
    /// Makes a request cancellable, or carries out a cancellation.
    fn admit(&self, envelope: &Envelope) -> Option<Arc<Running>> {
        let named = envelope.params.as_ref().and_then(|params| params.request_id.as_ref());
        if let Some(id) = named.filter(|_| envelope.method == "notifications/cancelled") {
            self.app.requests.cancel(&self.sender, id);
        }
        envelope.id.clone().map(|id| self.app.requests.register(&self.sender, id))
    }

    /// Has rmcp answer one message. `None` if it is cancelled first: rmcp stops a call whose response is dropped.
    async fn dispatch(&self, message: Bytes, running: Option<Arc<Running>>) -> Option<Response> {
        let cancelled = running.as_ref().map(|running| running.cancelled.clone()).unwrap_or_default();
        let config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .with_max_request_body_bytes(REQUEST_LIMIT)
            .with_cancellation_token(cancelled.clone())
            // The guard has checked these, and admits the phone's LAN addresses.
            .disable_allowed_hosts()
            .disable_allowed_origins();
        let server = Server { gate: self.app.gate.clone(), caller: self.caller.clone() };
        let service =
            StreamableHttpService::new(move || Ok(server.clone()), Arc::new(NeverSessionManager::default()), config);
        let response = tokio::select! {
            biased;
            () = cancelled.cancelled() => return None,
            response = service.handle(Request::from_parts(self.head.clone(), Body::from(message))) => response,
        };
        // A call that reports progress runs on while its response streams, so the body owns the registration.
        let keep_registered = move |error| {
            let _running = &running;
            error
        };
        Some(response.map(|body| body.map_err(keep_registered)).into_response())
    }
}
