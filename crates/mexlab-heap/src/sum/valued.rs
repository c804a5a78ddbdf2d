//! The values that one game's terms of a sum need.

use std::sync::Arc;

use mexlab_core::{HeapGame, Monitor, Play, Result};
use mexlab_grid::{Grid, grid_for};
use num_bigint::BigUint;

use super::codes::Line;
use super::terms::{Moves, SumOptions, Term};

pub(super) enum Valued {
    /// A game with a theorem, whose heaps may lie far beyond any table.
    Line(Box<Line>),
    Grid(Box<Grid>),
}

impl Valued {
    /// For `terms`, of which there is at least one.
    pub(super) fn new(
        game: &Arc<dyn HeapGame>,
        terms: &[&Term],
        options: &SumOptions,
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        if game.has_period_theorem() {
            let largest = terms.iter().map(|term| &term.heap[0]).max().expect("a game has a term");
            return Ok(Self::Line(Box::new(Line::new(game, largest, options, monitor)?)));
        }
        let heaps: Vec<_> = terms.iter().map(|term| term.words()).collect::<Result<_>>()?;
        Ok(Self::Grid(Box::new(grid_for(game, &heaps, Play::Normal, monitor)?)))
    }

    pub(super) fn value(&self, term: &Term, monitor: &dyn Monitor) -> Result<BigUint> {
        match self {
            Self::Line(line) => Ok(line.value(&term.heap[0])),
            Self::Grid(grid) => Ok(grid.value(&term.words()?, monitor)?.into()),
        }
    }

    /// Adds the options of the term numbered `index` that have the value `target`.
    pub(super) fn find_moves(
        &self,
        index: usize,
        term: &Term,
        target: BigUint,
        moves: &mut Moves,
        monitor: &dyn Monitor,
    ) -> Result<()> {
        let wanted = u64::try_from(&target).ok();
        match self {
            Self::Line(line) if line.sequence.code().is_some() => {
                line.find_moves(index, &term.heap[0], target, moves, monitor)
            }
            Self::Line(line) => moves.add_from_rules(index, term, monitor, |option| {
                Ok(wanted == Some(option.iter().fold(0, |sum, &heap| sum ^ line.small(heap))))
            }),
            Self::Grid(grid) => moves.add_from_rules(index, term, monitor, |option| {
                Ok(wanted == Some(grid.value(option, monitor)?.into()))
            }),
        }
    }
}
