//! Keeps a reply within what clients take.

use crate::text::{shorten, size};
use crate::tools::{Content, MEDIA_LIMIT, Reply, TEXT_LIMIT};

/// Room for the note that says what was cut.
const NOTE_ROOM: usize = 200;

pub fn apply(mut reply: Reply) -> Reply {
    let (mut text_left, mut media_left) = (TEXT_LIMIT, MEDIA_LIMIT);
    for content in &mut reply.content {
        match content {
            Content::Text(text) => {
                if text.len() > text_left {
                    cut(text, text_left.saturating_sub(NOTE_ROOM));
                }
                text_left = text_left.saturating_sub(text.len());
            }
            Content::Image { bytes, .. } | Content::Audio { bytes, .. } => match media_left.checked_sub(bytes.len()) {
                Some(left) => media_left = left,
                None => {
                    let size = size(bytes.len() as u64);
                    *content =
                        Content::Text(format!("[{size} of media is past a reply's limit. Ask for less or smaller.]"));
                }
            },
        }
    }
    reply
}

fn cut(text: &mut String, room: usize) {
    let fitting = shorten(text, room);
    let kept = fitting.rfind('\n').filter(|end| *end > room / 2).unwrap_or(fitting.len());
    let rest = size((text.len() - kept) as u64);
    text.truncate(kept);
    text.push_str(&format!(
        "\n[Cut: {rest} more. Narrow the call with its filter, range or paging arguments for the rest.]"
    ));
}
