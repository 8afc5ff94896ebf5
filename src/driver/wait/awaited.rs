//! What can be waited for, and whether a screen shows it.

use crate::driver::Target;
use crate::driver::snapshot::Snapshot;
use crate::screen::{Element, Fit, Found, Phrase, Query, Want};
use crate::text::{quoted, shorten};

/// All that is given must hold.
pub struct Awaited {
    pub target: Option<Target>,
    pub checked: Option<bool>,
    pub enabled: Option<bool>,
    /// All that a field holds.
    pub value: Option<String>,
    /// The package of the app in front.
    pub app: Option<String>,
    /// Applies to the target and the app.
    pub gone: bool,
    pub unlocked: Option<bool>,
}

impl Awaited {
    pub fn has_state(&self) -> bool {
        self.checked.is_some() || self.enabled.is_some() || self.value.is_some()
    }

    /// A screen that cannot be read shows neither that something is there nor that it is gone.
    pub(super) fn holds(&self, snapshot: &Snapshot) -> bool {
        let is_hidden = snapshot.screen.front_window().is_none_or(|window| window.withheld);
        let shows = |target: &Target| {
            let shows = self.shows(snapshot, target);
            (shows || (snapshot.is_readable() && !is_hidden && snapshot.note().is_none())).then_some(shows)
        };
        let is_in_front = |app: &String| {
            let is_in_front = snapshot.status.foreground.as_ref()?.eq_ignore_ascii_case(app);
            (!is_in_front || snapshot.note().is_none()).then_some(is_in_front)
        };
        let is_unlocked = snapshot.status.locked.map(|_| snapshot.note().is_none());
        self.unlocked.is_none_or(|wanted| is_unlocked == Some(wanted))
            && self
                .target
                .iter()
                .map(shows)
                .chain(self.app.iter().map(is_in_front))
                .all(|seen| seen == Some(!self.gone))
    }

    pub(super) fn want(&self) -> Want {
        match (self.checked, &self.value) {
            (Some(_), _) => Want::Toggle,
            (None, Some(_)) => Want::Field,
            (None, None) => Want::Any,
        }
    }

    fn shows(&self, snapshot: &Snapshot, target: &Target) -> bool {
        let (screen, within) = (&snapshot.screen, target.within());
        if let (Ok(Query::Text(text)), false) = (target.query(), self.has_state()) {
            let phrase = Phrase::new(text);
            let is_toast =
                within.is_none() && snapshot.toasts_showing().any(|toast| phrase.fit(&toast.text) >= Fit::Words);
            return is_toast
                || if self.gone { !screen.lacks(text, within) } else { !screen.showing(text, within).is_empty() };
        }
        // A state belongs to one control, which is found as for a touch.
        match (self.checked, snapshot.search(target, self.want())) {
            (Some(checked), _) => snapshot.switch(target, checked).is_some_and(|switch| self.is_in_state(switch)),
            (None, Ok(Found::One(element))) if self.has_state() => self.is_in_state(element),
            (None, Ok(Found::One(element))) => !element.covered,
            (None, Ok(Found::Several(_))) => !self.has_state(),
            _ => false,
        }
    }

    fn is_in_state(&self, element: &Element) -> bool {
        self.checked.is_none_or(|checked| element.checked == Some(checked))
            && self.enabled.is_none_or(|enabled| element.enabled == enabled)
            && self
                .value
                .as_ref()
                .is_none_or(|value| element.value.as_ref().is_some_and(|held| held.trim() == value.trim()))
    }

    pub(super) fn subject(&self) -> String {
        let name = |name: &str| quoted(shorten(name, 100));
        let target = self.target.iter().flat_map(|target| [Some(target.written()), target.within()]).flatten();
        let names: Vec<String> = target.chain(self.app.as_deref()).map(name).collect();
        if names.is_empty() { "The phone".into() } else { names.join(" in ") }
    }

    /// What is said of the subject, by whether all held.
    pub(super) fn outcome(&self, holds: bool) -> String {
        let either = |wanted: Option<bool>, yes: &str, no: &str| wanted.map(|is| if is { yes } else { no }.to_owned());
        let is_about_phone = self.target.is_none() && self.app.is_none();
        let states = crate::text::listed([
            either(self.checked, "on", "off"),
            either(self.enabled, "enabled", "disabled"),
            self.value.as_ref().map(|value| format!("set to {}", quoted(shorten(value, 100)))),
            either(self.unlocked.filter(|_| is_about_phone), "unlocked", "locked or dark"),
        ]);
        match (states, self.gone, holds) {
            (Some(states), _, true) => format!("is {states}"),
            (Some(states), _, false) => format!("was not seen to be {states}"),
            (None, false, true) => "is on the screen".into(),
            (None, false, false) => "has not appeared".into(),
            (None, true, true) => "is gone".into(),
            (None, true, false) => "was not seen to go".into(),
        }
    }
}
