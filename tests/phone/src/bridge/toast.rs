//! Toasts. They are in no tree: accessibility tells of each by an event, even under [`crate::Fault::SilentApp`].

use serde::{Deserialize, Serialize};

use crate::{Phone, now_ms};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Toast {
    pub package: String,
    pub text: String,
    pub at_ms: u64,
}

impl Phone {
    pub fn toast(&self, package: &str, text: &str) {
        self.record("toasts", [Toast { package: package.into(), text: text.into(), at_ms: now_ms() }]);
    }

    /// Has the app answer the next input with a toast.
    pub fn toast_on_input(&self, package: &str, text: &str) {
        self.store("next-toast").set(Some((package.to_owned(), text.to_owned())));
    }

    pub(crate) fn raise_next_toast(&self) {
        let next = self.store::<Option<(String, String)>>("next-toast");
        if let Some((package, text)) = next.get() {
            next.set(None);
            self.toast(&package, &text);
        }
    }

    pub(crate) fn toasts(&self) -> Vec<Toast> {
        self.journal("toasts")
    }
}
