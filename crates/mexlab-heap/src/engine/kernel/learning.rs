//! Choosing the early heaps that witness a rare value: a greedy set cover of a sample of the heaps that are still missed.

use std::array::from_fn;
use std::cmp::Reverse;

use super::tuning::{BATCH, BITMAP_BYTES, BITMAPS, REACH, SAMPLES, SHORTLIST};
use super::witness::Stored;
use crate::bitset::members;
use crate::simd::{LANES, Simd};
use crate::store::wide::WIDE;

/// The early heaps that are scored together, and the missed ones. The former stay in the cache while the latter stream by.
const PARTS: usize = 64 * LANES;
const GROUP: usize = 4;

/// A byte for each heap of a sample.
type ByHeap = [u8; SAMPLES.1];

/// Witnesses that are applied together.
#[derive(Clone)]
pub(super) struct Batch {
    pub(super) shift: u32,
    /// Byte offsets into the bitmaps, from the start of a tile's reach.
    pub(super) offsets: [u32; BATCH],
}

/// The early heaps, as the bitmaps can use them.
#[derive(Clone, Copy)]
pub(super) struct Early<'a> {
    pub(super) table: Stored<'a>,
    /// Each value's pair of rows, or `BITMAPS`.
    pub(super) ranks: &'a [u8; 256],
    pub(super) reach: usize,

    /// That of the widened bitmaps, from 1 to 63.
    pub(super) gap: usize,
}

/// A split that might join a batch.
#[derive(Clone, Copy)]
struct Split {
    /// About how many of the missed heaps it witnesses.
    score: u32,
    /// The early heap, and that plus the tokens that the move removes.
    part: u32,
    distance: u32,
}

impl Early<'_> {
    /// The batch that takes the most of the `missed` heaps to `value`.
    #[inline(always)]
    pub(super) fn learn<S: Simd>(&self, simd: S, value: u8, missed: &[usize]) -> Option<Batch> {
        let mut shifts = self.promising(simd, value, missed);
        for splits in &mut shifts {
            if splits.len() > SHORTLIST {
                splits.select_nth_unstable_by_key(SHORTLIST, |split| Reverse(split.score));
                splits.truncate(SHORTLIST);
            }
        }
        let best = shifts.iter().max_by_key(|splits| splits.iter().map(|split| split.score).sum::<u32>());
        Some(self.choose(best.filter(|splits| !splits.is_empty())?, value, missed))
    }

    /// A batch of these `splits`, each of which does the most for the heaps that those before it leave.
    #[inline(always)]
    fn choose(&self, splits: &[Split], value: u8, missed: &[usize]) -> Batch {
        let hits = Vec::from_iter(splits.iter().map(|&split| self.hits(split, value, missed)));
        // Each heap counts less for each witness that it has, but not nothing, as the sample is small.
        let mut weights: ByHeap = [48; _];
        let mut offsets = [0; BATCH];
        let mut is_chosen = [false; SHORTLIST];
        for offset in &mut offsets {
            let (mut most, mut chosen) = (0, 0);
            for (place, hits) in hits.iter().enumerate() {
                let gain: u16 = hits.iter().zip(&weights).map(|(hit, weight)| u16::from(hit & weight)).sum();
                (most, chosen) = (most, chosen).max((if is_chosen[place] { 0 } else { gain }, place));
            }
            *offset = self.offset(splits[chosen], value);
            is_chosen[chosen] = true;
            weights = from_fn(|heap| if hits[chosen][heap] == 0 { weights[heap] } else { weights[heap] / 4 });
        }
        Batch { shift: splits[0].distance % 8, offsets }
    }

    /// The gap if the heap that much larger than `part` has the same value, and else 0.
    fn widening(&self, part: usize) -> usize {
        let bytes = self.table.store.bytes();
        if bytes[part] == bytes[part + self.gap] { self.gap } else { 0 }
    }

    fn offset(&self, Split { part, distance, .. }: Split, value: u8) -> u32 {
        let rank = usize::from(self.ranks[usize::from(self.table.store.bytes()[part as usize] ^ value)]);
        let row = 2 * rank + usize::from(self.widening(part as usize) > 0);
        (row * BITMAP_BYTES + REACH / 8) as u32 - distance / 8
    }

    /// All ones for each of the `missed` heaps that `split` takes to `value`.
    fn hits(&self, split: Split, value: u8, missed: &[usize]) -> ByHeap {
        let bytes = self.table.store.bytes();
        let (partner, gap) = (bytes[split.part as usize] ^ value, self.widening(split.part as usize));
        let rests = missed.iter().map(|heap| heap - split.distance as usize);
        let mut hits = [0; _];
        for (hit, rest) in hits.iter_mut().zip(rests) {
            *hit = u8::MAX * u8::from((bytes[rest] == partner) | (bytes[rest - gap] == partner));
        }
        hits
    }

    /// For each bit shift, the splits that take many of the `missed` heaps to `value`, by a partner that has a bitmap.
    #[inline(always)]
    fn promising<S: Simd>(&self, simd: S, value: u8, missed: &[usize]) -> [Vec<Split>; 8] {
        let bytes = self.table.store.bytes();
        let mut shifts: [Vec<Split>; 8] = Default::default();
        // A split with no more hits than this is not worth keeping. A widened one has about half as many again.
        let mut cut = 1;
        for &(place, _) in self.table.rules.places.iter().filter(|(_, digit)| digit.splits(2)) {
            let place = place as usize;
            let parts = self.reach.saturating_sub(place + self.gap + 1) / LANES * LANES;
            for first in (0..parts).step_by(PARTS) {
                let last = parts.min(first + PARTS);
                let counts = count_hits(simd, bytes, value, missed, place, first + 1..last + 1);
                for (top, counts) in (first + 1..=last).rev().step_by(LANES).zip(counts.as_chunks().0) {
                    let (low, vector) = (top + 1 - LANES, simd.read(counts));
                    let widened =
                        simd.eq(simd.load(bytes, low), simd.load(bytes, low + self.gap)).reverse_bits();
                    let good = simd.gt(vector, simd.splat(cut))
                        | widened & simd.gt(vector, simd.splat(cut - cut / 3));
                    for lane in members(&[good]) {
                        let part = top - lane;
                        if usize::from(self.ranks[usize::from(bytes[part] ^ value)]) < BITMAPS
                            && bytes[part] != WIDE
                        {
                            let score = u32::from(counts[lane]) * (2 + (widened >> lane & 1) as u32);
                            cut = cut.max((score / 6) as u8);
                            shifts[(part + place) % 8].push(Split {
                                score,
                                part: part as u32,
                                distance: (part + place) as u32,
                            });
                        }
                    }
                }
            }
        }
        shifts
    }
}

/// For each of these `parts`, from the last down, how many of the `missed` heaps have `value` after removing `place` tokens
/// and splitting it off.
#[inline(always)]
fn count_hits<S: Simd>(
    simd: S,
    bytes: &[u8],
    value: u8,
    missed: &[usize],
    place: usize,
    parts: std::ops::Range<usize>,
) -> [u8; PARTS] {
    let (mut wanted, mut counts) = ([0; PARTS], [0; PARTS]);
    for (wanted, early) in
        wanted.as_chunks_mut().0.iter_mut().zip(bytes[parts.clone()].as_chunks().0.iter().rev())
    {
        simd.write(simd.xor(simd.reverse(simd.read(early)), simd.splat(value)), wanted);
    }
    let vectors = parts.len() / LANES;
    for heaps in missed.as_chunks::<GROUP>().0 {
        let partners = heaps.map(|heap| &bytes[heap - place + 1 - parts.end..].as_chunks().0[..vectors]);
        for (i, (counts, wanted)) in
            counts.as_chunks_mut().0[..vectors].iter_mut().zip(wanted.as_chunks().0).enumerate()
        {
            let (mut sums, wanted) = (simd.read(counts), simd.read(wanted));
            for partners in partners {
                sums = simd.count_eq(sums, wanted, simd.read(&partners[i]));
            }
            simd.write(sums, counts);
        }
    }
    counts
}
