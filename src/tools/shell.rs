//! Running a shell command.

use std::collections::VecDeque;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};

use super::{Call, Plan, Reply, Tool, Toolset};
use crate::error::{Error, Result, bail};
use crate::exec::{Child, Command, Ending, User};
use crate::text::{quoted, shorten, size};

pub const TOOLSET: Toolset = Toolset { name: "shell", on_by_default: false, tools };

/// Of long output, this much of the start and as much of the end is kept.
const STDOUT_HALF: usize = 11_000;
const STDERR_SHOWN: usize = 8_000;

fn tools() -> Vec<Tool> {
    let description = "Runs a line with sh on the phone. Returns its exit status, stdout and stderr. \
                       Choose it only when no other tool does the job; what it starts in the background ends with it.";
    vec![Tool::changes("run_shell", description, run_shell).destructive().open_world()]
}

#[derive(Deserialize, JsonSchema)]
struct Args {
    command: String,
    /// termux has Termux's programs and files; shell is adb's user, for am, pm, input and dumpsys
    #[serde(default)]
    user: Who,
    /// Seconds until it is killed; default 30
    #[schemars(range(min = 1, max = 50))]
    timeout: Option<f64>,
    #[serde(default)]
    stdin: String,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(extend("x-aliases" = { "app": "termux", "adb": "shell" }))]
enum Who {
    #[default]
    Termux,
    Shell,
}

async fn run_shell(call: Call, args: Args) -> Result<Plan> {
    if args.command.trim().is_empty() {
        bail!("The argument command is empty.");
    }
    call.apps().await.check_unlimited("A shell reaches every app")?;
    let (user, who) = match args.user {
        Who::Termux => (User::App, "Termux's user"),
        Who::Shell => (User::Shell, "the shell user"),
    };
    Ok(Plan::new(format!("run {} as {who}", quoted(&args.command)), async move {
        // Ends before the call does, so that the output so far can still be sent.
        let limit = Duration::from_secs_f64(args.timeout.unwrap_or(30.0))
            .min(call.time_left().saturating_sub(Duration::from_secs(1)));
        let mut command = Command::script(&args.command.replace("\r\n", "\n"), user, &call.exec().paths).timeout(limit);
        if let (User::App, Some(home)) = (user, std::env::home_dir()) {
            command = command.in_folder(home);
        }
        let child = call.exec().spawn(&command).await?;
        let finished = call.cancelled.run_until_cancelled(finish(child, args.stdin)).await;
        let (stdout, ending) = finished
            .ok_or_else(|| Error::outcome_unknown("The call was cancelled or paused, so the command was killed"))??;
        Ok(report(&stdout, &ending, limit))
    }))
}

async fn finish(Child { mut stdin, stdout, ending }: Child, input: String) -> Result<(String, Ending)> {
    // A command need not read its input.
    let write = async move { drop((stdin.write_all(input.as_bytes()).await, stdin.shutdown().await)) };
    let (stdout, ending, ()) = tokio::join!(both_ends(stdout), ending, write);
    Ok((stdout, ending?))
}

async fn both_ends(mut stream: impl AsyncRead + Unpin) -> String {
    let (mut start, mut end, mut dropped) = (Vec::new(), VecDeque::<u8>::new(), 0);
    let _ = (&mut stream).take(STDOUT_HALF as u64).read_to_end(&mut start).await;
    let mut chunk = vec![0; 64 << 10];
    while let Ok(length @ 1..) = stream.read(&mut chunk).await {
        end.extend(&chunk[..length]);
        dropped += end.drain(..end.len().saturating_sub(STDOUT_HALF)).len() as u64;
    }
    if dropped > 0 {
        start.extend(format!("\n[{} left out. Pipe through grep, head or tail for it.]\n", size(dropped)).bytes());
    }
    start.extend(end);
    String::from_utf8_lossy(&start).into_owned()
}

fn report(stdout: &str, Ending { code, timed_out, stderr }: &Ending, limit: Duration) -> Reply {
    let mut text = match code {
        _ if *timed_out => {
            format!("Killed, with all that it started, after {} s. It may have done part of its work.", limit.as_secs())
        }
        Some(code) => format!("Exit status {code}."),
        None => "Killed by a signal.".into(),
    };
    let cut = if stderr.len() > STDERR_SHOWN { "\n[Cut. Send stderr to a file for the rest.]" } else { "" };
    for (name, stream, note) in [("stdout", stdout, ""), ("stderr", shorten(stderr, STDERR_SHOWN), cut)] {
        if !stream.is_empty() {
            text += &format!("\n{name}:\n{}{note}", stream.trim_end_matches('\n'));
        }
    }
    Reply { failed: *timed_out, ..Reply::text(text) }
}
