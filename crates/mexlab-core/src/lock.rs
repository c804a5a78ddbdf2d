//! Keeping other runs out of a folder.

use std::fs::{File, TryLockError};
use std::io;
use std::time::Duration;

use crate::{Error, Monitor, Result};

/// How an attempt to lock a file ended. A lock ends with its process.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lock {
    /// This run has it.
    Held,
    /// Another run has it.
    Busy,
    /// The file system has no locks, as some on clusters do not.
    Unsupported,
}

impl Lock {
    /// Locks `file`, and waits for that until `monitor` says to stop. It never gives [`Busy`](Self::Busy).
    pub fn wait_for(file: &File, monitor: &dyn Monitor) -> Result<Self> {
        loop {
            match Self::take(file, false)? {
                Lock::Busy if monitor.should_stop() => return Err(Error::Interrupted),
                Lock::Busy => std::thread::sleep(Duration::from_millis(20)),
                lock => return Ok(lock),
            }
        }
    }

    /// Tries to lock `file`. A lock that is `shared` keeps out only the others.
    pub fn take(file: &File, shared: bool) -> io::Result<Self> {
        match if shared { file.try_lock_shared() } else { file.try_lock() } {
            Ok(()) => Ok(Self::Held),
            Err(TryLockError::WouldBlock) => Ok(Self::Busy),
            Err(TryLockError::Error(error)) => {
                // The last two are one number on Linux, and two on macOS.
                const UNSUPPORTED: [i32; 4] = [libc::ENOSYS, libc::ENOLCK, libc::EOPNOTSUPP, libc::ENOTSUP];
                if UNSUPPORTED.map(Some).contains(&error.raw_os_error()) {
                    Ok(Self::Unsupported)
                } else {
                    Err(error)
                }
            }
        }
    }
}
