//! Phone numbers as people write them.

use std::fmt::{self, Display};

use crate::error::{Result, bail};
use crate::text::{fold, quoted, shorten, with_ascii_digits};

const SEPARATORS: [char; 7] = [' ', '-', '\u{2212}', '.', '(', ')', '/'];
/// From a short code to fifteen digits behind a prefix for calling abroad.
const DIGITS: std::ops::RangeInclusive<usize> = 3..=18;
/// A subscriber's number has at least this many digits.
const FULL_LENGTH: usize = 7;

/// Digits, after a plus if it had one. Nothing in it can be a service code, a pause or a second recipient.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Number(String);

impl Number {
    /// Whether this is meant as something to dial, rather than as a name.
    pub fn is_meant(written: &str) -> bool {
        let plain = plain(written);
        plain.contains(|character: char| character.is_ascii_digit()) && plain.chars().all(is_dialled)
    }

    pub fn parse(written: &str) -> Result<Self> {
        let (shown, mut plain) = (quoted(shorten(written, 60)), plain(written));
        if plain.contains(['*', '#']) {
            bail!("{shown} is a service code, which can change the line or wipe the phone. Give a plain number.");
        }
        let is_full = |part: &str| part.bytes().filter(u8::is_ascii_digit).count() >= FULL_LENGTH;
        if plain.contains([',', ';']) || plain.split('/').filter(|part| is_full(part)).count() > 1 {
            bail!("{shown} holds several numbers or an extension. Give one plain number.");
        }
        if plain.contains('+') {
            // As in +44 (0)20: the zero is dialled only from inside the country.
            plain = plain.replacen("(0)", "", 1);
        }
        plain.retain(|character| !SEPARATORS.contains(&character));
        let digits = plain.strip_prefix('+').unwrap_or(&plain);
        if !digits.bytes().all(|byte| byte.is_ascii_digit()) || !DIGITS.contains(&digits.len()) {
            bail!("{shown} is not a phone number. Give 3 to 18 digits, with + before a country code.");
        }
        Ok(Self(plain))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

pub fn is_dialled(character: char) -> bool {
    character.is_ascii_digit() || "+*#,;".contains(character) || SEPARATORS.contains(&character)
}

pub fn digits(written: &str) -> String {
    with_ascii_digits(written).chars().filter(char::is_ascii_digit).collect()
}

/// Whether two spellings reach one line: they differ at most by a country code or a trunk prefix.
pub fn same_line(one: &str, other: &str) -> bool {
    let both_international = [one, other].iter().all(|written| written.trim_start().starts_with('+'));
    let (one, other) = (digits(one), digits(other));
    let (short, long) = if one.len() <= other.len() { (&one, &other) } else { (&other, &one) };
    let national = short.trim_start_matches('0');
    (!one.is_empty() && one == other)
        || (!both_international && national.len() >= FULL_LENGTH && long.ends_with(national))
}

/// What all spellings of one line have in common.
pub fn ending(written: &str) -> u32 {
    let push = |ending, digit| (ending * 10 + digit) % 10u32.pow(FULL_LENGTH as u32);
    with_ascii_digits(written).chars().filter_map(|character| character.to_digit(10)).fold(0, push)
}

/// The digits from the last to the first, as a key by which the spellings of one line sort side by side.
pub fn backwards(written: &str) -> u64 {
    let places = std::iter::successors(Some(10u64.pow(*DIGITS.end() as u32)), |place| Some(place / 10));
    let written = with_ascii_digits(written);
    let digits = written.bytes().rev().filter(u8::is_ascii_digit);
    digits.zip(places).map(|(digit, place)| u64::from(digit - b'0') * place).sum()
}

fn plain(written: &str) -> String {
    let folded = fold(written);
    with_ascii_digits(folded.strip_prefix("tel:").unwrap_or(&folded)).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn separators_and_scripts_never_change_a_number() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..1000 {
            let digits: Vec<u32> = (0..random.usize(DIGITS)).map(|_| random.u32(..10)).collect();
            let zero = random.choice([0x30, 0x660, 0x6f0, 0x966, 0xff10]).unwrap();
            let mut written = String::from("\u{202a}+");
            for digit in &digits {
                written.extend(char::from_u32(zero + digit));
                written.push_str(random.choice(["", "", " ", "-", "\u{a0}", "\u{2011}", ".", ") "]).unwrap());
            }
            let expected: String = digits.iter().map(u32::to_string).collect();
            assert!(Number::is_meant(&written), "{written}");
            assert_eq!(Number::parse(&written).unwrap().as_str(), format!("+{expected}"));
        }
    }

    #[test]
    fn one_line_is_known_under_its_national_and_international_numbers() {
        assert!(same_line("+44 20 7946 0958", "020 7946 0958"));
        assert!(same_line("13800138000", "+8613800138000"));
        assert!(!same_line("+1 202 555 0142", "+1 303 555 0142"));
        assert!(!same_line("+20 2555 0142", "+1 202 555 0142"));
        assert!(!same_line("10086", "+8613800110086"));
        assert!(!same_line("BANK", "SHOP"));
    }
}
