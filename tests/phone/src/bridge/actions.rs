//! The requests that change something.

use super::{Reply, numbers, tree};
use crate::ui::keys::Modifiers;
use crate::ui::{Motion, xml};
use crate::{Fault, Input, Phone, Rect, View};

pub(super) const NAMES: [&str; 6] = ["touch", "keys", "pinch", "text", "progress", "perform"];
const META_CTRL_ON: i32 = 0x1000;
const ACTION_UP: i32 = 1;
/// The width and height of a character in a replayed text, which wraps at its node's edge.
const CHARACTER: (i32, i32) = (20, 50);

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
        ["pinch", ref steps @ ..] => pinch(phone, &numbers(steps)?),
        ["perform", handle, id] => {
            let id: i32 = id.parse().ok()?;
            let Some((view, actions)) = replayed(phone, handle) else { return Some(Reply::new("changed", "")) };
            let label = actions.lines().find_map(|line| line.strip_prefix(&format!("{id} ")));
            let label = label.filter(|_| !view.disabled);
            label.inspect(|label| phone.receive(Input::Action((*label).into()), view.bounds.centre()));
            Some(Reply::new(if label.is_some() { "ok" } else { "declined" }, ""))
        }
        _ => None,
    }
}

pub(super) fn locate(phone: &Phone, words: &[&str]) -> Option<Reply> {
    let [_, handle, start, length] = *words else { return None };
    let (start, length): (i32, i32) = (start.parse().ok()?, length.parse().ok()?);
    let Some((View { bounds, .. }, _)) = replayed(phone, handle) else { return Some(Reply::new("changed", "")) };
    let columns = (bounds.width() / CHARACTER.0).max(1);
    let shown = (start..start + length).filter_map(|at| {
        let (left, top) = (bounds.left + at % columns * CHARACTER.0, bounds.top + at / columns * CHARACTER.1);
        Rect::new(left, top, left + CHARACTER.0, top + CHARACTER.1).intersect(bounds)
    });
    Some(Reply::new("ok", shown.map(|character| format!("{character}\n")).collect::<String>()))
}

/// Only a replayed capture has nodes with links or actions, and it names their handles itself.
fn replayed(phone: &Phone, handle: &str) -> Option<(View, String)> {
    xml::by_handle(&String::from_utf8_lossy(&phone.replayed_xml(&phone.state())?), handle)
}

/// InputDispatcher drops a gesture whose fingers do not land and lift in order.
fn pinch(phone: &Phone, numbers: &[i32]) -> Option<Reply> {
    let (steps @ [first, .., last], []) = numbers.as_chunks::<6>() else { return None };
    let mut actions: Vec<i32> = steps.iter().map(|step| step[1]).collect();
    actions.dedup();
    if actions == [0, 0x105, 2, 0x106, 1] {
        let fingers = |step: &[i32; 6]| [(step[2], step[3]), (step[4], step[5])];
        phone.receive(Input::Pinch { from: fingers(first), to: fingers(last) }, fingers(first)[0]);
    }
    Some(Reply::new("ok", ""))
}

/// The pauses are added up, not waited for.
fn inject(phone: &Phone, touch: bool, numbers: &[i32]) -> Option<Reply> {
    let (steps @ [_, ..], []) = numbers.as_chunks::<4>() else { return None };
    if phone.take_fault(Fault::InjectionRefused) {
        let exception = "java.lang.SecurityException: Injecting input events requires the INJECT_EVENTS permission";
        return Some(Reply::new("refused", exception));
    }
    phone.await_animation();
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

pub(super) fn decode(text: &str) -> Option<String> {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (escape, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(escape, 16).ok()?);
        bytes.extend(rest.as_bytes());
    }
    String::from_utf8(bytes).ok()
}
