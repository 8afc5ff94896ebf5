//! Removes the drafts that a killed daemon left in the files root.
//!
//! A draft needs a name, since Android lets no app link a nameless file into place. Its path is noted in the daemon's
//! folder, so that finding it takes no walk through the root.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::state::Home;
use crate::state::marker::Marker;
use crate::state::secrets::random_id;

const PREFIX: &str = "android-mcpd-";
const SUFFIX: &str = ".part";

/// A file in the daemon's folder that has the name of a draft and holds the draft's folder. Dropping it removes it.
pub(super) struct Note {
    pub draft_name: String,
    path: PathBuf,
    _marker: Marker,
}

impl Note {
    pub fn new(home: &Home, folder: &Path) -> Self {
        let draft_name = format!("{PREFIX}{}{SUFFIX}", random_id());
        let _marker = Marker::new(home, &draft_name, folder.as_os_str().as_bytes());
        Self { path: home.path(&draft_name), draft_name, _marker }
    }
}

impl Drop for Note {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
    }
}

pub fn remove_leftovers(home: &Home) {
    for name in Marker::abandoned(home, PREFIX).iter().filter(|name| name.ends_with(SUFFIX)) {
        if let Ok(folder) = std::fs::read(home.path(name)) {
            let _ = std::fs::remove_file(Path::new(OsStr::from_bytes(&folder)).join(name));
            let _ = home.remove(name);
        }
    }
}
