//! Notifications, as the bridge, `dumpsys` and termux-api each give a part of them.

mod dump;

pub use dump::{active, parse};
use jiff::Timestamp;

use crate::error::{Result, bail};
use crate::exec::{Command, Exec};
use crate::state::secrets::sha256_hex;

pub const SHELL: &str = "com.android.shell";
/// The users that hold the main user's cloned apps: Samsung's DUAL_APP, and Xiaomi's XSpace or Oppo's MultiApp.
const CLONE_USERS: [i64; 2] = [95, 999];
const ALL_USERS: i64 = -1;
const KEY_DIGITS: usize = 4;
const CONTENT_DIGITS: usize = 6;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Notification {
    /// Android's name for it, which an update keeps.
    pub key: String,
    pub package: String,
    /// The time that its app gives it.
    pub time: Option<Timestamp>,
    /// When it was last posted or updated.
    pub posted: Option<Timestamp>,
    pub title: String,
    pub text: String,
    /// The messages that `text` is made of, where an app gathers several.
    pub messages: Vec<Message>,
    pub profile: Profile,
    pub flags: Flags,
    /// Android has replaced its texts, taking them for a one-time code.
    pub is_redacted: bool,
    /// What a tap on it does.
    pub tap: Option<Action>,
    pub actions: Vec<Action>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Message {
    pub sender: String,
    pub text: String,
    pub time: Option<Timestamp>,
    /// The owner wrote it.
    pub is_own: bool,
}

/// A button. Only the bridge knows more of it than its title.
#[derive(Clone, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(default)]
pub struct Action {
    /// Its place among all of the notification's actions.
    pub index: usize,
    pub title: String,
    /// The app that it runs as, which need not be the one that posted it.
    pub creator: String,
    pub takes_text: bool,
    /// Android would drop a text that is sent with it.
    pub is_immutable: bool,
    pub starts_activity: bool,
    pub needs_unlock: bool,
    pub is_call: bool,
    /// The app offers it to watches, and not in the shade.
    pub is_for_watch: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Profile {
    #[default]
    Own,
    /// The owner's second copy of an app.
    Clone,
    /// A work profile, a secure folder or another person. Its texts are not read.
    Other,
}

/// `Notification.flags`.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Deserialize)]
pub struct Flags(u32);

impl Flags {
    pub const ONGOING_EVENT: Self = Self(0x2);
    pub const ONLY_ALERT_ONCE: Self = Self(0x8);
    pub const AUTO_CANCEL: Self = Self(0x10);
    pub const FOREGROUND_SERVICE: Self = Self(0x40);
    pub const GROUP_SUMMARY: Self = Self(0x200);

    pub fn has(self, flag: Self) -> bool {
        self.0 & flag.0 != 0
    }
}

impl Profile {
    /// Of a notification that belongs to the Android user `owner`, as `user` sees it.
    pub fn of(owner: i64, user: u32) -> Self {
        match owner {
            _ if owner == ALL_USERS || owner == i64::from(user) => Self::Own,
            _ if user == 0 && CLONE_USERS.contains(&owner) => Self::Clone,
            _ => Self::Other,
        }
    }
}

impl Notification {
    /// A hash of its key and then one of its texts, so that an id stops fitting when what was read changes.
    pub fn id(&self) -> String {
        let content = sha256_hex(format!("{}\0{}\0{}", self.key, self.title, self.text));
        format!("n{}{}", &sha256_hex(&self.key)[..KEY_DIGITS], &content[..CONTENT_DIGITS])
    }

    /// Whether `id` was made for this notification, whatever it said then.
    pub fn once_had(&self, id: &str) -> bool {
        id.starts_with(&self.id()[..=KEY_DIGITS])
    }

    pub fn is_blank(&self) -> bool {
        self.title.is_empty() && self.text.is_empty()
    }

    /// It shows a state, such as a download's or a player's.
    pub fn is_ongoing(&self) -> bool {
        self.flags.has(Flags::ONGOING_EVENT) || self.flags.has(Flags::FOREGROUND_SERVICE)
    }

    /// The same notification with these messages for its text.
    pub fn with_messages(self, messages: Vec<Message>) -> Self {
        let line = |message: &Message| match &message.sender {
            _ if message.is_own => format!("You: {}", message.text),
            sender if sender.is_empty() || *sender == self.title => message.text.clone(),
            sender => format!("{sender}: {}", message.text),
        };
        let text =
            if messages.is_empty() { self.text } else { messages.iter().map(line).collect::<Vec<_>>().join("\n") };
        Self { text, messages, ..self }
    }

    /// As [`Self::with_messages`], for the lines of an `InboxStyle`.
    pub fn with_lines(self, lines: Vec<String>) -> Self {
        self.with_messages(lines.into_iter().map(|text| Message { text, ..Message::default() }).collect())
    }
}

/// Posts one as [`SHELL`].
pub async fn post(exec: &Exec, text: &'static str) -> Result<()> {
    let output = exec.run(Command::system("cmd").args(["notification", "post", "android-mcpd", text])).await?;
    if !output.text().starts_with("posting") {
        bail!("cmd notification posted nothing.");
    }
    Ok(())
}

pub fn is_id(text: &str) -> bool {
    text.strip_prefix('n').is_some_and(|digits| {
        digits.len() == KEY_DIGITS + CONTENT_DIGITS && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
    })
}

/// Android writes 0 for no time.
pub fn time_of(milliseconds: i64) -> Option<Timestamp> {
    Timestamp::from_millisecond(milliseconds).ok().filter(|_| milliseconds > 0)
}

/// Android's own, Google's and the vendors' are named alike. With another, an SMS may be found only as a wait ends.
pub fn is_sms_app(package: &str) -> bool {
    matches!(package.rsplit('.').next(), Some("mms" | "messaging" | "messages" | "message"))
}
