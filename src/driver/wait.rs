//! Waiting for a text or an app to come or go.

use std::time::Duration;

use tokio::time::{Instant, sleep, timeout_at};

use super::look::{Depth, Look};
use super::{Report, Visit};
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
    fn holds(&self, look: &Look) -> bool {
        let shows = |text: &String| {
            let is_hidden = look.screen.front_window().is_none_or(|window| window.withheld);
            let shows = look.screen.shows(text);
            (shows || (look.is_readable() && !is_hidden && look.note().is_none())).then_some(shows)
        };
        let is_in_front = |app: &String| {
            let is_in_front = look.status.foreground.as_ref()?.eq_ignore_ascii_case(app);
            (!is_in_front || look.note().is_none()).then_some(is_in_front)
        };
        self.text.iter().map(shows).chain(self.app.iter().map(is_in_front)).all(|found| found == Some(!self.gone))
    }

    fn subject(&self) -> String {
        let named = self.text.iter().chain(&self.app).map(|name| quoted(shorten(name, 100)));
        named.collect::<Vec<_>>().join(" in ")
    }
}

impl Visit {
    pub async fn wait_for(&self, awaited: Awaited, patience: Duration) -> Result<Report> {
        let began = Instant::now();
        let Some((look, holds)) = self.in_time(self.watch(&awaited, began + patience)).await.transpose()? else {
            bail!("The call ran out of time before {} was seen to come or go. Use get_ui_dump.", awaited.subject());
        };
        let state = match (awaited.gone, holds) {
            (false, true) => "is on the screen",
            (false, false) => "has not appeared",
            (true, true) => "is gone",
            (true, false) => "was not seen to go",
        };
        let said = format!("{} {state} after {:.1} s.", awaited.subject(), began.elapsed().as_secs_f32());
        Ok(Report { failed: !holds, ..self.show(&look).await.headed(said) })
    }

    async fn watch(&self, awaited: &Awaited, end: Instant) -> Result<(Look, bool)> {
        let depth = if awaited.text.is_some() { Depth::Tree } else { Depth::Glance };
        loop {
            let look = self.look(depth).await;
            if let Some(error) = look.status_error.as_ref().filter(|error| error.kind() == Kind::NoRights) {
                return Err(error.clone());
            }
            let holds = awaited.holds(&look);
            if holds || Instant::now() >= end {
                let lacks_tree = depth == Depth::Glance && !look.has_tree;
                return Ok((if lacks_tree { self.look(Depth::Tree).await } else { look }, holds));
            }
            if !self.await_event(&look, end).await {
                let _ = timeout_at(end, sleep(BETWEEN_LOOKS)).await;
            }
        }
    }

    /// False if the bridge cannot do the waiting.
    async fn await_event(&self, look: &Look, end: Instant) -> bool {
        let (Some(mark), bridge) = (look.mark, &self.driver.bridge) else { return false };
        // Rounded up, since the bridge counts whole milliseconds.
        let left = end.saturating_duration_since(Instant::now()) + Duration::from_millis(1);
        match bridge.next_event(mark, left).await {
            Ok(waited) => !waited.happened || bridge.quiet(mark, BURST.0, BURST.1).await.is_ok(),
            Err(_) => false,
        }
    }
}
