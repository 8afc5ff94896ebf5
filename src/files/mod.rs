//! The files root: the one folder that tools may touch. Everything here blocks, so callers run it off the runtime.

mod analyze;
mod deny_list;
mod draft;
mod read;
mod root;
mod search;
mod walk;

pub use analyze::{Analysis, analyze};
pub use draft::Draft;
pub use read::{Excerpt, Range, excerpt, picture};
pub use root::Root;
pub use search::{Hit, Query, search};
pub use walk::{Entry, Filter};
