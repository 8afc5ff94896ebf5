//! Time zones, by the rules that Android itself uses.
//!
//! jiff reads the copy in /system, which is as old as the phone's build. Android prefers that of the tzdata module,
//! which is updated (bionic.cpp, `__bionic_open_tzdata`).

use std::path::PathBuf;
use std::sync::LazyLock;

use jiff::tz::{TimeZone, TimeZoneDatabase};
use jiff::{Timestamp, Zoned};

/// Before Android 10 there is no such module.
static MODULE: LazyLock<TimeZoneDatabase> = LazyLock::new(|| {
    let root = std::env::var_os("ANDROID_TZDATA_ROOT").map_or("/apex/com.android.tzdata".into(), PathBuf::from);
    TimeZoneDatabase::from_concatenated_path(root.join("etc/tz/tzdata")).unwrap_or_else(|_| jiff::tz::db().clone())
});

pub fn named(name: &str) -> Result<TimeZone, jiff::Error> {
    MODULE.get(name)
}

pub fn system() -> TimeZone {
    let zone = TimeZone::system();
    zone.iana_name().and_then(|name| named(name).ok()).unwrap_or(zone)
}

pub fn now() -> Zoned {
    Timestamp::now().to_zoned(system())
}
