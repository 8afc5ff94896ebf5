//! The owner's Pause switch. It is a file, so it outlasts a restart.

use super::Home;
use crate::error::Result;

const FILE: &str = "paused";

pub fn is_on(home: &Home) -> bool {
    home.path(FILE).exists()
}

pub fn set(home: &Home, on: bool) -> Result<()> {
    // Empty, so that a full disk can still take it.
    if on { home.open(FILE).map(drop) } else { home.remove(FILE) }
}
