//! Who called which tool, when, in which app, and how it went. Arguments and replies never enter it.

use std::io::Write;
use std::os::unix::fs::FileExt;

use serde::{Deserialize, Serialize};

use super::Home;
use crate::error::{Because, Reason, Result};

const FILE: &str = "audit.jsonl";
const OLDER_FILE: &str = "audit.1.jsonl";
const FILE_LIMIT: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Done,
    Failed,
    /// It never began.
    Refused,
    DryRun,
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Record {
    pub time: String,
    pub who: String,
    pub tool: String,
    pub outcome: Outcome,
    pub ms: u64,
    /// A package.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub app: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
}

pub fn write(home: &Home, record: &Record) {
    let Record { who, tool, outcome, ms, .. } = record;
    tracing::debug!(who, tool, ?outcome, ms, "call");
    if let Err(error) = append(home, record) {
        tracing::warn!("{error}");
    }
}

fn append(home: &Home, record: &Record) -> Result<()> {
    let mut line = serde_json::to_vec(record).because(FILE)?;
    line.push(b'\n');
    let mut file = home.open(FILE)?;
    let length = file.metadata().because(FILE)?.len();
    // A power cut can leave half a line, which must not take this one with it.
    let mut last = [b'\n'];
    if length > 0 && file.read_exact_at(&mut last, length - 1).is_ok() && last != [b'\n'] {
        line.insert(0, b'\n');
    }
    if let Err(error) = file.write_all(&line) {
        // Half a line would spoil the next one too.
        let _ = file.set_len(length);
        return Err(error).because("Cannot write the audit log");
    }
    if length >= FILE_LIMIT {
        std::fs::rename(home.path(FILE), home.path(OLDER_FILE)).because("Cannot rotate the audit log")?;
    }
    Ok(())
}

/// Reads and parses no further than it is taken.
pub fn newest_first(home: &Home) -> impl Iterator<Item = Record> {
    [FILE, OLDER_FILE].into_iter().flat_map(|name| {
        let bytes = std::fs::read(home.path(name)).unwrap_or_default();
        let lines = Vec::from_iter(bytes.rsplit(|byte| *byte == b'\n').map(<[u8]>::to_vec));
        lines.into_iter().filter_map(|line| serde_json::from_slice(&line).ok())
    })
}
