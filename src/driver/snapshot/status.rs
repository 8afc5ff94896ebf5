//! Whether the screen is on and unlocked, and whose windows show. `dumpsys` is asked only when the windows have changed.

use crate::android::bridge::Mark;
use crate::android::pm::is_protected;
use crate::android::window::{self, Status};
use crate::driver::Driver;
use crate::error::Result;
use crate::screen::Tree;

pub(super) const SYSTEM_UI: &str = "com.android.systemui";

/// Views of the lock screen alone. The open shade has others whose ids start with `keyguard_`.
const LOCK_SCREEN_IDS: [&str; 5] = [
    "keyguard_bottom_area",
    "keyguard_indication_area",
    "keyguard_indication_text",
    "keyguard_security_container",
    "keyguard_status_view",
];

/// A status that holds for as long as the windows are those of the mark.
pub(in crate::driver) struct KnownStatus(Mark, Status);

impl Driver {
    /// `mark` is set if the bridge read the tree.
    pub(super) async fn status(&self, tree: &Tree, mark: Option<Mark>) -> Result<Status> {
        let Some(mark) = mark else { return Ok(with_lock_of(tree, window::status(&self.exec).await?)) };
        let has_window = !tree.windows().is_empty();
        let still_holds = |known: &&KnownStatus| has_window && known.0.same_windows(mark);
        if let Some(KnownStatus(_, status)) = self.memory().status.as_ref().filter(still_holds) {
            return Ok(status.clone());
        }
        // The displays are counted now, so that no later screenshot has to start a process for it.
        let (status, _) = tokio::join!(window::status(&self.exec), self.displays());
        let mut status = status?;
        // Some vendors' dumps lack these lines.
        if (status.locked.is_none() || status.awake.is_none())
            && let Ok(state) = self.bridge.lock_state().await
        {
            status.locked.get_or_insert(state.locked);
            status.awake.get_or_insert(state.awake);
        }
        let status = with_lock_of(tree, status);
        // A lock screen or a protected app on its way out lingers in the status after the last event.
        let lingers =
            status.showing.iter().any(|package| is_protected(package) && Some(package) != status.focus.as_ref());
        let is_settled = has_window && status.awake != Some(false) && status.locked != Some(true) && !lingers;
        self.memory().status = is_settled.then(|| KnownStatus(mark, status.clone()));
        Ok(status)
    }

    /// Before an action: a phone can lock or go dark before accessibility has told of other windows.
    pub(in crate::driver) async fn recheck_lock(&self) {
        let is_known = self.memory().status.is_some();
        if is_known && self.bridge.lock_state().await.is_ok_and(|state| state.locked || !state.awake) {
            self.memory().status = None;
        }
    }
}

fn with_lock_of(tree: &Tree, status: Status) -> Status {
    let shows_lock_screen = || {
        let windows = tree.windows().iter().filter(|window| window.package == SYSTEM_UI);
        let mut nodes = windows.flat_map(|window| &tree.nodes()[window.nodes.clone()]);
        nodes.any(|node| !node.invisible && LOCK_SCREEN_IDS.contains(&node.short_id())).then_some(true)
    };
    Status { locked: status.locked.or_else(shows_lock_screen), ..status }
}
