//! `screenrecord`. An MP4's index is written by seeking, so it cannot go to a pipe.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use tokio_util::io::SyncIoBridge;
use tokio_util::sync::CancellationToken;

use super::refusal;
use crate::blocking;
use crate::error::{Because, Result, bail};
use crate::exec::{Child, Command, Exec};
use crate::state::Home;
use crate::state::marker::Marker;
use crate::state::secrets::random_id;

const BITS_PER_SECOND: u32 = 4_000_000;
/// For a video of three minutes to pass through the worker.
const COPY_TIME: Duration = Duration::from_secs(120);
/// For the encoder to start and to finish the file.
const GRACE: Duration = Duration::from_secs(6);
/// Begins the name of a video's folder, and of its marker, which stays until the folder is removed.
const PREFIX: &str = "android-mcpd-video-";

/// Records for that long into `video`, and gives it back with its size.
pub async fn record<W: Write + Send + 'static>(
    exec: &Exec,
    home: &Home,
    seconds: u16,
    video: W,
    cancelled: &CancellationToken,
) -> Result<(W, u64)> {
    // Every app may read /data/local/tmp, so the video lies in a folder that only the shell user can enter.
    let name = format!("{PREFIX}{}", random_id());
    let folder = exec.paths.shell_tmp.join(&name);
    let _marker = Marker::new(home, &name, b"");
    let recording = async {
        let made = exec.run(Command::system("mkdir").args(["-m", "700"]).arg(folder.display())).await?;
        if made.code != Some(0) {
            return Err(refusal::failure("make a folder for the video", &made));
        }
        let recorded = cancelled.run_until_cancelled(record_to(exec, seconds, &folder.join("screen.mp4"), video)).await;
        recorded.unwrap_or_else(|| bail!("The call was cancelled, so the recording was stopped and discarded."))
    };
    let recorded = recording.await;
    remove(exec, home, &name).await;
    recorded
}

/// Begins to remove the videos that a killed daemon left.
pub fn remove_leftovers(exec: &Arc<Exec>, home: &Home) {
    for name in Marker::abandoned(home, PREFIX) {
        let (exec, home) = (exec.clone(), home.clone());
        tokio::spawn(async move { remove(&exec, &home, &name).await });
    }
}

async fn remove(exec: &Exec, home: &Home, name: &str) {
    let folder = exec.paths.shell_tmp.join(name);
    match exec.run(Command::system("rm").arg("-rf").arg(folder.display())).await {
        Ok(removed) if removed.code == Some(0) => drop(home.remove(name)),
        _ => tracing::warn!("{} is left behind until the daemon next starts", folder.display()),
    }
}

async fn record_to<W: Write + Send + 'static>(
    exec: &Exec,
    seconds: u16,
    path: &Path,
    mut video: W,
) -> Result<(W, u64)> {
    let command =
        Command::system("screenrecord").arg("--time-limit").arg(seconds).arg("--bit-rate").arg(BITS_PER_SECOND);
    let output = exec.run(command.arg(path.display()).timeout(Duration::from_secs(seconds.into()) + GRACE)).await?;
    if output.code != Some(0) {
        return Err(refusal::failure("record the screen", &output));
    }
    let command = Command::system("cat").arg(path.display()).timeout(COPY_TIME);
    let Child { stdout, ending, .. } = exec.spawn(&command).await?;
    let mut source = std::io::BufReader::with_capacity(256 << 10, SyncIoBridge::new(stdout));
    let save =
        move |_| std::io::copy(&mut source, &mut video).map(|size| (video, size)).because("Cannot save the video");
    let (video, size) = blocking::run(save).await?;
    if ending.await?.in_time(&command)?.code != Some(0) || size == 0 {
        bail!("screenrecord wrote no video. Wake the screen and try again.");
    }
    Ok((video, size))
}
