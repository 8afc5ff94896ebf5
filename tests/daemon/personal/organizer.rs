//! Calendar events, alarms and timers, on a locked phone.

mod alarms;
mod events;

use jiff::tz::TimeZone;
use jiff::{Timestamp, Zoned};
use simulated_phone::Lock;
use simulated_phone::termux_api::{CalendarEvent, Personal};

use crate::support::{Daemon, Rig};

/// In a zone where it is about noon, so that today and tomorrow stay the same days for a whole test.
fn locked(rig: Rig, events: Vec<CalendarEvent>, options: &[&str]) -> Daemon {
    let hours = TimeZone::UTC.to_datetime(Timestamp::now()).hour() - 12;
    rig.phone.change(|state| {
        state.properties.insert("persist.sys.timezone".into(), format!("Etc/GMT{hours:+}"));
        state.ui.lock = Lock::Pin;
        state.ui.sleep();
    });
    rig.phone.personal().set(Some(Personal { events, ..Personal::default() }));
    rig.serve(&[&["--enable", "organizer,personal"], options].concat())
}

fn serve(options: &[&str]) -> Daemon {
    locked(Rig::shell(), Vec::new(), options)
}

fn in_days(daemon: &Daemon, days: i32, hour: i8, minute: i8) -> Zoned {
    let zone = daemon.phone.time_zone();
    let day = zone.to_datetime(Timestamp::now()).date() + jiff::Span::new().days(days);
    day.at(hour, minute, 0, 0).to_zoned(zone).unwrap()
}
