//! A running process, wherever it runs.

use std::borrow::Cow;

use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufRead, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use super::Command;
use crate::error::{Because, Error, Kind, Result, bail};
use crate::text;

pub struct Child {
    /// Drop it to end the process's input.
    pub stdin: Box<dyn AsyncWrite + Send + Unpin>,
    pub stdout: Box<dyn AsyncRead + Send + Unpin>,
    /// Await it once stdout is drained. Dropping it kills the process and its group.
    pub ending: BoxFuture<'static, Result<Ending>>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Ending {
    /// `None` after death by a signal.
    pub code: Option<i32>,
    /// It was killed at its deadline, so its output is incomplete.
    pub timed_out: bool,
    /// The first 64 KiB.
    pub stderr: String,
}

#[derive(Debug)]
pub struct Output {
    /// `None` after death by a signal.
    pub code: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Output {
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.stdout)
    }
}

impl Ending {
    /// Turns a missed deadline into an error.
    pub fn in_time(self, command: &Command) -> Result<Self> {
        if !self.timed_out {
            return Ok(self);
        }
        let seconds = command.timeout.unwrap_or_default().as_secs();
        Err(Error::of(Kind::TimedOut, format!("{} did not finish in {seconds} s and was stopped.", command.name())))
    }
}

impl Child {
    /// Gives it the command's input, and waits for its end.
    pub async fn output(self, command: &Command) -> Result<Output> {
        self.output_given(&command.input[..], command).await
    }

    pub(super) async fn output_given(self, mut input: impl AsyncBufRead + Unpin, command: &Command) -> Result<Output> {
        let Self { mut stdin, stdout, ending } = self;
        let write = async move {
            // A command may exit without reading; its output tells how it went.
            let _ = tokio::io::copy_buf(&mut input, &mut stdin).await;
            let _ = stdin.shutdown().await;
            Ok(())
        };
        let read = async {
            let mut bytes = Vec::new();
            let limit = command.output_limit as u64;
            stdout.take(limit + 1).read_to_end(&mut bytes).await.because(command.name())?;
            if bytes.len() > command.output_limit {
                bail!("{} printed more than the limit of {}.", command.name(), text::size(limit));
            }
            Ok(bytes)
        };
        let ((), stdout) = tokio::try_join!(write, read)?;
        let Ending { code, stderr, .. } = ending.await?.in_time(command)?;
        Ok(Output { code, stdout, stderr })
    }
}
