//! A simulated phone, and the binary run in its environment.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock};

use simulated_phone::{Phone, Uid};
use tempfile::TempDir;

use super::{Daemon, Finished, finish};

pub const BINARY: &str = env!("CARGO_BIN_EXE_android-mcpd");

/// Cargo builds another package's library for a test, and not its binary.
static SIMULATOR: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut build = Command::new(env!("CARGO"));
    // Cargo's variables for this test would make it rebuild whatever reads them.
    for (name, _) in
        std::env::vars().filter(|(name, _)| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
    {
        build.env_remove(name);
    }
    build.args(["build", "--quiet", "--workspace", "--bin", "simulated-phone"]).current_dir(env!("CARGO_MANIFEST_DIR"));
    let folder = Path::new(BINARY).parent().unwrap();
    if folder.ends_with("release") {
        build.arg("--release");
    }
    finish(&mut build, "").ok();
    folder.join("simulated-phone")
});

#[derive(Clone)]
pub struct Rig {
    pub phone: Phone,
    environment: Vec<(String, OsString)>,
    folder: Arc<TempDir>,
}

impl Rig {
    /// The binary will run as the shell user, so it needs no worker.
    pub fn shell() -> Self {
        Self::new(Uid::Shell)
    }

    /// The binary will run as Termux's user.
    pub fn app() -> Self {
        Self::new(Uid::App)
    }

    /// The binary will run on a machine that is not a phone.
    pub fn laptop() -> Self {
        Self::shell().with_env("ANDROID_ROOT", "/no/android/here")
    }

    pub fn new(uid: Uid) -> Self {
        let folder = Arc::new(TempDir::new().unwrap());
        let phone = Phone::create(&folder.path().join("phone"), &SIMULATOR);
        Self { environment: phone.env(uid), phone, folder }
    }

    pub fn with_env(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.environment.push((name.into(), value.into()));
        self
    }

    /// The value of one of the phone's variables, such as HOME or PREFIX.
    pub fn path_of(&self, variable: &str) -> PathBuf {
        self.environment.iter().rfind(|(name, _)| name == variable).unwrap().1.clone().into()
    }

    /// A file in the daemon's private folder.
    pub fn state_file(&self, name: &str) -> PathBuf {
        self.path_of("HOME").join(".config/android-mcpd").join(name)
    }

    /// A folder that is not on the phone, and goes with the rig.
    pub fn scratch(&self, name: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(&path).unwrap();
        path
    }

    pub fn write_config(&self, text: &str) {
        std::fs::create_dir_all(self.state_file("")).unwrap();
        std::fs::write(self.state_file("config.toml"), text).unwrap();
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        command.args(args).env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.envs(self.environment.iter().cloned());
        command
    }

    pub fn run(&self, args: &[&str]) -> Finished {
        finish(&mut self.command(args), "")
    }

    pub fn pairing_code(&self, args: &[&str]) -> String {
        let printed = self.run(&[&["pair"], args].concat()).ok();
        printed.lines().next().unwrap().rsplit(' ').next().unwrap().into()
    }

    /// Serves HTTP on a free port.
    pub fn serve(&self, options: &[&str]) -> Daemon {
        Daemon::start(self.clone(), self.command(&["--port", "0"]).args(options))
    }
}
