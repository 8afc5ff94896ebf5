//! Termux takes no input without `shell`, and no agent without it sees Termux.

use serde_json::json;
use simulated_phone::{Answer, Screen};

use super::{on_both_routes, on_both_routes_with, outline, stock};
use crate::support::{assert_has, assert_lacks};

#[test]
fn no_input_reaches_termux_unless_shell_is_on() {
    on_both_routes(Screen::Termux, |daemon| {
        daemon.phone.change(|state| state.ui.keyboard_shown = true);
        let (x, y) = daemon.phone.view("q").unwrap().bounds.centre();
        for (tool, arguments) in [
            ("tap_screen", json!({ "x": 500, "y": 500 })),
            ("tap_screen", json!({ "x": x, "y": y })),
            ("swipe_screen", json!({ "x1": 500, "y1": 900, "x2": 500, "y2": 300 })),
            ("swipe_screen", json!({ "direction": "down" })),
            ("send_text", json!({ "text_to_send": "id", "submit": true })),
            ("perform_system_action", json!({ "action": "ENTER" })),
            ("perform_system_action", json!({ "action": "UP" })),
            ("run_steps", json!({ "steps": [{ "tool": "send_text", "arguments": { "text_to_send": "id" } }] })),
        ] {
            assert_has(&daemon.err(tool, arguments), "com.termux takes no input");
        }
        assert!(daemon.phone.events().is_empty());
        assert_has(&daemon.ok("perform_system_action", json!({ "action": "HOME" })), "com.android.launcher3");
    });
}

#[test]
fn with_shell_on_only_a_token_that_has_it_types_there() {
    on_both_routes_with(&["--enable", "shell"], Screen::Termux, |daemon| {
        let guest = daemon.as_guest("guest", "screen,input");
        assert_has(&guest.err("send_text", json!({ "text_to_send": "id" })), "takes no input");
        daemon.ok("send_text", json!({ "text_to_send": "ls" }));
        assert_eq!(daemon.phone.state().ui.blind_text, "ls");
    });
}

#[test]
fn only_the_owner_sees_termux() {
    on_both_routes(Screen::Termux, |daemon| {
        daemon.phone.change(|state| state.ui.blind_text = "hunter2".into());
        let guest = daemon.as_guest("guest", "screen,input");
        for (tool, arguments) in [
            ("get_ui_dump", json!({})),
            ("get_ui_dump", json!({ "returned_attributes": "text,content-desc" })),
            ("get_screenshot", json!({})),
            ("get_screenshot", json!({ "marks": true })),
            ("get_screenshot", json!({ "region": [0, 0, 500, 500] })),
            ("tap_screen", json!({ "text": "nothing" })),
            ("perform_system_action", json!({ "action": "VOLUME_UP" })),
        ] {
            let reply = guest.call(tool, arguments);
            assert_lacks(&reply.text, "hunter2");
            assert!(reply.media.is_empty(), "{tool}");
        }
        // Neither answer may tell a right guess from a wrong one.
        for (text, gone) in [("hunter", false), ("hunter", true), ("other", true)] {
            guest.err("wait_for", json!({ "text": text, "gone": gone, "timeout": 0 }));
        }
        assert_lacks(&daemon.call("get_ui_dump", json!({})).text, "hunter2");
        let console = daemon.as_console();
        assert_has(&outline(&console), "hunter2");
        assert_eq!(console.call("get_screenshot", json!({})).media.len(), 1);
    });
}

#[test]
fn a_floating_terminal_that_the_dump_does_not_show_still_counts() {
    let daemon = stock(Screen::Settings);
    daemon.phone.change(|state| state.api = 29);
    let windows = "  Display: mDisplayId=0\n    init=1080x2400 420dpi cur=1080x2400\n  \
        mCurrentFocus=Window{2 u0 com.android.settings/.Settings}\n  \
        Window #0 Window{1 u0 Float}:\n    package=com.termux.window\n    isOnScreen=true\n";
    daemon.phone.answer("dumpsys window", Answer::stdout(windows));
    assert_has(&daemon.err("tap_screen", json!({ "text": "Bluetooth" })), "com.termux.window");
    assert_has(&daemon.as_guest("guest", "screen").err("get_screenshot", json!({})), "com.termux.window");
}

#[test]
fn a_token_that_may_not_read_the_screen_is_not_shown_it_by_an_action() {
    on_both_routes(Screen::Settings, |daemon| {
        let guest = daemon.as_guest("hands", "input");
        for text in ["Bluetooth", "Nowhere", "e", "System"] {
            let reply = guest.call("tap_screen", json!({ "text": text }));
            ["Bluetooth", "Airplane", "Managed"].iter().for_each(|label| assert_lacks(&reply.text, label));
        }
        assert!(daemon.phone.state().ui.bluetooth);
    });
}

#[test]
fn the_terminals_thumbnail_among_the_recent_apps_is_kept_from_a_limited_token() {
    on_both_routes(Screen::Launcher, |daemon| {
        let guest = daemon.as_guest("guest", "screen");
        assert_has(&outline(&guest), "Termux");
        guest.ok("get_screenshot", json!({ "max_size": 100 }));
        let recents = r#"<hierarchy><node package="com.android.launcher3" bounds="[0,0][1080,2400]">
            <node package="com.android.launcher3" content-desc="Termux" bounds="[0,300][130,1900]"/></node></hierarchy>"#;
        daemon.phone.replay(recents, None);
        assert_has(&guest.err("get_screenshot", json!({})), "com.termux is closed");
    });
}
