//! Keeps the table of short refs on disk, so that they stay safe across a restart of the daemon.

use std::fs::File;
use std::io::{Read, Write};
use std::sync::PoisonError;

use super::Driver;
use crate::error::{Because, Result};
use crate::screen::{Ref, Screen, ShortRefs};
use crate::state::Home;

/// One long ref a line, in the order in which they were reserved.
const FILE: &str = "refs.txt";

pub(super) struct RefStore {
    home: Home,
    table: ShortRefs,
    file: File,
    lines: usize,
}

impl Driver {
    /// Where the table cannot be read, refs keep all their digits.
    pub(super) fn shorten_refs(&self, screen: &mut Screen) {
        let store = &mut *self.refs.lock().unwrap_or_else(PoisonError::into_inner);
        if store.is_none() {
            *store = RefStore::open(self.home.clone()).ok();
        }
        if let Some(store) = store {
            store.shorten(screen);
        }
    }
}

impl RefStore {
    fn open(home: Home) -> Result<Self> {
        let (mut file, mut stored) = (home.open(FILE)?, Vec::new());
        file.read_to_end(&mut stored).because(FILE)?;
        let (stored, mut table) = (String::from_utf8_lossy(&stored), ShortRefs::default());
        for long in stored.lines().filter_map(|line| line.parse().ok()) {
            table.reserve(long);
        }
        Ok(Self { home, table, file, lines: stored.lines().count() })
    }

    fn shorten(&mut self, screen: &mut Screen) {
        let reserved = screen.shorten_refs(&mut self.table);
        self.lines += reserved.len();
        let saved = match self.lines > 2 * ShortRefs::CAPACITY {
            true => self.rewrite(),
            false => self.file.write_all(as_lines(reserved).as_bytes()).because(FILE),
        };
        if let Err(error) = saved {
            tracing::warn!("Cannot store the refs: {error}");
        }
    }

    fn rewrite(&mut self) -> Result<()> {
        self.lines = self.table.reserved().count();
        self.home.write(FILE, as_lines(self.table.reserved()).as_bytes())?;
        self.file = self.home.open(FILE)?;
        Ok(())
    }
}

/// Each line starts with its line break, so that a write that was cut short spoils no later one.
fn as_lines(refs: impl IntoIterator<Item = Ref>) -> String {
    refs.into_iter().map(|long| format!("\n{long}")).collect()
}
