//! Toasts, which are in no window's tree. The bridge hears of each by an event, and lists the last ones after a tree.

use std::time::Duration;

use percent_encoding::percent_decode_str;

use super::Mark;

/// `Toast.LENGTH_LONG`. The event does not say how long a toast stays.
const SHOWN_FOR: Duration = Duration::from_millis(3500);

#[derive(Clone, Debug)]
pub struct Toast {
    pub package: String,
    pub text: String,
    raised: Mark,
    /// When the tree was read.
    age: Duration,
}

impl Toast {
    pub fn came_after(&self, mark: Mark) -> bool {
        self.raised.is_after(mark)
    }

    pub fn is_showing(&self) -> bool {
        self.age < SHOWN_FOR
    }

    /// Takes the toasts off the end of a tree that was read at `mark`, oldest first.
    pub(super) fn split_off(body: &mut Vec<u8>, mark: Mark) -> Vec<Self> {
        let mut toasts = Vec::new();
        while let Some(at) = memchr::memrchr(b'\n', body)
            && let Some(toast) = Self::parse(&body[at + 1..], mark)
        {
            body.truncate(at);
            toasts.push(toast);
        }
        toasts.reverse();
        toasts.retain(|toast| !toast.text.trim().is_empty());
        toasts
    }

    fn parse(line: &[u8], mut raised: Mark) -> Option<Self> {
        let words: Vec<&str> = str::from_utf8(line.strip_prefix(b"toast ")?).ok()?.split(' ').collect();
        let [event, age, package, text] = words[..] else { return None };
        raised.events = event.parse().ok()?;
        let decode = |word| percent_decode_str(word).decode_utf8_lossy().into_owned();
        Some(Self {
            package: decode(package),
            text: decode(text),
            raised,
            age: Duration::from_millis(age.parse().ok()?),
        })
    }
}
