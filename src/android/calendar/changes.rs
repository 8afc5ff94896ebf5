//! Writing events and reminders, by the rules of CalendarProvider2.java.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::{Event, PROVIDER, Recurrence, STATUS_CANCELED, SUBJECT};
use crate::android::content::{self, Change, Columns, Query, Value, Values, as_read};
use crate::error::{Result, bail};
use crate::exec::Exec;

const STATUS_CONFIRMED: i64 = 1;
const METHOD_ALERT: i64 = 1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Period {
    /// An all-day event runs from one midnight UTC to another, wherever the phone is.
    pub begin: Timestamp,
    pub end: Timestamp,
    pub all_day: bool,
}

/// What to write. `None` leaves a field as it is.
#[derive(Clone, Default)]
pub struct Fields {
    pub period: Option<Period>,
    pub title: Option<String>,
    pub location: Option<String>,
    pub description: Option<String>,
}

impl Fields {
    pub fn are_in(&self, event: &Event) -> bool {
        let has = |written: &Option<String>, read: &str| written.as_deref().is_none_or(|text| as_read(text) == read);
        self.period.is_none_or(|period| period == event.period)
            && has(&self.title, &event.title)
            && has(&self.location, &event.location)
            && has(&self.description, &event.description)
    }

    /// An exception may not name its end, only its length (`ALLOWED_IN_EXCEPTION`).
    fn values(&self, zone: &TimeZone, is_exception: bool) -> Values {
        let texts = [("title", &self.title), ("eventLocation", &self.location), ("description", &self.description)];
        let mut values: Values =
            texts.into_iter().filter_map(|(column, text)| Some((column, Value::Text(text.clone()?)))).collect();
        if let Some(Period { begin, end, all_day }) = self.period {
            let zone = Value::Text(zone.iana_name().filter(|_| !all_day).unwrap_or("UTC").into());
            values.extend([
                ("dtstart", Value::Number(begin.as_millisecond())),
                match is_exception {
                    true => ("duration", Value::Text(format!("P{}S", end.duration_since(begin).as_secs()))),
                    false => ("dtend", Value::Number(end.as_millisecond())),
                },
                ("allDay", Value::Number(all_day.into())),
                ("eventTimezone", zone.clone()),
                ("eventEndTimezone", zone),
            ]);
        }
        values
    }
}

async fn write(exec: &Exec, path: &str, change: Change) -> Result<()> {
    content::change(exec, SUBJECT, &format!("{PROVIDER}/{path}"), change).await
}

pub async fn add(exec: &Exec, calendar: i64, fields: &Fields, zone: &TimeZone) -> Result<()> {
    let mut values = fields.values(zone, false);
    values.push(("calendar_id", Value::Number(calendar)));
    write(exec, "events", Change::Insert(values)).await
}

/// Changes a single event, an exception or a whole series. A series has no end to set, so its period must stay.
pub async fn change(exec: &Exec, id: i64, fields: &Fields, zone: &TimeZone) -> Result<()> {
    let values = fields.values(zone, false);
    if values.is_empty() { Ok(()) } else { write(exec, &format!("events/{id}"), Change::Update(values)).await }
}

/// Replaces one occurrence of a series by an exception, which gets an id of its own.
pub async fn change_occurrence(exec: &Exec, event: &Event, fields: &Fields, zone: &TimeZone) -> Result<()> {
    // With no status the provider would make it tentative.
    except(exec, event, STATUS_CONFIRMED, fields.values(zone, true)).await
}

async fn except(exec: &Exec, event: &Event, status: i64, mut values: Values) -> Result<()> {
    let occurrence = event.period.begin.as_millisecond();
    values.extend([("originalInstanceTime", Value::Number(occurrence)), ("eventStatus", Value::Number(status))]);
    write(exec, &format!("exception/{}", event.id), Change::Insert(values)).await
}

pub async fn delete(exec: &Exec, event: &Event, whole_series: bool) -> Result<()> {
    let path = |id| format!("events/{id}");
    let cancel = || Change::Update(vec![("eventStatus", Value::Number(STATUS_CANCELED))]);
    match (event.recurrence, whole_series) {
        (Recurrence::Once, _) | (Recurrence::Series, true) => write(exec, &path(event.id), Change::Delete(None)).await,
        (Recurrence::Series, false) => except(exec, event, STATUS_CANCELED, Vec::new()).await,
        // Deleting an exception would bring back the occurrence that it replaces.
        (Recurrence::Exception(_), false) => write(exec, &path(event.id), cancel()).await,
        (Recurrence::Exception(series), true) => {
            write(exec, &path(series), Change::Delete(None)).await?;
            // The provider leaves the exceptions that have been synced (`deleteEventInternal`).
            let exceptions = Change::Delete(Some(format!("original_id={series}")));
            write(exec, "events", exceptions).await.map_err(|error| error.after("The series was deleted."))
        }
    }
}

/// How many minutes before the event each reminder comes.
pub async fn reminders(exec: &Exec, id: i64) -> Result<Vec<i64>> {
    let columns = Columns { numbers: ["minutes"], texts: [], delimiting: ["minutes"; 4] };
    let (uri, selection) = (format!("{PROVIDER}/reminders"), format!("event_id={id}"));
    let rows = Query::new(columns).run(exec, SUBJECT, &uri, Some(selection)).await?;
    Ok(rows.into_iter().filter_map(|([minutes], [])| minutes).collect())
}

/// Leaves the event, which has the reminders `present`, with this one alone or with none, and reads that back.
pub async fn set_reminder(exec: &Exec, id: i64, present: &[i64], minutes: Option<i64>) -> Result<()> {
    // The new one first, so that a failure leaves the old ones.
    if let Some(minutes) = minutes.filter(|minutes| !present.contains(minutes)) {
        let values = [("event_id", id), ("minutes", minutes), ("method", METHOD_ALERT)];
        write(exec, "reminders", Change::Insert(values.map(|(column, it)| (column, Value::Number(it))).into())).await?;
    }
    if present.iter().any(|old| Some(*old) != minutes) {
        let others = minutes.map(|minutes| format!(" AND minutes!={minutes}")).unwrap_or_default();
        write(exec, "reminders", Change::Delete(Some(format!("event_id={id}{others}")))).await?;
    }
    let mut kept = reminders(exec, id).await?;
    kept.dedup();
    if kept != minutes.as_slice() {
        bail!("Android did not keep the reminder. Set it in the calendar app.");
    }
    Ok(())
}
