//! `pm` and `cmd package`.

mod install;

use std::collections::BTreeMap;
use std::fs;

use super::intent::Intent;
use super::{Call, Outcome, exception, fail, value_of};
use crate::{Fault, Package, Phone, Store, ui};

/// What Termux's manifest asks for beyond the ordinary.
const TERMUX_PERMISSIONS: [&str; 4] = ["DUMP", "PACKAGE_USAGE_STATS", "READ_LOGS", "WRITE_SECURE_SETTINGS"];

pub(super) fn run(call: &Call, args: &[&str]) -> Outcome {
    let (phone, packages) = (&call.phone, call.phone.packages().get());
    match args {
        // The phone has a secure folder.
        ["list", "packages", options @ ..] if call.state.api >= 33 && !options.contains(&"--user") => {
            return exception("list", "SecurityException: Shell does not have permission to access user 150");
        }
        ["list", "packages", options @ ..] => list(call, options),
        ["path", .., name] if packages.contains_key(*name) => {
            let files = phone.apk_path(name).parent().map(fs::read_dir).into_iter().flatten().flatten().flatten();
            let mut lines: Vec<String> = files.map(|file| format!("package:{}\n", file.path().display())).collect();
            lines.sort();
            print!("{}", lines.concat());
        }
        ["path", ..] => return fail(1, ""),
        [command @ ("resolve-activity" | "query-activities"), options @ ..] => activities(call, command, options),
        [command @ ("install" | "uninstall" | "clear" | "grant" | "revoke"), ..] if call.is_app() => {
            let denial = format!("Permission Denial: {command} from uid={}", call.uid.number());
            return exception(command, &format!("SecurityException: {denial}"));
        }
        [verb, options @ ..] if verb.starts_with("install") && !call.is_app() => {
            return install::run(call, verb, options);
        }
        ["uninstall", .., name] => match packages.get(*name) {
            Some(package) if !package.system || args.contains(&"--user") => {
                phone.change(|state| state.stop(name));
                phone.packages().change(|packages| packages.remove(*name));
                // A test may have placed none.
                let _ = fs::remove_file(phone.apk_path(name));
                println!("Success");
            }
            Some(_) => return failure("DELETE_FAILED_INTERNAL_ERROR"),
            None => return failure("not installed for 0"),
        },
        ["clear", .., name] if packages.contains_key(*name) => {
            phone.change(|state| state.stop(name));
            phone.packages().change(|all| all.get_mut(*name).map(|package| package.times_cleared += 1));
            println!("Success");
        }
        ["clear", ..] => return fail(1, "Failed"),
        [command @ ("grant" | "revoke"), .., name, permission] => {
            return set_permission(call, command, name, permission);
        }
        _ => return fail(255, format!("Unknown command: {}", args.first().unwrap_or(&""))),
    }
    Ok(())
}

impl Phone {
    /// The apps of Android user 10.
    pub fn work_profile(&self) -> Store<BTreeMap<String, Package>> {
        self.store("work-profile")
    }
}

fn failure(reason: &str) -> Outcome {
    println!("Failure [{reason}]");
    fail(1, "")
}

fn list(call: &Call, options: &[&str]) {
    let has = |option| options.contains(&option);
    let filter = Intent::parse(&options[options.len().saturating_sub(1)..]).package;
    let filter = filter.filter(|filter| Some(*filter) != value_of(options, "--user")).unwrap_or_default();
    for (name, package) in call.phone.packages().get() {
        if name.contains(filter) && !has(if package.system { "-3" } else { "-s" }) {
            let details = [
                ("-f", format!("{}=", call.phone.apk_path(&name).display())),
                ("", name),
                ("--show-versioncode", format!(" versionCode:{}", package.version_code)),
                ("-U", format!(" uid:{}", package.uid)),
            ];
            let shown = details.into_iter().filter(|(option, _)| option.is_empty() || has(option));
            println!("package:{}", String::from_iter(shown.map(|detail| detail.1)));
        }
    }
}

fn activities(call: &Call, command: &str, options: &[&str]) {
    let handlers = super::clock::handlers(&call.phone, options);
    let mut found = handlers.unwrap_or_else(|| Intent::parse(options).resolve(&call.phone));
    let is_for_clock = value_of(options, "-a").is_some_and(|action| crate::CLOCK_ACTIONS.contains(&action));
    if is_for_clock && command == "resolve-activity" && found.len() > 1 {
        let default = call.phone.clock_apps().get().default;
        found.retain(|(package, _)| Some(package) == default.as_ref());
        found.push(("android".into(), "com.android.internal.app.ResolverActivity".into()));
    }
    let (only_names, only_first) = (options.contains(&"--components"), command == "resolve-activity");
    let ranking = "priority=0 preferredOrder=0 match=0x108000 specificIndex=-1 isDefault=false";
    if found.is_empty() {
        println!("No {} found", if only_first { "activity" } else { "activities" });
    } else if !only_names && !only_first {
        println!("{} activities found:", found.len());
    }
    for (index, (package, class)) in found.iter().enumerate().take(if only_first { 1 } else { usize::MAX }) {
        match (only_names, only_first) {
            (true, _) => println!("{package}/{class}"),
            (false, true) => println!("{ranking}\n{package}/{class}"),
            (false, false) => println!("  Activity #{index}:\n    {ranking}\n    {package}/{class}"),
        }
    }
}

fn set_permission(call: &Call, command: &str, name: &str, permission: &str) -> Outcome {
    let (phone, grant) = (&call.phone, command == "grant");
    if call.strikes(Fault::GrantRefused) {
        let lacking = "Neither user 2000 nor current process has android.permission.GRANT_RUNTIME_PERMISSIONS.";
        return exception(command, &format!("SecurityException: grantRuntimePermission: {lacking}"));
    }
    if name == ui::TERMUX && TERMUX_PERMISSIONS.contains(&permission.trim_start_matches("android.permission.")) {
        let permission = permission.to_owned();
        phone.change(|state| {
            if grant { state.termux_grants.insert(permission) } else { state.termux_grants.remove(&permission) }
        });
        return Ok(());
    }
    let was_granted = phone.packages().change(|packages| {
        let Some(package) = packages.get_mut(name) else {
            return exception(command, &format!("IllegalArgumentException: Unknown package: {name}"));
        };
        match package.permissions.get_mut(permission) {
            Some(granted) => Ok(std::mem::replace(granted, grant)),
            None => exception(
                command,
                &format!("SecurityException: Package {name} has not requested permission {permission}"),
            ),
        }
    })?;
    if was_granted && !grant {
        phone.change(|state| state.stop(name));
    }
    Ok(())
}
