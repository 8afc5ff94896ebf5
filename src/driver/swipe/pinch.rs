//! Zooming with two fingers.

use std::time::Duration;

use crate::android::bridge::{Pinch, Zoom};
use crate::driver::snapshot::{Depth, Snapshot};
use crate::driver::{Action, Place, ScreenCall};
use crate::error::{Error, Result, bail};
use crate::screen::{Point, Rect, Want};

/// How far apart the fingers are, in percent of the area's diagonal. Android sees no scaling in a narrow span
/// (`ScaleGestureDetector`'s minimum), and takes a finger near an edge for a gesture of its own.
const NEAR: i64 = 35;
const FAR: i64 = 80;
/// Of the screen's shorter side. In a smaller area the fingers have no room to move.
const LEAST_PART: u32 = 5;
const TIME: Duration = Duration::from_millis(300);

impl ScreenCall {
    /// With no place, it zooms the largest thing on the screen.
    pub async fn pinch(&self, place: Option<Place>, zoom: Zoom, observe: bool) -> Result<Action> {
        let prepared = self.prepare(Depth::Glance, observe).await?;
        let snapshot = &prepared.before;
        snapshot.check_unlocked()?;
        if snapshot.mark.is_none() {
            bail!("Only the bridge has two fingers, so nothing was done. Many apps zoom on a double_tap.");
        }
        let (area, name) = self.area_to_pinch(snapshot, place.as_ref())?;
        let (width, height) = snapshot.size()?;
        if area.width().max(area.height()).unsigned_abs() < width.min(height) / LEAST_PART {
            bail!("There is no room for two fingers at {name}, so nothing was done. Name a larger place, or none.");
        }
        let ([from, to], way) = match zoom {
            Zoom::In => ([NEAR, FAR], "in"),
            Zoom::Out => ([FAR, NEAR], "out"),
        };
        let fingers = [-1, 1].map(|side| [along(area, side * from), along(area, side * to)]);
        self.check_touch(snapshot, fingers.as_flattened())?;
        let pinch = Pinch { fingers: fingers.map(|[from, to]| ((from.x, from.y), (to.x, to.y))), time: TIME };
        Ok(prepared.plan(format!("zoom {way} at {name}"), async move |prepared| {
            prepared.call.driver.bridge.pinch(pinch).await?;
            Ok(prepared.finish(format!("Pinched to zoom {way} at {name}.")).await)
        }))
    }

    fn area_to_pinch(&self, snapshot: &Snapshot, place: Option<&Place>) -> Result<(Rect, String)> {
        let (screen, (width, height)) = (&snapshot.screen, snapshot.size()?);
        let display = Rect::new(0, 0, width as i32, height as i32);
        let area = match place {
            Some(Place::Element(target)) => {
                let element = self.find(snapshot, target, Want::Any)?;
                let name = self.name_of(snapshot, element);
                let covered = || Error::new(format!("{name} is under something else, so nothing was done."));
                return Ok((screen.open_area(element).ok_or_else(covered)?.intersection(display), name));
            }
            Some(Place::Point(spot)) => {
                let Point { x, y } = snapshot.locate(*spot)?;
                let (across, down) = (x.min(display.right - x), y.min(display.bottom - y));
                Rect::new(x - across, y - down, x + across, y + down)
            }
            None => {
                let window = screen.front_window().map_or(display, |window| window.bounds);
                let largest = screen.controls().filter(|control| !control.covered).max_by_key(|it| it.bounds.area());
                let open = largest.and_then(|control| screen.open_area(control));
                open.filter(|open| open.area() > window.area() / 4).unwrap_or(window).intersection(display)
            }
        };
        Ok((area, area.centre().to_string()))
    }
}

/// The point on the area's diagonal that lies `percent` of the way from its centre to a corner.
fn along(area: Rect, percent: i64) -> Point {
    let (Point { x, y }, part) = (area.centre(), |side: i32| (i64::from(side) * percent / 200) as i32);
    Point { x: x + part(area.width()), y: y + part(area.height()) }
}
