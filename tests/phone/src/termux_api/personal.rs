//! The owner's contacts, messages, calls, notifications and calendar: given one by one, or generated from a seed.

use fastrand::Rng;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::Notification;
use crate::{Phone, Store, now_ms};

const MINUTE: i64 = 60_000;
const DAY: i64 = 24 * 60 * MINUTE;

/// Times are milliseconds since 1970.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Personal {
    pub seed: u64,
    /// How many of each to generate, besides those below.
    pub generate: Counts,
    pub contacts: Vec<Contact>,
    pub messages: Vec<Message>,
    pub calls: Vec<LoggedCall>,
    pub notifications: Vec<Notification>,
    /// Those of other Android users, each with its user.
    pub others_notifications: Vec<(u32, Notification)>,
    pub events: Vec<CalendarEvent>,
}

/// Messages and calls lie before today (UTC); events lie in the seven days from today on.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Counts {
    pub contacts: usize,
    pub messages: usize,
    pub calls: usize,
    pub events: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contact {
    pub name: String,
    pub number: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Message {
    pub address: String,
    pub body: String,
    pub time: i64,
    pub sent: bool,
    pub unread: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct LoggedCall {
    pub name: Option<String>,
    pub number: String,
    /// `INCOMING`, `OUTGOING`, `MISSED` and so on.
    pub kind: String,
    pub time: i64,
    pub seconds: u32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CalendarEvent {
    pub title: String,
    pub location: Option<String>,
    pub description: Option<String>,
    /// For an all-day event, a midnight of UTC.
    pub begin: i64,
    pub end: i64,
    pub all_day: bool,
    /// It recurs without end, this many days apart, at the same time on the phone's clock.
    pub every_days: Option<i32>,
    pub declined: bool,
    pub cancelled: bool,
    /// Its calendar is switched off.
    pub hidden: bool,
}

impl Phone {
    /// Until it is set, the phone holds [`Personal::sample`].
    pub fn personal(&self) -> Store<Option<Personal>> {
        self.store("personal")
    }

    /// What was given and what the seed generates.
    pub fn all_personal(&self) -> Personal {
        self.personal().get().unwrap_or_else(Personal::sample).generated()
    }

    pub fn time_zone(&self) -> TimeZone {
        let name = self.state().properties.remove("persist.sys.timezone");
        name.map_or(TimeZone::UTC, |name| TimeZone::get(&name).expect("the host knows the time zone"))
    }
}

impl Personal {
    pub fn sample() -> Self {
        Self {
            generate: Counts { contacts: 40, messages: 60, calls: 20, events: 15 },
            contacts: vec![Contact { name: "Zhang San".into(), number: "+86 138 0013 8000".into() }],
            ..Self::default()
        }
    }

    fn generated(mut self) -> Self {
        let (mut random, counts) = (Rng::with_seed(self.seed), self.generate);
        let today = now_ms() as i64 / DAY * DAY;
        let people: Vec<_> = (0..counts.contacts.max(1)).map(|index| contact(&mut random, index)).collect();
        for _ in 0..counts.messages {
            let address = people[random.usize(..people.len())].number.replace([' ', '-'], "");
            let (time, sent) = (today - random.i64(1..365 * DAY), random.bool());
            self.messages.push(Message { address, body: sentence(&mut random), time, sent, unread: false });
        }
        for _ in 0..counts.calls {
            let Contact { name, number } = people[random.usize(..people.len())].clone();
            let kind = pick(&mut random, &["INCOMING", "OUTGOING", "MISSED"]);
            let seconds = if kind == "MISSED" { 0 } else { random.u32(1..4000) };
            let time = today - random.i64(1..90 * DAY);
            self.calls.push(LoggedCall { name: Some(name), number, kind: kind.into(), time, seconds });
        }
        for index in 0..counts.events {
            let (day, all_day) = (today + random.i64(0..7) * DAY, random.u8(..5) == 0);
            let begin = if all_day { day } else { day + random.i64(0..48) * 30 * MINUTE };
            let end = begin + if all_day { DAY } else { random.i64(1..5) * 30 * MINUTE };
            let title = format!("{} {index}", pick(&mut random, &["Review", "Dentist", "Lunch", "周会", "Flight"]));
            self.events.push(CalendarEvent { title, begin, end, all_day, ..CalendarEvent::default() });
        }
        self.contacts.extend(people.into_iter().take(counts.contacts));
        self
    }
}

fn pick(random: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[random.usize(..choices.len())]
}

fn contact(random: &mut Rng, index: usize) -> Contact {
    let (first, second): (&[&str], &[&str]) = match random.u8(..4) {
        0 => (&["王", "刘", "陈", "杨", "黄", "赵"], &["芳", "秀英", "敏", "静", "建国", "磊", "婷婷"]),
        1 => (&["Анна ", "Ольга ", "Мария "], &["Смирнова", "Кузнецова", "Попова"]),
        _ => (&["Amara ", "Björn ", "Chloé ", "David ", "Emma ", "Farid "], &["Okafor", "Müller", "Smith", "Haddad"]),
    };
    let name = [pick(random, first), pick(random, second)].concat();
    Contact { name, number: format!("+1 {} 555-01{:02}", 200 + index / 100, index % 100) }
}

fn sentence(random: &mut Rng) -> String {
    let (words, space): (&[&str], _) = match random.u8(..3) {
        0 => (&["您的快递", "已经到了", "明天", "下午三点", "开会", "，", "请回复", "验证码", "谢谢。"], ""),
        1 => (&["Café", "à demain", "привет", "it’s", "late", "👍", "Straße", "see you"], " "),
        _ => (&["See", "you", "at", "the", "station", "tomorrow,", "running", "late.", "Parcel", "code"], " "),
    };
    (0..random.usize(3..30)).map(|_| pick(random, words)).collect::<Vec<_>>().join(space)
}
