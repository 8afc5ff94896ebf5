//! Reading the screen.

use super::{Tool, Toolset};

pub const TOOLSET: Toolset = Toolset { name: "screen", on_by_default: true, tools };

fn tools() -> Vec<Tool> {
    Vec::new()
}
