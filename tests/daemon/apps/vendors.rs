//! What other languages, debug builds and slow phones make Android print.

use serde_json::json;
use simulated_phone::termux_api::{Notification, Personal};
use simulated_phone::ui::NOTES;
use simulated_phone::{Answer, Crash, Package};

use super::info;
use crate::support::{Daemon, Rig, assert_has};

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

#[test]
fn times_follow_the_updated_zone_rules_and_not_the_builds() {
    // Android's tzdata with one zone, which is always three hours ahead of UTC.
    let numbers = |numbers: &[u32]| Vec::from_iter(numbers.iter().flat_map(|number| number.to_be_bytes()));
    let rules = [b"TZif", &[0; 16][..], &numbers(&[0, 0, 0, 0, 1, 4, 3 * 3600]), b"\0\0+03\0"].concat();
    let (name, length) = (format!("{:\0<40}", "Asia/Almaty"), rules.len() as u32);
    let tzdata =
        [&b"tzdata2099a\0"[..], &numbers(&[24, 76, 76 + length]), name.as_bytes(), &numbers(&[0, length, 0]), &rules];
    let rig = Rig::shell().with_env("TZ", "Asia/Almaty");
    std::fs::write(rig.scratch("apex/etc/tz").join("tzdata"), tzdata.concat()).unwrap();
    let daemon = rig.clone().with_env("ANDROID_TZDATA_ROOT", rig.scratch("apex")).serve(&["--enable", "personal"]);
    daemon.phone.change(|state| state.properties.insert("persist.sys.timezone".into(), "Asia/Almaty".into()));
    post(&daemon, &[0]);
    assert_has(&daemon.ok("list_notifications", json!({})), "1970-01-01 03:01+03:00");
    daemon.phone.answer("logcat", Answer::stdout("60.000000 1000 1 1 I T: a minute in\n"));
    assert_has(&daemon.ok("get_logcat_output", json!({})), "03:01:00.000");
}

#[test]
fn a_clones_notifications_are_listed_and_a_work_profiles_are_counted() {
    let daemon = Rig::shell().serve(&["--enable", "personal"]);
    post(&daemon, &[0, 999, 10, 150]);
    let listed = daemon.ok("list_notifications", json!({}));
    assert_has(&listed, "com.tencent.mm \"user 0\"");
    assert_has(&listed, "com.tencent.mm (clone) \"user 999\"");
    assert_has(&listed, "\nLeft out: 2 of a work profile or another user.");
    assert_eq!(listed.lines().count(), 3);
}

fn post(daemon: &Daemon, users: &[u32]) {
    let blank = Notification { package: "com.tencent.mm".into(), time: 60_000, ..Notification::default() };
    let posted = users.iter().map(|user| (*user, Notification { title: format!("user {user}"), ..blank.clone() }));
    daemon.phone.personal().set(Some(Personal { others_notifications: posted.collect(), ..Personal::default() }));
}
