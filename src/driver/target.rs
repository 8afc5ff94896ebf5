//! Finding what a caller means, on a fresh look.

mod keyboard;

use std::fmt::{self, Display};

use super::ScreenCall;
use super::snapshot::{Depth, Snapshot};
use crate::error::{Error, Result, bail};
use crate::screen::{Element, Found, Options, Point, Query, Rect, Want};
use crate::text::{quoted, shorten};

/// More matches than this are counted, not listed.
const LISTED: usize = 20;

#[derive(Clone)]
pub enum Target {
    /// A ref or an id.
    Ref(String),
    Text(String),
    /// One of the others, in the row, dialog or window that the text names.
    Within(Box<Target>, String),
}

/// A point as a caller gave it.
#[derive(Clone, Copy)]
pub struct Spot {
    pub x: f64,
    pub y: f64,
    /// The width of the picture that it was read from. Without one, it is in device pixels.
    pub image_width: Option<u32>,
}

pub enum Place {
    Element(Target),
    Point(Spot),
}

impl Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ref(written) => write!(formatter, "the ref {}", quoted(shorten(written, 100))),
            Self::Text(text) => write!(formatter, "the text {}", quoted(shorten(text, 100))),
            Self::Within(target, place) => write!(formatter, "{target} in {}", quoted(shorten(place, 100))),
        }
    }
}

impl Target {
    pub(super) fn query(&self) -> Result<Query<'_>> {
        match self {
            Self::Ref(written) => Query::ref_or_id(written),
            Self::Text(text) => Ok(Query::Text(text)),
            Self::Within(target, _) => target.query(),
        }
    }

    pub(super) fn written(&self) -> &str {
        match self {
            Self::Ref(written) | Self::Text(written) => written,
            Self::Within(target, _) => target.written(),
        }
    }

    pub(super) fn within(&self) -> Option<&str> {
        if let Self::Within(_, place) = self { Some(place) } else { None }
    }
}

impl Place {
    pub(super) fn depth(&self) -> Depth {
        if matches!(self, Self::Element(_)) { Depth::Tree } else { Depth::Glance }
    }

    pub(super) fn target(&self) -> Option<&Target> {
        if let Self::Element(target) = self { Some(target) } else { None }
    }
}

impl Snapshot {
    pub(super) fn search(&self, target: &Target, want: Want) -> Result<Found<'_>> {
        let (query, within) = (target.query()?, target.within());
        let found = self.screen.find_in(query, want, within);
        // A stock dump may show no label on a field, though its id says the same.
        if let (Found::None | Found::Partly(_), Query::Text(text), Want::Field) = (&found, query, want)
            && let by_id @ Found::One(_) = self.screen.find_in(Query::Id(text), want, within)
        {
            return Ok(by_id);
        }
        Ok(found)
    }

    pub fn size(&self) -> Result<(u32, u32)> {
        self.screen
            .size()
            .ok_or_else(|| Error::new("Android did not tell the screen's size. Run `android-mcpd doctor`."))
    }

    /// The pixel that a spot stands for. One on the far edge, as a swipe's end often is, counts as the last.
    pub fn locate(&self, spot: Spot) -> Result<Point> {
        let (width, height) = self.size()?;
        let scale = spot.image_width.map_or(1.0, |image| f64::from(width) / f64::from(image));
        let pixel = |value: f64, side: u32| {
            let pixel = (value * scale).round();
            (0.0..=f64::from(side) + scale / 2.0).contains(&pixel).then(|| (pixel as i32).min(side as i32 - 1))
        };
        let (Some(x), Some(y)) = (pixel(spot.x, width), pixel(spot.y, height)) else {
            let picture = spot.image_width.map(|image| format!(" of a picture {image} wide")).unwrap_or_default();
            bail!("The point {},{}{picture} is outside the {width}x{height} screen. Nothing was done.", spot.x, spot.y);
        };
        Ok(Point { x, y })
    }
}

impl ScreenCall {
    pub(super) fn find<'a>(&self, snapshot: &'a Snapshot, target: &Target, want: Want) -> Result<&'a Element> {
        let query = target.query()?;
        if let Some(error) = &snapshot.tree_error {
            return Err(error.clone().reworded(|cause| format!("Nothing was done. {cause}")));
        }
        let noun = match want {
            Want::Any => "element",
            Want::Field => "field",
            Want::List => "list",
            Want::Toggle => "switch",
        };
        let (cause, remedy, candidates) = match snapshot.search(target, want)? {
            Found::One(element) => return Ok(element),
            Found::None => {
                let cause = match query {
                    Query::Ref(reference) if target.within().is_none() => format!("{reference} is gone or has changed"),
                    _ => format!("No {noun} on the screen has {target}"),
                };
                return Err(self.refusal(snapshot, format_args!("{cause}, so nothing was done.")));
            }
            Found::Several(all) => {
                (format!("{} elements have {target}", all.len()), "Pass the ref of one, or name its row with in", all)
            }
            Found::Partly(all) => (
                format!("No {noun} has just {target}, and more words may change the meaning"),
                "Pass a ref or a whole label, or x,y for a link inside a text",
                all,
            ),
            Found::Outside(all) => {
                let remedy = "For the keyboard or the bars, pass in=keyboard or in=system; BACK closes a keyboard";
                (format!("No {noun} of the app has {target}"), remedy, all)
            }
        };
        if !self.access.sees_outline {
            bail!("{cause}, so nothing was done. {remedy}.");
        }
        let listed = snapshot.screen.lines(&candidates[..candidates.len().min(LISTED)]);
        bail!("{cause}, so nothing was done. {remedy}:\n{listed}")
    }

    /// An error that shows the present screen, which saves the caller a look.
    pub(super) fn refusal(&self, snapshot: &Snapshot, cause: impl Display) -> Error {
        if !self.access.sees_outline || !snapshot.has_tree {
            return Error::new(cause.to_string());
        }
        self.note_shown(Some(snapshot));
        Error::new(format!("{cause} The screen now:\n{}", snapshot.outline(Options::default())))
    }

    /// How an element is named in a reply.
    pub(super) fn name_of(&self, snapshot: &Snapshot, element: &Element) -> String {
        if self.access.sees_outline { snapshot.screen.line(element) } else { "the element".into() }
    }

    /// Where a finger goes for an element that can take it.
    pub(super) fn aim(&self, snapshot: &Snapshot, element: &Element) -> Result<Point> {
        self.check_enabled(snapshot, element)?;
        snapshot.screen.aim(element).map_err(|error| self.discreet(error))
    }

    fn check_enabled(&self, snapshot: &Snapshot, element: &Element) -> Result<()> {
        if !element.enabled {
            bail!("{} is disabled, so nothing was done. Do what enables it first.", self.name_of(snapshot, element));
        }
        Ok(())
    }

    /// Names an element that is touched at `point`. A switch's state is told as past, since the touch may change it.
    fn name_at(&self, snapshot: &Snapshot, element: &Element, point: Point) -> String {
        if !self.access.sees_outline {
            return self.name_of(snapshot, element);
        }
        let mut name = self.name_of(snapshot, &Element { checked: None, bounds: Rect::default(), ..element.clone() });
        if element.twin || element.label().is_empty() || point != element.bounds.centre() {
            name += &format!(" at {point}");
        }
        name + element.checked.map_or("", |was_on| if was_on { ", which was on" } else { ", which was off" })
    }

    /// The screen's own errors quote the element.
    pub(super) fn discreet(&self, error: Error) -> Error {
        if self.access.sees_outline { error } else { Error::new("The element is out of reach, so nothing was done.") }
    }

    /// The point of a place, and its name in a reply.
    pub(super) fn resolve(&self, snapshot: &Snapshot, place: &Place) -> Result<(Point, String)> {
        match place {
            Place::Element(target) => {
                let element = self.find(snapshot, target, Want::Any)?;
                self.check_enabled(snapshot, element)?;
                let point = match target.query()? {
                    Query::Text(text) => snapshot.screen.aim_at(element, text),
                    _ => snapshot.screen.aim(element),
                };
                let point = point.map_err(|error| self.discreet(error))?;
                Ok((point, self.name_at(snapshot, element, point)))
            }
            Place::Point(spot) => {
                self.check_same_app(snapshot)?;
                snapshot.locate(*spot).map(|point| (point, point.to_string()))
            }
        }
    }
}
