//! After an action, a client is sent only what changed. Refs are short, and a stale one stays safe.

use std::collections::HashMap;

use android_mcpd::screen::changes;
use serde_json::json;
use simulated_phone::Screen;

use super::{on_both_routes, outline, ref_of, showing};
use crate::outline::views::{self, app, button, strip, text};
use crate::support::{Daemon, Rig, assert_has, assert_lacks};

const CUT: &str = "Only what changed";

fn flip(daemon: &Daemon) -> String {
    daemon.ok("tap_screen", json!({ "text": "Bluetooth" }))
}

#[test]
fn an_action_gives_what_changed_and_whole_gives_all() {
    on_both_routes(Screen::Settings, |daemon| {
        assert_has(&flip(daemon), "Airplane mode");
        let reply = flip(daemon);
        assert_has(&reply, CUT);
        assert_lacks(&reply, "Airplane mode");
        let added = reply.lines().find_map(|line| line.strip_prefix("+ ")).unwrap();
        assert_has(added, "switch \"Bluetooth\" off");
        let whole = daemon.ok("tap_screen", json!({ "ref": ref_of(added, "Bluetooth"), "Whole": "yes" }));
        assert!(whole.ends_with(&outline(daemon)), "{whole}");
    });
}

#[test]
fn changes_are_told_only_against_what_that_client_last_saw() {
    let daemon = showing(Screen::Settings, &[]);
    let guest = daemon.as_guest("guest", "screen,input");
    outline(&daemon);
    assert_has(&flip(&guest), "Airplane mode");

    guest.ok("tap_screen", json!({ "text": "Bluetooth", "observe": false }));
    assert_has(&flip(&guest), "Airplane mode");

    let about = json!({ "name": "another", "version": "1" });
    guest.rpc("initialize", json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": about }));
    assert_has(&flip(&guest), "Airplane mode");

    let steps = json!([{ "tool": "tap_screen", "arguments": { "text": "Bluetooth" } }, { "tool": "get_device_info" }]);
    guest.call("run_steps", json!({ "steps": steps }));
    guest.ok("get_ui_dump", json!({ "filter": "Bluetooth" }));
    assert_has(&flip(&guest), "Airplane mode");
    assert_has(&flip(&guest), CUT);
}

#[test]
fn call_always_prints_the_whole() {
    let daemon = showing(Screen::Settings, &[]);
    for _ in 0..2 {
        assert_has(&daemon.rig.run(&["call", "tap_screen", "text=Bluetooth"]).ok(), "Airplane mode");
    }
}

#[test]
fn a_change_is_placed_and_a_large_one_is_not_cut() {
    let page =
        |middle: &str| format!("app\n{}\"Apples\"\n{middle}\n@3 \"Pay\"", "\"Some long line of text\"\n".repeat(9));
    let told =
        |old: &str, new: &str| changes(&page(old), &page(new)).map(|text| text.split_once('\n').unwrap().1.to_owned());
    assert_eq!(told("\"2\"", "\"3\"").unwrap(), "\"Apples\"\n- \"2\"\n+ \"3\"");
    assert_eq!(told("@1 \"A\"", "@1 \"A\" selected").unwrap(), "+ @1 \"A\" selected");
    assert_eq!(told("@1 \"A\"\n@2 \"B\"", "@2 \"B\"\n@1 \"A\"").unwrap(), "\"Apples\"\n+ @2 \"B\"");
    assert_has(&told("@1 #more...", "\"2\"").unwrap(), "- @1 #more...");
    assert_eq!(told("\"2\"", &"\"More\"\n".repeat(60)), None);
    let withheld = page("\"2\"") + "\nA window is withheld.";
    assert_eq!(changes(&withheld, &withheld).unwrap(), "The outline is as last shown.\nA window is withheld.");
    assert_eq!(changes(&page("\"2\""), &page("\"2\"").replacen("app", "other", 1)), None);
}

#[test]
fn a_stale_short_ref_does_not_match_a_control_whose_ref_starts_alike() {
    let paying = |amount: u32| app(&[text(strip(3), "Checkout"), button(strip(0), &format!("Pay {amount}"))]);
    let long_ref = |amount| ref_of(&views::screen(&paying(amount)).render(&Default::default()), "Pay");
    let mut seen = HashMap::new();
    let clash = |amount| Some((seen.insert(long_ref(amount)[..7].to_owned(), amount)?, amount));
    let (first, second) = (0..).find_map(clash).unwrap();

    let rig = Rig::shell();
    let daemon = rig.serve(&[]);
    daemon.phone.replay(paying(first), None);
    let stale = ref_of(&outline(&daemon), "Pay");
    assert_eq!(stale, long_ref(first)[..7]);
    daemon.stop(rustix::process::Signal::TERM);

    let daemon = rig.serve(&[]);
    daemon.phone.replay(paying(second), None);
    assert_has(&daemon.err("tap_screen", json!({ "ref": stale })), "is gone or has changed");
    assert_eq!(ref_of(&outline(&daemon), "Pay"), long_ref(second));
    daemon.phone.replay(paying(first), None);
    daemon.ok("tap_screen", json!({ "ref": stale, "observe": false }));
}
