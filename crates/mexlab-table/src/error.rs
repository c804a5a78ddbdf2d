//! What can go wrong with a table.

use std::io;
use std::path::Path;

/// Why a table could not be read or written.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A path, a format or a file's contents are not valid.
    #[error("{0}")]
    Input(String),
    /// The disk failed or is full, or a file is damaged.
    #[error("{0}")]
    Failed(String),
    /// The reader of the output has gone.
    #[error("the output was closed")]
    Closed,
}

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl From<Error> for mexlab_core::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Input(message) => Self::Input(message),
            Error::Failed(message) => Self::Failed(message),
            Error::Closed => Self::Closed,
        }
    }
}

/// Turns the failure to `act` on `path` into an error that says whose fault it is.
pub(crate) fn io_error<'a>(act: &'a str, path: &'a Path) -> impl Fn(io::Error) -> Error + 'a {
    use io::ErrorKind::*;
    move |error| {
        let message = format!("cannot {act} {}: {error}", path.display());
        match error.kind() {
            BrokenPipe => Error::Closed,
            NotFound | PermissionDenied | IsADirectory | NotADirectory | InvalidFilename | InvalidInput => {
                Error::Input(message)
            }
            _ => Error::Failed(message),
        }
    }
}
