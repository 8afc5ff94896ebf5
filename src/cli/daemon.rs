//! Starts the one daemon, or finds the one that runs.

mod find;
mod host;

use std::sync::Arc;

use axum::Router;
pub use find::{as_agent, link};
pub use host::{displace_host, hosting};
use tokio::signal::unix::{SignalKind, signal};

use super::NOT_ANDROID;
use crate::android::screenrecord;
use crate::client::local;
use crate::error::{Because, Result, bail};
use crate::http::{self, App};
use crate::mcp::Gate;
use crate::state::lock::{DaemonLock, Holder};
use crate::state::secrets::token_from_environment;
use crate::state::tokens::Tokens;
use crate::state::{Home, Paths};

pub fn app(gate: Arc<Gate>) -> Result<Arc<App>> {
    if !gate.phone.exec.paths.is_android() {
        bail!("{NOT_ANDROID}");
    }
    let tokens = Tokens::open(&gate.phone.home)?;
    screenrecord::remove_leftovers(&gate.phone.exec, &gate.phone.home);
    Ok(Arc::new(App::new(gate, tokens)))
}

/// Serves this user's other processes until the runtime ends.
pub fn open_local_socket(home: &Home, lock: &mut DaemonLock, about: Holder, router: Router) -> Result<()> {
    let (listener, socket) = local::listen(home)?;
    let has_given_token = token_from_environment()?.is_some();
    lock.announce(&Holder { pid: std::process::id(), socket, has_given_token, ..about })?;
    tokio::spawn(http::serve_local(listener, router));
    Ok(())
}

/// Whether this is the phone, rather than a laptop.
pub async fn is_here(home: &Home) -> bool {
    Paths::from_environment(None).is_android() || local::connect(home).await.is_some()
}

/// Listens from now on. The future ends at SIGTERM or SIGINT.
pub fn stop_signal() -> Result<impl Future<Output = ()>> {
    let listen_for = |kind| signal(kind).because("Cannot listen for signals");
    let (mut terminate, mut interrupt) = (listen_for(SignalKind::terminate())?, listen_for(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}
