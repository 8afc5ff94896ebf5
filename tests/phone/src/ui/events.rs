//! The record of all input, whichever route it came by.

use serde::{Deserialize, Serialize};

use super::{Rect, View, Window};
use crate::{Advance, Fault, Phone, State, now_ms};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Input {
    Tap(i32, i32),
    LongPress(i32, i32),
    Swipe {
        from: (i32, i32),
        to: (i32, i32),
        ms: u64,
    },
    /// A long press that then moves.
    Drag {
        from: (i32, i32),
        to: (i32, i32),
    },
    /// A key by Android's name without `KEYCODE_`, after any modifiers: "BACK", "CTRL+A", "LONG+POWER".
    Key(String),
    /// Characters that came as key events.
    Text(String),
    SetText(String),
    SetProgress(u32),
    /// Where two fingers land, and where they lift.
    Pinch {
        from: [(i32, i32); 2],
        to: [(i32, i32); 2],
    },
    /// An accessibility action, by its label.
    Action(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub input: Input,
    /// The package whose window received it; `None` when the screen was off.
    pub package: Option<String>,
    /// The [`View::name`] of the view that received it.
    pub view: Option<String>,
    pub bounds: Option<Rect>,
    pub at_ms: u64,
    /// 0 for the main one.
    pub display: u32,
}

impl Event {
    pub(super) fn new(input: Input, window: Option<&Window>, view: Option<&View>) -> Self {
        let (package, bounds) = (window.map(|window| window.package.clone()), view.map(|view| view.bounds));
        Self { input, package, view: view.map(|view| view.name().to_owned()), bounds, at_ms: now_ms(), display: 0 }
    }
}

impl Phone {
    /// All input so far, oldest first.
    pub fn events(&self) -> Vec<Event> {
        self.journal("events")
    }

    /// See [`Fault::InjectionWaits`].
    pub(crate) fn await_animation(&self) {
        if self.take_fault(Fault::InjectionWaits) {
            std::thread::sleep(std::time::Duration::from_secs(5));
        }
    }

    /// Lets `act` change the state, given the windows that can take input, and records the event that it returns.
    pub(super) fn deliver(&self, act: impl FnOnce(&mut State, &[Window]) -> Event) {
        self.change(|state| {
            let windows = if state.ui.awake { self.windows_of(state) } else { Vec::new() };
            let event = Event { display: self.display, ..act(state, &windows) };
            state.advance_replay(Advance::OnInput);
            self.record("events", [event]);
        });
        self.raise_next_toast();
    }

    /// Records input that no simulated app reacts to.
    pub(crate) fn receive(&self, input: Input, at: (i32, i32)) {
        self.deliver(|_, windows| {
            let window = windows.iter().find(|window| window.root.bounds.contains(at));
            Event::new(input, window, window.and_then(|window| window.root.at(at, &|_| true)))
        });
    }
}
