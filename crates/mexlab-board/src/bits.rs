//! Sets of cells, in as few words as a board needs.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitXor, Sub};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Bits<const W: usize>(pub(crate) [u64; W]);

impl<const W: usize> Bits<W> {
    pub(crate) const NONE: Self = Self([0; W]);

    pub(crate) fn of(members: impl IntoIterator<Item = usize>) -> Self {
        let mut bits = Self::NONE;
        members.into_iter().for_each(|member| bits.0[member / 64] |= 1 << (member % 64));
        bits
    }

    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }

    #[inline]
    pub(crate) fn count(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// Takes out its least member.
    #[inline]
    pub(crate) fn pop(&mut self) -> Option<usize> {
        let (place, word) = self.0.iter_mut().enumerate().find(|(_, word)| **word != 0)?;
        let bit = word.trailing_zeros() as usize;
        *word &= *word - 1;
        Some(64 * place + bit)
    }

    #[inline]
    pub(crate) fn members(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || self.pop())
    }

    /// The least member, or 64 W.
    #[inline]
    pub(crate) fn first(self) -> usize {
        (0..W).rev().fold(0, |above, word| {
            self.0[word].trailing_zeros() as usize + if self.0[word] == 0 { above } else { 0 }
        })
    }

    /// One more than the greatest member.
    #[inline]
    pub(crate) fn end(self) -> usize {
        (0..W).fold(0, |below, word| {
            if self.0[word] == 0 { below } else { 64 * word + 64 - self.0[word].leading_zeros() as usize }
        })
    }

    /// Shifted so that its least member is 0.
    #[inline]
    pub(crate) fn lowered(self) -> Self {
        let by = self.first() % (64 * W);
        let word = |place: usize| self.0.get(place).map_or(0, |&word| u128::from(word));
        Self(from_fn(|place| ((word(place + by / 64 + 1) << 64 | word(place + by / 64)) >> (by % 64)) as u64))
    }

    /// The lesser of the two, in some fixed order.
    #[inline]
    pub(crate) fn least(self, other: Self) -> Self {
        let is_less = (0..W).fold(false, |is_less, word| {
            self.0[word].overflowing_sub(other.0[word]).1 | (self.0[word] == other.0[word]) & is_less
        });
        Self(from_fn(|word| std::hint::select_unpredictable(is_less, self.0[word], other.0[word])))
    }

    /// About 2^20 times the logarithm of the number that has these bits, plus a constant.
    #[inline]
    pub(crate) fn magnitude(self) -> i32 {
        (self
            .0
            .iter()
            .rev()
            .fold(0.0, |above, &word| above * 2f64.powi(64) + (word >> 1) as i64 as f64)
            .to_bits()
            >> 32) as i32
    }

    #[inline]
    pub(crate) fn hash(self) -> u64 {
        self.0.iter().fold(0, |hash: u64, &word| {
            let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
            (product >> 64) as u64 ^ product as u64
        })
    }
}

impl<const W: usize> BitAnd for Bits<W> {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl<const W: usize> BitOr for Bits<W> {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl<const W: usize> BitXor for Bits<W> {
    type Output = Self;

    #[inline]
    fn bitxor(self, other: Self) -> Self {
        Self(from_fn(|word| self.0[word] ^ other.0[word]))
    }
}

impl<const W: usize> Sub for Bits<W> {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(from_fn(|word| self.0[word] & !other.0[word]))
    }
}
