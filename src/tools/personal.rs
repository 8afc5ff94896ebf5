//! Contacts, messages, calls, notifications and the calendar.

use super::{Tool, Toolset};

pub const TOOLSET: Toolset = Toolset { name: "personal", on_by_default: false, tools };

fn tools() -> Vec<Tool> {
    Vec::new()
}
