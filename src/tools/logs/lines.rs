//! The reply of `get_logcat_output`.

use std::fmt::Write;

use jiff::tz::TimeZone;

use crate::android::logcat::{Entry, Level, Tail};
use crate::android::zone;
use crate::text::one_line;
use crate::tools::TEXT_LIMIT;

/// For the first line, and for the date and columns of the oldest entry shown.
const HEAD_ROOM: usize = 1000;

pub fn show(subject: &str, level: Level, tail: &Tail) -> String {
    let zone = zone::system();
    let line = |index: usize, first: usize| line(&tail.entries[index], tail.entries[first..index].last(), &zone);
    // The gate would cut the end of a long reply, where the newest lines are.
    let mut room = Some(TEXT_LIMIT - HEAD_ROOM);
    let fits = |index: &usize| {
        room = room.and_then(|room| room.checked_sub(line(*index, 0).len()));
        room.is_some()
    };
    let shown = (0..tail.entries.len()).rev().take_while(fits).count();
    let count = match tail.matched {
        0 => "no lines".into(),
        1 if shown == 1 => "1 line".into(),
        all if all == shown => format!("{all} lines"),
        all => format!("the newest {shown} of {all} lines"),
    };
    let mut text = format!("{subject}: {count} at level {} or above. Cursor: {}", level.letter(), tail.end);
    let first = tail.entries.len() - shown;
    text.extend((first..tail.entries.len()).map(|index| line(index, first)));
    text
}

/// A date is given when it changes, and the lines of one message share their columns.
fn line(entry: &Entry, before: Option<&Entry>, zone: &TimeZone) -> String {
    let Entry { time, pid, tid, level, tag, message } = entry;
    let mut line = String::from("\n");
    if before.is_some_and(|before| (before.time, before.tid, before.level, &before.tag) == (*time, *tid, *level, tag)) {
        line.push(' ');
    } else {
        let time = zone.to_datetime(*time);
        if before.is_none_or(|before| zone.to_datetime(before.time).date() != time.date()) {
            let _ = writeln!(line, "{}", time.strftime("%m-%d"));
        }
        let thread = if pid == tid { String::new() } else { format!("/{tid}") };
        let _ = write!(line, "{} {pid}{thread} {} {}: ", time.strftime("%T%.3f"), level.letter(), one_line(tag));
    }
    line + &one_line(message.trim_end())
}
