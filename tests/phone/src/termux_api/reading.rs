//! The methods that only report.

use std::collections::HashMap;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::{Answer, App, Intent, printed};
use crate::Phone;

const SENSORS: [(&str, &[f32]); 5] = [
    ("LSM6DSO Accelerometer-Uncalibrated", &[0.12, -0.03, 9.81, 0.0, 0.0, 0.0]),
    ("LSM6DSO Accelerometer", &[0.12, -0.03, 9.81]),
    ("LSM6DSO Gyroscope", &[0.0, 0.001, 0.0]),
    ("TMD3702 Ambient Light", &[212.5]),
    ("Significant Motion", &[]),
];

pub fn battery(phone: &Phone, _: &App, _: &Intent) -> Answer {
    let battery = phone.state().battery;
    printed(json!({
        "present": true,
        "technology": "Li-ion",
        "health": "GOOD",
        "plugged": if battery.charging { "PLUGGED_AC" } else { "UNPLUGGED" },
        "status": if battery.charging { "CHARGING" } else { "DISCHARGING" },
        "temperature": f64::from(battery.temperature) / 10.0,
        "voltage": battery.millivolts,
        "percentage": battery.level,
        "level": battery.level,
        "scale": 100,
    }))
}

pub fn contacts(phone: &Phone, _: &App, _: &Intent) -> Answer {
    let mut contacts = phone.all_personal().contacts;
    contacts.sort_by(|one, other| one.name.cmp(&other.name));
    printed(json!(contacts))
}

pub fn messages(phone: &Phone, app: &App, intent: &Intent) -> Answer {
    let (personal, zone) = (phone.all_personal(), phone.time_zone());
    // Android's own lookup is as loose about prefixes.
    let key = |number: &str| number.chars().rev().filter(char::is_ascii_digit).take(10).collect::<String>();
    let names: HashMap<_, _> = personal.contacts.iter().map(|contact| (key(&contact.number), &contact.name)).collect();
    let folder = intent.number("type").unwrap_or(1);
    let mut messages: Vec<_> = personal.messages.iter().zip(1..).collect();
    messages.retain(|(message, _)| folder == 0 || folder == if message.sent { 2 } else { 1 });
    let rows = window(messages, intent, 10, |(message, _)| message.time).map(|(message, id)| {
        let mut row =
            json!({ "threadid": 1, "type": if message.sent { "sent" } else { "inbox" }, "read": !message.unread });
        if let Some(name) = names.get(&key(&message.address)) {
            row["sender"] = json!(if message.sent { "You" } else { name });
        }
        row["address"] = json!(message.address);
        row["number"] = json!(message.address);
        row["received"] = json!(date(app, &zone, message.time));
        row["body"] = json!(message.body);
        row["_id"] = json!(id);
        row
    });
    printed(rows.collect())
}

pub fn call_log(phone: &Phone, app: &App, intent: &Intent) -> Answer {
    let zone = phone.time_zone();
    let rows = window(phone.all_personal().calls, intent, 50, |call| call.time).map(|call| {
        let hours = if call.seconds >= 3600 { format!("{:02}:", call.seconds / 3600) } else { String::new() };
        json!({
            "name": call.name.as_deref().unwrap_or("UNKNOWN_CALLER"),
            "phone_number": call.number,
            "type": call.kind,
            "date": date(app, &zone, call.time),
            "duration": localised(app, &format!("{hours}{:02}:{:02}", call.seconds / 60 % 60, call.seconds % 60)),
            "sim_id": null,
        })
    });
    printed(rows.collect())
}

/// The rows that `limit` and `offset` pick from the newest back, oldest first.
fn window<T>(mut rows: Vec<T>, intent: &Intent, limit: i32, time: fn(&T) -> i64) -> impl Iterator<Item = T> + use<T> {
    rows.sort_by_key(|row| -time(row));
    let (offset, limit) = (intent.number("offset").unwrap_or(0), intent.number("limit").unwrap_or(limit));
    rows.into_iter().skip(offset as usize).take(limit as usize).rev()
}

pub fn date(app: &App, zone: &TimeZone, time: i64) -> String {
    let time = zone.to_datetime(Timestamp::from_millisecond(time).expect("a time in range"));
    localised(app, &time.strftime("%F %T").to_string())
}

fn localised(app: &App, text: &str) -> String {
    let digit = |character: char| char::from_u32(u32::from(app.zero) + character.to_digit(10)?);
    text.chars().map(|character| digit(character).unwrap_or(character)).collect()
}

pub fn location(phone: &Phone, app: &App, intent: &Intent) -> Answer {
    let provider = intent.text("provider").unwrap_or("gps");
    let is_last = intent.text("request") == Some("last");
    let find = |app: &App| {
        let fix = if is_last { app.last_fix.clone() } else { app.next_fix.clone().filter(|_| app.may_sense(phone)) };
        fix.filter(|fix| provider == "passive" || provider == fix.provider)
    };
    if !is_last && find(app).is_none() {
        // The broadcast is not finished until there is a fix, and later ones queue behind it.
        phone.termux_api().change(|app| app.frozen = true);
        phone.wait_until(|| find(&phone.termux_api().get()).is_some());
        phone.thaw_termux_api();
    }
    match find(&phone.termux_api().get()) {
        Some(fix) => printed(json!({
            "latitude": fix.latitude,
            "longitude": fix.longitude,
            "altitude": 0.0,
            "accuracy": fix.accuracy,
            "vertical_accuracy": 0.0,
            "bearing": 0.0,
            "speed": 0.0,
            "elapsedMs": fix.age_ms,
            "provider": fix.provider,
        })),
        None => printed(json!({ "API_ERROR": "Failed to get location" })),
    }
}

pub fn cameras(_: &Phone, _: &App, _: &Intent) -> Answer {
    let camera =
        |id, facing| json!({ "id": id, "facing": facing, "jpeg_output_sizes": [{ "width": 4000, "height": 3000 }] });
    printed(json!([camera("0", "back"), camera("1", "front")]))
}

pub fn sensor(phone: &Phone, app: &App, intent: &Intent) -> Answer {
    match intent.action.as_deref() {
        Some("list") => return printed(json!({ "sensors": SENSORS.map(|sensor| sensor.0) })),
        Some("sensors") => {}
        other => return Some(format!("Unknown command: {}\n", other.unwrap_or("null"))),
    }
    let shortest = |wanted: &str| {
        let matching = SENSORS.iter().filter(|(name, _)| name.to_uppercase().contains(&wanted.to_uppercase()));
        matching.min_by_key(|(name, _)| name.len())
    };
    let chosen: Vec<_> = intent.text("sensors").unwrap_or_default().split(',').filter_map(shortest).collect();
    if chosen.is_empty() {
        return Some("No valid sensors were registered!\n".into());
    }
    let heard = chosen.into_iter().filter(|(_, values)| !values.is_empty() && app.may_sense(phone));
    let readout: Value = heard.map(|(name, values)| (*name, json!({ "values": values }))).collect();
    // Without a limit it never ends.
    Some(printed(readout)?.repeat(intent.number("limit")? as usize))
}
