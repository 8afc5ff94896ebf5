//! Files that came up through `/transfer` and wait for `install_app`. They have no name on disk, so none is left behind.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Seek;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::error::{Because, Result, bail};
use crate::state::secrets::random_id;
use crate::tools::Call;

const PREFIX: &str = "upload:";
const KEPT: usize = 4;
const KEPT_FOR: Duration = Duration::from_secs(10 * 60);

#[derive(Default)]
pub struct Uploads(Mutex<VecDeque<(String, File)>>);

impl Uploads {
    /// Gives the name that `install_app` takes as its path. It cannot be guessed.
    pub fn keep(self: Arc<Self>, file: File) -> String {
        let name = format!("{PREFIX}{}", random_id());
        let mut uploads = self.lock();
        uploads.truncate(KEPT - 1);
        uploads.push_front((name.clone(), file));
        drop(uploads);
        let expired = name.clone();
        tokio::spawn(async move {
            tokio::time::sleep(KEPT_FOR).await;
            self.lock().retain(|(name, _)| *name != expired);
        });
        name
    }

    fn lock(&self) -> MutexGuard<'_, VecDeque<(String, File)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The file that `path` names: an upload, or one under the files root.
pub fn source(call: &Call, path: &str) -> Result<File> {
    if !path.trim().starts_with(PREFIX) {
        return call.phone.files_root(&call.caller)?.open_file(path);
    }
    let uploads = call.phone.uploads.lock();
    let Some((_, file)) = uploads.iter().find(|(name, _)| name == path.trim()) else {
        bail!("That upload is gone: one is kept for ten minutes. Send it to /transfer again.");
    };
    file.try_clone().and_then(|mut file| file.rewind().map(|()| file)).because("Cannot read the upload")
}
