//! Which positions are the rows of a table.

use mexlab_core::Result;
use mexlab_grid::Shape;
use mexlab_table::{Column, Kind, Stretch};
use serde::Serialize;

/// In the order of the codes of outcomes.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
pub(super) enum Only {
    P,
    N,
    D,
}

#[derive(Default)]
pub(super) struct Domain {
    pub(super) names: Vec<String>,
    /// The last position. Each coordinate runs from 0, but that of a sequence from `from`.
    pub(super) last: Vec<u64>,
    pub(super) from: u64,
    /// How far to look for a period that gives distant heaps.
    pub(super) period_to: Option<u64>,
    pub(super) only: Option<Only>,
    pub(super) ascending: bool,
}

impl Domain {
    /// The positions from the origin to the last.
    pub(super) fn positions(&self) -> f64 {
        self.last.iter().map(|&last| last as f64 + 1.0).product()
    }

    pub(super) fn columns(&self) -> impl Iterator<Item = Column> {
        self.names.iter().zip(&self.last).map(|(name, &last)| Column::new(name, Kind::up_to(last)))
    }

    /// The coordinates of so many positions from the place `start`.
    pub(super) fn coordinates(&self, start: u64, count: usize) -> Result<Vec<Stretch<'static>>> {
        if self.last.len() == 1 {
            return Ok(vec![Stretch::integers((0..count as u64).map(|row| start + row))]);
        }
        let shape = Shape::up_to(&self.last)?;
        let places = start as usize..start as usize + count;
        Ok((0..self.last.len())
            .map(|axis| Stretch::integers(shape.coordinate(axis, places.clone())))
            .collect())
    }

    /// The same for any `places`.
    pub(super) fn scattered_coordinates(&self, places: &[usize]) -> Result<Vec<Stretch<'static>>> {
        let shape = Shape::up_to(&self.last)?;
        Ok((0..self.last.len())
            .map(|axis| Stretch::integers(shape.scattered_coordinate(axis, places)))
            .collect())
    }

    /// Drops the rows that are not asked for. `outcome` gives the code of a row's, unless its position is illegal.
    pub(super) fn select(&self, columns: &mut [Stretch], outcome: impl Fn(usize) -> Option<u32>) {
        let has_outcome =
            |&row: &usize| outcome(row).is_some_and(|code| self.only.is_none_or(|only| only as u32 == code));
        let is_in_order = |&row: &usize| {
            !self.ascending || columns[..self.last.len()].is_sorted_by_key(|column| column.codes[row])
        };
        let kept: Vec<_> = (0..columns[0].codes.len()).filter(has_outcome).filter(is_in_order).collect();
        for column in columns {
            column.codes = kept.iter().map(|&row| column.codes[row]).collect();
        }
    }
}
