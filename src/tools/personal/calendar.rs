//! `list_calendar_events`.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use schemars::JsonSchema;
use serde::Deserialize;

use super::clock::Clock;
use super::page::{Page, excerpt};
use super::search::Search;
use crate::android::content::{self, Event};
use crate::error::{Because, Result};
use crate::tools::{Call, Reply};

const DAY: &str = "%a %F";

#[derive(Deserialize, JsonSchema)]
pub struct ListEvents {
    /// The first day: today (the default), tomorrow, yesterday or YYYY-MM-DD.
    #[serde(default)]
    date: String,
    /// How many days; 1 unless given.
    #[schemars(range(min = 1, max = 366))]
    days: Option<i32>,
    /// Words in the title, place or description.
    #[serde(default)]
    query: String,
    /// Add each event's description.
    #[serde(default)]
    details: bool,
    #[serde(flatten)]
    page: Page,
}

pub async fn list_events(call: Call, ListEvents { date, days, query, details, page }: ListEvents) -> Result<Reply> {
    let search = Search::new(&query)?;
    let clock = Clock::of_phone(call.exec()).await?;
    let first = clock.day(&date)?;
    let last = first + (days.unwrap_or(1) - 1).days();
    // An all-day event lies on the same dates in every zone, and Android keeps those as days of UTC.
    let (timed, all_day) = (span(first, last, &clock.zone)?, span(first, last, &TimeZone::UTC)?);
    let mut events = content::events(call.exec(), timed.0.min(all_day.0), timed.1.max(all_day.1)).await?;

    super::off_thread(move || {
        events.retain(|event| {
            let (from, to) = if event.all_day { all_day } else { timed };
            let is_within = event.begin < to && (event.end > from || event.begin >= from);
            is_within && search.is_in(&format!("{} {} {}", event.title, event.location, event.description))
        });
        events.sort_by_key(|event| {
            let zone = if event.all_day { &TimeZone::UTC } else { &clock.zone };
            (zone.to_datetime(event.begin).date(), !event.all_day, event.begin, event.end)
        });
        let rows = page.show("events", events.iter().map(|event| row(event, &clock.zone, details)));
        Reply::text(format!("{}, {}\n{rows}", dates(first, last), clock.zone.iana_name().unwrap_or("UTC")))
    })
    .await
}

fn span(first: Date, last: Date, zone: &TimeZone) -> Result<(Timestamp, Timestamp)> {
    let start = |day: Date| zone.to_timestamp(day.into()).because("That day is out of range");
    Ok((start(first)?, start(last + 1.day())?))
}

fn dates(first: Date, last: Date) -> String {
    if first < last {
        format!("{} to {}", first.strftime(DAY), last.strftime(DAY))
    } else {
        first.strftime(DAY).to_string()
    }
}

fn row(event: &Event, zone: &TimeZone, details: bool) -> String {
    let when = if event.all_day {
        let [first, after] = [event.begin, event.end].map(|time| TimeZone::UTC.to_datetime(time).date());
        format!("{} all day", dates(first, after.yesterday().unwrap_or(first)))
    } else {
        let [begin, end] = [event.begin, event.end].map(|time| time.to_zoned(zone.clone()));
        let end_format = match (begin.date() == end.date(), begin.offset() == end.offset()) {
            (true, true) => "%R",
            (false, true) => "%a %F %R",
            (_, false) => "%a %F %R%:z",
        };
        format!("{} to {}", begin.strftime("%a %F %R%:z"), end.strftime(end_format))
    };
    let mut row = format!("{when} {}", excerpt(&event.title));
    if !event.location.is_empty() {
        row.extend([" at ", &excerpt(&event.location)]);
    }
    if event.declined {
        row.push_str(" declined");
    }
    if details && !event.description.is_empty() {
        row.extend([": ", &excerpt(&event.description)]);
    }
    row
}
