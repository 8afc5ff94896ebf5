//! `uiautomator dump`. It answers at once, where the real one starts a VM and waits for a second of quiet.

use super::{Call, Outcome, die, fail, write_stdout};
use crate::Fault;
use crate::ui::DumpOptions;

pub(super) fn run(call: &Call, args: &[&str]) -> Outcome {
    let Call { phone, state, .. } = call;
    if call.is_app() {
        eprintln!("mkdir: '/data/local/tmp/dalvik-cache': Permission denied");
        die();
    }
    // The launching script splits its arguments again.
    let args: Vec<&str> = args.iter().flat_map(|arg| arg.split_whitespace()).collect();
    let ["dump", options @ ..] = &args[..] else { return fail(0, "Usage: uiautomator <subcommand> [options]") };
    let default = phone.sdcard().join("window_dump.xml").display().to_string();
    let path = options.iter().rfind(|arg| !arg.starts_with('-')).copied().unwrap_or(&default);
    let windows = state.api >= 30 && options.contains(&"--windows");

    let Some(_connection) = phone.connect_automation() else { die() };
    if call.strikes(Fault::DumpKilled) {
        die();
    }
    if call.strikes(Fault::DumpHangs) {
        phone.hang();
    }
    // On leaving, it locks a locked rotation to the one on display.
    if state.settings.get("system/accelerometer_rotation").is_some_and(|auto| auto == "0") {
        phone.change(|state| state.settings.insert("system/user_rotation".into(), state.display.rotation.to_string()));
    }
    if call.strikes(Fault::NeverIdle) {
        return fail(0, "ERROR: could not get idle state.");
    }
    let xml = phone.dump(DumpOptions { windows, extras: false });
    if xml.is_none() && !windows {
        return fail(0, "ERROR: null root node returned by UiTestAutomationBridge.");
    }

    let status = format!("UI hierchary dumped to: {path}\n");
    let status_first = call.strikes(Fault::DumpStatusFirst);
    if status_first {
        write_stdout(status.as_bytes());
    }
    // With no window to dump, or a file that cannot be written, the real command still reports success.
    if let Some(mut xml) = xml {
        if call.strikes(Fault::DumpTruncated) {
            xml.truncate(xml.len() / 2);
        }
        match path {
            "/dev/stdout" if call.strikes(Fault::DumpStdoutDenied) => {}
            "/dev/stdout" => write_stdout(&xml),
            "/dev/tty" => {}
            _ => drop(std::fs::write(path, xml)),
        }
    }
    if !status_first {
        write_stdout(status.as_bytes());
    }
    if call.strikes(Fault::DumpStackTrace) {
        return fail(
            1,
            "java.io.FileNotFoundException: /data/system/theme_config/theme_compatibility.xml: open failed: ENOENT \
             (No such file or directory)\n\tat libcore.io.IoBridge.open(IoBridge.java:574)\n\
             \tat miui.content.res.ThemeCompatibilityLoader.getVersion(ThemeCompatibilityLoader.java:108)",
        );
    }
    Ok(())
}
