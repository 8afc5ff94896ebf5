//! What a running flow reports. Over HTTP, each event is a line of JSON.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use super::Location;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Progress(Progress),
    /// From `takeScreenshot`: a PNG in base64.
    Screenshot {
        name: String,
        data: String,
    },
    End {
        failure: Option<Box<Failure>>,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Progress {
    /// `depth` counts the blocks that it is in.
    Step { depth: usize, title: String, outcome: Outcome, milliseconds: u64 },
    /// Something that was not done as Maestro would do it.
    Note(String),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// A block, whose own steps follow.
    Begun,
    Passed,
    /// Its condition did not hold.
    Skipped,
    /// It failed for this reason, and is optional.
    Warned(String),
    Failed,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Failure {
    pub at: Location,
    pub title: String,
    pub reason: String,
    pub evidence: Evidence,
}

/// The phone as the failure left it. Where the caller may not have a part, it holds the refusal.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Evidence {
    /// The elements that come nearest to the selector.
    pub nearest: Vec<String>,
    pub outline: String,
    /// A PNG in base64.
    pub screenshot: Option<String>,
    pub crash: String,
    pub log: String,
}

impl Display for Progress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Note(text) => write!(formatter, "note    {text}"),
            Self::Step { depth, title, outcome, milliseconds } => {
                let (word, end) = match outcome {
                    Outcome::Begun => ("", String::new()),
                    Outcome::Passed => ("ok", format!(" ({milliseconds} ms)")),
                    Outcome::Skipped => ("skipped", String::new()),
                    Outcome::Warned(reason) => ("warned", format!(": {reason}")),
                    Outcome::Failed => ("FAILED", String::new()),
                };
                write!(formatter, "{word:8}{}{title}{end}", "  ".repeat(*depth))
            }
        }
    }
}

impl Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}\n{}", self.at, self.title, self.reason)?;
        self.evidence.nearest.iter().try_for_each(|near| write!(formatter, "\nNear: {near}"))
    }
}
