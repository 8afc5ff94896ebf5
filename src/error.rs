//! The one error type. Its text is what a model or a person reads: the cause, then the next step.

use std::fmt::{self, Display};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What a caller can tell apart without reading the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Failed,
    /// Shell rights are needed and missing. Nothing was done.
    NoRights,
    /// A process was killed at its deadline. It may have had its effect.
    TimedOut,
    /// An action was cut off after it started, so it must not be repeated blindly.
    OutcomeUnknown,
}

#[derive(Clone, Debug)]
pub struct Error {
    kind: Kind,
    message: String,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self::of(Kind::Failed, message)
    }

    pub fn of(kind: Kind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub fn outcome_unknown(cause: impl Display) -> Self {
        let cause = cause.to_string();
        Self::of(
            Kind::OutcomeUnknown,
            format!("{}. Outcome unknown: look before repeating.", cause.trim_end_matches('.')),
        )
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

impl std::error::Error for Error {}

/// Says what was being attempted when a library call failed.
pub trait Because<T> {
    fn because(self, attempt: impl Display) -> Result<T>;
}

impl<T, E: Display> Because<T> for Result<T, E> {
    fn because(self, attempt: impl Display) -> Result<T> {
        self.map_err(|cause| Error::new(format!("{attempt}: {cause}")))
    }
}

/// Returns an [`Error`] with a formatted message.
macro_rules! bail {
    ($($message:tt)*) => {
        return Err($crate::error::Error::new(format!($($message)*)))
    };
}
pub(crate) use bail;
