//! The screen for a caller that searches it by rules of its own, as a flow does.

use tokio::time::Instant;

use super::ScreenCall;
use super::snapshot::{Depth, Snapshot};
use crate::error::{Error, Result};
use crate::screen::Screen;

pub struct Observation {
    snapshot: Snapshot,
    began: Instant,
}

impl Observation {
    pub fn screen(&self) -> &Screen {
        &self.snapshot.screen
    }

    pub fn size(&self) -> Result<(u32, u32)> {
        self.snapshot.size()
    }

    pub fn app_in_front(&self) -> Option<&String> {
        self.snapshot.status.foreground.as_ref()
    }

    pub fn toasts(&self) -> impl Iterator<Item = &str> {
        self.snapshot.toasts_showing().map(|toast| toast.text.as_str())
    }

    pub fn has_error_dialog(&self) -> bool {
        self.snapshot.has_error_dialog()
    }

    /// Why it does not tell what the app shows, if it does not.
    pub fn doubt(&self) -> Option<Error> {
        let Snapshot { screen, tree_error, .. } = &self.snapshot;
        let reason = match screen.front_window() {
            Some(window) if window.withheld => self.snapshot.why_withheld().trim().to_owned(),
            _ if screen.open_windows(false).next().is_none() => "No app's window was reported.".into(),
            _ => return tree_error.clone(),
        };
        tree_error.clone().or(Some(Error::new(reason)))
    }
}

impl ScreenCall {
    /// Looks at once or, after `previous`, when the screen may have changed. It waits no longer than until `end`.
    pub async fn observe(&self, previous: Option<&Observation>, end: Instant) -> Result<Observation> {
        if let Some(previous) = previous {
            self.between_looks(&previous.snapshot, previous.began, end).await;
        }
        let (began, snapshot) = (Instant::now(), self.snapshot(Depth::Tree).await);
        snapshot.check_unlocked()?;
        self.note_shown(Some(&snapshot));
        Ok(Observation { snapshot, began })
    }
}
