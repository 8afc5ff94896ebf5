//! Views and windows, as accessibility sees them.

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::{Field, Screen};
use crate::Crash;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rect {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Rect {
    pub const fn new(left: i32, top: i32, right: i32, bottom: i32) -> Self {
        Self { left, top, right, bottom }
    }

    pub fn width(self) -> i32 {
        self.right - self.left
    }

    pub fn height(self) -> i32 {
        self.bottom - self.top
    }

    pub fn centre(self) -> (i32, i32) {
        (self.left.midpoint(self.right), self.top.midpoint(self.bottom))
    }

    pub fn contains(self, (x, y): (i32, i32)) -> bool {
        (self.left..self.right).contains(&x) && (self.top..self.bottom).contains(&y)
    }

    pub fn intersect(self, other: Self) -> Option<Self> {
        let (left, top) = (self.left.max(other.left), self.top.max(other.top));
        let (right, bottom) = (self.right.min(other.right), self.bottom.min(other.bottom));
        (left < right && top < bottom).then_some(Self { left, top, right, bottom })
    }

    /// The full-width strip that starts `offset` below the top.
    pub(super) fn strip(self, offset: i32, height: i32) -> Self {
        Self { top: self.top + offset, bottom: self.top + offset + height, ..self }
    }

    /// Columns `from..to`, of `count` equal ones.
    pub(super) fn columns(self, from: i32, to: i32, count: i32) -> Self {
        Self { left: self.left + self.width() * from / count, right: self.left + self.width() * to / count, ..self }
    }

    pub(crate) fn inset(self, by: i32) -> Self {
        Self::new(self.left + by, self.top + by, self.right - by, self.bottom - by)
    }
}

impl fmt::Display for Rect {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "[{},{}][{},{}]", self.left, self.top, self.right, self.bottom)
    }
}

/// What a tap on a view does.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Action {
    Open(Screen),
    Key(u32),
    Type(char),
    ToggleWifi,
    ToggleBluetooth,
    ToggleAirplaneMode,
    AskToReset,
    Dismiss,
    Focus(Field),
    ToggleAgreement,
    Submit,
    Crash(Crash),
    Stop(String),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct View {
    /// Its place among its parent's children, those out of sight included.
    pub index: usize,
    /// A capture's `drawing-order` among its siblings, or 0.
    pub drawing_order: usize,
    pub class: String,
    pub id: String,
    /// An empty field gives its hint here, and a password field dots.
    pub text: String,
    pub description: String,
    pub hint: String,
    pub bounds: Rect,
    pub checkable: bool,
    pub checked: bool,
    pub clickable: bool,
    pub long_clickable: bool,
    pub disabled: bool,
    pub focusable: bool,
    pub focused: bool,
    pub scrollable: bool,
    pub password: bool,
    pub selected: bool,
    pub editable: bool,
    pub showing_hint: bool,
    /// A slider's value, 0 to 100.
    pub progress: Option<u32>,
    pub children: Vec<View>,
    pub(super) action: Option<Action>,
}

impl View {
    /// What tests know it by: the first text or description in it, but for fields, sliders, switches and lists, and
    /// views with no text, the end of its id.
    pub fn name(&self) -> &str {
        let id = self.id.rsplit('/').next().unwrap_or_default();
        let goes_by_id = self.editable || self.progress.is_some() || self.scrollable || self.checkable;
        let may_borrow = self.clickable || self.long_clickable;
        match self.find(&|view| !view.label().is_empty()).filter(|_| may_borrow).unwrap_or(self).label() {
            label if label.is_empty() || (goes_by_id && !id.is_empty()) => id,
            label => label,
        }
    }

    pub(crate) fn label(&self) -> &str {
        if self.text.is_empty() { &self.description } else { &self.text }
    }

    /// The first view that passes the test, this one included.
    pub fn find(&self, test: &dyn Fn(&Self) -> bool) -> Option<&Self> {
        if test(self) { Some(self) } else { self.children.iter().find_map(|child| child.find(test)) }
    }

    /// The deepest view under the point that passes the test. Children that are drawn later lie on top.
    pub fn at(&self, point: (i32, i32), test: &dyn Fn(&Self) -> bool) -> Option<&Self> {
        if !self.bounds.contains(point) {
            return None;
        }
        let mut children: Vec<&Self> = self.children.iter().collect();
        children.sort_by_key(|child| child.drawing_order);
        children.into_iter().rev().find_map(|child| child.at(point, test)).or(test(self).then_some(self))
    }

    /// The colour of its box in a frame, which follows what it shows. Plain containers are not drawn.
    pub fn colour(&self) -> Option<[u8; 3]> {
        let mut hasher = DefaultHasher::new();
        (&self.id, self.label(), self.checked, self.focused, self.progress).hash(&mut hasher);
        let [r, g, b, ..] = hasher.finish().to_le_bytes();
        (self.clickable || self.children.is_empty()).then_some([r, g, b].map(|channel| 64 + channel / 2))
    }

    /// A class with no package is one of `android.widget`.
    pub(super) fn new(class: &str, bounds: Rect) -> Self {
        let class = if class.contains('.') { class.to_owned() } else { format!("android.widget.{class}") };
        Self { class, bounds, ..Self::default() }
    }

    pub(super) fn id(self, package: &str, name: &str) -> Self {
        Self { id: format!("{package}:id/{name}"), ..self }
    }

    pub(super) fn text(self, text: &str) -> Self {
        Self { text: text.into(), ..self }
    }

    pub(super) fn description(self, description: &str) -> Self {
        Self { description: description.into(), ..self }
    }

    pub(super) fn checked(self, checked: bool) -> Self {
        Self { checkable: true, checked, ..self }
    }

    pub(super) fn on_tap(self, action: Action) -> Self {
        Self { clickable: true, focusable: true, action: Some(action), ..self }
    }

    pub(super) fn holding(self, children: impl IntoIterator<Item = Self>) -> Self {
        let children = children.into_iter().enumerate().map(|(index, child)| Self { index, ..child });
        Self { children: children.collect(), ..self }
    }

    /// Drops the views that lie wholly under `cover`.
    pub(super) fn drop_covered(&mut self, cover: Rect) {
        self.children.retain(|child| child.bounds.intersect(cover) != Some(child.bounds));
        self.children.iter_mut().for_each(|child| child.drop_covered(cover));
    }

    /// Cuts the view to what its parent shows, and drops what is out of sight.
    pub(super) fn clipped(self, parent: Rect) -> Option<Self> {
        let bounds = self.bounds.intersect(parent)?;
        let children = self.children.into_iter().filter_map(|child| child.clipped(bounds)).collect();
        Some(Self { bounds, children, ..self })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WindowKind {
    Application,
    InputMethod,
    System,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Window {
    pub id: u32,
    pub kind: WindowKind,
    /// The title that accessibility gives.
    pub title: String,
    /// The name that `dumpsys window` gives.
    pub name: String,
    pub package: String,
    pub focused: bool,
    /// It takes every touch that reaches it, even outside its bounds, so accessibility reports no window below it.
    pub modal: bool,
    pub root: View,
}

impl Window {
    pub(super) fn new(kind: WindowKind, package: &str, name: &str, title: &str, root: View) -> Self {
        let id = name.bytes().chain(title.bytes()).fold(7, |id, byte| (id * 31 + u32::from(byte)) % 9973);
        let (title, name, package) = (title.into(), name.into(), package.into());
        Self { id, kind, title, name, package, focused: false, modal: false, root }
    }
}
