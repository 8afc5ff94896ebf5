//! Running a shell command.

use super::{Tool, Toolset};

pub const TOOLSET: Toolset = Toolset { name: "shell", on_by_default: false, tools };

fn tools() -> Vec<Tool> {
    Vec::new()
}
