//! Swipes, drags and scrolling.

use serde_json::json;
use simulated_phone::{Answer, End, Input, Screen};

use super::{inputs, replay_in_turn};
use crate::outline::views::{app, button, text, view};
use crate::screen::{on_both_routes, outline, ref_of, stock, times_run};
use crate::support::{assert_has, assert_lacks, eventually};

#[test]
fn swipes_and_drags_run_between_their_points() {
    on_both_routes(Screen::List, |daemon| {
        let row = daemon.phone.view("Item 2").unwrap().bounds;
        daemon.ok("swipe_screen", json!({ "text": "Item 2", "x2": 540, "y2": 1500, "drag": true, "observe": false }));
        daemon.ok("swipe_screen", json!({ "x1": 100, "y1": 900, "x2": 540, "y2": 100, "image_width": 540 }));
        let inputs = inputs(daemon);
        assert!(matches!(inputs[0], Input::Drag { from, to: (540, 1500) } if row.contains(from)), "{inputs:?}");
        assert!(matches!(inputs[1], Input::Swipe { from: (200, 1800), to: (1079, 200), .. }), "{inputs:?}");
    });
}

#[test]
fn scrolling_skips_no_row_and_reports_each_end() {
    on_both_routes(Screen::List, |daemon| {
        daemon.phone.change(|state| state.ui.items.truncate(24));
        let mut seen = outline(daemon);
        assert_has(&daemon.ok("swipe_screen", json!({ "direction": "up" })), "End of the list");
        let list = ref_of(&seen, "list");
        let mut replies = (0..6).map(|_| daemon.ok("swipe_screen", json!({ "direction": "Down", "ref": list })));
        assert!(replies.any(|reply| {
            seen += &reply;
            reply.starts_with("End of the list")
        }));
        (1..=24).for_each(|number| assert_has(&seen, &format!("\"Item {number}\"")));
    });
}

#[test]
fn scrolling_goes_on_until_a_text_shows_or_the_list_ends() {
    on_both_routes(Screen::List, |daemon| {
        daemon.phone.change(|state| state.ui.items.truncate(30));
        daemon.ok("swipe_screen", json!({ "direction": "down", "until": "Item 2" }));
        assert_eq!(inputs(daemon), []);
        let found = daemon.ok("swipe_screen", json!({ "direction": "down", "until": "item 21" }));
        assert_has(&found, "\"Item 21\"");
        assert_lacks(&found, "\"Item 30\"");
        let missing = daemon.err("swipe_screen", json!({ "direction": "down", "until": "Item 99" }));
        assert_has(&missing, "End of the list");
        assert_has(&missing, "\"Item 30\"");
    });
}

#[test]
fn a_scroll_keeps_off_the_keyboard_and_claims_no_end_that_it_cannot_see() {
    on_both_routes(Screen::List, |daemon| {
        for screen in [Screen::List, Screen::Form, Screen::Game] {
            daemon.phone.show(screen.clone());
            daemon.phone.change(|state| state.ui.keyboard_shown = true);
            outline(daemon);
            assert_lacks(&daemon.ok("swipe_screen", json!({ "direction": "down" })), "End of the list");
            assert_eq!(daemon.phone.events().pop().unwrap().package.as_deref(), Some(screen.package()));
        }
    });
}

#[test]
fn pausing_ends_a_long_scroll_at_its_next_step() {
    let daemon = stock(Screen::List);
    daemon.phone.answer("input swipe", Answer::only(End::Hold));
    std::thread::scope(|scope| {
        let scroll = scope.spawn(|| daemon.err("swipe_screen", json!({ "direction": "down", "until": "Item 60" })));
        eventually("the first swipe has begun", || times_run(&daemon, "input swipe") == 1);
        std::fs::write(daemon.rig.state_file("paused"), "").unwrap();
        daemon.phone.release("input swipe");
        assert_has(&scroll.join().unwrap(), "paused");
    });
    assert_eq!(inputs(&daemon).len(), 1);
}

#[test]
fn a_sideways_list_is_scrolled_inside_itself() {
    let daemon = stock(Screen::List);
    let tiles: Vec<_> =
        (0..3).map(|tile| button([tile * 360, 400, tile * 360 + 360, 700], &format!("Album {tile}"))).collect();
    daemon.phone.replay(app(&[view("HorizontalScrollView", [0, 400, 1080, 700], "scrollable", &tiles)]), None);
    daemon.ok("swipe_screen", json!({ "direction": "right", "text": "Album 1" }));
    let inputs = inputs(&daemon);
    let is_leftward =
        |input: &Input| matches!(input, Input::Swipe { from: (from, 550), to: (to, 550), .. } if from > to);
    assert!(!inputs.is_empty() && inputs.iter().all(is_leftward), "{inputs:?}");
}

#[test]
fn until_needs_no_direction_and_turns_at_the_end() {
    on_both_routes(Screen::List, |daemon| {
        daemon.phone.change(|state| state.ui.items.truncate(24));
        assert_has(&daemon.ok("swipe_screen", json!({ "until": "Item 24" })), "Scrolls down:");
        // "Item 20" to "Item 24" show, and none of them is this.
        assert_has(&daemon.ok("swipe_screen", json!({ "until": "Item 2" })), "Scrolls down and up:");
        assert!(daemon.phone.view("Item 2").is_some());
    });
}

#[test]
fn until_goes_on_while_only_a_sliver_shows() {
    let daemon = stock(Screen::List);
    let page = |top, bottom| {
        let content = [text([0, 700, 1080, 900], "Small print"), button([0, top, 1080, bottom], "同意")];
        app(&[view("ScrollView", [0, 300, 1080, 2400], "scrollable", &content)])
    };
    for (sliver, finger_goes_up) in [(page(2390, 2400), true), (page(300, 308), false)] {
        replay_in_turn(&daemon, &[sliver, page(1200, 1350)]);
        assert_has(&daemon.ok("swipe_screen", json!({ "direction": "down", "until": "同意" })), "down: 1.");
        let Some(Input::Swipe { from, to, .. }) = inputs(&daemon).pop() else { panic!("no swipe") };
        assert_eq!(to.1 < from.1, finger_goes_up);
    }
    daemon.phone.replay(page(2340, 2400), None);
    assert_has(&daemon.ok("swipe_screen", json!({ "until": "同意" })), "shows. Scrolls down: 1.");
}
