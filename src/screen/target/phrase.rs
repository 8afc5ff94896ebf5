//! The one rule by which a caller's text matches a text on the screen.

use unicode_normalization::char::is_combining_mark;

use crate::screen::layout::label;
use crate::text::fold;

/// How well a text says a phrase, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    None,
    /// Inside a word or beside a negation: "allow" in "Disallow" and in "Don't allow".
    Letters,
    /// At the start of a longer word: "load" in "Loading".
    Start,
    /// As whole words among others, which may change their meaning.
    Words,
    /// All of it, but for punctuation, spacing and icons: "wifi" in "Wi-Fi".
    Whole,
    /// All of it, but for letter case and width.
    Exact,
}

/// These lists keep "Connected" from being seen in "Not connected". No list is complete, so no touch relies on them.
const NEGATIONS_BEFORE: &str = "not notyet no non un never dont doesnt didnt cant cannot couldnt isnt wont without \
    nicht kein keine pas sans não sin sem niet geen nie inte ikke не нет без tidak belum không chưa لا لم غير לא \
    不 未 没 沒 没有 沒有 无 無 无法 無法 不能 不再 非 勿 안 못 ไม่ ไม่ได้";
const NEGATIONS_AFTER: &str =
    "nicht değil नहीं しない しません されていません していません できません なし 안함 안됨 되지않";
const PUNCTUATION: &str = ".,:;!?-_|/\\\"()[]{}*·•。、「」『』《》【】«»‹›¿¡،؟।";
/// Icons that may mean "not", "more" or "less".
const TELLING_ICONS: &str = "✕✖✗✘❌❎🚫⛔👎➕➖≠≤≥";
/// What toolkits put after a name for a screen reader: the control's role or state.
const REMARKS: &str = "tab button heading link switch toggle checkbox selected unselected checked unchecked on off \
    connected disconnected enabled disabled expanded collapsed new unread \
    按钮 按鈕 标签 標籤 选项卡 已选中 未选中 已选择 已选定 已开启 已关闭 开启 关闭 已连接 未连接 タブ ボタン 탭 버튼";

/// What a caller wrote. `a|b` stands for either.
pub struct Phrase {
    folded: String,
    key: String,
    /// The key of its parts as the texts of a row, between which two numbers need no space.
    row_key: String,
    alternatives: Vec<String>,
}

impl Phrase {
    pub fn new(written: &str) -> Self {
        let folded = fold(&label::clean(written));
        // With spaces, a bar is how the outline joins the texts of a row.
        let is_choice = folded.contains('|') && !folded.contains(" | ");
        let alternatives = folded.split('|').filter(|_| is_choice).map(|one| Spelling::of([one]).key);
        let alternatives = alternatives.filter(|key| !key.is_empty()).collect();
        let row_key = Spelling::of(folded.split(" | ")).key;
        Self { key: Spelling::of([&*folded]).key, row_key, alternatives, folded }
    }

    pub fn fit(&self, text: &str) -> Fit {
        let text = fold(text);
        if self.folded.is_empty() || text.is_empty() {
            Fit::None
        } else if text == self.folded {
            Fit::Exact
        } else if self.key.is_empty() {
            if text.contains(&self.folded) { Fit::Words } else { Fit::None }
        } else {
            self.fit_spelling(&Spelling::of([&*text])).max(match without_count(&text) {
                Some(name) => self.fit_spelling(&Spelling::of([name])),
                None => Fit::None,
            })
        }
    }

    /// For the texts of a row, of which the phrase may span several.
    pub(super) fn fit_row<'t>(&self, texts: impl IntoIterator<Item = &'t str>) -> Fit {
        let texts: Vec<String> = texts.into_iter().map(fold).collect();
        let spelling = Spelling::of(texts.iter().map(String::as_str));
        match spelling.fit(&self.row_key) {
            Fit::Whole if self.folded.contains('|') => Fit::Exact,
            fit => fit.max(self.fit_spelling(&spelling)),
        }
    }

    /// A description is written for a screen reader: the name, then a comma and the state. Flutter gives each of a
    /// control's texts a line. It also gives a drawn sentence as a description, so "No, delete it" must stay whole.
    pub(super) fn fit_description(&self, description: &str) -> Fit {
        let fit = self.fit(description);
        if fit != Fit::Words {
            return fit;
        }
        let parts = [", ", "，", "、", "، "].iter().filter_map(|comma| description.split_once(comma)).min();
        let name = parts.filter(|(_, rest)| is_remark(rest)).map_or(Fit::None, |(name, _)| self.fit(name));
        let is_wrapped = description.lines().nth(1).is_some_and(|next| next.starts_with(char::is_lowercase));
        let line = if is_wrapped { Fit::None } else { self.fit_row(description.lines()) };
        fit.max(name.max(line).min(Fit::Whole))
    }

    pub(super) fn is_id(&self) -> bool {
        self.folded.starts_with('#')
    }

    /// An id has no spaces to tell its words by, so it fits as a whole or barely.
    pub(super) fn fit_id(&self, id: &str) -> Fit {
        let id = Spelling::of([&*fold(id)]).key;
        let fit = |key: &str| match key.trim_start_matches('#') {
            "" => Fit::None,
            key if key == id => Fit::Whole,
            key if id.contains(key) => Fit::Letters,
            _ => Fit::None,
        };
        self.keys().map(fit).fold(Fit::None, Fit::max)
    }

    /// Whether it is one of the outline's own words, such as a kind or a state.
    pub(super) fn is(&self, word: &str) -> bool {
        !word.is_empty() && self.keys().any(|key| key.chars().eq(word.chars().filter(|&letter| letter != ' ')))
    }

    fn keys(&self) -> impl Iterator<Item = &str> {
        self.alternatives.iter().chain([&self.key]).map(String::as_str)
    }

    fn fit_spelling(&self, spelling: &Spelling) -> Fit {
        self.keys().map(|key| spelling.fit(key)).fold(Fit::None, Fit::max)
    }
}

/// Whether what follows a name starts with a role, a state or a count.
fn is_remark(rest: &str) -> bool {
    let first = rest.trim_start().split(|character: char| !character.is_alphanumeric()).next().unwrap_or_default();
    first.contains(char::is_numeric) || REMARKS.split(' ').any(|remark| remark.eq_ignore_ascii_case(first))
}

/// "Inbox" of "Inbox (3)".
fn without_count(text: &str) -> Option<&str> {
    let (name, count) = text.strip_suffix(')')?.rsplit_once('(')?;
    count.trim_end_matches('+').parse::<u32>().is_ok().then_some(name)
}

/// What lies between two characters.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    /// Nothing, inside a number. "5" is no part of "500", "5.50" or "-5".
    Digits,
    Letters,
    Words,
    /// One text ends and another begins.
    Texts,
}

/// Folded texts without their spaces and punctuation.
struct Spelling {
    key: String,
    /// The gap before each byte of the key, and after the last.
    gaps: Vec<Gap>,
}

impl Spelling {
    fn of<'t>(texts: impl IntoIterator<Item = &'t str>) -> Self {
        let mut spelling = Self { key: String::new(), gaps: Vec::new() };
        texts.into_iter().for_each(|text| spelling.add(text));
        spelling.gaps.push(Gap::Texts);
        spelling
    }

    fn add(&mut self, text: &str) {
        let (mut least, mut previous) = (Gap::Texts, ' ');
        for (at, character) in text.char_indices().filter(|&(_, character)| character != '\'') {
            let character = if character == '−' { '-' } else { character };
            let digits_next = text[at..].chars().skip(1).take(3).take_while(|next| next.is_numeric()).count();
            let follows_number = least != Gap::Texts && self.key.ends_with(char::is_numeric);
            let is_in_number = digits_next > 0
                && match character {
                    '.' | ',' | ':' | '/' => previous.is_numeric(),
                    '-' => !previous.is_alphanumeric(),
                    _ => false,
                };
            if is_in_number {
                self.push(character, if previous.is_numeric() { Gap::Digits } else { least.max(Gap::Words) });
                (least, previous) = (Gap::Digits, '0');
                continue;
            }
            // "A-" and "- 10" stand beside "A+" and "+ 10".
            let is_minus = character == '-' && {
                let rest = text[at..].trim_start_matches(['-', '−', ' ']);
                if at == 0 { rest.starts_with(char::is_numeric) } else { previous.is_alphanumeric() && rest.is_empty() }
            };
            if character == ' ' || (PUNCTUATION.contains(character) && !is_minus) {
                // "555 0101" is one number in groups, but "1-2" is not 12.
                if follows_number && (1..3).contains(&digits_next) {
                    self.push(' ', Gap::Words);
                }
                least = least.max(Gap::Words);
            } else {
                self.push(character, least.max(gap_between(previous, character)));
                least = Gap::Digits;
            }
            previous = character;
        }
    }

    fn push(&mut self, character: char, gap: Gap) {
        self.key.push(character);
        self.gaps.resize(self.key.len(), gap);
    }

    fn fit(&self, key: &str) -> Fit {
        let places = self.key.match_indices(key).filter(|_| !key.is_empty());
        places.map(|(start, _)| self.fit_at(start, start + key.len())).fold(Fit::None, Fit::max)
    }

    fn fit_at(&self, start: usize, end: usize) -> Fit {
        let (before, after) = (&self.key[..start], &self.key[end..]);
        let is_icon = |character: char| character >= '←' && !is_letter(character) && !TELLING_ICONS.contains(character);
        let (first, last) =
            (before.trim_end_matches(is_icon).len(), self.key.len() - after.trim_start_matches(is_icon).len());
        let is_edge = |gaps: &[Gap]| gaps.contains(&Gap::Texts);
        let (starts_text, ends_text) = (is_edge(&self.gaps[first..=start]), is_edge(&self.gaps[end..=last]));
        let follows = |word: &str| before.ends_with(word) && self.gaps[start - word.len()] >= Gap::Words;
        let precedes = |word: &str| after.starts_with(word) && self.gaps[end + word.len()] >= Gap::Words;
        match (self.gaps[start], self.gaps[end]) {
            _ if starts_text && ends_text => Fit::Whole,
            (Gap::Digits, _) | (_, Gap::Digits) => Fit::None,
            (Gap::Letters, _) => Fit::Letters,
            _ if !starts_text && NEGATIONS_BEFORE.split(' ').any(follows) => Fit::Letters,
            (_, Gap::Letters) => Fit::Start,
            _ if !ends_text && NEGATIONS_AFTER.split(' ').any(precedes) => Fit::Letters,
            _ => Fit::Words,
        }
    }
}

fn gap_between(first: char, second: char) -> Gap {
    let joins = |character: char| is_letter(character) && !character.is_numeric() && !is_unspaced(character);
    match (first, second) {
        _ if first.is_numeric() && second.is_numeric() => Gap::Digits,
        _ if is_combining_mark(second) || (joins(first) && joins(second)) => Gap::Letters,
        _ => Gap::Words,
    }
}

fn is_letter(character: char) -> bool {
    character.is_alphanumeric() || is_combining_mark(character)
}

/// Scripts in which a word may end at any character: Thai, Lao, Tibetan, Myanmar, Khmer, kana, Han and Hangul.
fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{2e80}'..='\u{9fff}')
        || matches!(character, '\u{ac00}'..='\u{d7af}' | '\u{20000}'..='\u{3ffff}')
}
