//! What the answers of `period` share, in normal and in misère play.

use mexlab_core::{Evidence, Result};
use mexlab_heap::Periodicity;
use mexlab_table::{Cell, Column, Kind};
use serde::Serialize;

use super::words;
use crate::rows::flow::Rows;
use crate::show;
use crate::source::Source;

#[derive(Serialize)]
pub(super) struct Found<'a> {
    #[serde(flatten)]
    pub(super) source: &'a Source,
    pub(super) status: Evidence,
    pub(super) period: Option<u64>,
    pub(super) preperiod: Option<u64>,
    pub(super) saltus: Option<u64>,
    pub(super) computed_to: u64,
    pub(super) theorem: Option<&'static str>,
    pub(super) outcomes: bool,
}

impl<'a> Found<'a> {
    pub(super) fn new(source: &'a Source, periodicity: &Periodicity, outcomes: bool) -> Self {
        let period = periodicity.period;
        Self {
            source,
            status: periodicity.evidence(),
            period: period.map(|found| found.period),
            preperiod: period.map(|found| found.preperiod),
            saltus: period.map(|found| found.saltus),
            computed_to: periodicity.computed_to,
            theorem: period.and_then(|found| found.theorem).map(|theorem| theorem.name()),
            outcomes,
        }
    }

    pub(super) fn columns() -> Vec<Column> {
        show::columns(&[&words::COLUMNS[..], &[("computed_to", Kind::Int), ("theorem", Kind::Text)]].concat())
    }

    pub(super) fn push_to(&self, rows: &mut Rows) -> Result<()> {
        let numbers = self
            .period
            .zip(self.preperiod)
            .zip(self.saltus)
            .map(|((period, from), saltus)| [period, from, saltus]);
        let shared = words::cells(self.source.name(), self.status.name(), numbers);
        let rest = [Cell::Int(self.computed_to), self.theorem.map_or(Cell::Null, Cell::Text)];
        rows.push(&[&shared[..], &rest].concat())
    }
}
