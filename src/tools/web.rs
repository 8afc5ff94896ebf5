//! Weather and web search.

use super::{Tool, Toolset};

pub const TOOLSET: Toolset = Toolset { name: "web", on_by_default: false, tools };

fn tools() -> Vec<Tool> {
    Vec::new()
}
