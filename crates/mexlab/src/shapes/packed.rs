//! A sum of lists as a key: for each part, the number of its game plus 1, its length and its items, 7 bits to a byte.

use smallvec::SmallVec;

const SHORT: usize = 24;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Packed {
    /// Filled up with zeros. As whole words it is quick to compare and to hash.
    Short(u64, u64, u64),
    Long(Box<[u8]>),
}

impl Packed {
    #[inline]
    fn short(bytes: [u8; SHORT]) -> Self {
        let [a, b, c] = bytemuck::cast(bytes);
        Self::Short(a, b, c)
    }

    /// Each part has the number of its game. Their order does not matter.
    pub(super) fn sum(mut parts: Vec<(usize, &[u64])>) -> Self {
        parts.sort_unstable();
        let mut bytes = SmallVec::<[u8; 2 * SHORT]>::new();
        for (game, list) in parts {
            for mut number in [game as u64 + 1, list.len() as u64].into_iter().chain(list.iter().copied()) {
                while number > 127 {
                    bytes.push(number as u8 | 128);
                    number >>= 7;
                }
                bytes.push(number as u8);
            }
        }
        bytes.resize(bytes.len().max(SHORT), 0);
        bytes[..].try_into().map_or_else(|_| Self::Long(bytes[..].into()), Self::short)
    }

    /// The same for one part.
    #[inline]
    pub(super) fn list(game: usize, list: &[u64]) -> Self {
        let mut bytes = [0; SHORT];
        (bytes[0], bytes[1]) = ((game + 1) as u8, list.len() as u8);
        let mut bits = game as u64 + 1;
        for (byte, &item) in bytes[2..].iter_mut().zip(list) {
            *byte = item as u8;
            bits |= item;
        }
        if bits < 128 && list.len() + 2 <= SHORT { Self::short(bytes) } else { Self::sum(vec![(game, list)]) }
    }

    pub(super) fn parts(&self) -> Vec<(usize, Vec<u64>)> {
        let words;
        let bytes: &[u8] = match self {
            &Self::Short(a, b, c) => {
                words = [a, b, c];
                bytemuck::cast_slice(&words)
            }
            Self::Long(bytes) => bytes,
        };
        let mut numbers = bytes
            .split_inclusive(|&byte| byte < 128)
            .map(|bytes| bytes.iter().rev().fold(0, |number, &byte| number << 7 | u64::from(byte & 127)));
        let part = || {
            let (game, length) = (numbers.next()?.checked_sub(1)?, numbers.next()? as usize);
            let mut list = Vec::with_capacity(length);
            list.extend(numbers.by_ref().take(length));
            Some((game as usize, list))
        };
        std::iter::from_fn(part).collect()
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>() + if let Self::Long(bytes) = self { 16 + bytes.len() } else { 0 }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::Packed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(24), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_sum_has_one_key_that_gives_it_back(
            mut parts in vec((prop_oneof![0..3usize, 125..130usize], vec(prop_oneof![30 => 0..3u64, 1 => 126..130u64, 1 => any::<u64>()], 0..26)), 0..3),
        ) {
            let key = Packed::sum(parts.iter().map(|(game, list)| (*game, &list[..])).collect());
            if let [(game, list)] = &parts[..] {
                prop_assert!(key == Packed::list(*game, list));
            }
            parts.sort();
            prop_assert_eq!(key.parts(), parts);
        }
    }
}
