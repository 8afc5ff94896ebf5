//! Windows that their app marks secure. On the simulated phone, the system's apps are the ones not debuggable.

use android_mcpd::android::window::Status;
use serde_json::json;
use simulated_phone::{Fault, Screen};

use super::{agent, point_of};
use crate::screen::{on_both_routes, outline, showing};
use crate::support::{assert_has, assert_lacks, corpus};

#[test]
fn a_secure_window_is_neither_read_nor_touched_unless_debuggable_or_named() {
    on_both_routes(Screen::Settings, |daemon| {
        daemon.phone.fail(Fault::SecureWindow);
        for arguments in [json!({}), json!({ "returned_attributes": "text" })] {
            let screen = daemon.ok("get_ui_dump", arguments);
            assert_has(&screen, "--secure-apps com.android.settings");
            assert_lacks(&screen, "Bluetooth");
        }
        assert_has(&daemon.err("tap_screen", point_of(daemon, "Bluetooth")), "secure");
        assert_has(&daemon.err("perform_system_action", json!({ "action": "ENTER" })), "secure");
        assert!(daemon.phone.events().is_empty());
        let relayed = daemon.rig.run(&["call", "get_ui_dump", "--apps", "Settings"]).ok();
        assert_lacks(&relayed, "Bluetooth");

        assert_has(&outline(&agent(daemon, &["--apps", "Settings"])), "Bluetooth");
        assert_has(&outline(&daemon.as_console()), "Bluetooth");
        daemon.phone.show(Screen::Form);
        assert_has(&outline(daemon), "I agree");
    });
}

#[test]
fn a_window_that_turns_secure_is_closed_from_the_next_call() {
    on_both_routes(Screen::Settings, |daemon| {
        assert_has(&outline(daemon), "Bluetooth");
        daemon.phone.fail(Fault::SecureWindow);
        assert_has(&daemon.err("tap_screen", point_of(daemon, "Bluetooth")), "secure");
        assert_lacks(&outline(daemon), "Bluetooth");
        daemon.phone.mend(Fault::SecureWindow);
        assert_has(&outline(daemon), "Bluetooth");
    });
}

#[test]
fn while_the_windows_stand_still_no_process_is_started() {
    for (screen, options, text) in [
        (Screen::Settings, ["--secure-apps", "settings"], "Bluetooth"),
        (Screen::Form, ["--deny-apps", "Game"], "I agree"),
    ] {
        let daemon = showing(screen, &options);
        daemon.phone.fail(Fault::SecureWindow);
        outline(&daemon);
        let started = daemon.phone.commands().len();
        assert_has(&outline(&daemon), text);
        daemon.ok("tap_screen", json!({ "text": text }));
        assert_eq!(daemon.phone.commands().len(), started);
    }
}

#[test]
#[ignore = "needs the real captures"]
fn of_the_real_dumps_windows_only_an_authenticators_is_secure() {
    let folder = corpus("dumpsys");
    let files = std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
    let dumps = files.filter(|path| path.file_name().unwrap().to_string_lossy().starts_with("window-"));
    let windows = dumps.flat_map(|path| Status::parse(&String::from_utf8_lossy(&std::fs::read(path).unwrap())).windows);
    let secure: Vec<_> = windows.filter(|window| window.is_secure).map(|window| window.package).collect();
    assert_eq!(secure, ["com.google.android.apps.authenticator2"]);
}
