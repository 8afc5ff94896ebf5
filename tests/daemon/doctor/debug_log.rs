//! `--log-level debug`.

use serde_json::json;
use simulated_phone::{Answer, End, Screen};

use crate::support::{Daemon, Rig, assert_has, assert_lacks, eventually};

/// Types a secret and runs a command that holds one, and gives the log.
fn logged(options: &[&str]) -> String {
    let daemon: Daemon = Rig::shell().serve(&[&["--log-level", "debug", "--enable", "shell"], options].concat());
    daemon.phone.show(Screen::Form);
    daemon.ok("send_text", json!({ "text": "Title", "text_to_send": "swordfish" }));
    daemon.ok("run_shell", json!({ "command": "echo swordfish; echo swordfish >&2" }));
    daemon.phone.answer("dumpsys battery", Answer::stderr("swordfish").then(End::Exit(3)));
    daemon.err("get_dumpsys", json!({ "service": "battery" }));
    eventually("the last call is logged", || daemon.process.printed().contains("outcome=Failed"));
    let log = daemon.process.printed();
    for private in ["swordfish", "Title", "com.example.notes"] {
        assert_lacks(&log, private);
    }
    log
}

#[track_caller]
fn line<'a>(log: &'a str, part: &str) -> &'a str {
    log.lines().find(|line| line.contains(part)).unwrap_or_else(|| panic!("no {part:?} in:\n{log}"))
}

#[test]
fn it_shows_bridge_requests_and_commands_and_no_private_text() {
    let log = logged(&[]);
    assert_has(line(&log, "request=\"text\""), "outcome=Ok ms=");
    assert_has(line(&log, "request=\"text\""), "call{tool=\"send_text\" id=");
    assert_has(line(&log, "name=\"dumpsys battery\""), "call{tool=\"get_dumpsys\" id=");
    assert_has(line(&log, "name=\"dumpsys battery\""), "outcome=\"exit 3\" ms=");
}

#[test]
fn it_names_the_stock_commands_without_their_arguments() {
    let log = logged(&["--no-bridge"]);
    for name in ["uiautomator", "input text", "sh"] {
        assert_has(line(&log, &format!("name=\"{name}\"")), "outcome=\"exit 0\" ms=");
    }
}
