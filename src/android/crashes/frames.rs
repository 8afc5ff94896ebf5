//! Stack frames: their short form, and which are the app's own.
//!
//! A report does not escape an exception's message, so a message can hold lines that look like frames.

use std::sync::LazyLock;

use regex::Regex;

/// Packages that come with Android, with nearly every app, or with a runtime that the app's code runs in.
const PLATFORM: &[&str] = &[
    "com.facebook.jni.",
    "com.facebook.react.",
    "com.tns.",
    "com.unity3d.player.",
    "io.flutter.",
    "mono.",
    "android.",
    "androidx.",
    "com.android.",
    "com.google.android.material.",
    "dalvik.",
    "java.",
    "javax.",
    "jdk.",
    "kotlin.",
    "kotlinx.",
    "libcore.",
    "sun.",
];

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// Whether what follows `at ` has the form `class.method(place)`.
pub fn is_java_frame(text: &str) -> bool {
    text.ends_with(')') && text.split_once('(').is_some_and(|(method, _)| !method.contains(' '))
}

/// A line of the stack that React Native puts in its exception's message: `checkOut@1:48211`.
pub fn is_script_frame(text: &str) -> bool {
    static FRAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u)^[\w$.<>]*@(?:[\w./-]+:)?\d+:\d+$"));
    FRAME.is_match(text)
}

/// Whether a name or a frame in its short form has no room for a sentence, so that it may stand without quotes.
pub fn is_plain(text: &str) -> bool {
    static PLAIN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?-u)^(?:[\w$.<>@:/-]+(?:\((?:[\w$.@:-]*|Native [Mm]ethod|Unknown Source(?::\d+)?)\))?",
            r"|#\d+ pc [0-9a-f]+ [\w.!@+<>:\[\]-]+(?: \(offset 0x[0-9a-f]+\))?(?: \([\w$.:~+<>()*&]+\))?)$"
        ))
    });
    PLAIN.is_match(text)
}

/// Drops a native frame's build id and folders: `#02 pc 000387f0 libx.so (draw+848)`.
pub fn short(frame: &str) -> String {
    let frame = frame.split(" (BuildId: ").next().unwrap_or(frame);
    let words = frame.split_whitespace().enumerate().map(|(index, word)| match word {
        _ if !frame.starts_with('#') => word,
        _ if index == 2 && word.len() == 16 => word.strip_prefix("00000000").unwrap_or(word),
        _ if word.starts_with('/') => word.rsplit('/').next().unwrap_or(word),
        _ => word,
    });
    words.collect::<Vec<_>>().join(" ")
}

/// The frames that bear the app's name. An app's code may be named otherwise, or obfuscated: then all but the platform's.
pub fn own<'a>(frames: &[&'a str], package: &str) -> Vec<&'a str> {
    let is_within = |frame: &str, name: &str| frame.strip_prefix(name).is_some_and(|rest| rest.starts_with('.'));
    let is_java = |frame: &str| !frame.starts_with(['#', '-']);
    let is_platform = |frame: &str| PLATFORM.iter().any(|prefix| frame.starts_with(prefix));
    let is_own_library = |frame: &str| {
        let path = frame.split_whitespace().nth(3).filter(|_| frame.starts_with('#')).unwrap_or_default();
        !package.is_empty() && path.contains(package)
    };
    // A build's flavour adds a part to the package's name that its classes lack.
    let parent = package.rsplit_once('.').map(|(parent, _)| parent).filter(|parent| parent.contains('.'));
    let tests: [&dyn Fn(&str) -> bool; 3] = [
        &|frame| is_within(frame, package) || is_own_library(frame),
        &|frame| parent.is_some_and(|parent| is_within(frame, parent)) && !is_platform(frame),
        &|frame| is_java(frame) && !is_platform(frame),
    ];
    let passing = |test: &dyn Fn(&str) -> bool| frames.iter().copied().filter(|frame| test(frame)).collect::<Vec<_>>();
    tests.into_iter().map(passing).find(|own| !own.is_empty()).unwrap_or_default()
}
