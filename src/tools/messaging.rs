//! Sending messages and placing calls.

use super::{Tool, Toolset};

pub const TOOLSET: Toolset = Toolset { name: "messaging", on_by_default: false, tools };

fn tools() -> Vec<Tool> {
    Vec::new()
}
