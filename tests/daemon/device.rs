//! `get_device_info`, `get_properties` and `get_dumpsys`.

use serde_json::json;
use simulated_phone::Answer;

use crate::support::{Daemon, Rig, assert_has, assert_lacks, corpus};

#[track_caller]
fn fact(daemon: &Daemon, name: &str) -> String {
    let info = daemon.ok("get_device_info", json!({}));
    info.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).unwrap_or_else(|| panic!("{info}")).into()
}

#[test]
fn with_shell_rights_every_fact_is_read() {
    let daemon = Rig::shell().serve(&[]);
    assert_eq!(fact(&daemon, "Model"), "Simulated Phone");
    assert_eq!(fact(&daemon, "Battery"), "73%, discharging, 29.1 °C");
    assert_has(&fact(&daemon, "Android"), "14 (API 34)");
    assert_has(&fact(&daemon, "Memory"), "GiB");
    assert_has(&fact(&daemon, "Storage"), " free of ");
    assert_eq!(fact(&daemon, "Display"), "1080x2400, 420 dpi, on, unlocked");
    assert_eq!(fact(&daemon, "Foreground app"), "com.android.launcher3");
    assert_has(&fact(&daemon, "Works now"), "every tool");
}

#[test]
fn as_the_app_the_battery_comes_from_termux_api_and_the_rest_says_why_not() {
    let daemon = Rig::app().serve(&[]);
    assert_has(&fact(&daemon, "Battery"), "73%, discharging");
    assert_has(&fact(&daemon, "Display"), "unavailable (it needs shell rights)");
    assert_has(&fact(&daemon, "Works now"), "not the screen");
}

#[test]
fn what_cannot_be_read_is_unavailable_and_never_zero() {
    let daemon = Rig::shell().serve(&[]);
    for answer in [
        Answer::stderr("Can't find service: battery\n"),
        Answer::stdout("Permission Denial: can't dump BatteryService from from pid=1, uid=10100\n"),
        Answer::stdout("\n*** SERVICE 'battery' DUMP TIMEOUT (10000ms) EXPIRED ***\n\n"),
        Answer::stdout("Current Battery Service state:\n  level: 5\n  scale: 0\n"),
    ] {
        daemon.phone.answer("dumpsys battery", answer);
        assert!(fact(&daemon, "Battery").starts_with("unavailable ("));
    }
}

#[test]
fn identifiers_are_masked_under_any_name() {
    let daemon = Rig::shell().serve(&[]);
    let secrets = [
        ("ro.serialno", "R5CT1234ABC"),
        ("vendor.copy", "x-R5CT1234ABC"),
        ("ril.IMEI2", "49015420323751"),
        ("persist.radio.x", "490154203237518,490154203237526"),
        ("ro.boot.sn", "ZX1G22BQ"),
        ("ro.ril.oem.sno", "1A234B567890"),
        ("ro.boot.hw.soc.id", "0123456789ab"),
        ("wlan.x", "a4:50:46:0b:1c:2d"),
    ];
    daemon.phone.change(|state| state.properties.extend(secrets.map(|(name, value)| (name.into(), value.into()))));
    let all = daemon.ok("get_properties", json!({}));
    secrets.iter().for_each(|(name, _)| assert_has(&all, &format!("{name}=(masked)")));
    assert_eq!(daemon.ok("get_properties", json!({ "prefix": " RO.build.version.sdk" })), "ro.build.version.sdk=34");
    assert_has(&daemon.ok("get_properties", json!({ "prefix": "nothing" })), "No property");
}

#[test]
fn dumpsys_gets_no_callers_text_and_shows_no_account() {
    let daemon = Rig::shell().serve(&[]);
    daemon.phone.answer(
        "dumpsys power",
        Answer::stdout("Wake Locks:\n  '*sync*/com.android.calendar/com.google/someone@example.com'\n"),
    );
    assert_has(&daemon.ok("get_dumpsys", json!({ "service": "power", "filter": "SYNC" })), "com.google/(masked)'");
    assert_has(&daemon.ok("get_dumpsys", json!({ "service": "power", "filter": "someone" })), "No line");
    daemon.ok("get_dumpsys", json!({ "service": "battery", "filter": "set level 1; reboot" }));
    for service in ["notification", "battery set level 1", "--help"] {
        daemon.err("get_dumpsys", json!({ "service": service }));
    }
    let dumps = daemon.phone.commands().into_iter().filter(|command| command.argv[0] == "dumpsys");
    assert_eq!(Vec::from_iter(dumps.map(|command| command.argv[1..].join(" "))), ["power", "power", "battery"]);
}

#[test]
#[ignore = "needs the real captures"]
fn real_batteries_read_right() {
    let folder = corpus("dumpsys");
    let daemon = Rig::shell().serve(&[]);
    for (name, expected) in [
        ("absent", "none present"),
        ("ac-full", "100%, full, plugged in (AC), 28.0 °C"),
        ("design-capacity", "100%, discharging, 27.0 °C"),
        ("mtk-a13-excerpt", "58%, charging, plugged in (USB), 37.0 °C"),
        ("old-excerpt", "44%, charging, plugged in (USB), 28.0 °C"),
        ("oneplus-a15-excerpt", "87%, charging, plugged in (USB), 32.5 °C"),
        ("pad-extras", "97%, charging, plugged in (USB), 24.5 °C"),
        ("samsung", "100%, full, plugged in (USB), 33.7 °C"),
    ] {
        daemon.phone.answer(
            "dumpsys battery",
            Answer::stdout(std::fs::read(folder.join(format!("battery-{name}.txt"))).unwrap()),
        );
        assert_eq!(fact(&daemon, "Battery"), expected, "{name}");
    }
    assert_has(&daemon.ok("get_dumpsys", json!({ "service": "battery", "filter": "QrData" })), "QrData (masked)");
}

#[test]
#[ignore = "needs the real captures"]
fn real_properties_read_right() {
    let folder = corpus("getprop");
    let daemon = Rig::shell().serve(&[]);
    for (name, model, android) in [
        ("huawei-mate70-harmony-next", "HUAWEI PLA-AL10 (HUAWEI Mate 70 Pro+)", "12 (API 31)"),
        ("huawei-matepad-harmony4-padded", "HUAWEI SCMR-W09 (HUAWEI MatePad 10.8)", "12 (API 31)"),
        ("huawei-nova2-a8", "HUAWEI PIC-AL00", "8.0.0 (API 26)"),
        ("huawei-p30-a9", "HUAWEI ELE-AL00", "9 (API 28)"),
        ("oneplus13t-a16", "OnePlus PKX110 (一加 13T)", "16 (API 36)"),
        ("oppo-a5s-a8.1", "OPPO CPH1909 (OPPO A5s)", "8.1.0 (API 27)"),
        ("oppo-findx3pro-a14-crlf", "OPPO PEEM00", "14 (API 34)"),
        ("oppo-findx8pro-a15", "OPPO PKC110", "15 (API 35)"),
        ("pixel6-a15", "Google Pixel 6", "15 (API 35)"),
        ("realme-gtneo2t-a11", "realme RMX3357", "11 (API 30)"),
        ("samsung-fold7-a16", "samsung SM-F9660", "16 (API 36)"),
        ("samsung-s24-a14", "samsung SM-S9210", "14 (API 34)"),
        ("samsung-s8-a9-crlf", "samsung SM-G9500", "9 (API 28)"),
        ("vivo-neo8-a13", "vivo V2301A (iQOO Neo8)", "13 (API 33)"),
        ("xiaomi-pad5-a13", "Xiaomi 21051182C", "13 (API 33)"),
        ("xiaomi-mi9-a10-multiline", "Xiaomi MI 9", "10 (API 29)"),
    ] {
        daemon.phone.answer("getprop", Answer::stdout(std::fs::read(folder.join(format!("{name}.txt"))).unwrap()));
        assert!(fact(&daemon, "Model").starts_with(model) && fact(&daemon, "Android").starts_with(android), "{name}");
        // The captures' serial numbers are zeroed.
        let identifiers = ["ro.serial", "ro.boot.serial", "gsm.serial", "ril.serial"]
            .map(|prefix| daemon.ok("get_properties", json!({ "prefix": prefix })));
        assert_lacks(&identifiers.concat(), "000000");
    }
    daemon.phone.answer("getprop", Answer::stdout(std::fs::read(folder.join("samsung-s24-a14.txt")).unwrap()));
    let history = daemon.ok("get_properties", json!({ "prefix": "persist.sys.boot.reason.history" }));
    assert_eq!(
        history,
        r#"persist.sys.boot.reason.history="shutdown,userrequested,1748051139\nreboot,userrequested,1745718827""#
    );
}
