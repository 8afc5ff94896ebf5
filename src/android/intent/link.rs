//! A link that may be opened with the shell user's rights.

use url::{Position, Url};

use crate::error::{Because, Result, bail};
use crate::text::{quoted, shorten};

const LENGTH_LIMIT: usize = 8192;
/// These reach private files and providers, name any component, or run a script in the page that is open.
const REFUSED: [&str; 7] = ["content", "file", "intent", "android-app", "android.resource", "javascript", "data"];
/// These hold another link, which may be a refused one.
const WRAPPERS: [&str; 4] = ["view-source", "jar", "blob", "filesystem"];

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
        if REFUSED.contains(&&*lower) || WRAPPERS.contains(&&*lower) {
            bail!(
                "{lower}: links are refused, since they reach what apps keep private. Use https: or an app's own scheme."
            );
        }
        if matches!(&*lower, "http" | "https") {
            return web_link(format!("{lower}:{rest}")).map(Self);
        }
        // Diallers act on a service code as soon as it is entered.
        if lower == "tel" && percent_encoding::percent_decode_str(rest).any(|byte| matches!(byte, b'*' | b'#')) {
            bail!("A tel: link with * or # is refused, since it can run a service code. Give a plain number.");
        }
        // Android compares schemes letter for letter, and an app may have declared capitals in its own.
        let scheme = if ["tel", "mailto", "geo", "sms"].contains(&&*lower) { &lower } else { scheme };
        Ok(Self(format!("{scheme}:{rest}")))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Android chooses the app by its own reading of the host, the owner approves a link by theirs, and a browser goes by
/// the URL standard. So a link whose host is not written as the standard writes it is passed on in that form.
fn web_link(written: String) -> Result<String> {
    let url = Url::parse(&written).because(format_args!("{} is not a web address", quoted(shorten(&written, 100))))?;
    let rest = written.strip_prefix(&url[..Position::BeforePath]);
    let is_plain = rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '?', '#']));
    Ok(if is_plain { written } else { url.into() })
}

/// As Android's `Uri` does. Apps declare schemes that the URL standard refuses, such as those with `_`.
fn split(link: &str) -> Option<(&str, &str)> {
    link.split_once(':').filter(|(scheme, _)| {
        scheme.starts_with(|first: char| first.is_ascii_alphabetic())
            && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-._".contains(&byte))
    })
}
