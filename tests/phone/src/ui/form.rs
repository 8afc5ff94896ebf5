//! The form's fields, and editing as a TextView does it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Field {
    /// One line: Enter submits.
    Title,
    /// Several lines: Enter starts a new one.
    Body,
    Password,
    /// Drops all but digits, however they arrive.
    Code,
    /// Settings' search, which is not on the form.
    Query,
}

impl Field {
    pub const ALL: [Self; 4] = [Self::Title, Self::Body, Self::Password, Self::Code];

    pub fn id(self) -> &'static str {
        ["title", "body", "password", "code", "search_src_text"][self as usize]
    }

    pub fn hint(self) -> &'static str {
        ["Title", "Body", "Password", "Code", "Search"][self as usize]
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Form {
    pub title: String,
    pub body: String,
    /// Setting the body's whole text loses this; typing and pasting keep it.
    pub body_is_styled: bool,
    pub password: String,
    pub code: String,
    pub query: String,
    pub agreed: bool,
    /// How often Submit, or Enter in a one-line field, was pressed.
    pub submissions: u32,
    pub focus: Option<Field>,
    /// The selected characters of the focused field; an empty range is the cursor.
    pub selection: Range<usize>,
}

impl Form {
    pub fn value(&self, field: Field) -> &str {
        [&self.title, &self.body, &self.password, &self.code, &self.query][field as usize]
    }

    /// Replaces a field's text, leaving the cursor at its end.
    pub(super) fn set(&mut self, field: Field, text: &str) {
        let kept: String = text.chars().filter(|c| field != Field::Code || c.is_ascii_digit()).collect();
        if self.focus == Some(field) {
            self.place_cursor(kept.chars().count());
        }
        *[&mut self.title, &mut self.body, &mut self.password, &mut self.code, &mut self.query][field as usize] = kept;
    }

    pub(super) fn place_cursor(&mut self, at: usize) {
        self.selection = at..at;
    }

    /// The focused field's text before, in and after the selection.
    pub(super) fn parts(&self) -> [&str; 3] {
        let text = self.focus.map_or("", |field| self.value(field));
        let offset = |chars: usize| text.char_indices().nth(chars).map_or(text.len(), |(offset, _)| offset);
        let (start, end) = (offset(self.selection.start), offset(self.selection.end));
        [&text[..start], &text[start..end], &text[end..]]
    }

    /// Puts text in place of the selection.
    pub(super) fn insert(&mut self, text: &str) {
        let Some(field) = self.focus else { return };
        let [before, _, after] = self.parts();
        let (joined, tail) = (format!("{before}{text}{after}"), after.chars().count());
        self.set(field, &joined);
        self.place_cursor(self.selection.start.saturating_sub(tail));
    }

    /// Deletes the selection, or else the character on one side of the cursor.
    pub(super) fn delete(&mut self, forwards: bool) {
        let [before, selected, _] = self.parts();
        if selected.is_empty() {
            let at = before.chars().count();
            self.selection = if forwards { at..at + 1 } else { at.saturating_sub(1)..at };
        }
        self.insert("");
    }

    /// Moves to an end of the line, or of the whole text.
    pub(super) fn move_to_edge(&mut self, forwards: bool, whole_text: bool) {
        let [before, selected, after] = self.parts();
        let in_line = |c: &char| whole_text || *c != '\n';
        self.place_cursor(match forwards {
            true => before.chars().count() + selected.chars().count() + after.chars().take_while(in_line).count(),
            false => before.chars().count() - before.chars().rev().take_while(in_line).count(),
        });
    }
}
