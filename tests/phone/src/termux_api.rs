//! `$PREFIX/libexec/termux-api`, and the Termux:API app behind it.
//!
//! [`Phone::personal`] holds what it reads, [`Phone::termux_api`] its permissions and faults, and [`Phone::effects`]
//! what it did. Uninstalling `com.termux.api` makes every call hang.

mod acting;
mod app;
mod intent;
mod notification;
mod personal;
mod reading;
mod shade;

use std::process::ExitCode;

pub use app::{App, Effect, Fix, Owner};
use intent::Intent;
pub use notification::{Button, ChatMessage, Notification, NotificationAct};
pub use personal::{CalendarEvent, Contact, Counts, LoggedCall, Message, Personal};
use serde_json::{Value, json};
pub use shade::dump as notification_dump;

use crate::{Phone, Uid};

/// What the client prints, or `None` if the app never connects back.
type Answer = Option<String>;

const PERMISSIONS: [(&str, &[&str]); 9] = [
    ("Brightness", &["WRITE_SETTINGS"]),
    ("CallLog", &["READ_CALL_LOG"]),
    ("CameraPhoto", &["CAMERA"]),
    ("ContactList", &["READ_CONTACTS"]),
    ("Location", &["ACCESS_FINE_LOCATION"]),
    ("MicRecorder", &["RECORD_AUDIO"]),
    ("SmsInbox", &["READ_SMS", "READ_CONTACTS"]),
    ("SmsSend", &["READ_PHONE_STATE", "SEND_SMS"]),
    ("TelephonyCall", &["CALL_PHONE"]),
];

/// Exits with 0 whatever happens in the app, and waits for ever if nothing does.
pub fn main(args: &[String]) -> ExitCode {
    let phone = Phone::current();
    let is_reached = Uid::current() == Uid::App && phone.packages().get().contains_key("com.termux.api");
    let Some(intent) = Intent::parse(args, phone.state().api).filter(|_| is_reached) else { phone.hang() };
    if phone.termux_api().get().frozen {
        phone.store("termux-api-late").change(|late: &mut Vec<Intent>| late.push(intent));
        phone.hang();
    }
    let Some(answer) = receive(&phone, &intent) else { phone.hang() };
    print!("{answer}");
    ExitCode::SUCCESS
}

impl Phone {
    /// Lets a frozen app run again. It acts on what it was sent meanwhile, though nobody hears its answers.
    pub fn thaw_termux_api(&self) {
        self.termux_api().change(|app| app.frozen = false);
        for intent in self.store::<Vec<Intent>>("termux-api-late").change(std::mem::take) {
            receive(self, &intent);
        }
    }
}

fn receive(phone: &Phone, intent: &Intent) -> Answer {
    let app = phone.termux_api().get();
    let needed = PERMISSIONS.iter().filter(|(method, _)| *method == intent.method).flat_map(|(_, needed)| *needed);
    let missing: Vec<_> =
        needed.filter(|name| app.denied.contains(**name)).map(|name| format!("android.permission.{name}")).collect();
    if !missing.is_empty() {
        let (plural, missing) = (if missing.len() > 1 { "s" } else { "" }, missing.join(" ,"));
        let error = format!("Please grant the following permission{plural} to use this command: {missing}");
        return printed(json!({ "error": error }));
    }
    let method: fn(&Phone, &App, &Intent) -> Answer = match intent.method.as_str() {
        "BatteryStatus" => reading::battery,
        "CallLog" => reading::call_log,
        "CameraInfo" => reading::cameras,
        "ContactList" => reading::contacts,
        "Location" => reading::location,
        "NotificationList" => shade::list,
        "Sensor" => reading::sensor,
        "SmsInbox" => reading::messages,
        "Brightness" => acting::brightness,
        "CameraPhoto" => acting::photo,
        "Clipboard" => acting::clipboard,
        "Dialog" => acting::dialog,
        "MicRecorder" => acting::microphone,
        "Notification" => acting::notify,
        "NotificationRemove" => |_, _, _| Some(String::new()),
        "SmsSend" => acting::send_sms,
        "TelephonyCall" => acting::call,
        "TextToSpeech" => acting::speak,
        "Torch" => acting::torch,
        "Vibrate" => acting::vibrate,
        "Volume" => acting::volume,
        _ => return None,
    };
    method(phone, &app, intent)
}

fn printed(value: Value) -> Answer {
    Some(format!("{value:#}\n"))
}
