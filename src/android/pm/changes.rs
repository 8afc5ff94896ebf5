//! Installing and removing apps, their data and their permissions.

use std::fs::File;
use std::io::Seek;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::android::refusal::{failure, killed, silent};
use crate::error::{Because, Error, Result};
use crate::exec::{Child, Command, Exec, Output, android_user};

const CHUNK: usize = 1 << 20;
/// Progress is told at most this often in an install.
const PROGRESS_STEPS: u64 = 50;
/// Removing a large app's files takes a while.
const REMOVAL_TIME: Duration = Duration::from_secs(45);

/// Streams the APK to the package manager. `progress` takes the bytes sent and their total.
pub async fn install(
    exec: &Exec,
    package: &str,
    mut apk: File,
    allow_downgrade: bool,
    timeout: Duration,
    progress: &(dyn Fn(u64, u64) + Sync),
) -> Result<()> {
    const UNREADABLE: &str = "Nothing was installed: cannot read the APK";
    let size = apk.rewind().and_then(|()| apk.metadata()).because(UNREADABLE)?.len();
    // -t: Android Studio marks the builds that it runs as test-only.
    let command = Command::system("pm").args(["install", "-r", "-t"]).args(allow_downgrade.then_some("-d"));
    let command = command.arg("--user").arg(android_user()).arg("-S").arg(size).timeout(timeout);
    let Child { mut stdin, stdout, ending } = exec.spawn(&command).await?;
    let send = async move {
        let mut apk = tokio::fs::File::from_std(apk).take(size);
        let (mut chunk, mut sent, mut told) = (vec![0; CHUNK], 0, 0);
        loop {
            let length = apk.read(&mut chunk).await.because(UNREADABLE)?;
            // pm stops reading when it refuses the APK, and then says why.
            if length == 0 || stdin.write_all(&chunk[..length]).await.is_err() {
                break;
            }
            sent += length as u64;
            if sent == size || sent - told >= size / PROGRESS_STEPS {
                progress(sent, size);
                told = sent;
            }
        }
        let _ = stdin.shutdown().await;
        Ok(())
    };
    let mut printed = Vec::new();
    let listen = async { stdout.take(CHUNK as u64).read_to_end(&mut printed).await.map_err(Error::outcome_unknown) };
    tokio::try_join!(send, listen)?;
    let ending = ending.await.map_err(Error::outcome_unknown)?.in_time(&command)?;
    let output = Output { code: ending.code, stdout: printed, stderr: ending.stderr };
    let Err(error) = succeeded("install the APK", &output) else { return Ok(()) };
    let said = format!("{}{}", output.text(), output.stderr);
    if ["UPDATE_INCOMPATIBLE", "VERSION_DOWNGRADE"].iter().any(|conflict| said.contains(conflict))
        && let Some(copies) = super::details(exec, package).await.ok().and_then(|details| details.other_copies())
    {
        return Err(error.reworded(|refusal| format!("{refusal} {copies}")));
    }
    Err(error)
}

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

fn succeeded(attempt: &str, output: &Output) -> Result<()> {
    match output.code {
        _ if output.text().lines().any(|line| line.trim() == "Success") => Ok(()),
        None => Err(killed(attempt)),
        Some(_) => Err(failure(attempt, output)),
    }
}
