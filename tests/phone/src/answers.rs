//! Canned answers, which make any command print a capture, fail, stall or die.

use std::fs::File;
use std::io::Write;

use serde::{Deserialize, Serialize};

use crate::Phone;

#[derive(Clone, Debug, Default)]
pub struct Answer {
    pub stdout: Vec<u8>,
    pub stderr: String,
    pub end: End,
    /// How often it is given; `None` for always.
    pub times: Option<u32>,
}

/// What a command does after printing its canned output.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub enum End {
    #[default]
    Success,
    Exit(u8),
    /// Dies of SIGKILL.
    Killed,
    /// Never returns.
    Hang,
    /// Goes on to do its usual work.
    Proceed,
    /// Waits for [`Phone::release`], then does its usual work.
    Hold,
}

impl Answer {
    pub fn stdout(bytes: impl Into<Vec<u8>>) -> Self {
        Self { stdout: bytes.into(), ..Self::default() }
    }

    pub fn stderr(text: impl Into<String>) -> Self {
        Self { stderr: text.into(), ..Self::default() }
    }

    /// No output, only this ending.
    pub fn only(end: End) -> Self {
        Self::default().then(end)
    }

    pub fn then(self, end: End) -> Self {
        Self { end, ..self }
    }

    pub fn times(self, times: u32) -> Self {
        Self { times: Some(times), ..self }
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Rule {
    words: String,
    stdout_file: String,
    stderr: String,
    end: End,
    times: Option<u32>,
}

impl Rule {
    fn applies_to(&self, argv: &[String]) -> bool {
        let (mut words, mut args) = (self.words.split_whitespace(), argv[1..].iter());
        self.times != Some(0) && words.next() == Some(&argv[0]) && words.all(|word| args.any(|arg| arg == word))
    }
}

impl Phone {
    /// Cans the answer of a command. `words` is its name and then any of its arguments, in order: "dumpsys battery" also
    /// matches `dumpsys -t 5 battery`. The newest answer that matches is given.
    pub fn answer(&self, words: &str, answer: Answer) {
        let stdout_file = format!("answer-{:016x}", fastrand::u64(..));
        self.write(&stdout_file, &answer.stdout);
        let rule =
            Rule { words: words.into(), stdout_file, stderr: answer.stderr, end: answer.end, times: answer.times };
        self.rules().change(|rules| rules.insert(0, rule));
    }

    /// Drops the answers canned under these words, and lets the commands that they hold go on.
    pub fn release(&self, words: &str) {
        self.rules().change(|rules| rules.retain(|rule| rule.words != words));
    }

    /// Gives the canned answer, if any, and its exit code. `None` means that the command is to do its usual work.
    pub(crate) fn give_answer(&self, argv: &[String]) -> Option<u8> {
        self.rules().get().iter().find(|rule| rule.applies_to(argv))?;
        let rule = self.rules().change(|rules| {
            let rule = rules.iter_mut().find(|rule| rule.applies_to(argv))?;
            rule.times = rule.times.map(|times| times - 1);
            Some(rule.clone())
        })?;
        eprint!("{}", rule.stderr);
        let mut stdout = std::io::stdout();
        let mut canned = File::open(self.file(&rule.stdout_file)).expect("open a canned answer");
        std::io::copy(&mut canned, &mut stdout).and_then(|_| stdout.flush()).expect("write to stdout");
        match rule.end {
            End::Success => Some(0),
            End::Exit(code) => Some(code),
            End::Killed => crate::commands::die(),
            End::Hang => self.hang(),
            End::Proceed => None,
            End::Hold => {
                self.wait_until(|| self.rules().get().iter().all(|kept| kept.stdout_file != rule.stdout_file));
                None
            }
        }
    }

    fn rules(&self) -> crate::Store<Vec<Rule>> {
        self.store("answers")
    }
}
