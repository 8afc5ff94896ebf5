//! Becomes the phone that a `doctor --report` was made on.

use serde::Deserialize;

use crate::{Advance, Answer, Capture, End, Phone, PixelFormat};

#[derive(Deserialize)]
struct Report {
    format: u32,
    checks: Vec<Check>,
}

#[derive(Deserialize)]
struct Check {
    name: String,
    commands: Vec<Recorded>,
}

#[derive(Deserialize)]
struct Recorded {
    words: String,
    stdout: String,
    stderr: String,
    exit: Option<u8>,
    timed_out: bool,
    /// Width, height and pixel format.
    frame: Option<(i32, i32, i32)>,
}

impl Phone {
    /// Makes each command answer as it last did up to the named check, or else up to the end of the plain checks.
    pub fn load_report(&self, report: &str, check: Option<&str>) -> Result<(), String> {
        let Report { format: 1, checks } =
            serde_json::from_str(report).map_err(|error| format!("no report: {error}"))?
        else {
            return Err("the report is in a newer format".into());
        };
        let count = match check {
            Some(name) => {
                1 + checks.iter().position(|it| it.name == name).ok_or(format!("the report has no {name}"))?
            }
            None => checks.iter().take_while(|it| !it.name.starts_with("launch")).count(),
        };
        let commands: Vec<&Recorded> = checks[..count].iter().flat_map(|check| &check.commands).collect();
        let is_tree =
            |it: &Recorded| ["uiautomator", "bridge tree"].contains(&it.words.as_str()) && !it.stdout.is_empty();
        if let Some(tree) = commands.iter().rfind(|command| is_tree(command)) {
            self.replay_all(&[Capture { xml: tree.stdout.clone().into(), picture: None }], Advance::Never)?;
        }
        for command in commands {
            self.release(&command.words);
            match (command.words.as_str(), command.frame) {
                _ if is_tree(command) => {}
                (_, Some(frame)) => self.take_frame_shape(frame),
                // These name physical displays, and `screencap` here knows only its own.
                (words, _) if words.starts_with("dumpsys SurfaceFlinger") || words == "dumpsys display" => {
                    self.change(|state| state.display.foldable |= command.stdout.matches("(HWC display").count() > 1);
                }
                (words, _) => self.answer(words, command.answer()),
            }
            let level = command.stdout.lines().find_map(|line| line.strip_prefix("[ro.build.version.sdk]: ["));
            if let Some(api) = level.and_then(|level| level.trim_end_matches(']').parse().ok()) {
                self.change(|state| state.api = api);
            }
        }
        Ok(())
    }

    fn take_frame_shape(&self, (width, height, format): (i32, i32, i32)) {
        use PixelFormat::*;
        let known = [Rgba8888, Rgbx8888, Rgb888, Rgb565, Bgra8888, RgbaFp16, Rgba1010102];
        self.change(|state| {
            (state.display.width, state.display.height) = state.display.turned((width, height));
            state.display.pixel_format = known.into_iter().find(|known| *known as i32 == format).unwrap_or(Vendor);
        });
    }
}

impl Recorded {
    fn answer(&self) -> Answer {
        let end = if self.timed_out { End::Hang } else { self.exit.map_or(End::Killed, End::Exit) };
        Answer { stdout: self.stdout.clone().into(), stderr: self.stderr.clone(), end, times: None }
    }
}
