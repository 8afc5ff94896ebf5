//! Which label a text means.

use serde_json::json;
use simulated_phone::Screen;

use super::{inputs, tapped};
use crate::outline::views::{app, button, strip, text, view};
use crate::screen::{on_both_routes, showing};
use crate::support::assert_has;

#[test]
fn a_label_that_says_more_is_listed_and_not_tapped() {
    let daemon = showing(Screen::Settings, &[]);
    for (wanted, label) in [
        ("Allow", "Don’t allow"),
        ("Allow", "Don’t\nAllow"),
        ("allow", "Disallow"),
        ("Pay", "Pay later"),
        ("Delete", "Delete account"),
        ("delete", "No, delete"),
        ("允许", "不允许"),
        ("关注", "取消关注"),
        ("許可", "許可しない"),
        ("허용", "허용 안함"),
        ("zulassen", "Nicht zulassen"),
        ("İzin ver", "İzin verme"),
        ("Разрешать", "Не разрешать"),
        ("السماح", "عدم السماح"),
        ("อนุญาต", "ไม่อนุญาต"),
        ("C", "C++"),
        ("A", "A-"),
        ("10", "- 10"),
        ("Vote", "👎 Vote"),
        ("Send to 555", "Send to 555 0101"),
        ("Calls", "🚫 Calls"),
    ] {
        daemon.phone.replay(app(&[button(strip(1), label)]), None);
        let refusal = tapped(&daemon, json!({ "text": wanted })).unwrap_err();
        assert_has(refusal.lines().last().unwrap(), label.lines().next().unwrap());
        assert!(refusal.starts_with("No element has just"), "{refusal}");
    }
}

#[test]
fn a_number_is_never_part_of_another() {
    let daemon = showing(Screen::Settings, &[]);
    for (wanted, label) in
        [("¥5", "¥500"), ("¥5", "¥5.50"), ("15", "1.5"), ("12", "1-2"), ("5", "-5"), ("5", "−5"), ("-5", "5")]
    {
        daemon.phone.replay(app(&[button(strip(1), label)]), None);
        assert_has(&tapped(&daemon, json!({ "text": wanted })).unwrap_err(), "No element on the screen has");
        daemon.err("wait_for", json!({ "text": wanted, "timeout": 0 }));
    }
}

#[test]
fn one_spelling_serves_every_tool() {
    let daemon = showing(Screen::Settings, &[]);
    for (wanted, label) in [
        ("wifi", "Wi‑Fi"),
        ("dont allow", "Don’t allow"),
        ("确定", "确 定"),
        ("ok", "ＯＫ"),
        ("Save as", "Save as…"),
        ("Inbox", "Inbox (99+)"),
        ("Cart", "🛒 Cart"),
        ("2025550147", "(202) 555-0147"),
        ("Accept|同意", "同意"),
        ("-", "-"),
    ] {
        daemon.phone.replay(app(&[button(strip(1), label), button(strip(2), "Other")]), None);
        assert_eq!(tapped(&daemon, json!({ "text": wanted })).as_deref(), Ok(label));
        daemon.ok("wait_for", json!({ "text": wanted, "timeout": 0 }));
        assert_has(&daemon.ok("swipe_screen", json!({ "until": wanted })), "down: 0.");
        assert_has(&daemon.ok("get_ui_dump", json!({ "filter": wanted })), label);
    }
}

#[test]
fn a_state_is_not_seen_in_its_negation() {
    let daemon = showing(Screen::Settings, &[]);
    for (wanted, label) in [("Connected", "Not connected"), ("Connected", "Disconnected"), ("连接", "未连接")] {
        daemon.phone.replay(app(&[text(strip(1), label)]), None);
        daemon.err("wait_for", json!({ "text": wanted, "timeout": 0 }));
    }
    for (wanted, label) in [("Welcome", "Welcome back, Ada"), ("成功", "支付成功")] {
        daemon.phone.replay(app(&[text(strip(1), label)]), None);
        daemon.ok("wait_for", json!({ "text": wanted, "timeout": 0 }));
    }
}

#[test]
fn a_description_is_named_by_its_first_part_and_a_control_by_what_is_drawn_on_it() {
    let daemon = showing(Screen::Settings, &[]);
    let described = |row, words: &str, inner: &[String]| {
        view("View", strip(row), &format!("clickable content-desc='{words}'"), inner)
    };
    let views = [
        described(0, "消息，3条未读", &[]),
        described(1, "A&#10;Ada&#10;Tab 1 of 3", &[]),
        described(2, "Directions to the harbour", &[text(strip(2), "Directions")]),
    ];
    daemon.phone.replay(app(&views), None);
    for wanted in ["消息", "Ada", "Directions"] {
        assert_has(&tapped(&daemon, json!({ "text": wanted })).unwrap(), wanted);
    }
}

#[test]
fn part_of_a_text_is_not_tapped_and_an_id_is_a_candidate() {
    let daemon = showing(Screen::Settings, &[]);
    let views = [
        text(strip(0), "You accept the Terms of Use and the Privacy Notice."),
        view("TextView", strip(1), "clickable text='《用户协议》、《隐私政策》'", &[]),
        text(strip(2), "Nothing added yet"),
        view("ImageButton", strip(3), "clickable resource-id='com.example:id/addCamera'", &[]),
    ];
    daemon.phone.replay(app(&views), None);
    for link in ["Terms of Use", "用户协议"] {
        assert_has(&tapped(&daemon, json!({ "text": link })).unwrap_err(), "link inside a text");
    }
    assert_has(&tapped(&daemon, json!({ "text": "add" })).unwrap_err(), "#addCamera");
    assert_eq!(tapped(&daemon, json!({ "text": "add camera" })).unwrap(), "addCamera");
}

#[test]
fn the_keyboard_and_the_bars_count_only_when_named() {
    on_both_routes(Screen::Form, |daemon| {
        daemon.ok("tap_screen", json!({ "text": "Title" }));
        assert_has(&tapped(daemon, json!({ "text": "Delete" })).unwrap_err(), "in=keyboard");
        assert_eq!(tapped(daemon, json!({ "text": "Delete", "in": "keyboard" })).unwrap(), "Delete");
        daemon.phone.show(Screen::Game);
        for words in ["Home", "9:41"] {
            daemon.err("wait_for", json!({ "text": words, "timeout": 0 }));
        }
        assert_has(&tapped(daemon, json!({ "text": "Home" })).unwrap_err(), "in=system");
        assert_eq!(tapped(daemon, json!({ "text": "Home", "in": "navigation bar" })).unwrap(), "Home");
        assert_eq!(inputs(daemon).len(), 3);
    });
}

#[test]
fn a_description_may_lose_its_role_but_not_the_rest_of_its_sentence() {
    let daemon = showing(Screen::Settings, &[]);
    for (wanted, description, is_tapped) in [
        ("No", "No, delete it", false),
        ("No", "No, Delete It", false),
        ("允许", "允许，但仅限一次", false),
        ("Cancel", "Cancel&#10;subscription", false),
        ("Home", "Home, tab, 1 of 4", true),
        ("Home", "Home&#10;Tab 1 of 4", true),
        ("消息", "消息，3条未读", true),
        ("推荐", "推荐，已选中", true),
    ] {
        let control = view("Button", strip(1), &format!("clickable content-desc='{description}'"), &[]);
        daemon.phone.replay(app(&[control]), None);
        assert_eq!(tapped(&daemon, json!({ "text": wanted })).is_ok(), is_tapped, "{description}");
    }
}

#[test]
fn texts_that_share_a_line_are_found_as_shown_but_not_tapped_as_one() {
    let daemon = showing(Screen::Settings, &[]);
    let parts = [text([0, 500, 40, 560], "¥"), text([40, 500, 200, 560], "299"), text([800, 500, 1000, 560], "预订")];
    daemon.phone.replay(app(&parts), None);
    for wanted in ["¥299", "¥299 | 预订"] {
        assert_has(&daemon.ok("wait_for", json!({ "text": wanted, "timeout": 0 })), "\"¥299 | 预订\"");
    }
    daemon.err("wait_for", json!({ "text": "¥29", "timeout": 0 }));
    assert_has(&tapped(&daemon, json!({ "text": "¥299 | 预订" })).unwrap_err(), "No element has just");
}

#[test]
fn a_text_too_long_to_be_a_label_is_refused() {
    let (daemon, long) = (showing(Screen::Settings, &[]), "é".repeat(2049));
    for (tool, name) in [
        ("tap_screen", "text"),
        ("tap_screen", "in"),
        ("swipe_screen", "until"),
        ("wait_for", "text"),
        ("get_ui_dump", "filter"),
    ] {
        assert_has(&daemon.err(tool, json!({ name: long })), &format!("{name} is longer than 4 KiB"));
    }
}
