//! What other languages, debug builds and slow phones make Android print.

use serde_json::json;
use simulated_phone::ui::NOTES;
use simulated_phone::{Answer, Crash, Package};

use super::info;
use crate::support::{Rig, assert_has};

#[test]
fn dates_and_numbers_are_read_in_the_digits_of_the_phones_language() {
    for locale in ["ar-EG", "fa-IR"] {
        let daemon = Rig::shell().serve(&[]);
        daemon.phone.change(|state| state.properties.insert("persist.sys.locale".into(), locale.into()));
        daemon.phone.crash(NOTES, Crash::Java);
        daemon.phone.answer("logcat", Answer::stdout(""));
        assert_has(&daemon.ok("get_crashes", json!({ "app_package": NOTES, "since": "٥m" })), "Cart.total");
        daemon.phone.log(NOTES, 'I', "T", "running");
        let reply = info(&daemon, NOTES);
        assert_has(&reply, "Installed 2024-02-01 09:00:00");
        assert_has(&reply, "82.2 MiB PSS, Java Heap 12.0 MiB");
    }
}

#[test]
fn an_emoji_in_a_label_is_read() {
    let daemon = Rig::shell().serve(&[]);
    daemon.phone.add_app("a.b", Package::new("a.b", 10_500), &[("", "𠮷野家 🍜")]);
    assert_has(&daemon.ok("list_apps", json!({ "query": "🍜" })), "a.b \"𠮷野家 🍜\"");
}

#[test]
fn the_apps_own_launcher_entry_is_opened_before_a_librarys_and_is_named() {
    let daemon = Rig::shell().serve(&[]);
    daemon.phone.answer("am start", Answer::stdout("Status: ok\n"));
    for (library, own) in [
        ("leakcanary.internal.activity.LeakLauncherActivity", ".MainActivity"),
        ("org.inspector.Home", "com.example.app.Main"),
        ("com.squareup.leakcanary.internal.DisplayLeakActivity", "io.renamed.Main"),
    ] {
        let listed = format!("{NOTES}/{library}\n{NOTES}/{own}\n");
        daemon.phone.answer("cmd package query-activities", Answer::stdout(listed));
        assert_has(&daemon.ok("launch_app", json!({ "app": NOTES })), &format!("\"{own}\" (1 of its 2 launcher"));
        let commands = daemon.phone.commands();
        assert_has(&commands.iter().rfind(|command| command.argv[0] == "am").unwrap().line(), own);
    }
}

#[test]
fn the_memory_of_all_processes_gets_the_time_that_it_takes() {
    assert_has(&Rig::shell().serve(&[]).ok("get_dumpsys", json!({ "service": "meminfo" })), "Total RAM");
}
