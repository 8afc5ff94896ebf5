//! An APK's archive, manifest and resource table.

use std::io::Write;
use std::sync::LazyLock;

use android_mcpd::android::apk;
use rawzip::ZipArchiveWriter;
use tempfile::TempDir;

/// Parts the manifest from the table in the input of [`resources`].
const DIVIDER: &[u8] = b"--table--";

pub fn archive(input: &[u8]) {
    // A folder of its own, since the files beside an APK are read as its splits.
    static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());
    let path = FOLDER.path().join("base.apk");
    std::fs::write(&path, input).unwrap();
    if let Ok(labels) = apk::labels(&path) {
        let _ = (labels.shown("zh-Hant-TW"), labels.shown("en-US"), labels.of_activity("a.b/.Main").count());
    }
    let _ = apk::identity(&std::fs::File::open(path).unwrap());
}

/// Packs the two files into a sound archive, so that every change reaches their parsers.
pub fn resources(input: &[u8]) {
    let end = input.windows(DIVIDER.len()).position(|bytes| bytes == DIVIDER).unwrap_or(input.len());
    let (manifest, table) = (&input[..end], input.get(end + DIVIDER.len()..).unwrap_or_default());
    let mut zip = ZipArchiveWriter::new(Vec::new());
    for (name, bytes) in [("AndroidManifest.xml", manifest), ("resources.arsc", table)] {
        let (mut entry, settings) = zip.new_file(name).start().unwrap();
        let mut writer = settings.wrap(&mut entry);
        writer.write_all(bytes).unwrap();
        let (_, descriptor) = writer.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    archive(&zip.finish().unwrap());
}
