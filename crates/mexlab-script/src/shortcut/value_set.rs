//! A set of values that finds the next absent one in logarithmic time.

/// A bit for each value. Above them are levels with a bit for each full word of the level below.
#[derive(Default)]
pub(super) struct ValueSet {
    words: Vec<u64>,
    summaries: Vec<Vec<u64>>,
    /// The first word that is not full.
    open: usize,
}

/// Sets a bit, and tells whether that fills its word.
#[inline]
fn set_bit(words: &mut Vec<u64>, bit: usize) -> bool {
    if bit / 64 >= words.len() {
        // An eighth to spare: a table has many sets, and doubling would waste half of them.
        words.reserve_exact(bit / 64 + 2 + bit / 512 - words.len());
        words.resize(words.capacity(), 0);
    }
    words[bit / 64] |= 1 << (bit % 64);
    words[bit / 64] == u64::MAX
}

/// Clears a bit that is set, and tells whether its word was full.
#[inline]
fn clear_bit(words: &mut [u64], bit: usize) -> bool {
    let was_full = words[bit / 64] == u64::MAX;
    words[bit / 64] &= !(1 << (bit % 64));
    was_full
}

/// The first clear bit of the first of `levels`, from `bit` on.
fn next_clear(levels: &[Vec<u64>], bit: usize) -> usize {
    let Some((words, above)) = levels.split_first() else { return bit };
    let word = |i: usize| words.get(i).copied().unwrap_or(0);
    let rest = word(bit / 64) | ((1 << (bit % 64)) - 1);
    if rest != u64::MAX {
        return bit / 64 * 64 + rest.trailing_ones() as usize;
    }
    let open = next_clear(above, bit / 64 + 1);
    open * 64 + word(open).trailing_ones() as usize
}

impl ValueSet {
    #[inline]
    pub(super) fn words(&self) -> &[u64] {
        &self.words
    }

    #[inline]
    pub(super) fn insert(&mut self, value: u32) {
        if set_bit(&mut self.words, value as usize) {
            self.note_full(value as usize / 64);
        }
    }

    fn note_full(&mut self, word: usize) {
        let mut bit = word;
        for level in 0.. {
            if level == self.summaries.len() {
                self.summaries.push(Vec::new());
            }
            if !set_bit(&mut self.summaries[level], bit) {
                break;
            }
            bit /= 64;
        }
        if word == self.open {
            self.open = next_clear(&self.summaries, word);
        }
    }

    /// Removes a value that it has.
    #[inline]
    pub(super) fn remove(&mut self, value: u32) {
        let mut bit = value as usize / 64;
        if clear_bit(&mut self.words, value as usize) {
            self.open = self.open.min(bit);
            for level in &mut self.summaries {
                if !clear_bit(level, bit) {
                    break;
                }
                bit /= 64;
            }
        }
    }

    pub(super) fn clear(&mut self) {
        self.words.fill(0);
        self.summaries.iter_mut().for_each(|level| level.fill(0));
        self.open = 0;
    }

    /// The first word from `word` on that is not full.
    #[inline]
    pub(super) fn next_open(&self, word: usize) -> usize {
        if word <= self.open { self.open } else { next_clear(&self.summaries, word) }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default() })]

        #[test]
        fn the_next_open_word_is_that_of_a_scan(full in 0..600_000u32, changes in prop::collection::vec(prop_oneof![0..200u32, 0..600_000u32], 0..12)) {
            let mut set = ValueSet::default();
            (0..full).rev().for_each(|value| set.insert(value));
            for &value in changes.iter().chain(&changes) {
                let is_in = set.words().get(value as usize / 64).is_some_and(|word| word >> (value % 64) & 1 == 1);
                if is_in { set.remove(value) } else { set.insert(value) }
                for from in [0, value as usize / 64, value as usize / 64 + 1, 4095] {
                    prop_assert_eq!(Some(set.next_open(from)), (from..).find(|&word| set.words().get(word) != Some(&u64::MAX)));
                }
            }
        }
    }
}
