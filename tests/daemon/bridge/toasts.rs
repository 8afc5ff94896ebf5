//! Toasts, which only the bridge hears of.

use serde_json::json;
use simulated_phone::ui::{SETTINGS, TERMUX};

use super::{on_settings, read};
use crate::support::{assert_has, assert_lacks};

#[test]
fn a_toast_is_in_the_reply_of_the_action_that_raised_it_and_of_no_later_one() {
    let daemon = on_settings(&[]);
    daemon.phone.toast_on_input(SETTINGS, "已保存 \"1\"\n100%");
    let tap = || daemon.ok("tap_screen", json!({ "x": 500, "y": 2000 }));
    let reply = tap();
    assert_has(reply.lines().next().unwrap(), r#"Toast: "已保存 \"1\"\n100%"."#);
    assert_lacks(&reply, "No change");
    assert_lacks(&tap(), "Toast");
}

#[test]
fn a_wait_and_a_read_find_a_toast_that_shows() {
    let daemon = on_settings(&[]);
    read(&daemon);
    daemon.phone.toast(SETTINGS, "Message sent");
    assert_has(&daemon.ok("wait_for", json!({ "text": "message SENT" })), "Toast: \"Message sent\"");
    daemon.phone.toast(SETTINGS, "Copied");
    assert_has(&daemon.ok("get_ui_dump", json!({})), "Toast: \"Copied\"");
    assert_has(&daemon.ok("wait_for", json!({ "text": "Copied", "gone": true, "timeout": 30 })), "is gone");
}

#[test]
fn a_protected_apps_toast_is_kept_from_a_guest() {
    let daemon = on_settings(&[]);
    let guest = daemon.as_guest("guest", "screen,input");
    daemon.phone.toast_on_input(TERMUX, "a secret");
    assert_lacks(&guest.ok("tap_screen", json!({ "text": "Bluetooth" })), "a secret");
    guest.err("wait_for", json!({ "text": "secret", "timeout": 1 }));
}
