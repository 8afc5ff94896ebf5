//! `doctor --full`.

use serde_json::Value;
use simulated_phone::ui::{Language, SearchEntry};
use simulated_phone::{Answer, End, Fault, Input, Launcher, Screen};

use super::{checks_of, named};
use crate::support::{Rig, assert_has, assert_lacks};
use crate::worker::rig_with;

const ROWS: [&str; 9] = ["launch", "read", "picture", "tap", "type", "wait", "back", "scroll", "log"];

/// A small screen, since each picture takes long in a debug build.
fn prepared(rig: Rig) -> Rig {
    rig.phone.change(|state| {
        (state.display.width, state.display.height, state.display.density) = (360, 800, 140);
        state.settings_app.is_long = true;
    });
    rig
}

fn full(rig: &Rig, options: &[&str]) -> (bool, Vec<Value>) {
    checks_of(rig, &[options, &["doctor", "--full", "--json"]].concat())
}

#[track_caller]
fn assert_passes(rig: &Rig) {
    let (success, checks) = full(rig, &[]);
    assert!(success, "{checks:#?}");
    let timed = ROWS.iter().flat_map(|row| [format!("{row} (bridge)"), format!("{row} (stock)")]);
    for name in timed.chain(["same tree".into(), "same picture".into(), "notifications".into(), "background".into()]) {
        let check = named(&checks, &name);
        assert!(check["ok"] == true && check["ms"].as_f64().unwrap() > 0.0, "{check:#}");
    }
}

/// Gives the checks, of which the named one must have failed the run with these words.
#[track_caller]
fn assert_fails(rig: &Rig, options: &[&str], name: &str, words: &str) -> Vec<Value> {
    let (success, checks) = full(rig, options);
    let check = named(&checks, name);
    assert!(!success && check["ok"] == false && check["essential"] == true, "{checks:#?}");
    assert_has(check["detail"].as_str().unwrap(), words);
    checks
}

fn with_fault(fault: Fault) -> Rig {
    let rig = prepared(Rig::shell());
    rig.phone.fail(fault);
    rig
}

#[test]
fn it_passes_through_the_worker_and_changes_nothing() {
    let rig = prepared(rig_with(Launcher::Rish));
    rig.phone.show(Screen::Termux);
    rig.phone.change(|state| state.clipboard = "the owner's".into());
    let before = rig.phone.state();
    assert_passes(&rig);

    let after = rig.phone.state();
    let switches = |state: &simulated_phone::State| {
        (state.ui.wifi, state.ui.bluetooth, state.ui.airplane_mode, state.ui.brightness, state.ui.form.submissions)
    };
    assert_eq!(switches(&after), switches(&before));
    assert_eq!((&after.settings, &after.clipboard, &*after.ui.form.query), (&before.settings, &before.clipboard, ""));
    assert_eq!(after.ui.screen(), &Screen::Termux);
    assert!(rig.phone.events().iter().any(|event| event.input == Input::SetText("mcpd 你好 😀".into())));
    assert!(rig.phone.commands().iter().any(|command| command.line().starts_with("input tap")));
    assert_has(&std::fs::read_to_string(rig.state_file("audit.jsonl")).unwrap(), "swipe_screen");
}

#[test]
fn it_passes_in_chinese_when_apps_send_no_events() {
    let rig = prepared(rig_with(Launcher::Rish));
    rig.phone.fail(Fault::SilentApp);
    rig.phone.change(|state| {
        (state.settings_app.language, state.settings_app.search) = (Language::Chinese, SearchEntry::Bar);
    });
    assert_passes(&rig);
}

#[test]
fn it_finds_a_search_that_has_no_id() {
    let rig = prepared(Rig::shell());
    rig.phone.change(|state| {
        (state.settings_app.language, state.settings_app.search) = (Language::Chinese, SearchEntry::UnnamedIcon);
    });
    let (success, checks) = full(&rig, &["--no-bridge"]);
    assert!(success && named(&checks, "type (stock)")["ok"] == true, "{checks:#?}");
}

#[test]
fn what_it_could_not_try_is_not_called_ok() {
    let rig = prepared(Rig::shell());
    rig.phone.change(|state| (state.settings_app.is_long, state.settings_app.search) = (false, SearchEntry::Absent));
    let checks = assert_fails(&rig, &["--no-bridge"], "tap (stock)", "no search was found");
    let scroll = named(&checks, "scroll (stock)");
    assert!(scroll["ok"] == false && scroll["essential"] == false, "{scroll:#}");
    assert!(checks.iter().all(|check| check["name"] != "type (stock)"));
}

#[test]
fn it_catches_swapped_colours() {
    assert_fails(&with_fault(Fault::BridgeSwapsColours), &[], "same picture", "red and blue swapped");
}

#[test]
fn it_catches_a_picture_of_the_wrong_size() {
    let checks =
        assert_fails(&with_fault(Fault::BridgeCropsFrame), &[], "same picture", "360x700, and screencap's 360x800");
    assert_has(named(&checks, "picture (bridge)")["detail"].as_str().unwrap(), "not the shape");
}

#[test]
fn it_catches_a_black_picture() {
    assert_fails(&with_fault(Fault::BlackFrame), &["--no-bridge"], "picture (stock)", "blank");
}

#[test]
fn it_catches_trees_that_differ() {
    assert_fails(&with_fault(Fault::BridgeLosesSummaries), &[], "same tree", "the bridge lacks 2");
}

#[test]
fn it_catches_dropped_text_and_quotes_none() {
    let checks = assert_fails(&with_fault(Fault::DropsKeystrokes), &["--no-bridge"], "type (stock)", "(masked)");
    assert_lacks(named(&checks, "type (stock)")["detail"].as_str().unwrap(), "mcp");
}

#[test]
fn it_catches_refused_input() {
    let checks = assert_fails(&with_fault(Fault::InjectionRefused), &[], "tap (bridge)", "tap_screen");
    assert_has(named(&checks, "tap (stock)")["fix"].as_str().unwrap(), "USB debugging (Security settings)");
}

#[test]
fn it_catches_input_that_is_accepted_and_lost() {
    let rig = prepared(Rig::shell());
    rig.phone.answer("input swipe", Answer::only(End::Success));
    rig.phone.answer("input motionevent", Answer::only(End::Success));
    rig.phone.answer("input keyevent 4", Answer::only(End::Success));
    let checks = assert_fails(&rig, &["--no-bridge"], "scroll (stock)", "did not move");
    assert_has(named(&checks, "back (stock)")["detail"].as_str().unwrap(), "stayed open");
}

#[test]
fn one_working_route_is_not_enough() {
    let checks = assert_fails(&with_fault(Fault::BridgeCannotStart), &[], "bridge", "could not start");
    assert_eq!(named(&checks, "type (stock)")["ok"], true);
}

#[test]
fn it_touches_nothing_on_a_locked_phone_or_a_read_only_daemon() {
    let rig = prepared(Rig::shell());
    assert_fails(&rig, &["--read-only", "--no-bridge"], "launch (stock)", "launch_app");
    rig.phone.change(|state| state.ui.locked = true);
    assert_fails(&rig, &["--no-bridge"], "lock screen", "locked");
    assert!(rig.phone.commands().iter().all(|command| command.argv[0] != "am"));
}

#[test]
fn the_bridge_is_not_blamed_for_what_uiautomator_cannot_read() {
    let checks = assert_fails(&with_fault(Fault::NeverIdle), &[], "tree (stock)", "never stops moving");
    assert_has(named(&checks, "same tree")["detail"].as_str().unwrap(), "not tried");
    assert!(checks.iter().all(|check| !check["fix"].to_string().contains("--no-bridge")), "{checks:#?}");
}
