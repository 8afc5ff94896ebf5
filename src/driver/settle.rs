//! After an action: waiting for the screen to rest, and saying what came of it.

use std::time::Duration;

use tokio::time::{Instant, sleep_until, timeout_at};

use super::action::Prepared;
use super::snapshot::{Depth, Snapshot};
use super::{Reading, Report, ScreenCall, toast};
use crate::android::bridge::Mark;
use crate::screen::Options;

/// How long an app has to show a change.
const REACTION: Duration = Duration::from_secs(1);
/// How long the screen must stay as it is. Views send their changes in batches, 100 ms apart.
const QUIET: Duration = Duration::from_millis(120);
/// Compose sends UiAutomation no events (`isEnabled` in its accessibility delegate), so an event only hastens a look.
const BETWEEN_LOOKS: Duration = Duration::from_millis(50);
/// A burst of events is over after the first of these, and holds up a look for no longer than the second.
const BURST: (Duration, Duration) = (Duration::from_millis(50), Duration::from_millis(200));
/// A video or a spinner never rests.
const RESTLESS: Duration = Duration::from_secs(2);
/// Kept back from the call's time, so that an action that was done is reported as done.
const TIME_TO_REPLY: Duration = Duration::from_secs(1);

impl ScreenCall {
    /// The screen once it has reacted to what was done since `before`.
    pub(super) async fn settled(&self, before: &Snapshot) -> Snapshot {
        self.settled_or(before, |_| false).await
    }

    /// Returns early with a screen that `suffices`, though it may still be moving.
    pub(super) async fn settled_or(&self, before: &Snapshot, suffices: impl Fn(&Snapshot) -> bool) -> Snapshot {
        // `uiautomator` waits for a second of quiet by itself.
        let Some(mut mark) = before.mark else { return self.snapshot(Depth::Tree).await };
        let (began, first) = (Instant::now(), before.screen.fingerprint());
        let (mut seen, mut moved, mut pause) = (first, began, BETWEEN_LOOKS);
        loop {
            let last_event = self.pause(mark, pause).await;
            let looked = Instant::now();
            let snapshot = self.snapshot(Depth::Tree).await;
            let fingerprint = snapshot.screen.fingerprint();
            moved = last_event.unwrap_or(if fingerprint == seen { moved } else { looked });
            let has_reacted =
                (snapshot.is_readable() && fingerprint != first) || snapshot.toasts_since(before).next().is_some();
            let is_over = looked >= moved + QUIET && (has_reacted || looked >= began + REACTION);
            match snapshot.mark {
                Some(later) if !is_over && began.elapsed() < RESTLESS && !suffices(&snapshot) => mark = later,
                _ => return snapshot,
            }
            seen = fingerprint;
            // A look runs on the app's main thread, which must get at least as long for its own work.
            pause =
                if has_reacted { QUIET.saturating_sub(moved.elapsed()) } else { looked.elapsed().max(BETWEEN_LOOKS) };
        }
    }

    /// Waits for `limit` or, if events come after `mark`, for the end of their burst. Says when the last one came.
    pub(super) async fn pause(&self, mark: Mark, limit: Duration) -> Option<Instant> {
        let (bridge, end) = (&self.driver.bridge, Instant::now() + limit);
        // Rounded up, since the bridge counts whole milliseconds.
        match bridge.next_event(mark, limit + Duration::from_millis(1)).await {
            Ok(waited) if waited.happened => {
                // If the bridge is gone, the look finds that out.
                let _ = bridge.quiet(mark, BURST.0, BURST.1).await;
                Some(Instant::now() - BURST.0)
            }
            _ => {
                sleep_until(end).await;
                None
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
        if after.is_readable() && is_as_before && after.toasts_since(&self.before).next().is_none() {
            said += " No change has been seen yet.";
        }
        self.report(&after, said).await
    }

    /// Reports with a screen that has settled already.
    pub async fn report(&self, after: &Snapshot, mut said: String) -> Report {
        // A slow action must not use up the time that its caller has for the next. The owner may have taken over.
        let _ = self.call.take_turn();
        if self.call.access.sees_outline {
            said += &toast::told(after.toasts_since(&self.before));
        }
        let crash = self.call.in_time(self.crash(after)).await.flatten();
        match &crash {
            Some(crash) => said = format!("{said} {crash}"),
            None => self.call.note_acting(after.status.foreground.as_ref(), self.began),
        }
        let escape = self.call.untold_escape();
        said.extend(escape.iter().flat_map(|escape| [" ", escape]));
        let screen = if self.observe { self.call.show(after).await } else { Report::default() };
        self.call.driver.note_acted_on(self.seen_before);
        Report { failed: crash.is_some() || escape.is_some(), ..screen.headed(said) }
    }

    async fn crash(&self, after: &Snapshot) -> Option<String> {
        let package = self.before.status.foreground.as_ref().filter(|_| self.expects_app)?;
        // Android may restart a crashed app at the activity beneath, with no dialog.
        let same_windows = self.before.mark.zip(after.mark).is_some_and(|(before, after)| before.same_windows(after));
        if same_windows && after.status.foreground.as_ref() == Some(package) && !after.has_error_dialog() {
            return None;
        }
        self.call.crash_since(package, self.began).await
    }
}
