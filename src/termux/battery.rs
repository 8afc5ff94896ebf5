//! The battery, for a daemon that may not run `dumpsys`.

use serde::Deserialize;

use super::request::Request;
use crate::error::Result;
use crate::exec::Exec;

#[derive(Debug)]
pub struct Battery {
    /// `None` if the phone has no battery, or does not say.
    pub percent: Option<u8>,
    /// `charging`, `discharging`, `full` or `not charging`.
    pub status: Option<String>,
    /// `ac`, `usb`, `wireless` or `dock`; `None` when unplugged.
    pub plugged: Option<String>,
    pub celsius: Option<f64>,
}

#[derive(Deserialize)]
struct Reported {
    present: Option<bool>,
    percentage: Option<i64>,
    level: Option<i64>,
    scale: Option<i64>,
    status: String,
    plugged: Option<String>,
    temperature: Option<f64>,
}

pub async fn status(exec: &Exec) -> Result<Battery> {
    let reported: Reported = Request::new("BatteryStatus").json(exec).await?;
    let scaled = reported.level.zip(reported.scale).filter(|(level, scale)| *level >= 0 && *scale > 0);
    let percent = scaled.map(|(level, scale)| level.saturating_mul(100) / scale).or(reported.percentage);
    let percent = percent.filter(|percent| (0..=100).contains(percent) && reported.present != Some(false));
    Ok(Battery {
        percent: percent.map(|percent| percent as u8),
        status: words(&reported.status),
        plugged: reported.plugged.and_then(|plugged| words(plugged.strip_prefix("PLUGGED_")?)),
        // A missing reading arrives as a tenth of the least integer.
        celsius: reported.temperature.filter(|celsius| *celsius > -273.0),
    })
}

/// The app writes a number where it has no name for a state.
fn words(constant: &str) -> Option<String> {
    let is_named = constant != "UNKNOWN" && constant.starts_with(char::is_alphabetic);
    is_named.then(|| constant.to_lowercase().replace('_', " "))
}
