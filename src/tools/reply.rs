//! What a tool answers.

use crate::screen::frame::Picture;

/// Text past this many bytes is cut. A tool that can page should stop short of it, and say how to get the rest.
pub const TEXT_LIMIT: usize = 32_000;
/// The most bytes of pictures and sound in a reply. In Base64 and beside the text, that stays under 900 KB.
pub const MEDIA_LIMIT: usize = 620_000;

#[derive(Debug, Default)]
pub struct Reply {
    pub content: Vec<Content>,
    /// It reports a failure, with more than an error's text: a picture, or the steps that were done.
    pub failed: bool,
}

#[derive(Debug)]
pub enum Content {
    Text(String),
    Image { bytes: Vec<u8>, mime_type: &'static str },
    Audio { bytes: Vec<u8>, mime_type: &'static str },
}

impl From<Picture> for Content {
    fn from(Picture { bytes, mime_type, .. }: Picture) -> Self {
        Self::Image { bytes, mime_type }
    }
}

impl Reply {
    pub fn text(text: impl Into<String>) -> Self {
        Self::default().with(Content::Text(text.into()))
    }

    pub fn failure(text: impl Into<String>) -> Self {
        Self { failed: true, ..Self::text(text) }
    }

    pub fn with(mut self, content: Content) -> Self {
        self.content.push(content);
        self
    }
}
