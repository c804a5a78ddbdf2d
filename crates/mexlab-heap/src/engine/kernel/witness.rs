//! The search of one heap's options for a given value.

use crate::rules::Ruleset;
use crate::simd::{Aligned, LANES, Simd};
use crate::store::Store;
use crate::store::wide::WIDE;

/// Vectors that are compared between branches.
const GROUP: usize = 4;

/// The stored values, with the places of the wide ones.
#[derive(Clone, Copy)]
pub(super) struct Stored<'a> {
    pub(super) rules: &'a Ruleset,
    pub(super) store: &'a Store,
    pub(super) wide: &'a [(usize, u32)],
    /// The smaller parts that may be read are below this.
    pub(super) depth: usize,
}

impl Stored<'_> {
    /// Whether a move that leaves at most one heap takes `heap` to `value`.
    pub(super) fn has_direct(&self, heap: usize, value: u32) -> bool {
        let takes = self.rules.places.iter().filter(|(_, digit)| digit.leaves(1));
        takes.into_iter().any(|&(place, _)| self.store.get(heap - place as usize) == value)
    }

    /// Whether any split of `heap` has `value`.
    #[inline(always)]
    pub(super) fn has_split<S: Simd>(&self, simd: S, heap: usize, value: u32) -> bool {
        // In widening rounds, so that a place without a witness does not delay one that has it.
        let mut from = 1;
        let mut to = 1 << 12;
        while from < heap.min(self.depth) {
            for &(place, digit) in self.rules.places.iter().filter(|(_, digit)| digit.splits(2)) {
                let rest = heap - place as usize;
                let end = to.min(self.depth).min((rest - digit.gap() as usize) / 2 + 1);
                if self.narrow_split(simd, rest, value, from, end).is_some() {
                    return true;
                }
            }
            (from, to) = (to, 16 * to);
            if value >= 256 {
                break;
            }
        }
        self.rules.places.iter().filter(|(_, digit)| digit.splits(2)).any(|&(place, digit)| {
            let rest = heap - place as usize;
            let wide = self.wide[..self.wide.partition_point(|&(part, _)| part < rest)].iter().rev();
            let mut allowed = wide.filter(|&&(part, _)| {
                (digit.gap() == 0 || 2 * part != rest) && part.min(rest - part) < self.depth
            });
            allowed.any(|&(part, wide_value)| self.store.get(rest - part) ^ wide_value == value)
        })
    }

    /// The least a in `from..to` for which heaps a and `rest - a` are both narrow and XOR to `value`.
    #[inline(always)]
    fn narrow_split<S: Simd>(
        &self,
        simd: S,
        rest: usize,
        value: u32,
        from: usize,
        to: usize,
    ) -> Option<usize> {
        let bytes = self.store.bytes();
        let byte = u8::try_from(value).ok()?;
        let is_witness =
            |a: usize| bytes[a] ^ bytes[rest - a] == byte && bytes[a] != WIDE && bytes[rest - a] != WIDE;
        let wanted = simd.splat(byte);
        let mut a = from;
        while a + LANES <= to {
            // A long search passes over most groups with one branch.
            if a + GROUP * LANES <= to && !may_hit(simd, &bytes[a..], &bytes[..=rest - a], wanted) {
                a += GROUP * LANES;
                continue;
            }
            let partners = simd.reverse(simd.load(bytes, rest - a - (LANES - 1)));
            let mut hits = simd.eq(simd.xor(simd.load(bytes, a), wanted), partners);
            while hits != 0 {
                let hit = a + hits.trailing_zeros() as usize;
                if is_witness(hit) {
                    return Some(hit);
                }
                hits &= hits - 1;
            }
            a += LANES;
        }
        (a..to).find(|&a| is_witness(a))
    }
}

/// Whether, in one group, a byte from the start of `parts` and one as far from the end of `partners` XOR to `wanted`.
#[inline(always)]
fn may_hit<S: Simd>(simd: S, parts: &[u8], partners: &[u8], wanted: S::V) -> bool {
    let parts = parts[..GROUP * LANES].as_chunks().0;
    let partners = partners[partners.len() - GROUP * LANES..].as_chunks().0;
    let mut least = simd.splat(u8::MAX);
    for i in 0..GROUP {
        let partners = simd.reverse(simd.read(&partners[GROUP - 1 - i]));
        least = simd.min(least, simd.xor(simd.xor(simd.read(&parts[i]), wanted), partners));
    }
    simd.eq(least, simd.splat(0)) != 0
}

/// The early heaps' values, backwards and aligned: the quick first stage of a search.
#[derive(Default)]
pub(super) struct Prefix {
    reversed: Aligned,
    len: usize,
}

impl Prefix {
    /// Takes the heaps from 1 to nearly `reach`.
    pub(super) fn extend(&mut self, bytes: &[u8], reach: usize) {
        let whole = |len| len / (GROUP * LANES) * (GROUP * LANES);
        if whole(reach) > self.len {
            self.len = whole(reach);
            let reversed = self.reversed.get(self.len);
            reversed.copy_from_slice(&bytes[1..=self.len]);
            reversed.reverse();
        }
    }

    /// Whether a split of `rest` tokens into one of these heaps and a later one has `value`, by narrow parts.
    #[inline(always)]
    pub(super) fn has_split<S: Simd>(&mut self, simd: S, bytes: &[u8], rest: usize, value: u8) -> bool {
        const BYTES: usize = GROUP * LANES;
        let early = self.reversed.get(self.len);
        let late = &bytes[rest - self.len..rest];
        let wanted = simd.splat(value);
        for (early, late) in early.as_chunks::<BYTES>().0.iter().zip(late.as_chunks::<BYTES>().0).rev() {
            let mut least = simd.splat(u8::MAX);
            for at in (0..BYTES).step_by(LANES) {
                least =
                    simd.min(least, simd.xor(simd.xor(simd.load(early, at), wanted), simd.load(late, at)));
            }
            let lanes = simd.eq(least, simd.splat(0));
            if lanes != 0 {
                let places = (lanes.trailing_zeros() as usize..BYTES).step_by(LANES);
                if !places.fold(false, |wide, i| wide | (early[i] == WIDE) | (late[i] == WIDE)) {
                    return true;
                }
            }
        }
        false
    }
}
