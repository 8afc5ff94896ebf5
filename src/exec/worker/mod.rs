//! The worker: this same binary, running as the shell user, which starts commands for the daemon.
//!
//! SELinux joins an app and the shell user only by loopback TCP. Each command takes two connections there, and each
//! begins with the [`handshake`]. One carries messages, and closing it kills the command. The other carries stdin and
//! stdout as they are, so neither side frames or buffers them, and a stalled stream cannot hold up a kill.

pub(super) mod client;
mod folder;
pub mod handshake;
mod job;
mod server;
mod startup;
#[cfg(test)]
mod tests;
mod wire;

pub(super) use folder::PREFIX as FOLDER_PREFIX;
pub use startup::run;
pub(super) use wire::Address;
