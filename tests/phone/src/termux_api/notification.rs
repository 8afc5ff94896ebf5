//! Notifications: posting them, and what the shell user has done to them.

use serde::{Deserialize, Serialize};

use super::{Message, Personal};
use crate::{Phone, now_ms};

const POSTED: &str = "posted";
const ACTS: &str = "notification-acts";
const SMS_APP: &str = "com.google.android.apps.messaging";

/// Times are milliseconds since 1970.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Notification {
    pub package: String,
    /// Posting the same again updates it. With 0 it gets one of its own.
    pub id: u32,
    pub title: String,
    pub text: String,
    pub lines: Vec<String>,
    /// Those of a `MessagingStyle`, which only a listener sees.
    pub messages: Vec<ChatMessage>,
    pub time: i64,
    pub posted: i64,
    /// `Notification.flags`.
    pub flags: u32,
    pub category: Option<String>,
    pub buttons: Vec<Button>,
    /// Android takes it for a one-time code.
    pub sensitive: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ChatMessage {
    /// `None` for the owner.
    pub sender: Option<String>,
    pub text: String,
    pub time: i64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Button {
    pub title: String,
    pub takes_text: bool,
    pub is_immutable: bool,
    pub starts_activity: bool,
    pub needs_unlock: bool,
    pub is_for_watch: bool,
    /// The app that its intent runs as, if not the notification's.
    pub creator: Option<String>,
    /// Its app has cancelled the intent.
    pub cancelled: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NotificationAct {
    pub package: String,
    pub title: String,
    /// `open`, `dismiss`, or a button's title.
    pub act: String,
    pub text: Option<String>,
}

impl Notification {
    pub fn key(&self, user: u32) -> String {
        format!("{user}|{}|{}|null|10000", self.package, self.id)
    }

    /// As Android 15 gives it to a listener that it does not trust (NotificationManagerService).
    pub fn redacted(self) -> Self {
        if !self.sensitive {
            return self;
        }
        let text = "Sensitive notification content hidden".into();
        Self { title: self.package.clone(), text, lines: Vec::new(), messages: Vec::new(), ..self }
    }
}

impl Button {
    pub fn plain(title: &str) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    pub fn reply() -> Self {
        Self { takes_text: true, ..Self::plain("Reply") }
    }
}

impl Personal {
    fn number_notifications(&mut self) {
        let others = self.others_notifications.iter_mut().map(|(_, notification)| notification);
        let unnumbered = self.notifications.iter_mut().chain(others).zip(1001..).filter(|(it, _)| it.id == 0);
        unnumbered.for_each(|(notification, id)| notification.id = id);
    }
}

impl Phone {
    /// The active notifications, each with its Android user.
    pub fn shade(&self) -> Vec<(u32, Notification)> {
        let mut personal = self.personal().get().unwrap_or_default();
        personal.number_notifications();
        personal.notifications.into_iter().map(|own| (0, own)).chain(personal.others_notifications).collect()
    }

    /// Stamps it with the time, and tells the listeners.
    pub fn post(&self, mut notification: Notification) {
        let posts = self.posts();
        notification.posted = (now_ms() as i64).max(posts.last().map_or(0, |last| last.posted + 1));
        if notification.time == 0 {
            notification.time = notification.posted;
        }
        if notification.id == 0 {
            notification.id = 100_000 + posts.len() as u32;
        }

        self.change_personal(|personal| {
            personal.notifications.retain(|own| own.key(0) != notification.key(0));
            personal.notifications.push(notification.clone());
        });
        self.record(POSTED, [notification]);
    }

    pub fn remove_notification(&self, key: &str) {
        self.change_personal(|personal| personal.notifications.retain(|own| own.key(0) != key));
    }

    /// Every call of [`Self::post`], oldest first.
    pub fn posts(&self) -> Vec<Notification> {
        self.journal(POSTED)
    }

    /// As in a muted conversation: it raises no notification.
    pub fn receive_sms_silently(&self, address: &str, body: &str) {
        let (address, body, time) = (address.into(), body.into(), now_ms() as i64);
        self.change_personal(|personal| {
            personal.messages.push(Message { address, body, time, sent: false, unread: true })
        });
    }

    /// The SMS app stores it, and then posts it under the sender's name.
    pub fn receive_sms(&self, address: &str, body: &str) {
        self.receive_sms_silently(address, body);
        let contact = self.all_personal().contacts.into_iter().find(|contact| contact.number == address);
        let title = contact.map_or_else(|| address.to_owned(), |contact| contact.name);
        self.post(Notification {
            package: SMS_APP.into(),
            messages: vec![ChatMessage { sender: Some(title.clone()), text: body.into(), time: now_ms() as i64 }],
            title,
            text: body.into(),
            buttons: vec![Button::plain("Mark as read"), Button::reply()],
            sensitive: body.split(|it: char| !it.is_ascii_digit()).any(|digits| (4..=8).contains(&digits.len())),
            ..Notification::default()
        });
    }

    pub fn notification_acts(&self) -> Vec<NotificationAct> {
        self.journal(ACTS)
    }

    pub(crate) fn record_act(&self, on: &Notification, act: &str, text: Option<String>) {
        self.record(
            ACTS,
            [NotificationAct { package: on.package.clone(), title: on.title.clone(), act: act.into(), text }],
        );
    }

    fn change_personal(&self, change: impl FnOnce(&mut Personal)) {
        self.personal().change(|personal| {
            let personal = personal.get_or_insert_with(Personal::sample);
            personal.number_notifications();
            change(personal);
        });
    }
}
