//! `input`, and the other commands that act on the screen.

pub mod clipboard;
pub mod keys;

use std::time::Duration;

use super::bridge::{Gesture, MAIN_DISPLAY};
use crate::error::{Error, Result, bail};
use crate::exec::{Command, Exec};
use crate::text::{quoted, shorten};

/// Between the starts of a double tap's two processes, which take equally long to come up.
const BETWEEN_TAPS: Duration = Duration::from_millis(120);
/// How long the longest gesture lasts, and a slow VM's start.
const TIMEOUT: Duration = Duration::from_secs(20);

pub async fn touch(exec: &Exec, gesture: Gesture) -> Result<()> {
    let tap = |(x, y)| run(exec, input("tap").args([x, y]));
    let stroke =
        |name, (x1, y1), (x2, y2), time: Duration| run(exec, input(name).args([x1, y1, x2, y2]).arg(time.as_millis()));
    match gesture {
        Gesture::Tap(point) => tap(point).await,
        Gesture::DoubleTap(point) => {
            let second = async {
                tokio::time::sleep(BETWEEN_TAPS).await;
                tap(point).await
            };
            match tokio::join!(tap(point), second) {
                (Ok(()), Err(error)) | (Err(error), Ok(())) => {
                    Err(Error::outcome_unknown(format_args!("Only one of the two taps is known to have gone: {error}")))
                }
                (both, _) => both,
            }
        }
        Gesture::LongPress(point, time) => stroke("swipe", point, point, time).await,
        Gesture::Swipe { from, to, time, fling: true } => stroke("swipe", from, to, time).await,
        // `input` cannot rest before it lifts. At a pixel a millisecond, little speed is left for a fling.
        Gesture::Swipe { from, to, time, fling: false } => {
            let pixels = from.0.abs_diff(to.0).max(from.1.abs_diff(to.1));
            stroke("swipe", from, to, time.max(Duration::from_millis(pixels.into()))).await
        }
        Gesture::Drag { from, to, time } => stroke("draganddrop", from, to, time).await,
    }
}

pub async fn press(exec: &Exec, codes: impl IntoIterator<Item = u16>) -> Result<()> {
    run(exec, input("keyevent").args(codes)).await
}

/// Needs [`keys::CHORDS_FROM`].
pub async fn press_with_ctrl(exec: &Exec, code: u16) -> Result<()> {
    run(exec, input("keycombination").args([keys::CTRL_LEFT, code])).await
}

/// Whether keys can type it as it is. A newline would press Enter, and a tab would move the focus.
pub fn can_type(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
}

/// Splits a text that [`can_type`] into runs for [`type_run`]: short, and never holding `%s`, which types a space.
pub fn runs(mut text: &str) -> impl Iterator<Item = &str> {
    const LONGEST: usize = 250;
    std::iter::from_fn(move || {
        let longest = shorten(text, LONGEST);
        let (run, rest) = text.split_at(longest.find("%s").map_or(longest.len(), |at| at + 1));
        text = rest;
        (!run.is_empty()).then_some(run)
    })
}

pub async fn type_run(exec: &Exec, display: u32, text: &str) -> Result<()> {
    let command = match display {
        MAIN_DISPLAY => input("text"),
        _ => input("-d").arg(display).arg("text"),
    };
    run(exec, command.arg(text)).await
}

/// Takes away a lock screen that has no PIN. One that has shows its keypad.
pub async fn dismiss_lock(exec: &Exec) -> Result<()> {
    run(exec, Command::system("wm").arg("dismiss-keyguard")).await
}

pub async fn open_shade(exec: &Exec, to_settings: bool) -> Result<()> {
    let part = if to_settings { "expand-settings" } else { "expand-notifications" };
    run(exec, Command::system("cmd").args(["statusbar", part])).await
}

fn input(name: &str) -> Command {
    Command::system("input").arg(name).timeout(TIMEOUT)
}

async fn run(exec: &Exec, command: Command) -> Result<()> {
    let name = command.name().to_owned();
    let output = exec.run(command).await?;
    let said = format!("{}\n{}", output.text(), output.stderr);
    if said.contains("INJECT_EVENTS") {
        bail!(
            "Android refused the input, so nothing was done. In Developer options, switch on \"USB debugging \
             (Security Settings)\" and reboot (Xiaomi), or \"Disable permission monitoring\" (Oppo, OnePlus, Realme)."
        );
    }
    let complaint = |starts: &[&str]| said.lines().find(|line| starts.iter().any(|start| line.starts_with(start)));
    if let Some(line) = complaint(&["Unknown command", "Error:", "cmd:", "Usage:", "Security exception"]) {
        bail!("{name} did nothing: {}. Run `android-mcpd doctor`.", quoted(shorten(line, 200)));
    }
    match (output.code, complaint(&["java.lang."])) {
        (Some(0), None) => Ok(()),
        (_, Some(line)) => Err(Error::outcome_unknown(format_args!("{name} failed: {}", quoted(shorten(line, 200))))),
        (_, None) => Err(Error::outcome_unknown(format_args!("{name} died without saying why"))),
    }
}

#[cfg(test)]
mod tests {
    use super::runs;

    #[test]
    fn runs_add_up_to_the_text_and_none_would_type_a_space_for_percent_s() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let rare = random.usize(3..400);
            let text: String = (0..random.usize(..900)).map(|_| ['%', 's', 'a'][random.usize(..rare).min(2)]).collect();
            assert_eq!(runs(&text).collect::<String>(), text);
            assert!(runs(&text).all(|run| !run.contains("%s") && run.len() <= 250));
        }
    }
}
