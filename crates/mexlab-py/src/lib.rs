//! The private module `mexlab._native`. The Python package gives it its public form.

mod function;
mod game;
mod heaps;
mod supervise;

use std::ffi::OsString;
use std::path::PathBuf;

use mexlab::{Job, Report, Settings, thread_pool};
use mexlab_core::Account;
use mexlab_table::Target;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::heaps::Given;
use crate::supervise::{Watch, exception, memory_limit};

/// A table that any Arrow library can take over without a copy.
#[pyclass(frozen, module = "mexlab._native")]
struct Frame(mexlab_table::Frame);

#[pymethods]
impl Frame {
    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Py<PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        // The protocol lets a producer keep its own schema.
        drop(requested_schema);
        PyCapsule::new_with_value(py, self.0.to_c_stream(), c"arrow_array_stream")
    }
}

/// Runs a job, by the threads, the choice of portable code and the memory of a `config`. Gives its JSON, its words, its table and its notes.
#[pyfunction]
fn run(
    py: Python<'_>,
    command: &str,
    options: Vec<(String, String)>,
    games: Vec<Py<Given>>,
    config: (Option<usize>, bool, Option<String>),
    progress: Option<Py<PyAny>>,
) -> PyResult<(String, String, Option<Frame>, Vec<String>)> {
    let (threads, portable, memory) = config;
    let mut settings = Settings::default();
    settings.portable = portable;
    settings.target = Some(Target::Memory);
    let games: Vec<_> = games.iter().map(|game| game.get().0.clone()).collect();
    let answer = Watch::for_call(memory.as_deref())?.supervise(py, progress, |watch| {
        let job = games
            .iter()
            .fold(Job::new(command, options)?, |job, game| job.with_game(&game.name, game.clone()));
        thread_pool(threads)?.install(|| job.run(&settings, watch))
    });
    let answer =
        answer.map_err(|error| games.iter().fold(error, |error, game| game.function.reraise(error)))?;
    Ok((answer.json.to_string(), answer.text, answer.frame.map(Frame), answer.notes))
}

/// The mask that `stats` reports for values that occur so many times each.
#[pyfunction]
fn rare_mask(counts: Vec<u64>, is_grundys_game: bool) -> u32 {
    mexlab_heap::rare_mask(counts.into_iter(), is_grundys_game)
}

/// Whether `text` is meant as a file and not as a game.
#[pyfunction]
fn names_file(text: &str) -> bool {
    mexlab::names_file(text)
}

/// Runs the command line, and gives its exit code.
#[pyfunction]
fn main(py: Python<'_>, arguments: Vec<OsString>) -> u32 {
    py.detach(|| mexlab::cli::main(arguments)).into()
}

/// Runs a task within the `memory` of its whole process, until `poll` raises.
#[pyfunction]
fn run_task(
    py: Python<'_>,
    task: &str,
    threads: Option<usize>,
    memory: Option<&str>,
    poll: Py<PyAny>,
) -> PyResult<String> {
    let limit = memory_limit(memory)?.min(memory_limit(None)?);
    Watch::new(Account::of_process(limit)).supervise(py, Some(poll), |watch| {
        thread_pool(threads)?.install(|| mexlab::Batch::run_task(task, watch))
    })
}

#[pyfunction]
fn abandon_task(py: Python<'_>, task: &str, cause: &str) -> PyResult<String> {
    py.detach(|| mexlab::Batch::abandon_task(task, cause)).map_err(exception)
}

#[pyclass(frozen, module = "mexlab._native")]
struct Batch(mexlab::Batch);

fn unpack(report: Report) -> (String, String, u32) {
    (report.json.to_string(), report.text, report.exit_code.into())
}

#[pymethods]
impl Batch {
    #[new]
    fn new(py: Python<'_>, plan: Option<PathBuf>, out_dir: PathBuf, memory: Option<&str>) -> PyResult<Self> {
        Watch::for_call(memory)?
            .supervise(py, None, |watch| mexlab::Batch::open(plan.as_deref(), &out_dir, watch))
            .map(Self)
    }

    fn run(
        &self,
        py: Python<'_>,
        threads: Option<usize>,
        memory: Option<&str>,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<(String, String, u32)> {
        Watch::for_call(memory)?
            .supervise(py, progress, |watch| self.0.run(&thread_pool(threads)?, false, watch))
            .map(unpack)
    }

    fn tasks(&self) -> Vec<Vec<String>> {
        self.0.tasks()
    }

    fn finish(&self, py: Python<'_>, results: Vec<String>) -> PyResult<(String, String, u32)> {
        py.detach(|| self.0.finish(&results)).map(unpack).map_err(exception)
    }
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<Batch>()?;
    module.add_class::<Frame>()?;
    module.add_class::<Given>()?;
    module.add_class::<game::Solver>()?;
    module.add_function(wrap_pyfunction!(abandon_task, module)?)?;
    module.add_function(wrap_pyfunction!(main, module)?)?;
    module.add_function(wrap_pyfunction!(names_file, module)?)?;
    module.add_function(wrap_pyfunction!(rare_mask, module)?)?;
    module.add_function(wrap_pyfunction!(run, module)?)?;
    module.add_function(wrap_pyfunction!(run_task, module)?)
}
