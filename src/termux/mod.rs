//! termux-api, one file for each of its subjects: it builds the extras, judges the output and returns a typed value.

pub mod alerts;
pub mod battery;
pub mod calls;
pub mod capture;
pub mod clipboard;
pub mod contacts;
pub mod dialog;
pub mod hardware;
pub mod location;
pub mod notifications;
pub mod number;
pub mod reply;
pub mod sensors;
pub mod sms;

mod local_time;
mod request;

pub use local_time::LocalTime;
pub use request::program;
