//! Witnesses one rare value for a tile of heaps at once.
//!
//! A bitmap over heaps is kept for each frequent value y. If an early heap a has the value `w ^ y`,
//! then that bitmap, moved up by a, shows every heap that the split at a takes to w. Which early heaps
//! to use is learned from the heaps that the known ones miss.
//!
//! Heaps a certain gap apart often have equal values. So each bitmap has a widened twin, its OR with itself moved up by the
//! gap, which serves for a and for a + gap in one load where those are equal.

use super::learning::{Batch, Early};
use super::tuning::{
    BITMAP_BYTES, BITMAPS, CAREFUL_FROM, FEW, MAX_BATCHES, SAMPLE_STEP, SAMPLES, TILE, TILE_VECTORS,
};
use super::witness::Prefix;
use crate::bitset::members;
use crate::simd::{LANES, Simd};
use crate::store::wide::WIDE;

const TILE_BYTES: usize = TILE / 8;

pub(super) type Bits = [u64; TILE / 64];

/// The learned witnesses of one rare value.
#[derive(Clone, Default)]
pub(super) struct Witnesses {
    batches: Vec<Batch>,
    /// A sample of the heaps that the batches missed, and how many more are passed over before the next joins it.
    pub(super) missed: Vec<usize>,
    passed_over: usize,
}

/// Draws each frequent value's bitmap over `bytes`, from byte `at` of its row, and in the next row the one that `gap` widens.
#[inline(always)]
pub(super) fn draw_bitmaps<S: Simd>(
    simd: S,
    frequent: &[u8],
    gap: usize,
    bytes: &[u8],
    at: usize,
    bitmaps: &mut [u8],
) {
    let mut before = [0; BITMAPS];
    for (tile, values) in bytes.chunks(TILE).enumerate() {
        let mut padded = [WIDE; TILE];
        padded[..values.len()].copy_from_slice(values);
        for ((rows, &value), before) in bitmaps.chunks_mut(2 * BITMAP_BYTES).zip(frequent).zip(&mut before) {
            let (plain, widened) = rows[at + tile * TILE_BYTES..].split_at_mut(BITMAP_BYTES);
            let words = plain.as_chunks_mut().0.iter_mut().zip(widened.as_chunks_mut().0);
            let value = simd.splat(value);
            for ((plain, widened), heaps) in words.zip(padded.as_chunks().0) {
                let word = simd.eq(simd.read(heaps), value);
                *plain = word.to_le_bytes();
                *widened = (word | word << gap | std::mem::replace(before, word) >> (64 - gap)).to_le_bytes();
            }
        }
    }
}

pub(super) struct Tile<'a> {
    pub(super) start: usize,
    /// The bitmaps, from `REACH` heaps before the tile.
    pub(super) bitmaps: &'a [u8],
    pub(super) early: Early<'a>,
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
        let table = self.early.table;
        let bytes = table.store.bytes();
        'heaps: for heap in members(needy).take_while(|&place| place < end).map(|place| self.start + place) {
            for &(place, digit) in &table.rules.places {
                if digit.splits(2) && prefix.has_split(simd, bytes, heap - place as usize, value) {
                    continue 'heaps;
                }
            }
            if !table.has_direct(heap, value.into()) && !table.has_split(simd, heap, value.into()) {
                return Some(heap);
            }
        }
        None
    }

    /// Clears from `needy` the heaps that the learned witnesses cover, and learns more if many are left.
    #[inline(always)]
    fn cover<S: Simd>(&self, simd: S, value: u8, needy: &mut Bits, witnesses: &mut Witnesses) {
        let Witnesses { batches, missed, passed_over } = witnesses;
        let mut left = count(needy);
        let mut unused = batches.iter();
        while left > FEW && unused.len() > 0 {
            // Counting costs half as much as a batch, and a batch seldom removes more than three quarters.
            for batch in unused.by_ref().take((left / FEW).ilog2().div_ceil(2).max(1) as usize) {
                self.apply(simd, batch, needy);
            }
            left = count(needy);
        }
        if left <= FEW || batches.len() >= MAX_BATCHES {
            return;
        }
        let (size, learned) = SAMPLES[usize::from(self.start >= CAREFUL_FROM)];
        if *passed_over < left - FEW {
            let sample = members(needy)
                .skip(FEW + *passed_over)
                .step_by(SAMPLE_STEP)
                .take(size.saturating_sub(missed.len()));
            missed.extend(sample.map(|place| self.start + place));
        }
        *passed_over = (*passed_over + (SAMPLE_STEP - 1) * (left - FEW)) % SAMPLE_STEP;
        if missed.len() >= size {
            // Since they were sampled, a rollback may have taken some back, or the reach outgrown them.
            missed.retain(|heap| (self.early.reach..self.early.table.store.len()).contains(heap));
            batches.extend(self.early.learn(simd, value, missed, learned));
            missed.clear();
        }
    }

    /// Clears from `needy` the heaps that a batch witnesses.
    #[inline(always)]
    fn apply<S: Simd>(&self, simd: S, batch: &Batch, needy: &mut Bits) {
        // By halves, whose sums fit the registers. Zeros are shifted in: the tile's first few heaps go unwitnessed, which is safe.
        const HALF: usize = TILE_VECTORS / 2;
        let mut before = simd.splat(0);
        for (half, needy) in bytemuck::cast_slice_mut(needy).chunks_mut(HALF * LANES).enumerate() {
            let mut sums = [simd.splat(0); HALF];
            for &offset in &batch.offsets {
                simd.accumulate(&mut sums, self.bitmaps, offset as usize + half * HALF * LANES);
            }
            let mut witnessed = [simd.splat(0); HALF];
            simd.or_shifted(&mut witnessed, &sums, before, batch.shift);
            before = sums[HALF - 1];
            for (&witnessed, needy) in witnessed.iter().zip(needy.as_chunks_mut().0) {
                simd.write(simd.and(simd.read(needy), simd.xor(witnessed, simd.splat(0xff))), needy);
            }
        }
    }
}

#[inline(always)]
fn count(bits: &Bits) -> usize {
    bits.iter().map(|word| word.count_ones() as usize).sum()
}
