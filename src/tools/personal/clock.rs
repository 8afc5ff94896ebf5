//! Days and times as the phone's owner sees them.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::android::{getprop, zone};
use crate::error::{Because, Error, Result};
use crate::exec::Exec;
use crate::text::{fold, quoted, shorten, with_ascii_digits};

#[derive(Clone)]
pub struct Clock {
    pub zone: TimeZone,
}

impl Clock {
    /// Read at each call and not from `TZ`: the phone travels, and termux-api's times follow Android's setting.
    pub async fn of_phone(exec: &Exec) -> Result<Self> {
        let zone = match getprop::properties(exec).await?.get("persist.sys.timezone") {
            Some(name) => zone::named(name).because("Cannot find the rules of the phone's time zone")?,
            None => TimeZone::UTC,
        };
        Ok(Self { zone })
    }

    pub fn show(&self, time: Option<Timestamp>) -> String {
        let format = |time: Timestamp| time.to_zoned(self.zone.clone()).strftime("%F %R%:z").to_string();
        time.map_or_else(|| "(no time)".to_owned(), format)
    }

    pub fn day(&self, written: &str) -> Result<Date> {
        let today = self.zone.to_datetime(Timestamp::now()).date();
        let day = match &*with_ascii_digits(&fold(written)) {
            "" | "today" => Some(today),
            "tomorrow" => today.tomorrow().ok(),
            "yesterday" => today.yesterday().ok(),
            other => match other.parse::<Timestamp>() {
                Ok(instant) => Some(self.zone.to_datetime(instant).date()),
                Err(_) => other.parse().or_else(|_| Date::strptime("%Y-%m-%d", other.replace(['/', '.'], "-"))).ok(),
            },
        };
        // A year of two digits is more likely a day or a month.
        day.filter(|day| (1900..3000).contains(&day.year())).ok_or_else(|| {
            Error::new(format!(
                "{} is not a day. Write today, tomorrow, yesterday or YYYY-MM-DD; today is {}.",
                quoted(shorten(written, 60)),
                today.strftime("%A %F")
            ))
        })
    }
}
