//! Listing, starting and stopping apps.

use super::{Tool, Toolset};

pub const TOOLSET: Toolset = Toolset { name: "apps", on_by_default: true, tools };

fn tools() -> Vec<Tool> {
    Vec::new()
}
