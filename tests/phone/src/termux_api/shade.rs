//! The active notifications, as termux-api lists them and as `dumpsys notification` prints them.

use serde_json::json;

use super::reading::date;
use super::{Answer, App, Intent, Notification, printed};
use crate::Phone;

pub(super) fn list(phone: &Phone, app: &App, _: &Intent) -> Answer {
    let zone = phone.time_zone();
    let row = |(Notification { package, title, text, lines, time }, id)| {
        let mut row = json!({
            "id": id,
            "tag": "",
            "key": format!("0|{package}|{id}|null|10000"),
            "group": "",
            "packageName": package,
            "title": title,
            "content": text,
            "when": date(app, &zone, time),
        });
        if !lines.is_empty() {
            row["lines"] = json!(lines);
        }
        row
    };
    // Without access the app opens Settings and never answers.
    printed(phone.all_personal().notifications.into_iter().zip(1..).map(row).collect())
        .filter(|_| app.notification_access)
}

pub fn dump(phone: &Phone, args: &[&str]) -> String {
    let redact = !args.contains(&"--noredact");
    let string = |text: &str| match redact {
        true => format!("String [length={}]", text.encode_utf16().count()),
        false => format!("String ({text})"),
    };
    let mut lines = vec!["Current Notification Manager state:".to_owned(), "  Notification List:".to_owned()];
    let personal = phone.all_personal();
    let own = personal.notifications.into_iter().map(|notification| (0, notification));
    for ((user, notification), id) in own.chain(personal.others_notifications).zip(1u32..) {
        let (package, hash) = (&notification.package, id.wrapping_mul(0x9e37_79b9) >> 4);
        lines.extend([
            format!(
                "    NotificationRecord(0x{hash:08x}: pkg={package} user=UserHandle{{{user}}} id={id} tag=null importance=3 \
                 key=0|{package}|{id}|null|10000: Notification(channel=default shortcut=null))"
            ),
            "      notification=".into(),
            format!("            when={}", notification.time),
            "            extras={".into(),
            format!("                android.title={}", string(&notification.title)),
            "                android.reduced.images=Boolean (true)".into(),
            format!("                android.text={}", string(&notification.text)),
        ]);
        if !notification.lines.is_empty() {
            lines.push(format!("                android.textLines=CharSequence[] ({})", notification.lines.len()));
            let items = notification.lines.iter().enumerate().filter(|_| !redact);
            lines.extend(items.map(|(index, line)| format!("                  [{index}] {line}")));
        }
        lines.extend(["            }", "      publicNotification=", "            None"].map(String::from));
    }
    lines.join("\n") + "\n  \n  mMaxPackageEnqueueRate=5.0\n  mArchive=Archive (0 notifications)\n"
}
