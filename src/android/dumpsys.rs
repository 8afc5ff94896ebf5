//! `dumpsys`, which reports a refusal or a time-out with exit 0.

pub mod battery;

use std::sync::LazyLock;
use std::time::Duration;

pub use battery::{Battery, battery};
use regex::Regex;

use crate::error::{Error, Kind, Result, bail};
use crate::exec::{Command, Exec};
use crate::text::choose;

/// Services whose dumps hold no messages, contacts, titles, places or links.
pub const IMPERSONAL_SERVICES: [&str; 9] =
    ["battery", "cpuinfo", "deviceidle", "diskstats", "display", "meminfo", "power", "thermalservice", "uimode"];

/// For a dump that can outlast dumpsys's own limit of 10 s.
pub fn slow_command(service: &str) -> Command {
    const SECONDS: u64 = 40;
    Command::system("dumpsys").arg("-t").arg(SECONDS).arg(service).timeout(Duration::from_secs(SECONDS + 5))
}

pub async fn run(exec: &Exec, service: &str, args: &[&str]) -> Result<String> {
    // With no package named, meminfo measures every process.
    let is_slow = service == "meminfo" && args.is_empty();
    let command = if is_slow { slow_command(service) } else { Command::system("dumpsys").arg(service) };
    let output = exec.run(command.args(args)).await?;
    let text = output.text().replace('\r', "");
    if output.stderr.contains("Can't find service") {
        bail!("This phone has no {service} service that the daemon may read.");
    }
    if text.trim_start().starts_with("Permission Denial") {
        return Err(Error::of(
            Kind::NoRights,
            format!("Android refused dumpsys {service}. Run `android-mcpd doctor`."),
        ));
    }
    if text
        .trim_end()
        .lines()
        .next_back()
        .is_some_and(|last| last.starts_with("*** SERVICE '") && last.contains("DUMP TIMEOUT"))
    {
        bail!("Android's {service} service did not answer in time. Try again when the phone is less busy.");
    }
    if output.code != Some(0) {
        bail!("dumpsys {service} failed: {}", output.stderr.lines().next().unwrap_or("it was killed. Try again."));
    }
    Ok(text)
}

/// The dump of one of [`IMPERSONAL_SERVICES`]. The name that reaches the command is the list's, never the caller's.
pub async fn impersonal(exec: &Exec, service: &str) -> Result<String> {
    Ok(masked(&run(exec, choose("service", service, IMPERSONAL_SERVICES)?, &[]).await?))
}

/// Hides what even an impersonal dump can hold: an account's address in a wake lock's tag, or a part's serial number.
pub fn masked(dump: &str) -> String {
    static IDENTIFYING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}\b|(serial[\w ]{0,8}[:=] ?)[\w+-]+|(QrData )(?u:.+)")
            .expect("the pattern is valid")
    });
    IDENTIFYING.replace_all(dump, "${1}${2}(masked)").into_owned()
}
