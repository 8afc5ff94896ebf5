//! The methods that change something. Most say nothing, whether they worked or not.

use std::fs;
use std::mem::replace;
use std::path::Path;

use serde_json::json;

use super::app::is_unrestricted;
use super::{Answer, App, Effect, Intent, Owner, printed};
use crate::{Frame, Phone};

fn silently(phone: &Phone, effects: impl IntoIterator<Item = Effect>) -> Answer {
    phone.record("effects", effects);
    Some(String::new())
}

fn text(intent: &Intent, name: &str) -> Option<String> {
    intent.text(name).map(str::to_owned)
}

pub fn send_sms(phone: &Phone, _: &App, intent: &Intent) -> Answer {
    let slot = intent.number("slot").filter(|slot| *slot != -1);
    let sims = phone.state().properties.remove("gsm.sim.state").unwrap_or_else(|| "LOADED".into());
    let has_sim = sims.split(',').zip(0..).any(|(state, index)| state == "LOADED" && slot.unwrap_or(index) == index);
    let message = |to: &str| Effect::Sms { to: to.into(), text: intent.input.trim().into(), slot };
    silently(phone, intent.texts("recipients").into_iter().filter(|_| has_sim).map(message))
}

pub fn call(phone: &Phone, app: &App, intent: &Intent) -> Answer {
    let number = text(intent, "number").filter(|_| app.may_start_activities(phone));
    silently(phone, number.map(|number| Effect::Call { number }))
}

pub fn notify(phone: &Phone, _: &App, intent: &Intent) -> Answer {
    let (title, id) = (text(intent, "title").unwrap_or_default(), text(intent, "id"));
    silently(phone, [Effect::Notification { title, text: intent.input.trim().into(), id }])
}

pub fn speak(phone: &Phone, app: &App, intent: &Intent) -> Answer {
    if app.speech_fails {
        std::thread::sleep(std::time::Duration::from_secs(10));
        return silently(phone, []);
    }
    if intent.text("engine") == Some("LIST_AVAILABLE") {
        return printed(json!([{ "name": "com.example.tts", "label": "Speech", "default": true }]));
    }
    let (language, region) = (text(intent, "language"), text(intent, "region"));
    silently(phone, [Effect::Speech { text: intent.input.clone(), language, region }])
}

pub fn torch(phone: &Phone, _: &App, intent: &Intent) -> Answer {
    silently(phone, [Effect::Torch { on: intent.flag("enabled").unwrap_or(false) }])
}

pub fn vibrate(phone: &Phone, _: &App, intent: &Intent) -> Answer {
    silently(phone, [Effect::Vibration { milliseconds: intent.number("duration_ms").unwrap_or(1000) }])
}

pub fn brightness(phone: &Phone, _: &App, intent: &Intent) -> Answer {
    let level = intent.number("brightness").unwrap_or(0).clamp(0, 255);
    silently(phone, [Effect::Brightness { level, automatic: intent.flag("auto") }])
}

pub fn volume(phone: &Phone, app: &App, intent: &Intent) -> Answer {
    if intent.action.as_deref() != Some("set-volume") {
        let row = |(stream, (volume, most))| json!({ "stream": stream, "volume": volume, "max_volume": most });
        return printed(app.volumes.clone().into_iter().map(row).collect());
    }
    let stream = intent.text("stream").unwrap_or("null");
    let Some(&(before, most)) = app.volumes.get(stream) else {
        return Some(format!("ERROR: Unknown stream: {stream}\n"));
    };
    if !(app.do_not_disturb && stream == "ring") {
        let volume = intent.number("volume").unwrap_or(before).clamp(0, most);
        phone.termux_api().change(|app| app.volumes.insert(stream.into(), (volume, most)));
    }
    silently(phone, [])
}

pub fn clipboard(phone: &Phone, _: &App, intent: &Intent) -> Answer {
    if intent.text("api_version") == Some("2") && intent.flag("set") == Some(true) {
        phone.change(|state| state.write_clipboard(intent.input.clone()));
        return silently(phone, []);
    }
    Some(if is_unrestricted(phone) { phone.state().clipboard } else { String::new() })
}

pub fn dialog(phone: &Phone, app: &App, intent: &Intent) -> Answer {
    // While a dialog is up, Android shows that one again and drops the new one.
    if !app.may_start_activities(phone) || phone.termux_api().change(|app| replace(&mut app.shows_dialog, true)) {
        return None;
    }
    let [widget, title, hint, values] = ["input_method", "input_title", "input_hint", "input_values"]
        .map(|name| text(intent, name).unwrap_or_default());
    let values = values.replace("\\,", "\0");
    let values = values.split_terminator(',').map(|value| value.trim().replace('\0', ",")).collect();
    let is_confirm = widget == "confirm";
    phone.record("effects", [Effect::Dialog { widget, title, hint, values }]);
    phone.wait_until(|| phone.termux_api().get().owner.is_some());
    let close = |app: &mut App| {
        app.shows_dialog = false;
        app.owner.take()
    };
    let (code, text) = match phone.termux_api().change(close)? {
        Owner::Accepts(_) if is_confirm => (0, "yes".into()),
        Owner::Declines if is_confirm => (0, "no".into()),
        Owner::Accepts(text) => (-1, text),
        Owner::Declines | Owner::Dismisses => (-2, String::new()),
    };
    printed(json!({ "code": code, "text": text }))
}

/// Writes the simulation's file `photo` if there is one, and else a black PNG.
pub fn photo(phone: &Phone, app: &App, intent: &Intent) -> Answer {
    let Some(file) = intent.text("file") else { return Some("ERROR: File path not passed\n".into()) };
    let taken = app.may_sense(phone).then(|| phone.read("photo").unwrap_or_else(|| Frame::black((400, 300)).png()));
    if let Err(error) = fs::write(file, taken.as_deref().unwrap_or_default()) {
        return Some(format!("Error writing image: {error}\n"));
    }
    silently(phone, taken.map(|_| Effect::Photo { camera: text(intent, "camera").unwrap_or_else(|| "0".into()) }))
}

/// Writes at once an MP4 file's boxes, with no sound in them.
pub fn microphone(phone: &Phone, app: &App, intent: &Intent) -> Answer {
    match intent.action.as_deref() {
        Some("record") => {}
        Some("quit") => return silently(phone, [Effect::RecordingStopped]).map(|_| "Recording finished\n".into()),
        other => return Some(format!("\nUnknown command: {}\n", other.unwrap_or("null"))),
    }
    let (file, milliseconds) = (intent.text("file")?, intent.number("limit").unwrap_or(900_000).max(1000));
    if Path::new(file).exists() {
        return Some(format!("\nFile: {file} already exists! Please specify a different filename\n"));
    }
    let sound = vec![0; milliseconds as usize * intent.number("bitrate").unwrap_or(12_200) as usize / 8000];
    let boxes: [(&[u8], &[u8]); 3] = [(b"ftyp", b"mp42\0\0\0\0"), (b"mdat", &sound), (b"moov", &[0; 16])];
    let written = boxes[..if app.recorder_stalls { 2 } else { 3 }].iter();
    let bytes = written.flat_map(|(name, body)| [&(body.len() as u32 + 8).to_be_bytes(), *name, body].concat());
    if let Err(error) = fs::write(file, bytes.collect::<Vec<u8>>()) {
        return Some(format!("\nRecording error: {error}\n"));
    }
    phone.record("effects", [Effect::Recording { milliseconds }]);
    Some(format!("Recording started: {file} \nMax Duration: 00:{:02}\n", milliseconds / 1000))
}
