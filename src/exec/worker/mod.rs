//! The worker: this same binary, running as the shell user, which starts commands for the daemon.
//!
//! SELinux joins an app and the shell user only by loopback TCP. Each command takes two connections there, and each
//! begins with the [`handshake`]. One carries messages, and closing it kills the command. The other carries stdin and
//! stdout as they are, so neither side frames or buffers them, and a stalled stream cannot hold up a kill.

pub(super) mod client;
pub mod handshake;
#[cfg(any(target_os = "linux", target_os = "android"))]
mod resident;
mod wire;

#[cfg(any(target_os = "linux", target_os = "android"))]
pub use resident::run;
pub(super) use wire::Address;

/// Begins the name of each folder that a launch makes.
pub(super) const FOLDER_PREFIX: &str = "android-mcpd-worker-";

#[cfg(not(any(target_os = "linux", target_os = "android")))]
pub async fn run(_launched_as: u32) -> crate::error::Result<()> {
    crate::error::bail!("The worker runs only on Android and Linux.")
}
