//! Reading the screen and waiting for it, through the bridge and through the stock commands.

mod changes;
mod protected;
mod status;

use serde_json::json;
use simulated_phone::{Answer, Fault, Lock, Screen};

use crate::support::{Daemon, Rig, assert_has, assert_lacks, eventually};

pub const ROUTES: [&[&str]; 2] = [&[], &["--no-bridge"]];

/// Runs a test on a fresh phone that shows `screen`, once for each route.
pub fn on_both_routes(screen: Screen, test: impl Fn(&Daemon)) {
    on_both_routes_with(&[], screen, test);
}

pub fn on_both_routes_with(options: &[&str], screen: Screen, test: impl Fn(&Daemon)) {
    for route in ROUTES {
        eprintln!("route: {route:?}");
        test(&showing(screen.clone(), &[options, route].concat()));
    }
}

pub fn showing(screen: Screen, options: &[&str]) -> Daemon {
    let daemon = Rig::shell().serve(options);
    daemon.phone.show(screen);
    daemon
}

pub fn stock(screen: Screen) -> Daemon {
    showing(screen, &["--no-bridge"])
}

pub fn outline(daemon: &Daemon) -> String {
    daemon.ok("get_ui_dump", json!({}))
}

/// The ref on the first line of an outline that holds `part`.
#[track_caller]
pub fn ref_of(outline: &str, part: &str) -> String {
    let line = outline.lines().map(str::trim).find(|line| line.starts_with('@') && line.contains(part));
    line.unwrap_or_else(|| panic!("no control with {part} in:\n{outline}")).split(' ').next().unwrap().to_owned()
}

pub fn times_run(daemon: &Daemon, command: &str) -> usize {
    daemon.phone.commands().iter().filter(|run| run.line().starts_with(command)).count()
}

#[test]
fn the_outline_holds_every_window_and_no_picture() {
    on_both_routes(Screen::Form, |daemon| {
        daemon.phone.change(|state| state.ui.keyboard_shown = true);
        let reply = daemon.call("get_ui_dump", json!({}));
        assert!(reply.text.starts_with("com.example.notes 1080x2400"), "{}", reply.text);
        assert!(reply.media.is_empty());
        for part in ["Title", "I agree", "keyboard:"] {
            assert_has(&reply.text, part);
        }
    });
}

#[test]
fn options_narrow_the_outline_or_give_xml() {
    on_both_routes(Screen::Settings, |daemon| {
        let narrowed = daemon.ok("get_ui_dump", json!({ "filter": "bluetooth", "bounds": "true" }));
        assert_has(&narrowed, "\"Bluetooth\"");
        assert_has(&narrowed, "][");
        assert_lacks(&narrowed, "Airplane");
        let xml = daemon.ok("get_ui_dump", json!({ "returned_attributes": "Text, clickable" }));
        assert_has(&xml, "text=\"Bluetooth\"");
        assert_lacks(&xml, "bounds=");
        assert_has(&daemon.err("get_ui_dump", json!({ "returned_attributes": "colour" })), "Unknown attribute");
    });
}

#[test]
fn a_screen_with_no_usable_tree_says_so_and_comes_with_a_picture() {
    on_both_routes(Screen::Game, |daemon| {
        let reply = daemon.call("get_ui_dump", json!({}));
        assert_has(&reply.text, "No usable tree");
        assert_eq!((reply.failed, reply.media.len()), (false, 1));

        daemon.phone.show(Screen::Settings);
        daemon.phone.fail(Fault::OnlySystemBars);
        assert_has(&outline(daemon), "only the system bars");
        assert!(daemon.as_guest("reader", "get_ui_dump").call("get_ui_dump", json!({})).media.is_empty());
    });
}

#[test]
fn the_first_line_says_when_the_screen_is_off_or_locked() {
    on_both_routes(Screen::Settings, |daemon| {
        assert_lacks(&outline(daemon), "locked");
        daemon.phone.change(|state| {
            state.ui.lock = Lock::Pin;
            state.ui.sleep();
        });
        assert_has(outline(daemon).lines().next().unwrap(), "screen off");
        daemon.phone.change(|state| state.ui.awake = true);
        assert_has(outline(daemon).lines().next().unwrap(), "(locked)");
    });
}

#[test]
fn noise_around_a_good_dump_is_ignored() {
    let daemon = stock(Screen::Settings);
    let clean = outline(&daemon);
    for fault in [Fault::DumpStackTrace, Fault::DumpStatusFirst, Fault::DumpStdoutDenied] {
        daemon.phone.fail(fault);
        assert_eq!(outline(&daemon), clean);
    }
}

#[test]
fn a_failed_dump_is_an_error_with_a_picture_and_never_the_old_screen() {
    let daemon = stock(Screen::Settings);
    assert_has(&outline(&daemon), "Bluetooth");
    let folder = daemon.rig.path_of("ANDROID_DATA").join("local/tmp");
    assert_eq!(folder.read_dir().unwrap().count(), 0);
    for (fault, cause) in [
        (Fault::NeverIdle, "never stops moving"),
        (Fault::DumpKilled, "was killed"),
        (Fault::OtherAutomationClient, "Appium"),
        (Fault::DumpTruncated, "UI dump"),
    ] {
        std::fs::write(folder.join("android-mcpd-ui.xml"), r#"<hierarchy><node text="Bluetooth"/></hierarchy>"#)
            .unwrap();
        daemon.phone.fail(fault);
        let reply = daemon.call("get_ui_dump", json!({}));
        assert_has(&reply.text, cause);
        assert_lacks(&reply.text, "Bluetooth");
        assert_eq!((reply.failed, reply.media.len()), (true, 1));
        daemon.phone.mend(fault);
    }
}

#[test]
fn a_dump_that_never_returns_is_stopped() {
    let daemon = stock(Screen::Settings);
    daemon.phone.fail_times(Fault::DumpHangs, 1);
    assert_has(&daemon.err("get_ui_dump", json!({})), "did not answer");
    assert_has(&outline(&daemon), "Bluetooth");
}

#[test]
fn a_null_root_is_tried_once_more() {
    on_both_routes(Screen::Settings, |daemon| {
        daemon.phone.fail_times(Fault::NullRoot, 1);
        assert_has(&outline(daemon), "Bluetooth");
        daemon.phone.fail(Fault::NullRoot);
        assert_has(&outline(daemon), "no window was reported");
    });
}

#[test]
fn reads_that_come_at_once_are_queued() {
    on_both_routes(Screen::Settings, |daemon| {
        std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| assert_has(&outline(daemon), "Wi-Fi")))));
    });
}

#[test]
fn without_shell_rights_each_tool_says_how_to_get_them() {
    let daemon = Rig::app().serve(&["--privilege", "none"]);
    for (tool, arguments) in [
        ("get_ui_dump", json!({})),
        ("get_screenshot", json!({})),
        ("wait_for", json!({ "text": "OK" })),
        ("tap_screen", json!({ "x": 1, "y": 1 })),
        ("send_text", json!({ "text_to_send": "a" })),
    ] {
        assert_has(&daemon.err(tool, arguments), "shell");
    }
}

#[test]
fn wait_for_sees_a_text_or_an_app_come_and_go() {
    on_both_routes(Screen::Settings, |daemon| {
        let looks = || daemon.phone.bridge_requests().len() + times_run(daemon, "dumpsys window");
        let wait_across = |arguments: serde_json::Value, screen| {
            std::thread::scope(|scope| {
                let before = looks();
                let waiting = scope.spawn(|| daemon.ok("wait_for", arguments));
                eventually("it has looked", || looks() > before);
                daemon.phone.show(screen);
                waiting.join().unwrap()
            })
        };
        assert_has(&wait_across(json!({ "text": "i AGREE", "timeout": 45 }), Screen::Form), "\"I agree\"");
        assert_has(&wait_across(json!({ "text": "I agree", "gone": true, "timeout": 45 }), Screen::List), "is gone");
        assert_has(&wait_across(json!({ "app": "com.example.crashy", "timeout": 45 }), Screen::Crashy), "\"Freeze\"");
        assert_has(&wait_across(json!({ "app": "crashy", "gone": true, "timeout": 45 }), Screen::Form), "is gone");
    });
}

#[test]
fn wait_for_fails_with_the_screen_and_takes_no_failed_look_for_gone() {
    let daemon = stock(Screen::Settings);
    let late = daemon.err("wait_for", json!({ "text": "Nowhere", "timeout": 0 }));
    assert_has(&late, "has not appeared");
    assert_has(&late, "Bluetooth");
    assert_has(&daemon.err("wait_for", json!({})), "Give text or app");
    assert_has(&daemon.err("wait_for", json!({ "text": "a", "timeout": -1 })), "timeout");
    daemon.err("wait_for", json!({ "app": "com.android.setings", "gone": true }));
    daemon.phone.fail(Fault::NeverIdle);
    assert_has(&daemon.err("wait_for", json!({ "text": "Wi-Fi", "gone": true, "timeout": 0 })), "not seen to go");
}

#[test]
fn with_the_bridge_reading_picturing_and_tapping_start_no_process() {
    for is_guest in [true, false] {
        let daemon = showing(Screen::Settings, &[]);
        let guest = daemon.as_guest("guest", "screen,input");
        let caller = if is_guest { &guest } else { &daemon };
        outline(&daemon);
        let before = daemon.phone.commands().len();
        outline(caller);
        caller.ok("get_screenshot", json!({}));
        assert_has(&caller.ok("tap_screen", json!({ "text": "Bluetooth" })), "Only what changed");
        let started: Vec<_> = daemon.phone.commands()[before..].iter().map(|command| command.line()).collect();
        assert!(started.is_empty(), "{started:?}");
    }
}

#[test]
fn the_screen_is_neither_read_nor_touched_while_its_windows_are_unknown() {
    on_both_routes(Screen::Settings, |daemon| {
        daemon.phone.answer("dumpsys window", Answer::stderr("Can't find service: window"));
        assert_lacks(&outline(daemon), "Bluetooth");
        assert_has(&daemon.err("tap_screen", json!({ "text": "Bluetooth" })), "no window service");
        daemon.as_guest("guest", "screen").err("get_screenshot", json!({}));
        assert!(daemon.phone.events().is_empty());
    });
}
