//! The sparse space: a mask that sorts heaps into rare and common.

use std::iter::repeat;

use crate::Ruleset;
use crate::store::{Store, WIDE};

/// Replaces counts by value with, for each mask, the count of even parity minus the count of odd.
pub(crate) fn walsh_hadamard(counts: &mut [i64]) {
    for half in (0..counts.len().ilog2()).map(|level| 1 << level) {
        for pair in counts.chunks_mut(2 * half) {
            let (low, high) = pair.split_at_mut(half);
            low.iter_mut().zip(high).for_each(|(a, b)| (*a, *b) = (*a + *b, *a - *b));
        }
    }
}

/// A classification in which two common heaps can only split into a rare value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Mask {
    bits: u32,
    /// For even and for odd heaps, 1 if the meaning of the value's parity is swapped.
    flip: [u32; 2],
}

impl Mask {
    /// The mask with the fewest rare heaps among the first `len`, and their number.
    pub(crate) fn best(rules: &Ruleset, store: &Store, len: usize) -> (Self, usize) {
        let wide = store.wide_heaps(len);
        let top = wide
            .iter()
            .map(|&(_, value)| value)
            .max()
            .or(store.bytes()[..len].iter().max().map(|&byte| byte.into()));
        let values = (top.unwrap_or(0) as usize + 1).next_power_of_two().max(2);
        let mut narrow = [[0; 256]; 2];
        for pair in store.bytes()[len.min(1)..len].chunks(2) {
            pair.iter().zip([1, 0]).for_each(|(&byte, parity)| narrow[parity][usize::from(byte)] += 1);
        }
        let mut counts = narrow
            .map(|own| own[..WIDE.into()].iter().copied().chain(repeat(0)).take(values).collect::<Vec<_>>());
        wide.iter().for_each(|&(heap, value)| counts[heap % 2][value as usize] += 1);
        counts.iter_mut().for_each(|counts| walsh_hadamard(counts));

        // The heap's parity may join the mask only if all splits remove tokens of one parity.
        let removes =
            |parity| rules.places.iter().any(|&(place, digit)| digit.splits(2) && place % 2 == parity);
        let flips = [Some([0, 0]), (!removes(1)).then_some([0, 1]), (!removes(0)).then_some([1, 0])];
        let masks = flips
            .into_iter()
            .flatten()
            .flat_map(|flip| (1..values as u32).map(move |bits| Self { bits, flip }));
        let rare = |mask: Self| {
            let signed =
                |parity: usize| counts[parity][mask.bits as usize] * (1 - 2 * i64::from(mask.flip[parity]));
            (len as i64 - 1 + signed(0) + signed(1)) as usize / 2
        };
        let (mask, rare) =
            masks.map(|mask| (mask, rare(mask))).min_by_key(|&(_, rare)| rare).expect("1 is always a mask");
        // The bits that no value has yet are free. The next power of two comes as a mex, so most likely as a common value.
        (Self { bits: mask.bits | !(values as u32 - 1), ..mask }, rare)
    }

    /// Whether `value` is rare at `heap`.
    #[inline]
    pub(crate) fn is_rare(self, value: u32, heap: usize) -> bool {
        (value & self.bits).count_ones() & 1 == self.flip[heap % 2]
    }

    /// Whether a common value stays common at a heap `distance` further on.
    pub(crate) fn keeps_class(self, distance: usize) -> bool {
        distance.is_multiple_of(2) || self.flip == [0, 0]
    }

    /// `value` without the mask's lowest bit. This is linear under XOR, and keeps the order within a class.
    #[inline]
    pub(crate) fn index(self, value: u32) -> u32 {
        let below = self.below();
        value & below | value >> 1 & !below
    }

    /// The value that is common at `heap` and has this index.
    pub(crate) fn common_value(self, index: u32, heap: usize) -> u32 {
        let below = self.below();
        let value = index & below | (index & !below) << 1;
        if self.is_rare(value, heap) { value | (below + 1) } else { value }
    }

    fn below(self) -> u32 {
        (1 << self.bits.trailing_zeros()) - 1
    }

    /// The non-empty rare heaps among the first `len`, with their values.
    pub(crate) fn rare_heaps(self, store: &Store, len: usize) -> Vec<(usize, u32)> {
        // A table of bytes rules out most heaps, which matters when a long checkpoint is resumed.
        let suspect: [[bool; 256]; 2] = [0, 1]
            .map(|heap| std::array::from_fn(|byte| byte == WIDE.into() || self.is_rare(byte as u32, heap)));
        let suspects = store.bytes()[..len]
            .iter()
            .enumerate()
            .filter(|&(heap, &byte)| suspect[heap % 2][usize::from(byte)]);
        let mut rare = Vec::new();
        suspects.for_each(|(heap, _)| {
            rare.extend(
                Some((heap, store.get(heap))).filter(|&(_, value)| heap > 0 && self.is_rare(value, heap)),
            )
        });
        rare
    }
}
