//! Reads part of a text file in constant memory, or all of a picture.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};

use encoding_rs_io::DecodeReaderBytesBuilder;
use image::ImageFormat;

use crate::error::{Because, Result, bail};
use crate::text::size;

const PICTURE_LIMIT: u64 = 32 << 20;
const CANNOT_READ: &str = "Cannot read the file";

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
    /// Where the rest starts, as a line and the bytes to skip in it.
    pub rest: Option<(u64, u64)>,
}

/// The whole file if it is a PNG or a JPEG. Otherwise it is left at its start.
pub fn picture(file: &mut File) -> Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    file.take(16).read_to_end(&mut bytes).because(CANNOT_READ)?;
    if !matches!(image::guess_format(&bytes), Ok(ImageFormat::Png | ImageFormat::Jpeg)) {
        return file.rewind().because(CANNOT_READ).map(|()| None);
    }
    if file.metadata().because(CANNOT_READ)?.len() > PICTURE_LIMIT {
        bail!("That picture is over {}. Download it through /transfer.", size(PICTURE_LIMIT));
    }
    file.take(PICTURE_LIMIT).read_to_end(&mut bytes).because(CANNOT_READ)?;
    Ok(Some(bytes))
}

/// The file as UTF-8, by its byte order mark if it has one.
pub(super) fn decoded(file: File) -> impl BufRead {
    BufReader::with_capacity(64 << 10, DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file))
}

pub fn excerpt(file: File, range: &Range) -> Result<Excerpt> {
    let mut reader = decoded(file);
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
    reader.take(range.byte_limit as u64 + 1).read_to_end(&mut bytes).because(CANNOT_READ)?;
    if bytes.contains(&0) {
        bail!("That file is neither text nor a PNG or JPEG picture. Download it through /transfer.");
    }

    let fitting = &bytes[..bytes.len().min(range.byte_limit)];
    let line_ends = || memchr::memchr_iter(b'\n', fitting).map(|index| index + 1);
    let end = match line_ends().nth(range.line_count.saturating_sub(1).try_into().unwrap_or(usize::MAX)) {
        Some(end) => end,
        None if fitting.len() == bytes.len() => bytes.len(),
        None => line_ends()
            .next_back()
            .unwrap_or_else(|| fitting.len() - fitting.utf8_chunks().last().map_or(0, |last| last.invalid().len())),
    };
    let lines = line_ends().take_while(|line_end| *line_end <= end).count() as u64;
    let rest =
        if lines == 0 { (range.first_line, range.skip_bytes + end as u64) } else { (range.first_line + lines, 0) };
    Ok(Excerpt { text: String::from_utf8_lossy(&bytes[..end]).into_owned(), rest: (end < bytes.len()).then_some(rest) })
}
