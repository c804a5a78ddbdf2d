//! A task's rows on their way: past the query, and to where they go.

use std::sync::Arc;

use mexlab_core::{Monitor, Result, bad_input};
use mexlab_script::LookUp;
use mexlab_table::{Cell, Column, Kind, Stretch, Table};
use serde_json::Value;

use super::conjecture::{Conjecture, Row, Trial};
use super::query::{Origin, Query};
use crate::job::answer::Answer;
use crate::show::{counted, row_object};

/// The most cells of a table that go into a JSON answer.
const MAX_JSON_CELLS: usize = 5_000_000;

const UNKNOWN_VALUE: &str = "as G was asked for a position that is negative, or beyond --to";

pub(crate) enum Destination {
    Nowhere,
    Table(Table),
    Json(Vec<Value>),
}

pub(crate) struct Rows<'a> {
    pub(crate) query: &'a Query,
    monitor: &'a dyn Monitor,
    condition: Option<Conjecture>,
    trial: Option<Trial>,
    destination: Destination,
    /// The rows on which the condition could not be tested.
    untested: u64,
    /// Whether the written columns are the first of each row.
    is_plain: bool,
}

impl<'a> Rows<'a> {
    pub(crate) fn new(query: &'a Query, destination: Destination, monitor: &'a dyn Monitor) -> Self {
        Self {
            monitor,
            query,
            condition: query.condition.as_ref().map(|condition| condition.start(None)),
            trial: query.conjecture.as_ref().map(Trial::new),
            destination,
            untested: 0,
            is_plain: query
                .origins
                .iter()
                .enumerate()
                .all(|(i, origin)| matches!(origin, &Origin::Row(place) if place == i)),
        }
    }

    /// Gives `G` its values.
    pub(crate) fn provide(&mut self, values: &Arc<LookUp>) {
        let conjecture = self.trial.as_mut().map(|trial| &mut trial.conjecture);
        self.condition.iter_mut().chain(conjecture).for_each(|expression| expression.provide(values));
    }

    /// Whether a row meets the condition. `set` is that of a survey's game.
    #[inline]
    pub(crate) fn keeps(&mut self, cells: &[Cell], set: &[u64]) -> Result<bool> {
        let Some(condition) = &mut self.condition else { return Ok(true) };
        let holds = condition.holds(&Row { columns: &self.query.given, cells, set })?;
        self.untested += u64::from(holds.is_none());
        Ok(holds == Some(true))
    }

    /// Its table, if it has one.
    pub(crate) fn table(&mut self) -> Option<&mut Table> {
        if let Destination::Table(table) = &mut self.destination { Some(table) } else { None }
    }

    /// Lets the columns of `heaps` hold those up to `last`. A file's are known only once it has been read.
    pub(crate) fn widen(&mut self, heaps: &[&str], last: u64) -> Result<()> {
        let query = self.query;
        let Some(table) = self.table().filter(|_| Kind::up_to(last) == Kind::Unsigned) else { return Ok(()) };
        let widened = |column: &Column| match heaps.contains(&column.name()) {
            true => Column::new(column.name(), Kind::Unsigned),
            false => column.clone(),
        };
        table.restart(&query.columns.iter().map(widened).collect::<Vec<_>>())
    }

    /// Adds a row, with its extra cells, if it meets the condition.
    #[inline]
    pub(crate) fn push(&mut self, cells: &[Cell]) -> Result<()> {
        if !self.keeps(cells, &[])? {
            return Ok(());
        }
        if let Some(trial) = &mut self.trial {
            trial.add(&Row { columns: &self.query.given, cells, set: &[] })?;
        }
        if matches!(self.destination, Destination::Nowhere) { Ok(()) } else { self.write(cells) }
    }

    /// Adds a row that is known to meet the condition.
    pub(crate) fn write(&mut self, cells: &[Cell]) -> Result<()> {
        let Query { columns, origins, .. } = self.query;
        let chosen: Vec<_> = if self.is_plain {
            Vec::new()
        } else {
            origins.iter().map(|origin| origin.cell(cells)).collect()
        };
        let row = if self.is_plain { &cells[..columns.len()] } else { &chosen };
        match &mut self.destination {
            Destination::Nowhere => {}
            Destination::Table(table) => table.push(row)?,
            Destination::Json(rows) if rows.len() * row.len() > MAX_JSON_CELLS => {
                bad_input!("the table is too large for one JSON object; use --format jsonl, or -o FILE")
            }
            Destination::Json(rows) => {
                let advice = "in one JSON object; use --format jsonl, or -o FILE";
                self.monitor
                    .check()
                    .map_err(|error| error.after(format_args!("with {} rows {advice}", rows.len())))?;
                rows.push(row_object(columns, row).into());
            }
        }
        Ok(())
    }

    /// The table, if rows of `width` cells go there as they are.
    fn direct(&mut self, width: usize) -> Option<&mut Table> {
        let is_direct =
            self.is_plain && self.query.columns.len() == width && self.query.expressions().next().is_none();
        if is_direct { self.table() } else { None }
    }

    pub(crate) fn push_sequence(&mut self, start: u64, values: &[u32]) -> Result<()> {
        if let Some(table) = self.direct(2) {
            return table.push_sequence(start, values);
        }
        (0..)
            .zip(values)
            .try_for_each(|(i, &value)| self.push(&[Cell::Int(start + i), Cell::Int(value.into())]))
    }

    pub(crate) fn push_stretches(&mut self, stretches: &[Stretch]) -> Result<()> {
        if let Some(table) = self.direct(stretches.len()) {
            return table.push_stretches(stretches);
        }
        let mut cells = vec![Cell::Null; stretches.len()];
        (0..stretches[0].codes.len()).try_for_each(|row| {
            cells.iter_mut().zip(stretches).for_each(|(cell, stretch)| *cell = stretch.cell(row));
            self.push(&cells)
        })
    }

    /// Completes the table, and adds it and any verdict to `answer`.
    pub(crate) fn finish(self, answer: &mut Answer) -> Result<()> {
        if let Some(mut trial) = self.trial {
            trial.skip(self.untested);
            let ruling = trial.ruling("row", UNKNOWN_VALUE);
            answer.add(&ruling, ruling.verdict);
        } else if self.untested > 0 {
            answer.json["skipped"] = self.untested.into();
            self.monitor.warn(&format!(
                "--where skipped {}, which it could not test {UNKNOWN_VALUE}",
                counted(self.untested, "row")
            ));
        }
        match self.destination {
            Destination::Nowhere => {}
            Destination::Table(table) => {
                let written = table.finish()?;
                answer.json["rows"] = written.rows.into();
                answer.rows = Some(written.rows);
                answer.sha256 = written.sha256;
                answer.frame = written.frame;
                answer.preview = written.preview;
            }
            Destination::Json(rows) => {
                answer.json["rows"] = rows.len().into();
                answer.json["table"] = rows.into();
            }
        }
        Ok(())
    }
}
