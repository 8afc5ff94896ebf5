//! `notifications/cancelled`, by which clients before revision 2026-07-28 cancel. Without sessions rmcp ignores it.

use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use axum::http::HeaderValue;
use rmcp::model::RequestId;
use tokio_util::sync::CancellationToken;

/// What tells clients apart. Each numbers its requests from 0 or 1, and several may share a token.
#[derive(Clone, PartialEq)]
pub struct Sender {
    pub token_name: String,
    pub address: IpAddr,
    /// The `Mcp-Session-Id` that `initialize` gave it. Nothing is stored under one, so it outlasts a restart.
    pub session: Option<HeaderValue>,
}

/// A request can be cancelled for as long as this lives.
pub struct Running {
    sender: Sender,
    id: RequestId,
    pub cancelled: CancellationToken,
}

#[derive(Default)]
pub struct Requests(Mutex<Vec<Weak<Running>>>);

impl Requests {
    pub fn register(&self, sender: &Sender, id: RequestId) -> Arc<Running> {
        let running = Arc::new(Running { sender: sender.clone(), id, cancelled: CancellationToken::new() });
        self.live().push(Arc::downgrade(&running));
        running
    }

    /// If several requests match, they come from clients that cannot be told apart, and none is cancelled.
    pub fn cancel(&self, sender: &Sender, id: &RequestId) {
        let is_meant = |running: &Arc<Running>| running.sender == *sender && running.id == *id;
        let meant: Vec<_> = self.live().iter().filter_map(Weak::upgrade).filter(is_meant).collect();
        if let [running] = &meant[..] {
            running.cancelled.cancel();
        }
    }

    fn live(&self) -> MutexGuard<'_, Vec<Weak<Running>>> {
        let mut requests = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        requests.retain(|running| running.strong_count() > 0);
        requests
    }
}
