//! The search of one heap's options for a given value.

use crate::Ruleset;
use crate::simd::{LANES, Simd};
use crate::store::{Store, WIDE};

/// The stored values, with the places of the wide ones.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    pub(super) rules: &'a Ruleset,
    pub(super) store: &'a Store,
    pub(super) wide: &'a [(usize, u32)],
}

impl Table<'_> {
    /// Whether a move that leaves at most one heap takes `heap` to `value`.
    pub(super) fn has_direct(&self, heap: usize, value: u32) -> bool {
        let takes = self.rules.places.iter().filter(|(_, digit)| digit.leaves(1));
        takes.into_iter().any(|&(place, _)| self.store.get(heap - place as usize) == value)
    }

    /// Whether any split of `heap` has `value`.
    #[inline(always)]
    pub(super) fn has_split<S: Simd>(&self, simd: S, heap: usize, value: u32) -> bool {
        // In widening rounds, so that a place without a witness does not delay one that has it.
        let (mut from, mut to) = (1, 1 << 12);
        while from < heap {
            for &(place, digit) in self.rules.places.iter().filter(|(_, digit)| digit.splits(2)) {
                let rest = heap - place as usize;
                let end = to.min((rest - digit.gap() as usize) / 2 + 1);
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
            let mut allowed = wide.filter(|&&(part, _)| digit.gap() == 0 || 2 * part != rest);
            allowed.any(|&(part, own)| self.store.get(rest - part) ^ own == value)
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
        let (bytes, byte) = (self.store.bytes(), u8::try_from(value).ok()?);
        let is_witness =
            |a: usize| bytes[a] ^ bytes[rest - a] == byte && bytes[a] != WIDE && bytes[rest - a] != WIDE;
        let (wanted, mut a) = (simd.splat(byte), from);
        while a + LANES <= to {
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
