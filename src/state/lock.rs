//! There is one daemon on a phone: otherwise turns, caps and Pause would each exist twice.

use std::fs::File;
use std::io::Write;

use rustix::fs::{FlockOperation, flock};
use rustix::io::Errno;
use serde::{Deserialize, Serialize};

use super::Home;
use crate::error::{Because, Result};

const FILE: &str = "daemon.lock";

/// Held for as long as the daemon serves. The system frees it however the process ends.
pub struct DaemonLock(File);

/// What the holder says of itself.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Holder {
    pub pid: u32,
    /// It takes the owner's token from the environment, not from the file.
    pub has_given_token: bool,
    /// Of its certificate, with `--tls`.
    pub fingerprint: Option<String>,
    /// `None` when it serves only stdio clients and `call`.
    pub url: Option<String>,
    /// The Unix socket by which this user's other processes reach it.
    pub socket: String,
}

impl DaemonLock {
    /// `None` if another daemon holds it.
    pub fn take(home: &Home) -> Result<Option<Self>> {
        let file = home.open(FILE)?;
        match flock(&file, FlockOperation::NonBlockingLockExclusive) {
            Err(Errno::WOULDBLOCK) => Ok(None),
            result => result.map(|()| Some(Self(file))).because("Cannot take the daemon's lock"),
        }
    }

    pub fn announce(&mut self, holder: &Holder) -> Result<()> {
        let holder = serde_json::to_vec(holder).because(FILE)?;
        self.0.set_len(0).and_then(|()| self.0.write_all(&holder)).because(format_args!("Cannot write {FILE}"))
    }
}

/// The last daemon to have held the lock.
pub fn holder(home: &Home) -> Option<Holder> {
    home.read_json(FILE).ok().flatten()
}
