//! Typing: finding the field, getting the text into it, and reading it back.

mod enter;
mod field;

use enter::Entry;
use field::{Field, Verdict};

use super::look::{Depth, Look};
use super::stage::Stage;
use super::{Action, Report, Target, Visit};
use crate::android::bridge::Gesture;
use crate::android::input::keys;
use crate::error::{Error, Kind as ErrorKind, Result, bail};
use crate::screen::{Element, Kind, Point, Want, WindowKind};
use crate::text::quoted;

/// In characters.
const TEXT_LIMIT: usize = 20_000;

pub struct Typing {
    pub text: String,
    /// Otherwise it goes to the field in focus.
    pub field: Option<Target>,
    /// Otherwise it is added at the end.
    pub replace: bool,
    pub submit: bool,
}

impl Visit {
    pub async fn type_text(&self, mut typing: Typing, observe: bool) -> Result<Action> {
        typing.text = typing.text.replace("\r\n", "\n");
        typing.check()?;
        let stage = self.stage(Depth::Tree, observe).await?;
        let look = &stage.before;
        look.check_unlocked()?;
        let element = self.field_for(look, &typing)?;
        let tap = element.filter(|field| !takes_keys(look, field)).map(|field| self.aim(look, field)).transpose()?;
        match tap {
            Some(point) => self.check_touch(look, &[point])?,
            None => self.check_keys(look)?,
        }
        let field = element.map(|element| Field::of(look, element));
        Entry { visit: self, look, field: field.as_ref(), typing: &typing }.check().await?;

        let what = match &field {
            Some(field) if field.password => "a password".into(),
            _ => quoted(&typing.text),
        };
        let place = element.map_or("whatever has the focus".into(), |element| self.name_of(look, element));
        let how = if typing.replace { "in place of the text of" } else { "into" };
        let summary = format!("type {what} {how} {place}{}", if typing.submit { " and press Enter" } else { "" });
        Ok(stage.plan(summary, async move |stage| typing.run(&stage, field, tap).await))
    }

    /// `None` where the app shows no field, and the text must go unseen to whatever has the focus.
    fn field_for<'a>(&self, look: &'a Look, typing: &Typing) -> Result<Option<&'a Element>> {
        let Some(target) = &typing.field else {
            let screen = &look.screen;
            let has_keyboard = screen.windows().iter().any(|window| window.kind == WindowKind::Keyboard);
            let has_fields = screen.controls().any(|control| control.kind == Kind::Field);
            let draws_its_own = !has_fields && screen.tree().nodes().iter().any(|node| node.focused && !node.clickable);
            let field = screen.focused_field().filter(|field| takes_keys(look, field));
            if field.is_none() && look.is_readable() && !has_keyboard && !draws_its_own {
                return Err(self.refusal(look, "No field has the focus, so nothing was typed. Pass a field's ref."));
            }
            return Ok(field);
        };
        let element = self.find(look, target, Want::Field)?;
        if element.kind != Kind::Field {
            let name = self.name_of(look, element);
            bail!("{name} is not a field, so nothing was typed. If it opens one, tap it first.");
        }
        Ok(Some(element))
    }
}

/// Each window keeps a focus of its own, but keys go only to the window in use.
fn takes_keys(look: &Look, field: &Element) -> bool {
    let windows = look.screen.windows();
    field.focused && (windows[field.window].active || !windows.iter().any(|window| window.active))
}

impl Typing {
    fn check(&self) -> Result<()> {
        if self.text.is_empty() && !self.replace && !self.submit {
            bail!("text_to_send is empty. To empty a field, pass replace=true with it.");
        }
        if self.text.chars().count() > TEXT_LIMIT {
            bail!("text_to_send is longer than {TEXT_LIMIT} characters, so nothing was typed. Send it in parts.");
        }
        if let Some(control) = self.text.chars().find(|it| it.is_control() && !matches!(it, '\n' | '\t')) {
            let control = quoted(&control.to_string());
            bail!("text_to_send holds the control character {control}, so nothing was typed. Take it out.");
        }
        Ok(())
    }

    async fn run(&self, stage: &Stage, mut field: Option<Field>, tap: Option<Point>) -> Result<Report> {
        let visit = &stage.visit;
        let mut focused = None;
        if let (Some(Point { x, y }), Some(wanted)) = (tap, &field) {
            visit.driver.touch(Gesture::Tap((x, y))).await?;
            let look = &*focused.insert(visit.settled(&stage.before).await);
            field = wanted.again(look).filter(|field| takes_keys(look, field)).map(|element| Field::of(look, element));
            if field.is_none() {
                let said = "Tapped the field, but it was not seen to take the focus, so nothing was typed.";
                return Ok(stage.report(look, said.into()).await.failing());
            }
        }
        let look = focused.as_ref().unwrap_or(&stage.before);
        let entry = Entry { visit, look, field: field.as_ref(), typing: self };
        let entered = entry.enter().await.map_err(|error| match error.kind() {
            ErrorKind::Failed if tap.is_some() => Error::new(format!("Tapped the field. {error}")),
            _ => error,
        })?;

        let after = &entered.after;
        let verdict = field.map_or(Verdict::Unseen, |field| field.verdict(after, self));
        let mut said = self.tell(&verdict, visit.rights.sees_outline);
        if entered.pasted {
            said += " The clipboard was used, and now holds the text.";
        }
        if !self.submit {
            let report = stage.report(after, said).await;
            return Ok(if matches!(verdict, Verdict::Differs(_)) { report.failing() } else { report });
        }
        let pressed = match verdict {
            Verdict::Differs(_) | Verdict::Gone => Err(Error::new("Look, then send ENTER if it is right.")),
            _ => self.press_enter(visit, after).await,
        };
        Ok(match pressed {
            Ok(()) => stage.finish_from(after, said + " Pressed Enter.").await,
            Err(error) if error.kind() == ErrorKind::Failed => {
                stage.report(after, format!("{said} Enter was not pressed. {error}")).await.failing()
            }
            Err(error) => return Err(Error::of(error.kind(), format!("{said} As for Enter: {error}"))),
        })
    }

    async fn press_enter(&self, visit: &Visit, look: &Look) -> Result<()> {
        visit.check_keys(look)?;
        if let Some(reason) = visit.reason_to_stop() {
            bail!("Stopped: {reason}.");
        }
        visit.driver.press(keys::ENTER).await
    }

    fn tell(&self, verdict: &Verdict, sees_outline: bool) -> String {
        let count = self.text.chars().count();
        let typed = format!("Typed {count} character{}", if count == 1 { "" } else { "s" });
        match verdict {
            Verdict::Exact | Verdict::RightLength if count == 0 && self.replace => "Emptied the field.".into(),
            Verdict::Unseen if count == 0 && self.replace => {
                "Deleted the field's text. What it shows now may be its hint.".into()
            }
            Verdict::Exact | Verdict::RightLength | Verdict::Unseen if count == 0 => "Typed nothing.".into(),
            Verdict::Exact => format!("{typed}, and read them back."),
            Verdict::RightLength => format!("{typed}; a password cannot be read back, but its length is right."),
            Verdict::Unseen => format!("{typed}, handed to Android with no receipt: the field cannot be read back."),
            Verdict::Gone => format!("{typed}, but the field could not be found again to read it back."),
            Verdict::Differs(found) if sees_outline => format!("{typed}, but the field {found}."),
            Verdict::Differs(_) => format!("{typed}, but the field holds something else."),
        }
    }
}
