//! Which positions are the rows of a table.

use mexlab_core::{Outcome, Result, bad_input, notation};
use mexlab_grid::Shape;
use mexlab_table::{Column, Kind, Stretch};

use crate::games::Game;
use crate::input::number;

#[derive(Default)]
pub(super) struct Domain {
    pub(super) names: Vec<String>,
    /// The last position. Each coordinate runs from 0, but that of a sequence from `from`.
    pub(super) last: Vec<u64>,
    pub(super) from: u64,
    /// How far to look for a period that gives distant heaps.
    pub(super) period_to: Option<u64>,
    pub(super) only: Option<Outcome>,
    pub(super) ascending: bool,
}

impl Domain {
    pub(super) fn heaps(last: u64) -> Self {
        Self { names: vec!["n".into()], last: vec![last], ..Self::default() }
    }

    /// The positions of `game` up to the limits in `text`.
    pub(super) fn read(text: &str, game: &Game) -> Result<Self> {
        let names = game.rules.coordinates();
        let items = if names.len() == 1 && !text.contains(['(', '[']) {
            vec![text.into()]
        } else {
            notation::items(text)?
        };
        let mut last: Vec<_> = items.iter().map(|item| number::small(item)).collect::<Result<_>>()?;
        match last[..] {
            [each] => last.resize(names.len(), each),
            _ if last.len() == names.len() => {}
            _ => bad_input!("{}; give one limit for all, or one for each", game.shape_in_words()),
        }
        Shape::up_to(&last)?;
        Ok(Self { names, last, ..Self::default() })
    }

    pub(super) fn shape(&self) -> Result<Shape> {
        Shape::up_to(&self.last)
    }

    /// The last heap, if positions are one number.
    pub(super) fn last_heap(&self) -> Option<u64> {
        (self.last.len() == 1).then(|| self.last[0])
    }

    pub(super) fn positions(&self) -> f64 {
        self.last.iter().map(|&last| last as f64 + 1.0).product::<f64>() - self.from as f64
    }

    pub(super) fn columns(&self) -> impl Iterator<Item = Column> {
        self.names.iter().zip(&self.last).map(|(name, &last)| Column::new(name, Kind::up_to(last)))
    }

    /// The coordinates of so many positions from the place `start`.
    pub(super) fn coordinates(&self, start: u64, count: usize) -> Result<Vec<Stretch<'static>>> {
        if self.last.len() == 1 {
            return Ok(vec![Stretch::integers((0..count as u64).map(|row| start + row))]);
        }
        let shape = self.shape()?;
        let places = start as usize..start as usize + count;
        Ok((0..self.last.len())
            .map(|axis| Stretch::integers(shape.coordinate(axis, places.clone())))
            .collect())
    }

    /// Drops the rows that are not asked for. `deciding` has the values that are 0 just for the P-positions.
    pub(super) fn select(&self, columns: &mut [Stretch], deciding: &[u32]) {
        if self.only.is_none() && !self.ascending {
            return;
        }
        let has_outcome =
            |&row: &usize| self.only.is_none_or(|only| only == Outcome::of_zero(deciding[row] == 0));
        let is_in_order = |&row: &usize| {
            !self.ascending || columns[..self.last.len()].is_sorted_by_key(|column| column.codes[row])
        };
        let kept: Vec<_> = (0..deciding.len()).filter(has_outcome).filter(is_in_order).collect();
        for column in columns {
            column.codes = kept.iter().map(|&row| column.codes[row]).collect();
        }
    }
}
