//! Whose turn it is. Acting holds the screen for a while, so that two people's tasks do not interleave.

use std::time::Duration;

use tokio::sync::OwnedMutexGuard;
use tokio::time::{Instant, timeout};

use super::snapshot::Depth;
use super::{Driver, ScreenCall};
use crate::error::{Result, bail};
use crate::text::quoted;

const HOLD: Duration = Duration::from_secs(30);
/// How long an action waits for the one before it.
const QUEUE_WAIT: Duration = Duration::from_secs(20);
/// With less of its call left than this, no action or step of one is begun: it might be cut off halfway.
const TIME_TO_ACT: Duration = Duration::from_secs(8);

pub(super) struct Turn {
    name: String,
    is_owner: bool,
    until: Instant,
}

impl Driver {
    /// Hands the screen back to the agents at once.
    pub fn end_owners_turn(&self) {
        self.memory().turn.take_if(|turn| turn.is_owner);
    }
}

impl ScreenCall {
    /// Takes the turn for an action that is about to begin, unless it may not.
    pub fn begin_action(&self) -> Result<()> {
        match self.reason_to_stop() {
            Some(reason) => bail!("Nothing was done: {reason}. Try again."),
            None => Ok(()),
        }
    }

    pub async fn check_unlocked(&self) -> Result<()> {
        self.driver.recheck_lock().await;
        self.snapshot(Depth::Glance).await.check_unlocked()
    }

    pub fn check_turn(&self) -> Result<()> {
        let now = Instant::now();
        match &self.driver.memory().turn {
            Some(turn) if turn.until > now && !self.access.is_owner && (turn.is_owner || turn.name != self.name) => {
                let holder =
                    if turn.is_owner { "The owner".into() } else { format!("The token {}", quoted(&turn.name)) };
                let seconds = (turn.until - now).as_secs() + 1;
                bail!(Busy => "{holder} is using the screen, so nothing was done. Try again in {seconds} s.")
            }
            _ => Ok(()),
        }
    }

    /// Frees the screen at once, if this caller has the turn.
    pub(super) fn end_turn(&self) {
        self.driver.memory().turn.take_if(|turn| turn.name == self.name && turn.is_owner == self.access.is_owner);
    }

    /// Takes the turn or renews it.
    pub(super) fn take_turn(&self) -> Result<()> {
        self.check_turn()?;
        let turn = Turn { name: self.name.clone(), is_owner: self.access.is_owner, until: Instant::now() + HOLD };
        self.driver.memory().turn = Some(turn);
        Ok(())
    }

    /// Waits for the action in progress to end. No other begins until the guard is dropped.
    pub async fn queue(&self) -> Result<OwnedMutexGuard<()>> {
        self.check_turn()?;
        if self.access.is_owner && self.driver.acting.try_lock().is_err() {
            // Another's long scroll or long text stops at its next step.
            self.take_turn()?;
        }
        match timeout(QUEUE_WAIT, self.driver.acting.clone().lock_owned()).await {
            Ok(guard) => self.check_turn().map(|()| guard),
            Err(_) => bail!("Another action is still running, so nothing was done. Look, then try again."),
        }
    }

    /// Why no further step may begin, if none may. Otherwise it renews the turn.
    pub(super) fn reason_to_stop(&self) -> Option<&'static str> {
        if (self.is_called_off)() {
            Some("the call was cancelled or paused")
        } else if self.deadline < Instant::now() + TIME_TO_ACT {
            Some("the call ran out of time")
        } else {
            self.take_turn().is_err().then_some("someone else took the screen")
        }
    }
}
