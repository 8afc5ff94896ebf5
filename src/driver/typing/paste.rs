//! Typing by the clipboard. The bridge puts its old content back; Termux:API, which may not read it, cannot.

use std::time::Instant;

use super::enter::{Cursor, Entered, Entry};
use super::field::Field;
use crate::android::bridge::{Failure, HeldClip};
use crate::android::input::{self, clipboard, keys};
use crate::driver::snapshot::Snapshot;
use crate::error::{Error, Result, bail};
use crate::termux;
use crate::termux::clipboard::Written;

impl Entry<'_> {
    pub(super) async fn check_paste(&self) -> Result<()> {
        if input::can_type(&self.typing.text) {
            return Ok(());
        }
        let exec = &self.call.driver.exec;
        self.check_clipboard()?;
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
        if self.snapshot.mark.is_some() { Ok(()) } else { termux::program(exec).map(drop).map_err(no_clipboard) }
    }

    fn check_clipboard(&self) -> Result<()> {
        if self.call.driver.is_background() {
            let cause = "That is the owner's, and is left alone in the background. In a field, pass replace=true.";
            return Err(no_clipboard(Error::new(cause)));
        }
        Ok(())
    }

    pub(super) async fn paste_at(&self, cursor: Cursor) -> Result<Entered> {
        self.check_clipboard()?;
        match self.call.driver.bridge.hold_clip(&self.typing.text).await {
            Ok(held) => return self.paste_held(held, cursor).await,
            Err(Failure::Declined) => {
                let cause = "It holds a picture or a file, which could not be put back. Copy some text over it first.";
                return Err(no_clipboard(Error::new(cause)));
            }
            Err(_) => self.fill_clipboard().await?,
        }
        self.check_focus().await.map_err(|error| error.after("The clipboard was overwritten."))?;
        self.place(cursor).await?;
        Ok(Entered { after: self.paste().await?, took_clipboard: true })
    }

    pub(super) async fn paste_held(&self, held: HeldClip, cursor: Cursor) -> Result<Entered> {
        self.check_focus().await?;
        self.place(cursor).await?;
        let after = self.paste().await?;
        Ok(Entered { after, took_clipboard: held.restore().await.is_err() })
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
}

fn no_clipboard(cause: Error) -> Error {
    let lead = "Nothing was typed: here, line breaks and text beyond ASCII can only go by the clipboard.";
    cause.reworded(|cause| format!("{lead} {cause}"))
}
