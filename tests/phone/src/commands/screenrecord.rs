//! `screenrecord`. It returns at once, with the boxes of an MP4 file around 1 KB of filler for each second asked.

use super::{Call, Outcome, fail, value_of};

pub(super) fn run(call: &Call, args: &[&str]) -> Outcome {
    if call.is_app() {
        return fail(1, "ERROR: no display");
    }
    let seconds = value_of(args, "--time-limit").map_or(Some(180), |limit| limit.parse().ok());
    let Some(seconds @ 1..=180) = seconds else { return fail(2, "Time limit outside acceptable range [1,180]") };
    let Some(path) = args.last() else { return fail(2, "Must specify output file (see --help).") };
    let boxes: [(&[u8], &[u8]); 3] =
        [(b"ftyp", b"mp42\0\0\0\0isommp42"), (b"mdat", &vec![0; seconds * 1000]), (b"moov", b"")];
    let file = boxes.map(|(kind, body)| [&(body.len() as u32 + 8).to_be_bytes(), kind, body].concat()).concat();
    std::fs::write(path, file).or_else(|error| fail(1, format!("Unable to open '{path}': {error}")))
}
