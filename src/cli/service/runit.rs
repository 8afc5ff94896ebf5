//! runit's commands, as termux-services installs them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::error::{Result, bail};
use crate::exec::{Command, Exec};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Running(u32),
    /// The daemon ended, and runit will start it again.
    Failed,
    Down,
    Unsupervised,
}

pub struct Runit<'a>(pub &'a Exec);

impl Runit<'_> {
    pub fn require(&self) -> Result<()> {
        if !self.is_installed() {
            bail!("The service needs runit. Run `pkg install termux-services`, then this again.");
        }
        Ok(())
    }

    /// Starts runit itself, which otherwise waits for the next login shell. This fails harmlessly if it is running.
    pub async fn supervise(&self) -> Result<()> {
        let prefix = &self.0.paths.prefix;
        let command = Command::at(self.program("service-daemon")).arg("start").env("PREFIX", prefix.display());
        let folders = [("SVDIR", "var/service"), ("LOGDIR", "var/log")];
        let command =
            folders.iter().fold(command, |command, (name, path)| command.env(name, prefix.join(path).display()));
        self.0.run(command).await.map(drop)
    }

    pub async fn state(&self, service: &Path) -> Result<State> {
        // "run: PATH: (pid 123) 4s; run: log: (pid 122) 4s"
        let status = self.sv("status", service).await?;
        let pid = || status.split_once("(pid ")?.1.split_once(')')?.0.parse().ok();
        Ok(match status.split(':').next() {
            Some("run") => pid().map_or(State::Down, State::Running),
            Some("finish") => State::Failed,
            Some("down") => State::Down,
            _ => State::Unsupervised,
        })
    }

    pub async fn start(&self, service: &Path) -> Result<()> {
        self.sv("up", service).await.map(drop)
    }

    /// Returns once the daemon is gone.
    pub async fn stop(&self, service: &Path) -> Result<()> {
        self.sv("force-stop", service).await.map(drop)
    }

    /// Returns once the daemon, its logger and their supervisor are gone.
    pub async fn forget(&self, service: &Path) -> Result<()> {
        self.sv("force-shutdown", service).await.map(drop)
    }

    /// `sv` also fails when there is nothing to stop, so callers look at the state rather than at its exit status.
    async fn sv(&self, action: &str, service: &Path) -> Result<String> {
        if !self.is_installed() {
            return Ok(String::new());
        }
        let command = Command::at(self.program("sv")).args(["-w", "15", action]).arg(service.display());
        Ok(self.0.run(command.timeout(Duration::from_secs(30))).await?.text().into_owned())
    }

    fn is_installed(&self) -> bool {
        ["sv", "service-daemon"].iter().all(|name| self.program(name).exists())
    }

    fn program(&self, name: &str) -> PathBuf {
        self.0.paths.prefix.join("bin").join(name)
    }
}
