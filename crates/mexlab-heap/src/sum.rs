//! Sums of heaps from different games, in normal play.

use std::collections::hash_map::Entry;

use mexlab_core::nim::Move;
use mexlab_core::{Monitor, Outcome, Play, Result, bad_input};
use num_bigint::BigUint;
use num_traits::{ToPrimitive, Zero};
use rustc_hash::FxHashMap;

use crate::rules::Digit;
use crate::{Options, Period, Ruleset, Sequence, misere};

/// The splits that are tried for one heap beyond the table, under a saltus. The XOR of growing values
/// has no period, so such a search cannot be cut short.
const SALTUS_BUDGET: u64 = 1 << 22;

/// One heap of a sum.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Component {
    /// Its game.
    pub rules: Ruleset,
    /// Its size.
    pub heap: BigUint,
}

/// How to solve a sum.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SumOptions {
    /// The winning convention.
    pub play: Play,
    /// The most winning moves to list.
    pub max_moves: usize,
    /// How far to look for a period, for a heap too large to compute.
    pub period_to: Option<u64>,
    /// As in [`Options`].
    pub portable: bool,
}

impl Default for SumOptions {
    fn default() -> Self {
        Self { play: Play::Normal, max_moves: 1000, period_to: None, portable: false }
    }
}

/// The solution of a sum.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct SumSolution {
    /// Who wins, under the chosen convention.
    pub outcome: Outcome,
    /// The normal-play value of each component.
    pub values: Vec<BigUint>,
    /// Their XOR.
    pub grundy: BigUint,
    /// In misère play, the misère value of the sum.
    pub misere_grundy: Option<BigUint>,
    /// The winning moves: by component, then by tokens removed, then by parts.
    pub winning_moves: Vec<Move>,
    /// Whether there are more than those listed. `None` if the search for them could not be finished.
    pub more_moves: Option<bool>,
}

/// Solves a sum of heaps.
///
/// ```
/// use mexlab_core::{Outcome, Unmonitored};
/// use mexlab_heap::{Component, SumOptions, solve_sum};
///
/// let heap = Component { rules: "0.137".parse()?, heap: 10u64.pow(18).into() };
/// let solution = solve_sum(&[heap], &SumOptions::default(), &Unmonitored)?;
/// assert_eq!((solution.outcome, solution.grundy), (Outcome::N, 7u32.into()));
/// # Ok::<(), mexlab_core::Error>(())
/// ```
pub fn solve_sum(sum: &[Component], options: &SumOptions, monitor: &dyn Monitor) -> Result<SumSolution> {
    if options.max_moves == 0 {
        bad_input!("at least one move must be listed");
    }
    let misere = (options.play == Play::Misere).then(|| misere::solve(sum, monitor)).transpose()?;
    let mut tables = FxHashMap::default();
    for Component { rules, .. } in sum {
        if let Entry::Vacant(entry) = tables.entry(rules) {
            let largest = sum.iter().filter(|other| other.rules == *rules).map(|other| &other.heap).max();
            let mut sequence = Sequence::with_options(
                rules.clone(),
                &Options { portable: options.portable, ..Options::default() },
            )?;
            let period = sequence.reach(largest.and_then(BigUint::to_u64), options.period_to, monitor)?;
            entry.insert((sequence, period));
        }
    }
    let value = |Component { rules, heap }: &Component| match &tables[rules] {
        (sequence, Some(period)) => sequence.extrapolate(period, heap),
        (sequence, None) => {
            heap.to_u64().and_then(|heap| sequence.get(heap)).expect("the table reaches the heap").into()
        }
    };
    let values: Vec<_> = sum.iter().map(value).collect();
    let grundy = values.iter().fold(BigUint::zero(), |sum, value| sum ^ value);

    let (misere_grundy, mut winning_moves) =
        misere.map_or((None, Vec::new()), |(value, moves)| (Some(value), moves));
    let mut complete = true;
    for (index, component) in sum.iter().enumerate().filter(|_| misere_grundy.is_none() && !grundy.is_zero())
    {
        let (sequence, period) = &tables[&component.rules];
        let (heap, target) = (&component.heap, &grundy ^ &values[index]);
        let budget = period
            .filter(|period| period.saltus > 0 && *heap >= sequence.known().into())
            .map_or(u64::MAX, |_| SALTUS_BUDGET);
        let mut search = Search {
            sequence,
            period: *period,
            index,
            heap,
            target,
            budget,
            moves: &mut winning_moves,
            most: options.max_moves,
            monitor,
        };
        search.run()?;
        complete &= search.budget > 0;
    }
    let more_moves =
        if winning_moves.len() > options.max_moves { Some(true) } else { complete.then_some(false) };
    winning_moves.truncate(options.max_moves);
    let outcome = Outcome::of_zero(misere_grundy.as_ref().unwrap_or(&grundy).is_zero());
    Ok(SumSolution { outcome, values, grundy, misere_grundy, winning_moves, more_moves })
}

/// The search for the options of one heap that have a given value.
struct Search<'a> {
    sequence: &'a Sequence,
    period: Option<Period>,
    index: usize,
    heap: &'a BigUint,
    target: BigUint,
    budget: u64,
    moves: &'a mut Vec<Move>,
    /// The search ends with one move more than this.
    most: usize,
    monitor: &'a dyn Monitor,
}

impl Search<'_> {
    fn is_over(&self) -> bool {
        self.moves.len() > self.most || self.budget == 0
    }

    /// The value of a heap that is small, or whose values are.
    fn small(&self, heap: u64) -> u64 {
        self.sequence.get(heap).map(u64::from).unwrap_or_else(|| {
            let Period { period, preperiod, saltus, .. } =
                self.period.expect("beyond the table there is a period");
            u64::from(self.sequence.store.get((preperiod + (heap - preperiod) % period) as usize))
                + (heap - preperiod) / period * saltus
        })
    }

    fn value(&self, heap: &BigUint) -> BigUint {
        match &self.period {
            Some(period) => self.sequence.extrapolate(period, heap),
            None => self.small(heap.to_u64().expect("without a period the table reaches the heap")).into(),
        }
    }

    fn offer(&mut self, digit: Digit, parts: Vec<BigUint>) {
        if digit.modifier.allows(&parts) {
            self.moves.push(Move::new(self.index, self.heap.clone(), parts));
        }
    }

    fn run(&mut self) -> Result<()> {
        let rules = self.sequence.rules();
        // A tail has a period only if it takes any number of tokens.
        let solves_tail = self.period.is_some() && !rules.tail.is_empty();
        let last = self.heap.to_u64().unwrap_or(u64::MAX).min(if solves_tail {
            rules.last_place()
        } else {
            u64::MAX
        });
        for (place, digit) in rules.places_up_to(last) {
            if self.is_over() {
                return Ok(());
            }
            self.at_place(self.heap - place, digit)?;
        }
        if let Some(period) = self.period.filter(|_| solves_tail) {
            self.in_tail(period, rules.last_place());
        }
        Ok(())
    }

    /// Finds the heaps of the target value that lie more than `t` below this one.
    fn in_tail(&mut self, Period { period, preperiod, saltus, .. }: Period, t: u64) {
        let with_value = |heap: u64| {
            let value = BigUint::from(self.small(heap));
            let gain = (self.target >= value).then(|| &self.target - value)?;
            (gain.is_zero() || heap >= preperiod && (&gain % saltus).is_zero())
                .then(|| gain / saltus * period + heap)
        };
        let mut heaps: Vec<_> =
            (0..preperiod + period).filter_map(with_value).filter(|heap| heap + t < *self.heap).collect();
        heaps.sort();
        heaps.into_iter().rev().for_each(|heap| self.offer(Digit::TAKE, vec![heap]));
    }

    fn at_place(&mut self, rest: BigUint, digit: Digit) -> Result<()> {
        if digit.leaves(u32::from(!rest.is_zero())) && self.value(&rest) == self.target {
            self.offer(digit, vec![rest.clone()]);
        }
        for parts in (2..=3).filter(|&parts| digit.leaves(parts) && !digit.splits(parts) && !rest.is_zero()) {
            let part = &rest / parts;
            if &part * parts == rest && self.value(&part) * (parts % 2) == self.target {
                self.offer(digit, vec![part; parts as usize]);
            }
        }
        if digit.splits(2) {
            self.pairs(&rest, None, digit)?;
        }
        if digit.splits(3) {
            // Under a plain period, a smallest part beyond the first period repeats an earlier one.
            let mut found_at = self.period.map_or(0, |period| period.preperiod);
            for first in 1..=(&rest / 3u32).to_u64().unwrap_or(u64::MAX) {
                if self.is_over()
                    || self
                        .period
                        .is_some_and(|period| period.saltus == 0 && first > found_at + period.period)
                {
                    break;
                }
                if self.pairs(&(&rest - first), Some(first), digit)? {
                    found_at = found_at.max(first);
                }
            }
        }
        Ok(())
    }

    /// Offers the splits of `rest` in two, beside a `first` part that is the smallest. Tells whether any has the value.
    fn pairs(&mut self, rest: &BigUint, first: Option<u64>, digit: Digit) -> Result<bool> {
        self.monitor.check()?;
        let target = &self.target ^ BigUint::from(first.map_or(0, |first| self.small(first)));
        let repeats = self.period.filter(|period| period.saltus == 0);
        // A size with the same values before it, for arithmetic in words.
        let size = match repeats {
            Some(Period { period, .. }) if rest.bits() > 62 => {
                ((1u64 << 62) / period * period + rest % period).to_u64()
            }
            _ => rest.to_u64().filter(|_| repeats.is_some() || rest.bits() <= 32 || self.period.is_none()),
        };
        let (word_target, mut any) = (target.to_u64(), false);
        let mut found_at = first.unwrap_or(0).max(repeats.map_or(0, |period| period.preperiod));
        for part in first.unwrap_or(1)
            ..=size.map_or_else(|| (rest / 2u32).to_u64().unwrap_or(u64::MAX), |size| size / 2)
        {
            if self.is_over() || repeats.is_some_and(|period| part > found_at + period.period) {
                break;
            }
            self.budget -= 1;
            let hit = match size {
                Some(size) => Some(self.small(part) ^ self.small(size - part)) == word_target,
                None => self.value(&(rest - part)) ^ BigUint::from(self.small(part)) == target,
            };
            if hit {
                (found_at, any) = (found_at.max(part), true);
                self.offer(
                    digit,
                    first.into_iter().chain([part]).map(BigUint::from).chain([rest - part]).collect(),
                );
            }
        }
        Ok(any)
    }
}
