//! Extremal values and the histogram of a sequence.

use std::ops::RangeInclusive;

use mexlab_core::{Monitor, Result};
use ring::digest::{Context, SHA256};

use crate::mask::least_excess;
use crate::rules::Ruleset;
use crate::sequence::{Options, Sequence};

/// The bytes that each value up to the largest takes, in the histogram and in the choice of a mask.
const VALUE_BYTES: f64 = 64.0;

/// How often one value occurs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Occurrence {
    /// The value.
    pub value: u32,
    /// The number of heaps that have it.
    pub count: u64,
    /// The first of them.
    pub first: u64,
    /// The last of them.
    pub last: u64,
}

/// Statistics of the heaps `0..=to`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// The last heap.
    pub to: u64,
    /// Its value.
    pub last: u32,
    /// The values that occur, ascending.
    pub histogram: Vec<Occurrence>,
    /// A value is rare if its bits under this mask have even parity. For Grundy's game it is every bit
    /// but the lowest; for other games, the least mask with the fewest rare heaps.
    pub mask: u32,
    /// The SHA-256 of all values as little-endian `u32`.
    pub sha256: [u8; 32],
}

impl Stats {
    /// The bytes of memory that [`Sequence::stats`] is expected to take.
    pub fn memory_needed(rules: &Ruleset, to: u64, options: &Options) -> f64 {
        // With a tail, each heap may have a value of its own.
        let values = if rules.tail.is_empty() { 0.0 } else { to as f64 };
        Sequence::memory_needed(rules, to, options) + VALUE_BYTES * values
    }

    /// The sum of all values.
    pub fn sum(&self) -> u128 {
        self.histogram.iter().map(|entry| u128::from(entry.value) * u128::from(entry.count)).sum()
    }

    /// The largest value.
    pub fn max(&self) -> Occurrence {
        self.histogram.last().copied().unwrap_or_default()
    }

    /// The value 0, whose heaps are the P-positions. Heap 0 is one.
    pub fn zeros(&self) -> Occurrence {
        self.histogram.first().copied().unwrap_or_default()
    }

    /// Whether `value` is rare under [`mask`](Self::mask).
    pub fn is_rare(&self, value: u32) -> bool {
        (value & self.mask).count_ones().is_multiple_of(2)
    }

    /// The rare values that occur.
    pub fn rare(&self) -> impl Iterator<Item = &Occurrence> {
        self.histogram.iter().filter(|entry| self.is_rare(entry.value))
    }

    /// The values that exceed all before them, ascending. Each is set at its `first` heap.
    pub fn records(&self) -> Vec<Occurrence> {
        let mut earliest = u64::MAX;
        let is_record = |entry: &Occurrence| {
            earliest = earliest.min(entry.first);
            earliest == entry.first
        };
        let mut records: Vec<_> = self.histogram.iter().rev().copied().filter(is_record).collect();
        records.reverse();
        records
    }
}

/// The [`mask`](Stats::mask) for values that occur so many times each.
#[doc(hidden)]
pub fn rare_mask(counts: impl ExactSizeIterator<Item = u64>, is_grundys_game: bool) -> u32 {
    if is_grundys_game {
        return counts.len().next_power_of_two().saturating_sub(2) as u32;
    }
    least_excess(counts.map(|count| count as i64).collect()).0
}

/// The statistics of values so far, wherever they come from.
#[doc(hidden)]
pub struct Tally {
    /// By value.
    histogram: Vec<Occurrence>,
    digest: Context,
    /// The last heap, and its value.
    last: (u64, u32),
}

impl Default for Tally {
    fn default() -> Self {
        Self { histogram: Vec::new(), digest: Context::new(&SHA256), last: (0, 0) }
    }
}

impl Tally {
    /// Adds the `values` of the heaps from `start` on.
    pub fn add(&mut self, start: u64, values: &[u32], monitor: &dyn Monitor) -> Result<()> {
        let (Some(&last), Some(top)) = (values.last(), values.iter().copied().max()) else { return Ok(()) };
        if top as usize >= self.histogram.len() {
            let what = format!("a histogram of the values up to {top}");
            monitor.require_memory(VALUE_BYTES * f64::from(top), &what, "")?;
            let new_values = self.histogram.len() as u32..=top;
            self.histogram.extend(new_values.map(|value| Occurrence { value, ..Default::default() }));
        }
        self.digest.update(bytemuck::cast_slice(values));
        for (offset, &value) in values.iter().enumerate() {
            let heap = start + offset as u64;
            let entry = &mut self.histogram[value as usize];
            if entry.count == 0 {
                entry.first = heap;
            }
            entry.count += 1;
            entry.last = heap;
        }
        self.last = (start + (values.len() as u64 - 1), last);
        Ok(())
    }

    /// The statistics of all that was added.
    pub fn finish(mut self, is_grundys_game: bool) -> Stats {
        let mask = rare_mask(self.histogram.iter().map(|entry| entry.count), is_grundys_game);
        self.histogram.retain(|entry| entry.count > 0);
        let sha256 = self.digest.finish().as_ref().try_into().expect("SHA-256 has 32 bytes");
        let (to, last) = self.last;
        Stats { to, last, histogram: self.histogram, mask, sha256 }
    }
}

impl<G: ?Sized> Sequence<G> {
    /// Computes the values up to heap `to`, and their statistics.
    pub fn stats(&mut self, to: u64, monitor: &dyn Monitor) -> Result<Stats> {
        self.stats_of(0..=to, monitor)
    }

    /// The same for some of the heaps.
    #[doc(hidden)]
    pub fn stats_of(&mut self, heaps: RangeInclusive<u64>, monitor: &dyn Monitor) -> Result<Stats> {
        let (from, to) = heaps.into_inner();
        if let Some(rules) = self.code().filter(|rules| !rules.tail.is_empty()) {
            let what = format!("the histogram of {rules} up to heap {to}");
            monitor.require_memory(Stats::memory_needed(rules, to, &Options::default()), &what, "")?;
        }
        let mut tally = Tally::default();
        self.stream_from(from, to, None, monitor, |start, values| tally.add(start, values, monitor))?;
        Ok(tally.finish(self.code().is_some_and(Ruleset::is_grundy)))
    }
}
