//! The calendar provider, after CalendarProvider2.java and CalendarInstancesHelper.java.

use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use serde::{Deserialize, Serialize};

use super::{Outcome, Request, Row, illegal, row};
use crate::termux_api::CalendarEvent;
use crate::{Phone, Store};

const DAY: i64 = 86_400_000;
const CANCELED: &str = "2";
const CALENDAR_COLUMNS: &str =
    "_id calendar_displayName account_name ownerAccount calendar_access_level visible sync_events deleted";
const EVENT_COLUMNS: &str = "_id _sync_id calendar_id calendar_access_level visible deleted hasAlarm title eventLocation \
    description dtstart dtend duration allDay eventTimezone eventEndTimezone rrule rdate original_id original_sync_id \
    originalInstanceTime eventStatus selfAttendeeStatus";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Calendar {
    pub name: String,
    pub account: String,
    /// Another than the account for a shared calendar.
    pub owner: String,
    /// 700 is an owner's, and 200 a reader's. The provider lets anyone write.
    pub access_level: u32,
    pub visible: bool,
}

impl Calendar {
    pub fn own(name: &str, account: &str) -> Self {
        Self { name: name.into(), account: account.into(), owner: account.into(), access_level: 700, visible: true }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CalendarStorage {
    /// Their ids count from 1. The events of `Personal` are in the first, or if hidden in the second.
    pub calendars: Vec<Calendar>,
    /// `None` until the first change, while they are those of `Personal`.
    pub events: Option<Vec<Row>>,
    pub reminders: Vec<Row>,
    /// Whether the events of `Personal` came from a server.
    pub is_synced: bool,
    /// As when the shell user's app-op is denied: a change is dropped with no error (ContentProvider.java).
    pub ignores_changes: bool,
}

impl Default for CalendarStorage {
    fn default() -> Self {
        let own = Calendar::own("Personal", "owner@example.com");
        let hidden = Calendar { name: "Old".into(), owner: "old@example.com".into(), visible: false, ..own.clone() };
        Self {
            calendars: vec![own, hidden],
            events: None,
            reminders: Vec::new(),
            is_synced: true,
            ignores_changes: false,
        }
    }
}

impl Phone {
    pub fn calendar(&self) -> Store<CalendarStorage> {
        self.store("calendar")
    }

    /// The table of events, with those that are only marked as deleted.
    pub fn calendar_events(&self) -> Vec<Row> {
        let CalendarStorage { events, is_synced, .. } = self.calendar().get();
        let zone = self.time_zone();
        let seeded = |(id, event)| seeded(id, event, &zone, is_synced);
        events.unwrap_or_else(|| (1..).zip(self.all_personal().events).map(seeded).collect())
    }
}

fn seeded(id: i64, event: CalendarEvent, zone: &TimeZone, is_synced: bool) -> Row {
    let mut stored = row([
        ("_id", &id),
        ("calendar_id", &(1 + u8::from(event.hidden))),
        ("title", &event.title),
        ("dtstart", &event.begin),
        ("allDay", &u8::from(event.all_day)),
        ("eventTimezone", &zone.iana_name().filter(|_| !event.all_day).unwrap_or("UTC")),
        ("selfAttendeeStatus", &(2 * u8::from(event.declined))),
    ]);
    let optional = [
        ("_sync_id", is_synced.then(|| format!("server-{id}"))),
        ("eventLocation", event.location),
        ("description", event.description),
        ("eventStatus", event.cancelled.then(|| CANCELED.into())),
        ("rrule", event.every_days.map(|days| format!("FREQ=DAILY;INTERVAL={days}"))),
        ("duration", event.every_days.map(|_| format!("P{}S", (event.end - event.begin) / 1000))),
        ("dtend", event.every_days.is_none().then(|| event.end.to_string())),
    ];
    stored.extend(optional.into_iter().filter_map(|(column, value)| Some((column.to_owned(), value?))));
    stored
}

fn number(row: &Row, column: &str) -> Option<i64> {
    row.get(column)?.parse().ok()
}

fn length(event: &Row) -> i64 {
    let duration = || Some(event.get("duration")?.trim_matches(['P', 'S']).parse::<i64>().ok()? * 1000);
    duration().or_else(|| Some(number(event, "dtend")? - number(event, "dtstart")?)).expect("an event has a length")
}

pub(super) fn query(phone: &Phone, request: &Request) -> Outcome<(String, Vec<Row>)> {
    let storage = phone.calendar().get();
    let calendar = |(id, it): (i64, &Calendar)| {
        let mut cells = row([("_id", &id), ("calendar_displayName", &it.name), ("account_name", &it.account)]);
        cells.extend(row([("ownerAccount", &it.owner), ("calendar_access_level", &it.access_level)]));
        cells.extend(row([("visible", &u8::from(it.visible)), ("sync_events", &1), ("deleted", &0)]));
        cells
    };
    let calendars: Vec<Row> = (1..).zip(&storage.calendars).map(calendar).collect();
    // An event whose calendar does not exist is stored, and is in no view.
    let joined = |event: Row| {
        let mut joined = calendars.iter().find(|calendar| calendar["_id"] == event["calendar_id"])?.clone();
        let has_alarm = storage.reminders.iter().any(|reminder| reminder["event_id"] == event["_id"]);
        joined.extend(row([("hasAlarm", &u8::from(has_alarm))]).into_iter().chain(event));
        Some(joined)
    };
    let events: Vec<Row> = phone.calendar_events().into_iter().filter_map(joined).collect();
    Ok(match request.path[..] {
        ["calendars"] => (CALENDAR_COLUMNS.into(), calendars),
        ["reminders"] => ("event_id minutes method".into(), storage.reminders),
        ["events", id] => (EVENT_COLUMNS.into(), events.into_iter().filter(|event| event["_id"] == id).collect()),
        ["instances", "when", from, to] => {
            let (Ok(from), Ok(to)) = (from.parse(), to.parse()) else { return illegal("Cannot parse begin") };
            (format!("{EVENT_COLUMNS} event_id begin end"), instances(&events, from, to))
        }
        _ => return illegal(format_args!("Unknown URL {}", request.path.join("/"))),
    })
}

fn instances(events: &[Row], from: i64, to: i64) -> Vec<Row> {
    // An exception finds its series by the server's id alone.
    let replaced = |it: &Row| Some((it.get("original_sync_id")?.clone(), number(it, "originalInstanceTime")?));
    let replaced: Vec<_> = events.iter().filter(|event| event["deleted"] == "0").filter_map(replaced).collect();
    let mut rows = Vec::new();
    for event in events.iter().filter(|event| event["deleted"] == "0") {
        let zone = TimeZone::get(&event["eventTimezone"]).unwrap_or(TimeZone::UTC);
        let first = number(event, "dtstart").and_then(|start| Timestamp::from_millisecond(start).ok());
        let every: Option<i32> = event.get("rrule").and_then(|rule| rule.rsplit('=').next()?.parse().ok());
        let repeats = std::iter::successors(first.map(|it| it.to_zoned(zone)), |last| Some(last + every?.days()));
        for begin in repeats.map(|begin| begin.timestamp().as_millisecond()).take_while(|begin| *begin <= to) {
            let is_replaced =
                replaced.iter().any(|(series, time)| Some(series) == event.get("_sync_id") && *time == begin);
            let end = begin + length(event);
            if end >= from && !is_replaced {
                let times = row([("event_id", &event["_id"]), ("begin", &begin), ("end", &end)]);
                rows.push(event.clone().into_iter().chain(times).collect());
            }
        }
    }
    rows
}

pub(super) fn change(phone: &Phone, verb: &str, request: &Request) -> Outcome {
    let seeded = phone.calendar_events();
    phone.calendar().change(|CalendarStorage { events, reminders, ignores_changes, .. }| {
        let (events, values) = (events.get_or_insert(seeded), request.values.clone());
        let new_id = row([("_id", &(events.iter().filter_map(|event| number(event, "_id")).max().unwrap_or(0) + 1))]);
        let index = request.path.get(1).and_then(|id| events.iter().position(|event| event["_id"] == *id));
        match (verb, &request.path[..], index) {
            _ if *ignores_changes => {}
            ("insert", ["events"], _) => events.push(validated(values.into_iter().chain(new_id).collect())?),
            ("insert", ["exception", _], Some(index)) => {
                let exception = exception(&events[index], values)?;
                events.extend(exception.map(|it| validated(it.into_iter().chain(new_id).collect())).transpose()?);
            }
            ("update", ["events", _], Some(index)) => {
                events[index] = validated(events[index].clone().into_iter().chain(values).collect())?;
            }
            ("delete", [_], _) if request.selection.is_empty() => return illegal("Selection must be specified"),
            ("delete", ["events"], _) => delete(events, |event| request.selects(event)),
            ("delete", ["events", id], _) => delete(events, |event| {
                event["_id"] == *id
                    || (event.get("original_id").is_some_and(|it| it == id) && !event.contains_key("_sync_id"))
            }),
            ("insert", ["reminders"], _) => {
                reminders.extend(events.iter().any(|event| event["_id"] == values["event_id"]).then_some(values));
            }
            ("delete", ["reminders"], _) => reminders.retain(|reminder| !request.selects(reminder)),
            (_, ["events" | "exception", _], None) => {}
            _ => return illegal(format_args!("Unknown URL {}", request.path.join("/"))),
        }
        Ok(())
    })
}

/// An event that a server knows stays, marked, until the next sync.
fn delete(events: &mut Vec<Row>, is_meant: impl Fn(&Row) -> bool) {
    events.retain(|event| !is_meant(event) || event.contains_key("_sync_id"));
    events.iter_mut().filter(|event| is_meant(event)).for_each(|event| event.extend(row([("deleted", &1)])));
}

/// `validateEventData` and `fixAllDayTime`.
fn validated(mut event: Row) -> Outcome<Row> {
    if let Some(missing) = ["calendar_id", "eventTimezone", "dtstart"].iter().find(|it| !event.contains_key(**it)) {
        return illegal(format_args!("Event values must include {missing}"));
    }
    if event.contains_key("dtend") == event.contains_key("duration") {
        return illegal("Cannot have both DTEND and DURATION in an event, or neither");
    }
    for column in ["dtstart", "dtend"] {
        if let Some(time) = number(&event, column).filter(|_| number(&event, "allDay") == Some(1)) {
            event.extend(row([(column, &(time - time.rem_euclid(DAY)))]));
        }
    }
    Ok(event)
}

/// `handleInsertException`. For an event that is no series it does nothing.
fn exception(series: &Row, values: Row) -> Outcome<Option<Row>> {
    let Some(occurrence) = values.get("originalInstanceTime").cloned() else {
        return illegal("Exceptions must specify originalInstanceTime");
    };
    if let Some(column) = ["dtend", "calendar_id"].iter().find(|column| values.contains_key(**column)) {
        return illegal(format_args!("Exceptions can't overwrite {column}"));
    }
    let mut event = series.clone();
    if event.remove("rrule").is_none() {
        return Ok(None);
    }
    let sync_id = event.remove("_sync_id").map(|id| ("original_sync_id".to_owned(), id));
    let defaults = row([("original_id", &series["_id"]), ("dtstart", &occurrence)]);
    event.extend(defaults.into_iter().chain(sync_id).chain(values));
    event.extend(row([("dtend", &(number(&event, "dtstart").unwrap_or_default() + length(&event)))]));
    event.remove("duration");
    Ok(Some(event))
}
