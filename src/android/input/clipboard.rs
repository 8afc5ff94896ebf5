//! What the shell user can learn before a paste.

use std::time::Duration;

use jiff::SignedDuration;

use crate::error::Result;
use crate::exec::{Command, Exec, android_user};

/// How long ago Android last let Termux:API write the clipboard. It is the only receipt there is for an app in the
/// background, which may not read back what it wrote.
pub async fn last_write(exec: &Exec) -> Result<Option<Duration>> {
    let command = Command::system("cmd").args(["appops", "get", "--user"]).arg(android_user());
    Ok(age_of_write(&exec.run(command.args(["com.termux.api", "WRITE_CLIPBOARD"])).await?.text()))
}

pub fn age_of_write(operations: &str) -> Option<Duration> {
    let line = operations.lines().find(|line| line.trim_start().starts_with("WRITE_CLIPBOARD:"))?;
    match line.split_once("; time=")?.1.split_once(" ago")?.0 {
        "0" => Some(Duration::ZERO),
        age => age.parse::<SignedDuration>().ok()?.try_into().ok(),
    }
}

/// Whether the keyboard was told that it types a password. It knows even where the app shows no tree.
pub async fn keyboard_is_on_password(exec: &Exec) -> Result<bool> {
    Ok(is_on_password(&exec.run(Command::system("dumpsys").arg("input_method")).await?.text()))
}

pub fn is_on_password(dump: &str) -> bool {
    const CLASS_AND_VARIATION: u32 = 0xfff;
    /// `InputType`'s text, visible, web and number passwords.
    const PASSWORDS: [u32; 4] = [0x81, 0x91, 0xe1, 0x12];
    let kind = || {
        let editor = dump.split_once("mInputEditorInfo:")?.1.trim_start().strip_prefix("inputType=0x")?;
        u32::from_str_radix(editor.split_whitespace().next()?, 16).ok()
    };
    kind().is_some_and(|kind| PASSWORDS.contains(&(kind & CLASS_AND_VARIATION)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_write_that_was_allowed_has_an_age() {
        let age = |line: &str| age_of_write(line).map(|age| age.as_millis());
        assert_eq!(age("Uid mode: WRITE_CLIPBOARD: allow\nWRITE_CLIPBOARD: allow; time=+1m3s512ms ago"), Some(63_512));
        assert_eq!(age("WRITE_CLIPBOARD: allow; time=0 ago"), Some(0));
        assert_eq!(age("WRITE_CLIPBOARD: ignore; rejectTime=+5ms ago"), None);
        assert_eq!(age("No operations."), None);
    }

    #[test]
    fn only_the_present_editor_counts_as_a_password() {
        let dump = |past, present| {
            format!("inputType=0x{past}\n  mInputEditorInfo:\n    inputType=0x{present} imeOptions=0x0")
        };
        assert!(is_on_password(&dump("1", "80081")) && is_on_password(&dump("1", "12")));
        assert!(!is_on_password(&dump("81", "20001")) && !is_on_password(&dump("81", "11")));
    }
}
