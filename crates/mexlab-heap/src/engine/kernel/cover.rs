//! Witnesses one rare value for a span of heaps, a tile at a time.
//!
//! A bitmap over heaps is kept for each frequent value y. If an early heap a has the value `w ^ y`,
//! then that bitmap, moved up by a, shows every heap that the split at a takes to w. Which early heaps
//! to use is learned from the heaps that the known ones miss.
//!
//! Heaps a certain gap apart often have equal values. So each bitmap has a widened twin, its OR with itself moved up by the
//! gap, which serves for a and for a + gap in one load where those are equal.

use super::learning::{Batch, Early};
use super::tuning::{BITMAP_BYTES, BITMAPS, FEW, MAX_BATCHES, SAMPLE_COST, SPAN, TILE, TILE_VECTORS};
use crate::simd::{LANES, Simd};
use crate::store::wide::WIDE;

const TILE_BYTES: usize = TILE / 8;

/// A bit for each heap of a tile.
pub(super) type Bits = [u64; TILE / 64];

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

/// The learned witnesses of one rare value.
#[derive(Clone, Default)]
pub(super) struct Cover {
    batches: Vec<Batch>,
    /// The searches that another batch might have spared, since the last was learned.
    excess: usize,
}

/// The heaps that are certified together.
#[derive(Clone, Copy)]
pub(super) struct Span<'a> {
    pub(super) start: usize,
    /// The bitmaps, from `REACH` heaps before the start.
    pub(super) bitmaps: &'a [u8],
    pub(super) early: Early<'a>,
    /// The size of a sample to learn from.
    pub(super) sample: usize,
}

impl Cover {
    /// Lists in `missed` those of the `needy` heaps that no batch takes to `value`, by their places in the span.
    #[inline(always)]
    pub(super) fn apply<S: Simd>(
        &mut self,
        simd: S,
        span: Span,
        value: u8,
        needy: &mut [Bits],
        missed: &mut Vec<u32>,
    ) {
        let mut left = [0; SPAN / TILE];
        for (left, needy) in left.iter_mut().zip(&*needy) {
            *left = count(simd, needy);
        }
        let mut applied = 0;
        loop {
            // A batch goes through all tiles in turn, which makes its loads streams.
            for batch in &self.batches[applied..] {
                for (tile, (needy, left)) in needy.iter_mut().zip(&mut left).enumerate() {
                    if *left > FEW {
                        apply(simd, batch, &span.bitmaps[tile * TILE_BYTES..], needy);
                        *left = count(simd, needy);
                    }
                }
            }
            applied = self.batches.len();
            list(needy, &left, missed);
            let excess = left.iter().map(|left| left.saturating_sub(FEW)).sum();
            if !self.needs_more(excess, span.sample) {
                return;
            }
            // From all over the span: neighbours are so alike that what suits them suits few others.
            let places = (0..span.sample).map(|i| missed[i * missed.len() / span.sample]);
            let sample = Vec::from_iter(places.map(|place| span.start + place as usize));
            let Some(batch) = span.early.learn(simd, value, &sample) else { return };
            self.batches.push(batch);
        }
    }

    /// Whether to learn a batch, given a span's `excess`. That waits until the lack of one has cost as much as learning does.
    fn needs_more(&mut self, excess: usize, sample: usize) -> bool {
        self.excess += excess;
        let is_due =
            excess >= sample && self.excess >= SAMPLE_COST * sample && self.batches.len() < MAX_BATCHES;
        if is_due {
            self.excess = 0;
        }
        is_due
    }
}

/// Clears from `needy` the heaps that a batch witnesses.
#[inline(always)]
fn apply<S: Simd>(simd: S, batch: &Batch, bitmaps: &[u8], needy: &mut Bits) {
    // By halves, whose sums fit the registers. Zeros are shifted in: the tile's first few heaps go unwitnessed, which is safe.
    const HALF: usize = TILE_VECTORS / 2;
    let mut before = simd.splat(0);
    for (half, needy) in bytemuck::cast_slice_mut(needy).chunks_mut(HALF * LANES).enumerate() {
        let mut sums = [simd.splat(0); HALF];
        for &offset in &batch.offsets {
            simd.accumulate(&mut sums, bitmaps, offset as usize + half * HALF * LANES);
        }
        let mut witnessed = [simd.splat(0); HALF];
        simd.or_shifted(&mut witnessed, &sums, before, batch.shift);
        before = sums[HALF - 1];
        for (&witnessed, needy) in witnessed.iter().zip(needy.as_chunks_mut().0) {
            simd.write(simd.and(simd.read(needy), simd.xor(witnessed, simd.splat(0xff))), needy);
        }
    }
}

/// The bytes that are not empty. That is quicker to count than the bits, and much the same when they are few.
#[inline(always)]
fn count<S: Simd>(simd: S, bits: &Bits) -> usize {
    let mut count = TILE_BYTES;
    for bytes in bytemuck::cast_slice(bits).as_chunks().0 {
        count -= simd.eq(simd.read(bytes), simd.splat(0)).count_ones() as usize;
    }
    count
}

/// Lists the `places` of the heaps in `tiles`, tile by tile. Those with none `left` are passed over.
#[inline(always)]
fn list(tiles: &[Bits], left: &[usize], places: &mut Vec<u32>) {
    places.clear();
    for (tile, &(mut bits)) in tiles.iter().enumerate().filter(|&(tile, _)| left[tile] > 0) {
        let mut words = 0;
        for (number, &word) in bits.iter().enumerate() {
            words |= u64::from(word != 0) << number;
        }
        // One from each word in turn: emptying a word first would mispredict a branch for each.
        while words != 0 {
            let mut unvisited = words;
            places.extend((0..words.count_ones()).map(|_| {
                let number = unvisited.trailing_zeros() % 64;
                unvisited &= unvisited - 1;
                let word = &mut bits[number as usize];
                let place = (tile * TILE) as u32 + 64 * number + word.trailing_zeros();
                *word &= word.wrapping_sub(1);
                words ^= u64::from(*word == 0) << number;
                place
            }));
        }
    }
}
