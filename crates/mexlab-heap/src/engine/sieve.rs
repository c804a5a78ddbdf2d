//! The set of values that a size's splits in two have, for games that are not sparse.
//!
//! A sample of the splits marks most values. The others pass, 64 at a time, through a vector lookup in
//! the set of values still missing, and only the few that hit it are looked at one by one.

use std::ops::Range;

use crate::bitset::{BitSet, members};
use crate::simd::{LANES, Level, Simd, Task};

/// Values in a table: the 16 bytes of one lookup.
const TABLE: usize = 128;
/// With more values than this, the lookups cost as much as marking each split.
const MAX_BOUND: usize = 32 * TABLE;
/// Splits that are marked for each possible value. A hit costs about 25 marks, so most must be spared.
const SAMPLE: usize = 3;

/// A value as two bytes that are linear under XOR. The low half of each places it in a table: the
/// byte, then the bit. The high halves tell the table.
fn digits(value: u32) -> [u8; 2] {
    [(value >> 3 & 127) as u8, (value & 7 | value >> 10 << 4) as u8]
}

pub(crate) struct Sieve {
    level: Level,
    values: Vec<u32>,
    top: u32,
    digits: [Vec<u8>; 2],
    /// The digits again, from the end backwards, so that both parts of a split are read forwards.
    reversed: [Vec<u8>; 2],
}

impl Sieve {
    /// The most bytes that a heap takes, with room to grow.
    pub(crate) const BYTES: usize = 16;

    pub(crate) fn new(level: Level) -> Self {
        Self { level, values: Vec::new(), top: 0, digits: Default::default(), reversed: Default::default() }
    }

    pub(crate) fn values(&self) -> &[u32] {
        &self.values
    }

    /// The power of two that all values and their XORs are below.
    pub(crate) fn bound(&self) -> usize {
        (self.top as usize + 1).next_power_of_two()
    }

    /// The words of a set.
    pub(crate) fn words(&self) -> usize {
        self.bound().max(TABLE) / 64
    }

    pub(crate) fn push(&mut self, value: u32) {
        let heap = self.values.len();
        for ((forwards, reversed), digit) in self.digits.iter_mut().zip(&mut self.reversed).zip(digits(value))
        {
            if heap == reversed.len() {
                *reversed = [&vec![0; heap + LANES], &reversed[..]].concat();
            }
            let end = reversed.len();
            reversed[end - 1 - heap] = digit;
            forwards.push(digit);
        }
        self.values.push(value);
        self.top = self.top.max(value);
    }

    /// The value of each split of `size` that has one of `parts`.
    #[inline(always)]
    pub(crate) fn each(&self, size: usize, parts: Range<usize>) -> impl Iterator<Item = u32> + '_ {
        let (values, partners) = match parts.is_empty() {
            true => (&[][..], &[][..]),
            false => (&self.values[parts.clone()], &self.values[size + 1 - parts.end..=size - parts.start]),
        };
        values.iter().zip(partners.iter().rev()).map(|(a, b)| a ^ b)
    }

    /// The same values as a set.
    pub(crate) fn set(&self, size: usize, parts: Range<usize>) -> BitSet {
        self.level.run(Sift { sieve: self, size, parts })
    }
}

struct Sift<'a> {
    sieve: &'a Sieve,
    size: usize,
    parts: Range<usize>,
}

impl Task for Sift<'_> {
    type Output = BitSet;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> BitSet {
        let Self { sieve, size, parts } = self;
        let bound = 64 * sieve.words();
        let sifts = bound <= MAX_BOUND && sieve.level != Level::Portable;
        let sifted = if sifts { parts.len().saturating_sub(SAMPLE * bound) / LANES * LANES } else { 0 };
        let mut seen = vec![0u8; bound];
        // The mask changes no value, and spares a bounds check.
        sieve
            .each(size, parts.start + sifted..parts.end)
            .for_each(|value| seen[value as usize & (bound - 1)] = 1);
        let mut missing = vec![0; bound / LANES];
        for (word, seen) in missing.iter_mut().zip(seen.as_chunks().0) {
            *word = simd.eq(simd.read(seen), simd.splat(0));
        }
        let rest = Self { sieve, size, parts: parts.start..parts.start + sifted };
        match bound / TABLE {
            _ if sifted == 0 => {}
            1 => rest.sift::<S, 1>(simd, &mut missing),
            2 => rest.sift::<S, 2>(simd, &mut missing),
            4 => rest.sift::<S, 4>(simd, &mut missing),
            8 => rest.sift::<S, 8>(simd, &mut missing),
            16 => rest.sift::<S, 16>(simd, &mut missing),
            _ => rest.sift::<S, 32>(simd, &mut missing),
        }
        missing.iter_mut().for_each(|word| *word = !*word);
        BitSet { words: missing }
    }
}

impl Sift<'_> {
    /// Takes the splits' values out of `missing`, which is N tables.
    #[inline(always)]
    fn sift<S: Simd, const N: usize>(self, simd: S, missing: &mut [u64]) {
        /// Vectors between updates of the tables, so that the lookups need not wait for the hits.
        const RUN: usize = 16;
        let Self { sieve, size, parts } = self;
        let first_partner = sieve.reversed[0].len() - 1 - (size - parts.start);
        for done in (0..parts.len()).step_by(RUN * LANES) {
            let len = (RUN * LANES).min(parts.len() - done);
            let firsts =
                sieve.digits.each_ref().map(|digits| digits[parts.start + done..][..len].as_chunks().0);
            let partners =
                sieve.reversed.each_ref().map(|digits| digits[first_partner + done..][..len].as_chunks().0);
            let tables = &bytemuck::cast_slice::<_, [u8; 16]>(missing)[..N];
            let mut hits = [0; RUN];
            let mut any = 0;
            for i in 0..len / LANES {
                let low = simd.xor(simd.read(&firsts[0][i]), simd.read(&partners[0][i]));
                let high = simd.xor(simd.read(&firsts[1][i]), simd.read(&partners[1][i]));
                let bytes = look_up::<S, N>(simd, tables, [low, high]);
                let bits = simd.lookup(&[1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0], high);
                hits[i] = !simd.eq(simd.and(bytes, bits), simd.splat(0));
                any |= hits[i];
            }
            if any != 0 {
                for part in members(&hits).map(|i| parts.start + done + i) {
                    let value = (sieve.values[part] ^ sieve.values[size - part]) as usize;
                    missing[value / 64] &= !(1 << (value % 64));
                }
            }
        }
    }
}

/// The byte of N `tables` that each value's `digits` point at.
#[inline(always)]
fn look_up<S: Simd, const N: usize>(simd: S, tables: &[[u8; 16]], [low, high]: [S::V; 2]) -> S::V {
    let per_group = N.min(8);
    let mut groups = [low; 4];
    for group in 0..N / per_group {
        let mut bytes = [low; 8];
        for i in 0..per_group {
            bytes[i] = simd.lookup(&tables[group * per_group + i], low);
        }
        groups[group] = choose(simd, &mut bytes[..per_group], low);
    }
    choose(simd, &mut groups[..N / per_group], high)
}

/// Each byte from the vector that the high half of that byte of `digit` numbers.
#[inline(always)]
fn choose<S: Simd>(simd: S, vectors: &mut [S::V], digit: S::V) -> S::V {
    for bit in 0..vectors.len().ilog2() {
        let tops = simd.shl(digit, 3 - bit);
        for i in 0..vectors.len() >> (bit + 1) {
            vectors[i] = simd.select(tops, vectors[2 * i], vectors[2 * i + 1]);
        }
    }
    vectors[0]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_set_holds_just_the_values_of_the_splits(bits in 5..14u32, seed: u64, first in 1..200usize) {
            // Mostly small values, so that the sample misses many of the large ones.
            let random = std::iter::successors(Some(seed), |x| Some(x.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1)));
            let values = random.map(|x| (x >> (64 - bits)) as u32 >> if x >> 32 & 31 == 0 { 0 } else { 4 });
            let size = (8 << bits) + 1000;
            for level in Level::available() {
                let mut sieve = Sieve::new(level);
                values.clone().take(size).for_each(|value| sieve.push(value));
                let mut expected = BitSet { words: vec![0; sieve.words()] };
                (first..size / 2).for_each(|a| expected.insert(sieve.values[a] ^ sieve.values[size - a]));
                prop_assert_eq!(sieve.set(size, first..size / 2).words, expected.words);
            }
        }
    }
}
