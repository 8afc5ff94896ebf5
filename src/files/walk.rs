//! Goes through a folder in the order of its names, following no link.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cap_std::fs::{Dir, FileType, Metadata};
use globset::{GlobBuilder, GlobSet};

use super::root::{Root, explain, open_folder, open_regular};
use crate::blocking::Cancellation;
use crate::error::{Because, Result, bail};

const DEPTH_LIMIT: usize = 128;
const GLOB_LIMIT: usize = 1000;

pub struct Entry {
    /// From the root.
    pub path: PathBuf,
    pub kind: FileType,
    folder: Arc<Dir>,
}

impl Entry {
    pub fn metadata(&self) -> io::Result<Metadata> {
        self.folder.symlink_metadata(self.path.file_name().unwrap_or_default())
    }

    pub(super) fn open(&self) -> io::Result<File> {
        open_regular(&self.folder, self.path.file_name().unwrap_or_default())
    }
}

/// A glob. One with no slash matches a name at any depth. One with a slash matches the path, counted from the folder
/// being walked or from the root.
pub struct Filter {
    glob: GlobSet,
    by_name: bool,
}

impl Filter {
    pub fn new(glob: &str) -> Result<Option<Self>> {
        let glob = glob.trim().trim_start_matches("./");
        if glob.is_empty() {
            return Ok(None);
        }
        if glob.len() > GLOB_LIMIT {
            bail!("The glob is longer than {GLOB_LIMIT} bytes. Shorten it.");
        }
        let matcher =
            GlobBuilder::new(glob).case_insensitive(true).literal_separator(true).build().because("Bad glob")?;
        // A set reports a glob that is too complex, where `compile_matcher` panics.
        Ok(Some(Self { glob: GlobSet::new([matcher]).because("Bad glob")?, by_name: !glob.contains('/') }))
    }

    fn keeps(&self, path: &Path, start: &Path) -> bool {
        match path.file_name() {
            Some(name) if self.by_name => self.glob.is_match(name),
            _ => self.glob.is_match(path) || path.strip_prefix(start).is_ok_and(|rest| self.glob.is_match(rest)),
        }
    }
}

pub struct Walk<'a> {
    root: &'a Root,
    start: PathBuf,
    recursive: bool,
    filter: Option<Filter>,
    /// A stack of the entries still to visit.
    pending: Vec<Entry>,
    /// Folders that could not be entered.
    pub skipped: usize,
}

impl Root {
    /// A path that names a file gives that file alone.
    pub fn walk(&self, written: &str, recursive: bool, filter: Option<Filter>) -> Result<Walk<'_>> {
        let start = self.resolve(written)?;
        let pending = match self.folder(&start) {
            Err(error) if error.kind() == ErrorKind::NotADirectory => self.parent_of(&start).and_then(|parent| {
                let kind = parent.symlink_metadata(start.file_name().unwrap_or_default())?.file_type();
                Ok(vec![Entry { path: start.clone(), kind, folder: Arc::new(parent) }])
            }),
            folder => folder.and_then(|folder| self.entries(folder, &start)),
        };
        let pending = pending.map_err(|error| explain(written, &error))?;
        Ok(Walk { root: self, start, recursive, filter, pending, skipped: 0 })
    }

    fn entries(&self, folder: Dir, path: &Path) -> io::Result<Vec<Entry>> {
        let named = |entry: io::Result<cap_std::fs::DirEntry>| {
            entry.and_then(|entry| Ok((entry.file_name(), entry.file_type()?)))
        };
        let mut names: Vec<(OsString, FileType)> = folder.entries()?.map(named).collect::<io::Result<_>>()?;
        names.sort_unstable_by(|a, b| b.0.cmp(&a.0));
        let folder = Arc::new(folder);
        let entries =
            names.into_iter().map(|(name, kind)| Entry { path: path.join(name), kind, folder: folder.clone() });
        Ok(entries.filter(|entry| !self.is_denied(&entry.path)).collect())
    }
}

impl<'a> Walk<'a> {
    pub(super) fn cancellation(&self) -> &'a Cancellation {
        &self.root.cancellation
    }
}

impl Iterator for Walk<'_> {
    type Item = Entry;

    fn next(&mut self) -> Option<Entry> {
        loop {
            let entry = self.pending.pop().filter(|_| !self.cancellation().is_cancelled())?;
            let name = entry.path.file_name().unwrap_or_default();
            if self.recursive && entry.kind.is_dir() && name != ".git" {
                match open_folder(&entry.folder, name).and_then(|folder| self.root.entries(folder, &entry.path)) {
                    Ok(inner) if entry.path.iter().count() < DEPTH_LIMIT => self.pending.extend(inner),
                    _ => self.skipped += 1,
                }
            }
            if self.filter.as_ref().is_none_or(|filter| filter.keeps(&entry.path, &self.start)) {
                return Some(entry);
            }
        }
    }
}
