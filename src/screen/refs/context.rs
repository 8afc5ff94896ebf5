//! What surrounds a control and gives it its meaning: "Send" in which chat, "Delete" in which row.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::screen::layout::classify::{self, Facts};
use crate::screen::{Element, Kind, Node, Rect, Screen};

/// A subtree with more labels than this is a section, whose content changes as it scrolls.
const MOST_LABELS_IN_A_ROW: u32 = 16;
/// How many lines before a control may name it, where no node groups them.
const LOOK_BACK: usize = 8;

/// The same on every run of one build, so that refs outlive a restart.
pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The text with each run of digits as one `0`. A price stays as it is: "Pay $5" is not "Pay $500".
pub fn without_digits(text: &str) -> String {
    if text.contains(|character| matches!(character, '$' | '¢'..='¥' | '\u{20a0}'..='\u{20cf}' | '￥' | '元')) {
        return text.to_owned();
    }
    let mut masked: Vec<char> =
        text.chars().map(|character| if character.is_numeric() { '0' } else { character }).collect();
    masked.dedup_by(|a, b| *a == '0' && *b == '0');
    masked.into_iter().collect()
}

/// Whether the text is a clock, a timer, a percentage or a small count: something that changes by itself.
pub fn ticks(text: &str) -> bool {
    let count = |test: fn(char) -> bool| text.chars().filter(|&character| test(character)).count();
    let is_time = text.as_bytes().windows(3).any(|w| w[0].is_ascii_digit() && w[1] == b':' && w[2].is_ascii_digit());
    if is_time { count(char::is_alphabetic) <= 2 } else { text.len() < 5 && count(char::is_alphabetic) == 0 }
}

/// A row's words, as they are and without their digits.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Words {
    pub exact: u64,
    pub loose: u64,
}

impl Words {
    fn of(text: &str) -> Self {
        let exact = hash(text);
        Self { exact, loose: if text.contains(char::is_numeric) { hash(without_digits(text)) } else { exact } }
    }

    fn plus(self, other: Self) -> Self {
        Self { exact: self.exact.wrapping_add(other.exact), loose: self.loose.wrapping_add(other.loose) }
    }

    fn minus(self, other: Self) -> Self {
        Self { exact: self.exact.wrapping_sub(other.exact), loose: self.loose.wrapping_sub(other.loose) }
    }
}

pub struct Context<'a> {
    screen: &'a Screen,
    /// Running sums of the nodes' words, so that a subtree's are one subtraction.
    sums: Vec<Words>,
    /// The same, of the texts that belong to no control.
    plain_sums: Vec<Words>,
    /// For each node, the largest subtree around it that is still one row.
    rows: Vec<usize>,
}

impl<'a> Context<'a> {
    pub fn new(screen: &'a Screen) -> Self {
        let (tree, facts) = (&screen.tree, &screen.facts);
        let (mut sums, mut plain_sums) = (vec![Words::default()], vec![Words::default()]);
        let mut rows: Vec<usize> = Vec::with_capacity(facts.len());
        let mut holds_rows = vec![false; facts.len()];
        for window in &tree.windows {
            for position in window.nodes.clone() {
                let (node, about) = (&tree.nodes[position], &facts[position]);
                let words = if names_a_row(facts, about) { words(node) } else { Words::default() };
                let is_plain = !about.control && about.owner.is_none();
                sums.push(sums[position].plus(words));
                plain_sums.push(plain_sums[position].plus(if is_plain { words } else { Words::default() }));
                if about.is_frame {
                    holds_rows[position] = true;
                    holds_rows[classify::content(tree, position)] = true;
                }
                let is_row = |&parent: &usize| {
                    let above = &facts[parent];
                    let is_item = about.list.is_some_and(|list| facts[list].holds_rows);
                    let is_strip = above.bounds.height() < window.bounds.height() / 4;
                    let is_small = above.labels <= MOST_LABELS_IN_A_ROW && (is_item || is_strip || above.takes_taps);
                    is_small && !holds_rows[parent]
                };
                rows.push(node.parent.filter(is_row).map_or(position, |parent| rows[parent]));
            }
        }
        Self { screen, sums, plain_sums, rows }
    }

    /// The words of the row that the element at `position` is part of, without its own.
    /// `None` if they may have scrolled out of sight.
    pub fn row(&self, position: usize) -> Option<Words> {
        let Screen { tree, facts, elements, .. } = self.screen;
        let element = &elements[position];
        let list = facts[element.node].list.map(|list| &facts[list]);
        let is_named = !element.texts.is_empty() || !element.hint.is_empty();
        if list.is_none() && (element.kind.is_list() || (element.kind == Kind::Field && is_named)) {
            return Some(Words::default());
        }
        if self.is_beheaded(element.node) && !element.kind.is_list() {
            return None;
        }
        // In a toolbar, one button stays itself when "Play" beside it turns to "Pause".
        let sums = if list.is_some() { &self.sums } else { &self.plain_sums };
        let sum = |node| {
            let subtree = tree.subtree(node);
            sums[subtree.end].minus(sums[subtree.start])
        };
        let holder = element.parent.map(|parent| &elements[parent]).filter(|holder| !holder.kind.is_list());
        let around = sum(self.rows[element.node]).minus(sum(element.node));
        let around = holder.iter().flat_map(|holder| &holder.texts).fold(around, |sum, text| sum.plus(Words::of(text)));
        if list.is_some() && self.is_button_bar(self.rows[element.node]) {
            let above = self.row_above(self.rows[element.node]).map(sum).filter(|words| *words != Words::default());
            return above.map(|above| around.plus(above));
        }
        let is_item = list.is_some_and(|list| list.holds_rows || (is_named && list.kind == Kind::SidewaysList));
        let stands_alone = is_item || element.kind.is_list() || (element.kind == Kind::Field && is_named);
        if around != Words::default() || stands_alone { Some(around) } else { self.neighbours(position, is_named) }
    }

    /// A row of nothing but buttons is about the row above it: "Open" and "Uninstall" under an app's name.
    fn is_button_bar(&self, row: usize) -> bool {
        let Screen { tree, facts, .. } = self.screen;
        let is_button = |node: usize| facts[node].control && tree.nodes[node].class.ends_with("Button");
        facts[row].labels > 1 && tree.subtree(row).filter(|&node| facts[node].labelled).all(is_button)
    }

    fn row_above(&self, row: usize) -> Option<usize> {
        let Screen { tree, facts, .. } = self.screen;
        let last = row.checked_sub(1).filter(|&last| tree.nodes[row].parent != Some(last))?;
        (facts[last].list == facts[row].list).then(|| self.rows[last])
    }

    /// Whether the top of the node's row has scrolled out of its list, taking along what may have named it.
    fn is_beheaded(&self, node: usize) -> bool {
        let facts = &self.screen.facts;
        let row = &facts[self.rows[node]];
        row.has_gap && row.list.is_some_and(|list| row.bounds.top <= facts[list].bounds.top)
    }

    /// Compose and Flutter put the parts of all rows side by side, with no node for a row.
    fn neighbours(&self, position: usize, is_named: bool) -> Option<Words> {
        let Screen { facts, elements, .. } = self.screen;
        let element = &elements[position];
        let list = facts[element.node].list.map(|list| &facts[list]);
        let is_sibling = |other: &&Element| other.parent == element.parent && other.window == element.window;
        let is_wide = |other: &Element| list.is_some_and(|list| spans(other, list));
        let is_row = is_named && is_wide(element);
        let is_caption = |other: &&Element| other.kind == Kind::Text || (!is_row && is_wide(other));
        let before = || elements[..position].iter().rev().take(LOOK_BACK).filter(is_sibling);
        let after = || elements[position + 1..].iter().take(LOOK_BACK).filter(is_sibling);
        let is_beside = |other: &&Element| other.bounds.is_level_with(element.bounds);
        let mut captions: Vec<&Element> = before().chain(after()).filter(is_caption).filter(is_beside).collect();
        if captions.is_empty() && (list.is_some() || !is_named) {
            // A wide control is a row in itself, or else the button of the text right above it.
            let above = before().skip_while(|other| !is_row && !is_caption(other)).take_while(is_caption);
            captions.extend(above.take(if element.kind == Kind::Field { 1 } else { 3 }));
        }
        if captions.is_empty() && list.is_some() && !is_row && after().any(|other| is_caption(&other)) {
            return None;
        }
        let texts = captions.iter().flat_map(|caption| &caption.texts);
        Some(texts.fold(Words::default(), |sum, text| sum.plus(Words::of(text))))
    }

    /// What the window is about: the top row of its title bar, without the subtitle, which comes and goes.
    pub fn heading(&self, window: usize) -> u64 {
        let Screen { tree, facts, .. } = self.screen;
        let window = &tree.windows[window];
        let bar_end = window.bounds.top.saturating_add(window.bounds.height().max(window.bounds.width()) / 7);
        let in_bar = window.nodes.clone().filter(|&position| {
            let (node, about) = (&tree.nodes[position], &facts[position]);
            // A scroll view round a title bar and a list only lets the bar fold up.
            let holds_still = |list: usize| {
                classify::is_pager(tree, list) || facts[list].rows_height > facts[list].bounds.height() / 2
            };
            let is_fixed = || about.list.is_none_or(holds_still);
            about.bounds.centre().y < bar_end && names_a_row(facts, about) && is_fixed() && !ticks(said(node))
        });
        let mut titles: Vec<usize> = in_bar.take(MOST_LABELS_IN_A_ROW as usize).collect();
        // Icons have descriptions too, and theirs change with their state.
        let plainness = |&title: &usize| (!tree.nodes[title].text.is_empty(), !facts[title].control);
        let plainest = titles.iter().map(plainness).max().unwrap_or_default();
        titles.retain(|title| if plainest.0 { plainness(title).0 } else { plainness(title) == plainest });
        let is_under = |lower: Rect, upper: Rect| {
            lower.top > upper.centre().y && lower.left < upper.right && upper.left < lower.right
        };
        let is_top = |&&title: &&usize| !titles.iter().any(|&other| is_under(facts[title].bounds, facts[other].bounds));
        hash(titles.iter().filter(is_top).map(|&title| said(&tree.nodes[title])).collect::<Vec<_>>())
    }
}

fn spans(element: &Element, list: &Facts) -> bool {
    element.kind == Kind::Button && element.bounds.width() > list.bounds.width() / 4 * 3
}

/// What is typed, slid or switched changes while the row stays the same.
fn names_a_row(facts: &[Facts], node: &Facts) -> bool {
    let is_input = |node: &Facts| matches!(node.kind, Kind::Field | Kind::Slider | Kind::Progress);
    node.labelled && !is_input(node) && node.kind != Kind::Switch && !node.owner.is_some_and(|o| is_input(&facts[o]))
}

fn said(node: &Node) -> &str {
    if node.text.is_empty() { &node.description } else { &node.text }
}

fn words(node: &Node) -> Words {
    let texts = [&node.text, &node.description].into_iter().filter(|text| !text.is_empty());
    texts.fold(Words::default(), |sum, text| sum.plus(Words::of(text)))
}
