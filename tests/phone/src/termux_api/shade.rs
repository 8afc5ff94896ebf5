//! The active notifications, as termux-api lists them and as `dumpsys notification` prints them.

use serde_json::json;

use super::reading::date;
use super::{Answer, App, Intent, Notification, printed};
use crate::Phone;

const FIRST_LEVEL_THAT_REDACTS: u32 = 35;

pub(super) fn list(phone: &Phone, app: &App, _: &Intent) -> Answer {
    let zone = phone.time_zone();
    let redacts = phone.state().api >= FIRST_LEVEL_THAT_REDACTS;
    let row = |(_, notification): (u32, Notification)| {
        let key = notification.key(0);
        let Notification { package, title, text, lines, time, id, .. } =
            if redacts { notification.redacted() } else { notification };
        let mut row = json!({
            "id": id,
            "tag": "",
            "key": key,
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
    printed(phone.shade().into_iter().filter(|(user, _)| *user == 0).map(row).collect())
        .filter(|_| app.notification_access)
}

pub fn dump(phone: &Phone, args: &[&str]) -> String {
    let redact = !args.contains(&"--noredact");
    let string = |text: &str| match redact {
        true => format!("String [length={}]", text.encode_utf16().count()),
        false => format!("String ({text})"),
    };
    let mut lines = vec!["Current Notification Manager state:".to_owned(), "  Notification List:".to_owned()];
    for ((user, notification), place) in phone.shade().into_iter().zip(1u32..) {
        let (package, id, key) = (&notification.package, notification.id, notification.key(user));
        let hash = place.wrapping_mul(0x9e37_79b9) >> 4;
        lines.extend([
            format!(
                "    NotificationRecord(0x{hash:08x}: pkg={package} user=UserHandle{{{user}}} id={id} tag=null importance=3 \
                 key={key}: Notification(channel=default shortcut=null))"
            ),
            format!("      flags={:#x}", notification.flags),
            format!("      key={key}"),
            "      notification=".into(),
            format!("            when={}", notification.time),
        ]);
        if !notification.buttons.is_empty() {
            lines.push("            actions={".into());
            let buttons = notification.buttons.iter().enumerate();
            lines.extend(
                buttons.map(|(at, it)| format!("                [{at}] \"{}\" -> PendingIntent{{}}", it.title)),
            );
            lines.push("              }".into());
        }
        lines.extend([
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
        lines.push(format!("      mUpdateTimeMs={}", notification.posted));
    }
    lines.join("\n") + "\n  \n  mMaxPackageEnqueueRate=5.0\n  mArchive=Archive (0 notifications)\n"
}
