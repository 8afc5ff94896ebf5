//! The bridge's notification listeners.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::actions::decode;
use super::{Reply, context};
use crate::termux_api::{Button, ChatMessage, Notification};
use crate::{Phone, Screen, now_ms};

/// ONGOING_EVENT and FOREGROUND_SERVICE.
const KEPT_BY_ANDROID: u32 = 0x42;

/// Each listener, with how many posts it has been given.
fn listeners() -> MutexGuard<'static, BTreeMap<String, usize>> {
    static LISTENERS: Mutex<BTreeMap<String, usize>> = Mutex::new(BTreeMap::new());
    LISTENERS.lock().expect("no thread panics")
}

/// `None` for a bad request.
pub(super) fn answer(phone: &Phone, words: &[&str]) -> Option<Reply> {
    Some(match *words {
        ["listen", number] => context::lacking(phone).unwrap_or_else(|| {
            listeners().entry(number.into()).or_insert_with(|| phone.posts().len());
            described(phone.shade())
        }),
        ["unlisten", number] => {
            listeners().remove(number);
            Reply::new("ok", "")
        }
        ["act", number, key, posted, act, index, text] => {
            let (key, posted) = (decode(key)?, posted.parse::<i64>().ok()?);
            let found = phone.shade().into_iter().find(|(user, it)| it.key(*user) == key && it.posted == posted);
            match found.filter(|_| listeners().contains_key(number)) {
                Some((_, found)) => Reply::new(carry_out(phone, found, act, index.parse().ok()?, decode(text)?)?, ""),
                None => Reply::new("changed", ""),
            }
        }
        _ => return None,
    })
}

pub(super) fn await_posted(phone: &Phone, request: &str) -> Reply {
    let words: Vec<&str> = request.split(' ').collect();
    let ["posted", number, limit] = words[..] else { return Reply::bad_request() };
    let Ok(limit) = limit.parse() else { return Reply::bad_request() };
    let Some(given) = listeners().get(number).copied() else { return Reply::new("changed", "") };
    let (end, mut posts) = (Instant::now() + Duration::from_millis(limit), Vec::new());
    phone.wait_until(|| {
        posts = phone.posts();
        posts.len() > given || Instant::now() >= end || !listeners().contains_key(number)
    });
    listeners().entry(number.into()).and_modify(|given| *given = posts.len());
    described(posts.into_iter().skip(given).map(|post| (0, post)).collect())
}

fn carry_out(phone: &Phone, mut on: Notification, act: &str, index: usize, text: String) -> Option<&'static str> {
    match act {
        "dismiss" => {
            phone.record_act(&on, act, None);
            if on.flags & KEPT_BY_ANDROID == 0 {
                phone.remove_notification(&on.key(0));
            }
        }
        "open" => {
            phone.record_act(&on, act, None);
            phone.show(Screen::Item(on.title));
        }
        "press" | "reply" => {
            let button = on.buttons.get(index)?;
            if button.cancelled {
                return Some("declined");
            }
            let text = (act == "reply" && !button.is_immutable).then_some(text);
            phone.record_act(&on, &button.title, text.clone());
            // An app must post the notification again after a reply, or System UI shows it as still sending.
            if let Some(text) = text {
                if !on.messages.is_empty() {
                    on.messages.push(ChatMessage { sender: None, text, time: now_ms() as i64 });
                }
                phone.post(on);
            }
        }
        _ => return None,
    }
    Some("ok")
}

fn described(notifications: Vec<(u32, Notification)>) -> Reply {
    let describe = |(user, it): &(u32, Notification)| {
        let action = |(index, button): (usize, &Button)| {
            let mut action = json!(button);
            action["index"] = json!(index);
            action["creator"] = json!(button.creator.as_ref().unwrap_or(&it.package));
            action
        };
        json!({
            "key": it.key(*user),
            "package": it.package,
            "posted": it.posted,
            "when": it.time,
            "flags": it.flags,
            "category": it.category.as_deref().unwrap_or_default(),
            "title": it.title,
            "text": it.text,
            "lines": it.lines,
            "messages": it.messages,
            "tap": { "creator": it.package, "starts_activity": true },
            "actions": it.buttons.iter().enumerate().map(action).collect::<Value>(),
        })
    };
    Reply::new("ok", notifications.iter().map(describe).collect::<Value>().to_string())
}
