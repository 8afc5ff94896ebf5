//! A touch lands on the part of its target that shows.

use serde_json::json;
use simulated_phone::{Fault, Input, Screen};

use super::{inputs, last_tap, replay_in_turn, tapped};
use crate::outline::views::{FULL, app, button, display, strip, text, view, window};
use crate::screen::{on_both_routes, showing};
use crate::support::assert_has;

#[test]
fn a_map_is_touched_between_its_search_bar_and_its_sheet() {
    let daemon = showing(Screen::Settings, &[]);
    let results = [button([0, 950, 1080, 1600], "Cafe"), text([0, 1600, 1080, 2400], "Open now")];
    let views = [
        view("View", FULL, "clickable resource-id='map'", &[]),
        view("FrameLayout", [0, 0, 1080, 500], "", &[button([0, 150, 1080, 300], "Search"), text(strip(-1), "Near")]),
        view("ScrollView", [0, 500, 1080, 2400], "scrollable", &[view("View", [0, 900, 1080, 2400], "", &results)]),
    ];
    daemon.phone.replay(app(&views), None);
    let reply = daemon.ok("tap_screen", json!({ "ref": "#map", "observe": false }));
    assert_eq!(last_tap(&daemon), (540, 700));
    assert_has(&reply, "at 540,700.");
    daemon.ok("swipe_screen", json!({ "ref": "#map", "direction": "down", "observe": false }));
    let Some(Input::Swipe { from, to, .. }) = inputs(&daemon).pop() else { panic!("no swipe") };
    assert!([from.1, to.1].iter().all(|y| (500..900).contains(y)), "{from:?} to {to:?}");
}

#[test]
fn a_scrolling_page_covers_the_screen_beneath() {
    let daemon = showing(Screen::Settings, &[]);
    let beneath = [
        button([0, 100, 300, 250], "Menu"),
        text(strip(2), "Unread"),
        button(strip(5), "Erase"),
        button(strip(6), "Back"),
    ];
    let story = [button(strip(0), "Back"), text([0, 550, 1080, 2400], "Once upon a time")];
    let page = view("ScrollView", [0, 300, 1080, 2400], "scrollable", &story);
    let screens = [view("View", FULL, "drawing-order='1'", &beneath), view("View", FULL, "drawing-order='2'", &[page])];
    daemon.phone.replay(app(&screens), None);
    for covered in ["Erase", "Menu"] {
        assert_has(&tapped(&daemon, json!({ "text": covered })).unwrap_err(), "under something");
    }
    daemon.err("wait_for", json!({ "text": "Unread", "timeout": 0 }));
    assert_eq!(tapped(&daemon, json!({ "text": "Back" })).unwrap(), "Back");
    assert_eq!(last_tap(&daemon), (540, 475));
    assert_eq!(tapped(&daemon, json!({ "x": 540, "y": 1200 })).unwrap(), "");
}

#[test]
fn a_backdrop_is_tapped_outside_its_card() {
    let daemon = showing(Screen::Settings, &[]);
    let card = view(
        "View",
        [90, 700, 990, 1700],
        "",
        &[text([140, 750, 940, 850], "Sure?"), button([600, 1550, 940, 1650], "Yes")],
    );
    let backdrop = |inner: &[String]| view("View", FULL, "clickable content-desc='关闭'", inner);
    for dump in [app(&[backdrop(std::slice::from_ref(&card))]), app(&[backdrop(&[]), card.clone()])] {
        daemon.phone.replay(dump, None);
        tapped(&daemon, json!({ "text": "关闭" })).unwrap();
        assert!(!(700..1700).contains(&last_tap(&daemon).1));
        tapped(&daemon, json!({ "text": "Sure?" })).unwrap();
        assert_eq!(last_tap(&daemon), (540, 800));
    }
}

#[test]
fn a_button_is_tapped_through_its_own_touch_target_but_not_through_a_scrim() {
    let daemon = showing(Screen::Settings, &[]);
    let under = |cover| app(&[button([950, 520, 1010, 580], "展开"), view("FrameLayout", cover, "clickable", &[])]);
    daemon.phone.replay(under([880, 480, 1040, 620]), None);
    tapped(&daemon, json!({ "text": "展开" })).unwrap();
    assert_eq!(last_tap(&daemon), (980, 550));
    daemon.phone.replay(under(FULL), None);
    assert_has(&tapped(&daemon, json!({ "text": "展开" })).unwrap_err(), "under something");
}

#[test]
fn the_keyboard_is_closed_to_reach_what_is_under_it() {
    on_both_routes(Screen::Form, |daemon| {
        daemon.ok("tap_screen", json!({ "text": "Title" }));
        let reply = daemon.ok("tap_screen", json!({ "text": "Submit" }));
        assert!(reply.starts_with("Closed the keyboard. Tapped"), "{reply}");
        assert!(matches!(&inputs(daemon)[1..], [Input::Key(key), Input::Tap(..)] if key == "BACK"));
        assert_eq!(daemon.phone.state().ui.form.submissions, 1);
    });
}

#[test]
fn a_view_that_the_keyboard_keeps_out_of_the_tree_is_reached_too() {
    let daemon = showing(Screen::Settings, &[]);
    let page = |views: &[String]| window("APPLICATION", 0, FULL, "active='true'", views);
    let keyboard = window("INPUT_METHOD", 1, [0, 1500, 1080, 2400], "focused='false'", &[]);
    let typing = display(&[keyboard, page(&[text(strip(0), "Sign in")])]);
    let closed = display(&[page(&[text(strip(0), "Sign in"), button(strip(10), "Next")])]);
    replay_in_turn(&daemon, &[typing.clone(), closed.clone()]);
    daemon.ok("tap_screen", json!({ "text": "Next", "observe": false }));
    assert_eq!(last_tap(&daemon), (540, 1975));

    replay_in_turn(&daemon, &[typing.clone(), closed]);
    assert_has(&daemon.err("tap_screen", json!({ "text": "Skip" })), "Closed the keyboard. No element");
    daemon.phone.replay(typing, None);
    assert_has(&daemon.err("tap_screen", json!({ "text": "Next" })), "nothing more was done");
    assert_eq!(inputs(&daemon)[2..], [Input::Key("BACK".into()), Input::Key("BACK".into())]);
}

#[test]
fn the_drawing_order_and_not_the_trees_decides_what_is_on_top() {
    let daemon = showing(Screen::Settings, &[]);
    let sheet = view("Button", [0, 1000, 1080, 2400], "clickable text='Sheet' drawing-order='2'", &[]);
    let page = view("Button", FULL, "clickable text='Page' drawing-order='1'", &[]);
    daemon.phone.replay(app(&[sheet, page]), None);
    for name in ["Sheet", "Page"] {
        assert_eq!(tapped(&daemon, json!({ "text": name })).unwrap(), name);
    }
}

#[test]
fn a_tap_that_waits_for_an_animation_lands_once_and_as_a_tap() {
    on_both_routes(Screen::Form, |daemon| {
        daemon.phone.fail_times(Fault::InjectionWaits, 1);
        daemon.ok("tap_screen", json!({ "text": "Submit" }));
        assert!(matches!(inputs(daemon)[..], [Input::Tap(..)]));
        assert_eq!(daemon.phone.state().ui.form.submissions, 1);
    });
}
