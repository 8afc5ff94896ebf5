//! Text messages.

use serde::Deserialize;

use super::LocalTime;
use super::number::Number;
use super::request::Request;
use crate::error::Result;
use crate::exec::Exec;

#[derive(Debug, Deserialize)]
pub struct Message {
    #[serde(rename = "_id", default)]
    pub id: u64,
    /// `inbox`, `sent`, `draft`, `failed` or `outbox`; empty while it is queued.
    #[serde(rename = "type", default)]
    pub folder: String,
    pub read: Option<bool>,
    sender: Option<String>,
    number: Option<String>,
    #[serde(default)]
    pub received: LocalTime,
    body: Option<String>,
}

impl Message {
    pub fn is_incoming(&self) -> bool {
        self.folder == "inbox"
    }

    /// The other party's name. For an outgoing message the app says only "You".
    pub fn name(&self) -> Option<&str> {
        self.sender.as_deref().filter(|_| self.is_incoming())
    }

    /// The other party's number, or the word that a business sends under.
    pub fn address(&self) -> &str {
        self.number.as_deref().unwrap_or_default()
    }

    pub fn body(&self) -> &str {
        self.body.as_deref().unwrap_or_default()
    }
}

/// Newest first. The app's own filters are raw SQL, so none is used.
pub async fn newest(exec: &Exec, count: usize) -> Result<Vec<Message>> {
    const EVERY_FOLDER: u8 = 0;
    let request = Request::new("SmsInbox").number("type", EVERY_FOLDER).number("limit", count).long();
    let mut messages: Vec<Message> = request.json(exec).await?;
    messages.reverse();
    Ok(messages)
}

/// `Ok` says that the app took the message: it asks Android for no receipt. Slots count from 0.
pub async fn send(exec: &Exec, to: &Number, text: &str, slot: Option<u8>) -> Result<()> {
    let mut request = Request::new("SmsSend").with(["--esa", "recipients", to.as_str()]).body(text);
    if let Some(slot) = slot {
        request = request.number("slot", slot);
    }
    request.if_silent("It may still send the message, even many minutes from now.").hand_over(exec).await
}
