//! Getting the owner's attention.

use super::{Tool, Toolset};

pub const TOOLSET: Toolset = Toolset { name: "alerts", on_by_default: false, tools };

fn tools() -> Vec<Tool> {
    Vec::new()
}
