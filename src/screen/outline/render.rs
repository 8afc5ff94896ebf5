//! Writes the outline.

use std::fmt::{Display, Write};

use crate::screen::layout::label;
use crate::screen::{Element, Kind, Screen, Window, WindowKind};
use crate::text::{fold, quoted, shorten};

/// How many characters of one text are shown unless it is asked for whole.
pub const TEXT_LIMIT: usize = 500;
/// Deeper lines are not indented further.
const DEEPEST_INDENT: usize = 12;
const NAME_LIMIT: usize = 200;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// Ends each line with its bounds.
    pub bounds: bool,
    /// Keeps only the lines whose text, id, kind or ref matches, with those around and inside them.
    pub filter: Option<&'a str>,
    /// Does not cut long texts.
    pub full_text: bool,
    /// Ends the first line, as in "screen off".
    pub note: Option<&'a str>,
}

impl Screen {
    pub fn render(&self, options: &Options) -> String {
        let filter = options.filter.filter(|filter| !filter.trim().is_empty());
        let kept = filter.map(|filter| self.kept_by(filter));
        let mut page = Page { screen: self, options, text: String::new(), cut: false };
        page.first_line();
        let may_join = filter.is_none() && !options.bounds;
        let mut lines = self.elements.iter().enumerate().peekable();
        for (order, &window) in self.reading_order.iter().enumerate() {
            let mut headed = order == 0;
            let is_blank = lines.peek().is_none_or(|(_, line)| line.window != window);
            if !headed && is_blank && filter.is_none() && !self.is_bar(window) {
                page.heading(window);
            }
            while let Some((position, element)) = lines.next_if(|(_, line)| line.window == window) {
                if kept.as_ref().is_none_or(|kept| kept[position]) {
                    if !std::mem::replace(&mut headed, true) {
                        page.heading(window);
                    }
                    page.text.push('\n');
                    page.text.extend(self.ancestors(element).take(DEEPEST_INDENT).map(|_| ' '));
                    let mut row = vec![element];
                    while let Some((_, next)) =
                        lines.next_if(|(_, next)| may_join && self.continues(row[row.len() - 1], next))
                    {
                        row.push(next);
                    }
                    match row[..] {
                        [_] => page.line(element, element.twin, self.repeats_its_row(element)),
                        _ => page.quote("", row.iter().flat_map(|part| &part.texts)),
                    }
                }
            }
        }
        if let (Some(filter), Some(false)) = (filter, kept.map(|kept| kept.contains(&true))) {
            page.sentence(format_args!("Nothing on this screen matches {}.", quoted(shorten(filter, NAME_LIMIT))));
        }
        if page.cut {
            page.sentence(format_args!("Texts are cut at {TEXT_LIMIT} characters; full_text=true reads them whole."));
        }
        if let Some(reason) = self.unusable() {
            page.sentence(reason);
        }
        page.text
    }

    /// The element's line of the outline.
    pub fn line(&self, element: &Element) -> String {
        self.lone_line(element, element.twin)
    }

    /// One line for each element, with its centre and its row, to choose among.
    pub fn lines(&self, elements: &[&Element]) -> String {
        let line = |element: &&Element| {
            let line = self.lone_line(element, true);
            match self.ancestors(element).next().filter(|row| !row.texts.is_empty()) {
                Some(row) => format!("{line} in {}", quoted(shorten(&row.label(), NAME_LIMIT))),
                None => line,
            }
        };
        elements.iter().map(line).collect::<Vec<_>>().join("\n")
    }

    fn lone_line(&self, element: &Element, centre: bool) -> String {
        let mut page = Page { screen: self, options: &Options::default(), text: String::new(), cut: false };
        page.line(element, centre, false);
        page.text
    }

    /// The clock and the icons of a system bar share a line.
    fn continues(&self, last: &Element, next: &Element) -> bool {
        let is_plain = |element: &Element| {
            let is_read_only = element.reference.is_none() && matches!(element.kind, Kind::Text | Kind::Image);
            is_read_only && !element.texts.is_empty() && !element.covered
        };
        self.is_bar(last.window)
            && (last.window, last.parent) == (next.window, next.parent)
            && is_plain(last)
            && is_plain(next)
    }

    /// Whether a control says just what the control around it has said.
    pub(in crate::screen) fn repeats_its_row(&self, element: &Element) -> bool {
        let row = self.ancestors(element).next().filter(|row| !row.kind.is_list());
        element.reference.is_some() && !element.texts.is_empty() && row.is_some_and(|row| row.texts == element.texts)
    }

    /// A backdrop, a map or a panel that takes taps, rather than a button.
    fn is_area(&self, element: &Element) -> bool {
        element.bounds.area() > self.tree.windows[element.window].bounds.area() / 3
    }

    fn kept_by(&self, filter: &str) -> Vec<bool> {
        let (wanted, reference) = (fold(filter), filter.parse().ok());
        let mut kept: Vec<bool> = Vec::with_capacity(self.elements.len());
        for element in &self.elements {
            kept.push(
                element.parent.is_some_and(|parent| kept[parent])
                    || (reference.is_some() && element.reference == reference)
                    || element.kind.word().rsplit(' ').next() == Some(&wanted)
                    || (!element.id.is_empty() && fold(&element.id).contains(wanted.trim_start_matches('#')))
                    || element.mentions(&wanted),
            );
        }
        for (position, element) in self.elements.iter().enumerate().rev() {
            if let Some(parent) = element.parent {
                kept[parent] |= kept[position];
            }
        }
        kept
    }
}

struct Page<'a> {
    screen: &'a Screen,
    options: &'a Options<'a>,
    text: String,
    cut: bool,
}

impl Page<'_> {
    fn word(&mut self, word: impl Display) {
        if !self.text.is_empty() && !self.text.ends_with([' ', '\n']) {
            self.text.push(' ');
        }
        let _ = write!(self.text, "{word}");
    }

    fn word_if(&mut self, condition: bool, word: &str) {
        if condition {
            self.word(word);
        }
    }

    fn sentence(&mut self, sentence: impl Display) {
        let _ = write!(self.text, "\n{sentence}");
    }

    fn first_line(&mut self) {
        let screen = self.screen;
        let front = screen.front_window();
        self.word(front.filter(|window| !window.package.is_empty()).map_or("unknown app".into(), |w| name(&w.package)));
        if let Some((width, height)) = screen.size() {
            self.word(format_args!("{width}x{height}"));
        }
        if let Some(window) = front {
            self.word_if(screen.is_dialog(screen.reading_order[0]), "dialog");
            self.title(window);
        }
        if let Some(note) = self.options.note {
            self.word(format_args!("({note})"));
        }
    }

    fn heading(&mut self, position: usize) {
        let window = &self.screen.tree.windows[position];
        self.sentence(match window.kind {
            WindowKind::Keyboard => "keyboard:",
            WindowKind::System => "system:",
            WindowKind::Overlay => "overlay:",
            _ if self.screen.is_dialog(position) => "dialog:",
            _ => "window:",
        });
        let is_obvious = window.kind == WindowKind::Keyboard || window.package == crate::screen::SYSTEM_UI;
        if !is_obvious && !window.package.is_empty() {
            self.word(name(&window.package));
        }
        self.title(window);
        if self.options.bounds {
            self.word(window.bounds);
        }
    }

    fn title(&mut self, window: &Window) {
        if window.withheld {
            self.word("(content withheld)");
        } else if label::is_legible(&window.title) {
            self.word(quoted(shorten(&window.title, NAME_LIMIT)));
        }
    }

    fn line(&mut self, element: &Element, centre: bool, said_already: bool) {
        let kind = element.kind;
        let texts = if said_already { &[] } else { &element.texts[..] };
        if let Some(reference) = element.reference {
            self.word(reference);
        }
        self.word_if(element.password, "password");
        self.word_if(!kind.word().is_empty(), kind.word());
        let has_hint = !element.hint.is_empty() && !element.texts.iter().any(|text| label::says(text, &element.hint));
        let is_named = !texts.is_empty() || has_hint;
        let is_area = kind == Kind::Button && !is_named && self.screen.is_area(element);
        self.word_if(is_area, "area");
        if !texts.is_empty() {
            self.quote("", texts);
        }
        if has_hint {
            self.quote("hint ", [&element.hint]);
        }
        // A bare number says little: of what is it the count?
        let is_count = |text: &String| text.bytes().all(|byte| byte.is_ascii_digit()) && !element.id.contains(text);
        let is_unclear = !is_named || (kind == Kind::Button && texts.iter().all(is_count));
        let shows_id = is_unclear && !element.id.is_empty() && !kind.is_list();
        if shows_id {
            self.word(format_args!("#{}", name(&element.id)));
        }
        if let Some(value) = element.value.as_ref().filter(|value| !value.is_empty()) {
            self.quote("=", [value]);
        }
        self.word_if(element.hidden_length > 0, "(text hidden)");
        if let Some(checked) = element.checked {
            self.word(if checked { "on" } else { "off" });
        }
        self.word_if(element.selected, "selected");
        self.word_if(element.marked, "marked");
        self.word_if(element.focused, "focused");
        self.word_if(!element.enabled && kind != Kind::Text, "disabled");
        self.word_if(element.covered, "covered");
        if element.bounds.is_empty() {
            return;
        }
        let in_row = self.screen.ancestors(element).next().is_some_and(|row| !row.texts.is_empty());
        let is_plain = kind.is_list() || kind == Kind::Progress || (kind != Kind::Button && in_row);
        if self.options.bounds {
            self.word(element.bounds);
        } else if centre || !(is_named || shows_id || is_plain) {
            self.word(format_args!("at {}", element.bounds.centre()));
        }
    }

    fn quote<'t>(&mut self, prefix: &str, texts: impl IntoIterator<Item = &'t String>) {
        let (mut joined, mut left_out) = (String::new(), 0);
        for text in texts {
            joined.push_str(if joined.is_empty() { "" } else { " | " });
            match text.char_indices().nth(TEXT_LIMIT).filter(|_| !self.options.full_text) {
                Some((end, _)) => {
                    joined.extend([&text[..end], "…"]);
                    left_out += text[end..].chars().count();
                }
                None => joined.push_str(text),
            }
        }
        self.word(format_args!("{prefix}{}", quoted(&joined)));
        if left_out > 0 {
            self.cut = true;
            self.word(format_args!("(+{left_out} characters)"));
        }
    }
}

/// An app chooses its ids as freely as its texts, so an unusual one is quoted.
fn name(text: &str) -> String {
    let text = shorten(text, NAME_LIMIT);
    let is_plain = text.chars().all(|character| character.is_ascii_alphanumeric() || "_.-:/".contains(character));
    if is_plain { text.to_owned() } else { quoted(text) }
}
