//! The log buffers.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::Phone;

pub(crate) const SYSTEM_UID: u32 = 1000;
pub(crate) const SYSTEM_PID: u32 = 1288;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogEntry {
    /// Microseconds since the Unix epoch.
    pub at_us: i64,
    /// main, system, crash, events or radio.
    pub buffer: String,
    pub uid: u32,
    pub pid: u32,
    /// One of V, D, I, W, E and F.
    pub priority: char,
    pub tag: String,
    /// `logcat` gives each of its lines a prefix of its own.
    pub message: String,
}

impl LogEntry {
    /// An entry that system_server writes now to the main buffer.
    pub fn new(priority: char, tag: &str, message: &str) -> Self {
        let at_us = SystemTime::UNIX_EPOCH.elapsed().expect("the clock is past 1970").as_micros() as i64;
        let (buffer, tag, message) = ("main".into(), tag.into(), message.into());
        Self { at_us, buffer, uid: SYSTEM_UID, pid: SYSTEM_PID, priority, tag, message }
    }

    pub fn by(self, uid: u32, pid: u32) -> Self {
        Self { uid, pid, ..self }
    }

    pub fn in_buffer(self, buffer: &str) -> Self {
        Self { buffer: buffer.into(), ..self }
    }
}

impl Phone {
    pub fn append_log(&self, entries: impl IntoIterator<Item = LogEntry>) {
        self.record("log", entries);
    }

    /// Logs as an installed app, starting its process if need be.
    pub fn log(&self, package: &str, priority: char, tag: &str, message: &str) {
        let pid = self.change(|state| state.start_process(package));
        self.append_log([LogEntry::new(priority, tag, message).by(self.uid_of(package), pid)]);
    }

    pub(crate) fn log_start(&self, package: &str, pid: u32) {
        let uid = self.uid_of(package);
        let user = uid.checked_sub(10_000).map_or(uid.to_string(), |app| format!("u0a{app}"));
        let activity = crate::Screen::main(package).activity();
        let line = format!("Start proc {pid}:{package}/{user} for top-activity {{{package}/{package}{activity}}}");
        self.append_log([
            LogEntry::new('I', "ActivityManager", &line).in_buffer("system"),
            LogEntry::new('D', "Lifecycle", "onCreate").by(uid, pid),
        ]);
    }

    pub(crate) fn log_death(&self, package: &str, pid: u32) {
        let line = format!("Process {package} (pid {pid}) has died: fg  TOP");
        self.append_log([LogEntry::new('I', "ActivityManager", &line).in_buffer("system")]);
    }
}

/// Microseconds since the epoch as local time, in a strftime pattern.
pub(crate) fn local_time(at_us: i64, pattern: &str) -> String {
    let time = jiff::Timestamp::from_microsecond(at_us).expect("a time within range");
    time.to_zoned(jiff::tz::TimeZone::system()).strftime(pattern).to_string()
}
