//! The method for any rules: subtraction sets, repeating tails, and splits in three.
//!
//! A tail of length q gives heap n all the options that it gave heap n - q, and a few more. So one
//! growing set per residue stands for the whole tail, and games without splits take linear time.

use crate::Ruleset;
use crate::bitset::BitSet;
use crate::rules::Digit;
use crate::splits::Splits;
use crate::store::Store;

pub(crate) struct Plain {
    /// The digits before the tail, up to place `head_to`.
    head: Vec<(u64, Digit)>,
    head_to: u64,
    /// For each residue: the values that the tail reaches, and their mex.
    tails: Vec<(BitSet, u32)>,
    splits: Option<Splits>,
    /// The values that the head reaches, for one heap at a time.
    marks: BitSet,
    /// The next heap. It is behind the store while the sets are rebuilt from stored values.
    heap: usize,
}

impl Plain {
    pub(crate) fn new(rules: &Ruleset, store: &Store) -> Self {
        let splits = (rules.splits(2) || rules.splits(3)).then(|| Splits::new(rules));
        Self {
            head: Vec::new(),
            head_to: 0,
            tails: vec![Default::default(); rules.tail.len().max(1)],
            heap: if splits.is_none() && rules.tail.is_empty() { store.len() } else { 0 },
            splits,
            marks: BitSet::default(),
        }
    }

    /// Roughly the bytes that its sets take.
    pub(crate) fn memory(&self) -> f64 {
        self.splits.as_ref().map_or(0.0, Splits::memory)
    }

    /// Advances by `count` heaps, and returns the values of those that are not stored yet.
    pub(crate) fn next(&mut self, rules: &Ruleset, store: &Store, count: usize) -> Vec<u32> {
        let (stored, end) = (store.len(), self.heap + count);
        if self.head_to < end as u64 {
            self.head_to = 2 * end as u64;
            self.head = rules.head(self.head_to);
        }
        let mut fresh = Vec::new();
        for heap in self.heap..end {
            let value = self.value(rules, heap as u64, |part| match (part as usize).checked_sub(stored) {
                Some(i) => fresh[i],
                None => store.get(part as usize),
            });
            fresh.extend((heap >= stored).then_some(value));
        }
        self.heap = end;
        fresh
    }

    #[inline]
    fn value(&mut self, rules: &Ruleset, heap: u64, earlier: impl Fn(u64) -> u32) -> u32 {
        if let Some(splits) = &mut self.splits {
            splits.advance();
        }
        let residue = if self.tails.len() == 1 { 0 } else { heap as usize % self.tails.len() };
        let (tail, least) = &mut self.tails[residue];
        for (place, &digit) in (rules.tail_start..=heap).zip(&rules.tail) {
            digit.direct_values(heap - place, &earlier, |value| tail.insert(value));
            if let Some(splits) = &self.splits {
                splits.options(digit, (heap - place) as usize, tail);
            }
        }
        *least = tail.mex_with(tail, *least);
        for &(place, digit) in self.head.iter().take_while(|&&(place, _)| place <= heap) {
            digit.direct_values(heap - place, &earlier, |value| self.marks.insert(value));
            if let Some(splits) = &self.splits {
                splits.options(digit, (heap - place) as usize, &mut self.marks);
            }
        }
        let value = tail.mex_with(&self.marks, *least);
        // Values below the tail's mex are reached in any case, so their marks may stay.
        let stale = if self.tails.len() == 1 {
            self.tails[0].1
        } else {
            self.tails.iter().map(|tail| tail.1).min().unwrap_or(0)
        };
        self.marks.words.iter_mut().skip(stale as usize / 64).for_each(|word| *word = 0);
        if let Some(splits) = &mut self.splits {
            splits.push(value);
        }
        value
    }
}
