//! Reads a file as UTF-8, whatever it is stored in.

use std::fs::File;
use std::io::{self, Read};

use encoding_rs::UTF_8;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use crate::blocking::Cancellation;
use crate::error::{Result, bail};
use crate::text::{quoted, shorten};

#[derive(Clone, Copy)]
pub struct Encoding(&'static encoding_rs::Encoding);

impl Encoding {
    pub const UTF_8: Self = Self(UTF_8);

    /// By any of its names on the web. No name means UTF-8.
    pub fn named(name: &str) -> Result<Self> {
        let named = |name: &str| encoding_rs::Encoding::for_label_no_replacement(name.as_bytes());
        match named(name).or_else(|| named(&name.trim().replace(['_', ' '], "-"))) {
            Some(encoding) => Ok(Self(encoding)),
            None if name.trim().is_empty() => Ok(Self::UTF_8),
            None => bail!("Unknown encoding {}. Give one such as {EXAMPLES}.", quoted(shorten(name, 40))),
        }
    }

    /// What to tell a caller when `files` did not decode cleanly.
    pub fn mismatch(self, files: &str) -> String {
        format!("{files} not valid {}. Pass encoding, such as {EXAMPLES}.", self.0.name())
    }

    /// Whether a piece of a [`Text`] shows that the file has another encoding. It may start and end inside a character.
    pub(super) fn is_refuted_by(self, piece: &[u8]) -> bool {
        if self.0 != UTF_8 {
            return memchr::memmem::find(piece, "\u{fffd}".as_bytes()).is_some();
        }
        let start = piece.iter().take(3).take_while(|byte| *byte & 0xc0 == 0x80).count();
        std::str::from_utf8(&piece[start..]).is_err_and(|error| error.error_len().is_some())
    }
}

const EXAMPLES: &str = "gbk, big5, shift_jis, windows-1252 or utf-16le";

/// A byte order mark overrules the encoding. A file that is read as UTF-8 comes as it is, invalid bytes included.
pub struct Text {
    decoded: DecodeReaderBytes<File, Vec<u8>>,
    encoding: Encoding,
    cancellation: Cancellation,
    has_invalid: bool,
    has_nul: bool,
}

impl Text {
    pub(super) fn new(file: File, encoding: Encoding, cancellation: &Cancellation) -> Self {
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(Some(encoding.0).filter(|encoding| *encoding != UTF_8));
        let decoded = decoder.bom_override(true).utf8_passthru(true).strip_bom(true).build(file);
        Self { decoded, encoding, cancellation: cancellation.clone(), has_invalid: false, has_nul: false }
    }

    /// Whether what has been read so far is text, but in another encoding.
    pub(super) fn is_garbled(&self) -> bool {
        self.has_invalid && !self.has_nul
    }
}

impl Read for Text {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        /// A reader that works slowly on each piece still notices a cancellation soon.
        const PIECE: usize = 64 << 10;
        self.cancellation.check().map_err(|error| io::Error::other(error.to_string()))?;
        let wanted = buffer.len().min(PIECE);
        let length = self.decoded.read(&mut buffer[..wanted])?;
        self.has_invalid = self.has_invalid || self.encoding.is_refuted_by(&buffer[..length]);
        self.has_nul = self.has_nul || memchr::memchr(0, &buffer[..length]).is_some();
        Ok(length)
    }
}
