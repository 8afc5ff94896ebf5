//! The requests that change something.

use super::{Reply, numbers, tree};
use crate::ui::Motion;
use crate::ui::keys::Modifiers;
use crate::{Fault, Phone, View};

pub(super) const NAMES: [&str; 4] = ["touch", "keys", "text", "progress"];
const META_CTRL_ON: i32 = 0x1000;
const ACTION_UP: i32 = 1;

/// `None` for a bad request.
pub(super) fn perform(phone: &Phone, words: &[&str]) -> Option<Reply> {
    match *words {
        [kind @ ("touch" | "keys"), ref steps @ ..] => inject(phone, kind == "touch", &numbers(steps)?),
        ["text", handle, text] => {
            let text = decode(text)?;
            Some(on_node(phone, handle, |view| phone.set_text(Some(view.name()), &text)))
        }
        ["progress", handle, value] => {
            let value: f32 = value.parse().ok()?;
            Some(on_node(phone, handle, |view| phone.set_progress(view.name(), value as u32)))
        }
        _ => None,
    }
}

/// The pauses are added up, not waited for.
fn inject(phone: &Phone, touch: bool, numbers: &[i32]) -> Option<Reply> {
    let (steps @ [_, ..], []) = numbers.as_chunks::<4>() else { return None };
    if phone.take_fault(Fault::InjectionRefused) {
        let exception = "java.lang.SecurityException: Injecting input events requires the INJECT_EVENTS permission";
        return Some(Reply::new("refused", exception));
    }
    let mut at_ms = 0;
    for &[pause, action, first, second] in steps {
        at_ms += u64::try_from(pause).ok()?;
        if touch {
            let motion = [Motion::Down, Motion::Up, Motion::Move].get(usize::try_from(action).ok()?)?;
            phone.motion(*motion, (first, second), at_ms);
        } else if action == ACTION_UP {
            let modifiers = Modifiers { ctrl: second & META_CTRL_ON != 0, long_press: false };
            phone.key_with(first.try_into().ok()?, modifiers);
        }
    }
    Some(Reply::new("ok", ""))
}

fn on_node(phone: &Phone, handle: &str, act: impl Fn(&View) -> bool) -> Reply {
    let status = match tree::targets(phone).iter().find(|target| target.0 == handle) {
        None => "changed",
        Some((_, view)) if act(view) => "ok",
        Some(_) => "declined",
    };
    Reply::new(status, "")
}

fn decode(text: &str) -> Option<String> {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (escape, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(escape, 16).ok()?);
        bytes.extend(rest.as_bytes());
    }
    String::from_utf8(bytes).ok()
}
