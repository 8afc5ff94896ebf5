//! Reads what `uiautomator dump` writes, with or without `--windows`, and what the bridge adds to it.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use crate::error::{Error, Result, bail};
use crate::screen::tree::{Level, MAX_WINDOWS, Node, Tree, Window, WindowKind};
use crate::screen::{Rect, SYSTEM_UI};

pub const MAX_BYTES: usize = 16 << 20;

impl Tree {
    /// Parses a dump. Whatever surrounds the XML, such as a status line or a stack trace, is skipped.
    pub fn parse(output: &[u8]) -> Result<Self> {
        if output.len() > MAX_BYTES {
            bail!("The screen's tree is larger than {} MiB. Use a screenshot.", MAX_BYTES >> 20);
        }
        let output = str::from_utf8(output).map_or_else(|_| String::from_utf8_lossy(output), Cow::Borrowed);
        let Some(mut document) = next_document(&output) else {
            bail!("The UI dump holds no tree. Look again, or use a screenshot.");
        };
        let mut parser = Parser::default();
        while let Some(next) = next_document(parser.read(document)?) {
            document = next;
        }
        let mut tree = parser.tree;
        tree.complete();
        guess_layers(&mut tree.windows);
        Ok(tree)
    }
}

fn next_document(output: &str) -> Option<&str> {
    let mut tags = output.match_indices('<').map(|(start, _)| &output[start..]);
    tags.find(|tag| tag.starts_with("<hierarchy") || tag.starts_with("<displays"))
}

#[derive(Default)]
struct Parser {
    tree: Tree,
    display: i32,
    /// The open `window` elements. A child window comes before its parent's nodes, so each waits here for its root.
    waiting: Vec<Option<Window>>,
    depth: usize,
}

impl Parser {
    /// Reads one top-level element, and returns what follows it.
    fn read<'a>(&mut self, document: &'a str) -> Result<&'a str> {
        let mut reader = Reader::from_str(document);
        let mut open = 0_usize;
        loop {
            match reader.read_event().map_err(damaged)? {
                Event::Start(tag) => {
                    self.start(&tag)?;
                    open += 1;
                }
                Event::Empty(tag) => {
                    self.start(&tag)?;
                    self.end(tag.name().0)?;
                }
                Event::End(tag) => {
                    self.end(tag.name().0)?;
                    open -= 1;
                }
                Event::Eof => bail!("The UI dump was cut short. Look again, or use a screenshot."),
                _ => {}
            }
            if open == 0 {
                return Ok(document.get(reader.buffer_position() as usize..).unwrap_or_default());
            }
        }
    }

    fn start(&mut self, tag: &BytesStart) -> Result<()> {
        match tag.name().0 {
            "node" => return self.start_node(tag),
            "window" if self.waiting.len() == MAX_WINDOWS => return Err(damaged("windows nested too deeply")),
            "window" => self.waiting.push(Some(window(tag, self.display)?)),
            "display" => self.display = attribute(tag, "id")?.parse().unwrap_or(0),
            "hierarchy" if self.display == 0 => self.tree.rotation = attribute(tag, "rotation")?.parse().unwrap_or(0),
            _ => {}
        }
        Ok(())
    }

    fn start_node(&mut self, tag: &BytesStart) -> Result<()> {
        if self.depth == 0 {
            let package = attribute(tag, "package")?;
            match self.waiting.last_mut().map(Option::take) {
                Some(Some(window)) => self.tree.open_window(Window { package, ..window })?,
                Some(None) => {}
                None => self.tree.open_window(Window { package, display: self.display, ..Window::default() })?,
            }
        }
        self.tree.push(self.depth, node(tag)?)?;
        self.depth += 1;
        Ok(())
    }

    fn end(&mut self, name: &str) -> Result<()> {
        match name {
            "node" => self.depth -= 1,
            "window" => {
                if let Some(rootless) = self.waiting.pop().flatten() {
                    self.tree.open_window(rootless)?;
                }
            }
            _ => {}
        }
        Ok(())
    }
}

fn window(tag: &BytesStart, display: i32) -> Result<Window> {
    let mut window = Window { display, id: Some(0), ..Window::default() };
    each_attribute(tag, |name, value| match name {
        "title" => window.title = decode(value),
        "bounds" => window.bounds = Rect::parse(value).unwrap_or_default(),
        "id" => window.id = value.parse().ok().or(window.id),
        "layer" => window.layer = value.parse().unwrap_or(0),
        "active" | "focused" => window.active |= value == "true",
        "unresponsive" => window.unresponsive = value == "true",
        "type" => {
            window.kind = match value {
                "TYPE_APPLICATION" => WindowKind::Application,
                "TYPE_INPUT_METHOD" => WindowKind::Keyboard,
                "TYPE_SYSTEM" => WindowKind::System,
                _ => WindowKind::Overlay,
            }
        }
        _ => {}
    })?;
    Ok(window)
}

fn node(tag: &BytesStart) -> Result<Node> {
    let mut node = Node { bounds: Node::UNPLACED, ..Node::default() };
    let mut level = [None; 3];
    each_attribute(tag, |name, value| {
        let yes = value == "true";
        match name {
            "index" => node.index = value.parse().unwrap_or(0),
            "text" => node.text = decode(value),
            "resource-id" => node.id = decode(value),
            "class" => node.class = decode(value),
            "content-desc" => node.description = decode(value),
            "hint" => node.hint = decode(value),
            "bounds" => node.bounds = Rect::parse(value).unwrap_or(Node::UNPLACED),
            "drawing-order" => node.drawing_order = value.parse().unwrap_or(0),
            "range-min" => level[0] = value.parse().ok(),
            "range-max" => level[1] = value.parse().ok(),
            "range-value" => level[2] = value.parse().ok(),
            "handle" => node.handle = decode(value),
            "links" => node.links = value.split(' ').filter_map(link).collect(),
            "actions" => node.actions = decode(value).lines().filter_map(action).collect(),
            "multi-line" => node.multi_line = yes,
            "styled" => node.styled = yes,
            "sideways" => node.sideways = Some(yes),
            "settable" => node.settable = yes,
            "showing-hint" => node.showing_hint = Some(yes),
            "checkable" => node.checkable = yes,
            "checked" => node.checked = yes,
            "clickable" => node.clickable = yes,
            "long-clickable" => node.long_clickable = yes,
            "enabled" => node.disabled = !yes,
            "editable" => node.editable = yes,
            "focusable" => node.focusable = yes,
            "focused" => node.focused = yes,
            "password" => node.password = yes,
            "scrollable" => node.scrollable = yes,
            "selected" => node.selected = yes,
            "visible-to-user" => node.invisible = !yes,
            _ => {}
        }
    })?;
    // Only the bridge says `editable`, and it leaves `showing-hint` out where it is false.
    node.showing_hint = node.showing_hint.or(node.editable.then_some(false));
    if let [Some(min), Some(max), Some(current)] = level {
        node.level = Some(Level { min, max, current });
    }
    Ok(node)
}

fn link(written: &str) -> Option<Range<usize>> {
    let (start, end) = written.split_once('-')?;
    Some(start.parse().ok()?..end.parse().ok()?).filter(|units| !units.is_empty())
}

fn action(line: &str) -> Option<(i32, String)> {
    let (id, label) = line.split_once(' ')?;
    Some((id.parse().ok()?, label.trim().to_owned()))
}

fn each_attribute(tag: &BytesStart, mut visit: impl FnMut(&str, &str)) -> Result<()> {
    // The check for repeated names is quadratic.
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(damaged)?;
        visit(attribute.key.0, &attribute.value);
    }
    Ok(())
}

fn attribute(tag: &BytesStart, wanted: &str) -> Result<String> {
    let mut found = String::new();
    each_attribute(tag, |name, value| {
        if name == wanted {
            found = decode(value);
        }
    })?;
    Ok(found)
}

fn decode(value: &str) -> String {
    if !value.contains('&') {
        return value.to_owned();
    }
    unescape(value).map_or_else(|_| decode_leniently(value), Cow::into_owned)
}

/// XML forbids an emoji written as two surrogate references, but one odd label must not cost the whole screen.
fn decode_leniently(value: &str) -> String {
    let mut pieces = value.split('&');
    let mut units: Vec<u16> = pieces.next().unwrap_or_default().encode_utf16().collect();
    for piece in pieces {
        let unit = piece.strip_prefix('#').and_then(|rest| rest.split_once(';'));
        if let Some((Ok(unit), rest)) = unit.map(|(number, rest)| (number.parse(), rest)) {
            units.push(unit);
            units.extend(rest.encode_utf16());
        } else {
            let piece = format!("&{piece}");
            units.extend(unescape(&piece).as_deref().unwrap_or(&piece).encode_utf16());
        }
    }
    String::from_utf16_lossy(&units)
}

/// The parser's own message may quote the dump, and so a password; it goes nowhere.
fn damaged<T>(_cause: T) -> Error {
    Error::new("The UI dump is not well-formed XML. Look again, or use a screenshot.")
}

/// Several bare roots name no layer or type. Bars and popups are smaller than what they lie on.
fn guess_layers(windows: &mut [Window]) {
    if windows.len() < 2 || windows.iter().any(|window| window.id.is_some()) {
        return;
    }
    let mut by_size: Vec<&mut Window> = windows.iter_mut().collect();
    by_size.sort_by_key(|window| Reverse(window.bounds.area()));
    for (layer, window) in (0..).zip(by_size) {
        window.layer = layer;
        if window.package == SYSTEM_UI {
            window.kind = WindowKind::System;
        }
    }
}
