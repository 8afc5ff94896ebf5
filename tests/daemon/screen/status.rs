//! `dumpsys window` as real phones print it.

use android_mcpd::android::window::Status;

use crate::support::corpus;

fn captured(name: &str) -> Status {
    let dump = std::fs::read(corpus(&format!("dumpsys/{name}.txt"))).unwrap();
    Status::parse(&String::from_utf8_lossy(&dump))
}

#[test]
#[ignore = "needs the real captures"]
fn real_dumps_give_the_app_in_front_and_the_display() {
    const SETTINGS: &str = "com.android.settings";
    const TALL: Option<(u32, u32)> = Some((1080, 2400));
    for (name, app, size, density, rotation) in [
        // Before Android 10, the part of the dump that these files hold does not give the size.
        ("window-api26", SETTINGS, None, 420, 0),
        ("window-api27", SETTINGS, None, 420, 0),
        ("window-api28", SETTINGS, None, 420, 270),
        ("window-api29", SETTINGS, TALL, 420, 0),
        ("window-api30", SETTINGS, TALL, 420, 0),
        ("window-api31", SETTINGS, TALL, 420, 0),
        ("window-api32", SETTINGS, TALL, 420, 0),
        ("window-api33", SETTINGS, TALL, 420, 0),
        ("window-api34", SETTINGS, TALL, 420, 0),
        ("window-api35", SETTINGS, TALL, 420, 0),
        ("window-api36", SETTINGS, Some((2076, 2152)), 390, 0),
        ("window-flashlight", "com.twitter.android", Some((1440, 3040)), 560, 0),
        ("window-old", "com.xiaomi.account", None, 440, 0),
        ("window-popup", "com.zillow.android.zillowmap", TALL, 420, 0),
    ] {
        let status = captured(name);
        let found = (status.foreground.as_deref(), status.size, status.density, status.rotation);
        assert_eq!(found, (Some(app), size, Some(density), Some(rotation)), "{name}");
        assert!(status.showing().any(|window| window.package == app), "{name}: {:?}", status.windows);
        assert!(!status.showing().any(|window| window.package.contains("firefox")), "{name}");
        assert_eq!((status.awake, status.locked), (None, None), "{name}");
    }
}

#[test]
#[ignore = "needs the real captures"]
fn a_real_phone_that_is_asleep_reads_as_off_and_locked() {
    for name in ["window-full-mtk-a13-excerpt", "window-displays-mtk-a13-excerpt", "activity-activities-mtk-a13"] {
        let status = captured(name);
        assert_eq!((status.awake, status.locked), (Some(false), Some(true)), "{name}");
        assert_eq!((status.size, status.density, status.rotation), (Some((480, 800)), Some(240), Some(0)), "{name}");
        assert_eq!(status.foreground.as_deref(), Some("com.mediatek.camera"), "{name}");
    }
    assert_eq!(captured("window-full-mtk-a13-excerpt").focus.as_deref(), Some("com.android.systemui"));
}

#[test]
fn the_copy_kept_from_a_hang_and_other_displays_are_passed_over() {
    let display = |id, app, size| {
        format!(
            "  Display: mDisplayId={id} rootTasks=1\r\n    init=1080x1920 420dpi base={size} 200dpi cur={size}\r\n  \
             mFocusedApp=ActivityRecord{{1 u0 {app}/.Main t1}}\r\n"
        )
    };
    let dump = format!(
        "WINDOW MANAGER LAST ANR (dumpsys window lastanr)\r\n{}\r\nWINDOW MANAGER POLICY STATE (dumpsys window policy)\r\n{}{}",
        display(0, "com.hung", "1x1"),
        display(2, "com.cast", "2x2"),
        display(0, "com.front", "480x1024"),
    );
    let status = Status::parse(&dump);
    assert_eq!(
        (status.foreground.as_deref(), status.size, status.density),
        (Some("com.front"), Some((480, 1024)), Some(200))
    );
}
