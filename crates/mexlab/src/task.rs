//! A job whose input has been read and checked.

use std::path::PathBuf;

use mexlab_core::{Monitor, Result};
use mexlab_table::{Column, Target};
use serde_json::Value;

use crate::answer::Answer;
use crate::query::Query;
use crate::rows::Rows;

/// How a job is run. Nothing here changes its results.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Settings {
    /// Use no vector instructions.
    pub portable: bool,
    /// Where a table goes if the job names no output. Without it, the rows go into the JSON, under `table`.
    pub target: Option<Target>,
    /// A folder for the checkpoint or the finished parts of a job that names none.
    pub(crate) checkpoint: Option<PathBuf>,
    /// The description of the job being run, which its finished parts are kept under.
    pub(crate) job: String,
}

/// What a job is expected to take.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Estimate {
    /// Of one core.
    pub(crate) seconds: f64,
    pub(crate) memory: f64,
    pub(crate) rows: f64,
    /// The bytes of a checkpoint, if the job can keep one.
    pub(crate) checkpoint: f64,
}

/// What a checkpoint is of.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Checkpointed {
    /// The game as the job names it, and as the checkpoint does.
    pub(crate) name: String,
    pub(crate) rules: String,
    pub(crate) window: Option<u64>,
}

/// The description of a `job`, with those of the `optional` keys that are given. A job without them is then
/// described as earlier releases did, so its outputs still count as done.
pub(crate) fn with_given(mut job: Value, optional: Value) -> Value {
    let is_given = |value: &Value| !value.is_null() && *value != false;
    for (key, value) in optional.as_object().into_iter().flatten().filter(|(_, value)| is_given(value)) {
        job[key] = value.clone();
    }
    job
}

pub(crate) trait Task: Send + Sync {
    /// The job in one spelling, without paths, threads or method.
    fn describe(&self) -> Value;

    /// The columns of its table, if it can make one.
    fn columns(&self) -> Vec<Column> {
        Vec::new()
    }

    /// The columns that follow those in each row, but are written only on request.
    fn extra_columns(&self) -> Vec<Column> {
        Vec::new()
    }

    /// Those of them that its own options ask for.
    fn requested_columns(&self) -> Vec<&str> {
        Vec::new()
    }

    /// The last position of the values that it gives to `G`, if its rows have that function.
    fn last_position(&self) -> Option<Vec<u64>> {
        None
    }

    /// A conjecture to check on its rows, whose verdict stands in the place of its table.
    fn holds(&self) -> Option<&str> {
        None
    }

    /// Whether the table is the point, and not an extra that `-o` asks for.
    fn makes_table(&self) -> bool {
        false
    }

    /// The extension of its output in a plan that names none.
    fn extension(&self) -> &'static str {
        if self.makes_table() { "csv" } else { "json" }
    }

    /// Whether its answer has a verdict, which a plan may expect.
    fn has_verdict(&self) -> bool {
        self.holds().is_some()
    }

    /// The sequence whose values it can keep in a checkpoint.
    fn checkpointed(&self) -> Option<Checkpointed> {
        None
    }

    /// The last heap of that sequence, if its time goes into nothing else. Jobs on one game then share a trial.
    fn last_heap(&self) -> Option<u64> {
        None
    }

    /// Whether what release cc82f52 stored for it under this `query` may be wrong.
    fn is_revised(&self, _query: &Query) -> bool {
        false
    }

    /// What to change if it is too large. Solvers give only the cause, as they know no flags.
    fn way_out(&self) -> Option<String> {
        None
    }

    fn estimate(&self) -> Estimate {
        Estimate::default()
    }

    /// Refuses a `target` that its rows will not suit, though its columns do.
    fn check_target(&self, _target: &Target) -> Result<()> {
        Ok(())
    }

    /// Refuses the job if it is past a limit.
    fn check(&self, _monitor: &dyn Monitor) -> Result<()> {
        Ok(())
    }

    fn run(&self, settings: &Settings, monitor: &dyn Monitor, rows: &mut Rows) -> Result<Answer>;
}
