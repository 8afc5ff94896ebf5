//! The notification shade, for a daemon that may not run `dumpsys`.

use serde::Deserialize;

use super::LocalTime;
use super::request::Request;
use crate::error::Result;
use crate::exec::Exec;

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Listed {
    pub key: String,
    pub package_name: String,
    pub title: String,
    pub content: String,
    /// One for each message, where an app gathers several.
    pub lines: Vec<String>,
    pub when: LocalTime,
}

impl Listed {
    /// Android 15's `redacted_notification_message`, in English.
    pub fn is_redacted(&self) -> bool {
        self.content == "Sensitive notification content hidden"
    }
}

pub async fn all(exec: &Exec) -> Result<Vec<Listed>> {
    let silence = "It needs Notification access: allow it under Settings > Apps > Special app access.";
    Request::new("NotificationList").if_silent(silence).json(exec).await
}
