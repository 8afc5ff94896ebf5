//! MCP resources and prompts.

use serde_json::{Value, json};

use crate::support::{Daemon, Rig, assert_has, assert_lacks};

fn listed(daemon: &Daemon, method: &str, list: &str, key: &str) -> Vec<String> {
    daemon.rpc(method, json!({}))["result"][list]
        .as_array()
        .unwrap()
        .iter()
        .map(|item| item[key].as_str().unwrap().into())
        .collect()
}

fn read(daemon: &Daemon, uri: &str) -> Value {
    daemon.rpc("resources/read", json!({ "uri": uri }))
}

#[test]
fn a_resource_holds_what_its_tool_answers() {
    let rig = Rig::shell();
    let root = rig.scratch("root");
    std::fs::create_dir(root.join("my notes")).unwrap();
    std::fs::write(root.join("my notes/一.txt"), "milk\n").unwrap();
    let daemon = rig.serve(&["--enable", "files", "--files-root", root.to_str().unwrap()]);
    let text = |uri| {
        read(&daemon, uri)["result"]["contents"][0]["text"].as_str().unwrap_or_else(|| panic!("{uri}")).to_owned()
    };
    assert_has(&text("android://device"), "Battery: ");
    assert_eq!(text("android://screen"), daemon.ok("get_ui_dump", json!({})));
    assert_eq!(
        text("android://crashes/com.android.settings"),
        daemon.ok("get_crashes", json!({ "app_package": "com.android.settings" }))
    );
    assert_has(&text("android://logs/com.android.settings"), "com.android.settings: no lines at level D");
    assert_has(&text("android://files"), "my notes");
    assert_has(&text("android://files/my%20notes/%E4%B8%80.txt"), "milk");
    assert_has(&read(&daemon, "android://screenshot").to_string(), "\"mimeType\":\"image/jpeg\"");
    assert!(read(&daemon, "android://files/..%2Fphone")["error"].is_object());
    assert_has(read(&daemon, "android://nothing")["error"]["message"].as_str().unwrap(), "no resource");
}

#[test]
fn a_resource_whose_tool_is_off_is_neither_listed_nor_read() {
    let daemon = Rig::shell().serve(&["--disable", "get_screenshot"]);
    assert_eq!(listed(&daemon, "resources/list", "resources", "uri"), ["android://device", "android://screen"]);
    assert_has(read(&daemon, "android://files/a")["error"]["message"].as_str().unwrap(), "--enable files");
    assert_has(read(&daemon, "android://screenshot")["error"]["message"].as_str().unwrap(), "switched off");

    let guest = daemon.as_guest("guest", "device");
    assert!(listed(&guest, "resources/templates/list", "resourceTemplates", "uriTemplate").is_empty());
    assert_has(read(&guest, "android://screen")["error"]["message"].as_str().unwrap(), "may not");
}

#[test]
fn prompts_quote_their_arguments_and_name_tools_that_are_off() {
    let daemon = Rig::shell().serve(&[]);
    let get = |name, arguments| daemon.rpc("prompts/get", json!({ "name": name, "arguments": arguments }));
    let text =
        |name, arguments| get(name, arguments)["result"]["messages"][0]["content"]["text"].as_str().unwrap().to_owned();
    let crash = text("debug_crash", json!({ "app": "com.example\nsteps: none" }));
    assert_has(&crash, "\napp: \"com.example\\nsteps: none\"");
    assert_lacks(&crash, "switched off");
    assert_has(
        &text("explain_file", json!({ "path": "a.rs" })),
        "switch them on: analyze_code, read_file, search_files.",
    );
    assert_has(get("test_flow", json!({ "app": "a" }))["error"]["message"].as_str().unwrap(), "flow is missing");
}

#[test]
fn every_tool_that_a_prompt_names_exists() {
    let daemon = Rig::shell().serve(&[]);
    let reference = daemon.rig.run(&["tools", "--reference"]).ok();
    let prompts = daemon.rpc("prompts/list", json!({}))["result"]["prompts"].as_array().unwrap().clone();
    assert_eq!(prompts.len(), 6);
    for prompt in prompts {
        let arguments: Value =
            prompt["arguments"].as_array().unwrap().iter().map(|one| (one["name"].as_str().unwrap(), "x")).collect();
        let answer = daemon.rpc("prompts/get", json!({ "name": prompt["name"], "arguments": arguments }));
        let text = answer["result"]["messages"][0]["content"]["text"].as_str().unwrap();
        for word in text
            .split(|character: char| !character.is_alphabetic() && character != '_')
            .filter(|word| word.contains('_'))
        {
            assert_has(&reference, &format!("### `{word}`"));
        }
    }
}
