//! Contacts with several numbers, which only the shell user is shown.

use serde_json::json;
use simulated_phone::content::PhoneNumber;
use simulated_phone::{Answer, Launcher};

use super::with_contacts;
use crate::support::assert_has;
use crate::worker::rig_with;

#[test]
fn all_numbers_are_listed_and_a_message_goes_to_the_mobile_one_or_nowhere() {
    let rig = rig_with(Launcher::Su);
    rig.phone.personal().set(Some(with_contacts(&[("Ann", "555 0101"), ("Bo", "555 0201"), ("Cy", "555 0301")])));
    let number = |number: &str, kind, is_default| PhoneNumber { number: number.into(), kind, is_default };
    let numbers = [
        ("Ann", vec![number("555 0101", 1, true), number("555 0102", 2, false), number("555-0102", 2, false)]),
        ("Bo", vec![number("555 0201", 2, false), number("555 0202", 17, false)]),
        ("Cy", vec![number("555 0301", 2, false), number("555 0302", 2, true)]),
    ];
    rig.phone.phone_numbers().set(numbers.map(|(name, numbers)| (name.into(), numbers)).into());
    let daemon = rig.serve(&["--enable", "personal,messaging"]);
    assert_has(&daemon.process.line_with("Rights:"), "shell, ");
    let found = || daemon.ok("get_contacts", json!({ "query": "0101" }));
    assert_eq!(found(), "\"Ann\" 5550101 (home, default), 5550102 (mobile)");

    let send = |to: &str| daemon.call("send_sms", json!({ "to": to, "text": "Hi" })).text;
    assert_has(&send("ann"), "for \"Ann\" 5550102.");
    assert_has(&send("Cy"), "for \"Cy\" 5550302.");
    let asked = send("Bo");
    assert_has(&asked, "nothing was done");
    assert_has(&send(asked.lines().last().unwrap()), "for \"Bo\" 5550202.");

    daemon.phone.answer("content", Answer::stderr("Error while accessing provider:com.android.contacts"));
    assert_eq!(found(), "\"Ann\" 5550101");
}
