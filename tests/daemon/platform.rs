//! Ways in which Android and its vendors get between the daemon and its commands.

use std::process::Command;

use serde_json::json;
use simulated_phone::{Answer, Launcher, Screen, Uid};

use crate::support::{BINARY, Rig, assert_has, assert_lacks, eventually, finish};
use crate::worker::{assert_acts_as_shell, launches, rig_with, serve_with_rights, the_worker, workers};

#[test]
fn a_client_that_filters_the_environment_still_gets_the_screen() {
    for (rig, uid) in [(Rig::shell(), Uid::Shell), (rig_with(Launcher::Rish), Uid::App)] {
        rig.phone.show(Screen::Settings);
        let script = r#"env -u BOOTCLASSPATH -u ANDROID_ART_ROOT "$0" call get_ui_dump; exit"#;
        let mut client = Command::new("/bin/sh");
        client.args(["-c", script, BINARY]).env_clear().envs(rig.phone.env(uid)).env("PATH", "/usr/bin:/bin");
        assert_has(&finish(&mut client, "").ok(), "com.android.settings");
        assert_eq!(launches(&rig, "uiautomator"), 0);
    }
}

#[test]
fn su_starts_a_worker_where_root_may_run_nothing_from_the_shells_folder() {
    let rig = rig_with(Launcher::Su);
    rig.phone.change(|state| state.properties.insert("ro.config.knox".into(), "v30".into()));
    assert_acts_as_shell(&serve_with_rights(&rig));
    assert_eq!(launches(&rig, "su"), 2);
}

#[test]
fn the_worker_outlives_an_update_of_termux_and_not_its_removal() {
    let rig = rig_with(Launcher::Rish);
    drop(serve_with_rights(&rig));
    let (worker, apk) = (the_worker(&rig), rig.phone.apk_path("com.termux"));
    let is_watched_after = |listings| {
        let notes = std::fs::read_dir(format!("/proc/{worker}/fdinfo")).unwrap().flatten();
        let notes = notes.filter_map(|note| std::fs::read_to_string(note.path()).ok());
        launches(&rig, "pm") == listings && notes.filter(|note| note.contains("inotify wd")).count() == 2
    };
    eventually("it watches the APK", || is_watched_after(1));
    std::fs::remove_file(&apk).unwrap();
    std::fs::write(&apk, "updated").unwrap();
    eventually("it watches the new APK", || is_watched_after(2));
    finish(rig.phone.command(Uid::Shell, "pm").args(["uninstall", "com.termux"]), "").ok();
    eventually("it is gone", || workers(&rig).is_empty());
    assert_eq!(std::fs::read_dir(rig.phone.local_tmp()).unwrap().count(), 0);
}

#[test]
fn a_copy_of_the_serial_number_is_masked_for_an_app_that_cannot_read_the_original() {
    let (with_rights, without) = (serve_with_rights(&rig_with(Launcher::Rish)), Rig::app().serve(&[]));
    let properties = [("vendor.copy", "x-SIM0123456789"), ("ro.build.id", "G9500ZCU6"), ("ril.build", "G9500ZCU6")];
    for daemon in [with_rights, without] {
        daemon.phone.change(|state| state.properties.extend(properties.map(|(name, its)| (name.into(), its.into()))));
        let all = daemon.ok("get_properties", json!({}));
        assert_lacks(&all, "SIM0123456789");
        assert_has(&all, "ril.build=G9500ZCU6");
    }
}

#[test]
fn a_stock_read_of_an_app_that_forces_portrait_keeps_the_rotation_setting() {
    let daemon = Rig::shell().serve(&["--enable", "manage", "--no-bridge"]);
    daemon.ok("set_setting", json!({ "name": "rotation", "value": "landscape" }));
    daemon.phone.change(|state| state.display.rotation = 0);
    daemon.ok("get_ui_dump", json!({}));
    assert_eq!(launches(&daemon.rig, "uiautomator"), 1);
    assert_eq!(daemon.phone.state().settings["system/user_rotation"], "1");
}

#[test]
fn one_failure_to_count_the_displays_is_not_remembered() {
    let daemon = Rig::shell().serve(&["--no-bridge"]);
    daemon.phone.change(|state| state.display.foldable = true);
    let timeout = "*** SERVICE 'SurfaceFlinger' DUMP TIMEOUT (10000ms) EXPIRED ***\n";
    daemon.phone.answer("dumpsys SurfaceFlinger", Answer::stdout(timeout).times(1));
    for _ in 0..2 {
        assert_lacks(&daemon.ok("get_screenshot", json!({})), "black");
    }
}
