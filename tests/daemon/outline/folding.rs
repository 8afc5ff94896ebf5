//! One line for each thing that a person would touch or read.

use android_mcpd::screen::{Found, Options, Query, Want};

use super::views::*;
use crate::support::{assert_has, assert_lacks};

fn body(children: &[String]) -> String {
    outline(&app(children)).split_once('\n').unwrap().1.to_owned()
}

fn layout(bounds: [i32; 4], children: &[String]) -> String {
    view("ViewGroup", bounds, "clickable", children)
}

/// A list's row from a toolkit that makes every layout clickable.
fn rated_row(last: String) -> String {
    let star = |n: i32| view("ImageView", [40 + n * 30, 520, 68 + n * 30, 548], "clickable", &[]);
    let stars = layout([40, 520, 190, 548], &(0..5).map(star).collect::<Vec<_>>());
    let rating = layout([40, 510, 400, 560], &[stars, text([200, 510, 300, 560], "4.1")]);
    let name = layout([40, 430, 700, 500], &[text([40, 430, 600, 500], "Copy shop")]);
    let row = layout([30, 400, 1050, 600], &[layout([40, 430, 700, 570], &[name, rating]), last]);
    let rows = [layout([0, 400, 1080, 600], &[row]), layout([0, 600, 1080, 601], &[])];
    view("RecyclerView", FULL, "scrollable", &rows)
}

#[test]
fn a_row_of_clickable_layouts_is_one_line_but_for_its_buttons() {
    let end = [850, 430, 1040, 570];
    let with_distance = rated_row(layout(end, &[text(end, "2.3 km")]));
    assert_eq!(body(std::slice::from_ref(&with_distance)), "@ list\n @ \"Copy shop | 4.1 | 2.3 km\"");
    for last in [layout(end, &[text(end, "Route")]), button(end, "Route")] {
        assert_eq!(body(&[rated_row(last)]), "@ list\n @ \"Copy shop | 4.1\"\n  @ \"Route\"");
    }
    let screen = screen(&app(&[with_distance]));
    assert_eq!(screen.aim(one(&screen, "2.3 km")).unwrap().to_string(), "945,500");
    assert_has(&without_refs(&screen.render(&Options { bounds: true, ..Options::default() })), "@ [70,520][98,548]");
    let filtered = screen.render(&Options { filter: Some("2.3 km"), ..Options::default() });
    assert_has(&without_refs(&filtered), "\n @ \"Copy shop | 4.1 | 2.3 km\"");
}

#[test]
fn a_wrapper_goes_but_a_blank_card_or_icon_stays() {
    let corner = button([900, 400, 1080, 500], "Share");
    assert_eq!(body(&[layout(strip(0), &[button([20, 410, 1060, 540], "Open")])]), "@ \"Open\"");
    assert_eq!(body(&[layout([0, 400, 1080, 900], &[corner])]), "@ at 540,650\n @ \"Share\"");
    let close = view("ImageView", [1000, 400, 1040, 440], "clickable", &[]);
    assert_eq!(body(&[layout(strip(0), &[text(strip(0), "Ad"), close])]), "@ \"Ad\"\n @ at right");
}

#[test]
fn a_scroll_view_round_a_title_and_a_list_has_no_line() {
    let list = view("RecyclerView", [0, 400, 1080, 2400], "scrollable", &[button(strip(0), "Wi-Fi")]);
    let page = view("ScrollView", FULL, "scrollable", &[text([0, 100, 900, 300], "Settings"), list]);
    assert_eq!(body(&[page]), "\"Settings\"\n@ list\n @ \"Wi-Fi\"");
}

#[test]
fn a_pager_and_its_only_list_share_their_rows() {
    let list = view("RecyclerView", FULL, "scrollable", &[button(strip(0), "Inbox")]);
    assert_eq!(body(&[view("ViewPager", FULL, "scrollable", &[list])]), "@ sideways list\n@ list\n @ \"Inbox\"");
}

#[test]
fn texts_join_their_neighbours_and_name_the_control_under_them() {
    let pair = [text([0, 400, 300, 440], "Attendance"), text([0, 450, 300, 530], "18%")];
    assert_eq!(body(&pair), "\"Attendance | 18%\"");
    assert_eq!(body(&[layout([0, 400, 300, 550], &[]), pair.concat()]), "@ \"Attendance | 18%\"");
    let parts = [text([0, 400, 200, 450], "Vegan"), text([200, 400, 220, 450], "·"), text([220, 400, 400, 450], "$9")];
    assert_eq!(body(&parts), "\"Vegan · $9\"");
    assert_eq!(body(&[text(strip(0), "Hi"), text(strip(1), "Bye")]), "\"Hi\"\n\"Bye\"");
}

#[test]
fn what_nobody_reads_is_left_out_and_what_is_drawn_stays() {
    let cases = [
        ("TextView", "text='Rooms' content-desc='htl_dtl_tab_exposure'", "\"Rooms\"\n"),
        ("ViewGroup", "resource-id='room_card' content-desc='room_card'", ""),
        ("ViewGroup", "clickable resource-id='room_card' content-desc='room_card'", "@ #room_card\n"),
        ("View", "content-desc='my_notes_of_may'", "\"my_notes_of_may\"\n"),
        ("TextView", "text='my_notes_of_may'", "\"my_notes_of_may\"\n"),
        ("TextView", "text='20万' content-desc='20万观看'", "\"20万观看\"\n"),
        ("TextView", "text='同意' content-desc='不同意'", "\"同意 | 不同意\"\n"),
        ("TextView", "text='19:58' content-desc='19分钟58秒'", "\"19:58\"\n"),
        ("View", "text='&lt;font color=red&gt;Tea&lt;/font&gt; &lt; 5'", "\"Tea < 5\"\n"),
        ("TextView", "text='&lt;b&gt;Tea&lt;/b&gt;'", "\"<b>Tea</b>\"\n"),
    ];
    for (class, attributes, line) in cases {
        let views = [view(class, strip(0), attributes, &[]), text(strip(5), "End")];
        assert_eq!(body(&views), format!("{line}\"End\""), "{attributes}");
    }
}

#[test]
fn scrambled_ids_name_nothing() {
    let with = |ids: [&str; 5]| {
        let icon = |(n, id)| view("View", strip(n), &format!("clickable resource-id='a:id/{id}'"), &[]);
        body(&(0..).zip(ids).map(icon).collect::<Vec<_>>())
    };
    assert_lacks(&with(["jn6", "kd_", "iwg", "krm", "f2a"]), "#");
    assert_has(&with(["fab", "search", "filter", "share", "close"]), "@ #fab");
}

#[test]
fn a_dialog_inside_its_barrier_keeps_its_lines() {
    let erase = view("Button", [540, 1400, 900, 1500], "content-desc='Erase' enabled='false'", &[]);
    let card = [text([160, 860, 920, 940], "Erase all?"), button([160, 1400, 500, 1500], "Cancel"), erase];
    let expected = "@ \"Dismiss\"\n \"Erase all?\"\n @ \"Cancel\"\n @ \"Erase\" disabled";
    assert_eq!(body(&[view("View", FULL, "clickable content-desc='Dismiss'", &card)]), expected);
}

#[test]
fn neither_an_edge_panel_nor_the_keyboard_is_taken_for_the_app() {
    let edge = [1050, 600, 1080, 1000];
    let panel = window("APPLICATION", 2, edge, "active='true'", &[button(edge, "Edge")]).replace("example", "edge");
    let keys = window("INPUT_METHOD", 1, [0, 1600, 1080, 2400], "", &[button([0, 1600, 100, 1700], "q")]);
    let main = window("APPLICATION", 0, FULL, "", &[button(strip(0), "Open")]);
    assert!(outline(&display(&[panel, main])).starts_with("com.example 1080x2400\n@ \"Open\""));
    assert_has(&outline(&display(&[keys])), "unknown app 1080x2400\nkeyboard: open\nNo usable tree");
}

#[test]
fn a_volume_slider_is_no_system_bar() {
    let side = [950, 700, 1080, 1500];
    let volume = window("SYSTEM", 1, side, "", &[view("SeekBar", side, "content-desc='Media'", &[])]);
    assert_has(&outline(&display(&[volume, window("APPLICATION", 0, FULL, "", &[])])), "@ slider \"Media\"");
}

#[test]
fn a_folded_row_is_named_by_its_line_or_by_any_part() {
    let end = [850, 430, 1040, 570];
    let screen = screen(&app(&[rated_row(layout(end, &[text(end, "2.3 km")]))]));
    assert_eq!(one(&screen, "Copy shop | 4.1 | 2.3 km").shown.len(), 3);
    let name = one(&screen, "Copy shop");
    assert!(matches!(screen.find_in(Query::Text("Copy shop"), Want::Any, Some("2.3 km")), Found::One(_)));
    assert_has(&screen.lines(&[name]), " in \"Copy shop | 4.1 | 2.3 km\"");
}

#[test]
fn a_tile_is_named_by_its_title_link() {
    let tile = |left: i32, title: &str, action: &str| {
        let at = |top: i32| [left, top, left + 500, top + 100];
        let link = view("View", at(500), &format!("clickable content-desc='{title}'"), &[text(at(500), title)]);
        view("View", [left, 400, left + 500, 1000], "", &[link, text(at(650), "In stock"), button(at(850), action)])
    };
    let tiles = [tile(0, "Shirt", "Add to cart"), tile(540, "Socks", "See options")];
    let screen = screen(&app(&[view("ScrollView", FULL, "scrollable", &tiles)]));
    let add = |to| screen.find_in(Query::Text("Add to cart"), Want::Any, Some(to));
    assert!(matches!(add("Shirt"), Found::One(_)));
    assert!(matches!(add("Socks"), Found::None));
}

#[test]
fn a_blank_control_is_placed_by_its_side_unless_there_are_two() {
    let icon = |left: i32| view("ImageView", [left, 420, left + 100, 520], "clickable", &[]);
    let row = |icons: &[String]| layout(strip(0), &[&[text([200, 400, 700, 550], "Ann")], icons].concat());
    assert_eq!(body(&[row(&[icon(20)])]), "@ \"Ann\"\n @ at left");
    assert_eq!(body(&[row(&[icon(850), icon(960)])]), "@ \"Ann\"\n @ at 900,470\n @ at 1010,470");
}

#[test]
fn what_a_toolkit_pads_a_label_with_is_left_out() {
    for (description, shown) in [
        ("Hotel, &#59000;, 4.7, image, Pool", "Hotel, 4.7, Pool"),
        ("Text, image, video", "Text, image, video"),
        ("Julia fractal, 2D.&#10;2D&#10;Julia", "Julia fractal, 2D."),
        ("Open&#10;0&#10;Closed&#10;0", "Open\\n0\\nClosed\\n0"),
        ("免&#8236;费&#8203;领取", "免费领取"),
    ] {
        let control = view("View", strip(0), &format!("clickable content-desc='{description}'"), &[]);
        assert_eq!(body(&[control]), format!("@ \"{shown}\""));
    }
    let twice = |a, b| layout(strip(0), &[a, b, a, b].map(|words| text(strip(0), words)));
    assert_eq!(body(&[twice("Inbox", "Work")]), "@ \"Inbox | Work\"");
    assert_eq!(body(&[twice("Goals", "2")]), "@ \"Goals | 2 | Goals | 2\"");
}

#[test]
fn an_older_web_views_search_box_is_a_field() {
    let page = |beside| {
        let spinner = view("Spinner", [130, 400, 930, 500], "clickable focusable content-desc='tea'", &[]);
        body(&[view("WebView", FULL, "", &[spinner, button([930, 400, 1080, 500], beside)])])
    };
    assert_has(&page("Clear Search"), "@ field =\"tea\"");
    assert_has(&page("Go"), "@ dropdown \"tea\"");
}
