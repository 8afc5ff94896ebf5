//! `content query`, on the calendar's table of instances. Like the real command, it escapes nothing.

use std::process::ExitCode;

use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};

use crate::termux_api::CalendarEvent;
use crate::{Phone, Uid};

/// It exits with 0 on failure too.
pub fn main(args: &[String]) -> ExitCode {
    let option = |name| args.windows(2).find(|pair| pair[0] == name).map_or("", |pair| &pair[1]);
    let (authority, path) = option("--uri").trim_start_matches("content://").split_once('/').unwrap_or_default();
    match query(&Phone::current(), authority, path, option("--projection")) {
        Ok(rows) if rows.is_empty() => println!("No result found."),
        Ok(rows) => rows.iter().enumerate().for_each(|(index, row)| println!("Row: {index} {row}")),
        Err(exception) => eprintln!("Error while accessing provider:{authority}\njava.lang.{exception}"),
    }
    ExitCode::SUCCESS
}

fn query(phone: &Phone, authority: &str, path: &str, projection: &str) -> Result<Vec<String>, String> {
    if Uid::current() == Uid::App {
        return Err("SecurityException: Permission Denial: requires ACCESS_CONTENT_PROVIDERS_EXTERNALLY".into());
    }
    if authority != "com.android.calendar" {
        return Err(format!("IllegalStateException: Could not find provider: {authority}"));
    }
    let range = path.strip_prefix("instances/when/").and_then(|range| range.split_once('/'));
    let range = range.and_then(|(from, to)| Some((from.parse::<i64>().ok()?, to.parse::<i64>().ok()?)));
    let (from, to) = range.ok_or_else(|| format!("IllegalArgumentException: Unknown URL {path}"))?;
    let zone = phone.time_zone();
    let mut rows = Vec::new();
    for (id, event) in phone.all_personal().events.iter().enumerate() {
        let instances = beginnings(event, &zone).take_while(|begin| *begin <= to);
        for begin in instances.filter(|begin| begin + (event.end - event.begin) >= from) {
            let cell = |name| Ok(format!("{name}={}", column(event, id, begin, name)?.as_deref().unwrap_or("NULL")));
            rows.push(projection.split(':').map(cell).collect::<Result<Vec<_>, String>>()?.join(", "));
        }
    }
    Ok(rows)
}

fn beginnings(event: &CalendarEvent, zone: &TimeZone) -> impl Iterator<Item = i64> {
    let zone = if event.all_day { TimeZone::UTC } else { zone.clone() };
    let first = Timestamp::from_millisecond(event.begin).expect("a time in range").to_zoned(zone);
    let repeats = std::iter::successors(Some(first), |last| Some(last + event.every_days?.days()));
    repeats.map(|begin| begin.timestamp().as_millisecond())
}

fn column(event: &CalendarEvent, id: usize, begin: i64, name: &str) -> Result<Option<String>, String> {
    let number = match name {
        "title" => return Ok(Some(event.title.clone())),
        "eventLocation" => return Ok(event.location.clone()),
        "description" => return Ok(event.description.clone()),
        "eventStatus" => return Ok(event.cancelled.then(|| "2".into())),
        "event_id" => id as i64 + 1,
        "begin" => begin,
        "end" => begin + (event.end - event.begin),
        "allDay" => event.all_day.into(),
        "visible" => (!event.hidden).into(),
        "selfAttendeeStatus" => 2 * i64::from(event.declined),
        "deleted" | "hasAlarm" => 0,
        _ => return Err(format!("IllegalArgumentException: Invalid column {name}")),
    };
    Ok(Some(number.to_string()))
}
