//! The values of all partitions without listing them. Heaps are added one size at a time, as in a knapsack, to a
//! table that holds the set of nim-sums for each total and number of heaps.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use mexlab_core::{Monitor, Shortcut, UNKNOWN};

use super::code::{Code, Sizes};

/// A set of values, by its bits.
type Set = Vec<u64>;

fn insert(set: &mut Set, value: u32) {
    let word = value as usize / 64;
    set.resize(set.len().max(word + 1), 0);
    set[word] |= 1 << (value % 64);
}

/// Adds to `set` each member of `source`, XORed with `value`.
fn add_shifted(set: &mut Set, source: &[u64], value: u32) {
    const HALVES: [u64; 6] =
        [u64::MAX / 3, u64::MAX / 5, u64::MAX / 17, u64::MAX / 257, u64::MAX / 65537, u64::MAX >> 32];
    for (place, &word) in source.iter().enumerate().filter(|&(_, &word)| word != 0) {
        let swaps = (0..6).filter(|bit| value >> bit & 1 == 1);
        let word = swaps
            .fold(word, |word, bit| (word & HALVES[bit]) << (1 << bit) | word >> (1 << bit) & HALVES[bit]);
        let place = place ^ (value as usize / 64);
        set.resize(set.len().max(place + 1), 0);
        set[place] |= word;
    }
}

/// By total, then by number of heaps. The last number stands for all greater ones too.
type Sums = Vec<Vec<Set>>;

pub(super) struct Knapsack {
    code: Code,
    side: u64,
    memory: u64,
    /// Partitions into heaps that are all of one size, that are not, and that all differ. One that no digit needs is empty.
    uniform: Sums,
    mixed: Sums,
    distinct: Sums,
    /// The totals lie below this. When a heap reaches it, the tables start again, larger.
    horizon: usize,
    /// The heaps up to this size have been added.
    added: usize,
    /// The OR of their values.
    bits: u32,
}

/// Adds to `target` the partitions of `source`, each with one more heap, which has this `value`.
fn extend(target: &mut [Set], source: &[Set], value: u32) {
    let most = target.len() - 1;
    for (count, set) in source.iter().enumerate() {
        add_shifted(&mut target[most.min(count + 1)], set, value);
    }
}

impl Knapsack {
    pub(super) fn new(code: Code, side: u64, memory: u64) -> Self {
        Self {
            code,
            side,
            memory,
            uniform: Sums::new(),
            mixed: Sums::new(),
            distinct: Sums::new(),
            horizon: 0,
            added: 0,
            bits: 0,
        }
    }

    fn counts(&self) -> usize {
        1 + self.code.all_digits().map(|digit| digit.settled()).fold(2, usize::max)
    }

    fn start_again(&mut self, heap: usize) {
        self.horizon = (heap * 5 / 4 + 64).min(self.side as usize);
        let blank = vec![vec![Set::new(); self.counts()]; self.horizon];
        let for_sizes = |wanted: &[Sizes]| match self
            .code
            .all_digits()
            .any(|digit| digit.leaves_more_than(1) && wanted.contains(&digit.sizes))
        {
            true => blank.clone(),
            false => Sums::new(),
        };
        self.mixed = for_sizes(&[Sizes::Any, Sizes::NotAllEqual]);
        self.distinct = for_sizes(&[Sizes::Distinct]);
        self.uniform = blank;
        self.added = 0;
    }

    fn add(&mut self, size: usize, value: u32) {
        // Upwards, so that a size can be used again; downwards, so that it cannot.
        for total in size..self.mixed.len() {
            let (below, above) = self.mixed.split_at_mut(total);
            extend(&mut above[0], &below[total - size], value);
            extend(&mut above[0], &self.uniform[total - size], value);
        }
        for total in (size..self.distinct.len()).rev() {
            let (below, above) = self.distinct.split_at_mut(total);
            extend(&mut above[0], &below[total - size], value);
        }
        if let Some(sets) = self.distinct.get_mut(size) {
            insert(&mut sets[1], value);
        }
        for (sets, count) in self.uniform.iter_mut().step_by(size).zip(0..).skip(1) {
            let most = sets.len() - 1;
            insert(&mut sets[most.min(count)], if count % 2 == 1 { value } else { 0 });
        }
        self.bits |= value;
        self.added = size;
    }

    fn bytes(&self, heap: usize) -> u64 {
        3 * (heap as u64 * 5 / 4) * self.counts() as u64 * (48 + u64::from(self.bits) / 4)
    }
}

impl Shortcut for Knapsack {
    fn mex(&mut self, table: &[AtomicU32], heap: &[u64], monitor: &dyn Monitor) -> Option<u32> {
        let size = heap[0] as usize;
        if self.bytes(size) > self.memory {
            return None;
        }
        if size >= self.horizon || size <= self.added {
            self.start_again(size);
        }
        for (smaller, cell) in (self.added + 1..size).zip(&table[self.added + 1..]) {
            monitor.check().ok()?;
            self.add(smaller, Some(cell.load(Relaxed)).filter(|&value| value != UNKNOWN)?);
        }
        let mut options = Set::new();
        for (rest, digit) in self.code.rests(heap[0]) {
            if rest == 0 && digit.leaves(0) {
                insert(&mut options, 0);
            }
            for count in (1..self.uniform[0].len()).filter(|&count| digit.leaves(count)) {
                let tables: &[_] = match digit.sizes {
                    _ if count == 1 => &[&self.uniform],
                    Sizes::Any => &[&self.uniform, &self.mixed],
                    Sizes::Distinct => &[&self.distinct],
                    Sizes::NotAllEqual => &[&self.mixed],
                    Sizes::Equal => &[&self.uniform],
                };
                tables.iter().for_each(|sums| add_shifted(&mut options, &sums[rest as usize][count], 0));
            }
        }
        let full = options.iter().take_while(|&&word| word == u64::MAX).count();
        Some(64 * full as u32 + options.get(full).map_or(0, |word| word.trailing_ones()))
    }

    fn fork(&self) -> Option<Box<dyn Shortcut>> {
        None
    }
}
