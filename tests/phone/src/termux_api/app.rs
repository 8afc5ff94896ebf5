//! What Android allows the app, what its hardware finds, and what it has done.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::{Phone, Store, ui};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct App {
    /// Permissions that it lacks, by short name: `SEND_SMS`.
    pub denied: BTreeSet<String>,
    pub notification_access: bool,
    /// Without "Display over other apps", dialogs and calls start only while Termux is in front.
    pub may_draw_over_apps: bool,
    /// The camera, new fixes and the sensors work only while Termux is in front.
    pub background_limits: bool,
    /// It answers nothing until [`Phone::thaw_termux_api`].
    pub frozen: bool,
    /// The speech engine fails to start.
    pub speech_fails: bool,
    /// A dialog is on the screen.
    pub shows_dialog: bool,
    /// The recorder never closes its file.
    pub recorder_stalls: bool,
    /// Android ignores changes to the ring volume.
    pub do_not_disturb: bool,
    /// What the owner does with the next dialog. Until there is something, the dialog stays up.
    pub owner: Option<Owner>,
    pub last_fix: Option<Fix>,
    /// What a new request finds; `None` indoors with no network.
    pub next_fix: Option<Fix>,
    /// Each stream's volume and its maximum.
    pub volumes: BTreeMap<String, (i32, i32)>,
    /// The zero of the digits in which the phone's language writes dates.
    pub zero: char,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Owner {
    /// Presses Yes, or types or picks this and presses OK.
    Accepts(String),
    /// Presses No or Cancel.
    Declines,
    /// Presses Back.
    Dismisses,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fix {
    pub latitude: f64,
    pub longitude: f64,
    pub accuracy: f64,
    pub provider: String,
    pub age_ms: u64,
}

impl Default for App {
    fn default() -> Self {
        let fix =
            Fix { latitude: 39.9087, longitude: 116.3975, accuracy: 18.5, provider: "network".into(), age_ms: 40 };
        let streams = [("call", 5), ("system", 7), ("ring", 7), ("music", 15), ("alarm", 7), ("notification", 7)];
        Self {
            denied: BTreeSet::new(),
            notification_access: true,
            may_draw_over_apps: true,
            background_limits: false,
            frozen: false,
            speech_fails: false,
            shows_dialog: false,
            recorder_stalls: false,
            do_not_disturb: false,
            owner: None,
            last_fix: None,
            next_fix: Some(fix),
            volumes: streams.map(|(stream, most)| (stream.to_owned(), (4, most))).into(),
            zero: '0',
        }
    }
}

impl App {
    pub(super) fn may_start_activities(&self, phone: &Phone) -> bool {
        self.may_draw_over_apps || is_unrestricted(phone)
    }

    pub(super) fn may_sense(&self, phone: &Phone) -> bool {
        !self.background_limits || is_unrestricted(phone)
    }
}

/// Android 10 began to restrict apps that are not in front.
pub(super) fn is_unrestricted(phone: &Phone) -> bool {
    let state = phone.state();
    state.api < 29 || state.foreground().0 == ui::TERMUX
}

/// Something that the owner, or someone else, would notice.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "effect", rename_all = "snake_case")]
pub enum Effect {
    Sms { to: String, text: String, slot: Option<i32> },
    Call { number: String },
    Notification { title: String, text: String, id: Option<String> },
    Speech { text: String, language: Option<String>, region: Option<String> },
    Dialog { widget: String, title: String, hint: String, values: Vec<String> },
    Torch { on: bool },
    Vibration { milliseconds: i32 },
    Brightness { level: i32, automatic: Option<bool> },
    Photo { camera: String },
    Recording { milliseconds: i32 },
    RecordingStopped,
}

impl Phone {
    pub fn termux_api(&self) -> Store<App> {
        self.store("termux-api")
    }

    /// Oldest first.
    pub fn effects(&self) -> Vec<Effect> {
        self.journal("effects")
    }
}
