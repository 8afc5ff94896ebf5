//! Taps, presses, and setting a slider.

use super::hands::done;
use super::look::Depth;
use super::{Action, Place, Target, Visit};
use crate::android::bridge::{Gesture, LONG_PRESS};
use crate::error::{Result, bail};
use crate::screen::{Kind, Point, Want};

#[derive(Clone, Copy)]
pub enum Press {
    Tap,
    Double,
    Long,
}

impl Visit {
    pub async fn tap(&self, place: Place, press: Press, observe: bool) -> Result<Action> {
        let stage = self.stage(place.depth(), observe).await?;
        stage.before.check_unlocked()?;
        let (point @ Point { x, y }, name) = self.resolve(&stage.before, &place)?;
        self.check_touch(&stage.before, &[point])?;
        let (gesture, verb, past) = match press {
            Press::Tap => (Gesture::Tap((x, y)), "tap", "Tapped"),
            Press::Double => (Gesture::DoubleTap((x, y)), "double-tap", "Double-tapped"),
            Press::Long => (Gesture::LongPress((x, y), LONG_PRESS), "long-press", "Long-pressed"),
        };
        Ok(stage.plan(format!("{verb} {name}"), async move |stage| {
            stage.visit.driver.touch(gesture).await?;
            Ok(stage.finish(format!("{past} {name}.")).await)
        }))
    }

    pub async fn slide(&self, target: Target, percent: f64, observe: bool) -> Result<Action> {
        let stage = self.stage(Depth::Tree, observe).await?;
        let look = &stage.before;
        look.check_unlocked()?;
        let slider = self.find(look, &target, Want::Any)?;
        let name = self.name_of(look, slider);
        if slider.kind != Kind::Slider {
            bail!("{name} is not a slider, so nothing was done. Leave out percent to tap it.");
        }
        let centre = self.aim(look, slider)?;
        let point = look.screen.aim_along(slider, percent).map_err(|error| self.discreet(error))?;
        self.check_touch(look, &[centre, point])?;
        let node = look.screen.node(slider);
        let exact = node
            .level
            .filter(|_| node.settable)
            .map(|level| (node.handle.clone(), level.min + (level.max - level.min) * percent as f32 / 100.0));
        Ok(stage.plan(format!("set {name} to {percent}%"), async move |stage| {
            let driver = &stage.visit.driver;
            let is_set = match exact {
                Some((handle, value)) => done(driver.bridge.set_progress(&handle, value).await)?,
                None => false,
            };
            if is_set {
                return Ok(stage.finish(format!("Set the slider to {percent}%.")).await);
            }
            driver.touch(Gesture::Tap((point.x, point.y))).await?;
            Ok(stage.finish(format!("Tapped the slider at about {percent}%.")).await)
        }))
    }
}
