//! Touches: which view receives one, and what it then does.

use serde::{Deserialize, Serialize};

use super::view::Action;
use super::{CRASHY, Dialog, Event, Input, View, Window, apps};
use crate::{Phone, State};

const LONG_PRESS_MS: u64 = 400;
const SLOP_DP: i32 = 8;
const CHARACTER_DP: i32 = 9;
/// A finger that has rested this long before it lifts has no velocity.
const STOPPED_MS: u64 = 40;

/// One finger, from down to up. Its times are only described: nothing waits for them.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Touch {
    pub from: (i32, i32),
    pub to: (i32, i32),
    /// How long it stays still before it moves, how long it moves, and how long it stays still before it lifts.
    pub hold_ms: u64,
    pub move_ms: u64,
    pub rest_ms: u64,
}

impl Touch {
    pub fn tap(x: i32, y: i32) -> Self {
        Self::swipe((x, y), (x, y), 0)
    }

    pub fn swipe(from: (i32, i32), to: (i32, i32), ms: u64) -> Self {
        Self { from, to, move_ms: ms, ..Self::default() }
    }

    fn input(self, slop: i32) -> Input {
        let Self { from, to, .. } = self;
        let moves = from.0.abs_diff(to.0).max(from.1.abs_diff(to.1)) > slop as u32;
        match moves {
            true if self.hold_ms >= LONG_PRESS_MS => Input::Drag { from, to },
            true => Input::Swipe { from, to, ms: self.move_ms },
            false if self.hold_ms + self.move_ms + self.rest_ms >= LONG_PRESS_MS => Input::LongPress(from.0, from.1),
            false => Input::Tap(from.0, from.1),
        }
    }

    /// How far a list moves: with the finger, and then in a fling by OverScroller's spline.
    fn scroll(self, dpi: i32) -> i32 {
        let dragged = f64::from(self.from.1) - f64::from(self.to.1);
        let speed = if self.rest_ms >= STOPPED_MS { 0.0 } else { dragged.abs() * 1000.0 / self.move_ms.max(1) as f64 };
        let speed = speed.min(f64::from(8000 * dpi / 160));
        let friction = 0.015 * 9.80665 * 39.37 * f64::from(dpi) * 0.84;
        let rate = 0.78_f64.ln() / 0.9_f64.ln();
        (dragged + (friction * (0.35 * speed / friction).powf(rate / (rate - 1.0))).copysign(dragged)) as i32
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Down,
    Move,
    Up,
    Cancel,
}

impl Phone {
    pub fn touch(&self, touch: Touch) {
        let mut clicked = None;
        self.deliver(|state, windows| {
            let input = touch.input(state.dp(SLOP_DP));
            let window = windows.iter().find(|window| window.modal || window.root.bounds.contains(touch.from));
            let view = window.and_then(|window| receiver(window, touch.from, &input));
            if let Some(window) = window.filter(|_| state.replay.is_none()) {
                state.react(touch, &input, window, view);
            }
            clicked = view.filter(|_| matches!(input, Input::Tap(..))).and_then(|view| view.action.clone());
            Event::new(input, window, view)
        });
        if let Some(Action::Crash(crash)) = clicked {
            self.crash(CRASHY, crash);
        }
    }

    /// One motion event, stamped `at_ms` on any clock. The touch takes effect when the finger lifts.
    pub fn motion(&self, motion: Motion, point: (i32, i32), at_ms: u64) {
        let finished = self.store(&format!("finger-{}", self.display)).change(|finger: &mut Option<(Touch, u64)>| {
            if motion == Motion::Down {
                *finger = Some((Touch::tap(point.0, point.1), at_ms));
            }
            let (touch, down_ms) = finger.as_mut()?;
            let elapsed = at_ms.saturating_sub(*down_ms);
            if touch.to == touch.from && motion != Motion::Up {
                touch.hold_ms = elapsed;
            }
            if point == touch.to {
                touch.rest_ms = elapsed.saturating_sub(touch.hold_ms + touch.move_ms);
            } else {
                (touch.to, touch.move_ms, touch.rest_ms) = (point, elapsed.saturating_sub(touch.hold_ms), 0);
            }
            finger.take_if(|_| matches!(motion, Motion::Up | Motion::Cancel)).filter(|_| motion == Motion::Up)
        });
        if let Some((touch, _)) = finished {
            self.touch(touch);
        }
    }

    /// ACTION_SET_PROGRESS on the slider with this [`View::name`]. Whether it was accepted.
    pub fn set_progress(&self, name: &str, progress: u32) -> bool {
        let mut accepted = false;
        self.deliver(|state, windows| {
            let slider = |view: &View| view.progress.is_some() && view.name() == name;
            let found = windows.iter().find_map(|window| Some((window, window.root.find(&slider)?)));
            accepted = found.is_some();
            if accepted {
                state.ui.brightness = progress.min(100);
            }
            Event::new(Input::SetProgress(progress), found.map(|found| found.0), found.map(|found| found.1))
        });
        accepted
    }
}

/// A list takes a swipe from its rows. Otherwise the deepest view that handles touches gets it, even if disabled.
/// A list keeps a tap on its content from whatever lies beneath.
fn receiver<'a>(window: &'a Window, point: (i32, i32), input: &Input) -> Option<&'a View> {
    let list = window.root.at(point, &|view| view.scrollable || view.progress.is_some());
    let takes_taps = |view: &View| view.clickable || view.long_clickable || view.class.ends_with("SeekBar");
    let is_content = |view: &View| view.scrollable && view.children.iter().any(|child| child.bounds.contains(point));
    let target = window.root.at(point, &|view| takes_taps(view) || is_content(view)).filter(|view| takes_taps(view));
    if matches!(input, Input::Swipe { .. }) { list.or(target) } else { target }
}

impl State {
    fn react(&mut self, touch: Touch, input: &Input, window: &Window, view: Option<&View>) {
        let (swipe, upwards) = (matches!(input, Input::Swipe { .. }), touch.to.1 < touch.from.1);
        match (view, input) {
            _ if swipe && self.ui.locked && upwards => self.ui.dismiss_lock(),
            _ if self.ui.locked => {}
            _ if swipe && self.ui.shade_open => self.ui.shade_open = !upwards,
            _ if swipe && window.name == "StatusBar" => self.ui.shade_open = !upwards,
            (Some(slider), _) if slider.progress.is_some() => {
                let along = touch.to.0.clamp(slider.bounds.left, slider.bounds.right) - slider.bounds.left;
                self.ui.brightness = ((along * 100 + slider.bounds.width() / 2) / slider.bounds.width()) as u32;
            }
            (Some(list), Input::Swipe { .. }) if list.scrollable => {
                let end = self.dp(apps::ROW_DP) * self.ui.items.len() as i32 - list.bounds.height();
                self.ui.scroll = self.ui.scroll.saturating_add(touch.scroll(self.display.dpi())).clamp(0, end);
            }
            (Some(view), Input::LongPress(..)) if view.long_clickable && !view.editable => {
                self.ui.dialog = Some(Dialog::Confirm { title: view.name().into(), message: "Remove it?".into() });
            }
            (Some(view), Input::Tap(..) | Input::LongPress(..)) => self.click(view, touch.from),
            (None, Input::Tap(..)) if !window.root.bounds.contains(touch.from) => self.ui.dialog = None,
            _ => {}
        }
    }

    fn click(&mut self, view: &View, (x, _): (i32, i32)) {
        let Some(action) = view.action.clone() else { return };
        let characters_before = ((x - view.bounds.left) / self.dp(CHARACTER_DP).max(1)) as usize;
        let ui = &mut self.ui;
        match action {
            Action::Open(screen) => self.open(screen),
            Action::Key(code) => self.press(code, false),
            Action::Type(character) => self.type_character(character),
            Action::ToggleWifi => ui.wifi ^= true,
            Action::ToggleBluetooth => ui.bluetooth ^= true,
            Action::ToggleAirplaneMode => ui.airplane_mode ^= true,
            Action::ToggleAgreement => ui.form.agreed ^= true,
            Action::Submit => ui.form.submissions += 1,
            Action::Dismiss => ui.dialog = None,
            Action::AskToReset => {
                let (title, message) = ("Reset settings?".into(), "This cannot be undone.".into());
                ui.dialog = Some(Dialog::Confirm { title, message });
            }
            // The cursor lands where the finger does, which in a long text is not the end.
            Action::Focus(field) => {
                (ui.form.focus, ui.keyboard_shown) = (Some(field), true);
                ui.form.place_cursor(characters_before.min(ui.form.value(field).chars().count()));
            }
            // It writes to the log and the drop box too, so `Phone::touch` sees to it.
            Action::Crash(_) => {}
            Action::Stop(package) => {
                ui.dialog = None;
                self.stop(&package);
            }
        }
    }
}
