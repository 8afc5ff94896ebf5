//! Touching the screen, typing and pressing keys.

use super::{Tool, Toolset};

pub const TOOLSET: Toolset = Toolset { name: "input", on_by_default: true, tools };

fn tools() -> Vec<Tool> {
    Vec::new()
}
