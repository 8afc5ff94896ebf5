//! Logs and crashes.

use super::{Tool, Toolset};

pub const TOOLSET: Toolset = Toolset { name: "logs", on_by_default: true, tools };

fn tools() -> Vec<Tool> {
    Vec::new()
}
