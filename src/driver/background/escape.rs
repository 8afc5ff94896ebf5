//! Activities that leave a hidden display. An app or Android can choose the main one for them (Ruto-GLM#5).

use super::Background;
use crate::android::bridge::MAIN_DISPLAY;
use crate::android::tasks;
use crate::android::window::Status;
use crate::driver::ScreenCall;
use crate::exec::Exec;

const ESCAPED: &str = "A screen of this app has opened on the owner's display, by itself or because the owner opened \
                       it. You cannot see or touch it there. If your task needs it, ask the owner.";

impl Background {
    /// Learns from a status which apps are here, and whether one of them has just opened something on the main display.
    pub(super) async fn note(&self, exec: &Exec, status: &Status) {
        let top = status.top_activity_on(MAIN_DISPLAY);
        let is_new = {
            let mut history = self.history();
            history.apps.extend(status.foreground.clone());
            history.in_front.clone_from(&status.foreground);
            let id = top.map(|window| window.id.clone());
            history.on_main.replace(id.clone()).is_some_and(|before| before != id) && !history.apps.is_empty()
        };
        let Some(top) = top.filter(|_| is_new) else { return };
        let is_ours = |package: &String| self.history().apps.contains(package);
        // The owner changes apps too, and only the starter tells the two apart.
        if is_ours(&top.package) || tasks::starter_on_main(exec, &top.package).await.as_ref().is_some_and(is_ours) {
            self.history().has_escape = true;
        }
    }
}

impl ScreenCall {
    /// A sentence on an escape that the token has not been told of.
    pub(in crate::driver) fn untold_escape(&self) -> Option<&'static str> {
        let background = self.driver.background.as_ref().filter(|_| !self.access.is_console)?;
        std::mem::take(&mut background.history().has_escape).then_some(ESCAPED)
    }
}
