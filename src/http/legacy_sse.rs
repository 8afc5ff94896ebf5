//! The HTTP+SSE transport of MCP 2024-11-05: a stream from `GET /sse`, and messages posted to `/messages/`.

use std::collections::HashMap;
use std::future::ready;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::body::Body;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::routing::get;
use axum::{Extension, Router};
use futures_channel::mpsc::{SendError, Sender, channel, unbounded};
use futures_util::{SinkExt, StreamExt, stream};
use rmcp::model::{ClientJsonRpcMessage, ClientNotification, RequestId, ServerJsonRpcMessage};
use serde::Deserialize;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::App;
use super::connections::{Peer, Unread};
use super::refusal::Refusal;
use super::streamable::batch;
use super::streamable::message::{self, LargePermit};
use crate::mcp::Server;
use crate::state::secrets::random_id;
use crate::tools::Caller;

const STREAMS_PER_TOKEN: usize = 128;
/// A client with this many requests unanswered is not reading its stream.
const UNANSWERED_LIMIT: usize = 32;

pub fn routes() -> Router<Arc<App>> {
    ["/sse", "/sse/", "/messages", "/messages/"].into_iter().fold(Router::new(), |router, path| {
        router.route(path, if path.starts_with("/sse") { get(open) } else { get(open).post(post) })
    })
}

#[derive(Default)]
pub struct Sessions(Mutex<HashMap<String, Session>>);

struct Session {
    caller: Arc<Caller>,
    inbound: Sender<ClientJsonRpcMessage>,
    unanswered: Vec<(RequestId, LargePermit)>,
    _ends_with_session: DropGuard,
}

impl Sessions {
    fn lock(&self) -> MutexGuard<'_, HashMap<String, Session>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Owned by the stream, so the session ends when its client goes.
struct Registration {
    sessions: Arc<Sessions>,
    id: String,
}

/// A message that waits for its place in the stream.
struct Outgoing {
    answered: Option<RequestId>,
    json: serde_json::Result<String>,
    _unread: Unread,
}

impl Outgoing {
    fn new(peer: &Peer, message: ServerJsonRpcMessage) -> Self {
        let json = serde_json::to_string(&message);
        let answered = match message {
            ServerJsonRpcMessage::Response(response) => Some(response.id),
            ServerJsonRpcMessage::Error(error) => error.id,
            _ => None,
        };
        Self { answered, _unread: Unread::new(peer, json.as_ref().map_or(0, String::len)), json }
    }
}

impl Registration {
    fn event(&self, outgoing: Outgoing) -> serde_json::Result<Event> {
        if let Some(session) = self.sessions.lock().get_mut(&self.id) {
            session.forget(outgoing.answered.as_ref());
        }
        Ok(Event::default().event("message").data(outgoing.json?))
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        self.sessions.lock().remove(&self.id);
    }
}

async fn open(
    State(app): State<Arc<App>>,
    Extension(caller): Extension<Arc<Caller>>,
    Extension(peer): Extension<Arc<Peer>>,
) -> Result<impl IntoResponse, Refusal> {
    let sessions = app.sse_sessions.clone();
    if sessions.lock().values().filter(|session| session.caller.grant.name == caller.grant.name).count()
        >= STREAMS_PER_TOKEN
    {
        return Err(Refusal::new(
            StatusCode::TOO_MANY_REQUESTS,
            "This token has too many streams open. Close some, or use /mcp.",
        ));
    }
    let (inbound, from_client) = channel(1);
    // Bounded by `Unread`, which could not count replies that were held back inside rmcp.
    let (queue, outbound) = unbounded();
    let to_client = queue.with(move |message| ready(Ok::<_, SendError>(Outgoing::new(&peer, message))));
    let (id, ended) = (random_id(), CancellationToken::new());
    let session = Session {
        caller: caller.clone(),
        inbound,
        unanswered: Vec::new(),
        _ends_with_session: ended.clone().drop_guard(),
    };
    sessions.lock().insert(id.clone(), session);

    let server = Server { gate: app.gate.clone(), caller };
    tokio::spawn(async move {
        if let Ok(running) = rmcp::service::serve_server_with_ct(server, (to_client, from_client), ended).await {
            let _ = running.waiting().await;
        }
    });
    // Relative, so that a forwarded port does not matter.
    let endpoint = Event::default().event("endpoint").data(format!("/messages/?session_id={id}"));
    let registration = Registration { sessions, id };
    let events = stream::iter([Ok(endpoint)]).chain(outbound.map(move |outgoing| registration.event(outgoing)));
    Ok(Sse::new(events).keep_alive(KeepAlive::default()))
}

#[derive(Deserialize)]
struct Address {
    session_id: String,
}

async fn post(
    State(app): State<Arc<App>>,
    Extension(caller): Extension<Arc<Caller>>,
    Query(Address { session_id }): Query<Address>,
    body: Body,
) -> Result<StatusCode, Refusal> {
    let (body, mut permit) = message::read(&app, body).await?;
    let messages: serde_json::Result<Vec<ClientJsonRpcMessage>> = match batch::is_batch(&body) {
        true => batch::split(&body)?.into_iter().map(serde_json::from_value).collect(),
        false => serde_json::from_slice(&body).map(|message| vec![message]),
    };
    let gone = || Refusal::new(StatusCode::NOT_FOUND, "That session has ended. Open /sse again.");
    for message in messages.map_err(Refusal::unparsed)? {
        let mut inbound = {
            let mut sessions = app.sse_sessions.lock();
            let session = sessions.get_mut(&session_id).filter(|session| session.caller == caller).ok_or_else(gone)?;
            session.admit(&message, permit.take())?;
            session.inbound.clone()
        };
        inbound.send(message).await.map_err(|_| gone())?;
    }
    Ok(StatusCode::ACCEPTED)
}

impl Session {
    fn admit(&mut self, message: &ClientJsonRpcMessage, permit: LargePermit) -> Result<(), Refusal> {
        match message {
            ClientJsonRpcMessage::Request(_) if self.unanswered.len() >= UNANSWERED_LIMIT => {
                return Err(Refusal::new(
                    StatusCode::TOO_MANY_REQUESTS,
                    "Too many requests are unanswered. Read the stream.",
                ));
            }
            ClientJsonRpcMessage::Request(request) => self.unanswered.push((request.id.clone(), permit)),
            // A cancelled request gets no answer.
            ClientJsonRpcMessage::Notification(notice) => {
                if let ClientNotification::CancelledNotification(cancelled) = &notice.notification {
                    self.forget(cancelled.params.request_id.as_ref());
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn forget(&mut self, id: Option<&RequestId>) {
        if let Some(place) = self.unanswered.iter().position(|(waiting, _)| Some(waiting) == id) {
            self.unanswered.swap_remove(place);
        }
    }
}
