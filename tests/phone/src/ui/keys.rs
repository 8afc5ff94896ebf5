//! Keys and text.

use super::{Event, Field, Input, Screen, View, Window};
use crate::{Fault, Phone, State};

pub const HOME: u32 = 3;
pub const BACK: u32 = 4;
pub const ENTER: u32 = 66;
pub const DEL: u32 = 67;
pub const APP_SWITCH: u32 = 187;

/// Runs of KeyEvent's names, each with its first code. Letters and digits are computed.
const NAMES: [(u32, &str); 9] = [
    (0, "UNKNOWN SOFT_LEFT SOFT_RIGHT HOME BACK CALL ENDCALL"),
    (17, "STAR POUND DPAD_UP DPAD_DOWN DPAD_LEFT DPAD_RIGHT DPAD_CENTER VOLUME_UP VOLUME_DOWN POWER CAMERA CLEAR"),
    (
        55,
        "COMMA PERIOD ALT_LEFT ALT_RIGHT SHIFT_LEFT SHIFT_RIGHT TAB SPACE SYM EXPLORER ENVELOPE ENTER DEL GRAVE MINUS \
         EQUALS LEFT_BRACKET RIGHT_BRACKET BACKSLASH SEMICOLON APOSTROPHE SLASH AT NUM HEADSETHOOK FOCUS PLUS MENU \
         NOTIFICATION SEARCH MEDIA_PLAY_PAUSE MEDIA_STOP MEDIA_NEXT MEDIA_PREVIOUS MEDIA_REWIND MEDIA_FAST_FORWARD MUTE \
         PAGE_UP PAGE_DOWN",
    ),
    (
        111,
        "ESCAPE FORWARD_DEL CTRL_LEFT CTRL_RIGHT CAPS_LOCK SCROLL_LOCK META_LEFT META_RIGHT FUNCTION SYSRQ BREAK \
         MOVE_HOME MOVE_END INSERT FORWARD MEDIA_PLAY MEDIA_PAUSE",
    ),
    (164, "VOLUME_MUTE"),
    (187, "APP_SWITCH"),
    (219, "ASSIST BRIGHTNESS_DOWN BRIGHTNESS_UP MEDIA_AUDIO_TRACK SLEEP WAKEUP"),
    (276, "SOFT_SLEEP CUT COPY PASTE"),
    (312, "RECENT_APPS"),
];

fn named_keys() -> impl Iterator<Item = (u32, String)> {
    let runs = NAMES.into_iter().flat_map(|(first, names)| (first..).zip(names.split(' ').map(str::to_owned)));
    runs.chain((7..).zip('0'..='9').chain((29..).zip('A'..='Z')).map(|(code, name)| (code, name.to_string())))
}

/// As `KeyEvent.keyCodeFromString`: a number is a code, and what is not known is 0.
pub fn code(name: &str) -> u32 {
    let bare = name.strip_prefix("KEYCODE_").unwrap_or(name);
    name.parse().ok().or_else(|| Some(named_keys().find(|key| key.1 == bare)?.0)).unwrap_or(0)
}

pub fn name(code: u32) -> String {
    named_keys().find(|key| key.0 == code).map_or(code.to_string(), |key| key.1)
}

/// Whether the virtual keyboard's map has keys for the character.
pub fn can_type(character: char) -> bool {
    matches!(character, ' '..='~' | '\n' | '\t')
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Modifiers {
    pub ctrl: bool,
    pub long_press: bool,
}

fn to_focus(input: Input, windows: &[Window]) -> Event {
    let window = windows.iter().find(|window| window.focused);
    Event::new(input, window, window.and_then(|window| window.root.find(&|view| view.focused)))
}

impl Phone {
    pub fn key(&self, code: u32) {
        self.key_with(code, Modifiers::default());
    }

    pub fn key_with(&self, code: u32, Modifiers { ctrl, long_press }: Modifiers) {
        self.deliver(|state, windows| {
            if state.replay.is_none() {
                state.press(code, ctrl);
            }
            let (long_press, ctrl) = (if long_press { "LONG+" } else { "" }, if ctrl { "CTRL+" } else { "" });
            to_focus(Input::Key(format!("{long_press}{ctrl}{}", name(code))), windows)
        });
    }

    /// Sends characters as key events, so a newline is Enter.
    pub fn type_text(&self, text: &str) {
        self.deliver(|state, windows| {
            let drops = state.take_fault(Fault::DropsKeystrokes);
            for (index, character) in text.chars().enumerate() {
                if state.replay.is_none() && !(drops && index % 4 == 3) {
                    state.type_character(character);
                }
            }
            to_focus(Input::Text(text.into()), windows)
        });
    }

    /// ACTION_SET_TEXT on the field with this [`View::name`], or on the focused one. Whether it was accepted.
    pub fn set_text(&self, name: Option<&str>, text: &str) -> bool {
        let mut accepted = false;
        self.deliver(|state, windows| {
            let wanted = |view: &View| view.editable && name.map_or(view.focused, |name| view.name() == name);
            let found = windows.iter().find_map(|window| Some((window, window.root.find(&wanted)?)));
            let mut fields = Field::ALL.into_iter().chain([Field::Query]);
            let field = fields.find(|field| found.is_some_and(|found| found.1.name() == field.id()));
            accepted = found.is_some() && !state.take_fault(Fault::RefusesSetText);
            if let Some(field) = field.filter(|_| accepted) {
                state.ui.form.set(field, text);
                state.ui.form.body_is_styled &= field != Field::Body;
            }
            Event::new(Input::SetText(text.into()), found.map(|found| found.0), found.map(|found| found.1))
        });
        accepted
    }
}

impl State {
    pub(super) fn press(&mut self, code: u32, ctrl: bool) {
        let (name, ui) = (name(code), &mut self.ui);
        match name.as_str() {
            "POWER" if ui.awake => ui.sleep(),
            "POWER" | "WAKEUP" => ui.awake = true,
            "SLEEP" => ui.sleep(),
            _ if !ui.awake => {}
            "MENU" if ui.locked => ui.dismiss_lock(),
            _ if ui.locked => {}
            "HOME" => self.open(Screen::Launcher),
            "APP_SWITCH" | "RECENT_APPS" => self.open(Screen::Recents),
            "NOTIFICATION" => ui.shade_open ^= true,
            "BACK" if ui.shade_open => ui.shade_open = false,
            "BACK" if ui.keyboard_shown => ui.keyboard_shown = false,
            "BACK" if ui.dialog.is_some() => ui.dialog = None,
            "BACK" => {
                ui.leave_screen();
                ui.stack.pop();
            }
            name if self.app_has_focus() => self.edit(name, ctrl),
            _ => {}
        }
    }

    fn app_has_focus(&self) -> bool {
        self.ui.awake && !self.ui.locked && !self.ui.shade_open && self.ui.dialog.is_none()
    }

    fn edit(&mut self, key: &str, ctrl: bool) {
        if key == "PASTE" && self.take_fault(Fault::IgnoresPasteKey) {
            return;
        }
        let form = &mut self.ui.form;
        let length = form.focus.map_or(0, |field| form.value(field).chars().count());
        match (key, ctrl) {
            ("PASTE", _) | ("V", true) => {
                // A one-line field turns pasted line breaks into spaces.
                let one_line = form.focus.is_some_and(|field| field != Field::Body);
                self.insert(&self.clipboard.replace('\n', if one_line { " " } else { "\n" }));
            }
            ("COPY" | "CUT", _) | ("C" | "X", true)
                if !form.selection.is_empty() && form.focus != Some(Field::Password) =>
            {
                self.clipboard = form.parts()[1].to_owned();
                if matches!(key, "CUT" | "X") {
                    form.insert("");
                }
            }
            ("A", true) => form.selection = 0..length,
            ("DEL" | "FORWARD_DEL", _) => form.delete(key == "FORWARD_DEL"),
            ("MOVE_HOME" | "MOVE_END", _) => form.move_to_edge(key == "MOVE_END", ctrl),
            ("DPAD_LEFT", _) => form.place_cursor(form.selection.start.saturating_sub(1)),
            ("DPAD_RIGHT", _) => form.place_cursor(length.min(form.selection.end + 1)),
            ("ENTER", false) => self.type_character('\n'),
            ("TAB", false) => self.type_character('\t'),
            ("SPACE", false) => self.insert(" "),
            (letter, false) if letter.len() == 1 => self.insert(&letter.to_lowercase()),
            _ => {}
        }
    }

    pub(super) fn type_character(&mut self, character: char) {
        if !self.app_has_focus() {
            return;
        }
        let form = &mut self.ui.form;
        match (character, form.focus) {
            ('\n', Some(field)) if field != Field::Body => form.submissions += 1,
            ('\t', Some(field)) => {
                let next = Field::ALL[(field as usize + 1) % Field::ALL.len()];
                form.focus = Some(next);
                form.place_cursor(form.value(next).chars().count());
            }
            _ => self.insert(character.encode_utf8(&mut [0; 4])),
        }
    }

    fn insert(&mut self, text: &str) {
        match self.ui.screen() {
            Screen::Game | Screen::Termux => self.ui.blind_text.push_str(text),
            _ => self.ui.form.insert(text),
        }
    }
}
