//! `su` and Shizuku's `rish`.

use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use super::{Call, Outcome, fail, write_stdout};
use crate::{Consent, Launcher, Phone, Uid};

/// What the owner answers, once they do.
pub(super) fn decision(phone: &Phone, launcher: Launcher) -> Consent {
    phone.wait_until(|| phone.consent(launcher) != Consent::Waiting);
    phone.consent(launcher)
}

/// `sh` as the shell user, which has none of Termux's variables.
pub(super) fn shell(phone: &Phone) -> Command {
    let mut sh = phone.command(Uid::Shell, "sh");
    sh.env_remove("PREFIX").env("HOME", phone.root()).env("TMPDIR", phone.local_tmp()).current_dir(phone.root());
    sh
}

pub(super) fn su(call: &Call, args: &[&str]) -> Outcome {
    match decision(&call.phone, Launcher::Su) {
        Consent::Granted => {
            let option = args.iter().position(|arg| *arg == "-c");
            let uid = if args[..option.unwrap_or(args.len())].last() == Some(&"2000") { Uid::Shell } else { Uid::Root };
            let mut sh = call.phone.command(uid, "sh");
            if let Some(option) = option {
                let mut script = args[option + 1..].join(" ");
                // Samsung's DEFEX kills root for running a program from outside the system's folders.
                if uid == Uid::Root && call.state.properties.contains_key("ro.config.knox") {
                    script = script.replace("| ./", "| sh -c 'kill -9 $$' ");
                }
                sh.args(["-c", &script]);
            }
            fail(1, format!("Cannot execute sh: {}", sh.exec()))
        }
        Consent::Refused => fail(13, "Permission denied"),
        _ => {
            println!("No su program found on this device. Termux\ndoes not supply tools for rooting.");
            fail(1, "")
        }
    }
}

pub(super) fn rish(call: &Call, args: &[&str]) -> Outcome {
    if std::env::var_os("RISH_APPLICATION_ID").is_none() {
        return fail(
            1,
            "RISH_APPLICATION_ID is not set, set this environment variable to the id of current application",
        );
    }
    match decision(&call.phone, Launcher::Rish) {
        Consent::Granted => {}
        Consent::Refused => return fail(1, "Permission denied"),
        _ => return fail(1, "Server is not running"),
    }
    // Both of rish's copying threads read the command's stdout, and neither reads its stderr.
    let mut sh = shell(&call.phone).args(args).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().expect("start sh");
    let (mut stdout, mut chunk) = (sh.stdout.take().expect("stdout is piped"), [0; 8192]);
    while let Ok(length @ 1..) = stdout.read(&mut chunk) {
        match fastrand::bool() {
            true => write_stdout(&chunk[..length]),
            false => std::io::stderr().write_all(&chunk[..length]).expect("write to stderr"),
        }
    }
    // A command killed by a signal is reported as a success.
    fail(sh.wait().expect("wait for sh").code().unwrap_or(0) as u8, "")
}
