//! Finding what a caller means, on a fresh look.

use std::fmt::{self, Display};

use super::ScreenCall;
use super::snapshot::{Depth, Snapshot};
use crate::error::{Error, Result, bail};
use crate::screen::{Element, Found, Options, Point, Query, Want};
use crate::text::{quoted, shorten};

/// More matches than this are counted, not listed.
const LISTED: usize = 20;

#[derive(Clone)]
pub enum Target {
    /// A ref or an id.
    Ref(String),
    Text(String),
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
        }
    }
}

impl Place {
    pub(super) fn depth(&self) -> Depth {
        if matches!(self, Self::Element(_)) { Depth::Tree } else { Depth::Glance }
    }
}

impl Snapshot {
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
        let query = match target {
            Target::Ref(written) => Query::ref_or_id(written)?,
            Target::Text(text) => Query::Text(text),
        };
        if let Some(error) = &snapshot.tree_error {
            return Err(error.clone().reworded(|cause| format!("Nothing was done. {cause}")));
        }
        let noun = match want {
            Want::Any => "element",
            Want::Field => "field",
            Want::List => "list",
        };
        let found = match (snapshot.screen.find(query, want), query) {
            // A stock dump may show no label on a field, though its id says the same.
            (Found::None, Query::Text(text)) if want == Want::Field => snapshot.screen.find(Query::Id(text), want),
            (found, _) => found,
        };
        match found {
            Found::One(element) => Ok(element),
            Found::None => {
                let cause = match query {
                    Query::Ref(reference) => format!("{reference} is gone or has changed"),
                    _ => format!("No {noun} on the screen has {target}"),
                };
                Err(self.refusal(snapshot, format_args!("{cause}, so nothing was done.")))
            }
            Found::Several(all) => {
                let count = format!("{} {noun}s have {target}, so nothing was done.", all.len());
                if !self.access.sees_outline {
                    bail!("{count} Give more of the text.");
                }
                bail!("{count} Pass the ref of one:\n{}", snapshot.screen.lines(&all[..all.len().min(LISTED)]))
            }
        }
    }

    /// An error that shows the present screen, which saves the caller a look.
    pub(super) fn refusal(&self, snapshot: &Snapshot, cause: impl Display) -> Error {
        match self.access.sees_outline && snapshot.has_tree {
            true => Error::new(format!("{cause} The screen now:\n{}", snapshot.outline(Options::default()))),
            false => Error::new(cause.to_string()),
        }
    }

    /// How an element is named in a reply.
    pub(super) fn name_of(&self, snapshot: &Snapshot, element: &Element) -> String {
        if self.access.sees_outline { snapshot.screen.line(element) } else { "the element".into() }
    }

    /// Where a finger goes for an element that can take it.
    pub(super) fn aim(&self, snapshot: &Snapshot, element: &Element) -> Result<Point> {
        if !element.enabled {
            bail!("{} is disabled, so nothing was done. Do what enables it first.", self.name_of(snapshot, element));
        }
        snapshot.screen.aim(element).map_err(|error| self.discreet(error))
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
                Ok((self.aim(snapshot, element)?, self.name_of(snapshot, element)))
            }
            Place::Point(spot) => snapshot.locate(*spot).map(|point| (point, point.to_string())),
        }
    }
}
