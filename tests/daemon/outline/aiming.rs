//! Finding an element, and where a tap on it goes.

use android_mcpd::screen::{Found, Point, Query, Rect, Screen, Want};
use fastrand::Rng;

use super::views::*;
use crate::support::assert_has;

fn found(screen: &Screen, query: Query, want: Want) -> String {
    without_refs(&match screen.find(query, want) {
        Found::None => "none".into(),
        Found::One(element) => screen.line(element),
        Found::Several(elements) | Found::Partly(elements) | Found::Outside(elements) => screen.lines(&elements),
    })
}

#[test]
fn text_and_ids_find_one_several_or_none() {
    let parts =
        [view("TextView", strip(3), "text='Wi-Fi' resource-id='android:id/title'", &[]), text(strip(3), "Home")];
    let screen = screen(&app(&[
        text(strip(0), "Save"),
        button(strip(1), "Save"),
        button(strip(2), "Save as"),
        view("View", strip(3), "clickable", &parts),
        text(strip(4), "Name"),
        view("EditText", strip(5), "resource-id='com.example:id/name'", &[]),
    ]));
    let by_text = |words| found(&screen, Query::Text(words), Want::Any);
    assert_eq!(by_text(" SAVE "), r#"@ "Save""#);
    assert_eq!(by_text("sav"), "\"Save\" at 540,475\n@ \"Save\" at 540,625\n@ \"Save as\" at 540,775");
    for words in ["home", "Wi-Fi | Home", "wi-fi home"] {
        assert_eq!(by_text(words), r#"@ "Wi-Fi | Home""#);
    }
    assert_eq!([by_text("Load"), by_text(" ")], ["none", "none"]);
    assert_eq!(found(&screen, Query::Text("name"), Want::Field), "@ field #name");
    for id in ["#name", "name", "com.example:id/name"] {
        assert_eq!(found(&screen, Query::ref_or_id(id).unwrap(), Want::Any), "@ field #name");
    }
    assert_eq!(found(&screen, Query::Id("title"), Want::Any), r#"@ "Wi-Fi | Home""#);
    assert_has(&Query::ref_or_id("@12").unwrap_err().to_string(), "all the digits");
}

#[test]
fn a_tap_keeps_off_the_keyboard_and_is_refused_under_it() {
    let views = [button([0, 1500, 1080, 1900], "Half"), button([0, 1900, 1080, 2000], "Hidden")];
    let keyboard = window("INPUT_METHOD", 1, [0, 1600, 1080, 2400], "", &[]);
    let screen = screen(&display(&[keyboard, window("APPLICATION", 0, FULL, "", &views)]));
    assert_eq!(screen.aim(one(&screen, "Half")).unwrap(), Point { x: 540, y: 1550 });
    assert_has(&screen.aim(one(&screen, "Hidden")).unwrap_err().to_string(), "nothing was tapped");
    assert!(!screen.shows("Hidden"));
}

#[test]
fn the_navigation_bar_does_not_outbid_the_app() {
    let bar = window("SYSTEM", 1, [0, 2300, 1080, 2400], "", &[button([400, 2300, 600, 2400], "Home")]);
    let with = |row| screen(&display(&[bar.clone(), window("APPLICATION", 0, FULL, "", &[button(strip(0), row)])]));
    assert!(matches!(with("Home network").find(Query::Text("Home"), Want::Any), Found::Partly(_)));
    assert!(matches!(with("Office").find(Query::Text("Home"), Want::Any), Found::Outside(_)));
}

#[test]
fn drawing_order_outranks_document_order() {
    let views = [
        view("Button", strip(0), "clickable text='Top' drawing-order='2'", &[]),
        view("Button", strip(0), "clickable text='Bottom' drawing-order='1'", &[]),
    ];
    let screen = screen(&app(&views));
    assert!(!one(&screen, "Top").covered && one(&screen, "Bottom").covered);
}

#[test]
fn a_slider_is_aimed_along_its_track() {
    let screen = screen(&app(&[view("SeekBar", [40, 500, 1040, 580], "text='Volume'", &[])]));
    let xs = [0.0, 25.0, 50.0, 100.0].map(|percent| screen.aim_along(one(&screen, "Volume"), percent).unwrap().x);
    assert_eq!(xs, [40, 310, 540, 1039]);
}

/// Compared with trying every pixel, on a small screen of overlapping buttons.
#[test]
fn a_control_is_covered_exactly_when_no_pixel_reaches_it() {
    for seed in 0..60 {
        let mut random = Rng::with_seed(seed);
        let mut rect = || {
            let (left, top) = (random.i32(..).rem_euclid(100), random.i32(..).rem_euclid(30));
            Rect::new(left, top, left + random.i32(1..50), top + random.i32(1..20))
        };
        let rects: Vec<Rect> = (0..70).map(|_| rect()).collect();
        let views: Vec<String> = rects.iter().map(|r| button([r.left, r.top, r.right, r.bottom], "b")).collect();
        let screen = screen(&app(&views));
        assert_eq!(screen.controls().count(), rects.len());
        let receiver = |point| rects.iter().rposition(|rect| rect.contains(point));
        for (n, (control, rect)) in screen.controls().zip(&rects).enumerate() {
            let mut pixels = (rect.left..rect.right).flat_map(|x| (rect.top..rect.bottom).map(move |y| Point { x, y }));
            let reachable = pixels.any(|pixel| receiver(pixel) == Some(n));
            assert_eq!(control.covered, !reachable, "seed {seed}");
            assert_eq!(screen.aim(control).ok().and_then(receiver), reachable.then_some(n), "seed {seed}");
        }
    }
}
