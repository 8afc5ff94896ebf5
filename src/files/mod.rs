//! The files root: the one folder that tools may touch. Everything here blocks, so callers run it off the runtime.

mod analyze;
mod deny_list;
mod draft;
mod leftovers;
mod read;
mod root;
mod search;
mod text;
mod walk;

pub use analyze::{Analysis, analyze};
pub use draft::Draft;
pub use leftovers::remove_leftovers;
pub use read::{Excerpt, Range, excerpt, picture};
pub use root::Root;
pub use search::{Findings, Hit, Query, search};
pub use text::Encoding;
pub use walk::{Entry, Filter};
