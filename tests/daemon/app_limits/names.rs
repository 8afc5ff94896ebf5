//! A name that is misspelt or ambiguous leaves no app open.

use serde_json::json;
use simulated_phone::{Package, Screen};

use super::{CLOSED, NOTES, agent};
use crate::screen::{outline, showing};
use crate::support::{Rig, assert_has, assert_lacks};

#[test]
fn a_name_that_fits_no_app_or_several_makes_no_token_and_starts_no_daemon() {
    let rig = Rig::app();
    rig.phone.add_app("org.other.game", Package::new("org.other.game", 10300), &[("", "Game")]);
    for (option, name, cause) in [
        ("--deny-apps", "Notse", "No installed app"),
        ("--deny-apps", "com.example.note", "Did you mean"),
        ("--deny-apps", "Game", "fits 2 apps"),
        ("--apps", "Game", "fits 2 apps"),
    ] {
        assert_has(&rig.run(&["token", "add", "agent", option, name]).err(), cause);
        assert_has(&rig.run(&["--port", "0", option, name]).err(), cause);
    }
    rig.run(&["token", "add", "agent", "--apps", " 设置 ,com.not.yet", "--deny-apps", "WECHAT"]).ok();
    assert_has(&rig.run(&["token", "list"]).ok(), "--apps com.android.settings,com.not.yet --deny-apps com.tencent.mm");
}

#[test]
fn a_misspelling_that_only_the_daemon_sees_closes_every_app() {
    let daemon = showing(Screen::Form, &[]);
    let called = daemon.rig.run(&["call", "get_ui_dump", "--deny-apps", "Notse"]);
    let said = format!("{}{}", called.stdout, called.stderr);
    assert_has(&said, "No installed app is called \"Notse\"");
    assert_lacks(&said, "I agree");
}

#[test]
fn limits_add_up_and_outlast_an_uninstall() {
    let daemon = showing(Screen::Form, &["--apps", "Notes,Settings,Game"]);
    let agent = agent(&daemon, &["--apps", "Notes,Settings,Chrome", "--deny-apps", "Notes,WeChat"]);
    daemon.phone.packages().change(|packages| packages.remove("com.tencent.mm"));
    assert_has(&outline(&daemon), "I agree");
    assert_has(&outline(&agent), CLOSED);
    let listed = agent.ok("list_apps", json!({ "all": true }));
    assert_eq!(listed.lines().skip(1).collect::<Vec<_>>(), ["com.android.settings \"Settings\""]);
    assert_lacks(&agent.err("launch_app", json!({ "app": "Notez" })), NOTES);
}
