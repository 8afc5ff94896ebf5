//! There is one daemon on a phone: otherwise turns, caps and Pause would each exist twice.

use std::fs::File;
use std::io::Write;

use rustix::fs::{FlockOperation, flock};
use rustix::io::Errno;
use serde::{Deserialize, Serialize};

use super::{Home, Restrictions};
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
    /// What its options allow. `None` when a client hosts it.
    pub bounds: Option<Restrictions>,
}

impl DaemonLock {
    /// `None` if another daemon holds it.
    pub fn take(home: &Home) -> Result<Option<Self>> {
        Ok(try_lock(home, FILE)?.map(Self))
    }

    pub fn announce(&mut self, holder: &Holder) -> Result<()> {
        let holder = serde_json::to_vec(holder).because(FILE)?;
        self.0.set_len(0).and_then(|()| self.0.write_all(&holder)).because(format_args!("Cannot write {FILE}"))
    }
}

/// Held while a daemon starts, so that no client takes the lock that another has just given up for the owner.
pub struct StartLock {
    _file: File,
}

impl StartLock {
    /// `None` if another daemon is starting.
    pub fn take(home: &Home) -> Result<Option<Self>> {
        Ok(try_lock(home, "start.lock")?.map(|_file| Self { _file }))
    }
}

fn try_lock(home: &Home, name: &str) -> Result<Option<File>> {
    let file = home.open(name)?;
    match flock(&file, FlockOperation::NonBlockingLockExclusive) {
        Err(Errno::WOULDBLOCK) => Ok(None),
        result => result.map(|()| Some(file)).because(format_args!("Cannot lock {name}")),
    }
}

/// The last daemon to have held the lock.
pub fn holder(home: &Home) -> Option<Holder> {
    home.read_json(FILE).ok().flatten()
}
