//! Which of a node's words are worth showing.

use crate::screen::Node;

const LONGEST_SCRAMBLED_ID: usize = 4;
/// In bytes. It bounds the cost of comparing a description's lines.
const LONGEST_REPEAT: usize = 200;

/// Icon fonts live in the private use areas; U+FFFC stands for an inline picture.
fn is_glyph(character: char) -> bool {
    matches!(character, '\u{e000}'..='\u{f8ff}' | '\u{f0000}'.. | '\u{fffc}')
}

/// Marks of direction and zero-width spaces, which spammers strew through a text. The joiners change how it is drawn.
fn is_undrawn(character: char) -> bool {
    matches!(character, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

fn is_blank(character: char) -> bool {
    character.is_whitespace() || is_undrawn(character) || matches!(character, '\u{200c}' | '\u{200d}')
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
    let kept: String =
        text.chars().filter(|&character| !is_glyph(character) && !is_undrawn(character)).map(plain).collect();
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

/// Whether a resource shrinker has replaced the app's ids with names such as `jn6`.
pub fn are_ids_scrambled(nodes: &[Node]) -> bool {
    let ids = || nodes.iter().filter(|node| !node.id.is_empty() && !node.id.starts_with("android:"));
    let short = ids().filter(|node| node.short_id().len() <= LONGEST_SCRAMBLED_ID).count();
    short > 4 && short > ids().count() / 2
}

pub fn is_telling_id(id: &str, are_scrambled: bool) -> bool {
    // What aapt2's and Redex's collapsed names read as.
    let is_removed = id.ends_with("resource_name_obfuscated") || id == "(name removed)";
    id.len() > if are_scrambled { LONGEST_SCRAMBLED_ID } else { 1 } && !is_removed
}

/// Whether the node's description is a name for tests or analytics, which nobody reads or hears.
fn has_test_id(node: &Node) -> bool {
    let is_identifier = |text: &str| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
    let is_snake_case = |text: &str| is_identifier(text) && text.matches('_').count() > 2;
    let description = node.description.as_str();
    if description == node.short_id() {
        return is_identifier(description) && description.contains(['_', '-']);
    }
    // Flutter and web pages give a drawn text, such as a file's name, as the description of a plain view.
    let is_never_drawn = !node.text.is_empty() || node.class.ends_with("Layout") || node.class.ends_with("ViewGroup");
    is_never_drawn && description.split(", ").all(|part| is_snake_case(part) || part == "image")
}

/// Whether the description only spells out the numbers of the text, as "19分钟58秒" does for "19:58".
fn is_spoken_form(text: &str, description: &str) -> bool {
    let numbers = |text| str::split(text, |c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    let letters = |text: &str| text.chars().filter(|character| character.is_alphabetic()).count();
    numbers(text).count() > 1
        && letters(text) == 0
        && letters(description) <= 4
        && numbers(text).eq(numbers(description))
}

/// A web page's picture with no `alt` is named by the end of its address.
fn is_address_of_a_picture(node: &Node) -> bool {
    let text = &node.text;
    node.class_name() == "Image" && text.len() > 40 && text.bytes().all(|byte| byte.is_ascii_graphic())
}

/// The text without the tags that colour a search's matches, which views that draw their own text pass on.
fn without_tags(text: &str) -> String {
    const TAGS: [&str; 6] = ["font", "b", "em", "span", "strong", "br"];
    if !text.contains("</") || text.contains('\n') {
        return text.to_owned();
    }
    let mut pieces = text.split('<');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_known = |tag: &str| TAGS.contains(&tag.trim_matches('/').split(' ').next().unwrap_or_default());
        match piece.split_once('>').filter(|(tag, _)| is_known(tag)) {
            Some((_, rest)) => plain.push_str(rest),
            None => plain.extend(["<", piece]),
        }
    }
    plain
}

/// A description without what its toolkit added in joining the texts of a control.
fn without_padding(description: String) -> String {
    // Flutter puts the drawn texts after a sentence that has said them all.
    if let Some((first, rest)) = description.split_once('\n')
        && rest.len() <= LONGEST_REPEAT
        && rest.lines().all(|line| line.contains(char::is_alphabetic) && line != first && says(first, line))
    {
        return first.to_owned();
    }
    // React Native joins with commas, and leaves a gap for each icon.
    let parts = || description.split(", ");
    if parts().any(|part| part.trim().is_empty()) {
        return parts().filter(|part| !matches!(part.trim(), "" | "image")).collect::<Vec<_>>().join(", ");
    }
    description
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
    /// It is listed only when everything is asked for.
    is_noise: bool,
    /// Any tags in it are on the screen as they stand.
    is_literal: bool,
}

impl Label {
    pub fn add_node(&mut self, node: &Node) {
        let (text, description) = (&node.text, &node.description);
        let is_literal = node.class.ends_with("TextView");
        self.add_part(Part { text: text.clone(), drawn: true, is_noise: is_address_of_a_picture(node), is_literal });
        if !description.is_empty() {
            let only_says_its_kind = description == "image" && node.class.ends_with("ImageView");
            let is_noise = only_says_its_kind || has_test_id(node) || is_spoken_form(text, description);
            self.add_part(Part { text: description.clone(), drawn: false, is_noise, is_literal: false });
        }
    }

    pub fn add(&mut self, text: &str, drawn: bool) {
        self.add_part(Part { text: text.to_owned(), drawn, is_noise: false, is_literal: true });
    }

    fn add_part(&mut self, mut new: Part) {
        if !is_legible(&new.text) {
            return;
        }
        new.text = clean(&new.text);
        let covers = |fuller: &Part, other: &Part| {
            !(fuller.drawn && other.drawn) && fuller.is_noise <= other.is_noise && says(&fuller.text, &other.text)
        };
        if !self.parts.iter().any(|part| covers(part, &new)) {
            self.parts.retain(|part| !covers(&new, part));
            self.parts.push(new);
        }
    }

    /// The texts that tell a reader something.
    pub fn shown(&self) -> Vec<String> {
        let parts = || self.parts.iter().filter(|part| !part.is_noise);
        let plain = |part: &Part| match (part.is_literal, part.drawn) {
            (true, _) => part.text.clone(),
            (false, true) => without_tags(&part.text),
            (false, false) => without_padding(without_tags(&part.text)),
        };
        let mut shown: Vec<(String, bool)> = parts().map(|part| (plain(part), part.drawn)).collect();
        // Chinese puts no space between a count and what it counts: "2018" is drawn, "2018弹幕" is spoken.
        shown.dedup_by(|(next, is_drawn), (text, _)| {
            let is_count = text.starts_with(|first: char| first.is_ascii_digit());
            // Two equal figures are two facts. Two equal words are one, drawn twice for an effect.
            let is_word = !text.contains(char::is_numeric) && text.chars().count() > 3;
            let rest = next.strip_prefix(text.as_str()).filter(|_| !*is_drawn || is_word);
            let is_fuller = rest.is_some_and(|rest| rest.is_empty() || (is_count && rest.starts_with(is_wide_letter)));
            if is_fuller {
                std::mem::swap(next, text);
            }
            is_fuller
        });
        // A title bar that folds up holds its title and subtitle twice.
        let (first, second) = shown.split_at(shown.len() / 2);
        if first.len() > 1 && first == second && first.iter().all(|(text, _)| text.contains(char::is_alphabetic)) {
            shown.truncate(shown.len() / 2);
        }
        shown.into_iter().map(|(text, _)| text).collect()
    }

    pub fn into_texts(self) -> Vec<String> {
        self.parts.into_iter().map(|part| part.text).collect()
    }
}

fn is_wide_letter(character: char) -> bool {
    character.is_alphabetic() && character > '\u{2e80}'
}
