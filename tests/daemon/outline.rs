//! The outline and its refs. They are pure, so these cases call the library. tests/outline checks them through the binary.

mod aiming;
mod folding;
mod lines;
mod parsing;
mod refs;
pub mod views;
