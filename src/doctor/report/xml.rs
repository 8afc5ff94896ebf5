//! A UI dump with its structure and none of its text. It is not parsed, since a damaged dump is worth reporting as it is.

use std::sync::LazyLock;

use regex::Regex;

use super::pseudonyms::Pseudonyms;

/// Attributes that hold a flag, a number or bounds. A slider's value is not among them: it can be an amount of money.
const STRUCTURAL: &str = "index bounds rotation id layer drawing-order NAF checkable checked clickable long-clickable enabled \
    focusable focused accessibility-focused active scrollable sideways password selected editable settable showing-hint \
    multi-line styled unresponsive visible-to-user version encoding standalone type";
const TEXTS: [&str; 4] = ["text", "content-desc", "hint", "title"];
/// Ids of these packages are compiled into the system. An app can make its own from its data.
const SYSTEM_IDS: &str =
    r"^(android|com\.android\.(settings|systemui)|com\.(google\.)?android\.settings\.intelligence):id/[a-z_0-9]+$";

pub fn anonymous(dump: &str, names: &mut Pseudonyms) -> String {
    static PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [
            r#"<\?xml|</?(?:hierarchy|displays|display|window|node)\b|[/?]?>|\s+([\w-]+)=(?:"([^"]*)"?|'([^']*)'?)"#,
            r"^(true|false|yes|1\.0|UTF-8|TYPE_[A-Z_]+|-?[0-9]{1,10}|(\[-?[0-9]+,-?[0-9]+\]){2})$",
            r"^(android\.(widget|view|webkit|app)|androidx(\.[a-z0-9]+)+)\.[A-Za-z0-9$]+$",
            SYSTEM_IDS,
        ]
        .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
    });
    let [pieces, structure, platform_class, system_id] = &*PATTERNS;
    let (mut anonymous, mut end) = (String::with_capacity(dump.len()), 0);
    for piece in pieces.captures_iter(dump) {
        let whole = piece.get_match();
        anonymous += &stray(&dump[end..whole.start()], names);
        end = whole.end();
        let (Some(name), Some(value)) = (piece.get(1), piece.get(2).or(piece.get(3))) else {
            anonymous += whole.as_str();
            continue;
        };
        let (name, value) = (name.as_str(), value.as_str());
        let is_structural = STRUCTURAL.split(' ').any(|known| known == name);
        let (name, value) = match name {
            _ if is_structural && structure.is_match(value) => (name.into(), value.into()),
            "class" if platform_class.is_match(value) => (name.into(), value.into()),
            "resource-id" if system_id.is_match(value) => (name.into(), value.into()),
            "class" | "resource-id" | "package" => (name.into(), names.dump(&value.replace(['"', '&', '<'], "_"), &[])),
            _ if is_structural || TEXTS.contains(&name) => (name.into(), names.text(value)),
            _ => (names.dump(name, &[]), names.text(value)),
        };
        anonymous += &format!(" {name}=\"{value}\"");
    }
    anonymous + &stray(&dump[end..], names)
}

/// What is no markup, such as a status line.
fn stray(text: &str, names: &mut Pseudonyms) -> String {
    if text.trim().is_empty() { text.into() } else { names.text(text) }
}
