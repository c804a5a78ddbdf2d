//! What guesses are made from.

use mexlab_core::ILLEGAL;

/// The values of all positions whose coordinates are below `side`, in lexicographic order.
pub struct Table {
    /// Those of a position.
    pub coordinates: usize,
    /// The bound on each.
    pub side: u64,
    /// One that does not exist has [`ILLEGAL`].
    pub values: Vec<u32>,
    /// Whether a pattern has each position with its value, and not the P-positions.
    pub of_values: bool,
}

impl Table {
    /// The numbers that a pattern reads.
    pub fn tracks(&self) -> usize {
        self.coordinates + usize::from(self.of_values)
    }

    /// The place of `position`, if it is in the table.
    #[inline]
    pub fn place(&self, position: impl Iterator<Item = u64>) -> Option<usize> {
        position
            .take(self.coordinates)
            .try_fold(0, |place, x| (x < self.side).then(|| place * self.side as usize + x as usize))
    }

    /// The position at `place`.
    pub fn position(&self, place: usize) -> Vec<u64> {
        (0..self.coordinates as u32)
            .rev()
            .map(|power| place as u64 / self.side.pow(power) % self.side)
            .collect()
    }

    /// Whether a pattern should have the position at `place`, beside this `value` if it is one of values.
    #[inline]
    pub(super) fn has(&self, place: usize, value: u64) -> bool {
        self.values[place] != ILLEGAL
            && u64::from(self.values[place]) == if self.of_values { value } else { 0 }
    }
}
