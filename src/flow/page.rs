//! The one page to look at after a failure. It has no script, and loads only the screenshot beside it.

use std::fmt::Write;

use super::Failure;
use super::junit::escaped;

pub const SCREENSHOT: &str = "screenshot.png";
const LINES_AROUND: usize = 4;
const HEAD: &str = r#"<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="script-src 'none'">
<style>
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { max-width: 75rem; margin: 0 auto; padding: 1rem; display: flex; flex-wrap: wrap; gap: 2rem; align-items: start }
main { flex: 1 1 30rem; min-width: 0 }
h1 { font-size: 1.4rem; margin: 0 } h2 { font-size: 1rem; margin: 1.2rem 0 .3rem }
pre { margin: 0; padding: .6rem; border-radius: 6px; background: #8882; white-space: pre-wrap; overflow-wrap: anywhere }
mark { background: #f445; color: inherit }
img { width: 20rem; max-width: 100%; max-height: 95vh; object-fit: contain; position: sticky; top: 1rem }
</style>
"#;

/// `source` is the text of the file that the step is in, and `steps` what was shown during the run.
pub fn page(flow: &str, failure: &Failure, source: &str, steps: &str) -> String {
    let Failure { at, title, reason, evidence } = failure;
    let [flow, place, title, reason] = [flow, &at.to_string(), title, reason].map(escaped);
    let mut html = format!(
        "{HEAD}<title>{flow} failed</title>\n<main>\n<h1>{flow} failed at {title}</h1>\n<p>{reason}</p>\n<h2>{place}</h2>\n<pre>"
    );
    for (number, line) in (1usize..).zip(source.lines()).filter(|(number, _)| number.abs_diff(at.line) <= LINES_AROUND)
    {
        let (open, close) = if number == at.line { ("<mark>", "</mark>") } else { ("", "") };
        let _ = writeln!(html, "{open}{number:>4}  {}{close}", escaped(line));
    }
    html += "</pre>\n";
    let sections = [
        ("Nearest matches", &*evidence.nearest.join("\n")),
        ("Crash", &evidence.crash),
        ("Outline", &evidence.outline),
        ("Steps", steps),
        ("The app's log", &evidence.log),
    ];
    for (heading, text) in sections.into_iter().filter(|(_, text)| !text.is_empty()) {
        let _ = writeln!(html, "<h2>{heading}</h2>\n<pre>{}</pre>", escaped(text));
    }
    html += "</main>\n";
    if evidence.screenshot.is_some() {
        let _ = writeln!(html, r#"<img src="{SCREENSHOT}" alt="The screen at the failure">"#);
    }
    html
}
