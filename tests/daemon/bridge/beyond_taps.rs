//! Links inside a text, named actions and pinches: what only the bridge can do.

use serde_json::json;
use simulated_phone::{Input, Screen};

use super::on_settings;
use crate::input::inputs;
use crate::support::{Daemon, assert_has, assert_lacks};

/// The simulated bridge lays the paragraph out in characters of 20 by 50 pixels, 50 to a line.
const INBOX: &str = r#"<hierarchy><node package="com.example" class="android.widget.FrameLayout" bounds="[0,0][1080,2400]">
<node class="android.widget.TextView" text="Privacy Policy" bounds="[0,20][1000,90]"/>
<node class="android.widget.TextView" clickable="true" bounds="[0,100][1000,200]" handle="text"
  text="😀 You accept our Terms and you also accept our Privacy Policy, here and here" links="18-23 48-62 64-68 73-77"/>
<node class="android.widget.LinearLayout" clickable="true" bounds="[0,300][1080,500]" handle="ann"
  actions="7 Archive&#10;8 Mark as read&#10;9 Don't archive">
  <node class="android.widget.TextView" text="Ann" bounds="[0,300][500,500]"/></node>
<node class="android.widget.LinearLayout" bounds="[0,500][1080,700]" handle="bob" actions="7 Upvote">
  <node class="android.widget.Button" clickable="true" text="Bob" bounds="[0,500][500,700]"/></node>
<node class="android.widget.Button" clickable="true" text="Compose" bounds="[0,800][100,900]"/>
</node></hierarchy>"#;

fn on_inbox(options: &[&str]) -> Daemon {
    let daemon = on_settings(options);
    daemon.phone.replay(INBOX, None);
    daemon
}

#[test]
fn a_link_is_tapped_on_its_own_characters() {
    let daemon = on_inbox(&[]);
    let tap = |text| json!({ "text": text, "observe": false });
    assert_eq!(daemon.ok("tap_screen", tap("terms")), "Tapped the link \"Terms\" at 410,125.");
    // It wraps, and a heading says the same.
    daemon.ok("tap_screen", tap("Privacy Policy"));
    for in_doubt in ["here", "You accept", "Privacy"] {
        assert_has(&daemon.err("tap_screen", tap(in_doubt)), "nothing was done");
    }
    assert_eq!(inputs(&daemon), [Input::Tap(410, 125), Input::Tap(110, 175)]);
}

#[test]
fn named_actions_are_listed_when_asked_for_and_performed() {
    let daemon = on_inbox(&[]);
    assert_lacks(&daemon.ok("get_ui_dump", json!({})), "Archive");
    let act = |text, action| json!({ "text": text, "action": action });
    let all = r#""Archive", "Mark as read", "Don't archive"."#;
    assert_has(&daemon.ok("tap_screen", act("Ann", "?")), all);
    assert_has(&daemon.err("tap_screen", act("Ann", "read")), all);
    assert_has(&daemon.err("tap_screen", act("Compose", "Archive")), "no named actions");
    assert_has(&daemon.err("tap_screen", json!({ "x": 5, "y": 5, "action": "Archive" })), "ref or text");
    assert_eq!(inputs(&daemon), []);

    assert_has(&daemon.ok("tap_screen", act("Ann", " archive ")), "Performed");
    daemon.ok("tap_screen", act("Bob", "Upvote"));
    assert_eq!(inputs(&daemon), [Input::Action("Archive".into()), Input::Action("Upvote".into())]);
}

#[test]
fn a_pinch_spreads_or_closes_two_fingers_around_its_place() {
    let daemon = on_settings(&[]);
    daemon.phone.show(Screen::Game);
    daemon.ok("swipe_screen", json!({ "zoom": "in", "x1": 400, "y1": 1000, "observe": false }));
    daemon.ok("swipe_screen", json!({ "zoom": "OUT", "observe": false }));
    let [first, Input::Pinch { from, to }] = &inputs(&daemon)[..] else { panic!("{:?}", inputs(&daemon)) };
    assert_eq!(*first, Input::Pinch { from: [(260, 650), (540, 1350)], to: [(80, 200), (720, 1800)] });
    assert!(from[1].1 - from[0].1 > 2 * (to[1].1 - to[0].1), "{from:?} {to:?}");
}

#[test]
fn a_pinch_that_has_no_room_or_would_reach_termux_is_refused() {
    let daemon = on_inbox(&[]);
    assert_has(&daemon.err("swipe_screen", json!({ "zoom": "in", "text": "Compose" })), "no room");
    assert_has(&daemon.err("swipe_screen", json!({ "zoom": "in", "direction": "up" })), "zoom takes");
    daemon.phone.change(|state| state.replay = None);
    daemon.phone.show(Screen::Termux);
    assert_has(&daemon.err("swipe_screen", json!({ "zoom": "in" })), "com.termux");
    assert_eq!(inputs(&daemon), []);
}

#[test]
fn without_the_bridge_each_is_refused() {
    let daemon = on_inbox(&["--no-bridge"]);
    assert_has(&daemon.err("tap_screen", json!({ "text": "Terms" })), "nothing was done");
    assert_has(&daemon.err("tap_screen", json!({ "text": "Ann", "action": "Archive" })), "Only the bridge");
    assert_has(&daemon.err("swipe_screen", json!({ "zoom": "in" })), "Only the bridge");
    assert_eq!(inputs(&daemon), []);
}
