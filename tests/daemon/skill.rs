//! What agents and scripts in a shell use: the skill, and `call --json`.

use serde_json::{Value, json};

use crate::support::{Rig, assert_has, finish};

const SKILL: &str = include_str!("../../skills/android-mcpd/SKILL.md");

#[test]
fn every_command_of_the_skill_works_in_the_order_given() {
    let rig = Rig::shell();
    let (_daemon, folder) = (rig.serve(&[]), rig.scratch("agent"));
    let blocks = SKILL.split("```sh\n").skip(1).map(|block| block.split_once("```").unwrap().0);
    let mut printed = String::new();
    for line in blocks.flat_map(str::lines) {
        let words = shlex::split(line.strip_prefix("android-mcpd ").unwrap()).unwrap();
        printed += &finish(rig.command(&[]).args(words).current_dir(&folder), "").ok();
    }
    assert_has(&printed, "\"Bluetooth\" on");
    assert_has(&printed, "=\"Tea at 5\"");
    assert!(folder.join("screen.jpg").exists());
    assert!(SKILL.len() < 3000, "every agent that uses it pays for its length");
}

#[test]
fn call_json_prints_one_line_whatever_happens() {
    let rig = Rig::shell();
    let call = |rig: &Rig, words: &[&str]| {
        let finished = rig.run(&[&["call", "--json"], words].concat());
        assert_eq!(finished.stdout.lines().count(), 1, "{}{}", finished.stdout, finished.stderr);
        let outcome: Value = serde_json::from_str(&finished.stdout).unwrap();
        assert_eq!(outcome["ok"], finished.success);
        outcome
    };
    let info = call(&rig, &["get_device_info"]);
    assert_eq!((&info["ok"], &info["files"]), (&json!(true), &json!([])));
    assert_has(info["text"].as_str().unwrap(), "73%");

    let file = rig.scratch("out").join("屏幕 1.jpg");
    let shot = call(&rig, &["get_screenshot", "--output", file.to_str().unwrap()]);
    assert_eq!(shot["files"], json!([{ "path": file, "mime_type": "image/jpeg" }]));
    assert!(std::fs::read(&file).unwrap().starts_with(&[0xff, 0xd8]));

    let laptop = Rig::laptop().with_env("ADB", rig.scratch("out").join("no-adb"));
    for (rig, words, cause) in [
        (&rig, &["tap_screen", "x=left", "y=5"][..], "left"),
        (&rig, &["no_such_tool"], "no_such_tool"),
        (&rig, &["tap_screen", "Wi-Fi"], "name=value"),
        (&rig, &["get_screenshot", "--output", file.join("below").to_str().unwrap()], "Cannot write"),
        (&laptop, &["get_device_info"], "adb"),
    ] {
        let outcome = call(rig, words);
        assert_eq!(outcome["ok"], false);
        assert_has(outcome["text"].as_str().unwrap(), cause);
    }
}
