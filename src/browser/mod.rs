//! A browser, driven over the Chrome DevTools protocol.
//!
//! A [`Route`] leads to a `connection`. On that a [`Session`] keeps the [`Tab`]s, and `page` reads and works what they
//! show. The [`Fence`] says which addresses may be touched at all.

mod activity;
mod connection;
mod fence;
mod page;
mod route;
mod session;
mod tab;

pub use activity::Journal;
pub use fence::Fence;
pub use page::{Control, Page, Step};
pub use route::{Route, Routes, probe, relay};
pub use session::Session;
pub use tab::Tab;

use crate::text::{quoted, shorten};

/// A page's own words, fit for one line of a reply.
pub fn cited(text: &str) -> String {
    const LIMIT: usize = 500;
    match shorten(text, LIMIT) {
        start if start.len() < text.len() => quoted(&format!("{start}…")),
        whole => quoted(whole),
    }
}
