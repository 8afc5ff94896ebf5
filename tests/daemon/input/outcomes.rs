//! What is waited for, and what counts as failure.

use serde_json::{Value, json};
use simulated_phone::{Lock, Screen};

use super::{inputs, replay_in_turn};
use crate::outline::views::{app, strip, text, view};
use crate::screen::{on_both_routes, outline, showing, stock};
use crate::support::{assert_has, assert_lacks};

#[test]
fn a_crash_fails_its_step_or_else_the_wait_after_it() {
    let daemon = showing(Screen::Launcher, &[]);
    for (observe, failing) in [(true, "Step 2 failed"), (false, "Step 3 failed")] {
        let steps = json!([
            { "tool": "launch_app", "arguments": { "app": "com.example.crashy", "observe": observe } },
            { "tool": "tap_screen", "arguments": { "text": "Crash", "observe": observe } },
            { "tool": "wait_for", "arguments": { "text": "Crashy", "timeout": 0 } },
        ]);
        let reply = daemon.err("run_steps", json!({ "steps": steps }));
        assert_has(&reply, failing);
        assert_has(&reply, "com.example.crashy crashed");
    }
}

#[test]
fn input_that_names_no_element_is_refused_in_an_app_that_was_not_seen() {
    on_both_routes(Screen::Game, |daemon| {
        let tap = || json!({ "x": 500, "y": 900, "observe": false });
        for look in ["get_ui_dump", "get_screenshot"] {
            daemon.phone.show(Screen::Game);
            daemon.ok(look, json!({}));
            daemon.phone.show(Screen::App { package: "com.example.notes".into(), text: "Diary".into() });
            daemon.phone.change(|state| state.ui.keyboard_shown = true);
            for (tool, arguments) in [
                ("tap_screen", tap()),
                ("swipe_screen", json!({ "x1": 500, "y1": 900, "x2": 500, "y2": 400 })),
                ("swipe_screen", json!({ "direction": "down" })),
                ("send_text", json!({ "text_to_send": "a" })),
                ("perform_system_action", json!({ "action": "ENTER" })),
            ] {
                assert_has(&daemon.err(tool, arguments), "Another app has come to the front");
            }
            outline(daemon);
        }
        assert_eq!(inputs(daemon), []);
        daemon.ok("tap_screen", tap());
        daemon.ok("perform_system_action", json!({ "action": "HOME", "observe": false }));
        daemon.ok("tap_screen", tap());
    });
}

#[test]
fn a_state_is_waited_for() {
    let daemon = showing(Screen::Settings, &[]);
    let holds = |mut arguments: Value| {
        arguments["timeout"] = 0.into();
        !daemon.call("wait_for", arguments).failed
    };
    for is in [true, false] {
        assert_eq!(holds(json!({ "text": "wifi", "checked": is })), is);
        assert_eq!(holds(json!({ "text": "System update", "enabled": is })), !is);
        assert_eq!(holds(json!({ "unlocked": is })), is);
        assert!(!holds(json!({ "text": "Nowhere", "enabled": is })));
    }
    daemon.phone.show(Screen::Form);
    daemon.phone.change(|state| state.ui.form.title = "牛奶".into());
    assert!(holds(json!({ "text": "Title", "value": "牛奶" })) && !holds(json!({ "text": "Title", "value": "牛" })));
    assert!(holds(json!({ "ref": "#body", "value": "" })));
    assert_has(&daemon.err("wait_for", json!({ "checked": true })), "text or ref");

    daemon.phone.change(|state| {
        state.ui.lock = Lock::Pin;
        state.ui.sleep();
    });
    assert!(!holds(json!({ "unlocked": true })));
    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| daemon.ok("wait_for", json!({ "unlocked": true, "timeout": 45 })));
        daemon.phone.change(|state| (state.ui.awake, state.ui.locked) = (true, false));
        assert_has(&waiting.join().unwrap(), "The phone is unlocked");
    });
}

#[test]
fn a_number_that_the_app_lays_out_is_typed_but_one_that_it_changes_is_not() {
    let daemon = stock(Screen::Form);
    let holding =
        |value| app(&[view("EditText", strip(0), &format!("clickable focused hint='No.' text='{value}'"), &[])]);
    for (typed, held, is_right) in [
        ("2025550147", "(202) 555-0147", true),
        ("13800138000", "138 0013 8000", true),
        ("gb29nwbk6016", "GB29 NWBK 6016", true),
        ("1227", "12/27", true),
        ("1000", "$1,000.00", true),
        ("500", "5.00", false),
        ("500", "0.500", false),
        ("-5", "5", false),
        ("2025550147", "202 555 014", false),
    ] {
        replay_in_turn(&daemon, &[holding("No."), holding(held)]);
        let reply = daemon.call("send_text", json!({ "text_to_send": typed }));
        assert_eq!(reply.failed, !is_right, "{}", reply.text);
        assert_has(reply.text.lines().next().unwrap(), &format!("\"{held}\""));
    }
}

#[test]
fn a_filter_keeps_a_figure_with_its_name_and_finds_states_and_either_of_two() {
    let daemon = showing(Screen::Settings, &[]);
    let filtered = |filter: &str| daemon.ok("get_ui_dump", json!({ "filter": filter }));
    for (filter, kept, dropped) in [
        ("off", "Bluetooth", "All items"),
        ("disabled", "System update", "Bluetooth"),
        ("bluetooth|airplane", "Airplane", "All items"),
        ("bluetooth | airplane", "Bluetooth", "All items"),
    ] {
        assert_has(&filtered(filter), kept);
        assert_lacks(&filtered(filter), dropped);
    }
    let tile =
        |left, name, figure| [text([left, 600, left + 400, 650], name), text([left, 670, left + 400, 760], figure)];
    daemon.phone.replay(app(&[tile(50, "Pupils", "31"), tile(600, "出勤率", "87%")].concat()), None);
    assert_has(&filtered("出勤"), "87%");
    assert_lacks(&filtered("出勤"), "31");
}

#[test]
fn a_client_with_the_owners_token_is_not_called_the_owner() {
    let daemon = showing(Screen::Game, &[]);
    let (guest, tap) = (daemon.as_guest("guest", "input"), || json!({ "x": 500, "y": 500, "observe": false }));
    daemon.ok("tap_screen", tap());
    assert_lacks(&guest.err("tap_screen", tap()), "The owner is using");
}
