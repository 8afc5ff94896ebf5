//! Stage 2: what each node and window is, and what lies on top of what.

pub(super) mod classify;
pub(super) mod cover;
pub(super) mod label;
pub(super) mod mask;
pub(super) mod windows;
