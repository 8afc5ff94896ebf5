//! Taps, presses, and setting a slider.

use super::inject::done;
use super::snapshot::Depth;
use super::{Action, Place, ScreenCall, Target};
use crate::android::bridge::{Gesture, LONG_PRESS};
use crate::error::{Result, bail};
use crate::screen::{Kind, Point, Want};

#[derive(Clone, Copy)]
pub enum Press {
    Tap,
    Double,
    Long,
}

impl ScreenCall {
    pub async fn tap(&self, place: Place, press: Press, observe: bool) -> Result<Action> {
        let prepared = self.prepare(place.depth(), observe).await?;
        prepared.before.check_unlocked()?;
        let (point @ Point { x, y }, name) = self.resolve(&prepared.before, &place)?;
        self.check_touch(&prepared.before, &[point])?;
        let (gesture, verb, past) = match press {
            Press::Tap => (Gesture::Tap((x, y)), "tap", "Tapped"),
            Press::Double => (Gesture::DoubleTap((x, y)), "double-tap", "Double-tapped"),
            Press::Long => (Gesture::LongPress((x, y), LONG_PRESS), "long-press", "Long-pressed"),
        };
        Ok(prepared.plan(format!("{verb} {name}"), async move |prepared| {
            prepared.call.driver.touch(gesture).await?;
            Ok(prepared.finish(format!("{past} {name}.")).await)
        }))
    }

    pub async fn slide(&self, target: Target, percent: f64, observe: bool) -> Result<Action> {
        let prepared = self.prepare(Depth::Tree, observe).await?;
        let snapshot = &prepared.before;
        snapshot.check_unlocked()?;
        let slider = self.find(snapshot, &target, Want::Any)?;
        let name = self.name_of(snapshot, slider);
        if slider.kind != Kind::Slider {
            bail!("{name} is not a slider, so nothing was done. Leave out percent to tap it.");
        }
        let centre = self.aim(snapshot, slider)?;
        let point = snapshot.screen.aim_along(slider, percent).map_err(|error| self.discreet(error))?;
        self.check_touch(snapshot, &[centre, point])?;
        let node = snapshot.screen.node(slider);
        let exact = node
            .level
            .filter(|_| node.settable)
            .map(|level| (node.handle.clone(), level.min + (level.max - level.min) * percent as f32 / 100.0));
        Ok(prepared.plan(format!("set {name} to {percent}%"), async move |prepared| {
            let driver = &prepared.call.driver;
            let is_set = match exact {
                Some((handle, value)) => done(driver.bridge.set_progress(&handle, value).await)?,
                None => false,
            };
            if is_set {
                return Ok(prepared.finish(format!("Set the slider to {percent}%.")).await);
            }
            driver.touch(Gesture::Tap((point.x, point.y))).await?;
            Ok(prepared.finish(format!("Tapped the slider at about {percent}%.")).await)
        }))
    }
}
