//! After an action: waiting for the screen to rest, and saying what came of it.

use std::time::Duration;

use tokio::time::{Instant, timeout_at};

use super::action::Prepared;
use super::snapshot::{Depth, Snapshot};
use super::{Reading, Report, ScreenCall};
use crate::android::crashes;
use crate::screen::Options;

/// How long an app has to show a change.
const REACTION: Duration = Duration::from_secs(1);
/// Views send their changes in batches, 100 ms apart.
const QUIET: Duration = Duration::from_millis(150);
/// A video or a spinner never rests.
const RESTLESS: Duration = Duration::from_secs(2);
/// Kept back from the call's time, so that an action that was done is reported as done.
const TIME_TO_REPLY: Duration = Duration::from_secs(1);

impl ScreenCall {
    /// The screen once it has reacted to what was done since `before`.
    pub(super) async fn settled(&self, before: &Snapshot) -> Snapshot {
        // `uiautomator` waits for a second of quiet by itself.
        let Some(mut mark) = before.mark else { return self.snapshot(Depth::Tree).await };
        let (bridge, end) = (&self.driver.bridge, Instant::now() + REACTION);
        loop {
            let reaction = bridge.next_event(mark, end.saturating_duration_since(Instant::now())).await;
            if reaction.is_ok_and(|waited| waited.happened) {
                // If the bridge is gone, the look finds that out.
                let _ = bridge.quiet(mark, QUIET, RESTLESS).await;
            }
            let snapshot = self.snapshot(Depth::Tree).await;
            let has_changed = snapshot.is_readable() && snapshot.screen.fingerprint() != before.screen.fingerprint();
            match snapshot.mark {
                Some(later) if !has_changed && Instant::now() < end => mark = later,
                _ => return snapshot,
            }
        }
    }

    /// Gives up on a look that would outlast the call.
    pub(super) async fn in_time<T>(&self, looking: impl Future<Output = T>) -> Option<T> {
        timeout_at(self.deadline - TIME_TO_REPLY, looking).await.ok()
    }

    /// The screen as an action's reply shows it. A failed look does not fail the action.
    pub(super) async fn show(&self, snapshot: &Snapshot) -> Report {
        if !self.access.sees_outline {
            return Report::default();
        }
        let described = self.in_time(self.describe(snapshot, Reading::Outline(Options::default()))).await;
        Report { failed: false, ..described.unwrap_or_default() }
    }
}

impl Prepared {
    /// Reports an action that is done, which `said` tells in a sentence.
    pub async fn finish(&self, said: String) -> Report {
        self.finish_from(&self.before, said).await
    }

    /// For an action of several steps, whose last came after `latest`.
    pub async fn finish_from(&self, latest: &Snapshot, mut said: String) -> Report {
        if !self.observe {
            return Report::default().headed(said);
        }
        let Some(after) = self.call.in_time(self.call.settled(latest)).await else {
            return Report::default().headed(said + " There was no time left to read the screen: use get_ui_dump.");
        };
        let is_as_before = self.seen_before == Some(after.screen.fingerprint()) && after.note() == self.before.note();
        if after.is_readable() && is_as_before {
            said += " No change has been seen yet.";
        }
        self.report(&after, said).await
    }

    /// Reports with a screen that has settled already.
    pub async fn report(&self, after: &Snapshot, mut said: String) -> Report {
        // A slow action must not use up the time that its caller has for the next. The owner may have taken over.
        let _ = self.call.take_turn();
        if let Some(crash) = self.call.in_time(self.crash(after)).await.flatten() {
            said = format!("{said} {crash}");
        }
        let screen = if self.observe { self.call.show(after).await } else { Report::default() };
        screen.headed(said)
    }

    async fn crash(&self, after: &Snapshot) -> Option<String> {
        let package = self.before.status.foreground.as_ref().filter(|_| self.expects_app)?;
        let has_error_dialog = after.screen.controls().any(|control| control.id.starts_with("aerr_"));
        // Android may restart a crashed app at the activity beneath, with no dialog.
        let same_windows = self.before.mark.zip(after.mark).is_some_and(|(before, after)| before.same_windows(after));
        if same_windows && after.status.foreground.as_ref() == Some(package) && !has_error_dialog {
            return None;
        }
        let cause = crashes::since(&self.call.driver.exec, package, self.began).await.ok()??;
        Some(if self.call.access.sees_crashes { cause } else { format!("{package} crashed or stopped responding.") })
    }
}
