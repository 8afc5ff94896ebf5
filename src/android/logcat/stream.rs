//! A command's output, line by line, in constant memory.

use tokio::io::{AsyncRead, AsyncReadExt};

use crate::error::{Because, Result};
use crate::exec::{Child, Command, Ending, Exec};

/// A longer line is cut here.
const BUFFER: usize = 256 << 10;

pub async fn each_line(exec: &Exec, command: &Command, take: impl FnMut(&[u8]) + Send) -> Result<Ending> {
    let Child { stdout, ending, .. } = exec.spawn(command).await?;
    split_lines(stdout, take).await.because(command.name())?;
    ending.await?.in_time(command)
}

/// Lines come without their LF or CRLF.
pub async fn split_lines(mut stdout: impl AsyncRead + Unpin, mut take: impl FnMut(&[u8])) -> std::io::Result<()> {
    let mut take = |line: &[u8]| take(line.strip_suffix(b"\r").unwrap_or(line));
    let mut buffer = vec![0; BUFFER];
    let (mut held, mut is_cut) = (0, false);
    loop {
        let filled = held + stdout.read(&mut buffer[held..]).await?;
        if filled == held {
            break;
        }
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', &buffer[held..filled]).map(|at| held + at) {
            if !std::mem::take(&mut is_cut) {
                take(&buffer[start..end]);
            }
            start = end + 1;
        }
        buffer.copy_within(start..filled, 0);
        held = filled - start;
        if held == BUFFER {
            if !std::mem::replace(&mut is_cut, true) {
                take(&buffer);
            }
            held = 0;
        }
    }
    if held > 0 && !is_cut {
        take(&buffer[..held]);
    }
    Ok(())
}
