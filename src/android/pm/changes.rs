//! Removing apps and their data, and changing their permissions.

use std::time::Duration;

use crate::android::refusal::{failure, killed, silent};
use crate::error::Result;
use crate::exec::{Command, Exec, Output, android_user};

/// Removing a large app's files takes a while.
const REMOVAL_TIME: Duration = Duration::from_secs(45);

pub async fn uninstall(exec: &Exec, package: &str) -> Result<()> {
    succeeded("uninstall it", &exec.run(pm("uninstall", package).timeout(REMOVAL_TIME)).await?)
}

pub async fn clear(exec: &Exec, package: &str) -> Result<()> {
    succeeded("clear its data", &exec.run(pm("clear", package).timeout(REMOVAL_TIME)).await?)
}

pub async fn set_permission(exec: &Exec, package: &str, permission: &str, granted: bool) -> Result<()> {
    let verb = if granted { "grant" } else { "revoke" };
    silent(&format!("{verb} the permission"), &exec.run(pm(verb, package).arg(permission)).await?)
}

fn pm(verb: &str, package: &str) -> Command {
    Command::system("pm").args([verb, "--user"]).arg(android_user()).arg(package)
}

pub(super) fn succeeded(attempt: &str, output: &Output) -> Result<()> {
    match output.code {
        _ if output.text().lines().any(|line| line.trim() == "Success") => Ok(()),
        None => Err(killed(attempt)),
        Some(_) => Err(failure(attempt, output)),
    }
}
