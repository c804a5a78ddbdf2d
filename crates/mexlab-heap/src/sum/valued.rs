//! The values that one game's terms of a sum need.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use mexlab_core::{Error, HeapGame, Monitor, Result};
use mexlab_grid::{Grid, Setup, Shape};
use num_bigint::BigUint;

use super::codes::Line;
use super::terms::{Moves, SumOptions, Term};
use crate::rules::Ruleset;

/// The heaps that a search may open before a table is tried instead.
const SHORT_SEARCH: u64 = 2000;

pub(super) enum Valued {
    /// A game with a theorem, whose heaps may lie far beyond any table.
    Line(Box<Line>),
    Grid(Box<Grid>),
}

/// Stops a search that is not short. A search asks once for each heap that it opens.
struct Short<'a> {
    whole: &'a dyn Monitor,
    asked: AtomicU64,
}

impl Monitor for Short<'_> {
    fn should_stop(&self) -> bool {
        self.asked.fetch_add(1, Relaxed) >= SHORT_SEARCH || self.whole.should_stop()
    }

    fn outer(&self) -> Option<&dyn Monitor> {
        Some(self.whole)
    }

    fn memory_limit(&self) -> u64 {
        self.whole.memory_limit().min(1 << 26)
    }
}

/// A table up to the `heaps` is far quicker for each heap than a search, but play may reach very few of them.
fn grid_for(game: &Arc<dyn HeapGame>, heaps: &[Vec<u64>], monitor: &dyn Monitor) -> Result<Grid> {
    let grid = |last: &[u64]| Grid::new(game, Shape::up_to(last)?, Setup::default(), [].into_iter(), monitor);
    let mut last = vec![0; heaps[0].len()];
    let search = grid(&last)?;
    let short = Short { whole: monitor, asked: 0.into() };
    match heaps.iter().try_for_each(|heap| search.value(heap, &short).map(drop)) {
        Err(Error::Interrupted | Error::TooLarge(_)) => monitor.check()?,
        ended => return ended.map(|()| search),
    }
    for heap in heaps {
        last.iter_mut().zip(heap).for_each(|(last, &x)| *last = x.max(*last));
    }
    match grid(&last).and_then(|mut table| table.stream(monitor, |_, _| Ok(())).map(|()| table)) {
        // The table is too large, or the rules fail at a heap that play may never reach.
        Err(Error::TooLarge(_) | Error::Input(_)) => Ok(search),
        table => table,
    }
}

impl Valued {
    /// For `terms`, of which there is at least one.
    pub(super) fn new(
        game: &Arc<dyn HeapGame>,
        terms: &[&Term],
        options: &SumOptions,
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        if Ruleset::of(&**game).is_some() || game.largest_take().is_some() {
            let largest = terms.iter().map(|term| &term.heap[0]).max().expect("a game has a term");
            return Ok(Self::Line(Box::new(Line::new(game, largest, options, monitor)?)));
        }
        let heaps: Vec<_> = terms.iter().map(|term| term.words()).collect::<Result<_>>()?;
        Ok(Self::Grid(Box::new(grid_for(game, &heaps, monitor)?)))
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
            Self::Line(line) if Ruleset::of(&*term.game).is_some() => {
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
