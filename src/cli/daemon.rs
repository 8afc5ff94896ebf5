//! Starts the one daemon, or finds the one that runs.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use axum::Router;
use futures_util::future::BoxFuture;
use tokio::time::Instant;

use super::NOT_ANDROID;
use crate::client::{Connection, Dial, Link, local};
use crate::error::{Result, bail};
use crate::http::{self, App};
use crate::mcp::{CALL_LIMIT, Catalogue, Gate, Policy};
use crate::state::lock::{DaemonLock, Holder};
use crate::state::secrets::token_from_environment;
use crate::state::tokens::Tokens;
use crate::state::{Home, Options, Paths, Restrictions};
use crate::tools::Phone;

/// How long a daemon may take between getting the lock and opening its socket.
const START_WAIT: Duration = Duration::from_secs(5);
/// For a last reply to be written.
const REPLY_WAIT: Duration = Duration::from_millis(200);

/// The daemon that this process became, because none was running.
static HOSTED: OnceLock<(DaemonLock, Arc<App>)> = OnceLock::new();

/// Other processes relay to a hosted daemon, and its going must not cut their actions in half.
pub async fn finish_hosted_calls() {
    if let Some((_, app)) = HOSTED.get().filter(|(_, app)| !app.gate.calls.is_empty()) {
        app.gate.calls.close();
        let _ = tokio::time::timeout(CALL_LIMIT, app.gate.calls.wait()).await;
        tokio::time::sleep(REPLY_WAIT).await;
    }
}

pub fn app(options: &Options, home: &Home) -> Result<Arc<App>> {
    let gate = Gate::new(Phone::new(options.clone(), home.clone()))?;
    if !gate.phone.exec.paths.is_android() {
        bail!("{NOT_ANDROID}");
    }
    Ok(Arc::new(App::new(gate, Tokens::open(home)?)))
}

/// Serves this user's other processes until this one ends.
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

/// A link to the running daemon, with at most its rights. Whenever none runs, this process becomes it.
pub fn link(options: Options, home: Home) -> Result<Link> {
    Policy::new(&options, &Catalogue::default())?;
    let restrictions = Restrictions { files_root: options.files_root.clone(), ..options.restrictions() };
    Link::new(Arc::new(FindOrHost { options, home })).with_restrictions(&restrictions)
}

struct FindOrHost {
    options: Options,
    home: Home,
}

impl Dial for FindOrHost {
    fn dial(&self) -> BoxFuture<'_, Result<Connection>> {
        Box::pin(async {
            let deadline = Instant::now() + START_WAIT;
            while Instant::now() < deadline {
                if let Some(stream) = local::connect(&self.home).await {
                    return Ok(Connection { stream: Box::new(stream), host: "localhost".into(), token: None });
                }
                match DaemonLock::take(&self.home)? {
                    Some(mut lock) => {
                        let app = app(&self.options, &self.home)?;
                        open_local_socket(&self.home, &mut lock, Holder::default(), http::router(app.clone()))?;
                        let _ = HOSTED.set((lock, app));
                    }
                    None => tokio::time::sleep(Duration::from_millis(10)).await,
                }
            }
            bail!(
                "A daemon holds the lock in {} but does not answer. Stop it and try again.",
                self.home.folder().display()
            )
        })
    }

    fn is_remote(&self) -> bool {
        false
    }
}
