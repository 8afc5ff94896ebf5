//! The private folder that holds the configuration and the state.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Because, Error, Result};

const DRAFT_PREFIX: &str = ".tmp";

#[derive(Clone, Debug)]
pub struct Home(PathBuf);

impl Home {
    /// `$XDG_CONFIG_HOME/android-mcpd`, else `~/.config/android-mcpd`.
    pub fn locate() -> Result<Self> {
        let configured = std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
        let parent = configured.or_else(|| Some(std::env::home_dir()?.join(".config")));
        let parent = parent.ok_or_else(|| Error::new("There is no home folder to keep the token in. Set HOME."))?;
        Ok(Self(parent.join("android-mcpd")))
    }

    /// A folder in it, which is made at the first write.
    pub fn within(&self, name: &str) -> Self {
        Self(self.path(name))
    }

    pub fn folder(&self) -> &Path {
        &self.0
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    pub fn names_starting(&self, prefix: &str) -> Vec<String> {
        let files = fs::read_dir(&self.0).into_iter().flatten().flatten();
        files.filter_map(|file| file.file_name().into_string().ok()).filter(|name| name.starts_with(prefix)).collect()
    }

    /// `None` if the file does not exist. A damaged file is an error, so that nothing overwrites it.
    pub fn read_json<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let path = self.path(name);
        match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            bytes => {
                let bytes = bytes.because(format_args!("Cannot read {}", path.display()))?;
                serde_json::from_slice(&bytes).because(format_args!("{} is damaged; mend or remove it", path.display()))
            }
        }
    }

    pub fn write_json(&self, name: &str, value: &impl Serialize) -> Result<()> {
        self.write(name, &serde_json::to_vec_pretty(value).because(name)?)
    }

    /// Replaces the file whole or not at all, whatever kills the process or fills the disk. Only its owner can read it.
    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let replace = || -> io::Result<()> {
            self.create()?;
            #[cfg(unix)]
            let folder = self.begin_writing()?;
            let mut draft = tempfile::Builder::new().prefix(DRAFT_PREFIX).tempfile_in(&self.0)?;
            draft.write_all(bytes)?;
            draft.as_file().sync_all()?;
            draft.persist(self.path(name))?;
            #[cfg(unix)]
            folder.sync_all()?;
            Ok(())
        };
        replace().because(format_args!("Cannot write {}", self.path(name).display()))
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        match fs::remove_file(self.path(name)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            result => result.because(format_args!("Cannot remove {}", self.path(name).display())),
        }
    }

    /// Opens a private file for reading and appending, creating it if need be.
    pub fn open(&self, name: &str) -> Result<File> {
        let mut options = File::options();
        options.read(true).append(true).create(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let path = self.path(name);
        self.create().and_then(|()| options.open(&path)).because(format_args!("Cannot open {}", path.display()))
    }

    /// Keeps other processes from changing the state until the file is dropped.
    #[cfg(unix)]
    pub fn lock(&self) -> Result<File> {
        let file = self.open("state.lock")?;
        // `File::lock` is unsupported on Android before Rust 1.98.
        rustix::fs::flock(&file, rustix::fs::FlockOperation::LockExclusive).because("Cannot lock the state")?;
        Ok(file)
    }

    /// Removes the drafts that killed processes left. Each writer holds the folder's lock shared, so none is in use.
    #[cfg(unix)]
    pub fn remove_drafts(&self) {
        let Ok(folder) = File::open(&self.0) else { return };
        if rustix::fs::flock(&folder, rustix::fs::FlockOperation::NonBlockingLockExclusive).is_ok() {
            for draft in self.names_starting(DRAFT_PREFIX) {
                let _ = self.remove(&draft);
            }
        }
    }

    #[cfg(unix)]
    fn begin_writing(&self) -> io::Result<File> {
        self.remove_drafts();
        let folder = File::open(&self.0)?;
        // Where a folder cannot be locked, no draft is removed either.
        let _ = rustix::fs::flock(&folder, rustix::fs::FlockOperation::LockShared);
        Ok(folder)
    }

    fn create(&self) -> io::Result<()> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.0)
    }
}
