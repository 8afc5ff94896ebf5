//! What the outline says.

use android_mcpd::screen::{Attributes, Node, Options, Screen, Tree, Window, WindowKind};

use super::views::*;
use crate::support::{assert_has, assert_lacks, corpus};

/// The outline of one window with these views, without its first line.
fn body(children: &[String]) -> String {
    outline(&app(children)).split_once('\n').unwrap().1.to_owned()
}

#[test]
fn each_kind_and_state_has_its_word() {
    let cases = [
        ("Button", "clickable text='Save' enabled='false'", r#"@ "Save" disabled"#),
        ("TextView", "clickable selected text='Tab'", r#"@ "Tab" selected"#),
        ("Switch", "clickable checkable checked text='Wi-Fi'", r#"@ switch "Wi-Fi" on"#),
        ("View", "clickable checkable checked", "@ switch on at 540,475"),
        ("View", "clickable checkable text='Bold'", r#"@ checkbox "Bold" off"#),
        ("CheckBox", "clickable checkable text='Agree'", r#"@ checkbox "Agree" off"#),
        ("RadioButton", "checkable checked text='Small'", r#"@ radio "Small" on"#),
        ("Spinner", "clickable scrollable text='Newest'", r#"@ dropdown "Newest""#),
        ("SeekBar", "text='Volume' range-min='0.0' range-max='8.0' range-value='2.0'", r#"@ slider "Volume" ="25%""#),
        ("EditText", "focused text='Ann' hint='Name'", r#"@ field hint "Name" ="Ann" focused"#),
        ("EditText", "text='Name' hint='Name'", r#"@ field hint "Name""#),
        ("EditText", "showing-hint editable text='Name'", r#"@ field hint "Name""#),
        ("View", "editable text='Name' hint='Name'", r#"@ field hint "Name" ="Name""#),
        ("EditText", "password text='hunter2' hint='PIN'", r#"@ password field hint "PIN" (text hidden)"#),
        ("View", "clickable resource-id='com.example:id/add'", "@ #add"),
        ("View", "long-clickable", "@ at 540,475"),
        ("View", "clickable text='&#59000;'", "@ at 540,475"),
        ("View", "clickable content-desc='&#59000;, Home'", r#"@ "Home""#),
        ("View", "clickable text='5' content-desc='5 hearts left'", r#"@ "5 hearts left""#),
        ("View", "clickable text='5' content-desc='15 hearts'", r#"@ "5 | 15 hearts""#),
        ("ImageView", "content-desc='A cat'", r#"image "A cat""#),
        ("HorizontalScrollView", "scrollable", "@ sideways list"),
        ("ScrollView", "scrollable sideways", "@ sideways list"),
        ("ProgressBar", "", "progress"),
    ];
    for (class, attributes, line) in cases {
        let views = [view(class, strip(0), attributes, &[]), text(strip(5), "End")];
        assert_eq!(body(&views), format!("{line}\n\"End\""), "{class} {attributes}");
    }
}

#[test]
fn a_row_takes_in_its_texts_and_its_passive_switch() {
    let texts = [text([0, 400, 800, 470], "Wi-Fi"), text([0, 470, 800, 550], "Home")];
    let row = |switch: &str| {
        let switch = view("Switch", [900, 400, 1080, 550], switch, &[]);
        body(&[view("LinearLayout", strip(0), "clickable", &[texts.concat(), switch])])
    };
    assert_eq!(row("checkable checked"), r#"@ switch "Wi-Fi | Home" on"#);
    assert_eq!(row("clickable checkable"), "@ \"Wi-Fi | Home\"\n @ switch off");
}

#[test]
fn a_parent_and_child_that_say_the_same_say_it_once() {
    let pair = |parent: &str, child: String| body(&[view("View", strip(0), parent, &[child])]);
    assert_eq!(pair("content-desc='Play'", text(strip(0), "Play")), r#""Play""#);
    assert_eq!(pair("content-desc='Play'", button(strip(0), "Play")), r#"@ "Play""#);
    assert_eq!(pair("clickable content-desc='Play'", button(strip(0), "Play")), r#"@ "Play""#);
    assert_eq!(pair("clickable content-desc='Play'", view("View", strip(0), "clickable", &[])), r#"@ "Play""#);
    assert_eq!(pair("clickable content-desc='Play'", button([0, 400, 100, 500], "Play")), "@ \"Play\"\n @ at left");
}

#[test]
fn rows_of_a_list_view_have_refs_and_so_do_twins() {
    let rows = [text(strip(0), "Spam"), text(strip(1), "Ham"), text(strip(2), "Spam")];
    let expected = "@ list\n @ \"Spam\"\n @ \"Ham\"\n @ \"Spam\"";
    assert_eq!(body(&[view("ListView", FULL, "scrollable", &rows)]), expected);
}

#[test]
fn every_window_is_listed_and_what_it_hides_is_marked() {
    let dump = display(&[
        window("SYSTEM", 3, [0, 0, 1080, 80], "", &[text([0, 0, 90, 80], "9:41"), text([900, 0, 990, 80], "80%")]),
        window("INPUT_METHOD", 2, [0, 1600, 1080, 2400], "", &[button([0, 1600, 100, 1700], "q")]),
        window("APPLICATION", 1, [90, 500, 990, 900], "active='true'", &[button([90, 500, 990, 600], "OK")]),
        window("APPLICATION", 0, FULL, "title='Mail'", &[button(strip(0), "Open"), button(strip(9), "Send")]),
    ]);
    let expected = [
        "com.example 1080x2400 dialog",
        "@ \"OK\"",
        "window: com.example \"Mail\"",
        "@ \"Open\"",
        "@ \"Send\" covered",
        "keyboard: open",
    ];
    assert_eq!(outline(&dump), expected.join("\n"));
    let everything = without_refs(&screen(&dump).render(&Options { bounds: true, ..Options::default() }));
    for part in ["keyboard: [0,1600][1080,2400]\n@ \"q\"", "system: com.example [0,0][1080,80]\n\"9:41\""] {
        assert_has(&everything, part);
    }
    assert_eq!(screen(&dump).fingerprint(), screen(&dump.replace("9:41", "9:42")).fingerprint());
    assert_ne!(screen(&dump).fingerprint(), screen(&dump.replace("Open", "Close")).fingerprint());
}

#[test]
fn a_withheld_window_shows_nowhere_but_still_covers() {
    let dump = display(&[
        window("APPLICATION", 1, [0, 0, 1080, 1200], "title='secret'", &[button(strip(0), "secret")]),
        window("APPLICATION", 0, FULL, "", &[button(strip(0), "Under")]),
    ]);
    let mut tree = Tree::parse(dump.as_bytes()).unwrap();
    tree.withhold(|window| window.layer == 1);
    let screen = Screen::new(tree, None);
    assert_lacks(&screen.render(&Options::default()), "secret");
    assert_lacks(&screen.xml(&Attributes::parse(["text"]).unwrap()), "secret");
    assert!(!screen.shows("secret"));
    assert!(one(&screen, "Under").covered);
}

#[test]
fn screen_text_cannot_imitate_a_line() {
    let forged = "x&quot;&#10;@123456789 &quot;Pay";
    let views = [text(strip(0), forged), view("View", strip(1), &format!("clickable resource-id='{forged}'"), &[])];
    let outline = outline(&display(&[window("APPLICATION", 0, FULL, &format!("title='{forged}'"), &views)]));
    assert_eq!(outline.lines().count(), 3, "{outline}");
}

#[test]
fn long_text_is_cut_and_can_be_read_whole() {
    let long = "é".repeat(520);
    let screen = screen(&app(&[text(strip(0), &long)]));
    let cut = screen.render(&Options::default());
    assert_has(&cut, &format!("\"{}…\" (+20 characters)\nTexts are cut at 500 characters", "é".repeat(500)));
    assert!(screen.render(&Options { full_text: true, ..Options::default() }).ends_with(&format!("\"{long}\"")));
}

#[test]
fn options_add_bounds_a_note_and_a_filter() {
    let rows = [button(strip(0), "Wi-Fi"), button(strip(1), "Bluetooth")];
    let screen = screen(&app(&[view("ScrollView", FULL, "scrollable", &rows)]));
    let options = Options { bounds: true, filter: Some(" wi‑fi"), note: Some("locked"), ..Options::default() };
    let expected = "com.example 1080x2400 (locked)\n@ list [0,0][1080,2400]\n @ \"Wi-Fi\" [0,400][1080,550]";
    assert_eq!(without_refs(&screen.render(&options)), expected);
    assert_has(&screen.render(&Options { filter: Some("NFC"), ..options }), "Nothing on this screen matches \"NFC\"");
}

#[test]
fn a_screen_without_a_usable_tree_says_so() {
    let bar = window("SYSTEM", 1, [0, 0, 1080, 80], "", &[text([0, 0, 90, 80], "9:41")]);
    assert_has(&outline(&display(&[bar])), "only the system bars");
    assert_has(&outline(&display(&[])), "no window was reported");
    assert_has(&outline(&app(&[view("SurfaceView", FULL, "content-desc='Game view'", &[])])), "No usable tree");
    assert_lacks(&outline(&app(&[text(FULL, "A page of a book")])), "No usable tree");
}

#[test]
fn a_tree_built_in_code_needs_no_bounds() {
    let mut tree = Tree::default();
    tree.open_window(Window { kind: WindowKind::Page, package: "example.com".into(), ..Window::default() }).unwrap();
    tree.push(0, Node::default()).unwrap();
    for identity in [7, 8] {
        tree.push(1, Node { text: "More".into(), clickable: true, identity, ..Node::default() }).unwrap();
    }
    let outline = Screen::new(tree, None).render(&Options::default());
    assert_eq!(without_refs(&outline), "example.com\n@ \"More\"\n@ \"More\"");
}

#[test]
#[ignore = "needs the real captures"]
fn real_screens_read_as_they_look() {
    let folder = corpus("ui");
    let cases = [
        ("file-manager-tablet", "\n @ \"Alarms | 0 item"),
        ("file-manager-tablet", "@ sideways list\n @ \"Home\""),
        ("rn-dev-menu", "@ \"Reload\""),
        ("ebay-results-tablet", "@ dropdown \"Best match"),
        ("duolingo-home", "@ #oval covered at 423,1115"),
        ("duolingo-home", "@ \"Learn Tab\" marked"),
        ("negative-bounds-photo-editor", "image #effectsMainView"),
        ("negative-bounds-photo-editor", "@ \"Twilight\" marked"),
        ("dialog-maps-delete", "com.google.android.apps.maps dialog\n"),
        ("chrome-first-run", "\n \"Welcome to Chrome\"\n"),
        ("compose-result-emoji", "\"Cardio\" selected"),
        ("flutter-file-tree", "@ \"README.md\""),
        ("form-webdav-password", "@ password field hint \"Password\"\n"),
        ("game-portrait", "No usable tree"),
    ];
    for (name, part) in cases {
        assert_has(&outline(&std::fs::read_to_string(folder.join(format!("{name}.xml"))).unwrap()), part);
    }
}
