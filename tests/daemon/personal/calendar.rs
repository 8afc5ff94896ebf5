//! `list_calendar_events`.

use jiff::Timestamp;
use serde_json::json;
use simulated_phone::Answer;
use simulated_phone::termux_api::{CalendarEvent, Counts, Personal};

use super::{at, in_termux, set_property};
use crate::support::{Daemon, Rig, assert_has};

fn serve(personal: Personal) -> Daemon {
    let rig = Rig::shell();
    rig.phone.personal().set(Some(personal));
    rig.serve(&["--enable", "personal"])
}

fn with_events(events: impl Into<Vec<CalendarEvent>>) -> Daemon {
    serve(Personal { events: events.into(), ..Personal::default() })
}

fn event(title: &str, begin: &str, end: &str) -> CalendarEvent {
    CalendarEvent { title: title.into(), begin: at(begin), end: at(end), ..CalendarEvent::default() }
}

fn rows(daemon: &Daemon, arguments: serde_json::Value) -> Vec<String> {
    listed(daemon, arguments).lines().skip(1).map(str::to_owned).collect()
}

/// Without the ids.
fn listed(daemon: &Daemon, arguments: serde_json::Value) -> String {
    let reply = daemon.ok("list_calendar_events", arguments);
    Vec::from_iter(reply.lines().map(|row| row.rsplit_once(" id=").map_or(row, |(rest, _)| rest))).join("\n")
}

#[test]
fn tomorrow_holds_the_events_that_the_seed_put_there() {
    const DAY: i64 = 86_400_000;
    let daemon =
        serve(Personal { seed: 9, generate: Counts { events: 70, ..Counts::default() }, ..Personal::default() });
    let before = Timestamp::now().as_millisecond() / DAY;
    let listed = rows(&daemon, json!({ "date": "Tomorrow", "limit": 200 }));
    let mut events = daemon.phone.all_personal().events;
    // Across midnight the call and the check would speak of different days.
    if Timestamp::now().as_millisecond() / DAY == before {
        events.retain(|event| event.begin < (before + 2) * DAY && event.end > (before + 1) * DAY);
        assert!(events.len() > 3);
        assert_eq!(listed.len(), events.len());
        events.iter().for_each(|event| assert_has(&listed.join("\n"), &format!("\"{}\"", event.title)));
    }
}

#[test]
fn an_all_day_event_keeps_its_dates_in_every_zone() {
    let all_day = |title, begin, end| CalendarEvent { all_day: true, ..event(title, begin, end) };
    let daemon = with_events([
        all_day("Holiday", "2026-05-01T00:00Z", "2026-05-02T00:00Z"),
        all_day("Trip", "2026-05-03T00:00Z", "2026-05-06T00:00Z"),
    ]);
    for zone in ["Pacific/Kiritimati", "Asia/Kathmandu", "UTC", "America/Los_Angeles", "Pacific/Pago_Pago"] {
        set_property(&daemon, "persist.sys.timezone", zone);
        let on = |date| rows(&daemon, json!({ "date": date })).join("\n");
        assert_eq!([on("2026-04-30"), on("2026-05-02"), on("2026-05-06")], ["No events found."; 3], "{zone}");
        assert_eq!(on("2026-05-01"), "Fri 2026-05-01 all day \"Holiday\"", "{zone}");
        assert_eq!(on("2026-05-05"), "Sun 2026-05-03 to Tue 2026-05-05 all day \"Trip\"", "{zone}");
    }
}

#[test]
fn repeats_are_expanded_across_a_change_of_the_clocks() {
    let daemon = with_events([
        CalendarEvent { every_days: Some(1), ..event("Stand-up", "2026-01-05T14:00Z", "2026-01-05T14:15Z") },
        event("Night shift", "2026-03-08T03:00Z", "2026-03-08T10:00Z"),
        event("Ends at midnight", "2026-03-07T04:00Z", "2026-03-07T05:00Z"),
        event("Starts at midnight", "2026-03-09T04:00Z", "2026-03-09T05:00Z"),
    ]);
    set_property(&daemon, "persist.sys.timezone", "America/New_York");
    assert_eq!(
        listed(&daemon, json!({ "date": "2026-03-07", "days": 2 })),
        "Sat 2026-03-07 to Sun 2026-03-08, America/New_York\n\
         Sat 2026-03-07 09:00-05:00 to 09:15 \"Stand-up\"\n\
         Sat 2026-03-07 22:00-05:00 to Sun 2026-03-08 06:00-04:00 \"Night shift\"\n\
         Sun 2026-03-08 09:00-04:00 to 09:15 \"Stand-up\""
    );
}

#[test]
fn a_title_that_looks_like_another_row_stays_a_title() {
    let lunch = |title: &str| event(title, "2026-05-01T12:00Z", "2026-05-01T13:00Z");
    let daemon = with_events([lunch("Pay the fee")]);
    daemon.ok("list_calendar_events", json!({ "date": "2026-05-01" }));
    // The best forgery there is: a whole row, exactly as the last query printed it.
    let query = daemon.phone.commands().into_iter().rfind(|command| command.argv[0] == "content").unwrap();
    let printed = daemon.phone.command(simulated_phone::Uid::Shell, "content").args(&query.argv[1..]).output().unwrap();
    let printed = String::from_utf8(printed.stdout).unwrap();
    let title = format!("Lunch{}{printed}", printed.split_once("Pay the fee").unwrap().1).replace("Row: 0", "Row: 1");
    daemon.phone.personal().set(Some(Personal { events: vec![lunch(&title)], ..Personal::default() }));
    assert_eq!(
        rows(&daemon, json!({ "date": "2026-05-01" })),
        [format!("Fri 2026-05-01 12:00+00:00 to 13:00 {title:?}")]
    );
}

#[test]
fn cancelled_and_hidden_events_are_left_out_and_declined_ones_marked() {
    let noon = |title| event(title, "2026-05-01T12:00Z", "2026-05-01T13:00Z");
    let (location, description) = (Some("Room 4, east".into()), Some("Bring the\nbudget".into()));
    let daemon = with_events([
        CalendarEvent { cancelled: true, ..noon("Off") },
        CalendarEvent { hidden: true, ..noon("Hidden") },
        CalendarEvent { declined: true, ..noon("Party") },
        CalendarEvent { location, description, ..noon("Review") },
    ]);
    let review = "Fri 2026-05-01 12:00+00:00 to 13:00 \"Review\" at \"Room 4, east\"";
    assert_eq!(
        rows(&daemon, json!({ "date": "2026-5-1" })),
        ["Fri 2026-05-01 12:00+00:00 to 13:00 \"Party\" declined", review]
    );
    let found = rows(&daemon, json!({ "date": "2026-05-01T09:00:00", "query": "BUDGET", "details": true }));
    assert_eq!(found, [format!("{review}: \"Bring the\\nbudget\"")]);
}

#[test]
fn a_calendar_that_cannot_be_read_is_never_called_empty() {
    assert_has(&in_termux(Personal::sample(), &[]).err("list_calendar_events", json!({})), "shell");

    let daemon = with_events([]);
    assert_has(&daemon.err("list_calendar_events", json!({ "date": "2026-02-30" })), "is not a day");
    let refusal =
        "Error while accessing provider:com.android.calendar\njava.lang.SecurityException: Permission Denial\n";
    daemon.phone.answer("content", Answer::stderr(refusal));
    assert_has(&daemon.err("list_calendar_events", json!({})), "SecurityException");
    for output in ["", "Row: 0 begin=1, end=2, allDay=0"] {
        daemon.phone.answer("content", Answer::stdout(output));
        assert_has(&daemon.err("list_calendar_events", json!({})), "cut off");
    }
}
