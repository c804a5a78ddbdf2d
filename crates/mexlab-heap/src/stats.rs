//! Extremal values and the histogram of a sequence.

use mexlab_core::{Monitor, Result};
use ring::digest::{Context, SHA256};

use crate::mask::walsh_hadamard;
use crate::{Options, Ruleset, Sequence};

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
        Sequence::memory_needed(rules, to, options)
            + if rules.tail.is_empty() { 0.0 } else { 64.0 * to as f64 }
    }

    /// The sum of all values.
    pub fn sum(&self) -> u128 {
        self.histogram.iter().map(|own| u128::from(own.value) * u128::from(own.count)).sum()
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
        self.histogram.iter().filter(|own| self.is_rare(own.value))
    }

    /// The values that exceed all before them, ascending. Each is set at its `first` heap.
    pub fn records(&self) -> Vec<Occurrence> {
        let mut earliest = u64::MAX;
        let is_record = |own: &Occurrence| {
            earliest = earliest.min(own.first);
            earliest == own.first
        };
        let mut records: Vec<_> = self.histogram.iter().rev().copied().filter(is_record).collect();
        records.reverse();
        records
    }
}

impl Sequence {
    /// Computes the values up to heap `to`, and their statistics.
    pub fn stats(&mut self, to: u64, monitor: &dyn Monitor) -> Result<Stats> {
        if !self.rules.tail.is_empty() {
            let what = format!("the histogram of {} up to heap {to}", self.rules);
            monitor.require_memory(
                Stats::memory_needed(&self.rules, to, &Options::default()),
                &what,
                "lower --to",
            )?;
        }
        let (mut histogram, mut digest) = (Vec::<Occurrence>::new(), Context::new(&SHA256));
        self.stream(0, to, monitor, |start, values| {
            digest.update(bytemuck::cast_slice(values));
            let top = values.iter().copied().max().unwrap_or(0);
            histogram.extend(
                (histogram.len() as u32..=top).map(|value| Occurrence { value, ..Default::default() }),
            );
            for (heap, &value) in (start..).zip(values) {
                let own = &mut histogram[value as usize];
                if own.count == 0 {
                    own.first = heap;
                }
                (own.count, own.last) = (own.count + 1, heap);
            }
            Ok(())
        })?;
        let masks = histogram.len().next_power_of_two();
        let mask = if self.rules.is_grundy() {
            masks.saturating_sub(2)
        } else {
            let mut excess: Vec<_> = histogram.iter().map(|own| own.count as i64).collect();
            excess.resize(masks, 0);
            walsh_hadamard(&mut excess);
            (0..masks).min_by_key(|&mask| excess[mask]).unwrap_or(0)
        };
        histogram.retain(|own| own.count > 0);
        let sha256 = digest.finish().as_ref().try_into().expect("SHA-256 has 32 bytes");
        Ok(Stats { to, last: self.store.get(to as usize), histogram, mask: mask as u32, sha256 })
    }
}
