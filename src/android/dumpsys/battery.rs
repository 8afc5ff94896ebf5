//! `dumpsys battery`.

use crate::error::{Error, Result};
use crate::exec::Exec;

#[derive(Debug, PartialEq)]
pub struct Battery {
    pub percent: u32,
    pub status: Option<&'static str>,
    pub plugged: Option<&'static str>,
    pub celsius: Option<f64>,
}

/// `None` on a device that has no battery.
pub async fn battery(exec: &Exec) -> Result<Option<Battery>> {
    parse(&super::run(exec, "battery", &[]).await?)
}

pub fn parse(dump: &str) -> Result<Option<Battery>> {
    // Vendors put blocks of their own before Android's, and repeat its keys after it.
    let own = dump.split_once("Current Battery Service state:").map_or(dump, |(_, own)| own);
    let value = |key: &str| own.lines().find_map(|line| Some(line.trim().strip_prefix(key)?.strip_prefix(':')?.trim()));
    let number = |key| value(key)?.parse::<i32>().ok();
    if value("present") == Some("false") {
        return Ok(None);
    }
    let percent = || u32::try_from(number("level")?.checked_mul(100)?.checked_div(number("scale")?)?).ok();
    let sources =
        [("AC powered", "AC"), ("USB powered", "USB"), ("Wireless powered", "wireless"), ("Dock powered", "dock")];
    Ok(Some(Battery {
        percent: percent().ok_or_else(|| Error::new("dumpsys battery gave no level."))?,
        status: number("status").and_then(|status| match status {
            2 => Some("charging"),
            3 => Some("discharging"),
            4 => Some("not charging"),
            5 => Some("full"),
            _ => None,
        }),
        plugged: sources.into_iter().find(|(key, _)| value(key) == Some("true")).map(|(_, source)| source),
        celsius: number("temperature").map(|tenths| f64::from(tenths) / 10.0),
    }))
}
