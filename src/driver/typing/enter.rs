//! The three ways into a field, best first: the bridge sets its text, keys type ASCII, the clipboard carries the rest.

use std::iter::repeat_n;
use std::time::{Duration, Instant};

use super::Typing;
use super::field::Field;
use crate::android::getprop;
use crate::android::input::{self, clipboard, keys};
use crate::driver::ScreenCall;
use crate::driver::inject::done;
use crate::driver::snapshot::{Depth, Snapshot};
use crate::error::{Error, Result, bail};
use crate::termux;
use crate::termux::clipboard::Written;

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
    pub pasted: bool,
}

/// How the cursor is brought to where the text belongs.
enum Cursor {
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
        if let Some((field, value)) = self.whole_value()
            && done(call.driver.bridge.set_text(&field.handle, &value).await)?
        {
            return Ok(Entered { after: call.settled(self.snapshot).await, pasted: false });
        }
        let looked = Instant::now();
        self.check_paste().await?;
        let (cursor, pasted) = (self.cursor().await?, !input::can_type(text));
        if pasted {
            self.fill_clipboard().await?;
            self.check_focus().await.map_err(|error| error.after("The clipboard was overwritten."))?;
        }
        self.place(cursor).await?;
        let after = if pasted { self.paste().await? } else { self.type_keys(looked).await? };
        Ok(Entered { after, pasted })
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

    async fn check_paste(&self) -> Result<()> {
        if input::can_type(&self.typing.text) {
            return Ok(());
        }
        let exec = &self.call.driver.exec;
        let is_password = match self.field {
            Some(field) => field.password,
            None => clipboard::keyboard_is_on_password(exec).await?,
        };
        if is_password {
            bail!(
                "Nothing was typed: this text would have to go by the clipboard, which never takes a password. With \
                 the bridge up, pass replace=true; otherwise the owner must type it."
            );
        }
        termux::program(exec).map(drop).map_err(no_clipboard)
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

    async fn can_hold_ctrl(&self) -> bool {
        let level = async { getprop::properties(&self.call.driver.exec).await.ok()?.api_level() };
        self.snapshot.mark.is_some() || level.await.is_some_and(|level| level >= keys::CHORDS_FROM)
    }

    async fn place(&self, cursor: Cursor) -> Result<()> {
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

    /// Pasting after a write that was lost would put whatever the owner last copied into the app.
    async fn fill_clipboard(&self) -> Result<()> {
        let (exec, began) = (&self.call.driver.exec, Instant::now());
        if termux::clipboard::set(exec, &self.typing.text).await.map_err(no_clipboard)? == Written::Confirmed {
            return Ok(());
        }
        match clipboard::last_write(exec).await.map_err(no_clipboard)? {
            Some(age) if age <= began.elapsed() => Ok(()),
            _ => {
                Err(no_clipboard(Error::new("Android did not confirm the write. Let Termux:API write the clipboard.")))
            }
        }
    }

    async fn paste(&self) -> Result<Snapshot> {
        let call = self.call;
        call.driver.press(keys::PASTE).await?;
        let after = call.settled(self.snapshot).await;
        let is_ignored = |field: &Field| field.is_untouched(&after) && !self.is_there_already(field);
        if !self.field.is_some_and(is_ignored) || !self.can_hold_ctrl().await || call.check_keys(&after).is_err() {
            return Ok(after);
        }
        // Some views know Ctrl+V and not the paste key.
        call.driver.press_with_ctrl(keys::V).await?;
        Ok(call.settled(&after).await)
    }

    /// A paste that worked could then leave the field looking as it did.
    fn is_there_already(&self, field: &Field) -> bool {
        field.value == self.typing.text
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
                input::type_run(&call.driver.exec, run).await
            };
            typed.await.map_err(|error| match sent {
                0 => error,
                _ => error.after(format_args!("Typed the first {sent} of {} characters. Then:", text.len())),
            })?;
            sent += run.len();
        }
        Ok(call.settled(self.snapshot).await)
    }

    async fn check_focus(&self) -> Result<()> {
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

fn no_clipboard(cause: Error) -> Error {
    let lead = "Nothing was typed: here, line breaks and text beyond ASCII can only go by the clipboard.";
    cause.reworded(|cause| format!("{lead} {cause}"))
}
