//! Writes windows as AccessibilityNodeInfoDumper does, and reads captured dumps back to learn what a touch lands on.

use std::fmt::{Display, Write};

use super::{Rect, SYSTEM_UI, View, Window, WindowKind};
use crate::{Fault, Phone};

#[derive(Clone, Copy, Debug, Default)]
pub struct DumpOptions {
    /// Every window, as `--windows` gives, not only the active one.
    pub windows: bool,
    /// Adds `drawing-order`, `hint`, `showing-hint` and `editable`, as the bridge does.
    pub extras: bool,
}

impl Phone {
    /// The UI tree as XML, or `None` when there is no root. A replayed dump comes back byte for byte.
    pub fn dump(&self, options: DumpOptions) -> Option<Vec<u8>> {
        let state = self.state();
        if self.strikes(&state, Fault::NullRoot) {
            return None;
        }
        if let Some(capture) = self.replayed_xml(&state) {
            return Some(capture);
        }
        let mut windows = self.windows_of(&state);
        windows.truncate(windows.iter().position(|window| window.modal).map_or(windows.len(), |modal| modal + 1));
        if self.strikes(&state, Fault::OnlySystemBars) {
            windows.retain(|window| window.package == SYSTEM_UI);
        }
        // Android calls these invisible (AccessibilityInteractionController.adjustIsVisibleToUserIfNeeded).
        if let Some(at) = windows.iter().position(|window| window.kind == WindowKind::InputMethod) {
            let keyboard = windows[at].root.bounds;
            windows[at + 1..].iter_mut().for_each(|window| window.root.drop_covered(keyboard));
        }
        let hangs = options.extras && self.strikes(&state, Fault::AppHangs);
        if let Some(app) = windows.iter_mut().rfind(|window| window.kind == WindowKind::Application) {
            if self.strikes(&state, Fault::TreeComesLate) {
                app.root.children.clear();
            }
            if self.strikes(&state, Fault::StillMoving) {
                let frame = format!("Frame {}", state.faults[&Fault::StillMoving].unwrap_or_default());
                app.root.children.push(View::new("TextView", app.root.bounds.strip(0, 10)).text(&frame));
            }
            if !options.extras && self.strikes(&state, Fault::DumpOfAnotherApp) {
                app.package = "com.example.other".into();
            }
        }
        let mut writer = Writer {
            hangs,
            display: state.display_id,
            xml: "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>".into(),
            rotation: state.display.rotation,
            hints: options.extras || state.api >= 35,
            extras: options.extras,
        };
        match options.windows {
            true => writer.displays(&windows),
            false => writer.hierarchy(windows.iter().find(|window| window.focused).or(windows.last())?),
        }
        Some(writer.xml.into_bytes())
    }
}

struct Writer {
    /// Apps give no nodes.
    hangs: bool,
    display: u32,
    xml: String,
    rotation: u8,
    hints: bool,
    extras: bool,
}

impl Writer {
    fn displays(&mut self, windows: &[Window]) {
        self.xml += &format!("<displays><display id=\"{}\">", self.display);
        for (index, window) in windows.iter().enumerate() {
            self.xml += "<window";
            self.plain("index", index);
            self.text("title", &window.title);
            self.plain("bounds", window.root.bounds);
            // Only the display with the top focus has an active window.
            self.plain("active", window.focused && self.display == 0);
            self.plain("focused", window.focused);
            self.plain("accessibility-focused", false);
            self.plain("id", window.id);
            self.plain("layer", windows.len() - 1 - index);
            self.plain("type", type_name(window.kind));
            if self.hangs && window.kind == WindowKind::Application {
                self.xml += " unresponsive=\"true\">";
            } else {
                self.xml += ">";
                self.hierarchy(window);
            }
            self.xml += "</window>";
        }
        self.xml += "</display></displays>";
    }

    fn hierarchy(&mut self, window: &Window) {
        self.xml += &format!("<hierarchy rotation=\"{}\">", self.rotation);
        self.node(&window.root, &window.package, 0);
        self.xml += "</hierarchy>";
    }

    fn node(&mut self, view: &View, package: &str, drawing_order: usize) {
        self.xml += "<node";
        let labelled = |view: &View| !view.text.is_empty() || !view.description.is_empty();
        if view.clickable && !view.disabled && view.find(&labelled).is_none() {
            self.plain("NAF", true);
        }
        self.plain("index", view.index);
        self.text("text", &view.text);
        self.text("resource-id", &view.id);
        self.text("class", &view.class);
        self.text("package", package);
        self.text("content-desc", &view.description);
        self.plain("checkable", view.checkable);
        self.plain("checked", view.checked);
        self.plain("clickable", view.clickable);
        self.plain("enabled", !view.disabled);
        self.plain("focusable", view.focusable);
        self.plain("focused", view.focused);
        self.plain("scrollable", view.scrollable);
        self.plain("long-clickable", view.long_clickable);
        self.plain("password", view.password);
        self.plain("selected", view.selected);
        self.plain("bounds", view.bounds);
        if self.hints {
            self.plain("drawing-order", drawing_order);
            self.text("hint", &view.hint);
        }
        if self.extras {
            self.plain("showing-hint", view.showing_hint);
            self.plain("editable", view.editable);
        }
        if view.children.is_empty() {
            self.xml += " />";
        } else {
            self.xml += ">";
            view.children.iter().for_each(|child| self.node(child, package, child.index + 1));
            self.xml += "</node>";
        }
    }

    fn plain(&mut self, name: &str, value: impl Display) {
        write!(self.xml, " {name}=\"{value}\"").expect("write to a string");
    }

    /// KXmlSerializer's quoting, after the dumper has turned control characters into dots.
    fn text(&mut self, name: &str, value: &str) {
        let quote = if value.contains('"') { '\'' } else { '"' };
        self.xml += &format!(" {name}={quote}");
        for character in value.chars() {
            match character {
                '&' => self.xml += "&amp;",
                '<' => self.xml += "&lt;",
                '>' => self.xml += "&gt;",
                '\'' if quote == '\'' => self.xml += "&apos;",
                '\n' | '\r' | '\t' | '\u{10000}'.. => self.xml += &format!("&#{};", u32::from(character)),
                '\0'..='\x1f' | '\x7f'..='\u{84}' | '\u{86}'..='\u{9f}' | '\u{fdd0}'..='\u{fddf}' => self.xml.push('.'),
                _ => self.xml.push(character),
            }
        }
        self.xml.push(quote);
    }
}

fn type_name(kind: WindowKind) -> &'static str {
    match kind {
        WindowKind::Application => "TYPE_APPLICATION",
        WindowKind::InputMethod => "TYPE_INPUT_METHOD",
        WindowKind::System => "TYPE_SYSTEM",
    }
}

/// Deeper views of a capture are served but cannot be touched, which keeps the walks over them within the stack.
const DEEPEST: usize = 600;

/// A capture's windows, the top one first, and its rotation. It takes whatever it can from a damaged dump.
pub(crate) fn parse(mut xml: &str) -> (Vec<Window>, u8) {
    let (mut windows, mut rotation) = (Vec::new(), 0);
    let (mut open, mut window_tag): (Vec<(View, String)>, Option<Tag>) = (Vec::new(), None);
    while let Some(tag) = Tag::next(&mut xml) {
        match tag.name {
            "hierarchy" => rotation = tag.get("rotation").parse().unwrap_or(0),
            "node" => open.push((tag.view(), tag.get("package"))),
            _ => {}
        }
        let closes = tag.name == "/node" || (tag.name == "node" && tag.closed);
        if let Some((view, package)) = open.pop_if(|_| closes) {
            match (open.len(), open.last_mut()) {
                (DEEPEST.., _) => {}
                (_, Some((parent, _))) => parent.children.push(view),
                (_, None) => windows.push(window(window_tag.as_ref(), &package, view)),
            }
        }
        if tag.name == "window" {
            window_tag = Some(tag);
        }
    }
    if window_tag.is_none() {
        // Several bare roots come bottom first.
        windows.reverse();
    }
    (windows, rotation)
}

/// The node of a capture that has this `handle`, and its `actions`.
pub(crate) fn by_handle(mut xml: &str, handle: &str) -> Option<(View, String)> {
    let tag = std::iter::from_fn(|| Tag::next(&mut xml)).find(|tag| tag.get("handle") == handle)?;
    Some((tag.view(), tag.get("actions")))
}

fn window(tag: Option<&Tag>, package: &str, root: View) -> Window {
    let get = |name| tag.map(|tag| tag.get(name)).unwrap_or_default();
    let kind = [WindowKind::InputMethod, WindowKind::System].into_iter().find(|kind| type_name(*kind) == get("type"));
    let name = format!("{package}/{package}.MainActivity");
    let window = Window::new(kind.unwrap_or(WindowKind::Application), package, &name, &get("title"), root);
    Window { focused: get("focused") != "false", id: get("id").parse().unwrap_or(window.id), ..window }
}

struct Tag<'a> {
    name: &'a str,
    attributes: Vec<(&'a str, &'a str)>,
    closed: bool,
}

impl<'a> Tag<'a> {
    fn next(xml: &mut &'a str) -> Option<Self> {
        let rest = xml.split_once('<')?.1;
        let (name, mut rest) = rest.split_at(rest.find(|c: char| c.is_whitespace() || c == '>')?);
        let mut attributes = Vec::new();
        loop {
            let (before, after) = rest.split_at(rest.find(['>', '"', '\''])?);
            let (mark, after) = after.split_at(1);
            if mark == ">" {
                *xml = after;
                return Some(Self { name, attributes, closed: before.ends_with('/') });
            }
            let (value, after) = after.split_once(mark)?;
            attributes.push((before.trim().trim_end_matches('='), value));
            rest = after;
        }
    }

    fn get(&self, name: &str) -> String {
        let mut pieces = self.attributes.iter().find(|pair| pair.0 == name).map_or("", |pair| pair.1).split('&');
        let mut value = pieces.next().unwrap_or_default().to_owned();
        for (entity, rest) in pieces.map(|piece| piece.split_once(';').unwrap_or(("amp", piece))) {
            let named = [("amp", '&'), ("lt", '<'), ("gt", '>'), ("quot", '"'), ("apos", '\'')];
            let numbered = || char::from_u32(entity.strip_prefix('#')?.parse().ok()?);
            value.extend(named.iter().find(|pair| pair.0 == entity).map(|pair| pair.1).or_else(numbered));
            value.push_str(rest);
        }
        value
    }

    fn view(&self) -> View {
        let is = |name| self.get(name) == "true";
        let edges: Vec<i32> = self.get("bounds").split(['[', ',', ']']).filter_map(|edge| edge.parse().ok()).collect();
        View {
            drawing_order: self.get("drawing-order").parse().unwrap_or(0),
            class: self.get("class"),
            id: self.get("resource-id"),
            text: self.get("text"),
            description: self.get("content-desc"),
            bounds: if let [left, top, right, bottom] = edges[..] {
                Rect::new(left, top, right, bottom)
            } else {
                Rect::default()
            },
            checkable: is("checkable"),
            checked: is("checked"),
            clickable: is("clickable"),
            long_clickable: is("long-clickable"),
            disabled: self.get("enabled") == "false",
            focused: is("focused"),
            scrollable: is("scrollable"),
            password: is("password"),
            editable: is("editable") || self.get("class").ends_with("EditText"),
            ..View::default()
        }
    }
}
