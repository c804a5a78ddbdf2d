//! For each line of a table, the values among the options in its window.

/// The state of every line.
pub(crate) struct Lines {
    /// Words of bits per line. Larger values are not tracked.
    pub(crate) words: usize,
    bits: Vec<u64>,
    /// How many more times each value occurs than its bit tells.
    repeats: Vec<u16>,
    /// Until some value repeats, that large table stays out of the cache.
    has_repeats: bool,
    /// Room for the bits of a run of positions.
    pub(crate) scratch: Vec<u64>,
}

impl Lines {
    pub(crate) fn new(count: usize, words: usize) -> Self {
        Self {
            words,
            bits: vec![0; count * words],
            repeats: vec![0; count * words * 64],
            has_repeats: false,
            scratch: Vec::new(),
        }
    }

    /// The bits of `count` lines from `line` on.
    #[inline(always)]
    pub(crate) fn bits(&self, line: usize, count: usize) -> &[u64] {
        &self.bits[line * self.words..][..count * self.words]
    }

    /// The least value whose bit is clear in the words that `seen` gives, if there is one.
    #[inline(always)]
    pub(crate) fn mex(&self, seen: impl Fn(usize) -> u64) -> Option<u16> {
        // From the top down and without a branch, since the word that holds the mex is unpredictable.
        let mex = (0..self.words).rev().fold(usize::MAX, |mex, word| {
            let seen = seen(word);
            std::hint::select_unpredictable(seen == u64::MAX, mex, 64 * word + seen.trailing_ones() as usize)
        });
        mex.try_into().ok()
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, line: usize, value: u16) {
        if usize::from(value) < 64 * self.words {
            let at = 64 * self.words * line + usize::from(value);
            let word = &mut self.bits[at / 64];
            let bit = 1 << (at % 64);
            if *word & bit != 0 {
                self.repeats[at] += 1;
                self.has_repeats = true;
            }
            *word |= bit;
        }
    }

    #[inline(always)]
    pub(crate) fn remove(&mut self, line: usize, value: u16) {
        if usize::from(value) < 64 * self.words {
            let at = 64 * self.words * line + usize::from(value);
            if self.has_repeats && self.repeats[at] > 0 {
                self.repeats[at] -= 1;
            } else {
                self.bits[at / 64] ^= 1 << (at % 64);
            }
        }
    }
}
