//! Waiting for a text or an app to come or go.

use std::time::Duration;

use tokio::time::{Instant, sleep, timeout_at};

use super::snapshot::{Depth, Snapshot};
use super::{Report, ScreenCall};
use crate::error::{Kind, Result, bail};
use crate::text::{quoted, shorten};

/// Without the bridge there are no events to wait for.
const BETWEEN_LOOKS: Duration = Duration::from_millis(400);
/// A screen that animates is read no more often than the second of these.
const BURST: (Duration, Duration) = (Duration::from_millis(50), Duration::from_millis(250));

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
            let shows = snapshot.screen.shows(text);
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
        Ok(Report { failed: !holds, ..self.show(&snapshot).await.headed(said) })
    }

    async fn watch(&self, awaited: &Awaited, end: Instant) -> Result<(Snapshot, bool)> {
        let depth = if awaited.text.is_some() { Depth::Tree } else { Depth::Glance };
        loop {
            let snapshot = self.snapshot(depth).await;
            if let Some(error) = snapshot.status_error.as_ref().filter(|error| error.kind() == Kind::NoRights) {
                return Err(error.clone());
            }
            let holds = awaited.holds(&snapshot);
            if holds || Instant::now() >= end {
                let lacks_tree = depth == Depth::Glance && !snapshot.has_tree;
                return Ok((if lacks_tree { self.snapshot(Depth::Tree).await } else { snapshot }, holds));
            }
            if !self.await_event(&snapshot, end).await {
                let _ = timeout_at(end, sleep(BETWEEN_LOOKS)).await;
            }
        }
    }

    /// False if the bridge cannot do the waiting.
    async fn await_event(&self, snapshot: &Snapshot, end: Instant) -> bool {
        let (Some(mark), bridge) = (snapshot.mark, &self.driver.bridge) else { return false };
        // Rounded up, since the bridge counts whole milliseconds.
        let left = end.saturating_duration_since(Instant::now()) + Duration::from_millis(1);
        match bridge.next_event(mark, left).await {
            Ok(waited) => !waited.happened || bridge.quiet(mark, BURST.0, BURST.1).await.is_ok(),
            Err(_) => false,
        }
    }
}
