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
/// The groups that adbd gives its shell: adb, log, input, inet, net_bt, net_bt_admin, sdcard_r, sdcard_rw,
/// net_bw_stats, readproc, uhid, ext_data_rw, ext_obb_rw and readtracefs.
pub(super) const ADBD_GROUPS: [u32; 14] =
    [1011, 1007, 1004, 3003, 3002, 3001, 1028, 1015, 3006, 3009, 3011, 1078, 1079, 3012];

#[cfg(not(any(target_os = "linux", target_os = "android")))]
pub async fn run(_launched_as: u32) -> crate::error::Result<()> {
    crate::error::bail!("The worker runs only on Android and Linux.")
}
