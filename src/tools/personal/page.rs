//! One page of a list, a row to a line.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::termux::number::is_dialled;
use crate::text::{quoted, shorten, size};
use crate::tools::TEXT_LIMIT;

/// Room for the lines above and below the rows.
const FRAME_ROOM: usize = 500;
const FIELD_LIMIT: usize = 5000;

#[derive(Clone, Copy, Deserialize, JsonSchema)]
pub struct Page {
    #[serde(default = "usual_limit")]
    #[schemars(range(min = 1, max = 200))]
    limit: usize,
    #[serde(default)]
    offset: usize,
}

fn usual_limit() -> usize {
    20
}

impl Page {
    /// How many rows it takes to fill the page and to know whether another follows.
    pub fn rows_needed(self) -> usize {
        self.offset.saturating_add(self.limit + 1)
    }

    pub fn show(self, what: &str, rows: impl Iterator<Item = String>) -> String {
        let (mut lines, mut room) = (Vec::new(), TEXT_LIMIT - FRAME_ROOM);
        for row in rows.skip(self.offset) {
            if lines.len() == self.limit || (row.len() >= room && !lines.is_empty()) {
                lines.push(format!("More with offset={}.", self.offset + lines.len()));
                break;
            }
            room = room.saturating_sub(row.len() + 1);
            lines.push(row);
        }
        match (lines.is_empty(), self.offset) {
            (true, 0) => format!("No {what} found."),
            (true, offset) => format!("No {what} at offset {offset}: the list is shorter."),
            (false, _) => lines.join("\n"),
        }
    }
}

/// Quoted, and cut where one field would crowd out the page.
pub fn excerpt(text: &str) -> String {
    let kept = shorten(text, FIELD_LIMIT);
    match text.len() - kept.len() {
        0 => quoted(kept),
        rest => format!("{} (and {} more)", quoted(kept), size(rest as u64)),
    }
}

/// A person's name, if known, and number. A sender chooses their address, so anything but a number is quoted.
pub fn party(name: Option<&str>, address: &str) -> String {
    let address = match address {
        "" => "(no number)".to_owned(),
        number if number.chars().all(is_dialled) => number.replace([' ', '-'], ""),
        word => excerpt(word),
    };
    match name.filter(|name| !name.is_empty()) {
        Some(name) => format!("{} {address}", excerpt(name)),
        None => address,
    }
}
