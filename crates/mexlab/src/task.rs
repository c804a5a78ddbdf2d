//! A job whose input has been read and checked, and what running it gives.

use std::path::PathBuf;

use mexlab_core::Monitor;
use mexlab_table::{Cell, Column, Format, Frame, Table, Target};
use serde_json::{Map, Value, json};

use crate::error::{Error, Result, refuse};
use crate::machine::require_disk;

/// The most cells of a table that go into a JSON answer.
const MAX_JSON_CELLS: usize = 5_000_000;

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
}

/// What a job found.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Answer {
    /// The answer as one JSON object.
    pub json: Value,
    /// The answer in words.
    pub text: String,
    /// Whether a claim is refuted, or sequences differ.
    pub refuted: bool,
    /// The rows of its table, if it made one.
    pub rows: Option<u64>,
    /// The SHA-256 of its output.
    pub sha256: Option<String>,
    /// Its table, if that went to memory.
    pub frame: Option<Frame>,
    /// Its table, if that went to a preview.
    pub preview: Option<String>,
    /// What the user should know besides, such as damage that was repaired.
    pub notes: Vec<String>,
}

impl Answer {
    pub(crate) fn new(json: Value, text: String) -> Self {
        Self { json, text, ..Self::default() }
    }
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

pub(crate) trait Task: Send + Sync {
    /// The job in one spelling, without paths, threads or method.
    fn describe(&self) -> Value;

    /// The columns of its table, if it can make one.
    fn columns(&self) -> Vec<Column> {
        Vec::new()
    }

    /// Whether the table is the point, and not an extra that `-o` asks for.
    fn makes_table(&self) -> bool {
        false
    }

    fn estimate(&self) -> Estimate {
        Estimate::default()
    }

    /// Refuses the job if it is past a limit.
    fn check(&self, _monitor: &dyn Monitor) -> Result<()> {
        Ok(())
    }

    fn run(&self, settings: &Settings, monitor: &dyn Monitor, rows: &mut Rows) -> Result<Answer>;
}

/// Where a task's rows go.
pub(crate) struct Rows {
    sink: Sink,
    /// The first failure, which a solver's callback can only pass on as a request to stop.
    failure: Option<Error>,
}

enum Sink {
    Nowhere,
    Table(Table),
    Json(Vec<Column>, Vec<Value>),
}

impl Rows {
    fn stop_on(&mut self, result: Result<()>) -> mexlab_core::Result<()> {
        result.map_err(|error| {
            self.failure.get_or_insert(error);
            mexlab_core::Error::Interrupted
        })
    }

    pub(crate) fn push(&mut self, row: &[Cell]) -> mexlab_core::Result<()> {
        let result = match &mut self.sink {
            Sink::Nowhere => Ok(()),
            Sink::Table(table) => table.push(row).map_err(Error::from),
            Sink::Json(_, rows) if rows.len() * row.len() > MAX_JSON_CELLS => Err(Error::Input(
                "the table is too large for one JSON object; use --format jsonl, or -o FILE".into(),
            )),
            Sink::Json(columns, rows) => {
                rows.push(row_object(columns, row).into());
                Ok(())
            }
        };
        self.stop_on(result)
    }

    pub(crate) fn push_sequence(&mut self, start: u64, values: &[u32]) -> mexlab_core::Result<()> {
        if let Sink::Table(table) = &mut self.sink {
            let result = table.push_sequence(start, values);
            return self.stop_on(result.map_err(Error::from));
        }
        (0..)
            .zip(values)
            .try_for_each(|(i, &value)| self.push(&[Cell::Int(start + i), Cell::Int(value.into())]))
    }
}

pub(crate) fn row_object(columns: &[Column], row: &[Cell]) -> Map<String, Value> {
    let value = |cell: &Cell| match *cell {
        Cell::Int(value) => json!(value),
        Cell::Bool(value) => json!(value),
        Cell::Text(text) => json!(text),
        _ => Value::Null,
    };
    columns.iter().map(|column| column.name().into()).zip(row.iter().map(value)).collect()
}

/// Where a job's own options send its output.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Output {
    Unnamed,
    Table(Target),
    /// The JSON answer, in a file.
    Answer(PathBuf),
}

/// A task with its output.
pub(crate) struct Prepared {
    pub(crate) task: Box<dyn Task>,
    pub(crate) output: Output,
}

impl Prepared {
    /// The bytes that its file is expected to take.
    pub(crate) fn output_bytes(&self, rows: f64) -> f64 {
        let columns = self.task.columns().len() as f64;
        rows * match &self.output {
            Output::Table(Target::File(_, Format::Parquet)) => columns / 2.0,
            Output::Table(Target::File(_, Format::JsonLines)) | Output::Answer(_) => 14.0 * columns,
            Output::Table(Target::File(..)) => 5.0 * columns,
            _ => 0.0,
        }
    }

    /// Refuses the job if it is past a limit, or its table cannot go where it should.
    pub(crate) fn check(&self, monitor: &dyn Monitor) -> Result<()> {
        self.task.check(monitor)?;
        if let Output::Table(target) = &self.output {
            if self.task.columns().is_empty() {
                refuse!("this command gives an answer and no table; end the output's name in .json");
            }
            target.check(&self.task.columns())?;
            if let Target::File(path, _) = target {
                require_disk(path, self.output_bytes(self.task.estimate().rows))?;
            }
        }
        Ok(())
    }

    pub(crate) fn run(&self, settings: &Settings, monitor: &dyn Monitor) -> Result<Answer> {
        self.check(monitor)?;
        let (task, columns) = (&self.task, self.task.columns());
        let target = match (&self.output, &settings.target) {
            (Output::Table(target), _) => Some(target),
            // In memory a table costs nothing to have, so it is made even as an extra.
            (Output::Unnamed, Some(Target::Memory)) if !columns.is_empty() => {
                let bytes = task.estimate().memory + 6.0 * task.estimate().rows * columns.len() as f64;
                monitor.require_memory(bytes, "the table", "ask for fewer rows, or write it to a file")?;
                Some(&Target::Memory)
            }
            (Output::Unnamed, target) => target.as_ref().filter(|_| task.makes_table()),
            (Output::Answer(path), _)
                if path.parent().is_some_and(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) =>
            {
                refuse!("cannot write {}: its folder does not exist", path.display())
            }
            (Output::Answer(_), _) => None,
        };
        let sink = match target {
            Some(target) => Sink::Table(target.open(&columns, &task.describe().to_string())?),
            None if task.makes_table() => Sink::Json(columns, Vec::new()),
            None => Sink::Nowhere,
        };
        let mut rows = Rows { sink, failure: None };
        let result = task.run(settings, monitor, &mut rows);
        let mut answer = rows.failure.map_or(result, Err)?;
        match rows.sink {
            Sink::Table(table) => {
                let written = table.finish()?;
                answer.json["rows"] = written.rows.into();
                (answer.rows, answer.sha256, answer.frame, answer.preview) =
                    (Some(written.rows), written.sha256, written.frame, written.preview);
            }
            Sink::Json(_, rows) => {
                (answer.json["rows"], answer.json["table"]) = (rows.len().into(), rows.into())
            }
            Sink::Nowhere => {}
        }
        if let Output::Answer(path) = &self.output {
            answer.sha256 =
                Some(mexlab_table::write_atomically(path, format!("{:#}\n", answer.json).as_bytes())?);
        }
        Ok(answer)
    }
}
