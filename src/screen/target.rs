//! Stage 5: the element that a caller means, and the point at which to touch it.

mod aim;
mod filter;
pub(super) mod find;
mod matches;
pub(super) mod phrase;
mod within;
