//! Flows in Maestro's YAML: reading and checking them, and reporting on a run. `tools::flows` runs them.
//!
//! Meanings and defaults follow mobile-dev-inc/Maestro: YamlFluentCommand.kt, Orchestra.kt and Filters.kt.

mod command;
mod event;
mod expression;
pub mod junit;
mod load;
#[cfg(unix)]
pub mod matching;
pub mod page;
mod parse;
pub mod suite;
mod template;
mod yaml;

pub use command::*;
pub use event::{Event, Evidence, Failure, Outcome, Progress};
pub use expression::COPIED_TEXT;
pub use load::{Loader, Request};
pub use parse::KEYS;
pub use template::{Template, Variables};
