//! Selectors, variables and blocks mean what they do in Maestro.

use serde_json::json;
use simulated_phone::Screen;

use super::{NOTES, failure, run, write};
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
