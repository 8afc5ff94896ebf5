//! Starts a process on this side, in a group of its own that dies at its deadline or when nobody waits for it.

use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::sync::oneshot;

use super::command::Program;
use super::{Child, Command, Ending};
use crate::error::{Because, Result};
use crate::state::Paths;

/// A frame crosses in ten turns, where the default would take 160. Pages are taken only as they fill.
const PIPE_SIZE: usize = 1 << 20;
const STDERR_LIMIT: u64 = 64 << 10;
/// A process that left the group may hold stderr open for ever.
const STDERR_GRACE: Duration = Duration::from_millis(200);

/// `slot` is held until the process is gone.
pub(super) fn spawn(command: &Command, paths: &Paths, slot: impl Send + 'static) -> Result<Child> {
    let mut process = prepare(command, paths).spawn().because(format_args!("Cannot start {}", command.name()))?;
    let stdin = process.stdin.take().expect("stdin is piped");
    let stdout = process.stdout.take().expect("stdout is piped");
    // A kernel that refuses only makes it slower.
    let _ = rustix::pipe::fcntl_setpipe_size(&stdout, PIPE_SIZE);
    let (report, ending) = oneshot::channel();
    let timeout = command.timeout;
    tokio::spawn(async move {
        supervise(process, timeout, report).await;
        drop(slot);
    });
    let ending = Box::pin(async { ending.await.because("The daemon is stopping") });
    Ok(Child { stdin: Box::new(stdin), stdout: Box::new(stdout), ending })
}

fn prepare(command: &Command, paths: &Paths) -> tokio::process::Command {
    let mut process = match &command.program {
        Program::Path(path) => tokio::process::Command::new(path),
        Program::System(name) => {
            // The rest of the environment stays: app_process needs Android's variables.
            let mut process = tokio::process::Command::new(paths.system_bin.join(name));
            process.env("PATH", &paths.system_bin).env_remove("LD_PRELOAD").env_remove("LD_LIBRARY_PATH");
            process
        }
    };
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"ANDROID_MCPD_")) {
        process.env_remove(name);
    }
    if let Some(folder) = &command.folder {
        process.current_dir(folder);
    }
    // Pipes on all three: system_server refuses Termux's terminal, and a child must never read an MCP client's stdio.
    process.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    process.args(&command.args).envs(command.env.iter().cloned()).process_group(0);
    process
}

struct Group(Pid);

impl Drop for Group {
    fn drop(&mut self) {
        let _ = rustix::process::kill_process_group(self.0, Signal::KILL);
    }
}

async fn supervise(mut process: tokio::process::Child, timeout: Option<Duration>, mut report: oneshot::Sender<Ending>) {
    let group = process.id().and_then(|id| Pid::from_raw(id as i32)).map(Group);
    let stderr = process.stderr.take().expect("stderr is piped");
    let mut errors = Vec::new();
    let mut draining = Box::pin(futures_util::future::maybe_done(drain(stderr, &mut errors)));
    let deadline = async {
        match timeout {
            Some(timeout) => tokio::time::sleep(timeout).await,
            None => std::future::pending().await,
        }
    };
    let timed_out = tokio::select! {
        _ = process.wait() => false,
        () = report.closed() => false,
        () = deadline => true,
        () = async { draining.as_mut().await; std::future::pending().await } => false,
    };
    drop(group);
    let code = process.wait().await.ok().and_then(|status| status.code());
    let _ = tokio::time::timeout(STDERR_GRACE, draining).await;
    let _ = report.send(Ending { code, timed_out, stderr: String::from_utf8_lossy(&errors).into_owned() });
}

async fn drain(mut stream: impl AsyncRead + Unpin, kept: &mut Vec<u8>) {
    let _ = (&mut stream).take(STDERR_LIMIT).read_to_end(kept).await;
    let _ = tokio::io::copy(&mut stream, &mut tokio::io::sink()).await;
}
