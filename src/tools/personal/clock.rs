//! Days and times as the phone's owner sees them.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, Zoned};

use crate::android::{getprop, zone};
use crate::error::{Because, Error, Result};
use crate::exec::Exec;
use crate::text::{quoted, shorten};
use crate::tools::when::{Tense, When};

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

    pub fn now(&self) -> Zoned {
        Timestamp::now().to_zoned(self.zone.clone())
    }

    /// Today, if it is blank.
    pub fn day(&self, written: &str, tense: Tense) -> Result<Date> {
        let (now, is_blank) = (self.now(), written.trim().is_empty());
        let day = if is_blank { Some(now.date()) } else { When::read(written, &now, tense)?.and_then(|when| when.day) };
        day.ok_or_else(|| {
            Error::new(format!(
                "{} is not a day. Write today, tomorrow, yesterday, a weekday or YYYY-MM-DD; today is {}.",
                quoted(shorten(written, 60)),
                now.strftime("%A %F")
            ))
        })
    }
}
