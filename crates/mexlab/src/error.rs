//! Errors, sorted by exit code. Inside this crate they are those of `mexlab_core`, which tell more kinds apart.

use std::fmt;

use crate::show::brief;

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
    ($($message:tt)*) => { return Err(mexlab_core::Error::Input(format!($($message)*)).into()) };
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
            mexlab_core::Error::Closed => Self::Closed,
            mexlab_core::Error::Failed(message) | mexlab_core::Error::Damaged(message) => {
                Self::Failed(brief(&message))
            }
            other => Self::Input(brief(&other.to_string())),
        }
    }
}

impl From<mexlab_table::Error> for Error {
    fn from(error: mexlab_table::Error) -> Self {
        mexlab_core::Error::from(error).into()
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        mexlab_core::Error::from(error).into()
    }
}

/// A refusal of a job's options, and the one at fault, so that a plan can name its line.
#[derive(Debug)]
pub(crate) struct Blamed {
    pub(crate) key: Option<&'static str>,
    pub(crate) error: mexlab_core::Error,
}

impl From<mexlab_core::Error> for Blamed {
    fn from(error: mexlab_core::Error) -> Self {
        Self { key: None, error }
    }
}

impl From<Blamed> for Error {
    fn from(blamed: Blamed) -> Self {
        blamed.error.into()
    }
}

pub(crate) trait Blame<T> {
    /// Blames the option or argument `key`.
    fn blame(self, key: &'static str) -> Result<T, Blamed>;

    /// Also names it in the message, as a flag.
    fn at_flag(self, key: &'static str) -> Result<T, Blamed>;
}

impl<T> Blame<T> for mexlab_core::Result<T> {
    fn blame(self, key: &'static str) -> Result<T, Blamed> {
        self.map_err(|error| Blamed { key: Some(key), error })
    }

    fn at_flag(self, key: &'static str) -> Result<T, Blamed> {
        self.map_err(|error| error.at(format_args!("--{key}"))).blame(key)
    }
}
