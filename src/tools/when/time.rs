//! Times of day.

use jiff::civil::{Date, Time};
use jiff::tz::{Offset, TimeZone};

use super::words::{Words, pattern};
use super::{Unclear, When};

/// The word that says in which half of the day an hour lies.
#[derive(Clone, Copy, PartialEq)]
pub enum Period {
    Am,
    Morning,
    Noon,
    Pm,
    /// It runs past midnight, into the next day.
    Night,
    /// The night's part that lies in the next day, as in `tonight at 5 am`.
    NightAm,
    /// As in `tonight at 4 pm`.
    NightPm,
    Midnight,
}

pub fn take_period(words: &mut Words) -> Result<Option<Period>, Unclear> {
    let mark = words.take(pattern!(r"\b([ap])\.?m\b")).map(|[half]| if half == "a" { Period::Am } else { Period::Pm });
    let named = pattern!(concat!(
        r"(\bthis )?",
        r"(\b(?:morning|noon|afternoon|evening|night|midnight)\b|凌晨|早[上晨]|[上中下]午|傍晚|晚上|夜里)"
    ));
    let Some([this, name]) = words.take(named) else { return Ok(mark) };
    if !this.is_empty() {
        words.add("today");
    }
    let period = match &*name {
        "凌晨" => Period::Am,
        "morning" | "早上" | "早晨" | "上午" => Period::Morning,
        "noon" | "中午" => Period::Noon,
        "afternoon" | "下午" | "傍晚" => Period::Pm,
        "midnight" => Period::Midnight,
        _ if words.take::<0>(pattern!(r"\bmidnight\b")).is_some() => Period::Midnight,
        _ => Period::Night,
    };
    match (period, mark) {
        (Period::Morning, Some(Period::Pm)) | (Period::Pm, Some(Period::Am)) => Err(Unclear::Unknown),
        (Period::Night, Some(Period::Am)) => Ok(Some(Period::NightAm)),
        (Period::Night, Some(_)) => Ok(Some(Period::NightPm)),
        _ => Ok(Some(period)),
    }
}

/// Takes the time of day, if there is one, and joins it with the day.
pub fn take(words: &mut Words, period: Option<Period>, day: Option<Date>, zone: &TimeZone) -> Result<When, Unclear> {
    // Spoken forms get the shape of 7点30, whose hour may be of either half of the day.
    if let Some([part, hour]) = words.take(pattern!(r"\b(half|(?:a )?quarter) past (\d\d?)\b")) {
        words.add(&format!("{hour}点{}", if part == "half" { 30 } else { 15 }));
    } else if let Some([hour, minute]) = words.take(pattern!(r"(?:^| )(\d\d?) (?:h )?(\d\d)(?:$| )")) {
        words.add(&format!("{hour}点{minute}"));
    }
    let clock = pattern!(concat!(
        r"(\bt )?\b(\d\d?)(?:([:.])(\d\d)(?::(\d\d)(?:\.\d+)?)?| ?(?:点钟?|时)(?: ?(\d\d?) ?分?)?整?| o'clock|\b)",
        r"(?: ?(z\b|utc\b|[+-]\d\d:?\d\d))?"
    ));
    let Some([iso, written_hour, separator, minute, second, chinese_minute, offset]) = words.take(clock) else {
        return match period {
            None => Ok(When { day, ..When::default() }),
            Some(Period::Noon) => on(day, 12, 0, 0),
            Some(Period::Midnight) => on(day, 24, 0, 0),
            Some(_) if words.as_str().contains(|it: char| it.is_ascii_digit()) => Err(Unclear::Unknown),
            Some(_) => Err(Unclear::Because("names no hour. Add one, or give the day alone".into())),
        };
    };
    let number = |digits: &str| digits.parse().unwrap_or(0);
    let (hour, minute): (i8, i8) = (number(&written_hour), number(&(minute + &chinese_minute)));
    let hour = match (period, hour) {
        // 15.01 is a date in much of Europe.
        (None, _) if separator == "." && day.is_none() => return Err(Unclear::Unknown),
        (None, 1..=12) if separator != ":" => {
            let [early, late] = [hour % 12, hour % 12 + 12].map(|hour| format!("{hour:02}:{minute:02}"));
            return Err(Unclear::Because(format!("could be {early} or {late}. Write one of those, or add am or pm")));
        }
        (None, _) | (Some(Period::Am | Period::Morning), 0..=11) | (Some(Period::Noon), 11..=14) => hour,
        (Some(Period::Pm), 12..=23) | (Some(Period::Night | Period::NightPm), 17..=24) => hour,
        (Some(Period::Am), 12) => 0,
        (Some(Period::Noon), 1..=2) | (Some(Period::Pm), 1..=11) | (Some(Period::Night), 5..=12) => hour + 12,
        (Some(Period::NightPm), 1..=12) => hour + 12,
        (Some(Period::Midnight | Period::NightAm), 12) => 24,
        (Some(Period::Night), 0..=4) | (Some(Period::NightAm), 0..=11) => hour + 24,
        _ => return Err(Unclear::Unknown),
    };
    if period.is_none() && (hour, minute) > (24, 0) {
        return Err(Unclear::Unknown);
    }
    let could_be_afternoon = period.is_none() && written_hour.len() == 1 && (1..=6).contains(&hour);
    let when = When { could_be_afternoon, ..on(day, hour, minute, number(&second))? };
    if offset.is_empty() {
        return Ok(when);
    }
    let may_be_range = offset.starts_with('-') && iso.is_empty() && second.is_empty();
    with_offset(&when, &offset, may_be_range, zone)
}

/// An hour from 24 on lies in the next day.
fn on(day: Option<Date>, hour: i8, minute: i8, second: i8) -> Result<When, Unclear> {
    let time = Time::new(hour % 24, minute, second, 0).map_err(|_| Unclear::Unknown)?;
    let day = day.and_then(|day| if hour >= 24 { day.tomorrow().ok() } else { Some(day) });
    Ok(When { day, time: Some(time), ..When::default() })
}

fn with_offset(when: &When, written: &str, may_be_range: bool, zone: &TimeZone) -> Result<When, Unclear> {
    let hours_and_minutes: i32 = written.replace(':', "").parse().unwrap_or(0);
    let offset = Offset::from_seconds(hours_and_minutes / 100 * 3600 + hours_and_minutes % 100 * 60).ok();
    let moment = || Some(offset?.to_timestamp(when.day?.to_datetime(when.time?)).ok()?.to_zoned(zone.clone()));
    match moment() {
        // 09:00-10:00 has the form of a time with an offset.
        Some(moment) if !may_be_range || Some(moment.offset()) == offset => Ok(When::at(&moment)),
        _ if may_be_range => Err(Unclear::Because("looks like a range. Give one time".into())),
        _ => Err(Unclear::Because("has an offset and no date. Add the date, or leave the offset out".into())),
    }
}
