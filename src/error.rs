//! The one error type. Its text is what a model or a person reads: the cause, then the next step.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What a caller can tell apart without reading the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Failed,
    /// Shell rights are needed and missing. Nothing was done.
    NoRights,
    /// A process was killed at its deadline. It may have had its effect.
    TimedOut,
}

/// What a failed action did to the phone. Only after `Nothing` is it safe to repeat without looking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Done {
    Nothing,
    /// Some steps happened, and the message says which.
    Part,
    /// It was cut off after it started.
    Unknown,
}

/// Why a call was refused or failed, for the audit log. A message could quote typed text, and this cannot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    Paused,
    SwitchedOff,
    NotGranted,
    Revoked,
    NotApproved,
    ClosedApp,
    Locked,
    Busy,
    BadArguments,
    NoRights,
    TimedOut,
    /// Any other refusal, such as of a control that is not there.
    #[serde(other)]
    NotPossible,
}

/// It is no `std::error::Error`, so that [`Because`] can tell it from a library's error and keep its fields.
#[derive(Clone, Debug)]
pub struct Error {
    kind: Kind,
    done: Done,
    reason: Option<Reason>,
    message: String,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self::of(Kind::Failed, message)
    }

    pub fn of(kind: Kind, message: impl Into<String>) -> Self {
        Self { kind, done: Done::Nothing, reason: None, message: message.into() }
    }

    pub fn outcome_unknown(cause: impl Display) -> Self {
        let cause = cause.to_string();
        let message = format!("{}. Outcome unknown: look before repeating.", cause.trim_end_matches('.'));
        Self { done: Done::Unknown, ..Self::new(message) }
    }

    /// The same failure in other words.
    pub fn reworded(self, reword: impl FnOnce(&str) -> String) -> Self {
        Self { message: reword(&self.message), ..self }
    }

    /// The same failure, after steps that did happen. `steps` says which.
    pub fn after(self, steps: impl Display) -> Self {
        Self { done: self.done.max(Done::Part), ..self.reworded(|message| format!("{steps} {message}")) }
    }

    pub fn for_reason(self, reason: Reason) -> Self {
        Self { reason: Some(reason), ..self }
    }

    pub fn reason(&self) -> Option<Reason> {
        self.reason.or(match self.kind {
            Kind::Failed => None,
            Kind::NoRights => Some(Reason::NoRights),
            Kind::TimedOut => Some(Reason::TimedOut),
        })
    }

    pub fn done(&self) -> Done {
        self.done
    }

    /// Whether the step that failed may have had its effect all the same.
    pub fn is_in_doubt(&self) -> bool {
        self.done == Done::Unknown || self.kind == Kind::TimedOut
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

/// Says what was being attempted when a call failed.
pub trait Because<T> {
    fn because(self, attempt: impl Display) -> Result<T>;
}

impl<T> Because<T> for Result<T> {
    fn because(self, attempt: impl Display) -> Result<T> {
        self.map_err(|error| error.reworded(|cause| format!("{attempt}: {cause}")))
    }
}

impl<T, E: Into<Box<dyn std::error::Error + Send + Sync>> + Display> Because<T> for Result<T, E> {
    fn because(self, attempt: impl Display) -> Result<T> {
        self.map_err(|cause| Error::new(format!("{attempt}: {cause}")))
    }
}

/// Returns an [`Error`] with a formatted message, which may follow a [`Reason`] and `=>`.
macro_rules! bail {
    ($reason:ident => $($message:tt)*) => {
        return Err($crate::error::Error::new(format!($($message)*)).for_reason($crate::error::Reason::$reason))
    };
    ($($message:tt)*) => {
        return Err($crate::error::Error::new(format!($($message)*)))
    };
}
pub(crate) use bail;
