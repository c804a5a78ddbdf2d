//! The textbook method for one heap's candidate, and the taps beyond the window of indices.

use super::planes::{NO_INDEX, Tap};
use super::tuning::STEP;
use crate::engine::mask::Mask;
use crate::store::Store;
use crate::store::wide::WIDE;

pub(super) struct Scalar {
    pub(super) mask: Mask,
    pub(super) taps: Vec<Tap>,
    pub(super) remote: Vec<Tap>,
    /// The tokens removed by moves that leave one heap.
    pub(super) takes: Vec<usize>,
}

impl Scalar {
    pub(super) fn stored_index(&self, store: &Store, heap: usize) -> u8 {
        let value = store.get(heap);
        if heap == 0 || self.mask.is_rare(value, heap) { NO_INDEX } else { self.mask.index(value) as u8 }
    }

    /// The candidate that follows `fresh`, the indices from heap `start` on, which follow `window`.
    /// It is `NO_INDEX` if no byte can hold it.
    pub(super) fn candidate(&self, store: &Store, window: &[u8], fresh: &[u8], start: usize) -> u8 {
        let heap = start + fresh.len();
        let mut seen = [false; 256];
        let mut mark = |source: u8, tap: &Tap| {
            if source != NO_INDEX {
                seen[usize::from(source ^ tap.index)] = true;
            }
        };
        let (near, far) = self.taps.split_at(self.taps.partition_point(|tap| tap.distance <= fresh.len()));
        near.iter().for_each(|tap| mark(fresh[fresh.len() - tap.distance], tap));
        far.iter().for_each(|tap| mark(window[window.len() + fresh.len() - tap.distance], tap));
        self.remote
            .iter()
            .for_each(|tap| mark(self.stored_index(store, heap.saturating_sub(tap.distance)), tap));
        for rest in self.takes.iter().map(|take| heap - take).filter(|&rest| rest < store.len()) {
            let value = store.get(rest);
            if !self.mask.is_rare(value, heap) {
                seen[self.mask.index(value) as usize] = true;
            }
        }
        seen[..usize::from(NO_INDEX)].iter().take_while(|&&seen| seen).count() as u8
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
