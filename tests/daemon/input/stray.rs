//! Input never lands on something that was not named.

use serde_json::json;
use simulated_phone::{Answer, Crash, End, Input, Screen};

use super::inputs;
use crate::outline::views::{FULL, app, display, strip, text, view, window};
use crate::screen::{on_both_routes, stock, times_run};
use crate::support::{assert_has, eventually};

#[test]
fn no_key_goes_to_the_other_half_of_a_split_screen() {
    on_both_routes(Screen::Form, |daemon| {
        let half = |layer, top, attributes, hint| {
            let field = view(
                "EditText",
                [0, top + 300, 1080, top + 450],
                &format!("clickable enabled focused hint='{hint}'"),
                &[],
            );
            window("APPLICATION", layer, [0, top, 1080, top + 1200], attributes, &[field])
        };
        daemon.phone.replay(
            display(&[half(1, 0, "active='false'", "PIN"), half(2, 1200, "active='true' focused='true'", "Message")]),
            None,
        );
        let error = daemon.err("send_text", json!({ "text": "PIN", "text_to_send": "4321", "submit": true }));
        assert_has(&error, "not seen to take the focus");
        assert!(matches!(inputs(daemon)[..], [Input::Tap(..)]), "{:?}", inputs(daemon));
    });
}

#[test]
fn a_sideways_scroll_neither_swipes_a_row_aside_nor_presses_one() {
    on_both_routes(Screen::List, |daemon| {
        assert_has(
            &daemon.err("swipe_screen", json!({ "direction": "left", "text": "Item 2" })),
            "scrolls up and down",
        );
        daemon.phone.show(Screen::Settings);
        assert_has(&daemon.err("swipe_screen", json!({ "direction": "right" })), "would press a control");
        assert!(inputs(daemon).is_empty());
    });
}

#[test]
fn a_tap_on_a_list_opens_no_row() {
    let daemon = stock(Screen::List);
    let rows: Vec<_> =
        (0..10).map(|row| view("LinearLayout", strip(row), "", &[text(strip(row), &format!("File {row}"))])).collect();
    let list =
        view("ListView", [0, strip(0)[1], FULL[2], strip(9)[3]], "clickable scrollable resource-id='files'", &rows);
    daemon.phone.replay(app(&[list]), None);
    assert_has(&daemon.err("tap_screen", json!({ "ref": "#files" })), "no spot of its own");
    assert!(inputs(&daemon).is_empty());
}

#[test]
fn a_crash_is_told_though_the_app_stays_in_front() {
    let daemon = stock(Screen::Crashy);
    daemon.phone.replay(app(&[view("Button", strip(0), "clickable text='Go'", &[])]), None);
    let tap = || daemon.err("tap_screen", json!({ "text": "Go" }));
    daemon.phone.answer("input", Answer::only(End::Hold));
    let reply = std::thread::scope(|scope| {
        let tapping = scope.spawn(tap);
        eventually("the tap is under way", || times_run(&daemon, "input") == 1);
        daemon.phone.crash("com.example", Crash::Java);
        daemon.phone.release("input");
        tapping.join().unwrap()
    });
    assert_has(&reply, "com.example crashed");
}
