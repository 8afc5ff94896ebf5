//! The bridge's life, as a client sees it: when it starts, how it fails, and what is used in its place.

mod beyond_taps;
mod clipboard;
mod doubts;
mod settling;
mod toasts;
mod vectors;

use std::io::Write;
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;
use simulated_phone::{Answer, End, Fault, Input, Launcher, Screen};

use crate::support::{Daemon, Rig, assert_has, eventually, is_alive};
use crate::worker::{rig_with, serve_with_rights};

const DEX: &[u8] = include_bytes!("../../src/android/bridge/bridge.dex");

fn on_settings(options: &[&str]) -> Daemon {
    let daemon = Rig::shell().serve(options);
    daemon.phone.show(Screen::Settings);
    daemon
}

fn with_fault(fault: Fault) -> Daemon {
    let daemon = on_settings(&[]);
    daemon.phone.fail(fault);
    daemon
}

/// The pid of each start of a command.
fn starts(daemon: &Daemon, name: &str) -> Vec<u32> {
    daemon.phone.commands().iter().filter(|command| command.argv[0] == name).map(|command| command.pid).collect()
}

#[track_caller]
fn read(daemon: &Daemon) {
    assert_has(&daemon.ok("get_ui_dump", json!({})), "Bluetooth");
}

fn status(daemon: &Daemon) -> String {
    daemon.ok("get_device_info", json!({}))
}

fn taps(daemon: &Daemon) -> usize {
    daemon.phone.events().iter().filter(|event| matches!(event.input, Input::Tap(..))).count()
}

/// Two reads and a tap are served by the stock commands, at the price of this many bridges, all gone.
#[track_caller]
fn assert_falls_back(daemon: &Daemon, bridges: usize, why: &str) {
    read(daemon);
    read(daemon);
    daemon.ok("tap_screen", json!({ "text": "Bluetooth" }));
    assert_eq!((taps(daemon), starts(daemon, "input").len()), (1, 1));
    assert_eq!(starts(daemon, "app_process").len(), bridges);
    eventually("no bridge is left", || !starts(daemon, "app_process").into_iter().any(is_alive));
    assert_has(&status(daemon), why);
}

#[test]
fn starts_on_first_use_from_a_private_copy_and_ends_with_the_daemon() {
    let daemon = on_settings(&[]);
    let dex = daemon.phone.local_tmp().join("android-mcpd-bridge.dex");
    std::fs::write(&dex, "another program").unwrap();
    assert_has(&status(&daemon), "starts on first use");
    assert!(starts(&daemon, "app_process").is_empty());

    read(&daemon);
    read(&daemon);
    assert_has(&status(&daemon), "which is running");
    assert!(std::fs::read(&dex).unwrap() == DEX);
    assert_eq!(dex.metadata().unwrap().permissions().mode() & 0o777, 0o400);
    assert!(starts(&daemon, "uiautomator").is_empty());
    let [bridge] = starts(&daemon, "app_process")[..] else { panic!("not one start") };

    let _rig = daemon.rig.clone();
    daemon.stop(rustix::process::Signal::KILL);
    eventually("the bridge ends", || !is_alive(bridge));
}

#[test]
fn reading_a_screenshot_and_a_tap_start_no_process() {
    let daemon = on_settings(&[]);
    read(&daemon);
    let before = daemon.phone.commands();
    read(&daemon);
    assert_eq!(daemon.call("get_screenshot", json!({})).media.len(), 1);
    assert_has(&daemon.ok("tap_screen", json!({ "text": "Bluetooth" })), r#"switch "Bluetooth" on"#);
    assert!(daemon.phone.state().ui.bluetooth);
    assert_eq!(daemon.phone.commands()[before.len()..], []);
}

#[test]
fn runs_as_the_shell_user_through_the_worker() {
    let daemon = serve_with_rights(&rig_with(Launcher::Su));
    daemon.phone.show(Screen::Settings);
    assert_eq!(daemon.call("get_screenshot", json!({})).media.len(), 1);
    daemon.phone.fail_times(Fault::BridgeLeavesBeforeAction, 1);
    daemon.ok("tap_screen", json!({ "text": "Bluetooth" }));
    assert_eq!(taps(&daemon), 1);
    assert_eq!(
        ["app_process", "uiautomator", "screencap", "input"].map(|name| starts(&daemon, name).len()),
        [2, 0, 0, 0]
    );
    daemon.phone.fail(Fault::BridgeTalksNonsense);
    read(&daemon);
    assert!(!starts(&daemon, "app_process").into_iter().any(is_alive));
}

#[test]
fn a_screen_that_went_off_is_noticed() {
    let daemon = on_settings(&[]);
    read(&daemon);
    daemon.phone.change(|state| state.ui.sleep());
    assert_has(&daemon.ok("get_ui_dump", json!({})), "screen off");
}

#[test]
fn reads_a_screen_that_never_rests() {
    let daemon = with_fault(Fault::NeverIdle);
    assert_has(&daemon.ok("tap_screen", json!({ "text": "Bluetooth" })), "Airplane");
}

#[test]
fn the_option_turns_it_off() {
    let daemon = on_settings(&["--no-bridge"]);
    assert_falls_back(&daemon, 0, "--no-bridge");
    assert!(!daemon.phone.local_tmp().join("android-mcpd-bridge.dex").exists());
}

#[test]
fn a_failed_start_is_paid_for_once() {
    assert_falls_back(&with_fault(Fault::BridgeCannotStart), 1, "could not find class");
}

#[test]
fn a_dex_that_arrives_damaged_is_not_run() {
    let daemon = on_settings(&[]);
    let cat = daemon.phone.system_bin().join("cat");
    let script = format!("#!/bin/sh\n{} \"$@\"; echo damage\n", cat.canonicalize().unwrap().display());
    std::fs::remove_file(&cat).unwrap();
    std::fs::write(&cat, script).unwrap();
    std::fs::set_permissions(&cat, PermissionsExt::from_mode(0o755)).unwrap();
    assert_has(&daemon.ok("get_ui_dump", json!({})), "Bluetooth");
    assert!(starts(&daemon, "app_process").is_empty());
    assert_has(&status(&daemon), "could not be written");
}

#[test]
fn android_7_gets_the_stock_commands() {
    let daemon = on_settings(&[]);
    daemon.phone.change(|state| state.api = 25);
    assert_falls_back(&daemon, 1, "Android 8");
}

#[test]
fn says_when_another_tool_has_the_slot() {
    let daemon = on_settings(&[]);
    daemon.phone.fail_times(Fault::OtherAutomationClient, 1);
    assert_falls_back(&daemon, 1, "Appium");
}

#[test]
fn noise_before_the_greeting_is_skipped() {
    let daemon = with_fault(Fault::BridgeStartsNoisily);
    read(&daemon);
    assert_has(&status(&daemon), "which is running");
}

#[test]
fn a_bridge_that_goes_wrong_later_is_ended() {
    let faults = [
        (Fault::BridgeTalksNonsense, 1, "nonsense"),
        (Fault::BridgeCutsBody, 1, "nonsense"),
        (Fault::BridgeCrashes, 2, "crashed"),
        (Fault::BridgeHangs, 1, "no answer in 8 s"),
    ];
    for (fault, bridges, why) in faults {
        let daemon = on_settings(&[]);
        read(&daemon);
        daemon.phone.fail(fault);
        assert_falls_back(&daemon, bridges, why);
    }
}

#[test]
fn a_frame_that_stops_halfway_is_taken_again_by_screencap() {
    let daemon = on_settings(&[]);
    read(&daemon);
    daemon.phone.fail(Fault::BridgeCutsBody);
    assert_eq!(daemon.call("get_screenshot", json!({})).media.len(), 1);
    assert_eq!(starts(&daemon, "screencap").len(), 1);
}

#[test]
fn a_crash_in_a_read_goes_unnoticed() {
    let daemon = on_settings(&[]);
    read(&daemon);
    daemon.phone.fail_times(Fault::BridgeCrashes, 1);
    read(&daemon);
    assert_eq!((starts(&daemon, "app_process").len(), starts(&daemon, "uiautomator").len()), (2, 0));
}

#[test]
fn an_idle_bridge_frees_the_slot_and_comes_back() {
    let daemon = on_settings(&[]);
    read(&daemon);
    daemon.phone.fail_times(Fault::BridgeGoesIdle, 1);
    eventually("the bridge leaves", || !is_alive(starts(&daemon, "app_process")[0]));
    drop(daemon.phone.connect_automation().expect("the slot is free"));
    read(&daemon);
    assert_eq!((starts(&daemon, "app_process").len(), starts(&daemon, "uiautomator").len()), (2, 0));
}

#[test]
fn an_action_that_meets_an_idle_exit_is_done_once() {
    let daemon = on_settings(&[]);
    daemon.phone.fail_times(Fault::BridgeLeavesBeforeAction, 1);
    daemon.ok("tap_screen", json!({ "text": "Bluetooth" }));
    assert_eq!((taps(&daemon), starts(&daemon, "app_process").len(), starts(&daemon, "input").len()), (1, 2, 0));
}

#[test]
fn an_action_with_an_unknown_outcome_is_not_repeated() {
    for fault in [Fault::BridgeCrashesAfterAction, Fault::BridgeHangsAfterAction] {
        let daemon = with_fault(fault);
        assert_has(&daemon.err("tap_screen", json!({ "text": "Bluetooth" })), "Outcome unknown");
        read(&daemon);
        assert_eq!((taps(&daemon), starts(&daemon, "input").len()), (1, 0), "{fault:?}");
    }
}

#[test]
fn a_refused_touch_goes_to_the_stock_command() {
    let daemon = on_settings(&[]);
    daemon.phone.fail_times(Fault::InjectionRefused, 1);
    daemon.ok("tap_screen", json!({ "text": "Bluetooth" }));
    assert_eq!((taps(&daemon), starts(&daemon, "input").len()), (1, 1));
}

#[test]
fn a_client_that_leaves_during_the_start_spoils_nothing() {
    let daemon = on_settings(&[]);
    daemon.phone.answer("app_process", Answer::only(End::Hold));
    let body =
        json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": "get_ui_dump" } }).to_string();
    let mut client = TcpStream::connect(("127.0.0.1", daemon.port())).unwrap();
    let headers = format!("Host: 127.0.0.1\r\nAuthorization: {}\r\nContent-Type: application/json", daemon.bearer());
    write!(client, "POST /mcp HTTP/1.1\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    eventually("the start begins", || !starts(&daemon, "app_process").is_empty());
    drop(client);
    daemon.rpc("ping", json!({}));
    daemon.phone.release("app_process");
    read(&daemon);
    assert_eq!((starts(&daemon, "app_process").len(), starts(&daemon, "uiautomator").len()), (1, 0));
}

#[test]
fn calls_at_once_share_one_bridge() {
    let daemon = on_settings(&[]);
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| read(&daemon));
            scope.spawn(|| assert_eq!(daemon.call("get_screenshot", json!({})).media.len(), 1));
        }
    });
    assert_eq!(["app_process", "uiautomator", "screencap"].map(|name| starts(&daemon, name).len()), [1, 0, 0]);
}
