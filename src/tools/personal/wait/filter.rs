//! Which messages a wait is for.

use crate::android::notifications::{Notification, is_sms_app};
use crate::error::Result;
use crate::termux::sms;
use crate::text::name_key;
use crate::tools::Call;
use crate::tools::personal::notifications::package_of;
use crate::tools::personal::search::Search;

const SMS_WORDS: [&str; 7] = ["sms", "text", "texts", "textmessage", "textmessages", "短信", "簡訊"];

pub struct Filter {
    source: Source,
    from: Search,
    words: Search,
    is_narrow: bool,
}

#[derive(PartialEq)]
enum Source {
    Any,
    /// The inbox, and the notifications of the SMS app, which also has MMS and RCS.
    Sms,
    App(String),
}

impl Filter {
    pub async fn new(call: &Call, app: &str, from: &str, words: &str) -> Result<Self> {
        let is_narrow = [app, from, words].iter().any(|given| !given.trim().is_empty());
        let (from, words) = (Search::new(from)?, Search::new(words)?);
        let source = match SMS_WORDS.contains(&&*name_key(app)) {
            true => Source::Sms,
            false => package_of(call, app).await?.map_or(Source::Any, Source::App),
        };
        Ok(Self { source, from, words, is_narrow })
    }

    pub fn is_only_sms(&self) -> bool {
        self.source == Source::Sms
    }

    pub fn takes_sms(&self) -> bool {
        match &self.source {
            Source::App(package) => is_sms_app(package),
            _ => true,
        }
    }

    pub fn passes_sms(&self, message: &sms::Message) -> bool {
        let (name, address) = (message.name().unwrap_or_default(), message.address());
        (self.from.is_party(name, address) || self.from.is_in(address))
            && self.words.is_in(&format!("{name} {address} {}", message.body()))
    }

    pub fn passes(&self, notification: &Notification) -> bool {
        let Notification { package, title, text, messages, .. } = notification;
        let is_of_source = match &self.source {
            Source::Any => true,
            Source::Sms => is_sms_app(package),
            Source::App(wanted) => wanted == package,
        };
        // A group's message with no sender of its own is written "Ann: Hello".
        let prefixes = text.lines().filter_map(|line| Some(line.split_once([':', '：'])?.0));
        let mut senders = messages.iter().map(|message| &*message.sender).chain([&**title]).chain(prefixes);
        let matches =
            senders.any(|sender| self.from.is_party(sender, sender)) && self.words.is_in(&format!("{title} {text}"));
        // A download or a player would end every wait that is for just anything.
        let is_news = self.is_narrow || !notification.is_ongoing();
        is_of_source && is_news && (matches || notification.is_redacted)
    }
}
