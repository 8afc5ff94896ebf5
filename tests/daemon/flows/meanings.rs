//! Selectors, variables and blocks mean what they do in Maestro.

use serde_json::json;
use simulated_phone::Screen;

use super::{NOTES, failure, results, run, write};
use crate::input::inputs;
use crate::screen::showing;
use crate::support::assert_has;

#[test]
fn selectors_find_what_maestros_filters_find() {
    let daemon = showing(Screen::Settings, &[]);
    for (selector, found) in [
        ("bluetooth", "Bluetooth"),
        ("'(?!Wi).*mode'", "Airplane mode"),
        ("'\\QWi-Fi\\E'", "Wi-Fi"),
        ("{id: 'android:id/title', index: 1}", "Bluetooth"),
        ("{id: title, index: -1}", "System update"),
        ("{id: title, below: Bluetooth}", "Airplane mode"),
        ("{id: title, above: Bluetooth}", "Wi-Fi"),
        ("{id: summary, childOf: {containsChild: System update}}", "Managed by your organisation"),
        ("{id: title, childOf: {containsDescendants: [{id: airplane_switch}], index: -1}}", "Airplane mode"),
        ("{text: Bright.*, leftOf: {id: brightness}}", "Brightness 40%"),
    ] {
        let steps = format!("- copyTextFrom: {selector}\n- assertTrue: ${{maestro.copiedText == '{found}'}}");
        run(&daemon, &format!("{NOTES}{steps}"), &[]).ok();
    }
    let absent = [
        "Blue",
        "{id: switch}",
        "{id: wifi_switch, checked: false}",
        "{text: Bluetooth, below: All items}",
        "'(('",
        "Home",
        "{id: title, index: 40}",
    ];
    run(
        &daemon,
        &absent.iter().fold(NOTES.to_owned(), |source, selector| format!("{source}- assertNotVisible: {selector}\n")),
        &[],
    )
    .ok();
}

#[test]
fn variables_are_scoped_and_a_files_own_values_win() {
    let daemon = showing(Screen::Form, &[]);
    write(&daemon.rig, "part.yaml", "appId: a.b\nenv: {B: inner, C: \"${C || 'c'}\"}\n---\n- inputText: ${A}${B}${C},");
    let steps = "- tapOn: Body\n- runFlow: {file: part.yaml, env: {A: '<${A}>', B: passed}}\n\
                 - inputText: ${A}${B || 'none'} \\${A} ${MAESTRO_FILENAME}\n- runFlow: {when: {true: '${UNSET}'}, commands: [inputText: '${UNSET}']}";
    assert_has(&run(&daemon, &format!("{NOTES}{steps}"), &["-e", "A=a=1"]).ok(), "skipped runFlow");
    assert_eq!(daemon.phone.state().ui.form.body, "<a=1>innerc,a=1none ${A} main");
}

#[test]
fn repeat_retry_optional_and_hooks() {
    let daemon = showing(Screen::Form, &[]);
    let source = "appId: com.example.notes\nonFlowStart: [tapOn: Body, inputText: S]\nonFlowComplete: [inputText: C]\n---\n\
                  - repeat: {times: '${N || 3}', commands: [inputText: r]}\n\
                  - repeat: {times: 9, while: {true: '${maestro.copiedText != \"Srrrww\"}'}, commands: [inputText: w, copyTextFrom: {id: body}]}\n\
                  - assertTrue: {condition: false, optional: true}\n\
                  - retry: {maxRetries: 9, commands: [inputText: t, assertTrue: false]}\n\
                  - inputText: never";
    let printed = failure(run(&daemon, source, &[]));
    assert_has(&printed, "warned  assertTrue");
    assert_has(&printed, "main.yaml:8: assertTrue");
    assert_eq!(daemon.phone.state().ui.form.body, "SrrrwwttttC");
}

#[test]
fn scrolling_swiping_and_points() {
    let daemon = showing(Screen::List, &[]);
    let steps = "- scrollUntilVisible: {element: Item 45, centerElement: true}\n- tapOn: Item 45\n- assertVisible: Details of Item 45\n\
                 - hideKeyboard\n- waitForAnimationToEnd\n- assertVisible: Details of Item 45\n- back\n\
                 - scrollUntilVisible: {element: Item 2, direction: up, speed: 90}\n- longPressOn: {point: '50%,50%'}";
    run(&daemon, &format!("{NOTES}{steps}"), &[]).ok();
    assert_eq!(inputs(&daemon).last().map(|input| format!("{input:?}").contains("540")), Some(true));
    daemon.phone.show(Screen::List);
    assert_has(
        &failure(run(&daemon, &format!("{NOTES}- scrollUntilVisible: {{element: Item 99, timeout: 1}}"), &[])),
        "No element matched after 1 swipes",
    );
}

#[test]
fn launching_grants_all_permissions_unless_told_otherwise() {
    let daemon = showing(Screen::Launcher, &["--enable", "manage"]);
    let granted = || daemon.ok("get_app_info", json!({ "app": "com.example.notes" }));
    run(&daemon, &format!("{NOTES}- launchApp: {{clearState: true}}"), &[]).ok();
    assert_has(&granted(), "granted (2): ACCESS_FINE_LOCATION CAMERA");
    run(
        &daemon,
        &format!("{NOTES}- setPermissions: {{permissions: {{location: allow, all: deny, sms: allow}}}}\n- stopApp"),
        &[],
    )
    .ok();
    assert_has(&granted(), "granted (1): ACCESS_FINE_LOCATION");
    assert!(!daemon.phone.state().processes.contains_key("com.example.notes"));
}

#[test]
fn optional_in_the_selector_of_a_step_makes_the_step_optional() {
    let daemon = showing(Screen::Form, &[]);
    let steps = "- extendedWaitUntil: {visible: {text: Nothing, optional: true}, timeout: 1}\n\
                 - scrollUntilVisible: {element: {text: Nothing, optional: true}, timeout: 1}\n\
                 - extendedWaitUntil: {visible: {below: {text: Nothing, optional: true}}, timeout: 1}";
    let printed = failure(run(&daemon, &format!("{NOTES}{steps}"), &[]));
    assert_eq!(printed.matches("warned").count(), 2, "{printed}");
    assert_has(&printed, "FAILED at");
    assert_has(&printed, "main.yaml:5");
}

#[test]
fn a_condition_on_a_screen_that_cannot_be_read_is_not_false() {
    let daemon = showing(Screen::Form, &[]);
    let source = format!("{NOTES}- runFlow: {{when: {{visible: Submit}}, commands: [back]}}");
    assert_has(&failure(run(&daemon, &source, &["--deny-apps", "Notes"])), "closed to this agent");
}

#[test]
fn a_crash_fails_the_flow_however_the_app_came_to_the_front() {
    let crash = "- tapOn: {text: Crash, optional: true}";
    for (screen, source) in [
        (Screen::Launcher, format!("appId: Crashy\n---\n- launchApp\n{crash}")),
        (Screen::Crashy, format!("{NOTES}{crash}")),
    ] {
        let daemon = showing(screen, &[]);
        assert_has(&failure(run(&daemon, &source, &[])), "FAILED  tapOn");
        let page = std::fs::read_to_string(results(&daemon).join("1-main/index.html")).unwrap();
        assert_has(page.split("<h2>Crash</h2>").nth(1).unwrap(), "Cart.kt");
    }
}

#[test]
fn screenshots_with_like_names_are_all_kept() {
    let daemon = showing(Screen::Form, &[]);
    let steps =
        ["a/b", "a-b", "screenshot"].map(|name| format!("- takeScreenshot: {{path: {name}, cropOn: Submit}}\n"));
    run(&daemon, &format!("{NOTES}{}", steps.concat()), &[]).ok();
    for file in ["a-b.png", "a-b-2.png", "screenshot-2.png"] {
        assert!(results(&daemon).join("1-main").join(file).exists(), "{file}");
    }
}

#[test]
fn random_input_orientation_and_dark_mode() {
    let daemon = showing(Screen::Form, &["--enable", "manage"]);
    let steps = "- tapOn: Title\n- inputRandomText\n- inputRandomNumber: {length: 5}\n- inputRandomEmail\n\
                 - assertVisible: '[a-z]{8}[1-9]\\d{4}[a-z]+@example\\.com'\n\
                 - setDarkMode: enabled\n- setOrientation: ${SIDE}";
    run(&daemon, &format!("{NOTES}{steps}"), &["-e", "SIDE=LANDSCAPE_RIGHT"]).ok();
    assert_eq!(daemon.phone.state().display.rotation, 3);
    assert_has(&daemon.ok("set_setting", json!({ "name": "dark_mode", "value": "off" })), "It was on.");
    assert_has(&failure(run(&daemon, &format!("{NOTES}- setOrientation: sideways"), &[])), "is not PORTRAIT");
}
