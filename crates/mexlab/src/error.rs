//! Errors, sorted by exit code.

use std::fmt;

/// Why a job gave no answer.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// Bad input, or a job refused as too large.
    Input(String),
    /// The run failed, as on a full disk or a damaged file.
    Failed(String),
    /// The monitor asked to stop.
    Interrupted,
    /// The reader of the output has gone.
    Closed,
}

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Returns early with [`Error::Input`] and a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::Error::Input(format!($($message)*))) };
}
pub(crate) use refuse;

impl Error {
    /// The command's exit code.
    pub fn exit_code(&self) -> u8 {
        match self {
            Self::Closed => 0,
            Self::Input(_) => 2,
            Self::Failed(_) => 3,
            Self::Interrupted => 130,
        }
    }

    /// Says where the bad input stands.
    pub(crate) fn at(self, place: impl fmt::Display) -> Self {
        if let Self::Input(message) = self { Self::Input(format!("{place}: {message}")) } else { self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Input(message) | Self::Failed(message) => f.write_str(message),
            Self::Interrupted => f.write_str("interrupted"),
            Self::Closed => f.write_str("the output was closed"),
        }
    }
}

impl std::error::Error for Error {}

impl From<mexlab_core::Error> for Error {
    fn from(error: mexlab_core::Error) -> Self {
        match error {
            mexlab_core::Error::Interrupted => Self::Interrupted,
            mexlab_core::Error::Failed(message) => Self::Failed(message),
            other => Self::Input(other.to_string()),
        }
    }
}

impl From<mexlab_table::Error> for Error {
    fn from(error: mexlab_table::Error) -> Self {
        match error {
            mexlab_table::Error::Closed => Self::Closed,
            mexlab_table::Error::Input(message) => Self::Input(message),
            other => Self::Failed(other.to_string()),
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        if error.kind() == std::io::ErrorKind::BrokenPipe {
            Self::Closed
        } else {
            Self::Failed(error.to_string())
        }
    }
}
