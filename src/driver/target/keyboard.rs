//! Closing the keyboard to reach a target under it.

use crate::android::input::keys;
use crate::driver::action::Prepared;
use crate::driver::{Action, Target};
use crate::error::{Error, Result};
use crate::screen::{Found, Want};

const CLOSED: &str = "Closed the keyboard.";

impl Prepared {
    /// The target, if it is under the keyboard or may be. Android leaves a view that another window hides out of the
    /// tree (`AccessibilityInteractionController.adjustIsVisibleToUserIfNeeded`), so one that is missing may be.
    pub fn hidden_by_keyboard<'t>(&self, target: Option<&'t Target>, want: Want) -> Option<&'t Target> {
        let screen = &self.before.screen;
        screen.keyboard()?;
        target.filter(|target| match self.before.search(target, want) {
            Ok(Found::One(element)) => element.enabled && screen.is_under_keyboard(element),
            Ok(Found::None) => !screen.names_keyboard_or_bars(target.within()),
            _ => false,
        })
    }

    /// Plans an action at once or, given what is `hidden` (to follow "then"), after the keyboard has been closed.
    pub async fn uncovering<F>(
        self,
        hidden: Option<String>,
        plan: impl FnOnce(Self) -> F + Send + 'static,
    ) -> Result<Action>
    where
        F: Future<Output = Result<Action>> + Send,
    {
        let Some(hidden) = hidden else { return plan(self).await };
        self.call.check_keys(&self.before)?;
        Ok(self.plan(format!("close the keyboard, then {hidden}"), async move |mut prepared| {
            let call = prepared.call.clone();
            // A keyboard that shows takes this key for itself (`InputMethodService.handleBack`).
            call.driver.press(keys::BACK).await?;
            let Some(after) = call.in_time(call.settled(&prepared.before)).await else {
                return Err(Error::new("The call ran out of time. Try again.").after(CLOSED));
            };
            if after.screen.keyboard().is_some() || after.status.foreground != prepared.before.status.foreground {
                let refusal = call.refusal(&after, "The screen is not as expected, so nothing more was done.");
                return Err(refusal.after("Sent BACK to close the keyboard."));
            }
            prepared.seen_before = Some(after.screen.fingerprint());
            prepared.before = after;
            let acting = async { plan(prepared).await?.run.await };
            let mut report = acting.await.map_err(|error| error.after(CLOSED))?;
            report.text = format!("{CLOSED} {}", report.text);
            Ok(report)
        }))
    }
}
