//! Taps, presses, and setting a switch or a slider.

mod link;
mod named_action;

use super::action::Prepared;
use super::inject::done;
use super::snapshot::{Depth, Snapshot};
use super::{Action, Place, ScreenCall, Target};
use crate::android::bridge::{Gesture, LONG_PRESS};
use crate::error::{Error, Result, bail};
use crate::screen::{Element, Found, Kind, Point, Query, Want};

#[derive(Clone, Copy)]
pub enum Press {
    Tap,
    Double,
    Long,
}

impl Press {
    fn words(self) -> (&'static str, &'static str) {
        [("tap", "Tapped"), ("double-tap", "Double-tapped"), ("long-press", "Long-pressed")][self as usize]
    }
}

fn state(checked: bool) -> &'static str {
    if checked { "on" } else { "off" }
}

impl Snapshot {
    /// The one switch that the target names, also by the ref that it had before it became `checked`.
    pub(super) fn switch(&self, target: &Target, checked: bool) -> Option<&Element> {
        match (self.search(target, Want::Toggle).ok()?, target.query().ok()?) {
            (Found::One(switch), _) => Some(switch),
            (Found::None, Query::Ref(reference)) => self.screen.switched(reference, checked),
            _ => None,
        }
    }
}

impl ScreenCall {
    pub async fn tap(&self, place: Place, press: Press, observe: bool) -> Result<Action> {
        let prepared = self.prepare(place.depth(), observe).await?;
        prepared.before.check_unlocked()?;
        if let Some((point, name)) = self.resolve_link(&prepared.before, &place).await? {
            return self.plan_press(prepared, point, name, press);
        }
        let (call, verb) = (self.clone(), press.words().0);
        let hidden = prepared.hidden_by_keyboard(place.target(), Want::Any).map(|target| format!("{verb} {target}"));
        prepared.uncovering(hidden, async move |prepared| call.plan_tap(prepared, &place, press)).await
    }

    /// Taps a switch only if it is not as wanted, so that a repeat changes nothing.
    pub async fn set_checked(&self, target: Target, checked: bool, observe: bool) -> Result<Action> {
        let (call, prepared) = (self.clone(), self.prepare(Depth::Tree, observe).await?);
        let hidden = prepared.hidden_by_keyboard(Some(&target), Want::Toggle);
        let hidden = hidden.map(|target| format!("turn {} {target}", state(checked)));
        prepared.uncovering(hidden, async move |prepared| call.plan_switch(prepared, target, checked)).await
    }

    pub async fn slide(&self, target: Target, percent: f64, observe: bool) -> Result<Action> {
        let (call, prepared) = (self.clone(), self.prepare(Depth::Tree, observe).await?);
        let hidden = prepared.hidden_by_keyboard(Some(&target), Want::Any);
        let hidden = hidden.map(|target| format!("set {target} to {percent}%"));
        prepared.uncovering(hidden, async move |prepared| call.plan_slide(prepared, &target, percent)).await
    }

    fn plan_tap(&self, prepared: Prepared, place: &Place, press: Press) -> Result<Action> {
        prepared.before.check_unlocked()?;
        let (point, name) = self.resolve(&prepared.before, place)?;
        self.plan_press(prepared, point, name, press)
    }

    fn plan_press(&self, prepared: Prepared, point: Point, name: String, press: Press) -> Result<Action> {
        let Point { x, y } = point;
        self.check_touch(&prepared.before, &[point])?;
        let gesture = match press {
            Press::Tap => Gesture::Tap((x, y)),
            Press::Double => Gesture::DoubleTap((x, y)),
            Press::Long => Gesture::LongPress((x, y), LONG_PRESS),
        };
        let (verb, past) = press.words();
        Ok(prepared.plan(format!("{verb} {name}"), async move |prepared| {
            prepared.call.driver.touch(gesture).await?;
            Ok(prepared.finish(format!("{past} {name}.")).await)
        }))
    }

    fn plan_switch(&self, prepared: Prepared, target: Target, checked: bool) -> Result<Action> {
        let (snapshot, wanted) = (&prepared.before, state(checked));
        snapshot.check_unlocked()?;
        let switch = match snapshot.switch(&target, checked) {
            Some(switch) => switch,
            None => self.find(snapshot, &target, Want::Toggle)?,
        };
        let name = self.name_of(snapshot, &Element { checked: None, ..switch.clone() });
        match switch.checked {
            None => bail!("{name} is not a switch, so nothing was done. Leave out checked to tap it."),
            Some(is_on) if is_on == checked => {
                return Ok(prepared.plan(format!("leave {name} {wanted}"), async move |prepared| {
                    let said = format!("{name} is {wanted} already, so nothing was tapped.");
                    Ok(prepared.report(&prepared.before, said).await)
                }));
            }
            Some(true) if switch.kind == Kind::Radio => {
                bail!("{name} goes off only when another is chosen, so nothing was done. Choose another.")
            }
            Some(_) => {}
        }
        let point = self.aim(snapshot, switch)?;
        self.check_touch(snapshot, &[point])?;
        let (id, bounds) = (switch.id.clone(), switch.bounds);
        Ok(prepared.plan(format!("turn {wanted} {name}"), async move |prepared| {
            let call = &prepared.call;
            call.driver.touch(Gesture::Tap((point.x, point.y))).await?;
            let Some(after) = call.in_time(call.settled(&prepared.before)).await else {
                return Err(Error::outcome_unknown(format_args!("Tapped {name}, with no time left to read it")));
            };
            // Its row may read otherwise now, as "Off" becomes "Connected".
            let in_place = || after.screen.controls().find(|now| now.bounds == bounds && now.id == id && !now.covered);
            Ok(match after.switch(&target, checked).or_else(in_place).and_then(|now| now.checked) {
                Some(is_on) if is_on == checked => prepared.report(&after, format!("Turned {wanted} {name}.")).await,
                _ => {
                    let said =
                        format!("Tapped {name}, but it was not seen to go {wanted}. The app may ask or be slow.");
                    prepared.report(&after, said).await.failing()
                }
            })
        }))
    }

    fn plan_slide(&self, prepared: Prepared, target: &Target, percent: f64) -> Result<Action> {
        let snapshot = &prepared.before;
        snapshot.check_unlocked()?;
        let slider = self.find(snapshot, target, Want::Any)?;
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
