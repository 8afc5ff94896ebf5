//! `screencap`.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::AsFd;

use super::{Call, Outcome, fail, value_of};
use crate::{Display, Fault, Frame, PixelFormat, frame};

pub(super) fn run(call: &Call, args: &[&str]) -> Outcome {
    let Call { phone, state, .. } = call;
    let refusal = || fail(1, if state.api >= 33 { "Capturing failed." } else { "" });
    if call.is_app() {
        return refusal();
    }
    let (panels, wanted) = (state.display.panels(), value_of(args, "-d"));
    let panel = match wanted {
        // Physical ids came with Android 10.
        Some("0") if state.api < 29 => Display::LIT,
        Some(id) => id.parse().unwrap_or(0),
        None => panels[0],
    };
    if !panels.contains(&panel) {
        return refusal();
    }
    if wanted.is_none() && panels.len() > 1 {
        eprintln!(
            "[Warning] Multiple displays were found, but no display id was specified! Defaulting to the first display \
             found, however this default is not guaranteed to be consistent across captures.\n\
             A display ID can be specified with the [-d display-id] option.\n\
             See \"dumpsys SurfaceFlinger --display-id\" for valid display IDs."
        );
    }

    let path = args.last().filter(|last| !last.starts_with('-') && Some(**last) != wanted);
    let png = args.contains(&"-p") || path.is_some_and(|path| path.ends_with(".png"));
    let opened = path.map_or_else(|| std::io::stdout().as_fd().try_clone_to_owned().map(File::from), File::create);
    let mut out = opened.or_else(|error| fail(1, format!("Error opening file: {} ({error})", path.unwrap_or(&""))))?;

    let format = state.display.pixel_format;
    let as_stored = panel == Display::LIT && format == PixelFormat::Rgba8888;
    if let Some(picture) = as_stored.then(|| phone.untouched_picture(state)).flatten() {
        let (header, picture) = match png {
            true => (Vec::new(), picture.with_extension("png")),
            false => (frame::header(state.size(), format, state.api), picture),
        };
        let mut picture = header.chain(File::open(picture).expect("open a replayed picture"));
        return std::io::copy(&mut picture, &mut out).map(drop).or_else(|_| fail(1, ""));
    }

    let frame = if panel == Display::LIT { phone.frame() } else { Some(Frame::black(Display::DARK_SIZE)) };
    let Some(frame) = frame else { return refusal() };
    let bytes = if png { frame.png() } else { frame.raw(format, state.api) };
    let length = if call.strikes(Fault::FrameTruncated) { bytes.len() / 2 } else { bytes.len() };
    out.write_all(&bytes[..length]).or_else(|_| fail(1, ""))
}
