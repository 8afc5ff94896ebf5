//! The three ways into a field: the bridge sets its whole text, keys type ASCII, or the clipboard carries it.

use std::iter::repeat_n;
use std::time::{Duration, Instant};

use super::field::{Field, Verdict};
use super::{Typing, takes_keys};
use crate::android::bridge::Failure;
use crate::android::getprop;
use crate::android::input::{self, keys};
use crate::driver::ScreenCall;
use crate::driver::inject::done;
use crate::driver::snapshot::{Depth, Snapshot};
use crate::error::{Result, bail};
use crate::screen::Node;

/// A text view cuts what it reports at 100,000 UTF-16 units, or one before, between the halves of a pair.
const REPORTED_UNITS: usize = 99_999;

/// The longest text that is deleted a key at a time.
const MOST_DELETED: usize = 1000;
/// After this long, the window in focus is checked again before more keys go to it.
const LOOK_TRUST: Duration = Duration::from_millis(300);

pub struct Entry<'a> {
    pub call: &'a ScreenCall,
    pub snapshot: &'a Snapshot,
    /// `None` where the app shows no field.
    pub field: Option<&'a Field>,
    pub typing: &'a Typing,
}

pub struct Entered {
    pub after: Snapshot,
    /// The text is on the clipboard, and what was there is lost.
    pub took_clipboard: bool,
}

/// How the cursor is brought to where the text belongs.
#[derive(Clone, Copy)]
pub(super) enum Cursor {
    Stays,
    SelectAll,
    ToEnd,
    ToLineEnd,
    /// Deletes this many characters on each side.
    Delete(usize),
}

impl Entry<'_> {
    /// Refuses a text that has no route. It changes nothing.
    pub async fn check(&self) -> Result<()> {
        if self.whole_value().is_none() {
            self.check_paste().await?;
            self.cursor().await?;
        }
        Ok(())
    }

    pub async fn enter(&self) -> Result<Entered> {
        let (call, text) = (self.call, &self.typing.text);
        call.check_keys(self.snapshot)?;
        if self.is_set_whole()
            && let Some(entered) = self.set().await?
        {
            return Ok(entered);
        }
        let looked = Instant::now();
        // In the background, a note is set whole before the clipboard is thought of.
        if !(self.adds_to_note() && call.driver.is_background()) {
            self.check_paste().await?;
        }
        let cursor = self.cursor().await?;
        if self.adds_to_note() {
            return self.add_to_note(cursor, looked).await;
        }
        if input::can_type(text) { self.type_at(cursor, looked).await } else { self.paste_at(cursor).await }
    }

    /// Whether the first way to try is to set the field's whole text.
    pub fn is_set_whole(&self) -> bool {
        self.whole_value().is_some() && !self.adds_to_note()
    }

    /// Setting a text drops its styling, and accessibility is not told of an app's own: pictures, mentions, tick boxes.
    fn adds_to_note(&self) -> bool {
        let adds = |field: &Field| field.length > 0 && !field.password && !self.typing.replace;
        let is_note = self.node().is_some_and(|node| node.styled || node.multi_line);
        is_note && self.field.is_some_and(adds) && !self.typing.text.is_empty()
    }

    fn node(&self) -> Option<&Node> {
        let handle = self.field.map(|field| &field.handle).filter(|handle| !handle.is_empty())?;
        self.snapshot.screen.tree().nodes().iter().find(|node| node.handle == *handle)
    }

    /// A paste comes before keys, which a keyboard for Chinese or Japanese would convert.
    async fn add_to_note(&self, cursor: Cursor, looked: Instant) -> Result<Entered> {
        let may_set = self.node().is_some_and(|node| !node.styled);
        let driver = &self.call.driver;
        if !driver.is_background()
            && let Ok(held) = driver.bridge.hold_clip(&self.typing.text).await
        {
            let pasted = self.paste_held(held, cursor).await?;
            let is_ignored = self.field.is_some_and(|field| field.is_untouched(&pasted.after));
            let may_retry =
                may_set && is_ignored && !pasted.took_clipboard && self.call.check_keys(&pasted.after).is_ok();
            return Ok(if may_retry { self.set().await?.unwrap_or(pasted) } else { pasted });
        }
        if may_set && let Some(entered) = self.set().await? {
            return Ok(entered);
        }
        if input::can_type(&self.typing.text) {
            self.type_at(cursor, looked).await
        } else {
            self.paste_at(cursor).await
        }
    }

    /// `None` if nothing was done.
    async fn set(&self) -> Result<Option<Entered>> {
        let (call, bridge) = (self.call, &self.call.driver.bridge);
        let Some((field, value)) = self.whole_value() else { return Ok(None) };
        let mut outcome = bridge.set_text(&field.handle, &value).await;
        let mut moved = None;
        if matches!(outcome, Err(Failure::Changed)) {
            // The keyboard moves a field as it comes up.
            let now = &*moved.insert(call.settled(self.snapshot).await);
            call.check_keys(now)?;
            let again = field.again(now).filter(|again| takes_keys(now, again) && field.is_untouched(now));
            if let Some(again) = again.map(|again| Field::of(now, again)) {
                outcome = bridge.set_text(&again.handle, &value).await;
            }
        }
        if !done(outcome)? {
            return Ok(None);
        }
        // Enter is about to be pressed, and the screen settles after that.
        let suffices = |now: &Snapshot| {
            self.typing.submit && matches!(field.verdict(now, self.typing), Verdict::Exact | Verdict::RightLength)
        };
        let after = call.settled_or(moved.as_ref().unwrap_or(self.snapshot), suffices).await;
        Ok(Some(Entered { after, took_clipboard: false }))
    }

    async fn type_at(&self, cursor: Cursor, looked: Instant) -> Result<Entered> {
        self.place(cursor).await?;
        Ok(Entered { after: self.type_keys(looked).await?, took_clipboard: false })
    }

    /// What to set the field to, if the bridge can. It cannot add to what it cannot read: a password, or a text so
    /// long that Android reports only its start.
    fn whole_value(&self) -> Option<(&Field, String)> {
        let field = self.field.filter(|field| !field.handle.is_empty())?;
        let kept = if self.typing.replace { "" } else { &field.value };
        let is_whole = field.value.encode_utf16().count() < REPORTED_UNITS;
        let is_known = self.typing.replace || (is_whole && (!field.password || field.length == 0));
        (is_known && (self.typing.replace || !self.typing.text.is_empty()))
            .then(|| (field, [kept, &self.typing.text].concat()))
    }

    async fn cursor(&self) -> Result<Cursor> {
        let replace = self.typing.replace;
        // A password field may hold text and show none.
        let is_empty = self.field.is_some_and(|field| field.length == 0 && !field.password);
        if is_empty || (!replace && (self.field.is_none() || self.typing.text.is_empty())) {
            return Ok(Cursor::Stays);
        }
        if self.can_hold_ctrl().await {
            return Ok(if replace { Cursor::SelectAll } else { Cursor::ToEnd });
        }
        match self.field {
            Some(field) if replace && field.length <= MOST_DELETED => Ok(Cursor::Delete(field.length)),
            Some(field) if !replace && !field.value.contains('\n') => Ok(Cursor::ToLineEnd),
            _ => bail!(
                "Nothing was typed: before Android 13, only the bridge can {} this text. Run `android-mcpd doctor`.",
                if replace { "replace" } else { "reach the end of" }
            ),
        }
    }

    pub(super) async fn can_hold_ctrl(&self) -> bool {
        let level = async { getprop::properties(&self.call.driver.exec).await.ok()?.api_level() };
        self.snapshot.mark.is_some() || level.await.is_some_and(|level| level >= keys::CHORDS_FROM)
    }

    pub(super) async fn place(&self, cursor: Cursor) -> Result<()> {
        let driver = &self.call.driver;
        match cursor {
            Cursor::Stays | Cursor::Delete(0) => Ok(()),
            Cursor::ToEnd => driver.press_with_ctrl(keys::MOVE_END).await,
            Cursor::ToLineEnd => driver.press(keys::MOVE_END).await,
            Cursor::SelectAll => {
                driver.press_with_ctrl(keys::A).await?;
                // Otherwise what is typed takes the selection's place.
                if self.typing.text.is_empty() { driver.press(keys::DEL).await } else { Ok(()) }
            }
            Cursor::Delete(count) => {
                input::press(&driver.exec, repeat_n(keys::FORWARD_DEL, count).chain(repeat_n(keys::DEL, count))).await
            }
        }
    }

    async fn type_keys(&self, mut looked: Instant) -> Result<Snapshot> {
        let (call, text) = (self.call, &self.typing.text);
        let mut sent = 0;
        for run in input::runs(text) {
            let typed = async {
                if sent > 0 && looked.elapsed() > LOOK_TRUST {
                    self.check_focus().await?;
                    looked = Instant::now();
                }
                call.driver.check_display()?;
                input::type_run(&call.driver.exec, call.driver.display_id(), run).await
            };
            typed.await.map_err(|error| match sent {
                0 => error,
                _ => error.after(format_args!("Typed the first {sent} of {} characters. Then:", text.len())),
            })?;
            sent += run.len();
        }
        Ok(call.settled(self.snapshot).await)
    }

    pub(super) async fn check_focus(&self) -> Result<()> {
        if let Some(reason) = self.call.reason_to_stop() {
            bail!("Stopped: {reason}.");
        }
        let now = self.call.snapshot(Depth::Glance).await;
        self.call.check_keys(&now)?;
        if now.status.focus != self.snapshot.status.focus {
            bail!("Stopped: another app took the focus.");
        }
        Ok(())
    }
}
