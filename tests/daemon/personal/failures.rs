//! Each way in which termux-api fails.

use std::thread::scope;

use serde_json::{Value, json};
use simulated_phone::termux_api::{Effect, Personal};
use simulated_phone::{Answer, End};

use super::{in_termux, running, started};
use crate::support::{assert_has, assert_lacks, eventually};

fn text_to_a_number() -> Value {
    json!({ "to": "+1 202 555 0100", "text": "Hi" })
}

#[test]
fn a_missing_package_is_named() {
    let daemon = in_termux(Personal::sample(), &[]);
    std::fs::remove_file(daemon.phone.prefix().join("libexec/termux-api")).unwrap();
    assert_has(&daemon.err("get_contacts", json!({})), "pkg install termux-api");
    assert_has(&daemon.err("send_sms", text_to_a_number()), "pkg install termux-api");
}

#[test]
fn a_missing_app_is_named_before_the_deadline_and_leaves_no_process() {
    let daemon = in_termux(Personal::sample(), &[]);
    let app = daemon.phone.packages().change(|packages| packages.remove_entry("com.termux.api")).unwrap();
    assert_has(&daemon.err("get_contacts", json!({})), "The Termux:API app is not installed");
    let error = daemon.err("send_sms", text_to_a_number());
    assert_has(&error, "The Termux:API app is not installed, so nothing was done");
    assert_lacks(&error, "Outcome unknown");
    eventually("termux-api is gone", || running(&daemon) == 0);

    daemon.phone.packages().change(|packages| packages.insert(app.0, app.1));
    assert_has(&daemon.ok("send_sms", text_to_a_number()), "Handed");
}

#[test]
fn each_missing_permission_is_named() {
    let daemon = in_termux(Personal::sample(), &[]);
    for (tool, arguments, permissions) in [
        ("get_contacts", json!({}), "READ_CONTACTS"),
        ("list_sms", json!({}), "READ_SMS"),
        ("list_calls", json!({}), "READ_CALL_LOG"),
        ("send_sms", text_to_a_number(), "READ_PHONE_STATE and SEND_SMS"),
        ("place_call", json!({ "to": "Zhang San" }), "CALL_PHONE"),
        ("get_location", json!({}), "ACCESS_FINE_LOCATION"),
        ("take_photo", json!({}), "CAMERA"),
        ("record_audio", json!({}), "RECORD_AUDIO"),
        ("set_hardware", json!({ "brightness": 50 }), "WRITE_SETTINGS"),
    ] {
        daemon.phone.termux_api().change(|app| app.denied = permissions.split(" and ").map(String::from).collect());
        assert_has(&daemon.err(tool, arguments), &format!("Termux:API lacks the permission {permissions}, so nothing"));
    }
    assert_eq!(daemon.phone.effects(), []);
}

#[test]
fn an_error_with_exit_0_is_an_error() {
    let daemon = in_termux(Personal::sample(), &[]);
    for (printed, named) in [
        ("{\"API_ERROR\": \"No provider\"}\n", "No provider"),
        ("ERROR: Out of order\n", "Out of order"),
        ("", "empty or cut-off"),
        ("[\n  {\n    \"name\": \"Secret", "empty or cut-off"),
        ("[\"Secret\"]", "unknown form"),
    ] {
        daemon.phone.answer("termux-api", Answer::stdout(printed));
        let error = daemon.err("get_contacts", json!({}));
        assert_has(&error, named);
        assert_lacks(&error, "Secret");
    }
    daemon.phone.answer("termux-api", Answer::stdout("Termux:API is not yet available on Google Play\n"));
    assert_has(&daemon.err("send_sms", text_to_a_number()), "not yet available on Google Play");
}

#[test]
fn a_client_that_dies_leaves_the_outcome_unknown() {
    let daemon = in_termux(Personal::sample(), &[]);
    daemon.phone.answer("termux-api", Answer::only(End::Killed));
    assert_has(&daemon.err("send_sms", text_to_a_number()), "Outcome unknown");
    assert_has(&daemon.err("send_sms", text_to_a_number()), "probable repeat");
}

/// One test, so that the deadline is waited for once.
#[test]
fn a_hang_ends_at_the_deadline_and_a_late_message_is_not_sent_twice() {
    let daemon = in_termux(Personal::sample(), &[]);
    daemon.phone.termux_api().change(|app| app.notification_access = false);
    scope(|threads| {
        threads.spawn(|| assert_has(&daemon.err("list_notifications", json!({})), "Notification access"));
        eventually("the list is asked for", || !started(&daemon, "NotificationList").is_empty());
        daemon.phone.termux_api().change(|app| app.frozen = true);
        let error = daemon.err("send_sms", text_to_a_number());
        assert_has(&error, "may still send");
        assert_has(&error, "Outcome unknown");
    });
    assert_eq!(running(&daemon), 0);
    assert_eq!(daemon.phone.effects(), []);

    daemon.phone.thaw_termux_api();
    assert_has(&daemon.err("send_sms", text_to_a_number()), "probable repeat");
    assert_eq!(daemon.phone.effects(), [Effect::Sms { to: "+12025550100".into(), text: "Hi".into(), slot: None }]);
}

#[test]
fn no_more_than_two_run_at_once() {
    let daemon = in_termux(Personal::sample(), &[]);
    daemon.phone.answer("termux-api", Answer::only(End::Hold));
    scope(|threads| {
        for _ in 0..5 {
            threads.spawn(|| assert_has(&daemon.ok("get_contacts", json!({ "query": "Zhang" })), "Zhang San"));
        }
        // `pm` is asked once a call has hung for a second, by when the others have long arrived.
        eventually("two hang", || daemon.phone.commands().iter().filter(|it| it.argv[0] == "pm").count() >= 2);
        let at_once = running(&daemon);
        daemon.phone.release("termux-api");
        assert_eq!(at_once, 2);
    });
}
