//! Phone calls.

use serde::Deserialize;

use super::LocalTime;
use super::number::Number;
use super::request::Request;
use crate::error::Result;
use crate::exec::Exec;
use crate::text::with_ascii_digits;

#[derive(Debug, Deserialize)]
pub struct LoggedCall {
    name: Option<String>,
    phone_number: Option<String>,
    /// `INCOMING`, `OUTGOING`, `MISSED`, `REJECTED`, `BLOCKED`, `VOICEMAIL` or `UNKNOWN_TYPE`.
    #[serde(rename = "type", default)]
    pub kind: String,
    #[serde(default)]
    pub date: LocalTime,
    #[serde(default)]
    duration: String,
}

impl LoggedCall {
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref().filter(|name| !["", "UNKNOWN_CALLER"].contains(name))
    }

    pub fn number(&self) -> &str {
        self.phone_number.as_deref().unwrap_or_default()
    }

    pub fn seconds(&self) -> u32 {
        let add = |total: u32, part: &str| total.saturating_mul(60).saturating_add(part.parse().unwrap_or(0));
        with_ascii_digits(&self.duration).split(':').fold(0, add)
    }
}

/// Newest first.
pub async fn newest(exec: &Exec, count: usize) -> Result<Vec<LoggedCall>> {
    let mut calls: Vec<LoggedCall> = Request::new("CallLog").number("limit", count).long().json(exec).await?;
    calls.reverse();
    Ok(calls)
}

/// `Ok` says that the app asked for the dialler, which Android may silently refuse to an app in the background.
pub async fn place(exec: &Exec, to: &Number) -> Result<()> {
    let request = Request::new("TelephonyCall").text("number", to.as_str());
    request.if_silent("It may still place the call, even many minutes from now.").hand_over(exec).await
}
