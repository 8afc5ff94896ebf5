//! `flow check`, on a machine that is no phone.

use super::{NOTES, write};
use crate::support::{Finished, Rig, assert_has};

fn check(rig: &Rig, source: &str) -> Finished {
    rig.run(&["flow", "check", &write(rig, "main.yaml", source)])
}

#[test]
fn it_needs_no_values_and_takes_files_as_editors_save_them() {
    let rig = Rig::laptop();
    write(&rig, "parts/login.yaml", "appId: ${APP}\n---\n- inputText: ${PASSWORD}");
    let source = "\u{feff}---\nappId: ${APP || 'a.b'}\n---\n- RunFlow: parts\\login.yaml\n- tapOn: &ok {Text: 确定, index: '1'}\n\
                  - tapOn: *ok\n- runFlow: {when: {platform: iOS}, commands: [killApp]}\n- scroll:\n";
    assert_eq!(check(&rig, &source.replace('\n', "\r\n")).ok(), "1 flow can be run.");
}

#[test]
fn whatever_cannot_be_run_is_named_with_its_file_and_line() {
    let rig = Rig::laptop();
    write(&rig, "loop.yaml", &format!("{NOTES}- back\n- runFlow: ./main.yaml"));
    let refusals = [
        ("evalScript: ${a = 1}", "main.yaml:3: evalScript needs JavaScript"),
        ("tapOn: ${output.name}", "main.yaml:4: \"${output.name}\" needs JavaScript"),
        ("setLocation: {latitude: 1}", "main.yaml:5: Maestro's setLocation cannot be run here"),
        ("tapOnn: a", "main.yaml:6: Unknown command \"tapOnn\". Did you mean tapOn?"),
        ("tapOn: {text: a, indx: 1}", "main.yaml:7: Unknown option \"indx\". Did you mean index?"),
        ("tapOn: {text: a, text: b}", "main.yaml:8: text is given twice"),
        ("tapOn: {point: '150%,5%'}", "main.yaml:9: \"150%,5%\" is not a point"),
        ("extendedWaitUntil: {visible: a, timeout: 5s}", "main.yaml:10: \"5s\" is not a number of milliseconds"),
        ("assertVisible: {optional: true}", "main.yaml:11: Say which element"),
        ("runFlow: gone.yaml", "main.yaml:12: Cannot read"),
        ("runFlow: loop.yaml", "loop.yaml:4: "),
    ];
    let printed =
        check(&rig, &refusals.iter().fold(NOTES.to_owned(), |source, (step, _)| format!("{source}- {step}\n"))).err();
    for (_, refusal) in refusals {
        assert_has(&printed, refusal);
    }
}

#[test]
fn size_nesting_and_aliases_are_bounded() {
    let rig = Rig::laptop();
    let laughs: String =
        (1..30).map(|level| format!("k{level}: &a{level} [{}]\n", format!("*a{},", level - 1).repeat(9))).collect();
    for (source, cause) in [
        (format!("k0: &a0 ha\n{laughs}{NOTES}- back"), "With its aliases expanded"),
        (format!("{NOTES}{}back", "- ".repeat(100_000)), "nested more than 64"),
        (format!("{NOTES}{}", "- back\n".repeat(200_000)), "larger than 1.0 MiB"),
        (format!("{NOTES}- tapOn: \"a"), "This is not YAML"),
        ("- back".into(), "A flow is `appId: PACKAGE`"),
    ] {
        assert_has(&check(&rig, &source).err(), cause);
    }
    // Each file is read once, though the last would be included 9^19 times.
    for level in 0..19 {
        write(
            &rig,
            &format!("{level}.yaml"),
            &format!("{NOTES}{}", format!("- runFlow: {}.yaml\n", level + 1).repeat(9)),
        );
    }
    write(&rig, "19.yaml", &format!("{NOTES}- back"));
    check(&rig, &format!("{NOTES}- runFlow: 0.yaml")).ok();
    assert_has(
        &check(&rig, &format!("{NOTES}- runFlow: 0.yaml\n- retry: {{commands: [runFlow: 0.yaml]}}")).err(),
        "more than 20 deep",
    );
}
