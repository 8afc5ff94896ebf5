//! Working on a hidden display while the owner keeps the phone.

use serde_json::{Value, json};
use simulated_phone::ui::{CRASHY, GAME, NOTES, SETTINGS, SearchEntry};
use simulated_phone::{Answer, End, Fault, Phone, Screen, Touch};

use crate::support::{Daemon, Rig, assert_has, assert_lacks, eventually};

fn open(app: &str) -> Value {
    json!({ "app": app, "background": true })
}

/// The owner is in Settings, and the agent in Notes.
fn in_notes(options: &[&str]) -> Daemon {
    let daemon = Rig::shell().serve(options);
    daemon.phone.show(Screen::Settings);
    daemon.ok("launch_app", open(NOTES));
    daemon
}

fn owner_taps(phone: &Phone, view: &str) {
    let (x, y) = phone.view(view).unwrap().bounds.centre();
    phone.touch(Touch::tap(x, y));
}

#[track_caller]
fn assert_undisturbed(phone: &Phone) {
    let ui = phone.state().ui;
    assert_eq!((ui.stack, ui.keyboard_shown, ui.shade_open), (vec![Screen::Settings], false, false));
    assert_eq!(phone.events().iter().filter(|event| event.display == 0).count(), 0);
}

/// Every kind of call is refused for this reason, and shows nothing of either display.
#[track_caller]
fn assert_all_refused(daemon: &Daemon, reason: &str) {
    let calls = [
        ("get_ui_dump", json!({})),
        ("get_screenshot", json!({})),
        ("tap_screen", json!({ "x": 500, "y": 500 })),
        ("tap_screen", json!({ "text": "Bluetooth" })),
        ("swipe_screen", json!({ "direction": "down" })),
        ("send_text", json!({ "text_to_send": "a" })),
        ("perform_system_action", json!({ "action": "BACK" })),
        ("wait_for", json!({ "text": "Title", "timeout": 0 })),
        ("launch_app", json!({ "app": GAME })),
    ];
    for (tool, arguments) in calls {
        let refusal = daemon.err(tool, arguments);
        assert_has(&refusal, reason);
        assert_lacks(&refusal, "Submit");
        assert_lacks(&refusal, "Airplane");
    }
    assert_eq!(daemon.phone.events(), []);
}

#[test]
fn an_agent_fills_the_form_while_the_owner_taps_in_settings() {
    let daemon = in_notes(&[]);
    let phone = &daemon.phone;
    phone.change(|state| state.clipboard = "the owner's".into());
    let outline = daemon.ok("get_ui_dump", json!({}));
    assert_has(outline.lines().next().unwrap(), r#"com.example.notes 1080x2400 "Notes" (in the background)"#);
    assert_lacks(&outline, "Bluetooth");
    let steps = [
        ("send_text", json!({ "text": "Title", "text_to_send": "牛奶" })),
        ("send_text", json!({ "text": "Body", "text_to_send": "two" })),
        ("send_text", json!({ "text_to_send": " 升" })),
        ("send_text", json!({ "text": "Password", "text_to_send": "ab" })),
        // Only keys can add to a password.
        ("send_text", json!({ "text_to_send": "cd" })),
        ("tap_screen", json!({ "text": "Submit" })),
        ("get_screenshot", json!({})),
    ];
    for (tool, arguments) in steps {
        std::thread::scope(|scope| {
            scope.spawn(|| owner_taps(phone, "Bluetooth"));
            daemon.ok(tool, arguments);
        });
    }
    let (state, events) = (phone.state(), phone.events());
    let form = &state.ui.form;
    assert_eq!((&*form.title, &*form.body, &*form.password, form.submissions), ("牛奶", "two 升", "abcd", 1));
    assert_eq!((state.ui.stack, state.ui.bluetooth, state.ui.keyboard_shown), (vec![Screen::Settings], true, false));
    assert_eq!(events.iter().filter(|event| event.display == 0).count(), 7);
    assert!(events.iter().all(|it| it.package.as_deref() == Some(if it.display == 0 { SETTINGS } else { NOTES })));
    assert!(!phone.bridge_requests().iter().any(|request| request.starts_with("hold")));

    let other = daemon.as_guest("other", "screen").ok("get_ui_dump", json!({}));
    assert_has(other.lines().next().unwrap(), SETTINGS);
    assert_has(&daemon.as_console().ok("get_ui_dump", json!({})), "Bluetooth");
}

#[test]
fn nothing_that_would_reach_the_owners_screen_is_done() {
    let daemon = in_notes(&["--enable", "manage"]);
    for action in ["HOME", "RECENT_APPS", "NOTIFICATIONS", "VOLUME_UP", "WAKE"] {
        assert_has(&daemon.err("perform_system_action", json!({ "action": action })), "would reach the owner's screen");
    }
    for tool in ["launch_app", "stop_app", "clear_app_data"] {
        assert_has(&daemon.err(tool, json!({ "app": SETTINGS })), "The owner has com.android.settings");
    }
    let turn = json!({ "name": "rotation", "value": "90" });
    assert_has(&daemon.err("set_setting", turn), "would reach the owner's screen");
    daemon.phone.fail(Fault::InjectionRefused);
    daemon.err("tap_screen", json!({ "text": "Submit" }));
    assert!(!daemon.phone.commands().iter().any(|command| command.argv[0] == "input"));
    assert_undisturbed(&daemon.phone);
}

#[test]
fn later_launches_and_flows_stay_in_the_background() {
    let daemon = in_notes(&["--enable", "flows"]);
    assert_has(&daemon.ok("launch_app", json!({ "app": CRASHY })), "(in the background)");
    let flow = format!("appId: {NOTES}\n---\n- launchApp\n- tapOn: Title\n- inputText: Milk\n- tapOn: Submit\n");
    std::fs::create_dir_all(daemon.rig.state_file("flows/by-owner")).unwrap();
    std::fs::write(daemon.rig.state_file("flows/by-owner/note.yaml"), flow).unwrap();
    daemon.ok("run_flow", json!({ "name": "note" }));
    assert_eq!((&*daemon.phone.state().ui.form.title, daemon.phone.state().ui.form.submissions), ("Milk", 1));
    assert_undisturbed(&daemon.phone);
}

#[test]
fn the_display_is_closed_or_its_app_is_handed_over() {
    let daemon = in_notes(&[]);
    daemon.ok("perform_system_action", json!({ "action": "END_BACKGROUND" }));
    assert_eq!(daemon.phone.state().hidden, []);
    assert_undisturbed(&daemon.phone);
    assert_has(&daemon.ok("get_ui_dump", json!({})), "Bluetooth");

    daemon.ok("launch_app", open(NOTES));
    let handed = daemon.ok("launch_app", json!({ "app": NOTES, "background": false }));
    assert_has(&handed, "to the owner's screen");
    assert_lacks(&handed, "in the background");
    let state = daemon.phone.state();
    assert_eq!((state.ui.screen(), state.hidden.len()), (&Screen::Form, 0));
}

#[test]
fn a_display_that_is_gone_is_never_replaced_by_the_main_one() {
    let daemon = in_notes(&[]);
    daemon.phone.change(|state| state.hidden.clear());
    assert_all_refused(&daemon, "hidden display is gone");

    daemon.ok("launch_app", open(NOTES));
    daemon.phone.fail_times(Fault::BridgeCrashes, 1);
    assert_all_refused(&daemon, "hidden display is gone");

    daemon.ok("launch_app", open(NOTES));
    let rig = daemon.rig.clone();
    daemon.stop(rustix::process::Signal::KILL);
    eventually("the display goes with the daemon", || rig.phone.state().hidden.is_empty());
    let daemon = rig.serve(&[]);
    assert_all_refused(&daemon, "hidden display is gone");
    assert_undisturbed(&daemon.phone);
    daemon.ok("perform_system_action", json!({ "action": "END_BACKGROUND" }));
    assert_has(&daemon.ok("get_ui_dump", json!({})), "Bluetooth");
}

#[test]
fn an_escape_is_told_and_not_followed_and_the_owners_own_change_of_app_is_none() {
    let daemon = Rig::shell().serve(&[]);
    daemon.phone.change(|state| state.settings_app.search = SearchEntry::Icon);
    daemon.ok("launch_app", open(SETTINGS));
    daemon.phone.show(Screen::Game);
    assert_lacks(&daemon.ok("get_ui_dump", json!({})), "owner's display");

    // The search is another package's.
    daemon.phone.fail_times(Fault::ActivityEscapes, 1);
    assert_has(&daemon.err("tap_screen", json!({ "text": "Search" })), "has opened on the owner's display");
    assert_eq!(daemon.phone.state().ui.screen(), &Screen::Search);
    let outline = daemon.ok("get_ui_dump", json!({}));
    assert_has(&outline, "Bluetooth");
    assert_lacks(&outline, "owner's display");
}

#[test]
fn where_it_cannot_work_nothing_opens_in_front() {
    let refused = |options: &[&str], api, fault: Option<Fault>, reason| {
        let rig = Rig::shell();
        rig.phone.change(|state| state.api = api);
        rig.phone.show(Screen::Settings);
        fault.into_iter().for_each(|fault| rig.phone.fail(fault));
        let daemon = rig.serve(options);
        let refusal = daemon.err("launch_app", open(NOTES));
        assert_has(&refusal, reason);
        assert_has(&refusal, "stay off the owner's screen");
        assert_all_refused(&daemon, "hidden display is gone");
        daemon.ok("perform_system_action", json!({ "action": "END_BACKGROUND" }));
        assert_has(&daemon.ok("get_ui_dump", json!({})), "Bluetooth");
        assert_eq!(daemon.phone.state().hidden, []);
        assert_undisturbed(&daemon.phone);
    };
    refused(&[], 33, None, "needs Android 14");
    refused(&["--no-bridge"], 34, None, "needs the bridge");
    refused(&[], 34, Some(Fault::DisplayRefused), "ADD_TRUSTED_DISPLAY");
    refused(&[], 34, Some(Fault::AppRefusesDisplay), "Permission Denial");
    let daemon = Rig::app().serve(&[]);
    assert_has(&daemon.err("launch_app", open(NOTES)), "rights");
    daemon.ok("launch_app", json!({ "app": NOTES, "background": false }));
    daemon.ok("launch_app", json!({ "app": NOTES }));

    let daemon = in_notes(&[]);
    daemon.phone.fail_times(Fault::ActivityEscapes, 1);
    assert_has(&daemon.ok("launch_app", open(CRASHY)), "was moved from there");
    assert_undisturbed(&daemon.phone);
}

#[test]
fn the_lock_and_pause_hold_unless_the_owner_allows_the_lock() {
    let daemon = in_notes(&[]);
    daemon.phone.change(|state| state.ui.sleep());
    assert_all_refused(&daemon, "The phone is locked");
    assert_lacks(&daemon.err("get_ui_dump", json!({})), "closed");
    assert_has(&daemon.as_guest("other", "apps").err("launch_app", open(GAME)), "The phone is locked");
    daemon.phone.change(|state| (state.ui.awake, state.ui.locked) = (true, false));
    daemon.ok("tap_screen", json!({ "text": "Submit" }));

    let daemon = in_notes(&["--background-while-locked"]);
    daemon.phone.change(|state| state.ui.sleep());
    daemon.ok("tap_screen", json!({ "text": "Submit" }));
    assert_has(&daemon.err("launch_app", json!({ "app": NOTES, "background": false })), "screen is off");
    std::fs::write(daemon.rig.state_file("paused"), "").unwrap();
    daemon.err("tap_screen", json!({ "text": "Submit" }));
    let ui = daemon.phone.state().ui;
    assert_eq!((ui.form.submissions, ui.locked), (1, true));
}

#[test]
fn there_are_two_displays_that_wait_for_nobody_and_go_with_their_tokens() {
    let daemon = Rig::shell().serve(&[]);
    let [first, second, third] = ["first", "second", "third"].map(|name| daemon.as_guest(name, "screen,input,apps"));
    first.ok("launch_app", open(NOTES));
    assert_has(&second.err("launch_app", open(NOTES)), "Another agent has");
    second.ok("launch_app", open(SETTINGS));
    assert_has(&third.err("launch_app", open(GAME)), "both hidden displays");
    assert_all_refused(&third, "hidden display is gone");
    third.ok("perform_system_action", json!({ "action": "END_BACKGROUND" }));

    // One is stuck in an action on the main display, and has the turn there.
    daemon.phone.answer("cmd statusbar", Answer::only(End::Hold));
    std::thread::scope(|scope| {
        scope.spawn(|| third.call("perform_system_action", json!({ "action": "NOTIFICATIONS" })));
        eventually("it has begun", || daemon.phone.commands().iter().any(|it| it.line().contains("statusbar")));
        first.ok("tap_screen", json!({ "text": "Submit" }));
        second.ok("tap_screen", json!({ "text": "Bluetooth" }));
        daemon.phone.release("cmd statusbar");
    });

    daemon.rig.run(&["token", "revoke", "first"]).ok();
    eventually("its display goes", || daemon.phone.state().hidden.len() == 1);
    third.ok("launch_app", open(GAME));
}

#[test]
fn limits_by_app_secure_windows_and_crash_reports_go_by_the_display() {
    let daemon = in_notes(&["--deny-apps", &format!("{SETTINGS},{GAME}")]);
    daemon.ok("get_screenshot", json!({}));
    daemon.err("launch_app", open(GAME));
    daemon.phone.on(daemon.phone.state().last_display_id).show(Screen::Game);
    daemon.err("get_screenshot", json!({}));
    daemon.err("tap_screen", json!({ "x": 500, "y": 500 }));
    assert_eq!(daemon.phone.events(), []);

    daemon.ok("launch_app", json!({ "app": CRASHY }));
    assert_has(&daemon.err("tap_screen", json!({ "text": "Crash" })), "NullPointerException");

    let daemon = Rig::shell().serve(&[]);
    daemon.phone.fail(Fault::SecureWindow);
    let opened = daemon.ok("launch_app", open(SETTINGS));
    assert_has(&opened, "marks its window secure");
    assert_lacks(&opened, "Bluetooth");
}

#[test]
fn a_new_token_inherits_nothing_from_a_revoked_one_of_its_name() {
    let daemon = Rig::shell().serve(&[]);
    daemon.phone.show(Screen::Settings);
    daemon.as_guest("a", "apps").ok("launch_app", open(NOTES));
    daemon.rig.run(&["token", "revoke", "a"]).ok();
    let next = daemon.as_guest("a", "screen");
    assert_has(&next.ok("get_ui_dump", json!({})), "Bluetooth");

    let (rig, token) = (daemon.rig.clone(), next.token.clone());
    drop(next);
    daemon.stop(rustix::process::Signal::KILL);
    let daemon = rig.serve(&[]);
    assert_has(&daemon.with_token(&token).ok("get_ui_dump", json!({})), "Bluetooth");
}

#[test]
fn an_agent_in_front_leaves_anothers_hidden_app_alone() {
    let daemon = in_notes(&["--enable", "manage"]);
    let other = daemon.as_guest("other", "apps,manage");
    for tool in ["launch_app", "stop_app", "clear_app_data"] {
        assert_has(&other.err(tool, json!({ "app": NOTES })), "Another agent has com.example.notes");
    }
    assert_has(&daemon.ok("get_ui_dump", json!({})), "Submit");
    assert_undisturbed(&daemon.phone);
    other.ok("stop_app", json!({ "app": SETTINGS }));
}

#[test]
fn of_two_that_open_one_app_at_once_only_one_gets_it() {
    let daemon = Rig::shell().serve(&[]);
    let agents = ["first", "second"].map(|name| daemon.as_guest(name, "screen,apps"));
    agents[0].ok("launch_app", open(GAME));
    agents[1].ok("launch_app", open(CRASHY));
    let replies = std::thread::scope(|scope| {
        let calls = agents.each_ref().map(|agent| scope.spawn(|| agent.call("launch_app", json!({ "app": NOTES }))));
        calls.map(|call| call.join().unwrap().text)
    });
    let count = |words| replies.iter().filter(|reply| reply.contains(words)).count();
    assert_eq!((count("Opened"), count("Another agent has")), (1, 1), "{replies:?}");
}

#[test]
fn the_apps_that_end_with_the_display_are_named() {
    let daemon = in_notes(&[]);
    let reply = daemon.ok("launch_app", json!({ "app": GAME, "background": false }));
    assert_has(&reply, "The hidden display is closed, and with it com.example.notes.");
}

#[test]
fn the_app_is_not_blamed_when_the_owner_opens_it() {
    let daemon = in_notes(&[]);
    daemon.phone.show(Screen::Form);
    assert_has(&daemon.ok("get_ui_dump", json!({})), "or because the owner opened it");
}
