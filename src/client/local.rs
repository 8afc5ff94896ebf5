//! The Unix socket between the daemon and its user's other processes. Each side asks the kernel who the other is.

use tokio::net::{UnixListener, UnixStream};

use crate::error::{Because, Result};
use crate::state::{Home, lock};

/// Gives the listener and its name. Only the holder of the daemon's lock may call this.
pub fn listen(home: &Home) -> Result<(UnixListener, String)> {
    let name = if cfg!(any(target_os = "linux", target_os = "android")) {
        // An abstract name leaves no file, and a random one cannot be taken first by another app.
        format!("\0android-mcpd-{}", crate::state::secrets::random_id())
    } else {
        home.remove("socket")?;
        home.path("socket").display().to_string()
    };
    Ok((UnixListener::bind(&name).because("Cannot open the local socket")?, name))
}

/// `None` if no daemon is running.
pub async fn connect(home: &Home) -> Option<(UnixStream, lock::Holder)> {
    let holder = lock::holder(home)?;
    Some((UnixStream::connect(&holder.socket).await.ok().filter(is_own_user)?, holder))
}

pub fn is_own_user(stream: &UnixStream) -> bool {
    stream.peer_cred().is_ok_and(|peer| peer.uid() == rustix::process::geteuid().as_raw())
}
