//! The requests that make hidden displays, and those to one of them.

use std::collections::HashMap;
use std::thread::{self, JoinHandle};

use super::watch::{Mark, Watch};
use super::{Reply, numbers};
use crate::{Display, Fault, HiddenDisplay, Phone, State};

/// The events of each display that this process has made.
#[derive(Default)]
pub(super) struct Hidden(HashMap<u32, Watch>);

impl Hidden {
    /// Answers `display WIDTH HEIGHT DPI UNLOCKED`.
    pub fn create(&mut self, phone: &Phone, words: &[&str]) -> Reply {
        let Some(&[width, height, density, unlocked]) = numbers::<i32>(&words[1..]).as_deref() else {
            return Reply::bad_request();
        };
        let display = Display { width, height, density, legible: phone.state().display.legible, ..Display::default() };
        match phone.change(|state| add(state, display, unlocked != 0)) {
            Ok(id) => {
                self.0.insert(id, Watch::new(&phone.on(id)));
                Reply::new("ok", id.to_string())
            }
            Err(why) => Reply::new("refused", why),
        }
    }

    /// Answers `DISPLAY REQUEST`, on a thread of its own.
    pub fn answer(&self, phone: &Phone, id: &str, words: &[&str]) -> Option<JoinHandle<()>> {
        let display = words.first().and_then(|display| display.parse().ok()).unwrap_or(0);
        let exists = phone.state().hidden.iter().any(|hidden| hidden.id == display);
        let Some(watch) = self.0.get(&display).filter(|_| exists).cloned() else {
            Reply::new("gone", "").send(id, Mark::default());
            return None;
        };
        let (phone, id, request) = (phone.clone(), id.to_owned(), words[1..].join(" "));
        Some(thread::spawn(move || {
            let (words, before): (Vec<&str>, _) = (request.split(' ').collect(), watch.mark());
            match words[0] {
                "quiet" | "next" => watch.wait(&request).send(&id, watch.mark()),
                "close" => {
                    phone.change(|state| state.hidden.retain(|hidden| hidden.id != display));
                    Reply::new("ok", "").send(&id, before);
                }
                _ => super::answer(&phone.on(display), &watch, &words).send(&id, before),
            }
        }))
    }
}

fn add(state: &mut State, display: Display, always_unlocked: bool) -> Result<u32, &'static str> {
    if state.api < 34 {
        return Err("it needs Android 14 or later");
    }
    if state.take_fault(Fault::BridgeHasNoContext) || state.take_fault(Fault::DisplayRefused) {
        return Err("java.lang.SecurityException: Requires ADD_TRUSTED_DISPLAY permission");
    }
    // Android never gives an id twice.
    state.last_display_id += 1;
    let (id, pid) = (state.last_display_id, std::process::id());
    state.hidden.push(HiddenDisplay { id, pid, display, always_unlocked, ..HiddenDisplay::default() });
    Ok(id)
}

/// As Android does when the process dies.
pub(super) fn close_all(phone: &Phone) {
    if !phone.state().hidden.is_empty() {
        phone.change(|state| state.hidden.clear());
    }
}
