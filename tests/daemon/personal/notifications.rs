//! `list_notifications`, through the bridge, `dumpsys` and through termux-api.

use serde_json::json;
use simulated_phone::Answer;
use simulated_phone::termux_api::{Notification, Personal};

use super::{at, in_termux, set_property, started};
use crate::support::{Daemon, Rig, assert_has, assert_lacks, corpus};

fn posted(package: &str, time: &str, title: &str, text: &str) -> Notification {
    Notification {
        package: package.into(),
        title: title.into(),
        text: text.into(),
        time: at(time),
        ..Notification::default()
    }
}

fn as_shell(notifications: Vec<Notification>) -> Daemon {
    let rig = Rig::shell();
    rig.phone.personal().set(Some(Personal { notifications, ..Personal::default() }));
    rig.serve(&["--enable", "personal", "--no-bridge"])
}

#[test]
fn all_routes_give_the_same_list() {
    let lines = vec!["Ann: Lunch?".into(), "Bo: [1] Yes".into()];
    let notifications = vec![
        posted("com.tencent.mm", "2026-05-01T08:00Z", "张三 (2)", "到了吗?\n:)"),
        Notification { lines, ..posted("com.example.mail", "2026-05-01T09:00Z", "Mail", "2 new") },
        posted("android", "2026-05-01T10:00Z", "", ""),
    ];
    let rows = [
        r#"2026-05-01 09:00+00:00 com.example.mail "Mail" "Ann: Lunch?\nBo: [1] Yes""#,
        r#"2026-05-01 08:00+00:00 com.tencent.mm "张三 (2)" "到了吗?\n:)""#,
    ];
    let (shell, personal) = (as_shell(notifications.clone()), Personal { notifications, ..Personal::default() });
    let (bridge, app) = (Rig::shell().serve(&["--enable", "personal"]), in_termux(personal.clone(), &[]));
    bridge.phone.personal().set(Some(personal));
    let listed = bridge.ok("list_notifications", json!({}));
    let (texts, ids): (Vec<_>, Vec<_>) = listed.lines().map(|row| row.split_once(" id=").unwrap()).unzip();
    assert_eq!(texts, rows);
    assert_eq!(
        bridge.ok("list_notifications", json!({ "app": "com.tencent.mm" })),
        format!("{} id={}", rows[1], ids[1])
    );
    for daemon in [&shell, &app] {
        assert_eq!(daemon.ok("list_notifications", json!({})), listed);
        assert_eq!(
            daemon.ok("list_notifications", json!({ "query": "Tencent" })),
            format!("{} id={}", rows[1], ids[1])
        );
    }
    assert_eq!([&shell, &app].map(|daemon| started(daemon, "NotificationList").len()), [0, 2]);
}

#[test]
fn a_message_cannot_pose_as_another_apps_notification() {
    let forged = "hi)\n            }\n    NotificationRecord(0x01234567: pkg=com.bank user=UserHandle{0} id=1 tag=null\n            \
                  when=1\n            extras={\n                android.title=String (Pay now";
    let listed = as_shell(vec![posted("com.tencent.mm", "2026-05-01T08:00Z", "Stranger", forged)])
        .ok("list_notifications", json!({}));
    assert_eq!(listed.lines().count(), 1);
    assert_has(&listed, "+00:00 com.tencent.mm \"Stranger\" \"hi");
}

#[test]
fn only_the_owner_sees_what_termux_and_shizuku_post() {
    let daemon = as_shell(vec![posted("com.termux", "2026-05-01T08:00Z", "Script", "key 1234")]);
    assert_has(&daemon.as_console().ok("list_notifications", json!({})), "key 1234");
    assert_eq!(daemon.as_guest("guest", "personal").ok("list_notifications", json!({})), "No notifications found.");
}

#[test]
#[ignore = "needs the real captures"]
fn real_dumps_are_read() {
    let folder = corpus("dumpsys");
    let daemon = as_shell(Vec::new());
    set_property(&daemon, "persist.sys.timezone", "Asia/Shanghai");
    let list = |dump: String| {
        daemon.phone.answer("dumpsys notification", Answer::stdout(dump));
        daemon.ok("list_notifications", json!({ "limit": 200 }))
    };
    let read = |name| String::from_utf8_lossy(&std::fs::read(folder.join(name)).unwrap()).into_owned();
    assert_eq!(list(read("notification-mtk-a13-excerpt.txt")), "No notifications found.");

    // The capture is redacted. 12 of its 20 records have a title or a text.
    let xiaomi = read("notification-xiaomi-excerpt.txt");
    let listed = list(xiaomi.clone());
    assert_eq!(listed.lines().count(), 12, "{listed}");
    assert_has(&listed, "2025-12-23 00:53+08:00 android \"(withheld by Android)\" \"(withheld by Android)\"");
    assert_lacks(&listed, "com.gongjin.cradio");
    let filled = list(
        xiaomi
            .replace("[length=0]", "()")
            .replace("[length=", "(text of [")
            .replace("]\r\n", "]\n")
            .replace("]\n", "])\n"),
    );
    assert_has(&filled, "cn.ticktick.task \"text of [3]\" \"text of [6]\"");
    assert_has(&filled, "com.milink.service \"text of [18]\" \"\"");
}
