//! `pm install`, and the sessions that take splits, after PackageManagerShellCommand.java.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::failure;
use crate::commands::{Call, Outcome, exception, fail, value_of};
use crate::{Package, Phone, apk};

impl Phone {
    /// The install sessions that are neither committed nor abandoned.
    pub fn open_install_sessions(&self) -> usize {
        let files = fs::read_dir(self.file("")).expect("list the phone's files").flatten();
        files.filter(|file| file.file_name().to_string_lossy().starts_with("session-")).count()
    }
}

pub(super) fn run(call: &Call, verb: &str, args: &[&str]) -> Outcome {
    let folder = |id: &dyn std::fmt::Display| call.phone.file(&format!("session-{id}"));
    if let "install" | "install-create" = verb {
        let session = folder(&std::process::id());
        fs::create_dir(&session).and_then(|()| fs::write(session.join("options"), args.join(" "))).expect("stage");
        if verb == "install" {
            write(&session.join("base.apk"), args);
            return commit(call, &session);
        }
        println!("Success: created install session [{}]", std::process::id());
        return Ok(());
    }
    let operands = if args.first() == Some(&"-S") { &args[2..] } else { args };
    let Some(session) = operands.first().map(|id| folder(id)).filter(|session| session.exists()) else {
        return exception(verb, "SecurityException: Caller has no access to session");
    };
    match (verb, operands) {
        ("install-write", [_, name, "-"]) => match write(&session.join(name), args) {
            Some(size) => println!("Success: streamed {size} bytes"),
            None => return fail(1, "Error: must specify an APK size"),
        },
        ("install-commit", _) => return commit(call, &session),
        ("install-abandon", _) => {
            fs::remove_dir_all(session).expect("remove a session");
            println!("Success");
        }
        _ => return fail(255, format!("Unknown command: {verb}")),
    }
    Ok(())
}

/// Gives the size that was announced. If less came, the file is left empty, since it could not be parsed.
fn write(staged: &Path, args: &[&str]) -> Option<u64> {
    let mut file = File::create(staged).expect("stage an APK");
    let Some(size) = value_of(args, "-S").and_then(|size| size.parse().ok()) else {
        return fs::copy(args.last()?, staged).ok();
    };
    if !std::io::copy(&mut std::io::stdin().take(size), &mut file).is_ok_and(|copied| copied == size) {
        file.set_len(0).expect("empty a staged APK");
    }
    Some(size)
}

fn commit(call: &Call, session: &Path) -> Outcome {
    let options = fs::read_to_string(session.join("options")).expect("read a session's options");
    let files = fs::read_dir(session).expect("list a session").flatten().map(|file| file.path());
    let outcome = install(&call.phone, files.filter(|file| !file.ends_with("options")).collect(), &options);
    fs::remove_dir_all(session).expect("remove a session");
    outcome
}

/// PackageInstallerSession.java, `validateApkInstallLocked`.
fn install(phone: &Phone, files: Vec<PathBuf>, options: &str) -> Outcome {
    let has = |option| options.split(' ').any(|given| given == option);
    let Some(apks) = files.iter().map(|file| apk::identify(file)).collect::<Option<Vec<_>>>() else {
        return failure("INSTALL_PARSE_FAILED_NOT_APK: Failed to parse /data/app/vmdl1.tmp/base.apk");
    };
    let Some((name, version_code, _)) = apks.iter().find(|(.., split)| split.is_empty()).cloned() else {
        return failure("INSTALL_FAILED_INVALID_APK: Full install must include a base package");
    };
    for (package, code, split) in &apks {
        if (package, code) != (&name, &version_code) || apks.iter().filter(|other| other.2 == *split).count() > 1 {
            return failure(&format!(
                "INSTALL_FAILED_INVALID_APK: Split {split} is inconsistent or defined multiple times"
            ));
        }
    }
    let installed = phone.packages().get().remove(&name).or_else(|| phone.work_profile().get().remove(&name));
    if installed.is_some_and(|installed| installed.version_code > version_code) && !has("-d") {
        return failure("INSTALL_FAILED_VERSION_DOWNGRADE");
    }
    phone.place_apk(&name, |base| {
        fs::read_dir(base.with_file_name(""))?.try_for_each(|old| fs::remove_file(old?.path()))?;
        files.iter().zip(&apks).try_for_each(|(file, (.., split))| match &**split {
            "" => fs::rename(file, base),
            split => fs::rename(file, base.with_file_name(format!("split_{split}.apk"))),
        })
    });
    phone.change(|state| state.stop(&name));
    phone.packages().change(|packages| {
        let free_uid = packages.values().map(|package| package.uid + 1).max().unwrap_or(10_000);
        let package = packages.entry(name.clone()).or_insert_with(|| Package::new(&name, free_uid));
        package.version_code = version_code;
        package.permissions.values_mut().for_each(|granted| *granted |= has("-g"));
    });
    println!("Success");
    Ok(())
}
