//! For each number of tokens, the set of values that its splits have.
//!
//! A split in three is a smallest heap beside a split in two, so each costs one set union, not a
//! loop over pairs. That keeps three-way splits quadratic while the values are bounded.

use std::collections::VecDeque;
use std::ops::Range;

use rayon::prelude::*;

use crate::Ruleset;
use crate::bitset::BitSet;
use crate::rules::{Digit, Modifier};

/// Sizes whose splits into known heaps are found together, on all threads.
const BLOCK: usize = 64;

/// The values of the splits of one size.
#[derive(Default)]
struct Sets {
    /// In two, with equal parts allowed.
    pairs: BitSet,
    unequal: BitSet,
    /// The values that two or more splits into unequal parts have.
    unequal_twice: BitSet,
    /// In three, by modifier.
    triples: [BitSet; 3],
}

/// What a size's splits into the heaps before a block give.
struct Ahead {
    /// Splits into unequal parts by value, counted up to 2.
    counts: Vec<u8>,
    triples: [BitSet; 3],
}

pub(crate) struct Splits {
    modifiers: Vec<Modifier>,
    /// How many sizes back a move can reach, unless all are kept.
    keep: Option<usize>,
    values: Vec<u32>,
    top: u32,
    /// The sets of the sizes from `first` on.
    sets: VecDeque<Sets>,
    first: usize,
    block: usize,
    ahead: std::vec::IntoIter<Ahead>,
}

impl Splits {
    pub(crate) fn new(rules: &Ruleset) -> Self {
        let mut modifiers = vec![Modifier::Free, Modifier::Distinct, Modifier::NotAllEqual];
        modifiers
            .retain(|&modifier| rules.digits().any(|digit| digit.leaves(3) && digit.modifier == modifier));
        let keep = modifiers.is_empty().then_some(rules.last_place() as usize + rules.tail.len() + 1);
        let (values, sets, ahead) = Default::default();
        Self { modifiers, keep, values, top: 0, sets, first: 0, block: 0, ahead }
    }

    /// Roughly the bytes in use.
    pub(crate) fn memory(&self) -> f64 {
        (self.sets.len() * (size_of::<Sets>() + self.bound() / 8 * (3 + self.modifiers.len()) + 64)) as f64
    }

    fn bound(&self) -> usize {
        (self.top as usize + 1).next_power_of_two()
    }

    /// Adds to `out` the values of the splits of `rest` tokens that `digit` allows.
    pub(crate) fn options(&self, digit: Digit, rest: usize, out: &mut BitSet) {
        let sets = &self.sets[rest - self.first];
        if digit.splits(2) {
            out.union(if digit.gap() == 0 { &sets.pairs } else { &sets.unequal });
        }
        if digit.splits(3) {
            out.union(&sets.triples[digit.modifier as usize]);
        }
    }

    pub(crate) fn push(&mut self, value: u32) {
        self.values.push(value);
        self.top = self.top.max(value);
    }

    /// Finds the sets of the next heap's size.
    pub(crate) fn advance(&mut self) {
        let size = self.values.len();
        if self.ahead.len() == 0 {
            self.block = size;
            let sizes = (size..size + BLOCK).into_par_iter().with_min_len(1 + (1 << 15) / (size + 1));
            let ahead = sizes.map(|size| {
                let mut ahead = Ahead { counts: Vec::new(), triples: Default::default() };
                self.add(&mut ahead, size, size - self.block + 1..size);
                ahead
            });
            self.ahead = ahead.collect::<Vec<_>>().into_iter();
        }
        let mut ahead = self.ahead.next().expect("a block was just prepared");
        self.add(&mut ahead, size, 1..size - self.block + 1);
        let at_least = |times| BitSet::from_flags(ahead.counts.iter().map(|&count| count >= times));
        let unequal_twice =
            if self.modifiers.contains(&Modifier::Distinct) { at_least(2) } else { BitSet::default() };
        let unequal = at_least(1);
        let mut pairs = unequal.clone();
        if size > 0 && size.is_multiple_of(2) {
            pairs.insert(0);
        }
        self.sets.push_back(Sets { pairs, unequal, unequal_twice, triples: ahead.triples });
        if self.keep.is_some_and(|keep| self.sets.len() > keep) {
            self.sets.pop_front();
            self.first += 1;
        }
    }

    /// Adds the splits of `size` that have a part among `parts`, and none smaller.
    fn add(&self, ahead: &mut Ahead, size: usize, parts: Range<usize>) {
        let up_to = |last: usize| parts.start..parts.end.min(last + 1);
        ahead.counts.resize(self.bound(), 0);
        let small = up_to(size.saturating_sub(1) / 2);
        if !small.is_empty() {
            let sums = self.values[small.clone()].iter().zip(self.values[..=size - small.start].iter().rev());
            if self.modifiers.contains(&Modifier::Distinct) {
                sums.for_each(|(a, b)| {
                    ahead.counts[(a ^ b) as usize] = 1 + ahead.counts[(a ^ b) as usize].min(1)
                });
            } else {
                sums.for_each(|(a, b)| ahead.counts[(a ^ b) as usize] = 1);
            }
        }
        for &modifier in &self.modifiers {
            // Sums by the low six bits of the single heap's value, which are the costly ones to apply.
            let words = self.bound().div_ceil(64);
            let mut by_low = vec![BitSet::default(); 64];
            let mut without = BitSet::default();
            // (a, b, b) is unequal only in the pair (a, b), so there the single heap is not the smallest.
            for part in up_to(if modifier == Modifier::NotAllEqual { size / 2 } else { size / 3 }) {
                let (sets, value) = (&self.sets[size - part], self.values[part] as usize);
                let others = match modifier {
                    Modifier::Free => &sets.pairs,
                    Modifier::Distinct if 3 * part != size => {
                        // One of the unequal pairs repeats this part.
                        let repeat = self.values[part] ^ self.values[size - 2 * part];
                        without.words.clone_from(&sets.unequal.words);
                        if !sets.unequal_twice.contains(repeat) {
                            without.remove(repeat);
                        }
                        &without
                    }
                    _ => &sets.unequal,
                };
                let sum = &mut by_low[value % 64].words;
                sum.resize(words, 0);
                others.words.iter().enumerate().for_each(|(i, word)| sum[i ^ (value / 64)] |= word);
            }
            for (sum, low) in by_low.iter().zip(0..).filter(|(sum, _)| !sum.words.is_empty()) {
                ahead.triples[modifier as usize].union_xor(sum, low);
            }
        }
    }
}
