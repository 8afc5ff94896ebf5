//! termux-api, one file for each of its subjects: it builds the extras, judges the output and returns a typed value.

pub mod battery;
pub mod clipboard;
pub mod location;

mod request;

pub use request::{app_is_missing, program};
