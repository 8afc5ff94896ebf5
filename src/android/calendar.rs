//! Android's calendar storage, which every calendar app and account shares.

mod changes;

use jiff::Timestamp;

pub use self::changes::{Fields, Period, add, change, change_occurrence, delete, reminders, set_reminder};
use super::content::{Columns, Query};
use crate::error::Result;
use crate::exec::Exec;

pub const PROVIDER_PACKAGE: &str = "com.android.providers.calendar";
const SUBJECT: &str = "calendar";
const PROVIDER: &str = "content://com.android.calendar";
const STATUS_CANCELED: i64 = 2;
const ATTENDEE_STATUS_DECLINED: i64 = 2;
/// The least that may write. The provider checks no level: an event in a read-only calendar is lost at the next sync.
const ACCESS_CONTRIBUTOR: i64 = 500;

const INSTANCES: Columns<11, 5> = Columns {
    numbers: [
        "event_id",
        "calendar_id",
        "calendar_access_level",
        "original_id",
        "begin",
        "end",
        "allDay",
        "visible",
        "deleted",
        "eventStatus",
        "selfAttendeeStatus",
    ],
    texts: ["title", "eventLocation", "description", "rrule", "rdate"],
    delimiting: ["allDay", "visible", "hasAlarm", "event_id"],
};
/// Not `isPrimary`: most accounts leave it NULL, and the provider then compares the owner with the account too.
const CALENDARS: Columns<5, 3> = Columns {
    numbers: ["_id", "calendar_access_level", "visible", "sync_events", "deleted"],
    texts: ["calendar_displayName", "account_name", "ownerAccount"],
    delimiting: ["_id", "visible", "sync_events", "deleted"],
};

/// One occurrence of an event.
#[derive(Clone, Debug)]
pub struct Event {
    /// The same for each occurrence of a series.
    pub id: i64,
    pub calendar: i64,
    pub is_writable: bool,
    pub recurrence: Recurrence,
    pub period: Period,
    pub declined: bool,
    pub title: String,
    pub location: String,
    pub description: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Recurrence {
    Once,
    Series,
    /// It stands in for one occurrence of the series with this id.
    Exception(i64),
}

pub struct Calendar {
    pub id: i64,
    pub name: String,
    pub account: String,
    /// It is its account's own, and no shared or subscribed one.
    pub is_primary: bool,
    pub is_writable: bool,
    /// Otherwise its events are in no listing.
    pub is_shown: bool,
}

/// The occurrences that touch a span of time, in the calendars that the owner shows. Android expands the repeats.
pub async fn events(exec: &Exec, from: Timestamp, to: Timestamp) -> Result<Vec<Event>> {
    let uri = format!("{PROVIDER}/instances/when/{}/{}", from.as_millisecond(), to.as_millisecond());
    let rows = Query::new(INSTANCES).run(exec, SUBJECT, &uri, None).await?;
    let events = rows.into_iter().filter_map(|(numbers, [title, location, description, rule, dates])| {
        let [id, calendar, access, series, begin, end, all_day, visible, deleted, status, attendance] = numbers;
        if visible == Some(0) || deleted == Some(1) || status == Some(STATUS_CANCELED) {
            return None;
        }
        let repeats = if rule.is_empty() && dates.is_empty() { Recurrence::Once } else { Recurrence::Series };
        let [begin, end] = [begin?, end.or(begin)?].map(|time| Timestamp::from_millisecond(time).ok());
        Some(Event {
            id: id?,
            calendar: calendar?,
            is_writable: access >= Some(ACCESS_CONTRIBUTOR),
            recurrence: series.map_or(repeats, Recurrence::Exception),
            period: Period { begin: begin?, end: end?, all_day: all_day == Some(1) },
            declined: attendance == Some(ATTENDEE_STATUS_DECLINED),
            title,
            location,
            description,
        })
    });
    Ok(events.collect())
}

pub async fn calendars(exec: &Exec) -> Result<Vec<Calendar>> {
    let rows = Query::new(CALENDARS).run(exec, SUBJECT, &format!("{PROVIDER}/calendars"), None).await?;
    let calendars = rows.into_iter().filter_map(|([id, access, visible, synced, deleted], [name, account, owner])| {
        Some(Calendar {
            id: id.filter(|_| deleted != Some(1))?,
            is_primary: owner == account,
            is_writable: access >= Some(ACCESS_CONTRIBUTOR),
            // CalendarInstancesHelper.java expands only the calendars that sync.
            is_shown: visible != Some(0) && synced != Some(0),
            name,
            account,
        })
    });
    Ok(calendars.collect())
}

/// Whether one occurrence of a series can be changed alone. CalendarInstancesHelper.java pairs an exception with its
/// series by the id that the account's server gave it, so with none the old occurrence would stay.
pub async fn takes_exceptions(exec: &Exec, series: i64) -> Result<bool> {
    let columns =
        Columns { numbers: ["_id"], texts: ["_sync_id"], delimiting: ["_id", "allDay", "deleted", "hasAlarm"] };
    let rows = Query::new(columns).run(exec, SUBJECT, &format!("{PROVIDER}/events/{series}"), None).await?;
    Ok(rows.iter().any(|(_, [sync_id])| !sync_id.is_empty()))
}
