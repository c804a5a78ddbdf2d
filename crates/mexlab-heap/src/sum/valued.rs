//! The values that one game's terms of a sum need.

use std::sync::Arc;

use mexlab_core::{Allowance, Enough, Error, HeapGame, Monitor, Result, heap_label, too_large};
use mexlab_grid::{Grid, Setup, Shape};
use num_bigint::BigUint;

use super::codes::Line;
use super::terms::{Moves, SumOptions, Term};

/// The heaps that a search may open before a table is tried instead.
const SHORT_SEARCH: u64 = 2000;

pub(super) enum Valued {
    /// A game with a theorem, whose heaps may lie far beyond any table.
    Line(Box<Line>),
    Grid(Box<Grid>),
}

/// The count of the numbers in the options of `heap`, up to `MANY`, and the heaps of an option from their midst.
fn count_options(game: &dyn HeapGame, heap: &[u64], monitor: &dyn Monitor) -> Result<(u64, Vec<u64>)> {
    const MANY: u64 = 1 << 20;
    let enough = Enough::new(monitor);
    let mut count = 0;
    let mut next_sample = 0;
    let mut samples = [Vec::new(), Vec::new()];
    let listed = game.options(heap, &enough, &mut |option| {
        count += option.len() as u64;
        if count > next_sample {
            samples = [std::mem::take(&mut samples[1]), option.to_vec()];
            next_sample = 2 * count;
        }
        if count >= MANY {
            enough.stop();
        }
    });
    if !enough.is_reached() {
        listed?;
    }
    Ok((count, std::mem::take(&mut samples[0])))
}

/// Refuses a `heap` that no table holds, for this `cause`, if just its options and theirs would take a search too long.
fn require_searchable(game: &dyn HeapGame, heap: &[u64], cause: &str, monitor: &dyn Monitor) -> Result<()> {
    const MOST_STEPS: u64 = 10_000_000_000;
    let (first, option) = count_options(game, heap, monitor)?;
    let Some(next) = option.chunks(heap.len()).max() else { return Ok(()) };
    if first.saturating_mul(count_options(game, next, monitor)?.0) > MOST_STEPS {
        too_large!(
            "{} is too large: it has too many options for a search, and {cause}; choose a smaller position",
            heap_label(heap)
        );
    }
    Ok(())
}

/// A table up to the `heaps` is far quicker for each heap than a search, but play may reach very few of them.
fn grid_for(game: &Arc<dyn HeapGame>, heaps: &[Vec<u64>], monitor: &dyn Monitor) -> Result<Grid> {
    let grid = |last: &[u64]| Grid::new(game, Shape::up_to(last)?, Setup::default(), [].into_iter(), monitor);
    let mut last = vec![0; heaps[0].len()];
    let search = grid(&last)?;
    // A search looks at its monitor once for each heap that it opens.
    let short = Allowance::of(monitor).looks(SHORT_SEARCH).memory(1 << 26);
    match heaps.iter().try_for_each(|heap| search.value(heap, &short).map(drop)) {
        Ok(()) => return Ok(search),
        // Under so little memory, play that is merely deep passes for endless. A true fault shows again.
        Err(Error::Interrupted | Error::TooLarge(_) | Error::Input(_)) => monitor.check()?,
        Err(error) => return Err(error),
    }
    for heap in heaps {
        last.iter_mut().zip(heap).for_each(|(last, &x)| *last = x.max(*last));
    }
    match grid(&last).and_then(|mut table| table.stream(monitor, |_, _| Ok(())).map(|()| table)) {
        Err(Error::TooLarge(cause)) => heaps
            .iter()
            .try_for_each(|heap| require_searchable(&**game, heap, &cause, monitor))
            .map(|()| search),
        // The rules fail at a heap that play may never reach.
        Err(Error::Input(_)) => Ok(search),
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
        if game.has_period_theorem() {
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
