//! The bridge's clipboard. The daemon runs as the shell user here, to whom Termux:API does not answer.

use serde_json::json;
use simulated_phone::{Fault, Screen};

use super::on_settings;
use crate::support::{Daemon, assert_has, assert_lacks, eventually};

fn with_copied_text(screen: Screen) -> Daemon {
    let daemon = on_settings(&[]);
    daemon.phone.show(screen);
    daemon.phone.change(|state| state.clipboard = "the owner's".into());
    daemon
}

fn with_note(is_styled: bool) -> Daemon {
    let daemon = with_copied_text(Screen::Form);
    daemon.phone.change(|state| (state.ui.form.body, state.ui.form.body_is_styled) = ("One\nTwo".into(), is_styled));
    daemon
}

#[test]
fn a_paste_puts_the_old_content_back() {
    let daemon = with_copied_text(Screen::Game);
    assert_lacks(&daemon.ok("send_text", json!({ "text_to_send": "走 😀" })), "clipboard");
    let state = daemon.phone.state();
    assert_eq!((&*state.ui.blind_text, &*state.clipboard), ("走 😀", "the owner's"));
}

#[test]
fn the_old_content_comes_back_after_a_failure_too() {
    let daemon = with_copied_text(Screen::Game);
    daemon.phone.fail(Fault::InjectionRefused);
    daemon.err("send_text", json!({ "text_to_send": "走" }));
    assert!(daemon.phone.bridge_requests().contains(&"hold %E8%B5%B0".into()));
    eventually("the clipboard is restored", || daemon.phone.state().clipboard == "the owner's");
}

#[test]
fn a_copied_picture_is_not_overwritten() {
    let daemon = with_copied_text(Screen::Game);
    daemon.phone.fail(Fault::ClipboardHoldsPicture);
    assert_has(&daemon.err("send_text", json!({ "text_to_send": "走" })), "could not be put back");
    assert_eq!(daemon.phone.state().ui.blind_text, "");
}

#[test]
fn text_at_the_end_of_a_styled_note_keeps_the_styling_and_the_clipboard() {
    for (text, fault) in [(" 三", None), (" three", None), (" three", Some(Fault::BridgeHasNoContext))] {
        let daemon = with_note(true);
        fault.inspect(|fault| daemon.phone.fail(*fault));
        assert_has(&daemon.ok("send_text", json!({ "ref": "body", "text_to_send": text })), "read them back");
        let state = daemon.phone.state();
        assert_eq!(state.ui.form.body, format!("One\nTwo{text}"));
        assert_eq!((state.ui.form.body_is_styled, &*state.clipboard), (true, "the owner's"));
    }
}

#[test]
fn with_no_clipboard_only_a_note_that_seems_plain_is_set_whole() {
    for is_styled in [false, true] {
        let daemon = with_note(is_styled);
        daemon.phone.fail(Fault::ClipboardHoldsPicture);
        daemon.call("send_text", json!({ "ref": "body", "text_to_send": "三" }));
        let form = daemon.phone.state().ui.form;
        assert_eq!((form.body.ends_with('三'), form.body_is_styled), (!is_styled, is_styled));
    }
}

#[test]
fn the_clipboard_tools_need_no_termux_api() {
    let daemon = on_settings(&["--enable", "personal,alerts"]);
    let get = || daemon.ok("get_clipboard", json!({}));
    let set = |text: &str| daemon.ok("set_clipboard", json!({ "text": text }));
    assert_eq!(get(), "Nothing was read: the clipboard is empty.");
    for text in ["", &"😀".repeat(100_000), "empty", " 一 + 100%\n"] {
        assert_eq!(set(text), "The clipboard now holds the text.");
        assert_eq!(daemon.phone.state().clipboard, text);
    }
    assert_has(&get(), "一 + 100%");
    for (fault, cause) in [(Fault::ClipboardHoldsPicture, "a picture"), (Fault::ClipboardHoldsPassword, "sensitive")] {
        daemon.phone.fail_times(fault, 1);
        assert_has(&get(), cause);
    }
    daemon.phone.fail_times(Fault::ClipboardWriteLost, 1);
    assert_has(&daemon.err("set_clipboard", json!({ "text": "lost" })), "does not hold the text");

    daemon.phone.change(|state| state.ui.locked = true);
    assert_has(&get(), "while the phone is locked");
    assert_has(&set("unseen"), "could not be read back");
}
