//! A file that appears whole or not at all.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use cap_std::fs::{Dir, File, OpenOptions};

use super::leftovers::Note;
use super::root::{Root, explain, open_folder};
use crate::error::Result;

/// Dropped before [`Draft::commit`], it leaves nothing behind.
pub struct Draft {
    file: File,
    /// The deepest folder on the way that exists. The draft waits there.
    folder: Dir,
    note: Note,
    /// Relative to that folder.
    destination: PathBuf,
    written: String,
    replace: bool,
}

impl Root {
    /// Checks that it may be written, and says whether it would replace a file.
    pub fn check_new(&self, written: &str, replace: bool) -> Result<bool> {
        let path = self.resolve(written)?;
        let refusal = match self.dir.symlink_metadata(Path::new(".").join(path)) {
            Err(error) if error.kind() == ErrorKind::NotFound && !written.ends_with('/') => return Ok(false),
            Err(error) if error.kind() == ErrorKind::NotFound => {
                io::Error::other("it ends in a slash, so it names no file")
            }
            Err(error) => error,
            Ok(existing) if existing.is_dir() => ErrorKind::IsADirectory.into(),
            Ok(_) if replace => return Ok(true),
            Ok(_) => ErrorKind::AlreadyExists.into(),
        };
        Err(explain(written, &refusal))
    }

    pub fn draft(&self, written: &str, replace: bool) -> Result<Draft> {
        self.check_new(written, replace)?;
        let path = self.resolve(written)?;
        let start = || {
            let existing = path
                .ancestors()
                .skip(1)
                .find_map(|start| Some((self.folder(start).ok()?, start, path.strip_prefix(start).ok()?)));
            let (folder, start, destination) = existing.ok_or(ErrorKind::NotFound)?;
            let note = Note::new(&self.home, &self.real.join(start));
            let file = folder.open_with(&note.draft_name, OpenOptions::new().write(true).create_new(true))?;
            Ok(Draft { file, folder, note, destination: destination.into(), written: written.into(), replace })
        };
        start().map_err(|error| explain(written, &error))
    }
}

impl Draft {
    pub fn commit(self) -> Result<()> {
        self.put_in_place().map_err(|error| explain(&self.written, &error))
    }

    fn put_in_place(&self) -> io::Result<()> {
        let mut names = self.destination.iter();
        let name = names.next_back().ok_or(ErrorKind::IsADirectory)?;
        let parent = names.try_fold(self.folder.try_clone()?, |parent, name| match parent.create_dir(name) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error),
            _ => open_folder(&parent, name),
        })?;
        self.file.sync_all()?;
        if !self.replace {
            // Fails if the name is taken. Shared storage has no rename that refuses to replace.
            parent.open_with(name, OpenOptions::new().write(true).create_new(true))?;
        } else if let Some(old) = parent.symlink_metadata(name).ok().filter(|old| old.is_file()) {
            // Shared storage has no modes to keep.
            let _ = self.file.set_permissions(old.permissions());
        }
        self.folder.rename(&self.note.draft_name, &parent, name)
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = self.folder.remove_file(&self.note.draft_name);
    }
}
