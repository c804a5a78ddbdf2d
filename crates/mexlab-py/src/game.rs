//! The memoised solver, over any positions that Python can hash.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use mexlab_core::{Error, ImpartialGame, Monitor, Play, Result};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use smallvec::SmallVec;

use crate::function::Function;
use crate::supervise::{Watch, memory_limit};

/// A guess at the bytes that Python keeps for a position.
const POSITION_BYTES: usize = 300;

/// The numbers of the parts of a sum, ascending.
type Sum = SmallVec<[usize; 2]>;

struct Rules {
    function: Function,
    /// Each position so far, and for each its place in that list.
    positions: Py<PyList>,
    numbers: Py<PyDict>,
    stop: Arc<AtomicBool>,
}

impl Rules {
    fn number(&self, position: Bound<'_, PyAny>) -> PyResult<usize> {
        let numbers = self.numbers.bind(position.py());
        if let Some(number) = numbers.get_item(&position)? {
            return number.extract();
        }
        let positions = self.positions.bind(position.py());
        let number = positions.len();
        positions.append(&position)?;
        numbers.set_item(position, number).map(|()| number)
    }

    /// The sum of `others` and `position`.
    fn beside(&self, mut others: Sum, position: Bound<'_, PyAny>) -> PyResult<Sum> {
        self.function.for_each_part(position, |part| self.number(part).map(|number| others.push(number)))?;
        others.sort_unstable();
        Ok(others)
    }
}

impl ImpartialGame for Rules {
    type Position = Sum;

    fn options(&self, sum: &Sum) -> Result<Vec<Sum>> {
        let should_stop = || self.stop.load(Relaxed);
        let mut options = Vec::new();
        for (i, &part) in sum.iter().enumerate() {
            let mut others = sum.clone();
            others.remove(i);
            self.function.attach(|py| {
                let position = self.positions.bind(py).get_item(part)?;
                self.function.for_each_option(&position, should_stop, |option| {
                    self.beside(others.clone(), option).map(|option| options.push(option))
                })
            })?;
        }
        if should_stop() { Err(Error::Interrupted) } else { Ok(options) }
    }

    fn parts(&self, sum: &Sum) -> Option<Vec<Sum>> {
        (sum.len() != 1).then(|| sum.chunks(1).map(Sum::from_slice).collect())
    }

    fn size_of(&self, _: &Sum) -> usize {
        POSITION_BYTES
    }
}

/// The memory limit of the solvers, which outlive their calls. Each call sets it.
struct Limit(AtomicU64);

static LIMIT: Limit = Limit(AtomicU64::new(u64::MAX));

impl Monitor for Limit {
    fn memory_limit(&self) -> u64 {
        self.0.load(Relaxed)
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
    fn new(py: Python<'_>, options: Bound<'_, PyAny>, misere: bool) -> PyResult<Self> {
        let watch = Watch::for_call(None)?;
        let rules = Rules {
            function: Function::new(options)?,
            positions: PyList::empty(py).unbind(),
            numbers: PyDict::new(py).unbind(),
            stop: watch.stop.clone(),
        };
        let play = if misere { Play::Misere } else { Play::Normal };
        Ok(Self { solver: mexlab_core::Solver::new(rules).with_play(play).with_monitor(&LIMIT), watch })
    }

    /// The values of `positions`.
    fn values(
        &self,
        py: Python<'_>,
        positions: Vec<Bound<'_, PyAny>>,
        memory: Option<&str>,
    ) -> PyResult<Vec<u32>> {
        LIMIT.0.store(memory_limit(memory)?, Relaxed);
        let rules = self.solver.game();
        let sums: Vec<_> = positions
            .into_iter()
            .map(|position| rules.beside(Sum::new(), position))
            .collect::<PyResult<_>>()?;
        // More threads would only queue for the GIL.
        let values = || sums.iter().map(|sum| Ok(self.solver.value(sum)?.0)).collect();
        let result = self.watch.supervise(py, None, |_| mexlab::thread_pool(Some(1))?.install(values));
        result.map_err(|error| rules.function.reraise(error))
    }
}
