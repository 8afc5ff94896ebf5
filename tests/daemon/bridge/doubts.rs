//! What Android tells of the screen can be late, partial or wrong.

use serde_json::json;
use simulated_phone::{Answer, Fault, Screen};

use super::{on_settings, read, starts, status, taps, with_fault};
use crate::screen::ROUTES;
use crate::support::{Daemon, assert_has, assert_lacks};

fn dump_without_keyguard(daemon: &Daemon, focus: &str) {
    let dump = format!(
        "  Display: mDisplayId=0\n    init=1080x2400 420dpi cur=1080x2400\n  mCurrentFocus=Window{{1 u0 {focus}/.A}}\n"
    );
    daemon.phone.answer("dumpsys window", Answer::stdout(dump));
}

#[test]
fn a_lock_that_dumpsys_does_not_tell_of_still_stops_a_tap() {
    for (route, has_context) in [(&[][..], true), (&[], false), (&["--no-bridge"], false)] {
        let daemon = on_settings(route);
        dump_without_keyguard(&daemon, "com.android.systemui");
        daemon.phone.change(|state| state.ui.locked = true);
        match has_context {
            // A vendor's lock screen, with no id that is known.
            true => daemon.phone.replay(page("<node text=\"9:41\" bounds=\"[0,0][99,99]\"/>"), None),
            false => daemon.phone.fail(Fault::BridgeHasNoContext),
        }
        assert_has(&daemon.err("tap_screen", json!({ "x": 5, "y": 5 })), "locked");
        assert_eq!(taps(&daemon), 0);

        daemon.phone.change(|state| (state.ui.locked, state.ui.shade_open, state.replay) = (false, true, None));
        daemon.ok("tap_screen", json!({ "x": 5, "y": 5 }));
    }
}

#[test]
fn a_lock_whose_event_has_not_come_stops_a_tap() {
    let daemon = with_fault(Fault::EventsComeLate);
    read(&daemon);
    daemon.phone.change(|state| state.ui.locked = true);
    assert_has(&daemon.err("tap_screen", json!({ "x": 5, "y": 5 })), "locked");
}

#[test]
fn a_refused_dumpsys_is_named_as_that() {
    let daemon = on_settings(&[]);
    daemon.phone.answer("dumpsys window", Answer::stdout("Permission Denial: can't dump WindowManager"));
    assert_has(&daemon.err("tap_screen", json!({ "x": 5, "y": 5 })), "Android refused dumpsys window");
}

#[test]
fn a_context_that_fails_costs_neither_reading_nor_touching() {
    for (fault, bridges) in [(Fault::BridgeHasNoContext, 1), (Fault::ContextCrashesBridge, 2)] {
        let daemon = with_fault(fault);
        read(&daemon);
        assert!(!daemon.phone.bridge_requests().contains(&"lock".into()), "a read needs no Context");
        for _ in 0..2 {
            daemon.ok("tap_screen", json!({ "text": "Bluetooth" }));
        }
        assert_eq!(["app_process", "uiautomator", "input"].map(|name| starts(&daemon, name).len()), [bridges, 0, 0]);
        assert_eq!(taps(&daemon), 2);
    }
}

#[test]
fn a_dump_of_another_app_is_taken_again_and_never_acted_on() {
    let daemon = on_settings(&["--no-bridge"]);
    daemon.phone.fail_times(Fault::DumpOfAnotherApp, 1);
    assert_lacks(&daemon.ok("get_ui_dump", json!({})), "com.example.other");
    daemon.phone.fail(Fault::DumpOfAnotherApp);
    assert_has(&daemon.err("tap_screen", json!({ "text": "Bluetooth" })), "another app");
    assert_eq!(taps(&daemon), 0);
}

#[test]
fn a_tree_that_comes_late_is_waited_for() {
    for route in ROUTES {
        let daemon = on_settings(route);
        daemon.phone.fail_times(Fault::TreeComesLate, 1);
        read(&daemon);
    }
}

fn page(content: &str) -> String {
    let root = "<node package=\"com.example\" bounds=\"[0,0][1080,2400]\">";
    format!("<hierarchy>{root}{content}</node></hierarchy>")
}

#[test]
fn a_game_or_an_empty_web_page_is_waited_for_once() {
    let daemon = on_settings(&["--no-bridge"]);
    let dumps_for_a_read = || {
        let before = starts(&daemon, "uiautomator").len();
        daemon.ok("get_ui_dump", json!({}));
        starts(&daemon, "uiautomator").len() - before
    };
    daemon.phone.show(Screen::Game);
    assert_eq!([dumps_for_a_read(), dumps_for_a_read()], [2, 1]);
    let web =
        r#"<node text="Help" bounds="[0,0][99,99]"/><node class="android.webkit.WebView" bounds="[0,99][1080,2400]"/>"#;
    daemon.phone.replay(page(web), None);
    assert_eq!([dumps_for_a_read(), dumps_for_a_read()], [2, 1]);
}

#[test]
fn a_hung_app_is_named_as_that_and_the_bridge_stays() {
    let daemon = with_fault(Fault::AppHangs);
    assert_has(&daemon.call("get_ui_dump", json!({})).text, "does not answer");
    assert_has(&daemon.err("tap_screen", json!({ "text": "Bluetooth" })), "does not answer");
    assert_has(&status(&daemon), "which is running");
}
