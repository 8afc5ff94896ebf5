//! The JUnit XML that CI systems read: one test case for each flow.

use std::fmt::Write;
use std::time::Duration;

pub struct Case {
    pub name: String,
    pub file: String,
    pub time: Duration,
    pub verdict: Verdict,
    /// The steps, as they were shown.
    pub output: String,
}

pub enum Verdict {
    Passed,
    /// A step failed.
    Failed(String),
    /// It could not be run to its end, for a reason that is not the app's.
    Error(String),
    Skipped(String),
}

pub fn report(cases: &[Case]) -> String {
    let count = |is: fn(&Verdict) -> bool| cases.iter().filter(|case| is(&case.verdict)).count();
    let totals = format!(
        r#"name="android-mcpd" tests="{}" failures="{}" errors="{}" time="{:.3}""#,
        cases.len(),
        count(|verdict| matches!(verdict, Verdict::Failed(_))),
        count(|verdict| matches!(verdict, Verdict::Error(_))),
        cases.iter().map(|case| case.time).sum::<Duration>().as_secs_f64(),
    );
    let skipped = count(|verdict| matches!(verdict, Verdict::Skipped(_)));
    let mut xml = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n  <testsuite {totals} skipped=\"{skipped}\">\n"
    );
    for Case { name, file, time, verdict, output } in cases {
        let (name, file, time) = (escaped(name), escaped(file), time.as_secs_f64());
        let _ = writeln!(xml, r#"    <testcase name="{name}" classname="{file}" file="{file}" time="{time:.3}">"#);
        let fault = match verdict {
            Verdict::Passed => None,
            Verdict::Failed(text) => Some(("failure", text)),
            Verdict::Error(text) => Some(("error", text)),
            Verdict::Skipped(text) => Some(("skipped", text)),
        };
        if let Some((tag, text)) = fault {
            let message = escaped(text.lines().next().unwrap_or_default());
            let _ = writeln!(xml, r#"      <{tag} message="{message}">{}</{tag}>"#, escaped(text));
        }
        let _ = writeln!(xml, "      <system-out>{}</system-out>\n    </testcase>", escaped(output));
    }
    xml + "  </testsuite>\n</testsuites>\n"
}

/// Safe in XML and in HTML. XML has no way to write most control characters.
pub(super) fn escaped(text: &str) -> String {
    let is_illegal = |letter: char| {
        (letter.is_control() && !matches!(letter, '\n' | '\t')) || matches!(letter, '\u{fffe}' | '\u{ffff}')
    };
    quick_xml::escape::escape(text.replace(is_illegal, "\u{fffd}")).into_owned()
}
