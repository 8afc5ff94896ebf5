//! Taps and keys, through the bridge and through the stock commands.

mod covers;
mod matching;
mod outcomes;
mod places;
mod stray;
mod swipes;
mod switches;

use serde_json::{Value, json};
use simulated_phone::{Advance, Answer, Capture, End, Fault, Input, Lock, Screen};

use crate::screen::{on_both_routes, on_both_routes_with, outline, ref_of, showing, stock, times_run};
use crate::support::{Daemon, assert_has, assert_lacks};

pub fn inputs(daemon: &Daemon) -> Vec<Input> {
    daemon.phone.events().into_iter().map(|event| event.input).collect()
}

/// The view that a tap with these arguments reaches, or the refusal, after which nothing may have been touched.
pub fn tapped(daemon: &Daemon, mut arguments: Value) -> Result<String, String> {
    let before = inputs(daemon).len();
    arguments["observe"] = false.into();
    let reply = daemon.call("tap_screen", arguments);
    assert_eq!(inputs(daemon).len(), before + usize::from(!reply.failed), "{}", reply.text);
    if reply.failed { Err(reply.text) } else { Ok(daemon.phone.events().pop().unwrap().view.unwrap_or_default()) }
}

/// Where the last tap landed.
pub fn last_tap(daemon: &Daemon) -> (i32, i32) {
    let Some(Input::Tap(x, y)) = inputs(daemon).pop() else { panic!("{:?}", inputs(daemon)) };
    (x, y)
}

/// Shows each dump in turn, moving on at every touch or key.
pub fn replay_in_turn(daemon: &Daemon, dumps: &[String]) {
    let captures: Vec<_> = dumps.iter().map(|dump| Capture { xml: dump.clone().into(), picture: None }).collect();
    daemon.phone.replay_all(&captures, Advance::OnInput).unwrap();
}

fn last_view(daemon: &Daemon) -> String {
    daemon.phone.events().pop().unwrap().view.unwrap()
}

#[test]
fn a_tap_by_ref_id_or_text_returns_the_new_screen() {
    on_both_routes(Screen::Settings, |daemon| {
        daemon.ok("tap_screen", json!({ "ref": ref_of(&outline(daemon), "Bluetooth") }));
        daemon.ok("tap_screen", json!({ "ref": "#wifi_switch" }));
        let ui = daemon.phone.state().ui;
        assert!(ui.bluetooth && !ui.wifi);
        let reply = daemon.ok("tap_screen", json!({ "text": "all ITEMS" }));
        assert!(reply.starts_with("Tapped @"), "{reply}");
        assert_has(&reply, "\"Item 3\"");
        assert_lacks(&reply, "No change");
    });
}

#[test]
fn an_action_says_when_nothing_changed_and_skips_the_look_when_asked() {
    on_both_routes(Screen::Item("Wi-Fi".into()), |daemon| {
        outline(daemon);
        assert_has(&daemon.ok("tap_screen", json!({ "x": 500, "y": 1500 })), "No change has been seen yet.");
        let dumps = times_run(daemon, "uiautomator");
        assert_eq!(daemon.ok("tap_screen", json!({ "x": "500", "y": 1500.0, "observe": false })), "Tapped 500,1500.");
        assert_eq!(times_run(daemon, "uiautomator"), dumps);
    });
}

#[test]
fn what_is_gone_ambiguous_or_disabled_is_not_tapped() {
    on_both_routes(Screen::List, |daemon| {
        let row = ref_of(&outline(daemon), "\"Item 2\"");
        assert_has(&daemon.err("tap_screen", json!({ "text": "Item" })), &row);
        daemon.phone.change(|state| state.ui.items.remove(1));
        let gone = daemon.err("tap_screen", json!({ "ref": row }));
        assert_has(&gone, "is gone");
        assert_has(&gone, "\"Item 3\"");

        daemon.phone.show(Screen::Settings);
        assert_has(&daemon.err("tap_screen", json!({ "text": "System update" })), "disabled");
        assert_eq!(inputs(daemon), []);
    });
}

#[test]
fn a_ref_follows_its_row_and_a_repeat_cannot_undo_a_switch() {
    on_both_routes(Screen::List, |daemon| {
        let row = ref_of(&outline(daemon), "\"Item 5\"");
        daemon.phone.change(|state| state.ui.items.swap(0, 4));
        assert_has(&daemon.ok("tap_screen", json!({ "ref": row })), "Details of Item 5");

        daemon.phone.show(Screen::Settings);
        let switch = json!({ "ref": ref_of(&outline(daemon), "switch on") });
        daemon.ok("tap_screen", switch.clone());
        daemon.err("tap_screen", switch);
        assert!(!daemon.phone.state().ui.wifi);
    });
}

#[test]
fn a_point_read_from_a_screenshot_lands_on_any_display() {
    on_both_routes(Screen::Settings, |daemon| {
        for (height, size, rotation) in [(2424, None, 0), (2400, Some((720, 1600)), 0), (2400, None, 1)] {
            daemon.phone.change(|state| {
                (state.display.height, state.display.override_size, state.display.rotation) = (height, size, rotation);
            });
            let picture = daemon.call("get_screenshot", json!({ "max_size": 500 })).media.pop().unwrap().1;
            let image_width = image::load_from_memory(&picture).unwrap().width();
            let scale = f64::from(image_width) / f64::from(daemon.phone.state().size().0);
            let (x, y) = daemon.phone.view("wifi_switch").unwrap().bounds.centre();
            let [x, y] = [x, y].map(|value| (f64::from(value) * scale).round());
            daemon.ok("tap_screen", json!({ "x": x, "y": y, "image_width": image_width }));
            assert_eq!(last_view(daemon), "wifi_switch");
        }
    });
}

#[test]
fn bad_arguments_are_refused_before_anything_is_touched() {
    let daemon = stock(Screen::Settings);
    for (tool, arguments, cause) in [
        ("tap_screen", json!({}), "Say what to tap"),
        ("tap_screen", json!({ "x": 5 }), "y is missing"),
        ("tap_screen", json!({ "x": 1200, "y": 5 }), "outside the 1080x2400 screen"),
        ("tap_screen", json!({ "x": -5, "y": 5 }), "outside"),
        ("tap_screen", json!({ "x": 600, "y": 5, "image_width": 540 }), "outside"),
        ("tap_screen", json!({ "x": 5, "y": 5, "text": "Wi-Fi" }), "not both"),
        ("tap_screen", json!({ "ref": "12" }), "is not a ref"),
        ("tap_screen", json!({ "text": "Wi-Fi", "long_press": true, "double_tap": true }), "only one"),
        ("tap_screen", json!({ "text": "Bluetooth", "percent": 5 }), "not a slider"),
        ("swipe_screen", json!({ "x1": 5, "y1": 5 }), "Give a direction"),
        ("tap_screen", json!({ "x": 5, "y": 5, "checked": true }), "ref or text"),
        ("tap_screen", json!({ "x": 5, "y": 5, "in": "Wi-Fi" }), "Give text or ref too"),
        ("swipe_screen", json!({ "direction": "up", "x2": 5, "y2": 5 }), "takes no points"),
        ("perform_system_action", json!({ "action": "PASTE" }), "Unknown action"),
        ("perform_system_action", json!({ "action": "5" }), "Unknown action"),
    ] {
        assert_has(&daemon.err(tool, arguments), cause);
    }
    assert_eq!(inputs(&daemon), []);
}

#[test]
fn long_presses_double_taps_and_sliders() {
    on_both_routes(Screen::List, |daemon| {
        assert_has(&daemon.ok("tap_screen", json!({ "text": "Item 3", "long_press": true })), "Remove it?");
        daemon.phone.show(Screen::Game);
        outline(daemon);
        daemon.ok("tap_screen", json!({ "x": 300, "y": 900, "double_tap": true, "observe": false }));
        assert_eq!(inputs(daemon)[1..], [Input::Tap(300, 900), Input::Tap(300, 900)]);

        daemon.phone.show(Screen::Settings);
        daemon.ok("tap_screen", json!({ "ref": "brightness", "percent": 75 }));
        let tolerance = if daemon.phone.bridge_requests().is_empty() { 3 } else { 0 };
        assert!(daemon.phone.state().ui.brightness.abs_diff(75) <= tolerance);
    });
}

#[test]
fn system_actions_send_androids_keys_however_they_are_spelt() {
    on_both_routes(Screen::Game, |daemon| {
        let keys = "enter=ENTER tab=TAB Esc=ESCAPE backspace=DEL FORWARD_DEL=FORWARD_DEL up=DPAD_UP down=DPAD_DOWN \
            KEYCODE_DPAD_LEFT=DPAD_LEFT right=DPAD_RIGHT center=DPAD_CENTER page-up=PAGE_UP PageDown=PAGE_DOWN \
            MOVE_HOME=MOVE_HOME MOVE_END=MOVE_END menu=MENU play_pause=MEDIA_PLAY_PAUSE next_track=MEDIA_NEXT \
            previous_track=MEDIA_PREVIOUS volume_up=VOLUME_UP volume_down=VOLUME_DOWN mute=VOLUME_MUTE back=BACK \
            recent_apps=APP_SWITCH home=HOME";
        for (action, key) in keys.split(' ').filter_map(|pair| pair.split_once('=')) {
            daemon.ok("perform_system_action", json!({ "action": action, "observe": false }));
            assert_eq!(inputs(daemon).pop(), Some(Input::Key(key.into())));
        }
        assert_has(&daemon.ok("perform_system_action", json!({ "action": "notifications" })), "No notifications");
    });
}

#[test]
fn the_lock_screen_takes_only_wake() {
    on_both_routes(Screen::Settings, |daemon| {
        outline(daemon);
        let refuses = |cause| {
            let before = inputs(daemon);
            for (tool, arguments) in [
                ("tap_screen", json!({ "x": 500, "y": 500 })),
                ("swipe_screen", json!({ "direction": "down" })),
                ("send_text", json!({ "text_to_send": "1234" })),
                ("perform_system_action", json!({ "action": "BACK" })),
            ] {
                assert_has(&daemon.err(tool, arguments), cause);
            }
            assert_eq!(inputs(daemon), before);
        };
        daemon.phone.change(|state| state.ui.sleep());
        refuses("screen is off");
        assert_has(&daemon.ok("perform_system_action", json!({ "action": "WAKE" })), "Airplane mode");

        daemon.phone.change(|state| {
            state.ui.lock = Lock::Pin;
            state.ui.sleep();
        });
        assert_has(&daemon.ok("perform_system_action", json!({ "action": "WAKE" })), "(locked)");
        refuses("is locked");
    });
}

#[test]
fn acting_holds_the_screen_and_the_owner_can_take_it() {
    let daemon = showing(Screen::Game, &[]);
    let [first, second] = ["first", "second"].map(|name| daemon.as_guest(name, "screen,input"));
    let tap = || json!({ "x": 500, "y": 500, "observe": false });
    second.err("tap_screen", json!({ "text": "Nowhere" }));
    first.ok("tap_screen", tap());
    assert_has(&second.err("tap_screen", tap()), "\"first\" is using the screen");
    outline(&second);
    first.ok("tap_screen", tap());
    assert_has(&daemon.err("tap_screen", tap()), "\"first\" is using the screen");
    daemon.as_console().ok("tap_screen", tap());
    assert_has(&first.err("tap_screen", tap()), "The owner is using the screen");
    assert_eq!(inputs(&daemon).len(), 3);
}

#[test]
fn a_dry_run_names_the_target_and_touches_nothing() {
    on_both_routes_with(&["--dry-run"], Screen::Form, |daemon| {
        assert_has(&daemon.ok("tap_screen", json!({ "text": "i agree" })), "\"I agree\"");
        assert_has(&daemon.ok("send_text", json!({ "text": "Body", "text_to_send": "你好" })), "Would type \"你好\"");
        assert_lacks(&daemon.ok("send_text", json!({ "text": "Password", "text_to_send": "hunter2" })), "hunter2");
        assert_eq!((inputs(daemon), daemon.phone.state().clipboard), (vec![], String::new()));
    });
}

#[test]
fn a_crash_is_told_and_an_exit_is_not_taken_for_one() {
    on_both_routes(Screen::Crashy, |daemon| {
        assert_lacks(&daemon.ok("tap_screen", json!({ "text": "Quit" })), "crashed");
        daemon.phone.show(Screen::Crashy);
        let reply = daemon.err("tap_screen", json!({ "text": "Crash" }));
        assert_has(reply.lines().next().unwrap(), "com.example.crashy crashed: \"java.lang.");
        daemon.phone.show(Screen::Crashy);
        assert_has(&daemon.err("tap_screen", json!({ "text": "Freeze" })), "is not responding");
    });
}

#[test]
fn refused_injection_names_the_setting() {
    on_both_routes(Screen::Settings, |daemon| {
        daemon.phone.fail(Fault::InjectionRefused);
        for api in [30, 34] {
            daemon.phone.change(|state| state.api = api);
            assert_has(&daemon.err("tap_screen", json!({ "text": "Bluetooth" })), "USB debugging (Security Settings)");
        }
    });
}

#[test]
fn an_action_that_happened_is_not_failed_by_the_look_after_it() {
    let daemon = stock(Screen::Settings);
    daemon.phone.fail(Fault::NeverIdle);
    assert_has(&daemon.err("tap_screen", json!({ "text": "Bluetooth" })), "Nothing was done");
    let (x, y) = daemon.phone.view("wifi_switch").unwrap().bounds.centre();
    let reply = daemon.call("tap_screen", json!({ "x": x, "y": y }));
    assert_has(&reply.text, "never stops moving");
    assert_eq!((reply.failed, reply.media.len(), inputs(&daemon).len()), (false, 1, 1));
}

#[test]
fn a_screen_that_never_rests_is_still_reported_by_the_bridge() {
    let daemon = showing(Screen::Settings, &[]);
    daemon.phone.fail(Fault::NeverIdle);
    assert_has(&daemon.ok("tap_screen", json!({ "text": "All items" })), "\"Item 3\"");
}

#[test]
fn an_action_whose_outcome_is_unknown_is_said_to_be_and_not_repeated() {
    let daemon = showing(Screen::Settings, &[]);
    daemon.phone.fail(Fault::BridgeCrashesAfterAction);
    assert_has(&daemon.err("tap_screen", json!({ "text": "Bluetooth" })), "Outcome unknown");
    assert_eq!((inputs(&daemon).len(), times_run(&daemon, "input")), (1, 0));

    let daemon = stock(Screen::Settings);
    daemon.phone.answer("input", Answer::only(End::Killed));
    assert_has(&daemon.err("tap_screen", json!({ "text": "Bluetooth" })), "Outcome unknown");
    assert_eq!(times_run(&daemon, "input"), 1);
}
