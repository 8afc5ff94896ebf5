//! The bridge's notification listener, which is registered with Android only while a [`Listener`] exists.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use serde::Deserialize;

use super::protocol::{Act, Request};
use super::{Bridge, Failure, Outcome};
use crate::android::notifications::{Action, Flags, Message, Notification, Profile, time_of};
use crate::exec::android_user;

pub struct Listener {
    bridge: Bridge,
    number: u64,
}

impl Bridge {
    /// Starts listening, and gives the notifications that are active.
    pub async fn listen(&self) -> Outcome<(Listener, Vec<Notification>)> {
        static LISTENERS: AtomicU64 = AtomicU64::new(1);
        // Made first, so that a caller that goes away stops it too.
        let listener = Listener { bridge: self.clone(), number: LISTENERS.fetch_add(1, Ordering::Relaxed) };
        let active = listener.active().await?;
        Ok((listener, active))
    }
}

impl Listener {
    pub async fn active(&self) -> Outcome<Vec<Notification>> {
        self.read(Request::Listen(self.number)).await
    }

    /// Those posted since the last time, as soon as there is one; none at `limit`. It fails with [`Failure::Changed`]
    /// if the bridge was restarted, and so missed some.
    pub async fn posted(&self, limit: Duration) -> Outcome<Vec<Notification>> {
        self.read(Request::Posted { listener: self.number, limit }).await
    }

    /// Fails with [`Failure::Changed`] if the notification was updated or removed since it was read, and with
    /// [`Failure::Declined`] if its app has cancelled the action.
    pub async fn act(&self, notification: &Notification, act: Act) -> Outcome<()> {
        let posted = notification.posted.map_or(0, |time| time.as_millisecond());
        let request = Request::Act { listener: self.number, key: notification.key.clone(), posted, act };
        self.bridge.ask(request).await.map(drop)
    }

    async fn read(&self, request: Request) -> Outcome<Vec<Notification>> {
        let body = self.bridge.ask(request).await?.body;
        let described: Vec<Described> = serde_json::from_slice(&body)
            .map_err(|_| Failure::Unavailable("its notifications are of an unknown form".to_owned()))?;
        let user = android_user();
        Ok(described.into_iter().map(|described| described.for_user(user)).collect())
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let (bridge, number) = (self.bridge.clone(), self.number);
        tokio::spawn(async move { bridge.ask(Request::Unlisten(number)).await.map(drop) });
    }
}

/// As Notifications.java writes it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Described {
    key: String,
    package: String,
    posted: i64,
    when: i64,
    flags: Flags,
    category: String,
    title: String,
    text: String,
    big_text: String,
    lines: Vec<String>,
    /// What the conversation calls the owner.
    own_name: String,
    messages: Vec<DescribedMessage>,
    is_redacted: bool,
    tap: Option<Action>,
    actions: Vec<Action>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct DescribedMessage {
    sender: Option<String>,
    text: String,
    time: i64,
}

impl Described {
    fn for_user(self, user: u32) -> Notification {
        // A key starts with its user (StatusBarNotification.key).
        let owner = self.key.split('|').next().and_then(|owner| owner.parse().ok());
        let profile = owner.map_or(Profile::Other, |owner| Profile::of(owner, user));
        let posted = time_of(self.posted);
        let (key, package, time) = (self.key, self.package, time_of(self.when).or(posted));
        let outside = Notification { key, package, time, posted, profile, flags: self.flags, ..Default::default() };
        if profile == Profile::Other {
            return outside;
        }
        let notification = Notification {
            title: self.title,
            text: if self.big_text.is_empty() { self.text } else { self.big_text },
            is_redacted: self.is_redacted,
            tap: self.tap,
            actions: offered(self.actions, &self.category),
            ..outside
        };
        let message = |DescribedMessage { sender, text, time }| Message {
            is_own: sender.as_ref().is_none_or(|sender| !sender.is_empty() && *sender == self.own_name),
            sender: sender.unwrap_or_default(),
            text,
            time: time_of(time),
        };
        match self.messages {
            // Android stamps a redacted message anew each time it is read.
            _ if self.is_redacted => notification,
            messages if messages.is_empty() => notification.with_lines(self.lines),
            messages => notification.with_messages(messages.into_iter().map(message).collect()),
        }
    }
}

/// The shade's buttons, and a watch's way to reply where the shade has none.
fn offered(mut actions: Vec<Action>, category: &str) -> Vec<Action> {
    let shade_replies = actions.iter().any(|action| action.takes_text && !action.is_for_watch);
    actions.retain(|action| !action.is_for_watch || (action.takes_text && !shade_replies));
    // Few dialers mark which button calls back.
    for action in actions.iter_mut().filter(|action| !action.takes_text) {
        action.is_call |= matches!(category, "call" | "missed_call");
    }
    actions
}
