//! Child processes whose output a test reads.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex};

use rustix::process::{Pid, Signal, kill_process};

use super::{PATIENCE, eventually};

pub struct Finished {
    pub success: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    /// Its stdout, trimmed. It must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert!(self.success, "failed:\n{}{}", self.stdout, self.stderr);
        self.stdout.trim().to_owned()
    }

    /// Its stderr. It must have failed.
    #[track_caller]
    pub fn err(self) -> String {
        assert!(!self.success, "succeeded:\n{}{}", self.stdout, self.stderr);
        self.stderr
    }
}

/// Runs a command to its end, with `input` on its stdin.
pub fn finish(command: &mut Command, input: &str) -> Finished {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.to_owned());
    std::thread::spawn(move || stdin.write_all(input.as_bytes()));
    let output = child.wait_with_output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Finished { success: output.status.success(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

/// A process that is ended when this is dropped.
pub struct Running {
    child: Child,
    stdin: Option<ChildStdin>,
    stdout: Mutex<Receiver<String>>,
    printed: Arc<Mutex<String>>,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let printed = Arc::default();
        lines(child.stderr.take().unwrap(), &printed);
        let stdout = Mutex::new(lines(child.stdout.take().unwrap(), &printed));
        Self { stdin: child.stdin.take(), child, stdout, printed }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn write_line(&mut self, line: impl std::fmt::Display) {
        writeln!(self.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    pub fn close_stdin(&mut self) {
        self.stdin = None;
    }

    /// The next line of stdout that holds `part`.
    #[track_caller]
    pub fn line_with(&self, part: &str) -> String {
        let stdout = self.stdout.lock().unwrap();
        loop {
            let Ok(line) = stdout.recv_timeout(PATIENCE) else {
                panic!("no line with {part:?} in:\n{}", self.printed())
            };
            if line.contains(part) {
                return line;
            }
        }
    }

    /// Both streams so far.
    pub fn printed(&self) -> String {
        self.printed.lock().unwrap().clone()
    }

    pub fn signal(&mut self, signal: Signal) -> ExitStatus {
        if self.child.try_wait().unwrap().is_none() {
            kill_process(Pid::from_child(&self.child), signal).unwrap();
        }
        self.wait()
    }

    pub fn wait(&mut self) -> ExitStatus {
        eventually("the process ends", || self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.signal(Signal::TERM);
    }
}

fn lines(stream: impl Read + Send + 'static, printed: &Arc<Mutex<String>>) -> Receiver<String> {
    let (sender, receiver) = channel();
    let printed = printed.clone();
    std::thread::spawn(move || {
        for line in BufReader::new(stream).lines().map_while(Result::ok) {
            printed.lock().unwrap().extend([&line, "\n"]);
            let _ = sender.send(line);
        }
    });
    receiver
}
