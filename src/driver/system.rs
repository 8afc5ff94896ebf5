//! The keys and system actions that a caller can ask for. None pastes, calls or switches the phone off.

use super::action::Prepared;
use super::snapshot::Depth;
use super::{Action, Report, ScreenCall};
use crate::android::input::{self, keys};
use crate::error::Result;

pub struct SystemAction {
    pub name: &'static str,
    /// What else it is called: Android's name for the key, and what models tend to write.
    pub aliases: &'static [&'static str],
    effect: Effect,
}

#[derive(Clone, Copy)]
enum Effect {
    /// A key for the window in focus.
    AppKey(u16),
    /// A key that types nothing, so even a protected app may be in front.
    SystemKey(u16),
    Shade {
        to_settings: bool,
    },
    Wake,
    EndBackground,
}

const fn action(name: &'static str, effect: Effect, aliases: &'static [&'static str]) -> SystemAction {
    SystemAction { name, aliases, effect }
}

pub static SYSTEM_ACTIONS: [SystemAction; 28] = {
    use Effect::{AppKey, EndBackground, Shade, SystemKey, Wake};
    [
        action("BACK", SystemKey(keys::BACK), &[]),
        action("HOME", SystemKey(3), &[]),
        action("RECENT_APPS", SystemKey(187), &["APP_SWITCH", "RECENTS", "OVERVIEW"]),
        action("NOTIFICATIONS", Shade { to_settings: false }, &["NOTIFICATION", "SHADE"]),
        action("QUICK_SETTINGS", Shade { to_settings: true }, &[]),
        action("WAKE", Wake, &["WAKEUP"]),
        action("ENTER", AppKey(keys::ENTER), &["RETURN"]),
        action("TAB", AppKey(61), &[]),
        action("ESCAPE", AppKey(111), &["ESC"]),
        action("BACKSPACE", AppKey(keys::DEL), &["DEL", "DELETE"]),
        action("FORWARD_DEL", AppKey(keys::FORWARD_DEL), &["FORWARD_DELETE"]),
        action("UP", AppKey(19), &["DPAD_UP"]),
        action("DOWN", AppKey(20), &["DPAD_DOWN"]),
        action("LEFT", AppKey(21), &["DPAD_LEFT"]),
        action("RIGHT", AppKey(22), &["DPAD_RIGHT"]),
        action("CENTER", AppKey(23), &["DPAD_CENTER"]),
        action("PAGE_UP", AppKey(92), &[]),
        action("PAGE_DOWN", AppKey(93), &[]),
        action("MOVE_HOME", AppKey(122), &[]),
        action("MOVE_END", AppKey(keys::MOVE_END), &[]),
        action("MENU", AppKey(82), &[]),
        action("PLAY_PAUSE", SystemKey(85), &["MEDIA_PLAY_PAUSE"]),
        action("NEXT_TRACK", SystemKey(87), &["MEDIA_NEXT"]),
        action("PREVIOUS_TRACK", SystemKey(88), &["MEDIA_PREVIOUS"]),
        action("VOLUME_UP", SystemKey(24), &[]),
        action("VOLUME_DOWN", SystemKey(25), &[]),
        action("VOLUME_MUTE", SystemKey(164), &["MUTE"]),
        action("END_BACKGROUND", EndBackground, &["CLOSE_BACKGROUND", "CLOSE_DISPLAY"]),
    ]
};

impl ScreenCall {
    pub async fn system(&self, action: &'static SystemAction, observe: bool) -> Result<Action> {
        match action.effect {
            Effect::EndBackground => return self.end_background().await,
            Effect::AppKey(_) | Effect::SystemKey(keys::BACK) => {}
            // Android acts on these itself, whichever display they are sent to.
            Effect::SystemKey(_) | Effect::Shade { .. } | Effect::Wake => self.check_in_front(action.name)?,
        }
        let mut prepared = self.prepare(Depth::Glance, observe).await?;
        prepared.expects_app = !matches!(action.name, "HOME" | "RECENT_APPS" | "WAKE");
        match action.effect {
            Effect::AppKey(_) => self.check_keys(&prepared.before).and(self.check_same_app(&prepared.before))?,
            Effect::SystemKey(_) | Effect::Shade { .. } => prepared.before.check_unlocked()?,
            Effect::Wake | Effect::EndBackground => {}
        }
        Ok(prepared.plan(format!("send {}", action.name), async move |prepared| {
            let driver = &prepared.call.driver;
            if !observe && !matches!(action.effect, Effect::AppKey(_)) {
                prepared.call.note_shown(None);
            }
            match action.effect {
                Effect::AppKey(code) | Effect::SystemKey(code) => driver.press(code).await?,
                Effect::Shade { to_settings } => input::open_shade(&driver.exec, to_settings).await?,
                Effect::Wake => return wake(&prepared).await,
                Effect::EndBackground => unreachable!("it has a plan of its own"),
            }
            Ok(prepared.finish(format!("Sent {}.", action.name)).await)
        }))
    }
}

async fn wake(prepared: &Prepared) -> Result<Report> {
    let driver = &prepared.call.driver;
    driver.press(keys::WAKEUP).await?;
    let mut said = "Sent WAKE.".to_owned();
    // The lock can come up as the screen comes on.
    if (prepared.before.is_locked() || prepared.before.is_off())
        && let Err(error) = input::dismiss_lock(&driver.exec).await
    {
        said += &format!(" The lock screen may remain: {error}");
    }
    Ok(prepared.finish(said).await)
}
