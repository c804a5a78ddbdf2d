//! Proves candidates right, by finding a witness for each rare value below them.

use std::cmp::Reverse;
use std::ops::Range;

use super::cover::{Bits, Tile, Witnesses, draw_bitmaps};
use super::learning::Early;
use super::tuning::{
    BITMAP_BYTES, BITMAPS, NEW_REGIME, PREFIX, REACH, REGIMES, RESTART_FACTOR, RESTART_HEAPS, SPAN, TILE,
};
use super::witness::{Prefix, Stored};
use crate::engine::mask::Mask;
use crate::simd::{Aligned, Simd, Task};
use crate::store::wide::WIDE;

/// In a word of a bitmap, the heaps at even and at odd places.
const PARITIES: [u64; 2] = [0x5555_5555_5555_5555, 0xaaaa_aaaa_aaaa_aaaa];

/// The witnesses for one regime: the stretches of heaps whose values are spread alike.
struct Regime {
    histogram: [u32; 256],
    /// The values that have bitmaps, most frequent first.
    frequent: Vec<u8>,
    /// That at which heaps are most often equal.
    gap: usize,
    witnesses: Vec<Witnesses>,
}

/// What one thread has learned. It affects only the speed.
#[derive(Default)]
pub(super) struct Certifier {
    /// The most recently used first.
    regimes: Vec<Regime>,
    restart_at: usize,
    bitmaps: Aligned,
    prefix: Prefix,
}

/// Finds the first of `heaps` whose stored candidate is wrong, and its true value.
pub(super) struct Certify<'a> {
    pub(super) certifier: &'a mut Certifier,
    pub(super) table: Stored<'a>,
    pub(super) mask: Mask,
    pub(super) heaps: Range<usize>,
    /// All heaps before this one are certified. It never falls, so a witness within half of it stays a legal split.
    pub(super) certified: usize,
}

impl Task for Certify<'_> {
    type Output = Option<(usize, u32)>;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> Self::Output {
        let Self { certifier, table, mask, heaps, certified } = self;
        debug_assert!(certified <= heaps.start && heaps.len() <= SPAN);
        let bytes = table.store.bytes();
        certifier.follow_regime(&bytes[..heaps.end]);
        let regime = &mut certifier.regimes[0];
        let reach =
            REACH.min(table.depth - 1).min((certified - table.rules.last_place() as usize - 1) / 2) / 64 * 64;
        certifier.prefix.extend(bytes, reach.min(PREFIX));
        let bitmaps = certifier.bitmaps.get(2 * BITMAPS * BITMAP_BYTES);
        draw_bitmaps(
            simd,
            &regime.frequent,
            regime.gap,
            &bytes[heaps.start - reach..heaps.end],
            (REACH - reach) / 8,
            bitmaps,
        );
        let mut ranks = [BITMAPS as u8; 256];
        regime.frequent.iter().zip(0..).for_each(|(&value, rank)| ranks[usize::from(value)] = rank);
        let early = Early { table, ranks: &ranks, reach, gap: regime.gap };

        for start in heaps.clone().step_by(TILE) {
            let end = heaps.end.min(start + TILE);
            let tile = Tile { start, bitmaps: &bitmaps[(start - heaps.start) / 8..], early };
            let narrow =
                first_lacking_narrow(simd, &tile, end, mask, &mut regime.witnesses, &mut certifier.prefix);
            let before = start..narrow.map_or(end, |(heap, _)| heap);
            if let Some(wrong) = first_lacking_wide(simd, table, before, mask).or(narrow) {
                return Some(wrong);
            }
        }
        None
    }
}

/// The first heap of a tile, before `end`, that lacks a narrow rare value below its candidate, and the least such value.
#[inline(always)]
fn first_lacking_narrow<S: Simd>(
    simd: S,
    tile: &Tile,
    end: usize,
    mask: Mask,
    witnesses: &mut [Witnesses],
    prefix: &mut Prefix,
) -> Option<(usize, u32)> {
    let start = tile.start;
    // Padded with zeros, which need no witness.
    let mut candidates = [0; TILE];
    candidates[..end - start].copy_from_slice(&tile.early.table.store.bytes()[start..end]);
    let mut wrong: Option<(usize, u32)> = None;
    let mut greater = None;
    for value in 0..candidates.iter().copied().max().unwrap_or(0) {
        let rare_at: u64 =
            (0..2).filter(|i| mask.is_rare(value.into(), start + i)).map(|i| PARITIES[i]).sum();
        // Only a common value can be a candidate, and so change the heaps above.
        greater.take_if(|_| rare_at != u64::MAX);
        if rare_at == 0 {
            continue;
        }
        // No closure here: it would be compiled without the back end's instructions.
        let mut needy = match greater {
            Some(heaps) => heaps,
            None => *greater.insert(above(simd, &candidates, value)),
        };
        needy.iter_mut().for_each(|word| *word &= rare_at);
        let places = wrong.map_or(TILE, |(heap, _)| heap - start);
        let witnesses = &mut witnesses[usize::from(value)];
        if let Some(heap) = tile.first_unwitnessed(simd, value, &mut needy, witnesses, prefix, places) {
            wrong = Some((heap, value.into()));
        }
    }
    wrong
}

/// Finds witnesses for the wide rare values, among `heaps`.
#[inline(always)]
fn first_lacking_wide<S: Simd>(
    simd: S,
    table: Stored,
    heaps: Range<usize>,
    mask: Mask,
) -> Option<(usize, u32)> {
    let later = &table.wide[table.wide.partition_point(|&(heap, _)| heap < heaps.start)..];
    for &(heap, candidate) in later.iter().take_while(|&&(heap, _)| heap < heaps.end) {
        for value in (WIDE.into()..candidate).filter(|&value| mask.is_rare(value, heap)) {
            if !table.has_direct(heap, value) && !table.has_split(simd, heap, value) {
                return Some((heap, value));
            }
        }
    }
    None
}

impl Regime {
    /// For the heaps up to the end of `bytes`.
    fn new(histogram: [u32; 256], bytes: &[u8]) -> Self {
        let latest = &bytes[bytes.len().saturating_sub(TILE)..];
        let equals =
            |&gap: &usize| latest.iter().zip(latest.iter().skip(gap)).filter(|(a, b)| a == b).count();
        let gap = (1..64).max_by_key(equals).unwrap_or(1);
        let mut frequent: Vec<_> = (0..WIDE).filter(|&value| histogram[usize::from(value)] > 0).collect();
        frequent.sort_by_key(|&value| Reverse(histogram[usize::from(value)]));
        frequent.truncate(BITMAPS);
        Self { histogram, frequent, gap, witnesses: vec![Witnesses::default(); WIDE.into()] }
    }
}

impl Certifier {
    /// Follows a store from which so many values were `dropped`.
    pub(super) fn renumber(&mut self, dropped: usize) {
        self.restart_at = self.restart_at.saturating_sub(dropped);
        let witnesses = self.regimes.iter_mut().flat_map(|regime| &mut regime.witnesses);
        witnesses
            .flat_map(|witnesses| &mut witnesses.missed)
            .for_each(|heap| *heap = heap.saturating_sub(dropped));
    }

    /// Puts first the regime of the heaps up to the end of `bytes`, which may be a new one.
    fn follow_regime(&mut self, bytes: &[u8]) {
        if bytes.len() >= self.restart_at {
            self.regimes.clear();
            self.restart_at = (bytes.len() * RESTART_FACTOR).min(bytes.len() + RESTART_HEAPS);
        }
        let mut histogram = [0u32; 256];
        // A prime step is seldom in time with the sequence.
        let sample = bytes[bytes.len().saturating_sub(SPAN)..].iter().step_by(17);
        let size = sample.len() as u32;
        sample.for_each(|&byte| histogram[usize::from(byte)] += 1);
        let distance = |regime: &Regime| {
            regime.histogram.iter().zip(&histogram).map(|(a, b)| a.abs_diff(*b)).sum::<u32>()
        };
        match self.regimes.iter().map(distance).zip(0..).min() {
            Some((distance, nearest)) if 100 * distance <= NEW_REGIME * size || bytes.len() < SPAN => {
                self.regimes[..=nearest].rotate_right(1)
            }
            _ => {
                self.regimes.truncate(REGIMES - 1);
                self.regimes.insert(0, Regime::new(histogram, bytes));
            }
        }
    }
}

/// The heaps whose candidate exceeds `value`.
#[inline(always)]
fn above<S: Simd>(simd: S, candidates: &[u8; TILE], value: u8) -> Bits {
    let mut bits = [0; TILE / 64];
    let value = simd.splat(value);
    for (word, heaps) in bits.iter_mut().zip(candidates.as_chunks().0) {
        *word = simd.gt(simd.read(heaps), value);
    }
    bits
}
