//! The memoised solver, over positions that Python has numbered.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use mexlab_core::{Error, ImpartialGame, Play};
use pyo3::prelude::*;

use crate::supervise::{Machine, Watch};

/// A guess at the bytes that Python keeps for a position.
const POSITION_BYTES: usize = 300;

struct Rules {
    options: Py<PyAny>,
    stop: Arc<AtomicBool>,
    /// The exception that `options` raised.
    raised: Mutex<Option<PyErr>>,
}

impl ImpartialGame for Rules {
    type Position = u64;

    fn options(&self, position: &u64) -> mexlab_core::Result<Vec<u64>> {
        if self.stop.load(Relaxed) {
            return Err(Error::Interrupted);
        }
        Python::attach(|py| self.options.call1(py, (*position,))?.extract::<Vec<u64>>(py)).map_err(|error| {
            self.raised.lock().map(|mut raised| *raised = Some(error)).ok();
            Error::Failed("the game's function raised an exception".into())
        })
    }

    fn size_of(&self, _: &u64) -> usize {
        POSITION_BYTES
    }
}

#[pyclass(frozen, module = "mexlab._native")]
pub(crate) struct Solver {
    solver: mexlab_core::Solver<'static, Rules>,
    watch: Watch,
}

#[pymethods]
impl Solver {
    #[new]
    fn new(options: Py<PyAny>, misere: bool) -> Self {
        let watch = Watch::default();
        let rules = Rules { options, stop: watch.stop.clone(), raised: Mutex::default() };
        let play = if misere { Play::Misere } else { Play::Normal };
        Self { solver: mexlab_core::Solver::new(rules).with_play(play).with_monitor(&Machine), watch }
    }

    /// The values of `positions`.
    fn values(&self, py: Python<'_>, positions: Vec<u64>) -> PyResult<Vec<u32>> {
        // More threads would only queue for the GIL.
        let values = || positions.iter().map(|position| Ok(self.solver.value(position)?.0)).collect();
        let result = self.watch.supervise(py, None, |_| mexlab::thread_pool(Some(1))?.install(values));
        self.solver.game().raised.lock().ok().and_then(|mut raised| raised.take()).map_or(result, Err)
    }
}
