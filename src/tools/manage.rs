//! Installing apps and changing settings.

use super::{Tool, Toolset};

pub const TOOLSET: Toolset = Toolset { name: "manage", on_by_default: false, tools };

fn tools() -> Vec<Tool> {
    Vec::new()
}
