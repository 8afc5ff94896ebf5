//! `doctor --report`, and its replay.

use android_mcpd::android::window::Status;
use android_mcpd::screen::Tree;
use serde_json::Value;
use simulated_phone::{Answer, End, PixelFormat, Screen};

use super::{examine, named};
use crate::support::{Rig, assert_has, assert_lacks, corpus};

fn report(rig: &Rig, options: &[&str]) -> String {
    let file = rig.scratch("out").join("report.json");
    let finished = rig.run(&[&["doctor", "--report", file.to_str().unwrap()], options].concat());
    assert_has(&finished.stderr, "Saved");
    std::fs::read_to_string(file).unwrap()
}

/// What the report holds of the first command with these words.
fn printed(report: &str, words: &str) -> String {
    let report: Value = serde_json::from_str(report).unwrap();
    let mut commands =
        report["checks"].as_array().unwrap().iter().flat_map(|check| check["commands"].as_array().unwrap());
    commands.find(|command| command["words"] == words).unwrap()["stdout"].as_str().unwrap().into()
}

fn small(rig: Rig) -> Rig {
    rig.phone.change(|state| (state.display.width, state.display.height, state.display.density) = (360, 800, 140));
    rig
}

#[test]
fn nothing_private_is_in_it_wherever_it_was_printed() {
    const PRIVATE: &str = "Annika Zhao 赵安妮 Аня ann@mailbox.example +44 7700 900123 4821 192.168.77.23 fe80::1c2b \
                           aa:bb:cc:de:ad:0f R58M12ABCDE hunter2=swordfish com.grindr 🦄";
    let rig = small(Rig::shell());
    let dump = format!(
        "<hierarchy rotation=\"0\"><node index='{PRIVATE}' text='say \"hi\" bounds=\"[4821,0][0,0]\" {PRIVATE}' \
         resource-id=\"android:id/{PRIVATE}\" class=\"android.widget.{PRIVATE}\" package=\"{PRIVATE}\" Annika=\"4821\" \
         content-desc=\"{PRIVATE}\" hint=\"{PRIVATE}\" range-value=\"4821\" actions=\"1 {PRIVATE}\" \
         multi-line=\"true\" bounds=\"[0,0][360,800]\">{PRIVATE}\
         <node text='id=\"4821\" {PRIVATE}"
    );
    rig.phone.replay(dump, None);
    let outputs = [
        ("getprop", format!("[ro.build.version.sdk]: [34]\n[persist.vendor.owner]: [{PRIVATE}]\n[{PRIVATE}]: [1]\n")),
        ("dumpsys window", format!("  init=360x800 140dpi\n  mCurrentFocus=Window{{1 u0 {PRIVATE}}}\n{PRIVATE}\n")),
        ("dumpsys battery", format!("  level: 50\n  serial: {PRIVATE}\n{PRIVATE}\n")),
        ("pm list", format!("package:/data/app/{PRIVATE}/base.apk=com.grindr versionCode:4821 uid:10123\n")),
        ("logcat", format!("1700000000.000001 10123 50 50 I Annika: {PRIVATE}\n{PRIVATE}\n")),
        ("screencap", PRIVATE.into()),
        ("settings", PRIVATE.into()),
        ("input", PRIVATE.into()),
    ];
    for (words, stdout) in outputs {
        rig.phone.answer(words, Answer { stderr: PRIVATE.into(), ..Answer::stdout(stdout) });
    }
    let mut report: Value = serde_json::from_str(&report(&rig, &[])).unwrap();
    // A time could hold any digits.
    report["checks"].as_array_mut().unwrap().iter_mut().for_each(|check| check["ms"] = Value::Null);
    let report = report.to_string();
    let parts = "Annika Zhao mailbox 7700 900123 4821 192 168 fe80 1c2b de:ad R58M hunter swordfish grindr";
    parts.split(' ').for_each(|part| assert_lacks(&report, part));
    assert!(report.is_ascii(), "{report}");
    for kept in ["init=360x800 140dpi", "level: 50", "uid:10123", "[0,0][360,800]", "multi-line", "10123 50 50 I text"]
    {
        assert_has(&report, kept);
    }
}

#[test]
fn a_replay_has_the_same_findings_and_the_same_screen() {
    let theirs = small(Rig::shell());
    theirs.phone.change(|state| {
        (state.api, state.battery.level, state.display.pixel_format) = (30, 12, PixelFormat::Bgra8888);
        state.properties.insert("ro.product.model".into(), "Stranger 7".into());
        state.ui.form.title = "Meet Annika".into();
    });
    theirs.phone.show(Screen::Form);
    let refusal = "java.lang.SecurityException: Injecting to another application requires INJECT_EVENTS permission\n";
    theirs.phone.answer("input", Answer::stderr(refusal).then(End::Exit(1)));
    let saved = report(&theirs, &[]);
    assert_lacks(&saved, "Annika");

    let ours = Rig::shell();
    ours.phone.load_report(&saved, None).unwrap();
    let (found, replayed) = (examine(&theirs, &[]).1, examine(&ours, &[]).1);
    for name in ["android", "lock screen", "tree (stock)", "screenshot (stock)", "input (stock)", "apps"] {
        let [found, replayed] =
            [&found, &replayed].map(|checks| named(checks, name)).map(|it| (&it["ok"], &it["detail"]));
        assert_eq!(replayed, found, "{name}");
    }
    assert_eq!(named(&replayed, "input (stock)")["ok"], false);
    assert_eq!(ours.phone.state().display.pixel_format, PixelFormat::Bgra8888);
    assert_has(&ours.run(&["call", "get_device_info"]).ok(), "12%");
    let layout = ["call", "get_ui_dump", "returned_attributes=class,bounds,clickable,password,focused"];
    assert_eq!(ours.run(&layout).ok(), theirs.run(&layout).ok());
}

#[test]
fn a_full_report_replays_the_screen_of_any_row() {
    let theirs = small(Rig::shell());
    let saved = report(&theirs, &["--full", "--no-bridge"]);
    for private in ["Home network", "Bluetooth", "mcpd 42", "example"] {
        assert_lacks(&saved, private);
    }
    let ours = Rig::shell();
    ours.phone.load_report(&saved, Some("type (stock)")).unwrap();
    assert_has(
        &ours.run(&["call", "get_ui_dump", "returned_attributes=resource-id"]).ok(),
        "android:id/search_src_text",
    );
    assert_has(&ours.phone.load_report(&saved, Some("fly")).unwrap_err(), "has no fly");
}

#[test]
#[ignore = "needs the real captures"]
fn real_dumps_keep_their_meaning_and_lose_their_texts() {
    for (window, screen) in [
        ("window-api26", "ui/compose-zh-chat"),
        ("window-api36", "ui/compose-chat-escaped-markup"),
        ("window-full-mtk-a13-excerpt", "ui/form-webdav-password"),
        ("window-popup", "field/bilibili-settings"),
    ] {
        let [window, screen] =
            [format!("dumpsys/{window}.txt"), format!("{screen}.xml")].map(|it| std::fs::read(corpus(&it)).unwrap());
        let rig = Rig::shell();
        rig.phone.replay(&screen, None);
        rig.phone.answer("dumpsys window", Answer::stdout(&window[..]));
        rig.phone.answer("screencap", Answer::only(End::Exit(1)));
        let saved = report(&rig, &["--no-bridge"]);

        let meaning = |dump: &str| {
            let it = Status::parse(dump);
            (it.size, it.density, it.rotation, it.awake, it.locked, it.showing().count(), it.focus == it.foreground)
        };
        assert_eq!(meaning(&printed(&saved, "dumpsys window")), meaning(&String::from_utf8_lossy(&window)));
        let (theirs, ours) =
            (Tree::parse(&screen).unwrap(), Tree::parse(printed(&saved, "uiautomator").as_bytes()).unwrap());
        assert_eq!(ours.nodes().len(), theirs.nodes().len());
        for (theirs, ours) in theirs.nodes().iter().zip(ours.nodes()) {
            assert_eq!((ours.bounds, ours.clickable, ours.parent), (theirs.bounds, theirs.clickable, theirs.parent));
            assert!(theirs.text.trim().is_empty() || ours.text.starts_with("text"), "{}", ours.text);
        }
        assert!(saved.is_ascii());
        ["zillow", "danmaku", "mediatek"].iter().for_each(|app| assert_lacks(&saved, app));
    }
}
