//! The rows of `doctor --full` that need no screen. They write nothing, and tell only counts.

use jiff::{SignedDuration, Timestamp};

use crate::android::intent::Intent;
use crate::android::{alarms, calendar, contacts, pm};
use crate::doctor::Check;
use crate::error::{Result, bail};
use crate::exec::Exec;

const CALENDAR: &str = "The calendar tools need a calendar that can be written. Add or show one in the calendar app.";
const CLOCK: &str = "set_alarm and set_timer need a clock app that takes Android's SET_ALARM. Install or enable one.";
const CONTACTS: &str = "get_contacts will use Termux:API, which gives one number for each contact.";
const SPLITS: &str = "On Xiaomi, switch on \"Install via USB\" in the developer options.";

pub async fn examine(exec: &Exec) -> [Check; 4] {
    let numbers = async { Ok(format!("{} numbers", contacts::entries(exec).await?.len())) };
    let session = async { pm::try_session(exec).await.map(|()| "a session was opened and dropped".into()) };
    [
        Check::timed("calendar", calendars(exec), CALENDAR).await,
        Check::timed("clock app", clock_app(exec), CLOCK).await,
        Check::timed("contacts", numbers, CONTACTS).await,
        Check::timed("split install", session, SPLITS).await,
    ]
    .map(Check::optional)
}

async fn calendars(exec: &Exec) -> Result<String> {
    let (all, now) = (calendar::calendars(exec).await?, Timestamp::now());
    let events = calendar::events(exec, now, now + SignedDuration::from_hours(7 * 24)).await?.len();
    match all.iter().filter(|calendar| calendar.is_writable && calendar.is_shown).count() {
        0 => bail!("none of {} calendars can be written", all.len()),
        usable => Ok(format!("{usable} of {} calendars can be written; {events} events in a week", all.len())),
    }
}

async fn clock_app(exec: &Exec) -> Result<String> {
    let takers = pm::activities(exec, &Intent::Action { action: alarms::SET_ALARM, options: Vec::new() }).await?;
    let Some((package, _)) = takers.first().and_then(|component| component.split_once('/')) else {
        bail!("no app takes alarms");
    };
    alarms::schedule(exec, package).await?;
    Ok(format!("{} can take alarms, and Android's schedule can be read", takers.len()))
}
