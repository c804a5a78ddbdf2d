//! Where a task's rows go.

use mexlab_core::{Result, bad_input};
use mexlab_table::{Cell, Column, Run, Table};
use serde_json::{Map, Value, json};

use crate::answer::Answer;

/// The most cells of a table that go into a JSON answer.
const MAX_JSON_CELLS: usize = 5_000_000;

pub(crate) enum Rows {
    Nowhere,
    Table(Table),
    Json(Vec<Column>, Vec<Value>),
}

impl Rows {
    pub(crate) fn push(&mut self, row: &[Cell]) -> Result<()> {
        match self {
            Self::Nowhere => {}
            Self::Table(table) => table.push(row)?,
            Self::Json(_, rows) if rows.len() * row.len() > MAX_JSON_CELLS => {
                bad_input!("the table is too large for one JSON object; use --format jsonl, or -o FILE")
            }
            Self::Json(columns, rows) => rows.push(row_object(columns, row).into()),
        }
        Ok(())
    }

    pub(crate) fn push_sequence(&mut self, start: u64, values: &[u32]) -> Result<()> {
        if let Self::Table(table) = self {
            return Ok(table.push_sequence(start, values)?);
        }
        (0..)
            .zip(values)
            .try_for_each(|(i, &value)| self.push(&[Cell::Int(start + i), Cell::Int(value.into())]))
    }

    pub(crate) fn push_runs(&mut self, runs: &[Run]) -> Result<()> {
        if let Self::Table(table) = self {
            return Ok(table.push_runs(runs)?);
        }
        (0..runs[0].codes.len())
            .try_for_each(|row| self.push(&runs.iter().map(|run| run.cell(row)).collect::<Vec<_>>()))
    }

    /// Completes the table, and adds it to `answer`.
    pub(crate) fn finish(self, answer: &mut Answer) -> Result<()> {
        match self {
            Self::Nowhere => {}
            Self::Table(table) => {
                let written = table.finish()?;
                answer.json["rows"] = written.rows.into();
                answer.rows = Some(written.rows);
                answer.sha256 = written.sha256;
                answer.frame = written.frame;
                answer.preview = written.preview;
            }
            Self::Json(_, rows) => {
                answer.json["rows"] = rows.len().into();
                answer.json["table"] = rows.into();
            }
        }
        Ok(())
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
