//! Archives of APKs: bundletool's `.apks`, and `.xapk`. They are told from an APK by what they hold.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use flate2::read::DeflateDecoder;
use rawzip::{CompressionMethod, ZipArchive};

use super::damaged;
use crate::blocking::Cancellation;
use crate::text::size;

pub const MOST_APKS: usize = 500;
const UNPACKED_LIMIT: u64 = 4 << 30;
const CHUNK: usize = 256 << 10;
/// bundletool's builds for Android 4, for instant apps and for system images.
const OTHER_BUILDS: [&str; 3] = ["standalones/", "instant/", "system/"];

pub struct Bundle {
    /// Each one's name in the archive, and a copy that has no name on disk.
    pub apks: Vec<(String, File)>,
    /// How many OBB files it has. They are no part of an installation.
    pub expansions: usize,
}

/// `None` if the archive is an APK itself, or holds none.
pub fn unpack(file: &File, temp_dir: &Path, cancellation: &Cancellation) -> io::Result<Option<Bundle>> {
    let mut buffer = vec![0; rawzip::RECOMMENDED_BUFFER_SIZE];
    let archive = ZipArchive::from_file(file.try_clone()?, &mut buffer).map_err(|_| damaged("it is no ZIP archive"))?;
    let (mut entries, mut found, mut expansions) = (archive.entries(&mut buffer), Vec::new(), 0);
    while let Some(entry) = entries.next_entry().map_err(io::Error::other)? {
        let name = String::from_utf8_lossy(entry.file_path().as_ref()).into_owned();
        if name == "AndroidManifest.xml" {
            return Ok(None);
        }
        expansions += usize::from(name.ends_with(".obb"));
        // macOS adds a file of attributes under each file's name.
        if name.to_lowercase().ends_with(".apk") && !name.starts_with("__MACOSX/") && found.len() <= MOST_APKS {
            let is_stored = entry.compression_method() == CompressionMethod::STORE;
            found.push((name, entry.wayfinder(), is_stored, entry.uncompressed_size_hint()));
        }
    }
    if found.len() > MOST_APKS {
        return Err(damaged(&format!("it holds more than {MOST_APKS} APKs")));
    }
    let is_other_build = |name: &str| OTHER_BUILDS.iter().any(|folder| name.starts_with(folder));
    if !found.iter().all(|(name, ..)| is_other_build(name)) {
        found.retain(|(name, ..)| !is_other_build(name));
    }
    if found.iter().fold(0, |total, (.., length)| length.saturating_add(total)) > UNPACKED_LIMIT {
        return Err(damaged(&format!("it unpacks to more than {}", size(UNPACKED_LIMIT))));
    }
    let mut apks = Vec::new();
    for (name, place, is_stored, length) in found {
        let packed = archive.get_entry(place).map_err(io::Error::other)?.reader();
        let reader: Box<dyn Read> = if is_stored { Box::new(packed) } else { Box::new(DeflateDecoder::new(packed)) };
        apks.push((name, copied(reader.take(length), temp_dir, cancellation)?));
    }
    Ok((!apks.is_empty()).then_some(Bundle { apks, expansions }))
}

fn copied(mut source: impl Read, temp_dir: &Path, cancellation: &Cancellation) -> io::Result<File> {
    let (mut copy, mut chunk) = (tempfile::tempfile_in(temp_dir)?, vec![0; CHUNK]);
    while !cancellation.is_cancelled() {
        match source.read(&mut chunk)? {
            0 => return Ok(copy),
            length => copy.write_all(&chunk[..length])?,
        }
    }
    Err(io::Error::other("the call was cancelled"))
}
