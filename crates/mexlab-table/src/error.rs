//! What can go wrong with a table.

use std::io;
use std::path::Path;

use mexlab_core::Error;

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
