//! The only place that starts a process: here, or through the worker.

mod child;
mod command;
mod local;

use std::sync::Arc;
use std::time::Duration;

pub use child::{Child, Ending, Output};
pub use command::{Command, User};
use tokio::sync::{OnceCell, Semaphore};

use crate::error::{Error, Kind, Result};
use crate::state::{Home, Options, Paths, Privilege};

/// Android kills an app's children past 32, counted over all apps. Each user has slots of its own, so that a hung
/// termux-api cannot hold up the screen.
const APP_SLOTS: usize = 3;
const SHELL_SLOTS: usize = 5;
const SLOT_WAIT: Duration = Duration::from_secs(20);

pub struct Exec {
    pub paths: Paths,
    privilege: Privilege,
    runs_as_shell: OnceCell<bool>,
    app_slots: Arc<Semaphore>,
    shell_slots: Arc<Semaphore>,
}

impl Exec {
    pub fn new(options: &Options, _home: &Home) -> Self {
        Self {
            paths: Paths::from_environment(options.temp_dir.clone()),
            privilege: options.privilege,
            runs_as_shell: OnceCell::new(),
            app_slots: Arc::new(Semaphore::new(APP_SLOTS)),
            shell_slots: Arc::new(Semaphore::new(SHELL_SLOTS)),
        }
    }

    /// Runs a command to its end. Its exit status is not judged: many Android commands fail with exit 0.
    pub async fn run(&self, command: Command) -> Result<Output> {
        self.spawn(&command).await?.output(&command).await
    }

    /// Starts a command whose streams the caller drives. An error means that it was not started.
    pub async fn spawn(&self, command: &Command) -> Result<Child> {
        if command.user == User::Shell && !self.has_shell_rights().await {
            return Err(Error::of(Kind::NoRights, "This needs the shell user's rights. Run `android-mcpd doctor`."));
        }
        let slots = if command.user == User::Shell { &self.shell_slots } else { &self.app_slots };
        let Ok(Ok(slot)) = tokio::time::timeout(SLOT_WAIT, slots.clone().acquire_owned()).await else {
            return Err(Error::new("The phone is busy with other calls, so nothing was done. Try again."));
        };
        local::spawn(command, &self.paths, slot)
    }

    /// Whether commands can run as the shell user now. It never waits on a consent dialog.
    pub async fn has_shell_rights(&self) -> bool {
        let probe = async || {
            let command = Command::system("id").arg("-u").as_app();
            let output = async { local::spawn(&command, &self.paths, ())?.output(&command).await };
            output.await.is_ok_and(|output| matches!(output.text().trim(), "0" | "2000"))
        };
        match self.privilege {
            Privilege::Direct => true,
            Privilege::None => false,
            _ => *self.runs_as_shell.get_or_init(probe).await,
        }
    }

    /// Begins to get shell rights, and says in a sentence what the daemon has.
    pub async fn acquire_rights(&self) -> String {
        self.describe_rights().await
    }

    /// What the daemon has now, in a sentence.
    pub async fn describe_rights(&self) -> String {
        if self.has_shell_rights().await { "shell" } else { "the app's only" }.to_owned()
    }
}

/// The Android user that Termux belongs to, for `--user`.
pub fn android_user() -> u32 {
    const UIDS_PER_USER: u32 = 100_000;
    rustix::process::getuid().as_raw() / UIDS_PER_USER
}
