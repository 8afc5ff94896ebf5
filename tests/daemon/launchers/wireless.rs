//! `worker pair`, and the worker that wireless debugging starts.
//!
//! The daemon looks through this machine's ports for it, so each test that gets so far has a network namespace of its
//! own and `in_netns` in its name. scripts/test runs those where it can make one.

use std::io::{Read, Write};
use std::os::unix::fs::MetadataExt;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::{fs, io};

use rustix::process::Signal;
use simulated_phone::termux_api::Effect;
use simulated_phone::{Answer, Consent, End, Launcher};

use crate::support::{Rig, Running, assert_has, assert_lacks, eventually, finish, is_alive};
use crate::worker::{assert_acts_as_shell, rig_with, try_shell, workers};

pub const CODE: &str = "048213";
pub const PAIRED: &str = "Rights: shell, through the worker that wireless debugging started";

/// A phone with adb installed. This thread, and all that it starts from now on, has only a loopback of its own.
pub fn isolated_rig() -> Rig {
    // SAFETY: unshare takes no pointer.
    assert_eq!(unsafe { libc::unshare(libc::CLONE_NEWNET) }, 0, "{}", io::Error::last_os_error());
    finish(Command::new("ip").args(["link", "set", "lo", "up"]), "").ok();
    let rig = rig_with(Launcher::Adb);
    rig.phone.set_launcher(Launcher::Adb, Consent::Stopped);
    rig
}

/// Wireless debugging is off again afterwards.
pub fn pair(rig: &Rig) {
    let _ports = (rig.phone.switch_on_wireless_debugging(), rig.phone.open_pairing_dialog(CODE));
    assert_has(&rig.run(&["worker", "pair", "048", "213"]).ok(), PAIRED);
}

fn start_pairing(rig: &Rig) -> Running {
    let pairing = Running::start(&mut rig.command(&["worker", "pair"]));
    pairing.line_with("Waiting for the code");
    pairing
}

fn notifications(rig: &Rig) -> Vec<String> {
    let text = |effect| if let Effect::Notification { text, .. } = effect { Some(text) } else { None };
    rig.phone.effects().into_iter().filter_map(text).collect()
}

fn reboot(rig: &Rig) {
    for worker in workers(rig) {
        rustix::process::kill_process(rustix::process::Pid::from_raw(worker as i32).unwrap(), Signal::KILL).unwrap();
    }
    eventually("the worker is gone", || workers(rig).is_empty());
}

fn assert_nothing_is_left(rig: &Rig) {
    let servers = || rig.phone.commands().into_iter().filter(|command| command.line() == "adb server nodaemon");
    eventually("adb's servers end", || !servers().any(|server| is_alive(server.pid)));
    assert_eq!(fs::read_dir(rig.phone.prefix().join("tmp")).unwrap().count(), 0);
}

#[test]
#[ignore = "needs a network namespace"]
fn in_netns_the_terminal_leads_past_each_mistake() {
    let rig = isolated_rig();
    fs::remove_file(rig.phone.prefix().join("libexec/termux-api")).unwrap();
    rig.phone.change(|state| state.ui.wifi = false);
    let mut pairing = start_pairing(&rig);
    assert_has(&pairing.printed(), "split screen");
    assert_eq!(rig.phone.state().foreground().0, "com.android.settings");
    let opened = rig.phone.commands().into_iter().find(|command| command.argv[0] == "termux-am").unwrap().line();
    assert_has(&opened, "APPLICATION_DEVELOPMENT_SETTINGS --es :settings:fragment_args_key toggle_adb_wireless");
    let mut answer = |code: &str, reply: &str| {
        pairing.write_line(code);
        pairing.line_with(reply);
    };

    let _refused = rig.phone.switch_on_wireless_debugging();
    answer(CODE, "Join a Wi-Fi network");
    rig.phone.change(|state| state.ui.wifi = true);
    let _adbd = rig.phone.switch_on_wireless_debugging();
    answer(CODE, "No pairing dialog is open");
    let dialog = rig.phone.open_pairing_dialog("111111");
    answer("192.168.1.5:37001", "not six digits");
    answer(CODE, "did not accept that code");
    drop(dialog);
    let _dialog = rig.phone.open_pairing_dialog(CODE);
    answer(" ０４８ 213\r", PAIRED);

    assert!(pairing.wait().success());
    assert_nothing_is_left(&rig);
    assert_lacks(&format!("{:?}", rig.phone.commands().iter().map(|command| &command.argv).collect::<Vec<_>>()), CODE);
    assert!(rig.state_file("adb/.android/adbkey").exists() && !rig.phone.home().join(".android").exists());
    assert_eq!(fs::metadata(rig.state_file("adb")).unwrap().mode() & 0o777, 0o700);
    assert_has(&rig.run(&["worker", "pair"]).ok(), "paired already");
}

#[test]
#[ignore = "needs a network namespace"]
fn in_netns_a_notification_takes_the_code_and_only_as_text() {
    let rig = isolated_rig();
    let _ports = (rig.phone.switch_on_wireless_debugging(), rig.phone.open_pairing_dialog(CODE));
    let mut pairing = start_pairing(&rig);
    pairing.close_stdin();
    let file = rig.phone.home().join("made");
    let script = format!("\"$(touch {0})\nEOF\ntouch {0}", file.display());
    for (reply, answer) in [(&*script, "not six digits"), ("999999", "did not accept"), ("048 213", "Paired")] {
        rig.phone.reply_to_notification(reply);
        eventually(answer, || notifications(&rig).last().unwrap().contains(answer));
    }
    pairing.line_with(PAIRED);
    assert!(pairing.wait().success() && !file.exists());
    assert_nothing_is_left(&rig);
}

#[test]
#[ignore = "needs a network namespace"]
fn in_netns_giving_up_takes_the_notification_away() {
    let rig = isolated_rig();
    let removals =
        || rig.phone.commands().iter().filter(|command| command.line().contains("NotificationRemove")).count();
    assert!(!start_pairing(&rig).signal(Signal::INT).success());
    assert_has(&finish(&mut rig.command(&["worker", "pair"]), CODE).err(), "Not paired");
    assert_eq!(removals(), 2);
    assert_nothing_is_left(&rig);
}

#[test]
#[ignore = "needs a network namespace"]
fn in_netns_after_a_reboot_the_next_call_finds_the_new_port() {
    let rig = isolated_rig();
    pair(&rig);
    reboot(&rig);
    let daemon = rig.serve(&[]);
    let refusal = try_shell(&daemon).text;
    assert_has(&refusal, "wireless debugging: it is off; join a Wi-Fi network");
    assert_lacks(&refusal, "worker pair");
    for _ in 0..2 {
        let _adbd = rig.phone.switch_on_wireless_debugging();
        eventually("a call gets the rights", || !try_shell(&daemon).failed);
        assert_acts_as_shell(&daemon);
        assert_nothing_is_left(&rig);
        reboot(&rig);
    }

    rig.phone.paired_keys().change(|keys| keys.0.clear());
    let adbd = rig.phone.switch_on_wireless_debugging();
    eventually("the cause is named", || try_shell(&daemon).text.contains("Android has forgotten the pairing"));
    drop(adbd);
    pair(&rig);
    assert_acts_as_shell(&daemon);
}

#[test]
#[ignore = "needs a network namespace"]
fn in_netns_other_apps_listeners_get_no_signature_and_stop_nothing() {
    let rig = isolated_rig();
    let _others = [&b"HTTP/1.1 400"[..], b""]
        .map(|answer| rig.phone.listen_as_app(move |mut client| client.write_all(answer).map(|()| true)));
    pair(&rig);
    reboot(&rig);

    // It passes for adbd at first, and then asks for a signature as a phone without TLS does.
    let heard = Arc::<Mutex<Vec<String>>>::default();
    let kept = heard.clone();
    let posing = rig.phone.listen_as_app(move |mut client| {
        let mut kept = kept.lock().unwrap();
        client.read_exact(&mut [0; 24])?;
        let command = if kept.is_empty() { b"STLS" } else { b"AUTH" };
        client.write_all(&[command.as_slice(), &[0; 20]].concat())?;
        let mut sent = [0; 4];
        let length = client.read(&mut sent).unwrap_or(0);
        kept.push(String::from_utf8_lossy(&sent[..length]).into());
        Ok(true)
    });
    assert!(!rig.run(&["worker", "start"]).success);
    drop(posing);
    assert_eq!(*heard.lock().unwrap(), ["", ""], "adb answered a challenge outside TLS");

    let _adbd = rig.phone.switch_on_wireless_debugging();
    rig.phone.answer("adb -s", Answer::only(End::Exit(0)));
    assert!(!rig.run(&["worker", "start"]).success);
    let launches = rig.phone.commands().into_iter().filter(|command| command.line().contains("worker serve"));
    assert_eq!(
        launches.filter(|command| command.argv[0] == "adb").count(),
        1,
        "a device that left no mark got the worker's secret"
    );
}

#[test]
fn a_phone_that_cannot_pair_is_told_why() {
    let rig = Rig::app();
    assert_has(&rig.run(&["worker", "pair"]).err(), "`pkg install android-tools`");
    assert_has(&rig.run(&["--privilege", "none", "worker", "pair"]).err(), "`privilege` option");
    rig.phone.change(|state| state.api = 29);
    assert_has(&rig.run(&["worker", "pair"]).err(), "needs Android 11");
    assert_has(&Rig::laptop().run(&["worker", "pair"]).err(), "This is not Android");
}
