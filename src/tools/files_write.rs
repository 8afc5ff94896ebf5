//! Changing files under the files root.

use super::{Tool, Toolset};

pub const TOOLSET: Toolset = Toolset { name: "files-write", on_by_default: false, tools };

fn tools() -> Vec<Tool> {
    Vec::new()
}
