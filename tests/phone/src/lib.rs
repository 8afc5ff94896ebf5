//! A simulated Android phone: executables with the names and behaviour of Android's, over state kept in a folder.
//!
//! A test lays one out with [`Phone::create`], starts the daemon with [`Phone::env`], and then reads what happened from
//! [`Phone::state`], [`Phone::events`] and [`Phone::commands`].

mod answers;
pub mod apk;
pub mod bridge;
mod cli;
pub mod commands;
pub mod content;
mod crash;
mod displays;
mod faults;
mod frame;
mod launchers;
mod layout;
mod log;
mod packages;
mod phone;
mod replay;
mod report;
mod sketch;
mod state;
pub mod termux_api;
pub mod ui;

pub use answers::{Answer, End};
pub use commands::clock::{CLOCK, CLOCK_ACTIONS};
pub use crash::Crash;
pub use displays::HiddenDisplay;
pub use faults::Fault;
pub use frame::{Frame, PixelFormat};
pub use launchers::{Consent, Launcher};
pub use log::LogEntry;
pub use packages::Package;
pub use phone::{Command, Phone, Store, Uid, now_ms};
pub use replay::{Advance, Capture, Replay};
pub use state::{Battery, Display, State};
pub use ui::{Dialog, Event, Field, Input, Lock, Rect, Screen, Touch, View, Window};
