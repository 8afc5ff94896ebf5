//! `send_text` types exactly what was given, or says what the field holds.

use serde_json::json;
use simulated_phone::{Answer, Fault, Input, Launcher, Screen};

use crate::input::inputs;
use crate::screen::{ROUTES, stock, times_run};
use crate::support::{Daemon, assert_has, assert_lacks};
use crate::worker::rig_with;

/// The clipboard answers only Termux's own user, so here the daemon runs as that, with a worker.
fn in_termux(screen: Screen, options: &[&str]) -> Daemon {
    let daemon = rig_with(Launcher::Rish).serve(options);
    assert_has(&daemon.process.line_with("Rights:"), "shell, ");
    daemon.phone.show(screen);
    daemon
}

fn on_both_routes(screen: Screen, test: impl Fn(&Daemon)) {
    ROUTES.iter().for_each(|route| test(&in_termux(screen.clone(), route)));
}

#[test]
fn any_text_arrives_exactly() {
    on_both_routes(Screen::Form, |daemon| {
        let (long, long_chinese) = ("The quick brown fox. ".repeat(240), "汉字".repeat(2500));
        for text in [
            "שלום עולם",
            "你好，世界 😀👩‍👩‍👧",
            "a.b+c@d.com",
            "a$a #1 100%s %%s%",
            "-d 'it' \"is\" `a` $(b); c\\ <&>  ",
            "one\ntwo\tthree\n",
            &long,
            &long_chinese,
        ] {
            let reply = daemon.ok("send_text", json!({ "ref": "body", "text_to_send": text, "replace": true }));
            assert_has(&reply, "read them back");
            assert_eq!(daemon.phone.state().ui.form.body, text);
        }
        assert!(!inputs(daemon).contains(&Input::Key("ENTER".into())));
    });
}

#[test]
fn text_is_added_at_the_end_unless_it_replaces() {
    on_both_routes(Screen::Form, |daemon| {
        for api in [34, 29] {
            let old = "A title that is longer than the way from its start to where the finger lands";
            daemon
                .phone
                .change(|state| (state.api, state.ui.form.focus, state.ui.form.title) = (api, None, old.into()));
            daemon.ok("send_text", json!({ "ref": "title", "text_to_send": "!" }));
            assert_eq!(daemon.phone.state().ui.form.title, format!("{old}!"));
            daemon.ok("send_text", json!({ "text_to_send": 42, "replace": true }));
            assert_eq!(daemon.phone.state().ui.form.title, "42");
            daemon.ok("send_text", json!({ "text_to_send": "", "replace": true }));
            assert_eq!(daemon.phone.state().ui.form.title, "");
        }
    });
}

#[test]
fn only_submit_presses_enter() {
    on_both_routes(Screen::Form, |daemon| {
        daemon.ok("send_text", json!({ "text": "body", "text_to_send": "a\r\nb" }));
        daemon.call("send_text", json!({ "text": "title", "text_to_send": "a\nb" }));
        let form = daemon.phone.state().ui.form;
        assert_eq!((&*form.body, form.submissions), ("a\nb", 0));
        assert_has(&daemon.ok("send_text", json!({ "text_to_send": "c", "submit": true })), "Saved 1");
    });
}

#[test]
fn a_field_that_drops_characters_is_shown_and_not_submitted() {
    on_both_routes(Screen::Form, |daemon| {
        let reply = daemon.err("send_text", json!({ "text": "Code", "text_to_send": "12-34", "submit": true }));
        assert_has(&reply, "the field holds \"1234\". Enter was not pressed");
        assert_eq!(daemon.phone.state().ui.form.submissions, 0);

        daemon.phone.fail(Fault::RefusesSetText);
        daemon.phone.fail(Fault::DropsKeystrokes);
        assert_has(&daemon.err("send_text", json!({ "text": "Title", "text_to_send": "abcdef" })), "holds \"abcef\"");
        let reply = daemon.err("send_text", json!({ "text": "Password", "text_to_send": "hunter22" }));
        assert_has(&reply, "Typed 8 characters, but the field holds 6 characters in all");
    });
}

#[test]
fn a_password_is_never_shown_and_never_pasted() {
    on_both_routes(Screen::Form, |daemon| {
        assert_lacks(&daemon.ok("send_text", json!({ "text": "Password", "text_to_send": "hunter" })), "hunter");
        assert_has(&daemon.ok("send_text", json!({ "text_to_send": "2" })), "its length is right");
        assert_has(&daemon.err("send_text", json!({ "text_to_send": "密码" })), "never takes a password");
        assert_eq!(daemon.phone.state().ui.form.password, "hunter2");

        daemon.phone.show(Screen::Game);
        daemon.ok("get_ui_dump", json!({}));
        daemon.phone.answer("dumpsys input_method", Answer::stdout("  mInputEditorInfo:\n    inputType=0x81 a=b\n"));
        assert_has(&daemon.err("send_text", json!({ "text_to_send": "密码" })), "never takes a password");
        assert_eq!(times_run(daemon, "termux-api"), 0);
    });
}

#[test]
fn the_clipboard_is_used_only_where_it_must_be_and_that_is_said() {
    let typing = || json!({ "text": "Title", "text_to_send": "é" });
    let daemon = in_termux(Screen::Form, &[]);
    assert_lacks(&daemon.ok("send_text", typing()), "clipboard");
    assert_eq!(daemon.phone.state().clipboard, "");

    let daemon = in_termux(Screen::Form, &["--no-bridge"]);
    daemon.phone.fail(Fault::IgnoresPasteKey);
    assert_has(&daemon.ok("send_text", typing()), "The clipboard was used");
    assert_eq!(daemon.phone.state().ui.form.title, "é");
}

#[test]
fn an_app_with_no_tree_is_typed_into_without_a_claim_of_success() {
    on_both_routes(Screen::Game, |daemon| {
        assert_has(&daemon.ok("send_text", json!({ "text_to_send": "go " })), "no receipt");
        let reply = daemon.ok("send_text", json!({ "text_to_send": "走" }));
        assert_eq!(reply.contains("The clipboard was used"), daemon.phone.state().clipboard == "走");
        assert_eq!(daemon.phone.state().ui.blind_text, "go 走");
    });
}

#[test]
fn what_the_owner_copied_is_not_pasted_when_the_write_is_lost() {
    on_both_routes(Screen::Game, |daemon| {
        daemon.ok("send_text", json!({ "text_to_send": "一" }));
        daemon.phone.change(|state| state.clipboard = "a secret".into());
        daemon.phone.fail(Fault::ClipboardWriteLost);
        assert_has(&daemon.err("send_text", json!({ "text_to_send": "二" })), "did not confirm");
        assert_eq!(daemon.phone.state().ui.blind_text, "一");
    });
}

#[test]
fn with_no_route_or_no_field_nothing_is_touched() {
    let daemon = stock(Screen::Form);
    std::fs::remove_file(daemon.rig.path_of("PREFIX").join("libexec/termux-api")).unwrap();
    for (arguments, cause) in [
        (json!({ "text": "Title", "text_to_send": "abc 你好", "replace": true }), "termux-api"),
        (json!({ "text_to_send": "a" }), "No field has the focus"),
        (json!({ "ref": "submit", "text_to_send": "a" }), "No field"),
        (json!({ "text": "Title", "text_to_send": "a\u{0}" }), "control character"),
        (json!({ "text": "Title", "text_to_send": "" }), "is empty"),
        (json!({ "text": "Title", "text_to_send": "a".repeat(20_001) }), "longer than"),
    ] {
        assert_has(&daemon.err("send_text", arguments), cause);
    }
    assert_eq!(inputs(&daemon), []);
}

#[test]
fn text_does_not_go_to_another_field_when_the_focus_stays_there() {
    let daemon = stock(Screen::Form);
    daemon.ok("tap_screen", json!({ "text": "Title" }));
    daemon.phone.answer("input tap", Answer::stdout(""));
    assert_has(&daemon.err("send_text", json!({ "text": "Body", "text_to_send": "a" })), "nothing was typed");
    assert_eq!(daemon.phone.state().ui.form.title, "");
}
