//! Who called which tool, when, and how it went. Arguments and replies never enter it.

use std::io::Write;
use std::os::unix::fs::FileExt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Home;
use crate::error::{Because, Result};

const FILE: &str = "audit.jsonl";
const OLDER_FILE: &str = "audit.1.jsonl";
const FILE_LIMIT: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Done,
    Failed,
    /// It never began.
    Refused,
    DryRun,
    Unknown,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Record {
    pub time: String,
    pub who: String,
    pub tool: String,
    pub outcome: Outcome,
    pub ms: u64,
}

pub fn record(home: &Home, who: &str, tool: &str, outcome: Outcome, took: Duration) {
    let time = format!("{:.3}", jiff::Timestamp::now());
    let record = Record { time, who: who.into(), tool: tool.into(), outcome, ms: took.as_millis() as u64 };
    tracing::debug!(who, tool, ?outcome, ms = record.ms, "call");
    if let Err(error) = append(home, &record) {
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

/// The newest `count` records, newest first.
pub fn newest(home: &Home, count: usize) -> Vec<Record> {
    let mut records = Vec::new();
    for name in [FILE, OLDER_FILE] {
        if records.len() < count {
            let bytes = std::fs::read(home.path(name)).unwrap_or_default();
            let text = String::from_utf8_lossy(&bytes);
            records.extend(
                text.lines().rev().filter_map(|line| serde_json::from_str(line).ok()).take(count - records.len()),
            );
        }
    }
    records
}
