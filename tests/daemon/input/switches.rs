//! `checked` sets a switch, and a repeat changes nothing.

use serde_json::json;
use simulated_phone::Screen;

use super::{inputs, last_tap, replay_in_turn};
use crate::outline::views::{app, text, view};
use crate::screen::{on_both_routes, outline, ref_of, showing};
use crate::support::assert_has;

#[test]
fn a_switch_is_set_by_its_row_or_its_ref_and_a_repeat_taps_nothing() {
    on_both_routes(Screen::Settings, |daemon| {
        let by_text = json!({ "text": "wifi", "checked": false });
        let by_ref = json!({ "ref": ref_of(&outline(daemon), "Bluetooth"), "checked": true });
        for arguments in [by_text, by_ref] {
            assert!(daemon.ok("tap_screen", arguments.clone()).starts_with("Turned o"));
            assert_has(&daemon.ok("tap_screen", arguments), "already");
        }
        let ui = daemon.phone.state().ui;
        assert_eq!((ui.wifi, ui.bluetooth, inputs(daemon).len()), (false, true, 2));
        assert_has(&daemon.err("tap_screen", json!({ "text": "All items", "checked": true })), "No switch");
    });
}

#[test]
fn a_plain_tap_tells_the_state_as_past() {
    let daemon = showing(Screen::Settings, &[]);
    let reply = daemon.ok("tap_screen", json!({ "text": "Bluetooth" }));
    assert!(reply.lines().next().unwrap().ends_with("\"Bluetooth\", which was off."), "{reply}");
}

#[test]
fn a_caption_stands_for_the_switch_beside_it_and_one_that_stays_fails() {
    let daemon = showing(Screen::Settings, &[]);
    let page = |state: &str| {
        app(&[
            text([40, 400, 700, 500], "通用"),
            text([40, 550, 700, 650], "免打扰"),
            view("Switch", [880, 550, 1040, 650], &format!("clickable checkable {state}"), &[]),
            view("RadioButton", [40, 700, 1040, 800], "clickable checkable checked text='Daily'", &[]),
        ])
    };
    replay_in_turn(&daemon, &[page(""), page("checked")]);
    assert_has(&daemon.err("tap_screen", json!({ "text": "通用", "checked": true })), "No switch");
    assert_has(&daemon.err("tap_screen", json!({ "text": "Daily", "checked": false })), "Choose another");
    assert_has(&daemon.ok("tap_screen", json!({ "text": "免打扰", "checked": true })), "Turned on");
    assert_eq!((last_tap(&daemon), inputs(&daemon).len()), ((960, 600), 1));
    assert_has(&daemon.err("tap_screen", json!({ "text": "免打扰", "checked": false })), "not seen to go off");
}
