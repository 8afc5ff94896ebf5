//! Which of a node's words are worth showing.

use crate::screen::Node;

/// Icon fonts live in the private use areas; U+FFFC stands for an inline picture.
fn is_glyph(character: char) -> bool {
    matches!(character, '\u{e000}'..='\u{f8ff}' | '\u{f0000}'.. | '\u{fffc}')
}

fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{feff}')
}

pub fn is_legible(text: &str) -> bool {
    text.chars().any(|character| !is_glyph(character) && !is_blank(character))
}

/// The text without icon glyphs or padding.
pub fn clean(text: &str) -> String {
    let text = text.trim_matches(is_blank);
    if text.is_ascii() {
        return text.to_owned();
    }
    // React Native joins an icon and its label with a comma.
    let text = match text.trim_start_matches(is_glyph) {
        rest if rest.len() < text.len() => rest.strip_prefix(", ").unwrap_or(rest),
        _ => text,
    };
    let text = match text.trim_end_matches(is_glyph) {
        rest if rest.len() < text.len() => rest.strip_suffix(", ").unwrap_or(rest),
        _ => text,
    };
    let plain = |character| if matches!(character, '\u{a0}' | '\u{202f}') { ' ' } else { character };
    let kept: String = text.chars().filter(|&character| !is_glyph(character)).map(plain).collect();
    kept.trim_matches(is_blank).to_owned()
}

/// Whether `whole` holds `part` as whole words: "5 left" says "5", but "15 left" does not.
pub fn says(whole: &str, part: &str) -> bool {
    let joins = |neighbour: Option<char>| neighbour.is_some_and(char::is_alphanumeric);
    whole.len() >= part.len()
        && whole.match_indices(part).any(|(start, _)| {
            !joins(whole[..start].chars().next_back()) && !joins(whole[start + part.len()..].chars().next())
        })
}

/// The texts of one line. A description often repeats the texts beside it, and then only the fuller one stays.
/// Two equal texts both stay, since both are drawn.
#[derive(Default)]
pub struct Label {
    parts: Vec<Part>,
}

struct Part {
    text: String,
    drawn: bool,
}

impl Label {
    pub fn add_node(&mut self, node: &Node) {
        self.add(&node.text, true);
        self.add(&node.description, false);
    }

    pub fn add(&mut self, text: &str, drawn: bool) {
        if !is_legible(text) {
            return;
        }
        let text = clean(text);
        let repeats = |part: &Part| !(part.drawn && drawn);
        if self.parts.iter().any(|part| repeats(part) && says(&part.text, &text)) {
            return;
        }
        self.parts.retain(|part| !(repeats(part) && says(&text, &part.text)));
        self.parts.push(Part { text, drawn });
    }

    pub fn into_texts(self) -> Vec<String> {
        self.parts.into_iter().map(|part| part.text).collect()
    }
}
