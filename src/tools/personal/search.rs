//! Matching a caller's words against names, numbers and text.

use std::collections::HashMap;
use std::iter::once;
use std::sync::{Mutex, PoisonError};

use deunicode::deunicode;
use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfkc_quick};

use crate::error::{Result, bail};
use crate::termux::number::{self, Number};
use crate::text::fold;

const LENGTH_LIMIT: usize = 500;

/// An empty search matches everything.
pub struct Search {
    folded: String,
    words: Vec<String>,
    latin_words: Vec<String>,
    /// The digits, if it was written as a number.
    digits: Option<String>,
    /// What each character met so far folds to; `None` if it merges with the one before it.
    characters: Mutex<HashMap<char, Option<String>>>,
}

impl Search {
    pub fn new(written: &str) -> Result<Self> {
        if written.len() > LENGTH_LIMIT {
            bail!("A name or search may be at most {LENGTH_LIMIT} bytes long. Use fewer words.");
        }
        let folded = fold(written);
        let words = folded.split_whitespace().map(str::to_owned).collect();
        let digits = Number::is_meant(written).then(|| number::digits(&folded));
        Ok(Self { latin_words: latin_words(&folded), words, digits, folded, characters: Mutex::default() })
    }

    /// Whether every word is somewhere in the text.
    pub fn is_in(&self, text: &str) -> bool {
        self.words.is_empty() || {
            let folded = self.fold(text);
            self.words.iter().all(|word| folded.contains(word))
        }
    }

    pub fn is_exactly(&self, name: &str) -> bool {
        !self.folded.is_empty() && self.fold(name).split_whitespace().eq(&self.words)
    }

    /// Whether this is the whole name in another script, or without its accents.
    pub fn is_spelling_of(&self, name: &str) -> bool {
        self.crosses_scripts(name) && latin_letters(name) == self.latin_words.concat()
    }

    /// Whether this is part of a person's name or number.
    pub fn is_party(&self, name: &str, address: &str) -> bool {
        let is_number =
            |digits: &String| number::digits(address).contains(digits) || number::same_line(&self.folded, address);
        self.digits.as_ref().is_some_and(is_number) || self.is_in(name) || self.sounds_like(name)
    }

    /// Whether the name has each of the words as a whole word, in Latin letters at least.
    pub fn has_whole_words(&self, name: &str) -> bool {
        let words = latin_words(name);
        let has_each = self.latin_words.iter().all(|word| words.contains(word));
        !self.latin_words.is_empty() && (has_each || words.concat() == self.latin_words.concat())
    }

    /// [`fold`], but for the spacing. An inbox has few distinct characters, so each is normalised only once.
    fn fold(&self, text: &str) -> String {
        let mut characters = self.characters.lock().unwrap_or_else(PoisonError::into_inner);
        let mut folded = String::with_capacity(text.len());
        for character in text.chars() {
            if character.is_ascii() {
                folded.push(character.to_ascii_lowercase());
            } else if let Some(alone) = characters.entry(character).or_insert_with(|| fold_alone(character)) {
                folded.push_str(alone);
            } else {
                return fold(text);
            }
        }
        folded
    }

    fn sounds_like(&self, name: &str) -> bool {
        self.crosses_scripts(name) && {
            let latin = latin_letters(name);
            self.latin_words.iter().all(|word| latin.contains(word))
        }
    }

    /// Sounds are compared only if just one side is in plain letters: "Zhang San" finds 张三, but 章三 does not.
    fn crosses_scripts(&self, name: &str) -> bool {
        self.folded.is_ascii() != name.is_ascii() && !self.latin_words.is_empty()
    }
}

fn fold_alone(character: char) -> Option<String> {
    let first = once(character).nfkd().next()?;
    if first.is_whitespace() {
        return character.is_whitespace().then(|| " ".to_owned());
    }
    let merges = canonical_combining_class(first) != 0 || is_nfkc_quick(once(first)) == IsNormalized::Maybe;
    (!merges).then(|| fold(character.encode_utf8(&mut [0; 4])))
}

fn latin_letters(text: &str) -> String {
    let mut latin = deunicode(text);
    latin.retain(|character| character.is_ascii_alphanumeric());
    latin.make_ascii_lowercase();
    latin
}

fn latin_words(text: &str) -> Vec<String> {
    let latin = deunicode(text).to_ascii_lowercase();
    let words = latin.split(|character: char| !character.is_ascii_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folding_by_character_agrees_with_folding_the_whole() {
        let mut random = fastrand::Rng::with_seed(6);
        let characters: Vec<char> = "aE ß\u{301}\u{a0}\u{3000}\u{200b}¨İΣς，Ａ张ｶﾞㄱㅏ각’👍ﬁ\n".chars().collect();
        let search = Search::new("").unwrap();
        for _ in 0..3000 {
            let text: String = (0..random.usize(..6)).map(|_| random.choice(&characters).unwrap()).collect();
            assert_eq!(search.fold(&text).split_whitespace().collect::<Vec<_>>().join(" "), fold(&text), "{text:?}");
        }
    }
}
