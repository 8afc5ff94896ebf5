//! `launch_app`, and the loop from an APK to the cause of its crash.

use serde_json::json;
use simulated_phone::apk::{self, Encoding, Extra, Manifest};
use simulated_phone::ui::{CRASHY, NOTES, TERMUX};
use simulated_phone::{Answer, Fault, Package};

use crate::support::{Daemon, Rig, assert_has, assert_lacks};

fn starts(daemon: &Daemon) -> Vec<String> {
    daemon.phone.commands().iter().map(|command| command.line()).filter(|line| line.contains("am start")).collect()
}

#[test]
fn an_app_is_installed_launched_and_tapped_into_a_crash_whose_cause_is_found() {
    let rig = Rig::shell();
    let root = rig.scratch("root");
    let manifest = Manifest {
        package: CRASHY,
        version_code: 2,
        version_name: "2",
        launcher: ".MainActivity",
        labels: &[("", "Cart")],
    };
    std::fs::write(root.join("app.apk"), apk::build(&manifest)).unwrap();
    rig.phone.packages().change(|packages| packages.remove(CRASHY));
    let _daemon = rig.serve(&["--enable", "manage", "--files-root", root.to_str().unwrap()]);
    let call = |arguments: &[&str]| rig.run(&[&["call"], arguments].concat()).ok();

    assert_has(&call(&["install_app", "path=app.apk"]), "Installed com.example.crashy");
    assert_has(&call(&["launch_app", "app=cart"]), "\"Crash\"");
    let crashed = rig.run(&["call", "tap_screen", "text=Crash"]).err();
    assert_has(&crashed, "com.example.crashy crashed: \"java.lang.NullPointerException");
    assert_has(&call(&["get_crashes", "app_package=cart"]), "In the app:\n  com.example.crashy.Cart.total(Cart.kt:42)");
}

#[test]
fn a_name_in_another_language_opens_the_app_and_gives_the_time_and_the_screen() {
    let daemon = Rig::shell().serve(&[]);
    let reply = daemon.ok("launch_app", json!({ "app": "微信" }));
    assert_has(&reply, "Opened com.tencent.mm \"WeChat\" in 412 ms (cold start).");
    assert_has(&reply, "\ncom.tencent.mm 1080x2400");
    assert_has(&daemon.ok("launch_app", json!({ "app": "com.tencent.mm" })), "running already");
    assert_has(&daemon.ok("launch_app", json!({ "app": "wechat", "restart": true })), "cold start");
    assert_has(&daemon.err("launch_app", json!({ "app": TERMUX, "restart": true })), "is protected");
    assert_has(&daemon.err("launch_app", json!({ "app": "System UI" })), "no launcher icon");
    assert_has(&daemon.err("launch_app", json!({})), "Give app, url or both");
}

#[test]
fn the_launcher_entry_that_bears_the_name_is_the_one_opened() {
    let daemon = Rig::shell().serve(&[]);
    let manifest = Manifest {
        package: "a.b",
        version_code: 1,
        version_name: "1",
        launcher: ".People",
        labels: &[("", "Contacts")],
    };
    daemon.phone.add_app("a.b", Package::new("a.b", 10_500), manifest.labels);
    let bytes = apk::build_with(&manifest, &[Extra::Launcher("a.b.Dial$Pad", "Phone")], Encoding::default());
    std::fs::write(daemon.phone.apk_path("a.b"), bytes).unwrap();
    daemon.phone.answer("cmd package query-activities", Answer::stdout("a.b/.People\na.b/.Dial$Pad\n"));
    daemon.phone.answer("am start", Answer::stdout("Status: ok\n"));
    for (name, component) in [("phone", "-n a.b/.Dial$Pad"), ("contacts", "-n a.b/.People")] {
        daemon.ok("launch_app", json!({ "app": name }));
        assert_has(starts(&daemon).last().unwrap(), component);
    }
}

#[test]
fn a_link_arrives_unchanged_and_one_into_private_places_is_refused() {
    let daemon = Rig::shell().serve(&[]);
    daemon.phone.packages().change(|packages| packages.get_mut(TERMUX).unwrap().links.push("term:".into()));
    for (url, cause) in [
        ("content://sms/inbox", "refused"),
        (" FILE:///sdcard/a", "refused"),
        ("intent:#Intent;component=com.termux/.app.TermuxActivity;end", "refused"),
        ("android-app://com.termux", "refused"),
        ("tel:%2A%2306%23", "service code"),
        ("con\ttent://sms", "one line"),
        ("--user", "no scheme"),
        ("term:run", "is protected"),
        ("view-source:file:///sdcard/a", "refused"),
        ("https://exa mple.org/", "not a web address"),
        ("nothing://here", "No app opens"),
    ] {
        assert_has(&daemon.err("launch_app", json!({ "url": url })), cause);
    }
    assert_has(&daemon.err("launch_app", json!({ "app": NOTES, "url": "https://example.org" })), "Nothing opens");
    assert_eq!(starts(&daemon), [""; 0]);

    let url = "https://example.org/?a=1&b='it's' $(x);";
    assert_has(&daemon.ok("launch_app", json!({ "app": url })), "\ncom.android.chrome ");
    assert_has(&starts(&daemon)[0], &format!("-d {url} -c android.intent.category.BROWSABLE"));
    assert_has(&daemon.ok("launch_app", json!({ "app": "Notes", "url": "notes://new" })), "\ncom.example.notes ");
}

#[test]
fn an_error_with_exit_0_and_a_crash_at_the_start_are_both_told() {
    let daemon = Rig::shell().serve(&[]);
    let launch = || daemon.call("launch_app", json!({ "app": CRASHY }));
    let refusal = "Starting: Intent { }\nError type 3\nError: Activity class {a/b} does not exist.\n";
    daemon.phone.answer("am start", Answer::stdout(refusal).times(1));
    let refused = launch();
    assert!(refused.failed && refused.text.contains("does not exist"), "{refused:?}");

    daemon.phone.fail_times(Fault::CrashesOnLaunch, 1);
    assert!(launch().text.starts_with("com.example.crashy crashed: \"java.lang.NullPointerException"));
    assert_lacks(&launch().text, "crashed");
}

#[test]
fn a_caller_with_only_this_toolset_sees_no_screen_and_no_exception() {
    let daemon = Rig::shell().serve(&[]);
    let guest = daemon.as_guest("guest", "apps");
    assert_eq!(guest.ok("launch_app", json!({ "app": CRASHY })).lines().count(), 1);
    daemon.phone.fail(Fault::CrashesOnLaunch);
    let reply = guest.err("launch_app", json!({ "app": CRASHY }));
    assert_has(&reply, "crashed or hung");
    assert_lacks(&reply, "NullPointerException");
}

#[test]
fn without_shell_rights_termuxs_am_is_tried_and_no_success_is_claimed() {
    let daemon = Rig::app().serve(&["--privilege", "none"]);
    assert_has(&daemon.ok("launch_app", json!({ "app": "微信" })), "with no receipt");
    assert_eq!(daemon.phone.state().foreground().0, "com.tencent.mm");
    assert_has(&daemon.err("stop_app", json!({ "app": "微信" })), "needs shell rights");
}

#[test]
fn a_web_link_is_opened_and_shown_with_the_host_that_a_browser_reads() {
    let daemon = crate::support::Rig::shell().serve(&["--dry-run"]);
    for (written, opened) in [
        (r"https://example.org\@example.com/", "https://example.org/@example.com/"),
        ("HTTPS:EXAMPLE.org", "https://example.org/"),
        ("https://ex\u{430}mple.org/", "https://xn--exmple-4nf.org/"),
        ("https://example.org?q=北京", "https://example.org?q=北京"),
    ] {
        assert_has(&daemon.ok("launch_app", json!({ "url": written })), &format!("Would open \"{opened}\""));
    }
}

#[test]
fn a_restart_that_cannot_open_the_app_says_that_it_was_stopped() {
    let daemon = crate::support::Rig::shell().serve(&[]);
    daemon
        .phone
        .answer("am start", simulated_phone::Answer::stderr("Error: Activity not started, unable to resolve Intent"));
    assert_has(&daemon.err("launch_app", json!({ "app": NOTES, "restart": true })), "was force-stopped");
}
