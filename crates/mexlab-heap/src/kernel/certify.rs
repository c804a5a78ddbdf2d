//! Proves candidates right, by finding a witness for each rare value below them.

use std::cmp::Reverse;
use std::ops::Range;

use super::cover::{Bits, REACH, ROW, ROWS, SPAN, TILE, Tile, Witnesses, draw_bitmaps};
use super::witness::{Prefix, Table};
use crate::mask::Mask;
use crate::simd::{Aligned, Simd, Task};
use crate::store::WIDE;

/// The early heaps that a search tries first.
const PREFIX: usize = 1 << 14;
/// The witnesses are learned afresh when the sequence has grown by this factor, or this many heaps.
const RESTART: (usize, usize) = (64, 1 << 29);
/// A histogram that differs from each known regime's by this percentage of its sum starts a new one.
const NEW_REGIME: u32 = 35;
/// The regimes that are remembered.
const REGIMES: usize = 8;

/// The witnesses for one regime: the stretches of heaps whose values are spread alike.
struct Regime {
    histogram: [u32; 256],
    /// The values that have bitmaps, most frequent first.
    frequent: Vec<u8>,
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
    pub(super) table: Table<'a>,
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
        let bytes = table.store.bytes();
        certifier.follow_regime(&bytes[..heaps.end]);
        let regime = &mut certifier.regimes[0];
        let reach = REACH.min((certified - table.rules.last_place() as usize - 1) / 2) / 64 * 64;
        certifier.prefix.extend(bytes, reach.min(PREFIX));
        let bitmaps = certifier.bitmaps.get(ROWS * ROW);
        draw_bitmaps(
            simd,
            &regime.frequent,
            &bytes[heaps.start - reach..heaps.end],
            (REACH - reach) / 8,
            bitmaps,
        );
        let mut ranks = [ROWS as u8; 256];
        regime.frequent.iter().zip(0..).for_each(|(&value, rank)| ranks[usize::from(value)] = rank);

        for start in heaps.clone().step_by(TILE) {
            let own = &bytes[start..heaps.end.min(start + TILE)];
            // Padded with zeros, which need no witness.
            let mut candidates = [0; TILE];
            candidates[..own.len()].copy_from_slice(own);
            let tile =
                Tile { table, start, bitmaps: &bitmaps[(start - heaps.start) / 8..], ranks: &ranks, reach };
            let mut wrong: Option<(usize, u32)> = None;
            let mut greater = None;
            for value in 0..candidates.iter().copied().max().unwrap_or(0) {
                let parities = [(0, 0x5555_5555_5555_5555), (1, 0xaaaa_aaaa_aaaa_aaaa)];
                let rare_at = parities
                    .iter()
                    .filter(|(i, _)| mask.is_rare(value.into(), start + i))
                    .map(|(_, bits)| bits)
                    .sum::<u64>();
                // Only a common value can be a candidate, and so change the heaps above.
                greater.take_if(|_| rare_at != u64::MAX);
                if rare_at != 0 {
                    let end = wrong.map_or(TILE, |(heap, _)| heap - start);
                    if greater.is_none() {
                        greater = Some(above(simd, &candidates, value));
                    }
                    let mut needy = greater.unwrap_or([0; TILE / 64]);
                    needy.iter_mut().for_each(|word| *word &= rare_at);
                    let witnesses = &mut regime.witnesses[usize::from(value)];
                    if let Some(heap) =
                        tile.first_unwitnessed(simd, value, &mut needy, witnesses, &mut certifier.prefix, end)
                    {
                        wrong = Some((heap, value.into()));
                    }
                }
            }
            let end = wrong.map_or(start + own.len(), |(heap, _)| heap);
            for &(heap, candidate) in &table.wide[table.wide.partition_point(|&(heap, _)| heap < start)..] {
                if heap >= end {
                    break;
                }
                for value in (WIDE.into()..candidate).filter(|&value| mask.is_rare(value, heap)) {
                    if !table.has_direct(heap, value) && !table.has_split(simd, heap, value) {
                        return Some((heap, value));
                    }
                }
            }
            if wrong.is_some() {
                return wrong;
            }
        }
        None
    }
}

impl Certifier {
    /// Puts first the regime of the heaps up to the end of `bytes`, which may be a new one.
    fn follow_regime(&mut self, bytes: &[u8]) {
        if bytes.len() >= self.restart_at {
            self.regimes.clear();
            self.restart_at = (bytes.len() * RESTART.0).min(bytes.len() + RESTART.1);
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
                let mut frequent: Vec<_> =
                    (0..WIDE).filter(|&value| histogram[usize::from(value)] > 0).collect();
                frequent.sort_by_key(|&value| Reverse(histogram[usize::from(value)]));
                frequent.truncate(ROWS);
                self.regimes.truncate(REGIMES - 1);
                self.regimes.insert(
                    0,
                    Regime { histogram, frequent, witnesses: vec![Witnesses::default(); WIDE.into()] },
                );
            }
        }
    }
}

/// The heaps whose candidate exceeds `value`.
#[inline(always)]
fn above<S: Simd>(simd: S, candidates: &[u8; TILE], value: u8) -> Bits {
    let (mut bits, value) = ([0; TILE / 64], simd.splat(value));
    for (word, heaps) in bits.iter_mut().zip(candidates.as_chunks().0) {
        *word = simd.gt(simd.read(heaps), value);
    }
    bits
}
