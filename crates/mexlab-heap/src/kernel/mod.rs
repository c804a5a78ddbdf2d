//! The vector kernel for sparse games. `docs/algorithm.md` explains it.
//!
//! Each round finds the candidates of a chunk of heaps, while other threads certify the chunk
//! before it. A candidate that fails is a new rare heap, and all that followed it is taken back.

mod band;
mod candidates;
mod certify;
mod clusters;
mod cover;
mod crew;
mod form;
mod near;
mod nibbles;
mod one_hots;
mod pairing;
mod products;
mod scalar;
mod witness;

use std::ops::Range;
use std::sync::Mutex;

use mexlab_core::Result;
use rayon::prelude::*;

use self::candidates::{Candidates, MAX_CHUNK};
use self::certify::{Certifier, Certify};
use self::cover::SPAN;
use self::witness::Table;
use crate::Ruleset;
use crate::mask::Mask;
use crate::simd::Level;
use crate::store::{Store, WIDE, narrow};

/// The index of a rare heap, and of the heaps before heap 1.
const NO_INDEX: u8 = 255;
/// Heaps per step. While one thread finishes a step, others apply the taps beyond two steps to the next.
const STEP: usize = 1024;
/// The most target planes: the serial step holds 128 indices.
const MAX_PLANES: usize = 16;
/// A chunk is at most this share of the way since the last rare heap, which bounds the work lost to the next.
const CHUNK_SHARE: usize = 4;
/// The most heaps times rare heaps in a chunk, so that a run can stop within a second.
const CHUNK_WORK: usize = 1 << 31;

/// A way for a heap to reach a common value: `index` XOR the index of the common heap at `distance`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Tap {
    distance: usize,
    index: u8,
}

impl Tap {
    /// Whether only sources beyond the most target planes lead into them.
    fn is_large(self) -> bool {
        usize::from(self.index) >= 8 * MAX_PLANES
    }
}

/// How many planes of eight indices are in use. The indices beyond them are handled one by one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Planes {
    sources: usize,
    targets: usize,
}

pub(crate) struct Kernel {
    rules: Ruleset,
    level: Level,
    mask: Mask,
    rare: Vec<(usize, u32)>,
    /// The heaps with wide values, among all stored ones.
    wide: Vec<(usize, u32)>,
    /// `None` once the values have outgrown the kernel.
    candidates: Option<Candidates>,
    certifiers: Mutex<Vec<Certifier>>,
    /// The stored heaps from here on hold candidates.
    certified: usize,
    pub(crate) rollbacks: usize,
}

impl Kernel {
    /// Whether a game's moves are all takes and splits in two.
    pub(crate) fn suits(rules: &Ruleset) -> bool {
        rules.is_finite()
            && rules.most_parts() == 2
            && rules.digits().all(|digit| digit.leaves(2) == digit.splits(2))
    }

    /// A kernel that continues `store`, unless its values are too large, or too few to be past the code's last place.
    pub(crate) fn new(rules: &Ruleset, mask: Mask, store: &Store, level: Level) -> Option<Self> {
        let len = store.len();
        let top = store.wide_values(0..len).iter().copied().max().unwrap_or(0);
        // Below 512 an index fits a byte; a mask with no bit there would not shorten it.
        let fits =
            mask.index(511) == 255 && (WIDE.into()..=top).all(|value| mask.index(value) < NO_INDEX.into());
        if !fits || len <= 2 * rules.last_place() as usize + 2 {
            return None;
        }
        let rare = mask.rare_heaps(store, len);
        Some(Self {
            candidates: Some(Candidates::new(rules, mask, &rare, store, level)?),
            wide: store.wide_heaps(len),
            rules: rules.clone(),
            level,
            mask,
            rare,
            certifiers: Mutex::default(),
            certified: len,
            rollbacks: 0,
        })
    }

    pub(crate) fn certified(&self) -> usize {
        self.certified
    }

    pub(crate) fn rare_count(&self) -> usize {
        self.rare.len()
    }

    /// Whether the kernel can go no further.
    pub(crate) fn is_stuck(&self, store: &Store) -> bool {
        self.candidates.is_none() && self.certified == store.len()
    }

    /// Runs one round, and `beside` with it. It stores no candidate from heap `end` on.
    pub(crate) fn round<T: Send>(
        &mut self,
        store: &mut Store,
        end: usize,
        beside: impl FnOnce(&Store) -> T + Send,
    ) -> Result<T> {
        let (start, mask) = (store.len(), self.mask);
        let calm = start - self.rare.last().map_or(0, |&(heap, _)| heap);
        let count = (calm / CHUNK_SHARE)
            .min(CHUNK_WORK / (1 + self.rare.len()))
            .next_multiple_of(STEP)
            .clamp(STEP, MAX_CHUNK)
            .min(end.saturating_sub(start));
        let mut candidates = self.candidates.take();
        let ((bytes, wide), (wrong, output)) = rayon::join(
            || {
                decode(
                    mask,
                    start,
                    candidates.as_mut().map_or(&[], |candidates| candidates.next(store, count)),
                )
            },
            || rayon::join(|| self.certify(store, self.certified..start), || beside(store)),
        );
        if let Some((heap, value)) = wrong {
            self.roll_back(store, heap, value)?;
        } else {
            self.certified = start;
            store.append_bytes(&bytes, wide.iter().map(|&(_, value)| value))?;
            self.wide.extend(wide);
            self.candidates = candidates.filter(|_| bytes.len() == count);
        }
        Ok(output)
    }

    fn certify(&self, store: &Store, heaps: Range<usize>) -> Option<(usize, u32)> {
        let table = Table { rules: &self.rules, store, wide: &self.wide };
        let pool = || self.certifiers.lock().expect("no thread panics while it holds the pool");
        heaps.clone().into_par_iter().step_by(SPAN).find_map_first(|start| {
            let mut certifier = pool().pop().unwrap_or_default();
            let (heaps, certified) = (start..heaps.end.min(start + SPAN), self.certified);
            let wrong = self.level.run(Certify {
                certifier: &mut certifier,
                table,
                mask: self.mask,
                heaps,
                certified,
            });
            pool().push(certifier);
            wrong
        })
    }

    /// Makes `heap` a rare heap of `value`, and the last stored one.
    fn roll_back(&mut self, store: &mut Store, heap: usize, value: u32) -> Result<()> {
        store.truncate(heap);
        self.certified = heap;
        store.append(&[value])?;
        self.wide.retain(|&(wide, _)| wide < heap);
        self.wide.extend((narrow(value) == WIDE).then_some((heap, value)));
        self.rare.push((heap, value));
        self.certified = heap + 1;
        self.rollbacks += 1;
        self.candidates = Candidates::new(&self.rules, self.mask, &self.rare, store, self.level);
        Ok(())
    }
}

/// The bytes and the wide values of the common heaps with these `indices`, from heap `start` on.
fn decode(mask: Mask, start: usize, indices: &[u8]) -> (Vec<u8>, Vec<(usize, u32)>) {
    let tables: [[u8; 256]; 2] =
        [0, 1].map(|i| std::array::from_fn(|index| narrow(mask.common_value(index as u32, start + i))));
    let mut bytes = indices.to_vec();
    let (pairs, last) = bytes.as_chunks_mut::<2>();
    pairs.iter_mut().for_each(|pair| *pair = [0, 1].map(|i| tables[i][usize::from(pair[i])]));
    last.iter_mut().for_each(|byte| *byte = tables[0][usize::from(*byte)]);
    let mut wide = Vec::new();
    for (run, own) in bytes.chunks(STEP).enumerate().filter(|(_, own)| own.contains(&WIDE)) {
        let places = (run * STEP..).zip(own).filter(|&(_, &byte)| byte == WIDE);
        wide.extend(places.map(|(i, _)| (start + i, mask.common_value(indices[i].into(), start + i))));
    }
    (bytes, wide)
}
