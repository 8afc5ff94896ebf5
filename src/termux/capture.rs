//! The camera and the microphone. The app writes to a file, which is gone again before the call returns.

use std::fs;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use tempfile::TempDir;
use tokio::sync::{Mutex, MutexGuard};
use tokio_util::sync::CancellationToken;

use super::request::Request;
use crate::error::{Because, Result, bail};
use crate::exec::Exec;

const FOLDER_PREFIX: &str = "android-mcpd-capture-";
const PHOTO_DEADLINE: Duration = Duration::from_secs(20);
const BITS_PER_SECOND: u32 = 64_000;
/// How often, and how long apart, a recording's file is read while the recorder closes it.
const CLOSING: (u32, Duration) = (30, Duration::from_millis(100));

static BUSY: Mutex<()> = Mutex::const_new(());

/// The id of the first camera that faces `front` or `back`.
pub async fn camera_facing(exec: &Exec, facing: &str) -> Result<String> {
    #[derive(Deserialize)]
    struct Camera {
        id: String,
        /// A number, for an external camera.
        facing: Value,
    }
    let cameras: Vec<Camera> = Request::new("CameraInfo").json(exec).await?;
    match cameras.into_iter().find(|camera| camera.facing == facing) {
        Some(camera) => Ok(camera.id),
        None => bail!("This phone has no {facing} camera."),
    }
}

/// A JPEG, as the camera wrote it.
pub async fn photo(exec: &Exec, camera: &str) -> Result<Vec<u8>> {
    let folder = Folder::new(exec)?;
    let request = Request::new("CameraPhoto").text("camera", camera).text("file", &folder.file());
    request.deadline(PHOTO_DEADLINE).hand_over(exec).await?;
    let photo = folder.read().await;
    if photo.is_empty() {
        bail!(
            "The camera gave no picture (0 bytes). Android denies it to an app in the background, \
             and while another app uses it: bring Termux to the front and try again."
        );
    }
    Ok(photo)
}

/// AAC in an MP4 file. The microphone is switched off as soon as `cancelled` fires.
pub async fn audio(exec: &Exec, length: Duration, cancelled: &CancellationToken) -> Result<Vec<u8>> {
    let folder = Folder::new(exec)?;
    // The app ends the recording at this limit by itself, even if the daemon dies.
    let request = Request::new("MicRecorder").action("record").number("limit", length.as_millis());
    let request = request.text("encoder", "aac").number("bitrate", BITS_PER_SECOND).number("srate", 44_100);
    let answer = request.number("channels", 1).text("file", &folder.file()).send(exec).await?;
    answer.check()?;
    if !answer.raw().starts_with("Recording started") {
        return Err(answer.failure(answer.raw().trim()));
    }
    if cancelled.run_until_cancelled(tokio::time::sleep(length)).await.is_some() {
        for _ in 0..CLOSING.0 {
            let audio = folder.read().await;
            if is_closed(&audio) {
                return Ok(audio);
            }
            tokio::time::sleep(CLOSING.1).await;
        }
    }
    Request::new("MicRecorder").action("quit").send(exec).await?;
    bail!("The recording was not finished, and has been discarded. Bring Termux to the front and try again.")
}

/// Whether an MP4 file has its index, which is written last, and ends where its last box ends.
fn is_closed(mut file: &[u8]) -> bool {
    let mut has_index = false;
    while let Some(([a, b, c, d, name @ ..], rest)) = file.split_first_chunk::<8>() {
        let size = match (u32::from_be_bytes([*a, *b, *c, *d]), rest.first_chunk()) {
            (1, Some(long)) => u64::from_be_bytes(*long),
            (size, _) => size.into(),
        };
        let after = usize::try_from(size).ok().filter(|size| *size >= 8).and_then(|size| file.get(size..));
        let Some(after) = after else { return false };
        has_index |= name == b"moov";
        file = after;
    }
    has_index
}

/// A private folder for one capture, removed when dropped. An app that acts late then has nowhere to write.
struct Folder {
    folder: TempDir,
    _busy: MutexGuard<'static, ()>,
}

impl Folder {
    fn new(exec: &Exec) -> Result<Self> {
        let Ok(_busy) = BUSY.try_lock() else {
            bail!("Another photo or recording is being made, so nothing was done. Try again when it ends.");
        };
        let parent = std::path::absolute(&exec.paths.temp_dir).because("--temp-dir")?;
        // What a daemon left that was killed in mid-capture.
        for entry in fs::read_dir(&parent).into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(FOLDER_PREFIX) {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
        let folder = fs::create_dir_all(&parent)
            .and_then(|()| tempfile::Builder::new().prefix(FOLDER_PREFIX).permissions(private).tempdir_in(&parent));
        Ok(Self { folder: folder.because(format_args!("Cannot write in {}", parent.display()))?, _busy })
    }

    fn file(&self) -> String {
        self.folder.path().join("capture").to_string_lossy().into_owned()
    }

    async fn read(&self) -> Vec<u8> {
        tokio::fs::read(self.file()).await.unwrap_or_default()
    }
}
