//! The handle that tests and commands share, and the files behind it.

use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{ErrorKind, Write};
use std::marker::PhantomData;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::State;

/// The Android user that a process pretends to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Uid {
    App,
    Shell,
    Root,
}

impl Uid {
    /// The environment variable that holds the number.
    pub const VARIABLE: &str = "SIMULATED_UID";

    pub fn current() -> Self {
        // SAFETY: getuid takes no pointer.
        let really_shell = unsafe { libc::getuid() } == Self::Shell.number();
        match std::env::var(Self::VARIABLE).as_deref() {
            // A process that was root and has dropped to the shell user still carries root's variable.
            Ok("0") | Err(_) if really_shell => Self::Shell,
            Ok("0") => Self::Root,
            Ok("2000") => Self::Shell,
            _ => Self::App,
        }
    }

    pub const fn number(self) -> u32 {
        match self {
            Self::App => 10234,
            Self::Shell => 2000,
            Self::Root => 0,
        }
    }
}

/// A simulated command that was started. Links to the host's programs, such as `sh` and `cat`, leave no record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Command {
    /// The bare name, then the arguments. Termux's own `am` is named `termux-am`.
    pub argv: Vec<String>,
    pub pid: u32,
    pub uid: Uid,
}

impl Command {
    pub fn line(&self) -> String {
        self.argv.join(" ")
    }
}

#[derive(Clone, Debug)]
pub struct Phone {
    root: PathBuf,
    pub(crate) display: u32,
}

impl Phone {
    /// A phone that was laid out earlier.
    pub fn open(root: &Path) -> Self {
        Self { root: root.to_owned(), display: 0 }
    }

    /// The same phone, with its windows, frames and input being those of that display. The main one is 0.
    pub fn on(&self, display: u32) -> Self {
        Self { display, ..self.clone() }
    }

    /// The phone that this process runs on.
    pub fn current() -> Self {
        let system = std::env::var_os("ANDROID_ROOT").expect("ANDROID_ROOT names the simulated phone");
        Self::open(Path::new(&system).parent().expect("ANDROID_ROOT lies inside the simulated phone"))
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Where the simulation keeps a file of its own.
    pub fn file(&self, name: &str) -> PathBuf {
        self.root.join("simulation").join(name)
    }

    pub fn state(&self) -> State {
        let mut state: State = self.store("state").get();
        state.drop_orphaned_displays();
        if self.display == 0 { state } else { state.seen_on(self.display) }
    }

    /// Changes the state under a lock. The closure must not call `change` again.
    pub fn change<R>(&self, change: impl FnOnce(&mut State) -> R) -> R {
        self.store("state").change(|state: &mut State| {
            let visible = |state: &State| (state.ui.clone(), state.display.clone(), state.replay.clone());
            let processes = state.processes.clone();
            state.drop_orphaned_displays();
            let result = state.on_display(self.display, |state| {
                let before = visible(state);
                let result = change(state);
                state.changes += u64::from(visible(state) != before);
                result
            });
            for (package, pid) in processes.iter().filter(|(name, pid)| state.processes.get(*name) != Some(pid)) {
                self.log_death(package, *pid);
            }
            for (package, pid) in state.processes.iter().filter(|(name, pid)| processes.get(*name) != Some(pid)) {
                self.log_start(package, *pid);
            }
            result
        })
    }

    /// A value in a file of its own, which only the commands that need it load.
    pub fn store<T: Serialize + DeserializeOwned + Default>(&self, name: &str) -> Store<T> {
        Store { phone: self.clone(), name: name.to_owned(), value: PhantomData }
    }

    /// Every command started so far, oldest first.
    pub fn commands(&self) -> Vec<Command> {
        self.journal("commands")
    }

    /// Appends to the named journal.
    pub fn record<T: Serialize>(&self, journal: &str, entries: impl IntoIterator<Item = T>) {
        let mut lines = Vec::new();
        for entry in entries {
            serde_json::to_writer(&mut lines, &entry).expect("serialise a journal entry");
            lines.push(b'\n');
        }
        let mut file = self.open_shared(&format!("{journal}.jsonl"), OpenOptions::new().append(true));
        file.write_all(&lines).expect("append to a journal");
    }

    /// Everything recorded in the named journal, oldest first.
    pub fn journal<T: DeserializeOwned>(&self, journal: &str) -> Vec<T> {
        let lines = self.read(&format!("{journal}.jsonl")).unwrap_or_default();
        let complete = lines.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n"));
        complete.map(|line| serde_json::from_slice(line).expect("parse a journal entry")).collect()
    }

    /// Blocks until the condition holds. Exits once the phone is deleted, so that no command outlives its test.
    pub fn wait_until(&self, mut condition: impl FnMut() -> bool) {
        while !condition() {
            std::thread::sleep(Duration::from_millis(10));
            if !self.file("state.json").exists() {
                std::process::exit(1);
            }
        }
    }

    /// Never answers.
    pub fn hang(&self) -> ! {
        loop {
            self.wait_until(|| false);
        }
    }

    /// Takes the one UiAutomation connection until the file is dropped or the process ends. `None` if it is in use.
    pub fn connect_automation(&self) -> Option<File> {
        let slot = self.open_shared("automation.lock", OpenOptions::new().append(true));
        (!self.take_fault(crate::Fault::OtherAutomationClient) && slot.try_lock().is_ok()).then_some(slot)
    }

    pub(crate) fn read(&self, name: &str) -> Option<Vec<u8>> {
        match fs::read(self.file(name)) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            read => Some(read.expect("read a file of the simulation")),
        }
    }

    /// Replaces a file in one step, so that readers need no lock and a killed writer spoils nothing.
    pub(crate) fn write(&self, name: &str, bytes: &[u8]) {
        let draft = format!("{name}.new");
        let mut file = self.open_shared(&draft, OpenOptions::new().write(true).truncate(true));
        file.write_all(bytes).expect("write a file of the simulation");
        fs::rename(self.file(&draft), self.file(name)).expect("replace a file of the simulation");
    }

    /// Commands may run as several real users and under any umask, so the simulation's files are open to all.
    fn open_shared(&self, name: &str, options: &mut OpenOptions) -> File {
        let file = options.create(true).open(self.file(name)).expect("open a file of the simulation");
        // Fails only for another user's file, which that user has opened up already.
        let _ = file.set_permissions(Permissions::from_mode(0o666));
        file
    }
}

/// See [`Phone::store`]. It holds `T::default()` until first changed.
pub struct Store<T> {
    phone: Phone,
    name: String,
    value: PhantomData<T>,
}

impl<T: Serialize + DeserializeOwned + Default> Store<T> {
    pub fn get(&self) -> T {
        let bytes = self.phone.read(&format!("{}.json", self.name));
        bytes.map_or_else(T::default, |bytes| serde_json::from_slice(&bytes).expect("parse a stored value"))
    }

    pub fn set(&self, value: T) {
        self.change(|stored| *stored = value);
    }

    pub fn change<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        let lock = self.phone.open_shared(&format!("{}.lock", self.name), OpenOptions::new().append(true));
        lock.lock().expect("lock a stored value");
        let mut value = self.get();
        let result = change(&mut value);
        self.phone.write(&format!("{}.json", self.name), &serde_json::to_vec(&value).expect("serialise a value"));
        result
    }
}

/// Milliseconds since the Unix epoch.
pub fn now_ms() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().expect("the clock is past 1970").as_millis() as u64
}
