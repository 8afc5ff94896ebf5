//! Showing and matching text that came from a caller or from the phone.

use std::fmt::Write;

use unicode_normalization::UnicodeNormalization;

use crate::error::{Result, bail};

/// The text in double quotes and on one line, so that it cannot imitate the reply around it.
pub fn quoted(text: &str) -> String {
    let mut line = String::with_capacity(text.len() + 2);
    line.push('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => line.extend(['\\', character]),
            '\n' => line.push_str("\\n"),
            '\r' => line.push_str("\\r"),
            '\t' => line.push_str("\\t"),
            _ if character.is_control() || matches!(character, '\u{2028}' | '\u{2029}' | '\u{e0000}'..='\u{e007f}') => {
                let _ = write!(line, "\\u{{{:x}}}", u32::from(character));
            }
            _ => line.push(character),
        }
    }
    line.push('"');
    line
}

/// The form in which two texts are compared: one letter case and width, single spaces, plain quotes and hyphens.
pub fn fold(text: &str) -> String {
    let plain: String = if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        text.nfkc().filter_map(plain_form).flat_map(char::to_uppercase).flat_map(char::to_lowercase).collect()
    };
    plain.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn plain_form(character: char) -> Option<char> {
    match character {
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' => None,
        '\u{fe0f}' | '\u{feff}' => None,
        '\u{2010}'..='\u{2015}' => Some('-'),
        '\u{2018}' | '\u{2019}' => Some('\''),
        '\u{201c}' | '\u{201d}' => Some('"'),
        'İ' => Some('i'),
        other => Some(other),
    }
}

/// The form in which two names are compared: `Recent Apps`, `recent-apps` and `RECENT_APPS` are one.
pub fn name_key(name: &str) -> String {
    name.chars()
        .filter(|character| !matches!(character, '_' | '-') && !character.is_whitespace())
        .collect::<String>()
        .to_lowercase()
}

/// The one of `known` that `written` names. The error suggests the nearest, or lists them all.
pub fn choose<'a>(what: &str, written: &str, known: impl IntoIterator<Item = &'a str>) -> Result<&'a str> {
    let known: Vec<&str> = known.into_iter().collect();
    if let Some(name) = known.iter().find(|name| **name == written) {
        return Ok(name);
    }
    let key = name_key(shorten(written, 100));
    if let Some(name) = known.iter().find(|name| name_key(name) == key) {
        return Ok(name);
    }
    let nearest =
        known.iter().map(|name| (strsim::jaro_winkler(&key, &name_key(name)), name)).max_by(|a, b| a.0.total_cmp(&b.0));
    let written = quoted(shorten(written, 100));
    match nearest {
        None => bail!("Unknown {what} {written}: there are none."),
        Some((likeness, name)) if likeness > 0.88 => bail!("Unknown {what} {written}. Did you mean {name}?"),
        Some(_) => bail!("Unknown {what} {written}. Use one of: {}.", known.join(", ")),
    }
}

/// At most the first `bytes` bytes, ending between characters.
pub fn shorten(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// A size as people read it, in powers of 1024.
pub fn size(bytes: u64) -> String {
    let power = bytes.checked_ilog(1024).unwrap_or(0).min(4);
    match power {
        0 => format!("{bytes} B"),
        _ => format!(
            "{:.1} {}",
            bytes as f64 / 1024f64.powi(power as i32),
            ["KiB", "MiB", "GiB", "TiB"][power as usize - 1]
        ),
    }
}

/// Yes or no, however it is written.
pub fn switch(written: &str) -> Option<bool> {
    match name_key(written).as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

/// The parts that are there, with commas between. `None` if none is.
pub fn listed(parts: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    Some(parts.into_iter().flatten().collect::<Vec<_>>().join(", ")).filter(|list| !list.is_empty())
}
