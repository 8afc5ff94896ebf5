//! Shows captured screens in place of the modelled ones.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::ui::xml;
use crate::{Frame, Phone, State};

/// A dump, which is served byte for byte, and the picture of the same screen as a PNG or a raw frame.
/// Without a picture, the dump's views are drawn.
#[derive(Clone, Debug)]
pub struct Capture {
    pub xml: Vec<u8>,
    pub picture: Option<Vec<u8>>,
}

/// When the next of several captures comes up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Advance {
    Never,
    /// After each touch or key, stopping at the last capture.
    OnInput,
    /// After each screenshot, going round.
    OnFrame,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replay {
    pub current: usize,
    pub advance: Advance,
    screens: Vec<Replayed>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Replayed {
    size: (i32, i32),
    rotation: u8,
    package: String,
    has_picture: bool,
}

impl Replay {
    pub fn package(&self) -> &str {
        &self.screens[self.current].package
    }
}

impl State {
    /// Brings up one of the replayed captures, with the display that it was taken on.
    pub fn show_capture(&mut self, index: usize) {
        let Some(replay) = &mut self.replay else { return };
        replay.current = index;
        let screen = &replay.screens[index];
        self.display.rotation = screen.rotation;
        self.display.override_size = None;
        (self.display.width, self.display.height) = self.display.turned(screen.size);
    }

    pub(crate) fn advance_replay(&mut self, cause: Advance) {
        let Some(replay) = self.replay.as_ref().filter(|replay| replay.advance == cause) else { return };
        let (next, count) = (replay.current + 1, replay.screens.len());
        self.show_capture(if cause == Advance::OnFrame { next % count } else { next.min(count - 1) });
    }
}

impl Phone {
    /// Shows one capture until `state.replay` is cleared. Input is recorded, with the view under it, and changes nothing.
    pub fn replay(&self, xml: impl AsRef<[u8]>, picture: Option<&[u8]>) {
        let capture = Capture { xml: xml.as_ref().to_vec(), picture: picture.map(<[u8]>::to_vec) };
        self.replay_all(&[capture], Advance::Never).expect("replay a capture");
    }

    pub fn replay_all(&self, captures: &[Capture], advance: Advance) -> Result<(), String> {
        let mut screens = Vec::new();
        for (index, capture) in captures.iter().enumerate() {
            let (windows, rotation) = xml::parse(&String::from_utf8_lossy(&capture.xml));
            let frame = capture.picture.as_deref().map(Frame::decode).transpose()?;
            self.write(&format!("replay-{index}.xml"), &capture.xml);
            if let Some(frame) = &frame {
                self.write(&format!("replay-{index}.rgba"), &frame.rgba);
                let given = capture.picture.clone().filter(|picture| picture.starts_with(b"\x89PNG"));
                self.write(&format!("replay-{index}.png"), &given.unwrap_or_else(|| frame.png()));
            }
            // A dump does not state the display's size: a window at the origin gives it, and a dialog only a lower bound.
            let least = match windows.iter().any(|window| (window.root.bounds.left, window.root.bounds.top) == (0, 0)) {
                true => (1, 1),
                false if rotation % 2 == 1 => (2400, 1080),
                false => (1080, 2400),
            };
            let bounds = windows.iter().map(|window| window.root.bounds);
            let extent = bounds.fold(least, |(width, height), b| (width.max(b.right), height.max(b.bottom)));
            let front = windows.iter().find(|window| window.focused).or(windows.first());
            screens.push(Replayed {
                size: frame.as_ref().map_or(extent, |frame| (frame.width, frame.height)),
                rotation,
                package: front.map_or("android".into(), |window| window.package.clone()),
                has_picture: frame.is_some(),
            });
        }
        self.change(|state| {
            state.replay = Some(Replay { current: 0, advance, screens });
            state.show_capture(0);
            // A new capture may differ from the last in its files alone.
            state.changes += 1;
        });
        Ok(())
    }

    /// The file of RGBA pixels, `state.size()` large, when the screenshot is a replayed picture that nothing spoils.
    /// Copying it is the quickest way to serve a frame, and counts as taking one.
    pub fn untouched_picture(&self, state: &State) -> Option<PathBuf> {
        (state.ui.awake && state.faults.is_empty()).then(|| self.next_picture(state)).flatten()
    }

    pub(crate) fn replayed_xml(&self, state: &State) -> Option<Vec<u8>> {
        self.read(&format!("replay-{}.xml", state.replay.as_ref()?.current))
    }

    /// The file of RGBA pixels for a screenshot of `state`, if a picture is replayed, with a PNG beside it.
    /// Counts as a frame taken.
    pub(crate) fn next_picture(&self, state: &State) -> Option<PathBuf> {
        let replay = state.replay.as_ref()?;
        if replay.advance == Advance::OnFrame && replay.screens[replay.current].has_picture {
            self.change(|state| state.advance_replay(Advance::OnFrame));
        }
        replay.screens[replay.current].has_picture.then(|| self.file(&format!("replay-{}.rgba", replay.current)))
    }
}
