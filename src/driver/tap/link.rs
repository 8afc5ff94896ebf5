//! A link inside a paragraph, which has no node of its own. The bridge tells where its characters are.

use std::ops::Range;

use crate::android::bridge::Failure;
use crate::driver::snapshot::Snapshot;
use crate::driver::{Place, ScreenCall};
use crate::error::Result;
use crate::screen::{Element, Fit, Node, Phrase, Point, Query};
use crate::text::quoted;

struct Link<'a> {
    paragraph: &'a Element,
    node: &'a Node,
    units: Range<usize>,
    text: String,
}

impl Snapshot {
    /// The one link that says just this, unless a control does.
    fn link(&self, text: &str, within: Option<&str>) -> Option<Link<'_>> {
        let (phrase, paragraphs) = (Phrase::new(text), self.screen.showing(text, within));
        let says_it = |text: &str| phrase.fit(text) >= Fit::Whole;
        if paragraphs.iter().any(|line| line.reference.is_some() && line.texts.iter().any(|text| says_it(text))) {
            return None;
        }
        let mut found = Vec::new();
        for (paragraph, node) in self.nodes_by_line(|node| !node.links.is_empty()) {
            if !paragraph.enabled || !paragraphs.iter().any(|other| other.node == paragraph.node) {
                continue;
            }
            let all: Vec<u16> = node.text.encode_utf16().collect();
            for units in node.links.iter().cloned() {
                let text = String::from_utf16_lossy(all.get(units.clone()).unwrap_or_default());
                found.extend(says_it(&text).then_some(Link { paragraph, node, units, text }));
            }
        }
        found.pop().filter(|_| found.is_empty())
    }
}

impl ScreenCall {
    /// As [`Self::resolve`]. `None` if the place is no link, or its app does not say where it is.
    pub(super) async fn resolve_link(&self, snapshot: &Snapshot, place: &Place) -> Result<Option<(Point, String)>> {
        let Some(target) = place.target() else { return Ok(None) };
        let Query::Text(text) = target.query()? else { return Ok(None) };
        let Some(Link { paragraph, node, units, text }) = snapshot.link(text, target.within()) else { return Ok(None) };
        let characters = match self.driver.bridge.locate(&node.handle, units).await {
            Err(Failure::Changed) => return Err(Failure::Changed.into()),
            located => located.unwrap_or_default(),
        };
        let screen = &snapshot.screen;
        let is_reached = |point: &Point| {
            let on_top = screen.control_at(*point).filter(|control| control.node > paragraph.node);
            paragraph.bounds.contains(*point) && snapshot.is_window_on_top(paragraph, *point) && on_top.is_none()
        };
        let points: Vec<Point> = characters.iter().map(|character| character.centre()).filter(is_reached).collect();
        let name = if self.access.sees_outline { format!("the link {}", quoted(&text)) } else { "the link".into() };
        // At either end of a link, a tap may count for the text beside it.
        Ok(points.get(points.len() / 2).map(|point| (*point, format!("{name} at {point}"))))
    }
}
