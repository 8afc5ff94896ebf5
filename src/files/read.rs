//! Reads part of a text file in constant memory, or all of a picture.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::sync::{Mutex, PoisonError};

use image::ImageFormat;

use super::text::{Encoding, Text};
use crate::blocking::Cancellation;
use crate::error::{Because, Result, bail};
use crate::text::size;

const PICTURE_LIMIT: u64 = 32 << 20;
const CANNOT_READ: &str = "Cannot read the file";

/// Held while a picture's file is in memory, so that many calls at once cost no more than one.
static READING_PICTURE: Mutex<()> = Mutex::new(());

pub struct Range {
    /// From 1.
    pub first_line: u64,
    pub line_count: u64,
    /// Bytes to pass over in the first line, to go on inside a long one.
    pub skip_bytes: u64,
    pub byte_limit: usize,
}

pub struct Excerpt {
    pub text: String,
    /// Some of it did not decode, and shows as U+FFFD.
    pub is_garbled: bool,
    /// Where the rest starts, as a line and the bytes to skip in it.
    pub rest: Option<(u64, u64)>,
}

/// Hands `decode` the whole file if it is a PNG or a JPEG. Otherwise the file is left at its start.
pub fn picture<T>(
    file: &mut File,
    cancellation: &Cancellation,
    decode: impl FnOnce(&[u8]) -> Result<T>,
) -> Result<Option<T>> {
    let mut bytes = Vec::new();
    file.take(16).read_to_end(&mut bytes).because(CANNOT_READ)?;
    if !matches!(image::guess_format(&bytes), Ok(ImageFormat::Png | ImageFormat::Jpeg)) {
        return file.rewind().because(CANNOT_READ).map(|()| None);
    }
    if file.metadata().because(CANNOT_READ)?.len() > PICTURE_LIMIT {
        bail!("That picture is over {}. Download it through /transfer.", size(PICTURE_LIMIT));
    }
    let _alone = READING_PICTURE.lock().unwrap_or_else(PoisonError::into_inner);
    cancellation.check()?;
    file.take(PICTURE_LIMIT).read_to_end(&mut bytes).because(CANNOT_READ)?;
    decode(&bytes).map(Some)
}

pub fn excerpt(file: File, encoding: Encoding, range: &Range, cancellation: &Cancellation) -> Result<Excerpt> {
    let mut reader = BufReader::with_capacity(64 << 10, Text::new(file, encoding, cancellation));
    for passed in 0..range.first_line {
        let is_at_end = reader.fill_buf().because(CANNOT_READ)?.is_empty();
        if is_at_end && range.first_line > 1 {
            bail!("The file has only {passed} lines.");
        }
        if passed + 1 < range.first_line {
            reader.skip_until(b'\n').because(CANNOT_READ)?;
        }
    }
    io::copy(&mut reader.by_ref().take(range.skip_bytes), &mut io::sink()).because(CANNOT_READ)?;
    let mut bytes = Vec::new();
    reader.take(range.byte_limit as u64 + 4).read_to_end(&mut bytes).because(CANNOT_READ)?;
    if bytes.contains(&0) {
        bail!(
            "That file is neither text nor a PNG or JPEG picture. Download it through /transfer, or if it is UTF-16, \
             pass encoding=utf-16le."
        );
    }

    let fitting = &bytes[..fitting_length(&bytes, range.byte_limit)];
    let line_ends = || memchr::memchr_iter(b'\n', fitting).map(|index| index + 1);
    let end = match line_ends().nth(range.line_count.saturating_sub(1).try_into().unwrap_or(usize::MAX)) {
        Some(end) => end,
        None if fitting.len() == bytes.len() => bytes.len(),
        None => line_ends().next_back().unwrap_or(fitting.len()),
    };
    let lines = line_ends().take_while(|line_end| *line_end <= end).count() as u64;
    let rest =
        if lines == 0 { (range.first_line, range.skip_bytes + end as u64) } else { (range.first_line + lines, 0) };
    let text = String::from_utf8_lossy(&bytes[..end]);
    let is_garbled = text.as_bytes() != &bytes[..end] || encoding.is_refuted_by(text.as_bytes());
    Ok(Excerpt { text: text.into_owned(), is_garbled, rest: (end < bytes.len()).then_some(rest) })
}

/// How many of the bytes fit in `limit` as text, in which an invalid sequence grows to the three bytes of U+FFFD.
fn fitting_length(bytes: &[u8], limit: usize) -> usize {
    let (mut length, mut room) = (0, limit);
    for chunk in bytes.utf8_chunks() {
        let valid = chunk.valid();
        let replacement = if chunk.invalid().is_empty() { 0 } else { char::REPLACEMENT_CHARACTER.len_utf8() };
        match room.checked_sub(valid.len() + replacement) {
            Some(left) => (length, room) = (length + valid.len() + chunk.invalid().len(), left),
            None => return length + valid.floor_char_boundary(room),
        }
    }
    length
}
