//! The notification shade, from `dumpsys notification`, which prints values unescaped.

use super::{Action, Flags, Notification, Profile, time_of};
use crate::android::dumpsys;
use crate::error::{Result, bail};
use crate::exec::{Exec, android_user};
use crate::text::with_ascii_digits;

const RECORD: &str = "\n    NotificationRecord(";
const WITHHELD: &str = "(withheld by Android)";

const FLAG_NAMES: [(&str, Flags); 4] = [
    ("ONGOING_EVENT", Flags::ONGOING_EVENT),
    ("ONLY_ALERT_ONCE", Flags::ONLY_ALERT_ONCE),
    ("FOREGROUND_SERVICE", Flags::FOREGROUND_SERVICE),
    ("GROUP_SUMMARY", Flags::GROUP_SUMMARY),
];

/// The notifications of every Android user.
pub async fn active(exec: &Exec) -> Result<Vec<Notification>> {
    let redacted = dumpsys::run(exec, "notification", &[]).await?;
    if !redacted.contains("Current Notification Manager state") {
        bail!("dumpsys notification answered in an unknown form. Open the shade and read the screen instead.");
    }
    Ok(parse(&redacted, &dumpsys::run(exec, "notification", &["--noredact"]).await?, android_user()))
}

/// A message can look like further records. So the records are listed by the redacted dump, which holds no messages,
/// and found in the full one by their hashes, which no sender knows.
pub fn parse(redacted: &str, full: &str, user: u32) -> Vec<Notification> {
    let records: Vec<&str> = list(redacted).split(RECORD).skip(1).collect();
    let start = |record: &str| full.find(&format!("{RECORD}{}:", record.split_once(':')?.0));
    let starts: Vec<Option<usize>> = records.iter().map(|record| start(record)).collect();
    let whole = |start: usize| {
        let end = starts.iter().flatten().copied().filter(|next| *next > start).min();
        &full[start..end.unwrap_or(full.len())]
    };
    let pairs = records.into_iter().zip(&starts);
    pairs.filter_map(|(record, start)| notification(record, start.map(whole).unwrap_or(record), user)).collect()
}

/// The section of active notifications, without those that are queued, snoozed or archived.
fn list(dump: &str) -> &str {
    let Some((_, section)) = dump.split_once("\n  Notification List:") else { return "" };
    let is_heading = |(at, _): &(usize, &str)| section[at + 3..].starts_with(char::is_alphabetic);
    section.match_indices("\n  ").find(is_heading).map_or(section, |(end, _)| &section[..end])
}

fn notification(redacted: &str, full: &str, user: u32) -> Option<Notification> {
    let heading = |name| redacted.lines().next()?.split(' ').find_map(|word| word.strip_prefix(name));
    let owner: i64 = heading("user=UserHandle{")?.trim_end_matches('}').parse().ok()?;
    let profile = Profile::of(owner, user);
    let field = |name| redacted.lines().find_map(|line| line.trim_start().strip_prefix(name));
    let time = |name| time_of(field(name)?.split('/').next()?.trim().parse().ok()?);
    // What follows is the version for the lock screen.
    let private = redacted.split("publicNotification=").next()?;
    let text = |key| {
        extra(private, key).and_then(|_| extra(full, key)).filter(|text| !text.is_empty() && profile != Profile::Other)
    };
    let posted = time("mUpdateTimeMs=").or_else(|| time("mCreationTimeMs="));
    let notification = Notification {
        key: field("key=").unwrap_or_default().trim_end().to_owned(),
        package: heading("pkg=")?.to_owned(),
        time: time("when=").or(posted),
        posted,
        title: text("android.title=").unwrap_or_default(),
        text: ["android.bigText=", "android.text="].into_iter().find_map(text).unwrap_or_default(),
        profile,
        flags: field("flags=").map(flags).unwrap_or_default(),
        actions: if profile == Profile::Other { Vec::new() } else { actions(private) },
        ..Notification::default()
    };
    Some(notification.with_lines(text("android.textLines=").unwrap_or_default().lines().map(str::to_owned).collect()))
}

/// A number in hex, or from Android 15 on names.
fn flags(written: &str) -> Flags {
    let named = FLAG_NAMES.iter().filter(|(name, _)| written.trim().split('|').any(|word| word == *name));
    let number = written.trim().strip_prefix("0x").and_then(|digits| u32::from_str_radix(digits, 16).ok());
    Flags(number.unwrap_or_else(|| named.map(|(_, flag)| flag.0).sum()))
}

/// Reads the lines `[0] "Title" -> PendingIntent{...}`.
fn actions(record: &str) -> Vec<Action> {
    let lines = record.lines().map(str::trim).skip_while(|line| *line != "actions={").take_while(|line| *line != "}");
    let titles = lines.filter_map(|line| Some(line.split_once("] \"")?.1.rsplit_once("\" -> ")?.0));
    titles.map(|title| Action { title: title.to_owned(), ..Action::default() }).collect()
}

/// Reads `KEY=String (text)`, `KEY=String [length=4]`, or `KEY=CharSequence[] (2)` with a line for each item.
fn extra(record: &str, key: &str) -> Option<String> {
    let mut lines = record.lines().skip_while(|line| line.trim() != "extras={");
    let margin = lines.next()?.split_once("extras")?.0;
    let (indent, closing) = (format!("{margin}    "), format!("{margin}}}"));
    let first = lines.find_map(|line| line.strip_prefix(&indent)?.strip_prefix(key))?;
    let is_next = |line: &str| {
        let is_key = |rest: &str| !rest.starts_with(' ') && rest.contains('=');
        line == closing || line.strip_prefix(&indent).is_some_and(is_key)
    };
    let more = lines.take_while(|line| !is_next(line));
    match first.split_once(' ').unwrap_or((first, "")) {
        (class, value) if class == "null" || with_ascii_digits(value) == "[length=0]" => None,
        (class, _) if class.ends_with("[]") => {
            let items = more.map(|line| {
                line.trim_start()
                    .strip_prefix('[')
                    .and_then(|item| item.split_once("] "))
                    .map_or(line, |(_, item)| item)
            });
            Some(items.collect::<Vec<_>>().join("\n"))
        }
        (_, value) => Some(match value.strip_prefix('(') {
            Some(start) => {
                let text = std::iter::once(start).chain(more).collect::<Vec<_>>().join("\n");
                text.strip_suffix(')').unwrap_or(&text).to_owned()
            }
            None => WITHHELD.to_owned(),
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(hash: usize, package: &str, text: &str) -> String {
        format!(
            "    NotificationRecord(0x{hash:08x}: pkg={package} user=UserHandle{{0}} id=1 tag=null\n      \
             notification=\n            when=1000/1000\n            extras={{\n                \
             android.title=String (Title)\n                android.text=String {text}\n            }}\n"
        )
    }

    fn dump(records: impl Iterator<Item = String>) -> String {
        format!("Current Notification Manager state:\n  Notification List:\n{}  mX=1\n", records.collect::<String>())
    }

    #[test]
    fn a_message_reads_back_and_cannot_add_a_record() {
        let mut random = fastrand::Rng::with_seed(6);
        let forged = format!(")\n{}", record(99, "com.bank", "(Pay now)"));
        for round in 0..400 {
            let parts = ["a", "\n", ")", " (", "=", "短信", "\n  Heading:", if round % 2 == 0 { "b" } else { &forged }];
            let mut text = || (0..random.usize(1..6)).map(|_| random.choice(parts).unwrap()).collect::<String>();
            let texts = [text(), text(), text()];
            let redacted = dump((0..3).map(|hash| record(hash, "com.chat", "[length=5]")));
            let full = dump((0..3).map(|hash| record(hash, "com.chat", &format!("({})", texts[hash]))));
            let read = parse(&redacted, &full, 0);
            assert_eq!(read.len(), 3);
            for (notification, text) in read.iter().zip(&texts) {
                assert_eq!((&*notification.package, &*notification.title), ("com.chat", "Title"));
                assert!(notification.text == *text || text.contains(&forged), "{notification:?} for {text:?}");
            }
        }
    }
}
