//! What the bridge does with its `Context`. A phone may deny it one, which costs only these.

use super::protocol::Request;
use super::{Bridge, Failure, Mark, Outcome};

#[derive(Clone, Copy)]
pub struct LockState {
    pub awake: bool,
    pub locked: bool,
}

pub enum Clip {
    Text(String),
    /// A locked phone's clipboard reads as empty too.
    Empty,
    /// Its app marked it so, as password managers do. The text does not leave the bridge.
    Sensitive,
    /// A picture or a file.
    Other,
}

/// A text that is on the clipboard in place of the owner's content. Dropping it puts that back too.
pub struct HeldClip {
    bridge: Option<Bridge>,
    since: Mark,
}

impl Bridge {
    /// From `PowerManager` and `KeyguardManager`.
    pub async fn lock_state(&self) -> Outcome<LockState> {
        let said = self.ask(Request::Lock).await?.body;
        Ok(LockState { awake: said.starts_with(b"awake "), locked: said.ends_with(b" locked") })
    }

    pub async fn clip(&self) -> Outcome<Clip> {
        let said = self.ask(Request::Clip).await?.body;
        Ok(match (said.strip_prefix(b"text "), &said[..]) {
            (Some(b""), _) | (_, b"empty") => Clip::Empty,
            (Some(text), _) => Clip::Text(String::from_utf8_lossy(text).into_owned()),
            (_, b"sensitive") => Clip::Sensitive,
            _ => Clip::Other,
        })
    }

    /// Android drops a write that it does not allow, with no error.
    pub async fn copy(&self, text: &str) -> Outcome<()> {
        self.ask(Request::Copy(text.to_owned())).await.map(drop)
    }

    /// Fails with [`Failure::Declined`] if the clipboard holds a picture or a file, which could not be put back.
    pub async fn hold_clip(&self, text: &str) -> Outcome<HeldClip> {
        // Made first, so that a failure or a caller that goes away restores too.
        let mut held = HeldClip { bridge: Some(self.clone()), since: Mark::default() };
        held.since = self.ask_for_mark(Request::Hold(text.to_owned())).await?;
        Ok(held)
    }
}

impl HeldClip {
    pub async fn restore(mut self) -> Outcome<()> {
        let bridge = self.bridge.as_ref().expect("only this takes it");
        let mark = bridge.ask_for_mark(Request::Restore).await?;
        self.bridge = None;
        if mark.run == self.since.run { Ok(()) } else { Err(Failure::Unavailable("it was restarted".to_owned())) }
    }
}

impl Drop for HeldClip {
    fn drop(&mut self) {
        if let Some(bridge) = self.bridge.take() {
            tokio::spawn(async move { bridge.ask(Request::Restore).await.map(drop) });
        }
    }
}
