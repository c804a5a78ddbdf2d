//! Choosing between a search and a table. A table is far quicker for each heap, but play may reach very few of its heaps.

use std::time::{Duration, Instant};

use mexlab_core::{Allowance, Enough, Error, HeapGame, Monitor, Result};

/// A table that can be filled in turns.
pub(crate) trait Table {
    /// Goes on for as long as `monitor` lets it.
    fn fill_all(&mut self, monitor: &dyn Monitor) -> Result<()>;

    /// About the number of heaps that have a value.
    fn known(&self) -> usize;
}

/// What a cell costs at the least. The search alone gets that long before the table takes any memory.
const CELL_SECONDS: f64 = 4e-9;
/// The search gets this share of the time that the table is expected to take,
const SHARE: f64 = 0.25;
/// but at most so many times what the table has had, as the first heaps may mislead.
const LEAD: f64 = 16.0;
/// The first turn of the table, and its longest while it gets on.
const TURNS: [Duration; 2] = [Duration::from_millis(10), Duration::from_millis(500)];
/// How often a box may grow, and the most options that are looked at on the way.
const MAX_WIDENINGS: usize = 64;
const MAX_OPTIONS: u64 = 1 << 22;

/// The last heap of a box around `last` that holds the options of all its corners, or `last` if none is found.
/// A game that remembers its last move needs one. It is only a guess at where play goes.
pub(crate) fn hull(game: &dyn HeapGame, last: &[u64], monitor: &dyn Monitor) -> Vec<u64> {
    let enough = Enough::new(monitor);
    let (mut wide, mut options) = (last.to_vec(), 0);
    for _ in 0..if last.len() > 1 { MAX_WIDENINGS } else { 0 } {
        let before = wide.clone();
        for choice in 1..1usize << last.len() {
            let corner: Vec<_> = before
                .iter()
                .enumerate()
                .map(|(axis, &x)| if choice >> axis & 1 == 1 { x } else { 0 })
                .collect();
            let listed = game.options(&corner, &enough, &mut |option| {
                option
                    .iter()
                    .enumerate()
                    .for_each(|(place, &x)| wide[place % last.len()] = x.max(wide[place % last.len()]));
                options += 1;
                if options > MAX_OPTIONS {
                    enough.stop();
                }
            });
            if listed.is_err() || enough.is_reached() {
                return last.into();
            }
        }
        if wide == before {
            return wide;
        }
    }
    last.into()
}

/// Takes turns between a `search`, which keeps what it has found, and a table of so many `heaps`, which is `made` if need be.
/// Gives the table if that is full first. Otherwise the search has finished, or must go on alone.
pub(crate) fn race<T: Table>(
    mut search: impl FnMut(&dyn Monitor) -> Result<()>,
    heaps: usize,
    made: impl FnOnce() -> Result<T>,
    monitor: &dyn Monitor,
) -> Result<Option<T>> {
    let mut is_searching = true;
    let mut finishes_within = |seconds: f64| {
        // A search that loses must not have crowded out the table.
        let turn =
            Allowance::of(monitor).time(Duration::from_secs_f64(seconds)).memory(monitor.memory_limit() / 4);
        match is_searching.then(|| search(&turn)) {
            Some(Ok(())) => return Ok(true),
            // With so little memory, play that is merely deep passes for endless. A true fault shows again.
            Some(Err(Error::TooLarge(_) | Error::Input(_))) => is_searching = false,
            Some(Err(Error::Interrupted)) | None => {}
            Some(Err(error)) => return Err(error),
        }
        monitor.check().map(|()| false)
    };
    let mut searched = CELL_SECONDS * heaps as f64;
    if finishes_within(searched)? {
        return Ok(None);
    }
    let mut table = match made() {
        Err(Error::TooLarge(_)) => return Ok(None),
        table => table?,
    };
    let (mut turn, mut spent, mut known) = (TURNS[0], 0.0, 0);
    loop {
        let started = Instant::now();
        match table.fill_all(&Allowance::of(monitor).time(turn)) {
            Ok(()) => return Ok(Some(table)),
            Err(Error::Interrupted) => monitor.check()?,
            // The rules fail at a heap that play may never reach.
            Err(Error::Input(_) | Error::TooLarge(_)) => return Ok(None),
            Err(error) => return Err(error),
        }
        spent += started.elapsed().as_secs_f64();
        let before = std::mem::replace(&mut known, table.known());
        turn = if known > before { (2 * turn).min(TURNS[1].max(turn)) } else { 2 * turn };
        monitor.progress(known as u64, heaps as u64);
        let due = spent * (SHARE * heaps as f64 / known.max(1) as f64).min(LEAD);
        // Each turn of the search starts by going down again to where it was, so they double.
        if due >= 2.0 * searched && finishes_within(due - std::mem::replace(&mut searched, due))? {
            return Ok(None);
        }
    }
}
