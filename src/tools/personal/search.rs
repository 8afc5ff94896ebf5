//! Matching a caller's words against names, numbers and text.

use deunicode::deunicode;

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
}

impl Search {
    pub fn new(written: &str) -> Result<Self> {
        if written.len() > LENGTH_LIMIT {
            bail!("A name or search may be at most {LENGTH_LIMIT} bytes long. Use fewer words.");
        }
        let folded = fold(written);
        let words = folded.split_whitespace().map(str::to_owned).collect();
        let digits = Number::is_meant(written).then(|| number::digits(&folded));
        Ok(Self { latin_words: latin_words(&folded), words, digits, folded })
    }

    /// Whether every word is somewhere in the text.
    pub fn is_in(&self, text: &str) -> bool {
        self.words.is_empty() || self.holds_words(&fold(text))
    }

    pub fn is_exactly(&self, name: &str) -> bool {
        !self.folded.is_empty() && fold(name) == self.folded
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

    fn holds_words(&self, folded: &str) -> bool {
        self.words.iter().all(|word| folded.contains(word))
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
