//! Reads parts of one entry of an APK, in constant memory.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::os::unix::fs::FileExt;

use flate2::read::DeflateDecoder;
use rawzip::{CompressionMethod, FileReader, RangeReader, ZipArchive};

use super::chunk::Source;
use super::damaged;

pub struct Entry {
    file: File,
    stored: Range<u64>,
    pub length: u64,
    is_deflated: bool,
    /// The stream, and how far it has been read. It starts again for whatever lies behind that.
    inflating: Option<(DeflateDecoder<RangeReader<FileReader>>, u64)>,
}

impl Entry {
    pub fn open(apk: &File, name: &str, limit: u64) -> io::Result<Option<Self>> {
        let mut buffer = vec![0; rawzip::RECOMMENDED_BUFFER_SIZE];
        let archive =
            ZipArchive::from_file(apk.try_clone()?, &mut buffer).map_err(|_| damaged("it is no ZIP archive"))?;
        let mut entries = archive.entries(&mut buffer);
        while let Some(entry) = entries.next_entry().map_err(io::Error::other)? {
            if entry.file_path().as_ref() != name.as_bytes() {
                continue;
            }
            let length = entry.uncompressed_size_hint();
            if length > limit {
                return Err(damaged(&format!("its {name} is larger than {}", crate::text::size(limit))));
            }
            let is_deflated = entry.compression_method() != CompressionMethod::STORE;
            let (start, end) = archive.get_entry(entry.wayfinder()).map_err(io::Error::other)?.compressed_data_range();
            return Ok(Some(Self { file: apk.try_clone()?, stored: start..end, length, is_deflated, inflating: None }));
        }
        Ok(None)
    }
}

impl Source for Entry {
    fn read(&mut self, at: u64, length: usize) -> io::Result<Vec<u8>> {
        if at + length as u64 > self.length {
            return Err(damaged("a part lies past the end of its file"));
        }
        let mut bytes = vec![0; length];
        if !self.is_deflated {
            self.file.read_exact_at(&mut bytes, self.stored.start + at)?;
            return Ok(bytes);
        }
        let (mut stream, position) = match self.inflating.take().filter(|(_, position)| *position <= at) {
            Some(inflating) => inflating,
            None => (DeflateDecoder::new(RangeReader::new(self.file.try_clone()?.into(), self.stored.clone())), 0),
        };
        io::copy(&mut (&mut stream).take(at - position), &mut io::sink())?;
        stream.read_exact(&mut bytes)?;
        self.inflating = Some((stream, at + length as u64));
        Ok(bytes)
    }
}
