//! The phantom process killer of Android 12 and later, which ends Termux's processes with signal 9.

use super::Check;
use crate::android::getprop;
use crate::error::{Result, bail};
use crate::exec::{Command, Exec};

const SETTING: &str = "settings_enable_monitor_phantom_procs";
/// What Android 12 allows over all apps.
const DEFAULT_LIMIT: u64 = 32;

/// `None` on an Android that has no such killer.
pub(super) async fn check(exec: &Exec, has_rights: bool) -> Option<Check> {
    let properties = getprop::properties(exec).await.ok()?;
    let level = properties.api_level()?;
    let fix = match level {
        ..31 => return None,
        31 => "On a laptop: adb shell device_config put activity_manager max_phantom_processes 2147483647".into(),
        32 | 33 => format!("On a laptop: adb shell settings put global {SETTING} false"),
        _ => "In Developer options, switch on \"Disable child process restrictions\".".to_owned(),
    };
    // Where the switch in Developer options is kept.
    let is_switched_off = properties.get(&format!("persist.sys.fflag.override.{SETTING}")) == Some("false");
    Some(Check::timed("phantom killer", state(exec, level, is_switched_off, has_rights), &fix).await.optional())
}

async fn state(exec: &Exec, level: u32, is_switched_off: bool, has_rights: bool) -> Result<String> {
    let read = async |name, args: [&str; 3]| {
        exec.run(Command::system(name).args(args)).await.map(|output| output.text().trim().to_owned())
    };
    let is_off = match level {
        _ if !has_rights && !is_switched_off => {
            bail!("not known without shell rights; it is on unless you switched it off")
        }
        _ if !has_rights => true,
        31 => {
            let limit = read("device_config", ["get", "activity_manager", "max_phantom_processes"]).await?;
            limit.parse().is_ok_and(|limit: u64| limit > DEFAULT_LIMIT)
        }
        // The setting wins over the switch.
        _ => match read("settings", ["get", "global", SETTING]).await?.as_str() {
            "null" | "" => is_switched_off,
            value => !value.eq_ignore_ascii_case("true"),
        },
    };
    if !is_off {
        bail!("on: Android may kill the daemon when all apps together have over {DEFAULT_LIMIT} child processes");
    }
    Ok("off".into())
}
