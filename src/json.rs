//! Measures JSON before it is parsed: a value of two bytes takes hundreds in memory.

use crate::error::{Result, bail};

const VALUE_LIMIT: usize = 10_000;

pub fn check_request(json: &[u8]) -> Result<()> {
    if json.len() > VALUE_LIMIT && count_values(json) > VALUE_LIMIT {
        bail!("A request may hold {VALUE_LIMIT} JSON values at most. Send less at a time.");
    }
    Ok(())
}

/// Every value but the outermost follows a comma or an opening bracket.
pub fn count_values(json: &[u8]) -> usize {
    let (mut count, mut in_text, mut bytes) = (0, false, json.iter());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => in_text = !in_text,
            b',' | b'[' | b'{' if !in_text => count += 1,
            _ => {}
        }
    }
    count
}
