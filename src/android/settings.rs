//! `settings` and `cmd uimode`: the few settings that testing an app calls for.

use super::refusal;
use crate::error::{Error, Result, bail};
use crate::exec::{Command, Exec, android_user};

/// Mains, USB and wireless power.
const ANY_CHARGER: u8 = 7;

#[derive(Clone, Copy)]
pub enum Setting {
    /// Quarter turns from the display's natural position, or by the sensor.
    Rotation(Option<u8>),
    /// On, off, or by the time of day.
    DarkMode(Option<bool>),
    FontScale(f32),
    AnimationScale(f32),
    /// While charging.
    StayAwake(bool),
}

/// Applies it and reads it back. Gives what it was before, in the words that would set it so again.
pub async fn apply(exec: &Exec, setting: Setting) -> Result<String> {
    let put = async |table, key, value: String| put(exec, table, key, &value).await;
    let scale = |old: Option<String>| old.unwrap_or_else(|| "1".into());
    Ok(match setting {
        Setting::Rotation(turns) => {
            let old_turns = match turns {
                Some(turns) => {
                    // Locking the rotation first would turn the display to the old value for a moment.
                    put("system", "user_rotation", turns.to_string()).await?
                }
                None => get(exec, "system", "user_rotation").await?,
            };
            let was_auto = put("system", "accelerometer_rotation", u8::from(turns.is_none()).to_string()).await?;
            let degrees = old_turns.and_then(|turns| turns.parse::<u8>().ok()).map_or(0, |turns| u32::from(turns) * 90);
            if was_auto.as_deref() == Some("1") { "auto".into() } else { degrees.to_string() }
        }
        Setting::DarkMode(mode) => dark_mode(exec, mode).await?,
        Setting::FontScale(factor) => scale(put("system", "font_scale", factor.to_string()).await?),
        Setting::AnimationScale(factor) => {
            let old = put("global", "window_animation_scale", factor.to_string()).await?;
            put("global", "transition_animation_scale", factor.to_string()).await?;
            put("global", "animator_duration_scale", factor.to_string()).await?;
            scale(old)
        }
        Setting::StayAwake(on) => {
            let old = put("global", "stay_on_while_plugged_in", (u8::from(on) * ANY_CHARGER).to_string()).await?;
            if old.is_some_and(|chargers| chargers != "0") { "on" } else { "off" }.into()
        }
    })
}

fn settings(verb: &str, table: &str, key: &str) -> Command {
    Command::system("settings").arg("--user").arg(android_user()).args([verb, table, key])
}

async fn get(exec: &Exec, table: &str, key: &str) -> Result<Option<String>> {
    let output = exec.run(settings("get", table, key)).await?;
    match output.text().trim() {
        "null" => Ok(None),
        value if value.parse::<f32>().is_ok() => Ok(Some(value.into())),
        _ => Err(refusal::failure(&format!("tell its {key}"), &output)),
    }
}

/// Gives the value before.
async fn put(exec: &Exec, table: &str, key: &str, value: &str) -> Result<Option<String>> {
    let old = get(exec, table, key).await?;
    refusal::silent(&format!("set {key}"), &exec.run(settings("put", table, key).arg(value)).await?)?;
    let now = get(exec, table, key).await.map_err(Error::outcome_unknown)?;
    if now.as_deref().and_then(|now| now.parse::<f32>().ok()) != value.parse().ok() {
        bail!("Android did not keep the new {key}. Change it in the Settings app.");
    }
    Ok(old)
}

async fn dark_mode(exec: &Exec, mode: Option<bool>) -> Result<String> {
    let night = async |word: Option<&str>| {
        let output = exec.run(Command::system("cmd").args(["uimode", "night"]).args(word)).await?;
        let mode = output.text().lines().find_map(|line| Some(line.strip_prefix("Night mode:")?.trim().to_owned()));
        mode.ok_or_else(|| refusal::failure("set dark mode", &output))
    };
    let wanted = mode.map_or("auto", |on| if on { "yes" } else { "no" });
    let old = night(None).await?;
    if night(Some(wanted)).await? != wanted {
        bail!("Android did not keep the new dark mode. Change it in the Settings app.");
    }
    Ok(crate::text::switch(&old).map_or(old, |on| if on { "on" } else { "off" }.into()))
}
