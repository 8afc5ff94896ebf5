//! `in` names the row, card or dialog that holds the target.

use serde_json::json;
use simulated_phone::Screen;

use super::{last_tap, tapped};
use crate::outline::views::{FULL, app, button, display, strip, text, view, window};
use crate::screen::showing;
use crate::support::assert_has;

/// Ada has no button, and the others each have one.
fn people(is_stacked: bool, wrap: impl Fn([i32; 4], Vec<String>) -> Vec<String>) -> Vec<String> {
    let person = |(name, top): (&str, i32)| {
        let place = if is_stacked { [40, top + 150, 400, top + 280] } else { [800, top, 1040, top + 100] };
        let mut parts = vec![text([40, top, 600, top + 100], name)];
        parts.extend((name != "Ada").then(|| button(place, "Remove")));
        wrap([0, top, 1080, top + 300], parts)
    };
    [("Ada", 400), ("Bo", 700), ("张伟", 1000), ("Bo Chen", 1300)].into_iter().flat_map(person).collect()
}

#[test]
fn only_the_named_row_is_touched_however_rows_are_built() {
    let daemon = showing(Screen::Settings, &[]);
    for is_stacked in [false, true] {
        let grouped = |flags| people(is_stacked, |bounds, parts| vec![view("LinearLayout", bounds, flags, &parts)]);
        let flat = people(is_stacked, |_, parts| parts);
        for dump in [
            app(&[view("RecyclerView", FULL, "scrollable", &grouped("clickable"))]),
            app(&grouped("")),
            app(&[view("ScrollView", FULL, "scrollable", &flat)]),
            app(&flat),
        ] {
            daemon.phone.replay(&dump, None);
            assert_has(&tapped(&daemon, json!({ "text": "Remove" })).unwrap_err(), "name its row with in");
            for (name, top) in [("bo", 700), ("张伟", 1000), ("Chen", 1300)] {
                assert_eq!(tapped(&daemon, json!({ "text": "Remove", "in": name })).as_deref(), Ok("Remove"), "{dump}");
                assert!((top..top + 300).contains(&last_tap(&daemon).1), "{name} in {dump}");
            }
            for name in ["Ada", "Nobody"] {
                assert_has(&tapped(&daemon, json!({ "text": "Remove", "in": name })).unwrap_err(), "No element");
            }
        }
    }
}

#[test]
fn a_dialog_is_named_by_its_words_or_as_such() {
    let daemon = showing(Screen::Settings, &[]);
    let asking = [
        text([140, 1020, 940, 1100], "Discard the draft?"),
        text([140, 1120, 940, 1200], "It cannot be restored."),
        button([600, 1300, 940, 1420], "OK"),
    ];
    let dialog = window("APPLICATION", 1, [100, 1000, 980, 1450], "active='true'", &asking);
    daemon.phone.replay(display(&[dialog, window("APPLICATION", 0, FULL, "", &[button(strip(0), "OK")])]), None);
    for name in ["dialog", "Discard the draft", "restored"] {
        tapped(&daemon, json!({ "text": "OK", "in": name })).unwrap();
        assert_eq!(last_tap(&daemon), (770, 1360));
    }
    tapped(&daemon, json!({ "text": "OK", "in": "Send the draft?" })).unwrap_err();
}
