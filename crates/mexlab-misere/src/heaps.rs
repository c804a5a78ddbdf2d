//! The part that each heap of a game is.

use mexlab_core::{Error, HeapGame, Monitor, Result, bad_input, heap_label, too_large};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::sums::{Part, Position, Sums, position};

/// The most options that the heaps of one game may have together.
const MAX_OPTIONS: usize = 20_000_000;

/// Refuses so many `options`, which the heaps up to `last` have, if they are past the limit.
pub fn require_few(options: usize, last: &[u64]) -> Result<()> {
    if options > MAX_OPTIONS {
        too_large!(
            "misère play has over {MAX_OPTIONS} moves up to heap {}; choose a smaller heap",
            heap_label(last)
        );
    }
    Ok(())
}

/// The heaps of one game that have been added to some [`Sums`].
pub struct Heaps<'a> {
    game: &'a dyn HeapGame,
    coordinates: usize,
    parts: FxHashMap<Box<[u64]>, Part>,
    /// The options of those heaps, and of the ones that wait for their options' heaps.
    options: usize,
}

/// The options of a heap, as far as their heaps have parts.
#[derive(Default)]
struct Found {
    options: Vec<Position>,
    missing: FxHashSet<Box<[u64]>>,
    count: usize,
}

impl<'a> Heaps<'a> {
    /// None yet.
    pub fn new(game: &'a dyn HeapGame) -> Self {
        Self { game, coordinates: game.coordinates().len(), parts: FxHashMap::default(), options: 0 }
    }

    /// The part that `root` is. It is added to `sums`, after all heaps that play can lead to.
    pub fn part(&mut self, sums: &mut Sums, root: &[u64], monitor: &dyn Monitor) -> Result<Part> {
        let mut stack = vec![Box::<[u64]>::from(root)];
        let mut path = FxHashSet::default();
        while let Some(heap) = stack.last().cloned() {
            if self.parts.contains_key(&heap) {
                stack.pop();
                continue;
            }
            let solved = |error: Error| {
                error.after(format_args!("with the moves of {} heaps listed", self.parts.len()))
            };
            let found = self.find_options(&heap, monitor).map_err(solved)?;
            if !path.remove(&heap) {
                self.options += found.count;
            }
            require_few(self.options, root)?;
            if found.missing.is_empty() {
                self.parts.insert(heap, sums.add(found.options));
                continue;
            }
            path.insert(heap);
            if let Some(again) = found.missing.iter().find(|&heap| path.contains(heap)) {
                bad_input!("the rules allow endless play: {} can be reached from itself", heap_label(again));
            }
            // The least is taken first, as its options mostly have parts already.
            let first = stack.len();
            stack.extend(found.missing);
            stack[first..].sort_unstable_by(|a, b| b.cmp(a));
        }
        Ok(self.parts[root])
    }

    /// The part of a heap that has been added.
    pub fn known(&self, heap: &[u64]) -> Part {
        self.parts[heap]
    }

    fn find_options(&self, heap: &[u64], monitor: &dyn Monitor) -> Result<Found> {
        let mut found = Found::default();
        let mut checked = monitor.check();
        self.game.options(heap, monitor, &mut |option| {
            found.count += 1;
            if found.count.is_multiple_of(1 << 12) && checked.is_ok() {
                checked = monitor.check();
            }
            if found.count > MAX_OPTIONS || checked.is_err() {
                return;
            }
            let heaps = option.chunks(self.coordinates);
            found.missing.extend(heaps.clone().filter(|&heap| !self.parts.contains_key(heap)).map(Box::from));
            if found.missing.is_empty() {
                found.options.push(position(heaps.map(|heap| self.parts[heap])));
            }
        })?;
        checked.map(|()| found)
    }
}
