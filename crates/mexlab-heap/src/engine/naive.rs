//! The two slow methods that the fast ones are checked and timed against.

use mexlab_core::Result;

use super::mask::Mask;
use super::round::{Method, Request};
use crate::rules::Ruleset;

/// The mex over every option, straight from the rules.
pub(super) struct Naive {
    rules: Ruleset,
    values: Vec<u32>,
}

impl Naive {
    pub(super) fn new(rules: Ruleset) -> Self {
        Self { rules, values: Vec::new() }
    }
}

impl Method for Naive {
    fn next(&mut self, Request { store, count, .. }: Request) -> Result<Vec<u32>> {
        let rules = &self.rules;
        self.values.extend(store.iter(self.values.len()..store.len()));
        let mut top = self.values.iter().copied().max().unwrap_or(0);
        for heap in store.len()..store.len() + count {
            let mut seen = vec![false; (top as usize + 1).next_power_of_two()];
            rules.for_each_option(heap as u64, |parts| {
                seen[parts.iter().fold(0, |sum, &part| sum ^ self.values[part as usize]) as usize] = true;
            });
            let value = seen.iter().take_while(|&&seen| seen).count() as u32;
            top = top.max(value);
            self.values.push(value);
        }
        Ok(self.values[store.len()..].to_vec())
    }
}

/// The sparse-space method of Winning Ways: scalar, on one thread, for takes and splits in two.
#[derive(Default)]
pub(super) struct Textbook {
    rules: Ruleset,
    values: Vec<u32>,
    sparse: Option<(Mask, Vec<(usize, u32)>)>,
    chosen_at: usize,
    top: u32,
}

impl Method for Textbook {
    fn next(&mut self, Request { store, count, .. }: Request) -> Result<Vec<u32>> {
        let rules = &self.rules;
        let start = store.len();
        self.values
            .extend(store.iter(self.values.len()..start).inspect(|&value| self.top = self.top.max(value)));
        if start >= self.chosen_at + self.chosen_at / 2 {
            (self.sparse, self.chosen_at) = (None, start);
        }
        let (mask, rare) = self.sparse.get_or_insert_with(|| {
            let (mask, _) = Mask::best(rules, store, start);
            (mask, mask.rare_heaps(store, start))
        });
        for heap in start..start + count {
            let value = Self::value(rules, &self.values, *mask, rare, self.top);
            rare.extend((heap > 0 && mask.is_rare(value, heap)).then_some((heap, value)));
            self.top = self.top.max(value);
            self.values.push(value);
        }
        Ok(self.values[start..].to_vec())
    }
}

impl Textbook {
    pub(super) fn new(rules: Ruleset) -> Self {
        Self { rules, ..Self::default() }
    }

    fn value(rules: &Ruleset, values: &[u32], mask: Mask, rare: &[(usize, u32)], top: u32) -> u32 {
        let heap = values.len();
        let mut seen = vec![false; (top as usize + 1).next_power_of_two()];
        let mut splits = Vec::new();
        for &(place, digit) in rules.places.iter().filter(|&&(place, _)| place <= heap as u64) {
            let rest = heap - place as usize;
            let gap = digit.gap() as usize;
            digit.direct_values(
                rest as u64,
                |part| values[part as usize],
                |value| seen[value as usize] = true,
            );
            if digit.splits(2) {
                splits.push((rest, rest.saturating_sub(gap) / 2));
                for &(part, value) in
                    rare.iter().filter(|&&(part, _)| part < rest && (2 * part != rest || gap == 0))
                {
                    seen[(value ^ values[rest - part]) as usize] = true;
                }
            }
        }
        let candidate =
            (0..seen.len()).find(|&v| !seen[v] && !mask.is_rare(v as u32, heap)).unwrap_or(seen.len());
        seen[candidate..].fill(true);
        let mut missing = seen.iter().filter(|&&seen| !seen).count();
        for (rest, last) in splits {
            for (a, b) in values.iter().take(last + 1).skip(1).zip(values[..rest].iter().rev()) {
                if missing == 0 {
                    break;
                }
                missing -= usize::from(!std::mem::replace(&mut seen[(a ^ b) as usize], true));
            }
        }
        seen.iter().position(|&seen| !seen).unwrap_or(candidate) as u32
    }
}
