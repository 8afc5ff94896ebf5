//! Starts the real binary on a simulated phone of its own.

mod daemon;
mod process;
mod rig;
mod web_service;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use daemon::{Daemon, Reply, Response};
pub use process::{Finished, Running, finish};
pub use rig::{BINARY, Rig};
pub use web_service::WebService;

/// Long enough for a loaded machine. Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(90);

/// Waits for something that gives no sign when it happens.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !holds() {
        assert!(Instant::now() < deadline, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A file or folder of the real captures. A test that calls this has `real_` in its name and is marked
/// `#[ignore = "needs the real captures"]`; scripts/test runs it where they are.
#[track_caller]
pub fn corpus(path: &str) -> PathBuf {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/corpus");
    assert!(root.exists(), "the real captures are not beside the checkout");
    root.join(path)
}

/// A program on PATH. A test that calls this is marked `#[ignore]`; scripts/test runs it where the program is.
#[track_caller]
pub fn installed(name: &str) -> PathBuf {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let found = std::env::split_paths(&path).map(|folder| folder.join(name)).find(|file| file.is_file());
    found.unwrap_or_else(|| panic!("{name} is not on PATH"))
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "{part:?} is in:\n{text}");
}

/// False for a zombie too, since in a container nobody may reap an orphan.
pub fn is_alive(pid: u32) -> bool {
    if cfg!(target_os = "linux") {
        return std::fs::read_link(format!("/proc/{pid}/exe")).is_ok();
    }
    rustix::process::Pid::from_raw(pid as i32).is_some_and(|pid| rustix::process::test_kill_process(pid).is_ok())
}
