//! Arguments as models write them, and the limits on replies.

use serde_json::json;
use simulated_phone::Answer;

use crate::support::{Rig, assert_has};

#[test]
fn loose_spellings_do_what_clean_ones_do() {
    let daemon = Rig::shell().serve(&[]);
    let clean = daemon.ok("get_dumpsys", json!({ "service": "battery", "filter": "100" }));
    assert_eq!(daemon.ok("Get_Dumpsys", json!({ "Service": " BATTERY ", "FILTER": 100 })), clean);

    for arguments in [
        json!({ "x": 5, "y": 900, "observe": false }),
        json!({ "x": "5", "y": " 900 ", "observe": "False", "ref": null }),
        json!({ "X": 5.0, "Y": "900.0", "observe": 0, "imageWidth": "" }),
    ] {
        daemon.ok("tap_screen", arguments);
    }
    let taps: Vec<_> = daemon.phone.events().into_iter().map(|event| event.input).collect();
    assert!(taps.len() == 3 && taps.iter().all(|tap| *tap == taps[0]), "{taps:?}");
}

#[test]
fn a_bad_argument_is_named_and_nothing_is_done() {
    let daemon = Rig::shell().serve(&[]);
    for (tool, arguments, cause) in [
        ("tap_screen", json!({ "x": "left", "y": 5 }), "argument x must be"),
        ("tap_screen", json!({ "x": 5, "y": "NaN" }), "argument y must be"),
        ("tap_screen", json!({ "x": 5, "X": 6, "y": 5 }), "x is given twice"),
        ("tap_screen", json!({ "x": 5, "y": 5, "obsreve": false }), "Did you mean observe?"),
        ("tap_screen", json!({ "x": 5, "y": 5, "observe": "perhaps" }), "observe must be true or false"),
        ("send_text", json!({}), "text_to_send is missing"),
        ("send_text", json!({ "text_to_send": ["a"] }), "text_to_send must be text"),
        ("get_screenshot", json!({ "colour": true }), "Unknown argument \"colour\""),
        ("get_dumpsys", json!({ "service": "account" }), "Use one of: battery"),
    ] {
        assert_has(&daemon.err(tool, arguments), cause);
    }
    assert!(daemon.phone.events().is_empty());
}

#[test]
fn an_unknown_tool_is_a_protocol_error_with_a_suggestion() {
    let error = &Rig::shell().serve(&[]).rpc("tools/call", json!({ "name": "get_screnshot" }))["error"];
    assert_eq!(error["code"], -32602);
    assert_has(error["message"].as_str().unwrap(), "Did you mean get_screenshot?");
}

#[test]
fn long_text_is_cut_between_lines_with_a_note() {
    let daemon = Rig::shell().serve(&[]);
    daemon.phone.answer("dumpsys power", Answer::stdout("一行字\n".repeat(50_000)));
    let text = daemon.ok("get_dumpsys", json!({ "service": "power" }));
    assert!((30_000..=32_000).contains(&text.len()), "{}", text.len());
    assert_has(&text, "一行字\n[Cut: ");
}
