//! Installing an app. Its APKs are streamed, since the package manager may not read Termux's files.

use std::io::Seek;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio_util::sync::CancellationToken;

use super::changes::succeeded;
use crate::android::apk::Apk;
use crate::android::refusal::failure;
use crate::error::{Because, Error, Result};
use crate::exec::{Child, Command, Exec, Output, android_user};

const CHUNK: usize = 1 << 20;
/// Progress is told at most this often in an install.
const PROGRESS_STEPS: u64 = 50;
/// For each command. Android compiles a large app for minutes, and some phones ask the owner first.
const STEP_TIME: Duration = Duration::from_secs(10 * 60);

pub struct Install<'a> {
    pub exec: &'a Exec,
    pub allow_downgrade: bool,
    /// Heeded until the last byte is sent. After that the install is Android's.
    pub cancelled: &'a CancellationToken,
    /// Takes the bytes sent and their total.
    pub progress: &'a (dyn Fn(u64, u64) + Sync),
}

impl Install<'_> {
    /// `apks` are an app's base and then its splits. All are installed, or none.
    pub async fn run(&self, apks: &[Apk]) -> Result<()> {
        let output = match apks {
            [only] => self.stream(self.begin("install").arg("-S").arg(only.length), only, 0, only.length).await?,
            _ => self.in_session(apks).await?,
        };
        let Err(error) = succeeded("install the APK", &output) else { return Ok(()) };
        let (said, package) = (format!("{}{}", output.text(), output.stderr), &apks[0].identity.package);
        if ["UPDATE_INCOMPATIBLE", "VERSION_DOWNGRADE"].iter().any(|conflict| said.contains(conflict))
            && let Some(copies) = super::details(self.exec, package).await.ok().and_then(|it| it.other_copies())
        {
            return Err(error.reworded(|refusal| format!("{refusal} {copies}")));
        }
        Err(error)
    }

    fn begin(&self, verb: &str) -> Command {
        // -t: Android Studio marks the builds that it runs as test-only.
        let command = Command::system("pm").args([verb, "-r", "-t"]).args(self.allow_downgrade.then_some("-d"));
        command.arg("--user").arg(android_user())
    }

    /// Gives what the commit printed.
    async fn in_session(&self, apks: &[Apk]) -> Result<Output> {
        let total = apks.iter().map(|apk| apk.length).sum();
        let session = create_session(self.exec, self.begin("install-create").arg("-S").arg(total)).await?;
        let write_all = async {
            let mut sent = 0;
            for (index, apk) in apks.iter().enumerate() {
                let command = Command::system("pm").args(["install-write", "-S"]).args([apk.length, session]);
                let output = self.stream(command.arg(format!("{index}.apk")).arg("-"), apk, sent, total).await?;
                if !output.text().contains("Success") {
                    return Err(failure("take one of the APKs, so nothing was installed", &output));
                }
                sent += apk.length;
            }
            Ok(())
        };
        if let Err(error) = write_all.await {
            // Android would keep what was written for days.
            if let Err(error) = abandon_session(self.exec, session).await {
                tracing::warn!("{error}");
            }
            return Err(error);
        }
        self.exec.run(Command::system("pm").arg("install-commit").arg(session).timeout(STEP_TIME)).await
    }

    /// `before` of the `total` bytes went with earlier commands.
    async fn stream(&self, command: Command, apk: &Apk, before: u64, total: u64) -> Result<Output> {
        const UNREADABLE: &str = "Nothing was installed: cannot read the APK";
        let file = apk.file.try_clone().and_then(|mut file| file.rewind().map(|()| file)).because(UNREADABLE)?;
        let command = command.timeout(STEP_TIME);
        let Child { mut stdin, stdout, ending } = self.exec.spawn(&command).await?;
        let send = async move {
            let mut file = tokio::fs::File::from_std(file).take(apk.length);
            let (mut chunk, mut sent, mut told) = (vec![0; CHUNK], before, before);
            loop {
                let length = file.read(&mut chunk).await.because(UNREADABLE)?;
                if length == 0 {
                    break;
                }
                let cancelled = || Error::new("The install was cancelled or paused. Nothing was installed.");
                let written = self.cancelled.run_until_cancelled(stdin.write_all(&chunk[..length])).await;
                // pm stops reading when it refuses the APK, and then says why.
                if written.ok_or_else(cancelled)?.is_err() {
                    break;
                }
                sent += length as u64;
                if sent == total || sent - told >= total / PROGRESS_STEPS {
                    (self.progress)(sent, total);
                    told = sent;
                }
            }
            let _ = stdin.shutdown().await;
            Ok(())
        };
        let mut printed = Vec::new();
        let listen =
            async { stdout.take(CHUNK as u64).read_to_end(&mut printed).await.map_err(Error::outcome_unknown) };
        tokio::try_join!(send, listen)?;
        let ending = ending.await.map_err(Error::outcome_unknown)?.in_time(&command)?;
        Ok(Output { code: ending.code, stdout: printed, stderr: ending.stderr })
    }
}

/// Opens a session for splits and drops it again, which changes nothing.
pub async fn try_session(exec: &Exec) -> Result<()> {
    let create = Command::system("pm").args(["install-create", "--user"]).arg(android_user());
    abandon_session(exec, create_session(exec, create).await?).await
}

async fn create_session(exec: &Exec, command: Command) -> Result<u64> {
    let output = exec.run(command).await?;
    let id =
        |line: &str| line.trim().strip_prefix("Success: created install session [")?.strip_suffix(']')?.parse().ok();
    let session = output.text().lines().find_map(id);
    session.ok_or_else(|| failure("begin the install", &output))
}

async fn abandon_session(exec: &Exec, session: u64) -> Result<()> {
    succeeded("drop the install session", &exec.run(Command::system("pm").arg("install-abandon").arg(session)).await?)
}
