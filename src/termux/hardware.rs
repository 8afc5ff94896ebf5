//! Torch, vibration, brightness and volume. Only the volume can be read back.

use serde::Deserialize;

use super::request::Request;
use crate::error::{Error, Result, bail};
use crate::exec::Exec;

#[derive(Debug, Deserialize)]
pub struct Volume {
    stream: String,
    pub volume: u32,
    pub max_volume: u32,
}

pub async fn set_torch(exec: &Exec, on: bool) -> Result<()> {
    Request::new("Torch").flag("enabled", on).hand_over(exec).await
}

/// The app skips it in silent mode.
pub async fn vibrate(exec: &Exec, milliseconds: u32) -> Result<()> {
    Request::new("Vibrate").number("duration_ms", milliseconds).hand_over(exec).await
}

/// `None` leaves the level to the light sensor.
pub async fn set_brightness(exec: &Exec, percent: Option<u32>) -> Result<()> {
    // The app writes a level in either case, and 0 if it is given none.
    let level = share(255, percent.unwrap_or(50));
    let request = Request::new("Brightness").flag("auto", percent.is_none()).number("brightness", level);
    request.hand_over(exec).await
}

/// Gives the volume as it was read back.
pub async fn set_volume(exec: &Exec, stream: &str, percent: u32) -> Result<Volume> {
    let wanted = share(volume(exec, stream).await?.max_volume, percent);
    Request::new("Volume").action("set-volume").text("stream", stream).number("volume", wanted).hand_over(exec).await?;
    let now = volume(exec, stream).await.map_err(Error::outcome_unknown)?;
    if now.volume != wanted {
        bail!(
            "Android left the {stream} volume at {} of {}, not {wanted}. Do Not Disturb or a limit may hold it.",
            now.volume,
            now.max_volume
        );
    }
    Ok(now)
}

async fn volume(exec: &Exec, stream: &str) -> Result<Volume> {
    let volumes: Vec<Volume> = Request::new("Volume").json(exec).await?;
    let found = volumes.into_iter().find(|volume| volume.stream == stream);
    found.ok_or_else(|| Error::new(format!("This phone has no {stream} volume.")))
}

/// Only 0% gives 0: a low volume must not be a muted one.
fn share(whole: u32, percent: u32) -> u32 {
    ((whole * percent + 50) / 100).max(percent.min(1))
}
