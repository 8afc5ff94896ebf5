//! Toasts in replies.

use super::snapshot::Snapshot;
use crate::android::bridge::Toast;
use crate::text::{quoted, shorten};

/// In characters. Android shows two lines of a toast.
const LONGEST: usize = 300;

impl Snapshot {
    pub fn toasts_showing(&self) -> impl Iterator<Item = &Toast> {
        self.toasts.iter().filter(|toast| toast.is_showing())
    }

    pub fn toasts_since(&self, before: &Self) -> impl Iterator<Item = &Toast> {
        let mark = before.mark;
        self.toasts.iter().filter(move |toast| mark.is_some_and(|mark| toast.came_after(mark)))
    }
}

/// A sentence for each, with a space before it.
pub(super) fn told<'a>(toasts: impl Iterator<Item = &'a Toast>) -> String {
    let mut texts: Vec<&str> = toasts.map(|toast| toast.text.as_str()).collect();
    texts.dedup();
    texts.iter().map(|text| format!(" Toast: {}.", quoted(shorten(text, LONGEST)))).collect()
}
