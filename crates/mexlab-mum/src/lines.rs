//! For each line of a table, the values among the options in its window.

/// The state of every line.
pub(crate) struct Lines {
    /// Words of bits per line. Larger values are not tracked.
    words: usize,
    bits: Vec<u64>,
    /// For each line, a bit for each word that is not full. Most lines lack few values, and the mex then skips the others.
    open: Vec<u64>,
    open_words: usize,
    /// How many more times each value occurs than its bit tells.
    repeats: Vec<u16>,
    /// Until some value repeats, that large table stays out of the cache.
    has_repeats: bool,
}

impl Lines {
    pub(crate) fn new(count: usize, words: usize) -> Self {
        let open: Vec<_> =
            (0..words).step_by(64).map(|first| u64::MAX >> (first + 64).saturating_sub(words)).collect();
        Self {
            words,
            bits: vec![0; count * words],
            open_words: open.len(),
            open: open.repeat(count),
            repeats: vec![0; count * words * 64],
            has_repeats: false,
        }
    }

    /// The least value that none of `lines` has, if there is one.
    #[inline(always)]
    pub(crate) fn mex(&self, lines: impl Iterator<Item = usize> + Clone) -> Option<u16> {
        for group in 0..self.open_words {
            let mut open =
                lines.clone().fold(u64::MAX, |open, line| open & self.open[line * self.open_words + group]);
            while open != 0 {
                let word = 64 * group + open.trailing_zeros() as usize;
                let seen = lines.clone().fold(0, |seen, line| seen | self.bits[line * self.words + word]);
                if seen != u64::MAX {
                    return Some((64 * word) as u16 + seen.trailing_ones() as u16);
                }
                open &= open - 1;
            }
        }
        None
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, line: usize, value: u16) {
        let word = usize::from(value / 64);
        if word < self.words {
            let bits = &mut self.bits[self.words * line + word];
            let bit = 1 << (value % 64);
            if *bits & bit != 0 {
                self.repeats[64 * self.words * line + usize::from(value)] += 1;
                self.has_repeats = true;
            }
            *bits |= bit;
            self.open[self.open_words * line + word / 64] &= !(u64::from(*bits == u64::MAX) << (word % 64));
        }
    }

    #[inline(always)]
    pub(crate) fn remove(&mut self, line: usize, value: u16) {
        let word = usize::from(value / 64);
        if word < self.words {
            let at = 64 * self.words * line + usize::from(value);
            if self.has_repeats && self.repeats[at] > 0 {
                self.repeats[at] -= 1;
            } else {
                self.bits[self.words * line + word] ^= 1 << (value % 64);
                self.open[self.open_words * line + word / 64] |= 1 << (word % 64);
            }
        }
    }
}
