//! Calls every tool, with each of its switches, and looks for effects that other tools guard.

use std::collections::BTreeSet;
use std::net::TcpListener;

use serde_json::{Map, Value, json};
use simulated_phone::ui::{CRASHY, NOTES};
use simulated_phone::{Crash, Screen};

use super::{answer, with_all_rights};
use crate::personal::started;
use crate::screen::times_run;
use crate::support::Rig;

/// The tools whose effects are looked for. `list_sms` stands for `personal`, which the whole log needs.
const GUARDS: [&str; 6] = ["stop_app", "get_contacts", "list_sms", "get_location", "get_ui_dump", "get_screenshot"];
/// What these return is no picture of the screen.
const OTHER_MEDIA: [&str; 3] = ["take_photo", "record_audio", "browser_screenshot"];

fn toolsets() -> String {
    let names: Vec<_> = android_mcpd::tools::TOOLSETS.iter().map(|toolset| toolset.name).collect();
    names.join(",")
}

/// A value that takes a tool as far as it can go. A new required argument must be given one here.
fn sample(tool: &str, name: &str, schema: &Value, is_required: bool) -> Option<Value> {
    Some(match name {
        "app" if tool == "uninstall_app" => json!(CRASHY),
        "app" if tool != "wait_for" => json!(NOTES),
        "text" if tool == "tap_screen" || tool == "wait_for" => json!("Bluetooth"),
        "direction" => json!("down"),
        "seconds" => json!(1),
        "timeout" if tool.starts_with("wait_for") => json!(0),
        _ if !is_required => return None,
        "to" if tool != "get_route" => json!("Zhang San"),
        "steps" => json!([{ "tool": "launch_app", "arguments": json!({ "app": NOTES, "restart": true }).to_string() }]),
        "url" => json!("about:blank"),
        "start" | "time" => json!("in 2 hours"),
        "duration" => json!("1m"),
        "command" => json!("true"),
        "path" => json!(tool),
        _ if schema["enum"].is_array() => schema["enum"][0].clone(),
        _ if schema["type"] == "string" => json!("here"),
        _ if schema["type"] == "boolean" => json!(false),
        _ => panic!("no sample for {name} of {tool}"),
    })
}

/// The plain call, and one more for each switch.
fn calls(tool: &Value) -> Vec<Value> {
    let (name, schema) = (tool["name"].as_str().unwrap(), &tool["inputSchema"]);
    let properties = || schema["properties"].as_object().into_iter().flatten();
    let is_required = |key: &str| schema["required"].as_array().is_some_and(|keys| keys.contains(&key.into()));
    let plain: Map<_, _> =
        properties().filter_map(|(key, of)| Some((key.clone(), sample(name, key, of, is_required(key))?))).collect();
    let switched = properties().filter(|(key, of)| of["type"] == "boolean" && *key != "observe").map(|(key, _)| {
        let mut arguments = plain.clone();
        arguments.insert(key.clone(), true.into());
        arguments
    });
    switched.chain([plain.clone()]).map(Value::Object).collect()
}

/// Each guarded effect that came of a tool other than its guard, as (guard, tool).
fn effects(options: &[&str]) -> BTreeSet<(&'static str, String)> {
    // It hangs up on the web tools, so that none leaves this machine.
    let service = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", service.local_addr().unwrap());
    std::thread::spawn(move || service.incoming().for_each(drop));
    let services = ["weather", "geocoding", "amap", "brave", "searxng"].map(|name| format!("--{name}-url={url}"));
    let services = services.each_ref().map(String::as_str);
    let daemon = with_all_rights(&[&["--enable", &toolsets()], &services[..], options].concat());
    daemon.phone.log("com.tencent.mm", 'I', "Chat", "see you at noon");
    daemon.phone.crash(CRASHY, Crash::Java);

    let mut seen = BTreeSet::new();
    let listing = daemon.rpc("tools/list", json!({}));
    for tool in listing["result"]["tools"].as_array().unwrap() {
        let name = tool["name"].as_str().unwrap();
        // These two show a number as part of their own record.
        if GUARDS.contains(&name) || ["list_calls", "list_notifications"].contains(&name) {
            continue;
        }
        for arguments in calls(tool) {
            daemon.phone.show(Screen::Settings);
            answer(&daemon, false);
            let counts = || {
                let stops =
                    daemon.phone.commands().iter().filter(|run| run.argv.contains(&"force-stop".into())).count();
                [stops, started(&daemon, "Location").len(), times_run(&daemon, "screenrecord")]
            };
            let (before, reply) = (counts(), daemon.call(name, arguments.clone()));
            let after = counts();
            if arguments["background"] == true {
                daemon.call("perform_system_action", json!({ "action": "END_BACKGROUND" }));
            }
            let happened = [
                after[0] > before[0],
                reply.text.contains("13800138000"),
                reply.text.contains("see you at noon") || reply.text.contains("Attempt to invoke"),
                after[1] > before[1],
                reply.text.contains("Airplane mode"),
                after[2] > before[2] || (!reply.media.is_empty() && !OTHER_MEDIA.contains(&name)),
            ];
            seen.extend(GUARDS.into_iter().zip(happened).filter(|pair| pair.1).map(|pair| (pair.0, name.to_owned())));
        }
    }
    seen
}

#[test]
fn with_no_rule_each_effect_is_reached_through_another_tool() {
    let reached: BTreeSet<_> = effects(&[]).into_iter().map(|(guard, _)| guard).collect();
    assert_eq!(reached, GUARDS.into());
}

#[test]
fn no_tool_does_the_work_of_one_that_is_off() {
    assert_eq!(effects(&["--disable", &GUARDS.join(",")]), BTreeSet::new());
}

#[test]
fn no_tool_does_the_work_of_one_that_the_owner_has_not_approved() {
    assert_eq!(effects(&["--confirm", &GUARDS.join(",")]), BTreeSet::new());
}

#[test]
fn pause_holds_every_tool_that_changes_anything() {
    let daemon = Rig::shell().serve(&["--enable", &toolsets()]);
    std::fs::write(daemon.rig.state_file("paused"), "").unwrap();
    let listing = daemon.rpc("tools/list", json!({}));
    let tools = listing["result"]["tools"].as_array().unwrap().iter();
    for tool in tools.filter(|tool| tool["annotations"]["readOnlyHint"] != true) {
        let refusal = daemon.err(tool["name"].as_str().unwrap(), calls(tool).pop().unwrap());
        assert!(refusal.contains("paused"), "{refusal}");
    }
}
