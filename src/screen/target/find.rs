//! Finds the element that a caller means. It never chooses among several.

use std::collections::HashSet;

use crate::error::Result;
use crate::screen::layout::label;
use crate::screen::{Element, Kind, Ref, Screen};
use crate::text::fold;

#[derive(Clone, Copy, Debug)]
pub enum Query<'a> {
    Ref(Ref),
    /// A resource id, with or without `#` or its package.
    Id(&'a str),
    /// Any part of what an element says.
    Text(&'a str),
}

impl<'a> Query<'a> {
    /// Reads a `ref` argument, which may also hold an id.
    pub fn ref_or_id(written: &'a str) -> Result<Self> {
        let written = written.trim();
        let is_ref = written.trim_start_matches('@').trim_start().bytes().all(|byte| byte.is_ascii_digit());
        if is_ref { written.parse().map(Self::Ref) } else { Ok(Self::Id(written)) }
    }
}

/// What the caller is going to do with the element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Want {
    Any,
    /// A field. A caption or a wrapper stands for its field.
    Field,
    /// Something that scrolls. A row stands for its list.
    List,
}

#[derive(Debug)]
pub enum Found<'a> {
    None,
    One(&'a Element),
    Several(Vec<&'a Element>),
}

impl Screen {
    /// A ref gives its element whatever is wanted, so that the caller can say what it is instead.
    pub fn find(&self, query: Query, want: Want) -> Found<'_> {
        let mut matches = match query {
            Query::Ref(reference) => {
                let mut positions = self.positions(|element| element.reference == Some(reference));
                let Some(position) = positions.next() else { return Found::None };
                return Found::One(&self.elements[self.stand_in(position, want).unwrap_or(position)]);
            }
            Query::Id(id) => self.with_id(id, want),
            Query::Text(text) => self.with_text(&fold(&label::clean(text)), want),
        };
        matches.sort_unstable();
        matches.dedup();
        let mut matches: Vec<&Element> = matches.into_iter().map(|position| &self.elements[position]).collect();
        if matches.iter().any(|element| !element.covered) {
            matches.retain(|element| !element.covered);
        }
        match matches[..] {
            [] => Found::None,
            [one] => Found::One(one),
            _ => Found::Several(matches),
        }
    }

    /// Whether the text is part of anything that is on the screen and not covered.
    pub fn shows(&self, text: &str) -> bool {
        let wanted = fold(text);
        self.elements.iter().any(|element| !element.covered && element.mentions(&wanted))
    }

    pub fn focused_field(&self) -> Option<&Element> {
        // Each window keeps a focus of its own, and the front one is read first.
        self.controls().find(|element| element.kind == Kind::Field && element.focused)
    }

    /// What can be scrolled: the front window's lists first, and the largest of them first.
    pub fn lists(&self) -> Vec<&Element> {
        let mut lists: Vec<&Element> = self.controls().filter(|list| list.kind.is_list() && !list.covered).collect();
        lists.sort_by_key(|list| (Some(&list.window) != self.reading_order.first(), -list.bounds.area()));
        lists
    }

    fn positions(&self, test: impl Fn(&Element) -> bool) -> impl Iterator<Item = usize> {
        (0..self.elements.len()).filter(move |&position| test(&self.elements[position]))
    }

    fn matching(&self, want: Want, test: impl Fn(&Element) -> bool) -> Vec<usize> {
        self.positions(test).filter_map(|position| self.stand_in(position, want)).collect()
    }

    /// The wanted element that the one at `position` is, or stands for.
    fn stand_in(&self, position: usize, want: Want) -> Option<usize> {
        let element = &self.elements[position];
        match want {
            Want::Any => Some(position),
            Want::Field if element.kind == Kind::Field => Some(position),
            Want::Field => {
                let next = self.elements.get(position + 1).filter(|next| next.window == element.window)?;
                let wraps_it = next.parent == Some(position) && !element.kind.is_list();
                (next.kind == Kind::Field && (element.kind == Kind::Text || wraps_it)).then_some(position + 1)
            }
            Want::List => std::iter::successors(Some(position), |&inner| self.elements[inner].parent)
                .find(|&outer| self.elements[outer].kind.is_list()),
        }
    }

    fn with_id(&self, written: &str, want: Want) -> Vec<usize> {
        let id = written.trim().trim_start_matches(['#', '@']).trim_matches('"');
        let has_id = |node: usize| {
            let node = &self.tree.nodes[node];
            !id.is_empty() && (node.id.eq_ignore_ascii_case(id) || node.short_id().eq_ignore_ascii_case(id))
        };
        let own = self.matching(want, |element| has_id(element.node));
        if !own.is_empty() {
            return own;
        }
        // The id may be that of a text or an icon that was folded into a control.
        let folded = (0..self.facts.len()).filter(|&node| self.facts[node].visible && has_id(node));
        let owners: HashSet<usize> = folded.filter_map(|node| self.facts[node].owner).collect();
        self.matching(want, |element| owners.contains(&element.node) && !element.kind.is_list())
    }

    /// A control that says exactly this comes before one that says more, and any control before a plain text.
    fn with_text(&self, wanted: &str, want: Want) -> Vec<usize> {
        if wanted.is_empty() {
            return Vec::new();
        }
        let is_exact = |element: &Element| element.words().any(|text| fold(text) == wanted);
        let is_control = |element: &Element| element.reference.is_some() && !element.kind.is_list();
        let counts = |element: &Element| is_control(element) || want != Want::Any;
        // A button inside a control of the same name is one thing to the caller.
        let is_echo = |element: &Element| element.kind == Kind::Button && self.repeats_its_row(element);
        let exact = self.matching(want, |element| counts(element) && is_exact(element) && !is_echo(element));
        // "Home" in the navigation bar is no better a guess than the app's "Home network".
        if exact.iter().any(|&position| !self.is_bar(self.elements[position].window)) {
            return exact;
        }
        let partial = self.matching(want, |element| (counts(element) || is_exact(element)) && element.mentions(wanted));
        if partial.is_empty() { self.matching(want, |element| element.mentions(wanted)) } else { partial }
    }
}

impl Element {
    /// `wanted` is folded already.
    pub(in crate::screen) fn mentions(&self, wanted: &str) -> bool {
        self.words().any(|text| fold(text).contains(wanted))
            || (self.texts.len() > 1 && [" | ", " "].iter().any(|gap| fold(&self.texts.join(gap)).contains(wanted)))
    }
}
