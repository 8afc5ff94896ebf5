//! Stage 3: the lines of the outline, and their text.

pub(super) mod build;
pub(super) mod changes;
pub(super) mod element;
pub(super) mod fold;
pub(super) mod line;
pub(super) mod marked;
pub(super) mod render;
