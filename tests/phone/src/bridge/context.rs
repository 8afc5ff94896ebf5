//! The requests that need the bridge's `Context`.

use std::sync::Mutex;

use super::Reply;
use super::actions::decode;
use crate::commands::die;
use crate::{Fault, Phone};

pub(super) const NAMES: [&str; 5] = ["lock", "clip", "copy", "hold", "restore"];

/// The text that is held on the clipboard, and what was there before. It ends with the process.
static HELD: Mutex<Option<(String, String)>> = Mutex::new(None);

/// `None` for a bad request.
pub(super) fn answer(phone: &Phone, words: &[&str]) -> Option<Reply> {
    if let Some(refusal) = lacking(phone) {
        return Some(refusal);
    }
    let state = phone.state();
    match *words {
        ["lock"] => {
            let awake = if state.ui.awake { "awake" } else { "asleep" };
            Some(Reply::new("ok", format!("{awake} {}", if state.ui.locked { "locked" } else { "unlocked" })))
        }
        ["clip"] => Some(Reply::new("ok", read(phone))),
        ["copy", text] => {
            copy(phone, decode(text)?);
            Some(Reply::new("ok", ""))
        }
        ["hold", text] => Some(hold(phone, decode(text)?)),
        ["restore"] => {
            restore(phone);
            Some(Reply::new("ok", ""))
        }
        _ => None,
    }
}

/// The answer of a bridge that cannot have its `Context`.
pub(super) fn lacking(phone: &Phone) -> Option<Reply> {
    let state = phone.state();
    if phone.strikes(&state, Fault::ContextCrashesBridge) {
        die();
    }
    let refusal = || Reply::new("refused", "java.lang.NoSuchFieldException: mSystemThread");
    phone.strikes(&state, Fault::BridgeHasNoContext).then(refusal)
}

fn read(phone: &Phone) -> String {
    let state = phone.state();
    match &*HELD.lock().expect("no thread panics") {
        Some((_, saved)) => format!("text {saved}"),
        None if state.ui.locked || state.clipboard.is_empty() => "empty".into(),
        None if phone.strikes(&state, Fault::ClipboardHoldsPicture) => "other".into(),
        None if phone.strikes(&state, Fault::ClipboardHoldsPassword) => "sensitive".into(),
        None => format!("text {}", state.clipboard),
    }
}

fn copy(phone: &Phone, text: String) {
    match &mut *HELD.lock().expect("no thread panics") {
        Some((_, saved)) => *saved = text,
        None if phone.take_fault(Fault::ClipboardWriteLost) => {}
        None => phone.change(|state| state.clipboard = text),
    }
}

fn hold(phone: &Phone, text: String) -> Reply {
    restore(phone);
    if phone.take_fault(Fault::ClipboardHoldsPicture) {
        return Reply::new("declined", "");
    }
    phone.change(|state| {
        *HELD.lock().expect("no thread panics") = Some((text.clone(), state.clipboard.clone()));
        if !state.take_fault(Fault::ClipboardWriteLost) {
            state.clipboard.clone_from(&text);
        }
        if state.clipboard == text {
            Reply::new("ok", "")
        } else {
            Reply::new("refused", "Android did not take the text")
        }
    })
}

pub(super) fn restore(phone: &Phone) {
    if let Some((text, saved)) = HELD.lock().expect("no thread panics").take() {
        phone.change(|state| {
            if state.clipboard == text {
                state.clipboard = saved;
            }
        });
    }
}
