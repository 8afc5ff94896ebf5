//! Places, routes and maps.

use super::{Tool, Toolset};

pub const TOOLSET: Toolset = Toolset { name: "maps", on_by_default: false, tools };

fn tools() -> Vec<Tool> {
    Vec::new()
}
