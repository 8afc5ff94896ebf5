//! Waiting for a text or an app to come or go.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::snapshot::{Depth, Snapshot};
use super::{Report, ScreenCall, toast};
use crate::error::{Kind, Result, bail};
use crate::text::{quoted, shorten};

/// Some apps send no events, so an event only hastens a look.
const BETWEEN_LOOKS: Duration = Duration::from_millis(150);
/// Without the bridge, or while the phone is dark or locked, each look starts a process.
const BETWEEN_COMMANDS: Duration = Duration::from_millis(400);

/// All that is given must hold.
pub struct Awaited {
    pub text: Option<String>,
    /// The package of the app in front.
    pub app: Option<String>,
    pub gone: bool,
}

impl Awaited {
    /// A screen that cannot be read shows neither that something is there nor that it is gone.
    fn holds(&self, snapshot: &Snapshot) -> bool {
        let shows = |text: &String| {
            let is_hidden = snapshot.screen.front_window().is_none_or(|window| window.withheld);
            let mut toasts = snapshot.toasts_showing().map(|toast| toast.text.to_lowercase());
            let shows = snapshot.screen.shows(text) || toasts.any(|toast| toast.contains(&text.trim().to_lowercase()));
            (shows || (snapshot.is_readable() && !is_hidden && snapshot.note().is_none())).then_some(shows)
        };
        let is_in_front = |app: &String| {
            let is_in_front = snapshot.status.foreground.as_ref()?.eq_ignore_ascii_case(app);
            (!is_in_front || snapshot.note().is_none()).then_some(is_in_front)
        };
        self.text.iter().map(shows).chain(self.app.iter().map(is_in_front)).all(|found| found == Some(!self.gone))
    }

    fn subject(&self) -> String {
        let named = self.text.iter().chain(&self.app).map(|name| quoted(shorten(name, 100)));
        named.collect::<Vec<_>>().join(" in ")
    }
}

impl ScreenCall {
    pub async fn wait_for(&self, awaited: Awaited, patience: Duration) -> Result<Report> {
        let began = Instant::now();
        let Some((snapshot, holds)) = self.in_time(self.watch(&awaited, began + patience)).await.transpose()? else {
            bail!("The call ran out of time before {} was seen to come or go. Use get_ui_dump.", awaited.subject());
        };
        let state = match (awaited.gone, holds) {
            (false, true) => "is on the screen",
            (false, false) => "has not appeared",
            (true, true) => "is gone",
            (true, false) => "was not seen to go",
        };
        let said = format!("{} {state} after {:.1} s.", awaited.subject(), began.elapsed().as_secs_f32());
        let said = said + &toast::told(snapshot.toasts_showing().filter(|_| self.access.sees_outline));
        Ok(Report { failed: !holds, ..self.show(&snapshot).await.headed(said) })
    }

    async fn watch(&self, awaited: &Awaited, end: Instant) -> Result<(Snapshot, bool)> {
        let depth = if awaited.text.is_some() { Depth::Tree } else { Depth::Glance };
        loop {
            let looked = Instant::now();
            let snapshot = self.snapshot(depth).await;
            if let Some(error) = snapshot.status_error.as_ref().filter(|error| error.kind() == Kind::NoRights) {
                return Err(error.clone());
            }
            let holds = awaited.holds(&snapshot);
            if holds || Instant::now() >= end {
                let lacks_tree = depth == Depth::Glance && !snapshot.has_tree;
                return Ok((if lacks_tree { self.snapshot(Depth::Tree).await } else { snapshot }, holds));
            }
            let left = end.saturating_duration_since(Instant::now());
            let pause = if snapshot.note().is_none() { looked.elapsed().max(BETWEEN_LOOKS) } else { BETWEEN_COMMANDS };
            match snapshot.mark {
                Some(mark) => drop(self.pause(mark, pause.min(left)).await),
                None => sleep(BETWEEN_COMMANDS.min(left)).await,
            }
        }
    }
}
