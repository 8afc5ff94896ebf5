//! What the phone is, and its state.

use super::{Tool, Toolset};

pub const TOOLSET: Toolset = Toolset { name: "device", on_by_default: true, tools };

fn tools() -> Vec<Tool> {
    Vec::new()
}
