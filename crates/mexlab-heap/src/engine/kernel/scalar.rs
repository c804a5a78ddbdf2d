//! The textbook method for one heap's candidate, and the taps beyond the window of indices.

use super::planes::{NO_INDEX, Tap};
use super::tuning::STEP;
use crate::engine::mask::Mask;
use crate::rules::Ruleset;
use crate::simd::{LANES, Level, Simd, Task};
use crate::store::Store;
use crate::store::wide::WIDE;

pub(super) struct Scalar {
    mask: Mask,
    level: Level,
    /// Of the taps within the window, ascending, and how many of them are within a step.
    distances: Vec<u32>,
    within_step: usize,
    remote: Vec<Tap>,
    /// Of those taps, and then of the remote ones.
    indices: Vec<u8>,
    /// The tokens removed by moves that leave one heap.
    takes: Vec<usize>,
}

impl Scalar {
    pub(super) fn new(rules: &Ruleset, mask: Mask, taps: &[Tap], remote: Vec<Tap>, level: Level) -> Self {
        assert!(taps.is_sorted(), "`gather` reads between the first and the last");
        let takes = rules.places.iter().filter(|(_, digit)| digit.leaves(1));
        Self {
            mask,
            level,
            distances: taps.iter().map(|tap| tap.distance as u32).collect(),
            within_step: taps.partition_point(|tap| tap.distance <= STEP),
            indices: taps.iter().chain(&remote).map(|tap| tap.index).collect(),
            remote,
            takes: takes.map(|&(place, _)| place as usize).collect(),
        }
    }
    pub(super) fn stored_index(&self, store: &Store, heap: usize) -> u8 {
        let value = store.get(heap);
        if heap == 0 || self.mask.is_rare(value, heap) { NO_INDEX } else { self.mask.index(value) as u8 }
    }

    /// The candidate of a heap in the step at `start`, whose indices below `least` are known to be excluded. It is `NO_INDEX` if
    /// no byte can hold it. The `window` ends where the step begins, and `recent` goes from a step before that up to the heap.
    pub(super) fn candidate(
        &self,
        store: &Store,
        window: &[u8],
        recent: &[u8],
        start: usize,
        least: u8,
    ) -> u8 {
        let fresh = recent.len() - STEP;
        let heap = start + fresh;
        let (near, far) = self.distances.split_at(self.within_step);
        let mut sources = Vec::with_capacity(self.indices.len() + self.takes.len() + LANES);
        gather(recent, 0, near, &mut sources);
        gather(window, fresh, far, &mut sources);
        sources.extend(
            self.remote.iter().map(|tap| self.stored_index(store, heap.saturating_sub(tap.distance))),
        );
        for rest in self.takes.iter().map(|take| heap - take).filter(|&rest| rest < store.len()) {
            let value = store.get(rest);
            sources.extend((!self.mask.is_rare(value, heap)).then(|| self.mask.index(value) as u8));
        }
        sources.resize(sources.len().next_multiple_of(LANES), NO_INDEX);
        self.level.run(LeastLeft { sources, taps: &self.indices, least })
    }

    /// Applies the taps beyond the window to the step at `start`.
    pub(super) fn exclude_remote(&self, store: &Store, start: usize, planes: usize, targets: &mut [u8]) {
        for tap in &self.remote {
            let sources = start.saturating_sub(tap.distance)..(start + STEP).saturating_sub(tap.distance);
            // Such a tap brings a source into the planes only if its index is 128 or more, and so its value wide.
            let only_wide = tap.is_large() && self.mask.index(254) < 128;
            if only_wide && store.wide_values(sources.clone()).is_empty() {
                continue;
            }
            for (source, &byte) in sources.clone().zip(&store.bytes()[sources]) {
                if only_wide && byte != WIDE {
                    continue;
                }
                let index = self.stored_index(store, source);
                let target = usize::from(index ^ tap.index);
                if index != NO_INDEX && target < 8 * planes {
                    targets[target / 8 * STEP + source + tap.distance - start] |= 1 << (target % 8);
                }
            }
        }
    }
}

/// Adds to `sources` the `indices` at these ascending `distances` before a heap that lies so far `beyond` their end.
fn gather(indices: &[u8], beyond: usize, distances: &[u32], sources: &mut Vec<u8>) {
    let (Some(&nearest), Some(&farthest)) = (distances.first(), distances.last()) else { return };
    let heap = indices.len() + beyond;
    assert!(beyond < nearest as usize && farthest as usize <= heap);
    // SAFETY: all distances lie between those two. A check of each would cost a third of the loop.
    sources.extend(
        distances.iter().map(move |&distance| unsafe { *indices.get_unchecked(heap - distance as usize) }),
    );
}

/// The first index from `least` on that no source excludes. Each is XORed with its tap's index, if it has a tap.
struct LeastLeft<'a> {
    sources: Vec<u8>,
    taps: &'a [u8],
    least: u8,
}

impl Task for LeastLeft<'_> {
    type Output = u8;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> u8 {
        let Self { sources: mut excluded, taps, least } = self;
        for (source, &tap) in excluded.iter_mut().zip(taps) {
            *source ^= if *source == NO_INDEX { 0 } else { tap };
        }
        for index in least..NO_INDEX {
            let mut hits = 0;
            for vector in excluded.as_chunks().0 {
                hits |= simd.eq(simd.read(vector), simd.splat(index));
            }
            if hits == 0 {
                return index;
            }
        }
        NO_INDEX
    }
}
