//! A heap game as the memoised solver sees it, for the options that a table does not have yet.

use mexlab_core::{HeapGame, ImpartialGame, Monitor, Result, heap_label, too_large};
use smallvec::SmallVec;

/// The most options of one heap that may wait for their values.
pub(crate) const MAX_WAITING: usize = 1 << 24;

/// The coordinates of a sum of heaps, in one list.
pub(crate) type Heaps = SmallVec<[u64; 2]>;

pub(crate) struct Outside<'a> {
    pub(crate) game: &'a dyn HeapGame,
    pub(crate) coordinates: usize,
    pub(crate) monitor: &'a dyn Monitor,
}

pub(crate) fn require_few(waiting: &[Heaps], heap: &[u64]) -> Result<()> {
    if waiting.len() > MAX_WAITING {
        too_large!("{} has over {MAX_WAITING} options that no table holds", heap_label(heap));
    }
    Ok(())
}

impl ImpartialGame for Outside<'_> {
    type Position = Heaps;

    fn options(&self, heap: &Heaps) -> Result<Vec<Heaps>> {
        debug_assert_eq!(heap.len(), self.coordinates, "sums fall into parts, and misère tables have none");
        let mut options = Vec::new();
        self.game.options(heap, self.monitor, &mut |option| {
            if options.len() <= MAX_WAITING {
                options.push(Heaps::from_slice(option));
            }
        })?;
        require_few(&options, heap)?;
        Ok(options)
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
