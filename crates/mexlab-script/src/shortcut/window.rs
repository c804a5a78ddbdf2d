//! The values of some consecutive positions of one line.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use mexlab_core::UNKNOWN;

use super::value_set::ValueSet;

/// The cells of one line.
#[derive(Clone, Copy)]
pub(super) struct Cells<'a> {
    pub(super) table: &'a [AtomicU32],
    /// The cell that place 0 would have. It may lie outside the table, so the arithmetic wraps.
    pub(super) origin: usize,
    pub(super) stride: usize,
}

impl Cells<'_> {
    #[inline]
    pub(super) fn value(&self, place: usize) -> Option<u32> {
        Some(self.table[self.origin.wrapping_add(place * self.stride)].load(Relaxed))
            .filter(|&value| value != UNKNOWN)
    }
}

#[derive(Default)]
pub(super) struct Window {
    pub(super) values: ValueSet,
    places: Range<usize>,
    /// How often each value occurs. A window that only grows, as one that reaches the edge does, has no need of them.
    counts: Option<Vec<u32>>,
    /// The last position whose options it stood for.
    pub(super) used_at: u64,
}

impl Window {
    #[inline]
    pub(super) fn bytes(&self) -> usize {
        size_of_val(self.values.words()) + self.counts.as_ref().map_or(0, |counts| 4 * counts.capacity())
    }

    /// Moves on to `places`, by adding and removing only what differs. Gives `None` if a value there is unknown.
    #[inline]
    pub(super) fn slide(&mut self, cells: Cells, places: Range<usize>) -> Option<()> {
        if places.start != self.places.start || places.end < self.places.end {
            self.shrink(cells, places.clone());
            while self.places.start > places.start {
                self.add(cells.value(self.places.start - 1)?);
                self.places.start -= 1;
            }
        }
        while self.places.end < places.end {
            self.add(cells.value(self.places.end)?);
            self.places.end += 1;
        }
        Some(())
    }

    #[inline]
    fn add(&mut self, value: u32) {
        self.values.insert(value);
        if let Some(counts) = &mut self.counts {
            if value as usize >= counts.len() {
                counts.resize(value as usize + 1, 0);
            }
            counts[value as usize] += 1;
        }
    }

    /// Drops the positions outside `places`, or all of them where that is quicker or needs no counts.
    fn shrink(&mut self, cells: Cells, places: Range<usize>) {
        let kept = self.places.start.max(places.start)..self.places.end.min(places.end);
        if kept == self.places {
            return;
        }
        match &mut self.counts {
            Some(counts) => {
                let kept = if kept.is_empty() { self.places.end..self.places.end } else { kept };
                for place in (self.places.start..kept.start).chain(kept.end..self.places.end) {
                    let value = cells.value(place).expect("a cell that was known stays so");
                    counts[value as usize] -= 1;
                    if counts[value as usize] == 0 {
                        self.values.remove(value);
                    }
                }
                self.places = if kept.is_empty() { places.start..places.start } else { kept };
            }
            None => {
                // Starting again is cheap if most positions go. If most stay, the window slides, and will again.
                self.counts = (2 * kept.len() > self.places.len()).then(Vec::new);
                self.values.clear();
                self.places = places.start..places.start;
            }
        }
    }
}
