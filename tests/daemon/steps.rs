//! `run_steps`: several calls in one, each through the gate.

use serde_json::{Value, json};
use simulated_phone::Screen;

use crate::input::inputs;
use crate::screen::{on_both_routes, showing};
use crate::support::{assert_has, assert_lacks};

fn tap(text: &str) -> Value {
    json!({ "tool": "tap_screen", "arguments": { "text": text } })
}

#[test]
fn steps_run_in_order_and_only_the_last_screen_is_shown() {
    on_both_routes(Screen::Launcher, |daemon| {
        let steps = json!([
            tap("Notes"),
            { "tool": "wait_for", "arguments": r#"{"text": "I agree"}"# },
            { "tool": "Send-Text", "arguments": { "text": "Title", "text_to_send": "Milk" } },
            { "tool": "perform_system_action", "arguments": { "action": "back" } },
            { "tool": "get_screenshot" },
            tap("Submit"),
        ]);
        let reply = daemon.call("run_steps", json!({ "steps": steps.to_string() }));
        assert!(reply.text.starts_with("Steps done: 6 of 6.\n1. tap_screen: Tapped"), "{}", reply.text);
        assert_eq!((reply.text.matches("com.example.notes").count(), reply.media.len()), (1, 1), "{}", reply.text);
        assert_has(&reply.text, "Saved 1");
        assert_eq!(daemon.phone.state().ui.form.title, "Milk");
    });
}

#[test]
fn the_first_failure_stops_the_rest_and_the_reply_says_which_were_done() {
    on_both_routes(Screen::Settings, |daemon| {
        let reply = daemon.err("run_steps", json!({ "steps": [tap("Bluetooth"), tap("Nowhere"), tap("Airplane")] }));
        assert!(reply.starts_with("Steps done: 1 of 3. Step 2 failed"), "{reply}");
        assert_has(&reply, "Reset options");
        assert_lacks(&reply, "\n3. ");
        assert_eq!(inputs(daemon).len(), 1);
    });
}

#[test]
fn a_step_that_is_wrong_or_not_allowed_stops_all_before_the_first() {
    let daemon = showing(Screen::Settings, &[]);
    let guest = daemon.as_guest("guest", "input");
    for (step, cause) in [
        (json!({ "tool": "tap_screen", "arguments": { "txet": "a" } }), "Unknown argument"),
        (json!({ "tool": "tap_screen", "arguments": "{" }), "not JSON"),
        (json!({ "tool": "tap_scren" }), "tap_screen"),
        (json!({ "tool": "get_screenshot" }), "may not use"),
        (json!({ "tool": "run_steps", "arguments": { "steps": [] } }), "cannot hold itself"),
    ] {
        let reply = guest.err("run_steps", json!({ "steps": [tap("Bluetooth"), step] }));
        assert_has(&reply, "Nothing was done. Step 2");
        assert_has(&reply, cause);
    }
    assert_has(&guest.err("run_steps", json!({ "steps": vec![tap("Bluetooth"); 21] })), "1 to 20");
    assert_eq!(inputs(&daemon), []);
}

#[test]
fn a_password_in_steps_or_a_flow_stays_out_of_the_timeline() {
    let daemon = crate::support::Rig::shell().serve(&["--enable", "flows"]);
    daemon.phone.show(Screen::Form);
    let typing = json!({ "tool": "send_text", "arguments": { "text": "Password", "text_to_send": "Sesame" } });
    daemon.ok("run_steps", json!({ "steps": [typing, tap("Password")] }));
    let yaml = "appId: com.example.notes\n---\n- tapOn: Password\n- inputText: Sesame\n- inputText: ${WORD}\n";
    daemon.ok("save_flow", json!({ "name": "enter", "yaml": yaml }));
    daemon.ok("run_flow", json!({ "name": "enter", "variables": ["WORD=Sesame2"] }));
    assert_has(&daemon.phone.state().ui.form.password, "Sesame2");

    let console = daemon.as_console();
    let timeline = console.http("GET", "/console/activity", &[("authorization", &console.bearer())], b"").body;
    assert_has(&timeline, "type a password into");
    assert_lacks(&timeline, "Sesame");
}
