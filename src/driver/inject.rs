//! Touches and keys, by whichever route is up.

use super::Driver;
use crate::android::bridge::{Failure, Gesture, Mark, Outcome};
use crate::android::input::{self, keys};
use crate::error::{Result, bail};

impl Driver {
    pub(super) async fn touch(&self, gesture: Gesture) -> Result<()> {
        if self.injected(self.bridge.touch(gesture).await)? { Ok(()) } else { input::touch(&self.exec, gesture).await }
    }

    pub(super) async fn press(&self, code: u16) -> Result<()> {
        if self.injected(self.bridge.key(code, 0).await)? { Ok(()) } else { input::press(&self.exec, [code]).await }
    }

    pub(super) async fn press_with_ctrl(&self, code: u16) -> Result<()> {
        match self.injected(self.bridge.key(code, keys::META_CTRL).await)? {
            true => Ok(()),
            false => input::press_with_ctrl(&self.exec, code).await,
        }
    }

    /// The stock commands here are for the main display, so a hidden one has only the bridge.
    fn injected(&self, outcome: Outcome<Mark>) -> Result<bool> {
        match outcome {
            Err(failure @ Failure::Unavailable(_)) if self.is_background() => {
                self.check_display().and(Err(failure.into()))
            }
            outcome => done(outcome),
        }
    }
}

/// Whether the bridge did it. Only when it surely did nothing may another route try.
pub(super) fn done(outcome: Outcome<Mark>) -> Result<bool> {
    match outcome {
        Ok(_) => Ok(true),
        Err(Failure::Unavailable(_) | Failure::Declined) => Ok(false),
        Err(Failure::Changed) => bail!("The element changed just then and was left alone. Look, then try again."),
        Err(Failure::Unknown(error)) => Err(error),
    }
}
