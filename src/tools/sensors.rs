//! Location, sensors, camera and microphone.

use super::{Tool, Toolset};

pub const TOOLSET: Toolset = Toolset { name: "sensors", on_by_default: false, tools };

fn tools() -> Vec<Tool> {
    Vec::new()
}
