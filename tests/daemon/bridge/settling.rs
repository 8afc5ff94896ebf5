//! Events only hasten a look: an app that sends none is waited for as well as one that does.

use serde_json::json;
use simulated_phone::{Fault, Screen};

use super::{on_settings, read, with_fault};
use crate::support::{Daemon, assert_has, assert_lacks, eventually};

/// The limit of each wait for an event that the bridge was asked for, in ms.
fn waits(daemon: &Daemon) -> Vec<u64> {
    let requests = daemon.phone.bridge_requests();
    requests.iter().filter_map(|line| line.strip_prefix("next ")?.split(' ').nth(1)?.parse().ok()).collect()
}

#[test]
fn a_tap_in_a_silent_app_is_read_once_the_screen_rests() {
    let daemon = with_fault(Fault::SilentApp);
    read(&daemon);
    // One for the look that aims the tap, and two for after it.
    daemon.phone.fail_times(Fault::StillMoving, 3);
    let reply = daemon.ok("tap_screen", json!({ "text": "Bluetooth" }));
    assert_lacks(&reply, "Frame");
    assert_lacks(&reply, "No change");
    assert!(waits(&daemon).iter().all(|limit| *limit <= 200), "{:?}", waits(&daemon));
}

#[test]
fn a_wait_in_a_silent_app_sees_new_text_and_holds_up_no_read() {
    let daemon = with_fault(Fault::SilentApp);
    daemon.phone.show(Screen::List);
    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| daemon.ok("wait_for", json!({ "text": "Arrived", "timeout": 45 })));
        eventually("the wait looks again with no event", || waits(&daemon).len() > 1);
        assert_has(&daemon.ok("get_ui_dump", json!({})), "Item 2");
        assert!(!waiting.is_finished());
        daemon.phone.change(|state| state.ui.items[0] = "Arrived".into());
        assert_has(&waiting.join().unwrap(), "is on the screen");
    });
}

#[test]
fn typing_does_not_wait_for_the_screen_to_rest_between_its_steps() {
    let daemon = on_settings(&[]);
    daemon.phone.show(Screen::Form);
    daemon.ok("send_text", json!({ "text": "Title", "text_to_send": "Hello", "submit": true }));
    let requests = daemon.phone.bridge_requests();
    let names = requests.iter().filter_map(|line| line.split(' ').next());
    let steps: Vec<_> = names.filter(|name| ["touch", "text", "keys", "tree"].contains(name)).collect();
    assert_has(&steps.join(" "), "touch tree text tree keys tree tree");
}
