//! Removes the drafts that a killed daemon left in the files root.
//!
//! A draft needs a name, since Android lets no app link a nameless file into place. Its path is noted in the daemon's
//! folder, so that finding it takes no walk through the root.

use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::state::Home;
use crate::state::secrets::random_id;

const PREFIX: &str = "android-mcpd-";
const SUFFIX: &str = ".part";

/// A file in the daemon's folder that has the name of a draft and holds the draft's folder. Dropping it removes it.
pub(super) struct Note {
    pub draft_name: String,
    path: PathBuf,
}

impl Note {
    pub fn new(home: &Home, folder: &Path) -> Self {
        let draft_name = format!("{PREFIX}{}{SUFFIX}", random_id());
        // The draft may go to other storage, which a full home folder should not block.
        let _ = home.open(&draft_name).map(|mut note| note.write_all(folder.as_os_str().as_bytes()));
        Self { path: home.path(&draft_name), draft_name }
    }
}

impl Drop for Note {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
    }
}

/// Only for the daemon that holds the lock, before it serves.
pub fn remove_leftovers(home: &Home) {
    let is_note = |name: &OsStr| name.to_str().is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(SUFFIX));
    for note in std::fs::read_dir(home.folder()).into_iter().flatten().flatten() {
        if is_note(&note.file_name())
            && let Ok(folder) = std::fs::read(note.path())
        {
            let _ = std::fs::remove_file(Path::new(OsStr::from_bytes(&folder)).join(note.file_name()));
            let _ = std::fs::remove_file(note.path());
        }
    }
}
