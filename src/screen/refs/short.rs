//! Lets a ref be written with the first six of its nine digits.
//!
//! Six digits alone would let about one stale ref in 20,000 name another control. So each six belong to the first ref
//! that had them, and any other that starts alike keeps all nine. A short ref is then as safe as the long one.

use std::collections::HashMap;

use crate::screen::{Ref, Screen};

/// A ref keeps its six digits until at least this many others have been seen after it.
const GENERATION: usize = 1 << 14;
/// One huge screen must not push out every other's refs.
const MOST_PER_SCREEN: usize = 1000;

/// The long ref that each short one stands for.
#[derive(Default)]
pub struct ShortRefs {
    recent: HashMap<Ref, Ref>,
    older: HashMap<Ref, Ref>,
}

impl ShortRefs {
    /// The most refs that are remembered.
    pub const CAPACITY: usize = 2 * GENERATION;

    /// Reserves the ref's first six digits for it, unless they are taken. Returns whether that changed anything.
    pub fn reserve(&mut self, long: Ref) -> bool {
        let short = long.short();
        if self.recent.contains_key(&short) || self.older.get(&short).is_some_and(|&owner| owner != long) {
            return false;
        }
        if self.recent.len() == GENERATION {
            self.older = std::mem::take(&mut self.recent);
        }
        self.recent.insert(short, long);
        true
    }

    /// The long refs, in an order in which reserving them again gives the same table.
    pub fn reserved(&self) -> impl Iterator<Item = Ref> {
        self.older.values().chain(self.recent.values()).copied()
    }

    fn owner(&self, short: Ref) -> Option<Ref> {
        self.recent.get(&short).or_else(|| self.older.get(&short)).copied()
    }
}

impl Screen {
    /// Gives controls their short refs. Returns the long refs that were newly reserved.
    pub fn shorten_refs(&mut self, table: &mut ShortRefs) -> Vec<Ref> {
        let mut reserved = Vec::new();
        for reference in self.elements.iter_mut().filter_map(|line| line.reference.as_mut()).take(MOST_PER_SCREEN) {
            if table.reserve(*reference) {
                reserved.push(*reference);
            }
            if table.owner(reference.short()) == Some(*reference) {
                *reference = reference.short();
            }
        }
        reserved
    }
}
