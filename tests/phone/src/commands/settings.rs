//! `settings` and `cmd uimode`.

use super::{Call, Outcome, exception, fail};

pub(super) fn run(call: &Call, args: &[&str]) -> Outcome {
    if let Some(at) = args.iter().position(|arg| *arg == "--user") {
        return run(call, &[&args[..at], args.get(at + 2..).unwrap_or_default()].concat());
    }
    let settings = &call.state.settings;
    match args {
        [command, ..] if call.is_app() => {
            return exception(
                command,
                "SecurityException: Permission Denial: requires android.permission.INTERACT_ACROSS_USERS",
            );
        }
        [_, table, ..] if !["system", "secure", "global"].contains(table) => {
            return fail(255, format!("Invalid namespace '{table}'"));
        }
        ["get", table, key] => println!("{}", settings.get(&format!("{table}/{key}")).map_or("null", String::as_str)),
        ["put", table, key, value] => call.phone.change(|state| {
            state.settings.insert(format!("{table}/{key}"), (*value).into());
            let setting = |key: &str| state.settings.get(key).and_then(|value| value.parse::<u8>().ok());
            if let (true, Some(0), Some(rotation @ 0..=3)) =
                (key.ends_with("_rotation"), setting("system/accelerometer_rotation"), setting("system/user_rotation"))
            {
                state.display.rotation = rotation;
            }
        }),
        ["delete", table, key] => {
            let deleted = call.phone.change(|state| state.settings.remove(&format!("{table}/{key}")));
            println!("Deleted {} rows", u8::from(deleted.is_some()));
        }
        _ => return fail(255, format!("Invalid command: {}", args.first().unwrap_or(&""))),
    }
    Ok(())
}

pub(super) fn ui_mode(call: &Call, args: &[&str]) -> Outcome {
    const MODES: [&str; 3] = ["auto", "no", "yes"];
    const KEY: &str = "secure/ui_night_mode";
    let mode = match args {
        ["night"] => call.state.settings.get(KEY).and_then(|mode| mode.parse().ok()).unwrap_or(1),
        ["night", wanted] => match MODES.iter().position(|mode| mode == wanted) {
            Some(mode) => mode,
            None => return fail(255, "Error: mode must be 'yes', 'no', or 'auto'"),
        },
        _ => return fail(255, format!("Unknown command: {}", args.first().unwrap_or(&""))),
    };
    call.phone.change(|state| state.settings.insert(KEY.into(), mode.to_string()));
    println!("Night mode: {}", MODES[mode]);
    Ok(())
}
