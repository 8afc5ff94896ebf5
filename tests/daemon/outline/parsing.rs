//! Dumps as phones really write them, damaged ones, and the XML that is handed back.

use android_mcpd::screen::{Attributes, MAX_BYTES, MAX_DEPTH, MAX_NODES, Options, Screen, Tree};
use fastrand::Rng;

use super::views::*;
use crate::support::{assert_has, assert_lacks};

fn refusal(dump: &str) -> String {
    Tree::parse(dump.as_bytes()).unwrap_err().to_string()
}

#[test]
fn noise_around_the_xml_changes_nothing() {
    let dump = app(&[button(strip(0), "OK")]);
    let noisy = [
        format!("UI hierchary dumped to: /dev/tty\r\n<?xml version='1.0' encoding='UTF-8' ?>{dump}"),
        format!("\u{feff}{dump}UI hierchary dumped to: /dev/tty\n"),
        format!("java.io.FileNotFoundException\n\tat java.io.File.<init>(File.java:1)\n{dump}\n\tat a.<init>"),
        dump.replace("><", ">\r\n  <"),
    ];
    for noisy in noisy {
        assert_eq!(screen(&noisy).render(&Options::default()), screen(&dump).render(&Options::default()));
    }
}

#[test]
fn odd_values_are_decoded_and_odd_bounds_survived() {
    let dump = app(&[
        text(strip(0), "&#128512; &amp;lt;"),
        text(strip(1), "&#55357;&#56832; R&D &lt;"),
        "<node text='No bounds' clickable='true'/>".into(),
        button([500, 900, 100, 800], "Inverted"),
        button([i32::MIN, i32::MIN, i32::MAX, 100], "Huge"),
    ]);
    assert_eq!(outline(&dump), "com.example 1080x2400\n\"😀 &lt;\"\n\"😀 R&D <\"\n\"No bounds\"\n@ \"Huge\"");
}

#[test]
fn several_roots_nested_windows_and_other_displays() {
    let bar = view("View", [0, 0, 1080, 80], "", &[text([0, 0, 90, 80], "9:41")]);
    let roots = format!("<hierarchy>{bar}{}</hierarchy>", view("View", FULL, "", &[button(strip(0), "OK")]));
    assert!(screen(&roots).shows("9:41") && screen(&roots).shows("OK"));

    let popup = window("APPLICATION", 1, [90, 90, 500, 300], "", &[button([90, 90, 500, 300], "Copy")]);
    let parent = window("APPLICATION", 0, FULL, "", &[button(strip(0), "OK")]).replacen('>', &format!(">{popup}"), 1);
    let cast = window("APPLICATION", 9, FULL, "", &[button(strip(0), "Elsewhere")]);
    let dump = format!("<displays><display id='0'>{parent}</display><display id='2'>{cast}</display></displays>");
    assert_eq!(outline(&dump), "com.example 1080x2400 dialog\n@ \"Copy\"\nwindow: com.example\n@ \"OK\"");
}

#[test]
fn a_failed_or_partial_dump_is_never_a_screen() {
    assert_has(&refusal("ERROR: could not get idle state."), "holds no tree");
    let dump = app(&[button(strip(0), "OK")]);
    for end in 0..dump.len() {
        assert!(Tree::parse(&dump.as_bytes()[..end]).is_err(), "{}", &dump[..end]);
    }
}

#[test]
fn each_limit_admits_its_last_and_refuses_the_next() {
    let node = "<node clickable='true' scrollable='true' text='a' bounds='[0,0][9,9]'";
    let deep = |n| format!("<hierarchy>{}{}</hierarchy>", format!("{node}>").repeat(n), "</node>".repeat(n));
    let wide = |n: usize| format!("<hierarchy>{node}>{}</node></hierarchy>", format!("{node}/>").repeat(n - 1));
    for (dump, count) in [(deep(MAX_DEPTH), MAX_DEPTH), (wide(MAX_NODES), MAX_NODES)] {
        let screen = screen(&dump);
        let refs: std::collections::HashSet<_> = screen.controls().map(|control| control.reference).collect();
        assert_eq!(refs.len(), count);
        assert_eq!(screen.xml(&Attributes::parse(["text"]).unwrap()).matches("<node").count(), count);
    }
    assert_has(&refusal(&deep(MAX_DEPTH + 1)), "500 levels");
    assert_has(&refusal(&wide(MAX_NODES + 1)), "50000 nodes");
    assert_has(&refusal(&" ".repeat(MAX_BYTES + 1)), "16 MiB");
}

#[test]
fn a_password_shows_nowhere() {
    let echo = [text(strip(0), "hunter2")];
    let dump = app(&[view("EditText", strip(0), "password text='hunter2' content-desc='Password, hunter2'", &echo)]);
    let screen = screen(&dump);
    assert_lacks(&screen.render(&Options { full_text: true, ..Options::default() }), "hunter2");
    assert_lacks(&screen.xml(&Attributes::parse(["text,content-desc,hint"]).unwrap()), "hunter2");
    assert!(!screen.shows("hunter"));
    assert_lacks(&refusal(&dump.replace("'hunter2'", "hunter2")), "hunter2");
}

#[test]
fn the_xml_keeps_only_what_was_asked_for() {
    let xml = screen(&app(&[button(strip(0), "OK")])).xml(&Attributes::parse(["Text, long_clickable"]).unwrap());
    let expected = [
        "<hierarchy rotation=\"0\">",
        "<node text=\"\" long-clickable=\"false\">",
        "<node text=\"OK\" long-clickable=\"false\"/></node>",
        "</hierarchy>",
    ];
    assert_eq!(xml, expected.join("\n"));
    assert_has(&Attributes::parse(["bound"]).err().unwrap().to_string(), "Did you mean bounds?");
}

/// Appends each text that it writes to `texts`, in document order.
fn random_view(random: &mut Rng, depth: u32, texts: &mut Vec<String>) -> String {
    const CHARACTERS: [char; 14] = ['a', '1', ' ', '"', '\'', '<', '>', '&', '\n', '\t', 'ש', '中', '😀', '\u{e000}'];
    const CLASSES: [&str; 8] = ["View", "Button", "EditText", "ListView", "ScrollView", "SeekBar", "Switch", "Image"];
    let words: String = (0..random.usize(..6)).map(|_| random.choice(CHARACTERS).unwrap()).collect();
    let written: String = words
        .chars()
        .map(|c| if "'<&\n\t".contains(c) || random.bool() { format!("&#{};", u32::from(c)) } else { c.into() })
        .collect();
    texts.push(words);
    let flags =
        ["clickable", "scrollable", "checkable", "selected"].map(|flag| if random.u8(..4) == 0 { flag } else { "" });
    let mut edge = |from| if random.u8(..30) == 0 { random.i32(..) } else { from + random.i32(-100..700) };
    let bounds = [edge(0), edge(0), edge(400), edge(400)];
    let children: Vec<String> = (0..random.u32(..=depth)).map(|_| random_view(random, depth - 1, texts)).collect();
    view(random.choice(CLASSES).unwrap(), bounds, &format!("{} text='{written}'", flags.join(" ")), &children)
}

#[test]
fn any_text_survives_parsing_and_writing() {
    for seed in 0..200 {
        let mut texts = Vec::new();
        let dump = format!("<hierarchy>{}</hierarchy>", random_view(&mut Rng::with_seed(seed), 4, &mut texts));
        let first = screen(&dump);
        let second = screen(&first.xml(&Attributes::parse(["text"]).unwrap()));
        for screen in [first, second] {
            assert!(screen.tree().nodes().iter().map(|node| &node.text).eq(&texts), "seed {seed}");
        }
    }
}

#[test]
fn no_damage_causes_a_panic_or_an_aim_outside_the_target() {
    let mut aimed = 0;
    for seed in 0..1000 {
        let mut random = Rng::with_seed(seed);
        let mut dump = format!("<hierarchy>{}</hierarchy>", random_view(&mut random, 4, &mut Vec::new())).into_bytes();
        for _ in 0..random.usize(..3) {
            let at = random.usize(..dump.len());
            dump[at] = random.choice(*b"<>/'&#;[]-9\0\xff").unwrap();
        }
        let Ok(tree) = Tree::parse(&dump) else { continue };
        let screen = Screen::new(tree, None);
        screen.render(&Options::default());
        for control in screen.controls() {
            for point in [screen.aim(control), screen.aim_along(control, 40.0)].into_iter().flatten() {
                assert!(control.bounds.contains(point), "seed {seed}");
                aimed += 1;
            }
        }
    }
    assert!(aimed > 500, "{aimed}");
}
