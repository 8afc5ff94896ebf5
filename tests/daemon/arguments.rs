//! Arguments as models write them, and the limits on replies.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use simulated_phone::Answer;

use crate::authority::with_all_rights;
use crate::support::{Daemon, Rig, assert_has, assert_lacks};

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

/// Each argument of each tool: the tool's name, its own, and its schema.
fn walk(daemon: &Daemon) -> Vec<(String, String, Value)> {
    let listing = daemon.rpc("tools/list", json!({}));
    let tools = listing["result"]["tools"].as_array().unwrap().iter();
    let arguments = tools.flat_map(|tool| {
        let properties = tool["inputSchema"]["properties"].as_object().unwrap().iter();
        properties.map(|(name, schema)| (tool["name"].as_str().unwrap().into(), name.clone(), schema.clone()))
    });
    arguments.collect()
}

#[test]
fn an_argument_means_the_same_in_every_tool() {
    let toolsets = Vec::from_iter(android_mcpd::tools::TOOLSETS.iter().map(|toolset| toolset.name)).join(",");
    let daemon = with_all_rights(&["--enable", &toolsets, "--dry-run"]);
    let call = |tool: &str, mut arguments: Value| {
        let required = match tool {
            "set_app_permission" => json!({ "permission": "CAMERA", "granted": true }),
            "set_alarm" => json!({ "time": "07:00" }),
            "set_timer" => json!({ "duration": "1m" }),
            "wait_for" | "wait_for_message" => json!({ "timeout": 0 }),
            _ => json!({}),
        };
        arguments.as_object_mut().unwrap().extend(required.as_object().unwrap().clone());
        daemon.call(tool, arguments).text
    };
    let mut seen = BTreeSet::new();
    for (tool, name, schema) in walk(&daemon) {
        let is_fixed = (&*tool, &*name) == ("get_logcat_output", "app_package");
        let is_another_name = ["package", "timeout_", "wait_"].iter().any(|part| name.contains(part));
        assert!(is_fixed || !is_another_name, "{tool} has {name}");
        match &*name {
            "app" | "app_package" => {
                assert_has(&call(&tool, json!({ "app": "No Such App" })), "No Such App");
                let [by_name, by_package] = [json!({ "app": "微信" }), json!({ "package": "com.tencent.mm" })];
                // Less the label, and what differs from call to call: times and cursors.
                let words = |arguments| {
                    call(&tool, arguments).replace(" \"WeChat\"", "").replace(|it: char| it.is_ascii_hexdigit(), "")
                };
                assert_eq!(words(by_name), words(by_package), "{tool}");
            }
            "timeout" => {
                assert!(schema["type"] == "number" && schema["maximum"].as_f64().unwrap() <= 50.0, "{tool}");
                assert_has(schema["description"].as_str().unwrap(), "Seconds");
                assert_has(&daemon.err(&tool, json!({ "timeout_seconds": "2 minutes" })), "timeout must be at most");
            }
            "since" => {
                let ask = |since| call(&tool, json!({ "since": since }));
                assert_has(&ask("soon"), "since cannot be \"soon\"");
                for since in ["2h", "yesterday", "monday", "14:30", "2026-03-01 14:30", "昨天下午3点"] {
                    assert_lacks(&ask(since), "since cannot");
                }
            }
            _ => continue,
        }
        seen.insert(name);
    }
    assert_eq!(Vec::from_iter(seen), ["app", "app_package", "since", "timeout"]);
}
