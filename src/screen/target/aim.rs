//! Chooses where a finger goes.

use crate::error::{Result, bail};
use crate::screen::layout::mask::Mask;
use crate::screen::{Element, Kind, Point, Rect, Screen};

/// How far from anything else, in pixels, the centre of a target must be to be used.
const CLEARANCE: i32 = 12;

impl Screen {
    /// A point of the element that nothing covers and none of its children would take.
    pub fn aim(&self, element: &Element) -> Result<Point> {
        let target = &self.facts[element.node];
        let inside = self.tree.subtree(element.node);
        let mut above = self.windows_above(element);
        let mut doubtful = Vec::new();
        for node in self.tree.windows[element.window].nodes.clone() {
            let other = &self.facts[node];
            let is_around = self.tree.subtree(node).contains(&element.node);
            if is_around || !other.control || !other.bounds.overlaps(target.bounds) {
                continue;
            }
            if other.takes_taps && other.rank < target.rank {
                above.push(other.bounds);
            } else if inside.contains(&node) || !other.bounds.encloses(target.bounds) {
                doubtful.push(other.bounds);
            }
        }
        // The order of drawing is often a guess, so keep off every neighbour where there is room to.
        doubtful.extend(&above);
        let clear = free_point(target.bounds, &doubtful);
        // A ListView takes the tap itself, and then opens the row under it.
        if clear.is_none() && element.kind.is_list() && target.holds_rows {
            bail!("{} has no spot of its own. Tap a control inside it.", self.line(element));
        }
        let mut point = clear.or_else(|| free_point(target.bounds, &above));
        if target.filled && element.kind == Kind::Field {
            point = point.or_else(|| free_point(target.bounds, &self.windows_above(element)));
        }
        match point {
            Some(point) => Ok(point),
            None if target.bounds.is_empty() => bail!("{} has no place on the screen to tap.", self.line(element)),
            None if target.filled => bail!("{} has no spot of its own. Tap a control inside it.", self.line(element)),
            None => bail!(
                "{} is under something else, so nothing was tapped. Close what covers it (BACK hides a keyboard or \
                 a dialog), or scroll it clear.",
                self.line(element)
            ),
        }
    }

    /// The point that sets a slider to `percent`, from 0 to 100, counted from its left or its bottom.
    pub fn aim_along(&self, slider: &Element, percent: f64) -> Result<Point> {
        let track = self.tree.nodes[slider.node].bounds;
        let along = |length: i32, thickness: i32| {
            // The track stops short of each end by about the radius of the thumb.
            let inset = (thickness / 2).min(length / 20);
            match percent {
                ..=0.0 => 0,
                100.0.. => length - 1,
                _ => inset + (f64::from(length - 2 * inset) * percent / 100.0) as i32,
            }
        };
        let (width, height) = (track.width(), track.height());
        let point = match width >= height {
            true => Point { x: track.left.saturating_add(along(width, height)), y: slider.bounds.centre().y },
            false => Point { x: slider.bounds.centre().x, y: track.bottom.saturating_sub(1 + along(height, width)) },
        };
        let rank = self.facts[slider.node].rank;
        let is_taken = self.windows_above(slider).iter().any(|window| window.contains(point))
            || self.facts.iter().any(|other| other.takes_taps && other.rank < rank && other.bounds.contains(point));
        if is_taken || !slider.bounds.contains(point) {
            bail!("That part of {} is out of reach. Close what covers it, or scroll it clear.", self.line(slider));
        }
        Ok(point)
    }

    /// The control that a tap at this point would go to.
    pub fn control_at(&self, point: Point) -> Option<&Element> {
        let window = self.front_to_back.iter().find(|&&window| self.tree.windows[window].bounds.contains(point))?;
        let under = self.controls().filter(|control| control.window == *window && control.bounds.contains(point));
        under.filter(|control| !control.kind.is_list()).min_by_key(|control| self.facts[control.node].rank)
    }

    /// The roomiest part of the element that no other window lies on: where a swipe can run.
    pub fn open_area(&self, element: &Element) -> Option<Rect> {
        free_area(element.bounds, &self.windows_above(element))
    }

    fn windows_above(&self, element: &Element) -> Vec<Rect> {
        let above = self.front_to_back.iter().take_while(|&&window| window != element.window);
        above.map(|&window| self.tree.windows[window].bounds).collect()
    }
}

fn free_point(target: Rect, obstacles: &[Rect]) -> Option<Point> {
    let Point { x, y } = target.centre();
    if target.is_empty() {
        return None;
    }
    let fingertip = Rect::new(x - CLEARANCE, y - CLEARANCE, x + CLEARANCE, y + CLEARANCE).intersection(target);
    if obstacles.iter().any(|obstacle| obstacle.overlaps(fingertip)) {
        free_area(target, obstacles).map(Rect::centre)
    } else {
        Some(target.centre())
    }
}

fn free_area(target: Rect, obstacles: &[Rect]) -> Option<Rect> {
    let within = || obstacles.iter().map(|obstacle| obstacle.intersection(target)).filter(|part| !part.is_empty());
    let mut mask = Mask::new(within().chain([target]));
    within().for_each(|part| mask.paint(part));
    mask.roomiest()
}
