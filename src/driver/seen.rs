//! What each token was last shown and last acted on, so that it is told when the phone has moved on.

use jiff::{SignedDuration, Timestamp};

use super::ScreenCall;
use super::snapshot::Snapshot;
use crate::android::crashes;
use crate::error::{Result, bail};

/// A wait that begins later than this after an action is not waiting for its outcome.
const AFTERMATH: SignedDuration = SignedDuration::from_secs(60);

#[derive(Default)]
pub(super) struct Seen {
    /// The package in use on the screen that was last shown.
    app: Option<String>,
    /// The app that was last acted on, and when, unless its crash has been told.
    acted_on: Option<(String, Timestamp)>,
}

impl Snapshot {
    /// The shade and the lock screen count as an app.
    fn app_in_use(&self) -> Option<&String> {
        self.status.focus.as_ref().or(self.status.foreground.as_ref())
    }

    /// Android's "keeps stopping" or "isn't responding".
    pub fn has_error_dialog(&self) -> bool {
        self.screen.controls().any(|control| control.id.starts_with("aerr_"))
    }
}

impl ScreenCall {
    /// The person at the console sees the screen live, and has no record.
    fn seen<T>(&self, change: impl FnOnce(&mut Seen) -> Option<T>) -> Option<T> {
        let mut memory = self.driver.memory();
        (!self.access.is_console).then(|| change(memory.seen.entry(self.name.clone()).or_default()))?
    }

    /// `None` after a change of app that the caller made and did not watch.
    pub(super) fn note_shown(&self, snapshot: Option<&Snapshot>) {
        self.seen(|seen| std::mem::replace(&mut seen.app, snapshot.and_then(Snapshot::app_in_use).cloned()));
    }

    pub(super) fn note_acting(&self, package: Option<&String>, began: Timestamp) {
        self.seen(|seen| std::mem::replace(&mut seen.acted_on, package.map(|package| (package.clone(), began))));
    }

    /// For input that names no element, and so goes to whatever is there.
    pub(super) fn check_same_app(&self, snapshot: &Snapshot) -> Result<()> {
        let seen = self.seen(|seen| seen.app.clone());
        if seen.zip(snapshot.app_in_use()).is_some_and(|(seen, now)| seen != *now) {
            bail!("Another app has come to the front since you last looked, so nothing was done. Look again first.");
        }
        Ok(())
    }

    /// A sentence on a crash or a hang of `package` after `moment`.
    pub async fn crash_since(&self, package: &str, moment: Timestamp) -> Option<String> {
        self.apps().await.check(package).ok()?;
        let cause = crashes::since(&self.driver.exec, package, moment).await.ok()??;
        self.note_acting(None, moment);
        Some(if self.access.sees_crashes { cause } else { format!("{package} crashed or stopped responding.") })
    }

    /// A crash that came too late for the last action's reply. `began` is when the wait for it began.
    pub(super) async fn untold_crash(&self, now: &Snapshot, began: Timestamp) -> Option<String> {
        let (package, moment) = self.seen(|seen| seen.acted_on.clone())?;
        let is_running = now.status.foreground.as_ref() == Some(&package) && !now.has_error_dialog();
        if is_running || began.duration_since(moment) > AFTERMATH {
            return None;
        }
        self.crash_since(&package, moment).await
    }
}
