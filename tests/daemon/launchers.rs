//! Getting shell rights: each launcher, their order, consent, and a phone that has none.

#[cfg(target_os = "linux")]
mod first_start;
#[cfg(target_os = "linux")]
pub mod wireless;

use serde_json::{Value, json};
use simulated_phone::{Answer, Consent, Launcher, Uid};

use crate::support::{Daemon, Rig, assert_has, assert_lacks, eventually};
use crate::worker::{
    assert_acts_as_shell, launches, rig_with, serve_with_rights, the_worker, ticket, try_shell, workers,
};

/// Gives the daemon once its first search for rights has failed, and what it said of that.
fn serve_without_rights(rig: &Rig, options: &[&str]) -> (Daemon, String) {
    let daemon = rig.serve(options);
    let rights = daemon.process.line_with("Rights:");
    assert_has(&rights, "the app's only");
    (daemon, rights)
}

#[test]
fn each_launcher_starts_a_worker_and_shows_no_secret() {
    for (launcher, name) in [(Launcher::Su, "su"), (Launcher::Rish, "rish"), (Launcher::Adb, "adb")] {
        let rig = rig_with(launcher);
        let daemon = serve_with_rights(&rig);
        assert_acts_as_shell(&daemon);
        assert_eq!(
            rig.run(&["worker", "status"]).ok(),
            format!("Rights: shell, through the worker that {name} started")
        );

        let secret = ticket(&rig)["secret"].as_str().unwrap().to_owned();
        assert_lacks(&format!("{:?}{}", rig.phone.commands(), daemon.process.printed()), &secret);
        for file in ["cmdline", "environ"] {
            assert_lacks(&std::fs::read_to_string(format!("/proc/{}/{file}", the_worker(&rig))).unwrap(), &secret);
        }
        let left: Vec<_> = std::fs::read_dir(rig.phone.local_tmp()).unwrap().flatten().collect();
        assert_eq!(left.len(), 1, "{left:?}");
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&left[0].metadata().unwrap()) & 0o777, 0o700);
    }
}

#[test]
fn auto_takes_the_first_that_works_and_a_named_one_stands_alone() {
    let rig = rig_with(Launcher::Adb);
    rig.phone.set_launcher(Launcher::Su, Consent::Absent);
    rig.phone.set_launcher(Launcher::Rish, Consent::Granted);
    let (daemon, rights) = serve_without_rights(&rig, &["--privilege", "su"]);
    assert_has(&rights, "(su: the phone is not rooted)");
    drop(daemon);
    let _daemon = serve_with_rights(&rig);
    assert_eq!(["su", "rish", "adb"].map(|name| launches(&rig, name)), [2, 1, 0]);
}

#[test]
fn a_daemon_that_is_shell_launches_nothing() {
    let rig = Rig::shell();
    rig.phone.set_launcher(Launcher::Su, Consent::Granted);
    assert_acts_as_shell(&serve_with_rights(&rig));
    assert_eq!(launches(&rig, "su"), 0);
}

#[test]
fn with_no_rights_the_tools_stay_and_name_the_fix() {
    let rig = Rig::app();
    rig.phone.set_launcher(Launcher::Rish, Consent::Stopped);
    rig.phone.set_launcher(Launcher::Adb, Consent::Stopped);
    let (daemon, _) = serve_without_rights(&rig, &[]);
    assert_eq!(daemon.tool_names(), Rig::shell().serve(&[]).tool_names());
    assert_has(&daemon.ok("get_properties", json!({ "prefix": "ro.build" })), "ro.build.version.sdk");
    let error = try_shell(&daemon).text;
    for part in ["rish: Shizuku is not running", "adb: it is not connected to this phone", "`android-mcpd connect`"] {
        assert_has(&error, part);
    }

    rig.phone.set_launcher(Launcher::Rish, Consent::Granted);
    eventually("a call gets the rights", || !try_shell(&daemon).failed);
}

#[test]
fn privilege_none_uses_no_launcher_and_no_live_worker() {
    let rig = rig_with(Launcher::Rish);
    drop(serve_with_rights(&rig));
    let (daemon, _) = serve_without_rights(&rig, &["--privilege", "none"]);
    assert_has(&try_shell(&daemon).text, "Restart the daemon without --privilege none.");
    assert_has(&daemon.post("/worker/offer", &json!("connect")).body, "declined");
    assert_eq!(launches(&rig, "rish"), 1);
}

#[test]
fn the_daemon_serves_while_a_dialog_waits() {
    let rig = Rig::app();
    rig.phone.set_launcher(Launcher::Rish, Consent::Waiting);
    let daemon = rig.serve(&[]);
    eventually("the dialog is up", || launches(&rig, "rish") == 1);
    daemon.ok("get_properties", json!({ "prefix": "ro.build" }));
    assert_has(&try_shell(&daemon).text, "if the phone shows a consent dialog, allow it");

    rig.phone.set_launcher(Launcher::Rish, Consent::Granted);
    assert_has(&daemon.process.line_with("Rights:"), "rish started");
    assert_acts_as_shell(&daemon);
    assert_eq!(launches(&rig, "rish"), 1);
}

#[test]
fn a_refusal_holds_until_the_owner_asks_again() {
    for (launcher, name) in [(Launcher::Su, "su"), (Launcher::Rish, "rish")] {
        let rig = Rig::app();
        rig.phone.set_launcher(launcher, Consent::Refused);
        drop(serve_without_rights(&rig, &[]));
        rig.phone.set_launcher(launcher, Consent::Granted);
        let (daemon, _) = serve_without_rights(&rig, &[]);
        assert_has(&try_shell(&daemon).text, &format!("{name}: consent was refused"));
        assert_eq!(launches(&rig, name), 1);

        rig.run(&["worker", "start"]).ok();
        assert_acts_as_shell(&daemon);
    }
}

#[test]
fn a_damaged_binary_is_not_run_and_not_left_behind() {
    let rig = rig_with(Launcher::Su);
    crate::worker::replace_command(&rig, "cat", "exec head -c 1000000");
    let (_daemon, rights) = serve_without_rights(&rig, &[]);
    assert_has(&rights, "su: it printed \"The binary arrived damaged.\"");
    assert_eq!(std::fs::read_dir(rig.phone.local_tmp()).unwrap().count(), 0);
}

#[test]
fn a_launcher_that_gives_no_rights_gives_no_worker() {
    let rig = rig_with(Launcher::Su);
    crate::worker::replace_command(&rig, "id", "echo 10234");
    assert_has(&serve_without_rights(&rig, &[]).1, "uid 10234, which is neither shell nor root");
    assert!(workers(&rig).is_empty());
}

#[test]
fn a_device_that_is_not_this_phone_gets_no_secret() {
    let rig = rig_with(Launcher::Adb);
    rig.phone.answer("adb shell", Answer::stdout("uid=2000(shell)\n"));
    assert_has(&serve_without_rights(&rig, &["--privilege", "adb"]).1, "adb: it is not connected to this phone");
    assert_lacks(&format!("{:?}", rig.phone.commands()), "worker serve");
}

/// What `connect` does, by hand.
#[test]
fn a_laptop_gets_an_offer_unless_the_worker_runs_or_was_stopped() {
    let rig = Rig::app();
    let (daemon, _) = serve_without_rights(&rig, &[]);
    let offer = |occasion| serde_json::from_str::<Value>(&daemon.post("/worker/offer", &json!(occasion)).body).unwrap();
    rig.run(&["worker", "stop"]).ok();
    assert_eq!(offer("replug"), json!({ "declined": "the app's only (the owner stopped the worker)" }));

    let launch = &offer("connect")["launch"];
    let input = rig.scratch("laptop").join("input");
    let binary = std::fs::read(crate::support::BINARY).unwrap();
    std::fs::write(&input, [launch["first_line"].as_str().unwrap().as_bytes(), &binary].concat()).unwrap();
    let mut shell = rig.phone.command(Uid::Shell, "sh");
    shell.args(["-c", launch["script"].as_str().unwrap()]).stdin(std::fs::File::open(input).unwrap()).status().unwrap();
    assert_acts_as_shell(&daemon);
    assert_eq!(offer("connect"), json!({ "declined": "shell, through the worker that a laptop started" }));
}

#[test]
fn only_the_owner_may_touch_the_worker() {
    let daemon = Rig::app().serve(&[]);
    let code = daemon.rig.pairing_code(&[]);
    let console: Value =
        serde_json::from_str(&daemon.post("/pair", &json!({ "code": code, "console": true })).body).unwrap();
    let holders = [
        (daemon.with_token("wrong"), 401),
        (daemon.as_guest("guest", "screen,shell"), 403),
        (daemon.with_token(console["token"].as_str().unwrap()), 403),
    ];
    for (holder, status) in holders {
        for path in ["/worker/status", "/worker/start", "/worker/offer"] {
            assert_eq!(holder.post(path, &json!("connect")).status, status, "{path}");
        }
        assert_eq!(holder.http("GET", "/worker/binary", &[("authorization", &holder.bearer())], b"").status, status);
    }
}
