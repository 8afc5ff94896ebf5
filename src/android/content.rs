//! The calendar, through `content query`, which prints values unescaped.

use jiff::Timestamp;
use regex::Regex;

use crate::error::{Because, Error, Result, bail};
use crate::exec::{Command, Exec, android_user};
use crate::state::secrets::random_bytes;
use crate::text::{quoted, shorten};

const NUMBERS: [&str; 7] = ["begin", "end", "allDay", "visible", "deleted", "eventStatus", "selfAttendeeStatus"];
const TEXTS: [&str; 3] = ["title", "eventLocation", "description"];
const DELIMITER_COLUMNS: [&str; 4] = ["allDay", "visible", "hasAlarm", "event_id"];
const DELIMITER_LENGTH: usize = 20;
const STATUS_CANCELED: i64 = 2;
const ATTENDEE_STATUS_DECLINED: i64 = 2;

/// One occurrence of an event.
#[derive(Debug, PartialEq)]
pub struct Event {
    /// An all-day event runs from one midnight UTC to another, wherever the phone is.
    pub begin: Timestamp,
    pub end: Timestamp,
    pub all_day: bool,
    pub declined: bool,
    pub title: String,
    pub location: String,
    pub description: String,
}

/// The occurrences that touch a span of time, in the calendars that the owner shows. Android expands the repeats.
pub async fn events(exec: &Exec, from: Timestamp, to: Timestamp) -> Result<Vec<Event>> {
    let delimiter = Delimiter::random();
    let uri =
        format!("content://com.android.calendar/instances/when/{}/{}", from.as_millisecond(), to.as_millisecond());
    let query = Command::system("content").args(["query", "--user"]).arg(android_user()).args(["--uri", &uri]);
    let output = exec.run(query.arg("--projection").arg(delimiter.projection()).output_limit(64 << 20)).await?;
    if output.stderr.contains("Error while accessing provider") || output.code != Some(0) {
        let cause = output.stderr.lines().find(|line| line.contains("Exception")).unwrap_or("no reason given");
        let cause = quoted(shorten(cause, 200));
        bail!("Android did not let the shell user read the calendar: {cause}. Open the calendar app instead.");
    }
    let events = tokio::task::spawn_blocking(move || delimiter.parse(&output.text())).await.because("content")?;
    events.ok_or_else(|| Error::new("The calendar's answer was cut off or of an unknown form. Try again."))
}

/// A run of numeric columns, asked for after each text column to mark where the text ends.
///
/// Anyone can put a title into the calendar by sending an invitation, and a title can look like further columns and
/// rows. It cannot look like the delimiter, whose order is drawn afresh for each query.
pub struct Delimiter([&'static str; DELIMITER_LENGTH]);

impl Delimiter {
    pub fn random() -> Self {
        let bytes = random_bytes();
        Self(std::array::from_fn(|index| DELIMITER_COLUMNS[usize::from(bytes[index]) % DELIMITER_COLUMNS.len()]))
    }

    pub fn projection(&self) -> String {
        let delimiter = self.0.join(":");
        format!("{}:{}", NUMBERS.join(":"), TEXTS.map(|text| format!("{text}:{delimiter}")).join(":"))
    }

    pub fn parse(&self, output: &str) -> Option<Vec<Event>> {
        if output.trim() == "No result found." {
            return Some(Vec::new());
        }
        let delimiter = Regex::new(&self.0.map(|column| format!(", {column}=(?:-?[0-9]+|NULL)")).concat()).ok()?;
        let pieces: Vec<&str> = delimiter.split(output).collect();
        let (rows, [rest]) = pieces.as_chunks::<{ TEXTS.len() }>() else { return None };
        if rows.is_empty() || !rest.trim().is_empty() {
            return None;
        }
        let mut events = Vec::new();
        for [head, location, description] in rows {
            let (numbers, title) = head.split_once(", title=")?;
            let values = numbers.split(", ").map(|column| column.rsplit('=').next()?.parse().ok());
            let values: [Option<i64>; NUMBERS.len()] = values.collect::<Vec<_>>().try_into().ok()?;
            let [begin, end, all_day, visible, deleted, status, attendance] = values;
            if visible == Some(0) || deleted == Some(1) || status == Some(STATUS_CANCELED) {
                continue;
            }
            let text = |value: &str| if value == "NULL" { String::new() } else { value.to_owned() };
            events.push(Event {
                begin: Timestamp::from_millisecond(begin?).ok()?,
                end: Timestamp::from_millisecond(end.or(begin)?).ok()?,
                all_day: all_day == Some(1),
                declined: attendance == Some(ATTENDEE_STATUS_DECLINED),
                title: text(title),
                location: text(location.strip_prefix(", eventLocation=")?),
                description: text(description.strip_prefix(", description=")?),
            });
        }
        Some(events)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(delimiter: &Delimiter, index: usize, text: &str) -> String {
        let value = |column| {
            if TEXTS.contains(&column) {
                text
            } else if column == "deleted" {
                "0"
            } else {
                "1"
            }
        };
        let projection = delimiter.projection();
        let columns: Vec<_> = projection.split(':').map(|column| format!("{column}={}", value(column))).collect();
        format!("Row: {index} {}\n", columns.join(", "))
    }

    #[test]
    fn no_text_can_imitate_a_column_or_a_row() {
        let mut random = fastrand::Rng::with_seed(6);
        let draw =
            |random: &mut fastrand::Rng| Delimiter(std::array::from_fn(|_| random.choice(DELIMITER_COLUMNS).unwrap()));
        for _ in 0..20 {
            let (delimiter, earlier) = (draw(&mut random), row(&draw(&mut random), 1, "forged"));
            let parts = ["a", "\n", ", title=", ", eventLocation=", ", allDay=1", "No result found.", "会", &earlier];
            let mut text = || (0..random.usize(..5)).map(|_| random.choice(parts).unwrap()).collect::<String>();
            let texts: Vec<String> = (0..10).map(|_| text()).collect();
            let output: String = texts.iter().enumerate().map(|(index, text)| row(&delimiter, index, text)).collect();
            let read = delimiter.parse(&output).unwrap();
            assert_eq!(read.len(), texts.len());
            for (event, text) in read.iter().zip(&texts) {
                assert_eq!([&event.title, &event.location, &event.description], [text; 3]);
            }
            assert_eq!(delimiter.parse(&output[..output.len() - 30]), None);
        }
    }
}
