//! Waiting for a text, a state, an app or the lock.

mod awaited;

use std::time::Duration;

pub use awaited::Awaited;
use jiff::Timestamp;
use tokio::time::{Instant, sleep};

use super::snapshot::{Depth, Snapshot};
use super::{Report, ScreenCall, Target, toast};
use crate::error::{Kind, Result, bail};
use crate::screen::Found;

/// Some apps send no events, so an event only hastens a look.
const BETWEEN_LOOKS: Duration = Duration::from_millis(150);
/// Without the bridge, or while the phone is dark or locked, each look starts a process.
const BETWEEN_COMMANDS: Duration = Duration::from_millis(400);

impl ScreenCall {
    pub async fn wait_for(&self, awaited: Awaited, patience: Duration) -> Result<Report> {
        awaited.target.as_ref().map(Target::query).transpose()?;
        let (began, moment) = (Instant::now(), Timestamp::now());
        let Some((snapshot, holds)) = self.in_time(self.watch(&awaited, began + patience)).await.transpose()? else {
            bail!("The call ran out of time before {} was seen to come or go. Use get_ui_dump.", awaited.subject());
        };
        let seconds = began.elapsed().as_secs_f32();
        let mut said = format!("{} {} after {seconds:.1} s.", awaited.subject(), awaited.outcome(holds));
        said += &toast::told(snapshot.toasts_showing().filter(|_| self.access.sees_outline));
        if let Some(target) = awaited.target.as_ref().filter(|_| !holds && awaited.has_state())
            && let Ok(Found::Several(_) | Found::Partly(_)) = snapshot.search(target, awaited.want())
        {
            said += " A state needs one control: give its whole label, in, or its ref.";
        }
        // An app's name shows in the dialog of its crash too, and its texts go with it.
        let crash = self.in_time(self.untold_crash(&snapshot, moment)).await.flatten();
        said.extend(crash.iter().flat_map(|crash| [" ", crash]));
        Ok(Report { failed: !holds || crash.is_some(), ..self.show(&snapshot).await.headed(said) })
    }

    async fn watch(&self, awaited: &Awaited, end: Instant) -> Result<(Snapshot, bool)> {
        let depth = if awaited.target.is_some() { Depth::Tree } else { Depth::Glance };
        loop {
            let looked = Instant::now();
            let snapshot = self.snapshot(depth).await;
            if let Some(error) = snapshot.status_error.as_ref().filter(|error| error.kind() == Kind::NoRights) {
                return Err(error.clone());
            }
            self.driver.check_display()?;
            let holds = awaited.holds(&snapshot);
            if holds || Instant::now() >= end {
                let lacks_tree = depth == Depth::Glance && !snapshot.has_tree;
                return Ok((if lacks_tree { self.snapshot(Depth::Tree).await } else { snapshot }, holds));
            }
            self.between_looks(&snapshot, looked, end).await;
        }
    }

    /// Waits until another look is due after the one that began at `looked`, and no longer than until `end`.
    pub(super) async fn between_looks(&self, last: &Snapshot, looked: Instant, end: Instant) {
        let left = end.saturating_duration_since(Instant::now());
        let pause = if last.note().is_none() { looked.elapsed().max(BETWEEN_LOOKS) } else { BETWEEN_COMMANDS };
        match last.mark {
            Some(mark) => drop(self.pause(mark, pause.min(left)).await),
            None => sleep(BETWEEN_COMMANDS.min(left)).await,
        }
    }
}
