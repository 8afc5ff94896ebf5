//! `input`. A swipe returns at once, where the real one takes as long as it lasts.

use super::{Call, Outcome, die, exception, fail};
use crate::ui::keys::{self, Modifiers};
use crate::ui::{Motion, Touch};
use crate::{Fault, Phone, State, now_ms};

const SOURCES: [&str; 9] =
    ["keyboard", "dpad", "gamepad", "touchscreen", "mouse", "stylus", "trackball", "touchpad", "joystick"];

pub(super) fn run(call: &Call, mut args: &[&str]) -> Outcome {
    let api = call.state.api;
    if args.first().is_some_and(|source| SOURCES.contains(source)) {
        args = &args[1..];
    }
    let mut phone = call.phone.clone();
    if let (["-d", display, rest @ ..], 29..) = (args, api) {
        (phone, args) = (phone.on(display.parse().unwrap_or(0)), rest);
    }
    let [command, args @ ..] = args else { return fail(0, "Usage: input [<source>] <command> [<arg>...]") };
    let since = match *command {
        "text" | "keyevent" | "tap" | "swipe" | "draganddrop" | "press" | "roll" => 0,
        "motionevent" => 29,
        "keycombination" => 31,
        _ => u32::MAX,
    };
    if api < since {
        if api < 31 {
            return fail(1, format!("Error: Unknown command: {command}"));
        }
        println!("Unknown command: {command}");
        return Ok(());
    }

    let injected = match (call.is_app() || call.strikes(Fault::InjectionRefused), api) {
        (true, 33..) => Err("SecurityException: Injecting input events requires the caller (or the source of the \
                             instrumentation, if any) to have the INJECT_EVENTS permission."
            .into()),
        (true, _) => {
            Err("SecurityException: Injecting to another application requires INJECT_EVENTS permission".into())
        }
        (false, _) if *command == "text" && args.first().is_some_and(|text| !text.chars().all(keys::can_type)) => {
            Err("NullPointerException: Attempt to get length of null array".into())
        }
        (false, _) => inject(&phone, &call.state, command, args)
            .ok_or(format!("IllegalArgumentException: Error: Invalid arguments for command: {command}")),
    };
    match injected {
        Ok(()) if call.strikes(Fault::InputHangsAfterwards) => call.phone.hang(),
        Ok(()) => Ok(()),
        Err(thrown) if api >= 31 => exception(command, &thrown),
        // Until Android 12 it is a Java program of its own.
        Err(thrown) => {
            if !thrown.starts_with("NullPointer") {
                eprintln!("java.lang.{thrown}");
            }
            die()
        }
    }
}

/// `None` when the arguments are wrong.
fn inject(phone: &Phone, state: &State, command: &str, args: &[&str]) -> Option<()> {
    phone.await_animation();
    let number = |at: usize| Some(args.get(at)?.parse::<f32>().ok()? as i32);
    let point = |at: usize| number(at).zip(number(at + 1));
    let duration = || args.get(4).map_or(Some(300), |ms| Some(u64::try_from(ms.parse::<i32>().ok()?).unwrap_or(300)));
    match (command, args) {
        ("text", [text, ..]) => phone.type_text(&text.replace("%s", " ")),
        ("tap", _) => phone.touch(Touch::tap(number(0)?, number(1)?)),
        ("swipe", _) => phone.touch(Touch::swipe(point(0)?, point(2)?, duration()?)),
        ("draganddrop", _) => phone.touch(Touch { hold_ms: 400, ..Touch::swipe(point(0)?, point(2)?, duration()?) }),
        ("press", _) => phone.key(keys::code("DPAD_CENTER")),
        ("roll", _) => drop(point(0)?),
        ("motionevent", [action, ..]) => {
            let motions =
                [("DOWN", Motion::Down), ("MOVE", Motion::Move), ("UP", Motion::Up), ("CANCEL", Motion::Cancel)];
            let motion = motions.into_iter().find(|motion| action.eq_ignore_ascii_case(motion.0))?.1;
            phone.motion(motion, point(1)?, now_ms());
        }
        ("keyevent", ["--doubletap", key, ..]) if state.api >= 31 => (0..2).for_each(|_| phone.key(keys::code(key))),
        ("keyevent", [first, ..]) => {
            let modifiers = Modifiers { long_press: *first == "--longpress", ctrl: false };
            args[usize::from(modifiers.long_press)..].iter().for_each(|key| phone.key_with(keys::code(key), modifiers));
        }
        ("keycombination", _) => {
            let names = if state.api >= 33 && args.first() == Some(&"-t") { args.get(2..)? } else { args };
            let codes: Vec<u32> = names.iter().map(|name| keys::code(name)).collect();
            if codes.len() < 2 || codes.contains(&0) {
                return None;
            }
            let is_ctrl = |code: &u32| keys::name(*code).starts_with("CTRL_");
            // Android 12 sends the keys without their meta state.
            let modifiers = Modifiers { ctrl: state.api >= 33 && codes.iter().any(is_ctrl), long_press: false };
            codes.into_iter().filter(|code| !is_ctrl(code)).for_each(|code| phone.key_with(code, modifiers));
        }
        _ => return None,
    }
    Some(())
}
