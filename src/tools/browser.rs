//! Driving a browser.

use super::{Tool, Toolset};

pub const TOOLSET: Toolset = Toolset { name: "browser", on_by_default: false, tools };

fn tools() -> Vec<Tool> {
    Vec::new()
}
