//! Witnesses one rare value for a tile of heaps at once.
//!
//! A bitmap over heaps is kept for each frequent value y. If an early heap a has the value `w ^ y`,
//! then that bitmap, moved up by a, shows every heap that the split at a takes to w. Which early heaps
//! to use is learned greedily: those that witness the most of the heaps that the known ones miss.

use std::cmp::Reverse;

use super::tuning::{
    BATCH, BITMAPS, FEW, LEARNED, MAX_BATCHES, REACH, SAMPLE, SAMPLE_STEP, SPAN, TILE, TILE_VECTORS,
};
use super::witness::{Prefix, Stored};
use crate::bitset::members;
use crate::simd::{LANES, Simd};
use crate::store::wide::WIDE;

const TILE_BYTES: usize = TILE / 8;
/// Bytes per bitmap. The odd number of cache lines spreads the bitmaps over the cache's sets.
pub(super) const BITMAP_BYTES: usize = (REACH + SPAN) / 8 + LANES;

/// For each bit shift, the early heaps that might join a batch: the missed heaps that each witnesses, and its offset.
type Scores = [Vec<(Reverse<u8>, u32)>; 8];

pub(super) type Bits = [u64; TILE / 64];

#[derive(Clone)]
struct Batch {
    shift: u32,
    /// Byte offsets into the bitmaps, from the start of a tile's reach.
    offsets: [u32; BATCH],
}

/// The learned witnesses of one rare value.
#[derive(Clone, Default)]
pub(super) struct Witnesses {
    batches: Vec<Batch>,
    /// A sample of the heaps that the batches missed.
    pub(super) missed: Vec<usize>,
}

/// Draws each frequent value's bitmap over `bytes`, from byte `at` of its row.
#[inline(always)]
pub(super) fn draw_bitmaps<S: Simd>(simd: S, frequent: &[u8], bytes: &[u8], at: usize, bitmaps: &mut [u8]) {
    for (tile, values) in bytes.chunks(TILE).enumerate() {
        let mut padded = [WIDE; TILE];
        padded[..values.len()].copy_from_slice(values);
        for (row, &value) in frequent.iter().enumerate() {
            let out = &mut bitmaps[row * BITMAP_BYTES..][..BITMAP_BYTES][at + tile * TILE_BYTES..];
            let value = simd.splat(value);
            for (word, heaps) in out.as_chunks_mut().0.iter_mut().zip(padded.as_chunks().0) {
                *word = simd.eq(simd.read(heaps), value).to_le_bytes();
            }
        }
    }
}

pub(super) struct Tile<'a> {
    pub(super) table: Stored<'a>,
    pub(super) start: usize,
    /// The bitmaps, from `REACH` heaps before the tile.
    pub(super) bitmaps: &'a [u8],
    /// Each value's row, or `BITMAPS`.
    pub(super) ranks: &'a [u8; 256],
    pub(super) reach: usize,
}

impl Tile<'_> {
    /// The first heap, among the `needy` ones before place `end`, that has no option of `value`.
    #[inline(always)]
    pub(super) fn first_unwitnessed<S: Simd>(
        &self,
        simd: S,
        value: u8,
        needy: &mut Bits,
        witnesses: &mut Witnesses,
        prefix: &mut Prefix,
        end: usize,
    ) -> Option<usize> {
        self.cover(simd, value, needy, witnesses);
        let bytes = self.table.store.bytes();
        'heaps: for heap in members(needy).take_while(|&place| place < end).map(|place| self.start + place) {
            for &(place, digit) in &self.table.rules.places {
                if digit.splits(2) && prefix.has_split(simd, bytes, heap - place as usize, value) {
                    continue 'heaps;
                }
            }
            if !self.table.has_direct(heap, value.into()) && !self.table.has_split(simd, heap, value.into()) {
                return Some(heap);
            }
        }
        None
    }

    /// Clears from `needy` the heaps that the learned witnesses cover, and learns more while many are left.
    #[inline(always)]
    fn cover<S: Simd>(&self, simd: S, value: u8, needy: &mut Bits, witnesses: &mut Witnesses) {
        let mut left = count(needy);
        let mut applied = 0;
        loop {
            while left > FEW && applied < witnesses.batches.len() {
                // Counting costs half as much as a batch, and a batch removes about a third.
                let needed = (left / FEW).pow(3).ilog2().div_ceil(2).max(1);
                for batch in witnesses.batches[applied..].iter().take(needed as usize) {
                    self.apply(simd, batch, needy);
                    applied += 1;
                }
                left = count(needy);
            }
            if left <= FEW || applied >= MAX_BATCHES {
                break;
            }
            let sample =
                members(needy).skip(FEW as usize).step_by(SAMPLE_STEP).take(SAMPLE - witnesses.missed.len());
            witnesses.missed.extend(sample.map(|place| self.start + place));
            if witnesses.missed.len() < SAMPLE || !self.learn(simd, value, witnesses) {
                break;
            }
        }
    }

    /// Clears from `needy` the heaps that a batch witnesses.
    #[inline(always)]
    fn apply<S: Simd>(&self, simd: S, batch: &Batch, needy: &mut Bits) {
        let mut sums = [simd.splat(0); TILE_VECTORS];
        for &offset in &batch.offsets {
            simd.accumulate(&mut sums, self.bitmaps, offset as usize);
        }
        // Zeros are shifted in: the tile's first few heaps go unwitnessed, which is safe.
        let mut witnessed = [simd.splat(0); TILE_VECTORS];
        simd.or_shifted(&mut witnessed, &sums, simd.splat(0), batch.shift);
        for (&witnessed, needy) in witnessed.iter().zip(bytemuck::cast_slice_mut(needy).as_chunks_mut().0) {
            simd.write(simd.and(simd.read(needy), simd.xor(witnessed, simd.splat(0xff))), needy);
        }
    }

    /// Adds the batches that witness the most of the missed heaps. Tells whether there were any.
    #[inline(always)]
    fn learn<S: Simd>(&self, simd: S, value: u8, witnesses: &mut Witnesses) -> bool {
        let mut missed = std::mem::take(&mut witnesses.missed);
        // Since they were sampled, a rollback may have taken some back, or the reach outgrown them.
        missed.retain(|heap| (self.reach..self.table.store.len()).contains(heap));
        let scores = self.score(simd, value, &missed);
        let mut batches: Vec<_> =
            scores.into_iter().zip(0..).filter_map(|(scores, shift)| best_batch(scores, shift)).collect();
        batches.sort_by_key(|&(hits, _)| Reverse(hits));
        let found = !batches.is_empty();
        witnesses.batches.extend(batches.into_iter().take(LEARNED).map(|(_, batch)| batch));
        found
    }

    /// Scores the early heaps by how many of the `missed` heaps they take to `value`.
    #[inline(always)]
    fn score<S: Simd>(&self, simd: S, value: u8, missed: &[usize]) -> Scores {
        let bytes = self.table.store.bytes();
        let mut scores = Scores::default();
        // Heaps with no more hits than this are not worth keeping.
        let mut cut = 1;
        for &(place, _) in self.table.rules.places.iter().filter(|(_, digit)| digit.splits(2)) {
            let place = place as usize;
            for first in (1..self.reach.saturating_sub(place + 4 * LANES)).step_by(4 * LANES) {
                let last = first + 4 * LANES - 1;
                for (i, counts) in count_hits(simd, bytes, value, missed, place, last).into_iter().enumerate()
                {
                    let mut hits = [0; LANES];
                    simd.write(counts, &mut hits);
                    for lane in members(&[simd.gt(counts, simd.splat(cut))]) {
                        let early = last - i * LANES - lane;
                        let bitmap = usize::from(self.ranks[usize::from(bytes[early] ^ value)]);
                        let distance = early + place;
                        if bitmap < BITMAPS && bytes[early] != WIDE {
                            cut = cut.max(hits[lane] / 2);
                            let offset = bitmap * BITMAP_BYTES + REACH / 8 - distance / 8;
                            scores[distance % 8].push((Reverse(hits[lane]), offset as u32));
                        }
                    }
                }
            }
        }
        scores
    }
}

/// Lane i counts the `missed` heaps that have `value` after removing `place` tokens and splitting off heap `last - i`.
#[inline(always)]
fn count_hits<S: Simd>(
    simd: S,
    bytes: &[u8],
    value: u8,
    missed: &[usize],
    place: usize,
    last: usize,
) -> [S::V; 4] {
    let mut wanted = [simd.splat(0); 4];
    for (i, partners) in wanted.iter_mut().enumerate() {
        let early = simd.reverse(simd.load(bytes, last + 1 - (i + 1) * LANES));
        *partners = simd.xor(early, simd.splat(value));
    }
    let mut counts = [simd.splat(0); 4];
    for &heap in missed {
        let partners = bytes[heap - place - last..][..4 * LANES].as_chunks().0;
        for i in 0..4 {
            counts[i] = simd.count_eq(counts[i], wanted[i], simd.read(&partners[i]));
        }
    }
    counts
}

/// The batch of the best of the early heaps that share a `shift`, with its hits.
fn best_batch(mut scores: Vec<(Reverse<u8>, u32)>, shift: u32) -> Option<(usize, Batch)> {
    if scores.len() > BATCH {
        scores.select_nth_unstable(BATCH);
    }
    let hits: usize = scores.iter().take(BATCH).map(|(hits, _)| usize::from(hits.0)).sum();
    (hits > 0).then(|| (hits, Batch { shift, offsets: std::array::from_fn(|i| scores[i % scores.len()].1) }))
}

#[inline(always)]
fn count(bits: &Bits) -> u32 {
    bits.iter().map(|word| word.count_ones()).sum()
}
