//! A link that may be opened with the shell user's rights.

use crate::error::{Result, bail};
use crate::text::{quoted, shorten};

const LENGTH_LIMIT: usize = 8192;
/// These reach private files and providers, name any component, or run a script in the page that is open.
const REFUSED: [&str; 7] = ["content", "file", "intent", "android-app", "android.resource", "javascript", "data"];

#[derive(Clone)]
pub struct Link(String);

impl Link {
    pub fn new(written: &str) -> Result<Self> {
        let written = written.trim();
        if written.len() > LENGTH_LIMIT || written.contains(char::is_control) {
            bail!("A link is one line of at most {LENGTH_LIMIT} bytes. Percent-encode its control characters.");
        }
        let Some((scheme, rest)) = split(written) else {
            bail!("{} has no scheme. Begin it with https:// or the app's own.", quoted(shorten(written, 100)));
        };
        let lower = scheme.to_ascii_lowercase();
        if REFUSED.contains(&&*lower) {
            bail!(
                "{lower}: links are refused, since they reach what apps keep private. Use https: or an app's own scheme."
            );
        }
        // Diallers act on a service code as soon as it is entered.
        if lower == "tel" && percent_encoding::percent_decode_str(rest).any(|byte| matches!(byte, b'*' | b'#')) {
            bail!("A tel: link with * or # is refused, since it can run a service code. Give a plain number.");
        }
        // Android compares schemes letter for letter, and an app may have declared capitals in its own.
        let scheme = if ["http", "https", "tel", "mailto", "geo", "sms"].contains(&&*lower) { &lower } else { scheme };
        Ok(Self(format!("{scheme}:{rest}")))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

fn split(link: &str) -> Option<(&str, &str)> {
    link.split_once(':').filter(|(scheme, _)| {
        scheme.starts_with(|first: char| first.is_ascii_alphabetic())
            && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-._".contains(&byte))
    })
}
