//! The listing: its schemas, its annotations, and what is on.

use serde_json::{Value, json};

use crate::support::{Rig, assert_has};

const OFF_BY_DEFAULT: &str =
    "alerts,personal,messaging,organizer,sensors,manage,files,files-write,shell,browser,maps,web";

fn all_tools() -> Vec<Value> {
    serde_json::from_str(&Rig::shell().run(&["--enable", OFF_BY_DEFAULT, "tools", "--json"]).ok()).unwrap()
}

fn lint(schema: &Value, place: &str) {
    const KEYWORDS: [&str; 11] = [
        "type",
        "description",
        "properties",
        "required",
        "items",
        "enum",
        "default",
        "minimum",
        "maximum",
        "minItems",
        "maxItems",
    ];
    let keywords = schema.as_object().unwrap_or_else(|| panic!("{place} is {schema}"));
    assert!(keywords.keys().all(|key| KEYWORDS.contains(&key.as_str())), "{place}: {schema}");
    assert!(schema["enum"].as_array().into_iter().flatten().all(Value::is_string), "{place}");
    match schema["type"].as_str() {
        Some("array") => lint(&schema["items"], place),
        Some("object") => {
            let properties = schema["properties"].as_object().unwrap_or_else(|| panic!("{place} has no properties"));
            properties.iter().for_each(|(name, property)| lint(property, &format!("{place}.{name}")));
        }
        Some("string" | "integer" | "number" | "boolean") => {}
        _ => panic!("{place} has no plain type: {schema}"),
    }
}

#[test]
fn every_schema_is_flat_and_every_name_fits_every_client() {
    for tool in all_tools() {
        let name = tool["name"].as_str().unwrap();
        assert!(name.len() <= 32 && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_'), "{name}");
        assert!((20..1024).contains(&tool["description"].as_str().unwrap().len()), "{name}");
        assert!(tool["inputSchema"].to_string().len() < 4000 && tool.get("outputSchema").is_none(), "{name}");
        assert_eq!(tool["inputSchema"]["type"], "object");
        lint(&tool["inputSchema"], name);
    }
}

#[test]
fn annotations_are_true_and_read_only_follows_them() {
    let tools = all_tools();
    let hint =
        |name: &str, hint: &str| tools.iter().find(|tool| tool["name"] == name).unwrap()["annotations"][hint].clone();
    for name in ["tap_screen", "send_sms", "run_shell", "delete_file", "uninstall_app", "clear_app_data"] {
        assert_eq!((hint(name, "readOnlyHint"), hint(name, "destructiveHint")), (json!(false), json!(true)), "{name}");
    }
    assert_eq!(
        (hint("search_web", "openWorldHint"), hint("get_ui_dump", "openWorldHint")),
        (json!(true), json!(false))
    );
    let reading = tools
        .iter()
        .filter(|tool| tool["annotations"]["readOnlyHint"] == true)
        .map(|tool| tool["name"].as_str().unwrap());
    assert_eq!(Rig::shell().serve(&["--enable", OFF_BY_DEFAULT, "--read-only"]).tool_names(), Vec::from_iter(reading));
}

#[test]
fn only_the_five_default_toolsets_are_on() {
    let expected = "get_crashes get_app_info get_device_info get_dumpsys get_logcat_output get_properties get_screenshot get_ui_dump \
        launch_app list_apps perform_system_action run_steps send_text stop_app swipe_screen tap_screen wait_for";
    let (mut expected, mut names) = (Vec::from_iter(expected.split(' ')), Rig::shell().serve(&[]).tool_names());
    expected.sort_unstable();
    names.sort_unstable();
    assert_eq!(names, expected);
}

#[test]
fn instructions_teach_the_loop_and_name_what_is_off() {
    let daemon = Rig::shell().serve(&["--enable", "shell", "--disable", "get_dumpsys"]);
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } });
    let answer = daemon.rpc("initialize", hello);
    let text = answer["result"]["instructions"].as_str().unwrap();
    assert_has(text, "get_ui_dump");
    assert_has(
        text,
        "Switched off: get_dumpsys, alerts, personal, messaging, organizer, sensors, manage, files, files-write, flows, browser, maps, web.",
    );
    assert!(text.len() < 2000);
}

#[test]
fn the_tool_reference_is_current() {
    let generated = Rig::shell().run(&["tools", "--reference"]).ok();
    let is_current = generated == include_str!("../../docs/tools.md").trim();
    assert!(is_current, "run: cargo run -- tools --reference > docs/tools.md");
}
