//! The outline that was last written for a reply, by which the next reply can be cut down to what changed.

use super::Driver;
use super::snapshot::Snapshot;

#[derive(Clone)]
pub struct Outline {
    pub text: String,
    /// Android's id of the window in use, where the tree names windows.
    pub window: Option<i32>,
    pub fingerprint: u64,
    /// For an action's reply, the fingerprint of the screen that was acted on.
    pub acted_on: Option<u64>,
}

impl Driver {
    /// The outline that this reply holds whole, if it is the one last written.
    pub fn outline_in(&self, reply: &str) -> Option<Outline> {
        self.memory().last_outline.as_ref().filter(|outline| reply.contains(&outline.text)).cloned()
    }

    pub(super) fn note_outline(&self, snapshot: &Snapshot, text: &str) {
        let screen = &snapshot.screen;
        self.memory().last_outline = snapshot.is_readable().then(|| Outline {
            text: text.to_owned(),
            window: screen.front_window().and_then(|window| window.id),
            fingerprint: screen.fingerprint(),
            acted_on: None,
        });
    }

    pub(super) fn note_acted_on(&self, fingerprint: Option<u64>) {
        if let Some(outline) = &mut self.memory().last_outline {
            outline.acted_on = fingerprint;
        }
    }
}
