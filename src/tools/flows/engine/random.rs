//! What the `inputRandom` commands type.

use ring::rand::{SecureRandom, SystemRandom};

use crate::error::{Error, Result};
use crate::flow::Random;

const LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyz";
const DIGITS: &[u8] = b"0123456789";

pub fn text(kind: Random) -> Result<String> {
    Ok(match kind {
        Random::Letters(length) => drawn(LETTERS, length)?,
        Random::Digits(length) => drawn(&DIGITS[1..], 1)? + &drawn(DIGITS, length - 1)?,
        // The domain is reserved, so an app's mail to it reaches nobody.
        Random::Email => drawn(LETTERS, 12)? + "@example.com",
    })
}

fn drawn(alphabet: &[u8], length: usize) -> Result<String> {
    let mut bytes = vec![0; length];
    SystemRandom::new().fill(&mut bytes).map_err(|_| Error::new("The system gave no random numbers."))?;
    Ok(bytes.into_iter().map(|byte| char::from(alphabet[usize::from(byte) % alphabet.len()])).collect())
}
