//! Writes dumps for the tests.

use android_mcpd::screen::{Element, Found, Options, Query, Screen, Tree, Want};

pub const FULL: [i32; 4] = [0, 0, 1080, 2400];

/// `attributes` is XML, but for a bare word, which stands for `word="true"`. Words come before the first `=`.
pub fn view(class: &str, [left, top, right, bottom]: [i32; 4], attributes: &str, children: &[String]) -> String {
    let before_values = attributes.find('=').map_or(attributes.len(), |at| attributes[..at].rfind(' ').unwrap_or(0));
    let (words, values) = attributes.split_at(before_values);
    let flags: String = words.split_whitespace().map(|word| format!(" {word}=\"true\"")).collect();
    let bounds = format!("[{left},{top}][{right},{bottom}]");
    let children = children.concat();
    format!(
        "<node class='android.widget.{class}' package='com.example' bounds='{bounds}'{flags} {values}>{children}</node>"
    )
}

pub fn text(bounds: [i32; 4], words: &str) -> String {
    view("TextView", bounds, &format!("text='{words}'"), &[])
}

pub fn button(bounds: [i32; 4], words: &str) -> String {
    view("Button", bounds, &format!("clickable text='{words}'"), &[])
}

/// The `n`th strip of the screen below its title bar.
pub fn strip(n: i32) -> [i32; 4] {
    [0, 400 + n * 150, 1080, 550 + n * 150]
}

pub fn app(children: &[String]) -> String {
    format!("<hierarchy rotation='0'>{}</hierarchy>", view("FrameLayout", FULL, "", children))
}

pub fn window(kind: &str, layer: i32, bounds: [i32; 4], attributes: &str, children: &[String]) -> String {
    let [left, top, right, bottom] = bounds;
    let root = view("FrameLayout", bounds, "", children);
    format!(
        "<window id='{layer}' layer='{layer}' type='TYPE_{kind}' bounds='[{left},{top}][{right},{bottom}]' {attributes}>\
         <hierarchy rotation='0'>{root}</hierarchy></window>"
    )
}

pub fn display(windows: &[String]) -> String {
    format!("<displays><display id='0'>{}</display></displays>", windows.concat())
}

pub fn screen(dump: &str) -> Screen {
    Screen::new(Tree::parse(dump.as_bytes()).unwrap(), None)
}

/// The outline with each ref cut down to its `@`.
pub fn outline(dump: &str) -> String {
    without_refs(&screen(dump).render(&Options::default()))
}

pub fn without_refs(outline: &str) -> String {
    regex::Regex::new(r"@\d{9}").unwrap().replace_all(outline, "@").into_owned()
}

#[track_caller]
pub fn one<'a>(screen: &'a Screen, words: &str) -> &'a Element {
    match screen.find(Query::Text(words), Want::Any) {
        Found::One(element) => element,
        other => panic!("{words}: {other:?}"),
    }
}
