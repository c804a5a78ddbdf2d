//! A heap game as the memoised solver sees it, for the options that a table does not have yet.

use mexlab_core::{Enough, HeapGame, ImpartialGame, Monitor, Result, heap_label, too_large};
use smallvec::SmallVec;

/// The most numbers in the options of one heap that wait for their values.
const MAX_WAITING: usize = 1 << 25;

/// The coordinates of a sum of heaps, in one list.
pub(crate) type Heaps = SmallVec<[u64; 2]>;

pub(crate) struct Outside<'a> {
    pub(crate) game: &'a dyn HeapGame,
    pub(crate) coordinates: usize,
    pub(crate) monitor: &'a dyn Monitor,
}

/// The options of `heap` that must wait for a search, as `settle` could not deal with them.
#[inline]
pub(crate) fn waiting_options(
    game: &dyn HeapGame,
    heap: &[u64],
    monitor: &dyn Monitor,
    mut settle: impl FnMut(&[u64]) -> bool,
) -> Result<Vec<Heaps>> {
    let enough = Enough::new(monitor);
    let mut waiting = Vec::new();
    let mut numbers = 0;
    let listed = game.options(heap, &enough, &mut |option| {
        if numbers > MAX_WAITING {
            enough.stop();
        } else if !settle(option) {
            numbers += option.len().max(2);
            waiting.push(Heaps::from_slice(option));
        }
    });
    if enough.is_reached() {
        too_large!(
            "{} is too large: it has over {} options that no table holds",
            heap_label(heap),
            waiting.len()
        );
    }
    listed.map(|()| waiting)
}

impl ImpartialGame for Outside<'_> {
    type Position = Heaps;

    fn options(&self, heap: &Heaps) -> Result<Vec<Heaps>> {
        debug_assert_eq!(heap.len(), self.coordinates, "sums fall into parts, and misère tables have none");
        waiting_options(self.game, heap, self.monitor, |_| false)
    }

    fn parts(&self, heaps: &Heaps) -> Option<Vec<Heaps>> {
        (heaps.len() != self.coordinates)
            .then(|| heaps.chunks(self.coordinates).map(Heaps::from_slice).collect())
    }

    fn label(&self, heaps: &Heaps) -> Option<String> {
        Some(heaps.chunks(self.coordinates).map(heap_label).collect::<Vec<_>>().join(" + "))
    }

    fn size_of(&self, heaps: &Heaps) -> usize {
        size_of::<Heaps>() + if heaps.spilled() { 16 + size_of_val(&heaps[..]) } else { 0 }
    }
}
