//! Gives AI agents an Android phone over MCP.

pub mod error;
#[cfg(unix)]
pub mod screen;
pub mod text;
