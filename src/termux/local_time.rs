//! The app's times: on the phone's wall clock, with no zone, and in the digits of the phone's language.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde::Deserialize;

use crate::text::with_ascii_digits;

#[derive(Debug, Default, Deserialize)]
pub struct LocalTime(String);

impl LocalTime {
    pub fn on_the_clock(&self) -> Option<DateTime> {
        with_ascii_digits(&self.0).parse().ok()
    }

    pub fn in_zone(&self, zone: &TimeZone) -> Option<Timestamp> {
        zone.to_timestamp(self.on_the_clock()?).ok()
    }
}
