//! Runs work off the interpreter's thread, which stays free to show progress and to notice Ctrl-C.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use mexlab::Error;
use mexlab_core::Monitor;
use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError, PyValueError};
use pyo3::prelude::*;

const POLL: Duration = Duration::from_millis(50);

static MEMORY_LIMIT: LazyLock<u64> = LazyLock::new(mexlab::default_memory_limit);

/// Gives only the machine's memory limit, to a solver that outlives a call.
pub(crate) struct Machine;

impl Monitor for Machine {
    fn memory_limit(&self) -> u64 {
        *MEMORY_LIMIT
    }
}

#[derive(Default)]
pub(crate) struct Watch {
    pub(crate) stop: Arc<AtomicBool>,
    done: AtomicU64,
    total: AtomicU64,
}

impl Monitor for Watch {
    fn progress(&self, done: u64, total: u64) {
        self.done.store(done, Relaxed);
        self.total.store(total, Relaxed);
    }

    fn should_stop(&self) -> bool {
        self.stop.load(Relaxed)
    }

    fn memory_limit(&self) -> u64 {
        *MEMORY_LIMIT
    }
}

pub(crate) fn exception(error: Error) -> PyErr {
    match error {
        Error::Input(message) => PyValueError::new_err(message),
        Error::Interrupted => PyKeyboardInterrupt::new_err(()),
        other => PyOSError::new_err(other.to_string()),
    }
}

impl Watch {
    /// Runs `work` without the GIL. `progress` is called with the work done and its total.
    pub(crate) fn supervise<T: Send>(
        &self,
        py: Python<'_>,
        progress: Option<Py<PyAny>>,
        work: impl FnOnce(&Self) -> mexlab::Result<T> + Send,
    ) -> PyResult<T> {
        let poll = |py: Python<'_>| {
            py.check_signals()?;
            progress
                .as_ref()
                .map(|show| show.call1(py, (self.done.load(Relaxed), self.total.load(Relaxed))))
                .transpose()
        };
        py.detach(|| {
            std::thread::scope(|scope| {
                let (finished, wait) = channel::<()>();
                let worker = scope.spawn(move || {
                    let _finished = finished;
                    work(self)
                });
                let mut raised = None;
                while raised.is_none() && wait.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                    raised = Python::attach(|py| poll(py).err());
                }
                self.stop.store(raised.is_some(), Relaxed);
                let result = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                self.stop.store(false, Relaxed);
                raised.map_or_else(|| result.map_err(exception), Err)
            })
        })
    }
}
