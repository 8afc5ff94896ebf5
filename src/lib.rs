//! Gives AI agents an Android phone over MCP.

#[cfg(unix)]
pub mod screen;
