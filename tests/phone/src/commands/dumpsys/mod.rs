//! `dumpsys`: who may read which service. It exits 0 whatever happens.

mod apps;
mod hardware;
mod windows;

use super::{Call, Outcome, fail};

type Dump = fn(&Call, &[&str]) -> String;

/// What an app needs in order to read a service.
#[derive(PartialEq)]
enum Access {
    Dump,
    DumpAndUsageStats,
    /// SELinux hides it from apps.
    Hidden,
}

const SERVICES: &[(&str, Access, Dump)] = &[
    ("SurfaceFlinger", Access::Dump, hardware::surface_flinger),
    ("activity", Access::DumpAndUsageStats, windows::activity),
    ("alarm", Access::DumpAndUsageStats, super::clock::dump),
    ("battery", Access::Hidden, hardware::battery),
    ("connectivity", Access::Dump, hardware::connectivity),
    ("cpuinfo", Access::Hidden, hardware::cpu),
    ("deviceidle", Access::Dump, hardware::device_idle),
    ("diskstats", Access::Hidden, hardware::disks),
    ("display", Access::Dump, hardware::display),
    ("dropbox", Access::DumpAndUsageStats, apps::drop_box),
    ("gfxinfo", Access::Hidden, apps::graphics),
    ("input_method", Access::Dump, windows::input_method),
    ("meminfo", Access::Hidden, apps::memory),
    ("notification", Access::DumpAndUsageStats, |call, args| crate::termux_api::notification_dump(&call.phone, args)),
    ("package", Access::DumpAndUsageStats, apps::package),
    ("power", Access::Dump, hardware::power),
    ("thermalservice", Access::Dump, hardware::thermal),
    ("wifi", Access::Dump, hardware::wifi),
    ("window", Access::Hidden, windows::window),
];

pub(super) fn run(call: &Call, args: &[&str]) -> Outcome {
    let mut visible = SERVICES.iter().filter(|service| !call.is_app() || service.1 != Access::Hidden);
    let (name, args) = match args {
        ["-t" | "-T", _, name, rest @ ..] => (name, rest),
        // Measuring every process takes longer than the default limit.
        ["meminfo"] if !call.is_app() => {
            println!("\n*** SERVICE 'meminfo' DUMP TIMEOUT (10000ms) EXPIRED ***\n");
            return Ok(());
        }
        [] | ["-l"] => {
            println!("Currently running services:");
            visible.for_each(|service| println!("  {}", service.0));
            return Ok(());
        }
        [name, rest @ ..] => (name, rest),
    };
    let Some((_, access, dump)) = visible.find(|service| service.0 == *name) else {
        return fail(0, format!("Can't find service: {name}"));
    };
    let needed = ["DUMP"].into_iter().chain((*access == Access::DumpAndUsageStats).then_some("PACKAGE_USAGE_STATS"));
    match needed.into_iter().find(|permission| !call.holds(permission)) {
        Some(missing) => println!(
            "Permission Denial: can't dump {name} from from pid={}, uid={} due to missing android.permission.{missing} permission",
            std::process::id(),
            call.uid.number()
        ),
        None => print!("{}", dump(call, args)),
    }
    Ok(())
}
