//! When a period seen in the values holds for all heaps.

use mexlab_core::Monitor;

use super::search::{Symbols, Text};
use super::{Pattern, Period};
use crate::Ruleset;
use crate::bitset::BitSet;
use crate::rules::{Digit, Modifier};
use crate::store::Store;

/// An argument that proves a period.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Theorem {
    /// In a finite game without splits, a window as long as the largest move has recurred.
    RepeatedWindow,
    /// The periodicity theorem of Guy and Smith, for finite codes.
    GuySmith,
    /// The same with a longer check, for splits in two with modifiers.
    GuySmithModified,
    /// Austin's theorem, for a saltus in hexadecimal games.
    Austin,
    /// In a game that may take any large number of tokens, the state has recurred with a shift.
    ShiftedState,
}

impl Theorem {
    /// Its name in answers and tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::RepeatedWindow => "repeated-window",
            Self::GuySmith => "guy-smith",
            Self::GuySmithModified => "guy-smith-modified",
            Self::Austin => "austin",
            Self::ShiftedState => "shifted-state",
        }
    }
}

/// The best period in the first `len` values, and the length at which it would be proved, if known.
/// It may find nothing once `monitor` asks to stop.
pub(super) fn examine(
    rules: &Ruleset,
    store: &Store,
    len: usize,
    pattern: Pattern,
    monitor: &dyn Monitor,
) -> (Option<Period>, Option<usize>) {
    let text = |symbols| Text { store, len, symbols, monitor };
    let windowed = rules.is_finite() && rules.most_parts() == 1;
    if pattern == Pattern::Outcomes && !windowed {
        let (values, needed) = examine(rules, store, len, Pattern::Values, monitor);
        let proved = values.filter(|period| period.theorem.is_some());
        let outcomes = text(Symbols::Outcomes);
        return (
            proved.map_or_else(|| outcomes.least_period(len / 2), |values| outcome_period(outcomes, values)),
            needed,
        );
    }
    let text = text(match pattern {
        Pattern::Outcomes => Symbols::Outcomes,
        // A finite octal game has no saltus (Austin).
        _ if rules.is_finite() && rules.most_parts() <= 2 => Symbols::Values,
        _ => Symbols::Steps,
    });
    // A provable period covers the window, or half the values. Where it shows in a quarter, its proof is near.
    let window = windowed.then(|| text.least_period((rules.last_place() as usize).max(1))).flatten();
    let found = window.or_else(|| {
        let hint = text.least_period(len / 4)?;
        let covers_half = len as u64 - hint.preperiod - hint.period >= len as u64 / 2;
        Some(if covers_half { hint } else { text.least_period(len / 2).unwrap_or(hint) })
    });
    let Some(mut period) = found else { return (None, None) };
    let proof = proof(rules, store, len, &period);
    period.theorem = proof.filter(|&(_, needed)| needed <= len as u64).map(|(theorem, _)| theorem);
    (Some(period), proof.map(|(_, needed)| needed as usize))
}

/// The period of the outcomes, from a proved period of the values, which `outcomes` holds twice.
fn outcome_period(outcomes: Text, values: Period) -> Option<Period> {
    let (store, start, period) = (outcomes.store, values.preperiod as usize, values.period as usize);
    let period = if values.saltus > 0 {
        // After the first period, all values are positive.
        let last_zero = (0..start + period).rfind(|&heap| store.get(heap) == 0)?;
        Period { period: 1, preperiod: last_zero as u64 + 1, saltus: 0, theorem: None }
    } else {
        outcomes.least_period(period)?
    };
    Some(Period { theorem: values.theorem, ..period })
}

/// A theorem that covers the rules and `period`, and the number of values that it must hold for.
fn proof(rules: &Ruleset, store: &Store, len: usize, period: &Period) -> Option<(Theorem, u64)> {
    let (p, t, k) = (period.period, rules.last_place(), rules.most_parts());
    // With e = 0 the theorem is false: the empty heap is no part of a split.
    let e = period.preperiod.max(1);
    let has = |modifier| rules.digits().any(|digit| digit.modifier == modifier);
    let modified = rules.digits().any(|digit| digit.modifier != Modifier::Free);
    match (rules.is_finite(), period.saltus) {
        (true, 0) if k == 1 => Some((Theorem::RepeatedWindow, e + p + t.max(1))),
        (true, 0) if !modified => Some((Theorem::GuySmith, k * (e + p) + t)),
        (true, 0) if k == 2 => {
            // Whether a heap splits into equal halves repeats with period 2.
            let p = if has(Modifier::Equal) { p * (1 + p % 2) } else { p };
            Some((Theorem::GuySmithModified, 2 * e + 3 * p + t))
        }
        (true, 1..) if k == 3 && !modified => {
            austin(rules, store, len, period).map(|needed| (Theorem::Austin, needed))
        }
        (false, 1..) if k == 1 && rules.tail == [Digit::TAKE] => {
            shifted_state(t as usize, store, len, period).then_some((Theorem::ShiftedState, 0))
        }
        _ => None,
    }
}

/// The number of values that Austin's theorem needs, for the least multiple of `period` that meets its conditions.
fn austin(rules: &Ruleset, store: &Store, len: usize, period: &Period) -> Option<u64> {
    let (e, t) = (period.preperiod.saturating_sub(1), rules.last_place());
    let splits_at =
        |parity| rules.places.iter().any(|&(place, digit)| digit.leaves(3) && place % 2 == parity);
    let below =
        |last: u64, bound: u64| store.iter(0..last as usize + 1).all(|value| u64::from(value) < bound);
    let multiples = (0..24).map(|doublings| (period.period << doublings, period.saltus << doublings));
    let mut multiples = multiples
        .filter(|&(p, s)| p >= t + 2 && s.is_power_of_two())
        .take_while(|&(p, _)| e + 2 * p < len as u64);
    let (p, _) = multiples.find(|&(p, s)| {
        let mut occurs = [BitSet::default(), BitSet::default()];
        store.iter(0..len).enumerate().skip(1).for_each(|(heap, value)| occurs[heap % 2].insert(value));
        let covered = if splits_at(0) && splits_at(1) {
            occurs[0].mex_with(&occurs[1], 0)
        } else {
            occurs[0].mex_with(&occurs[0], 0).min(occurs[1].mex_with(&occurs[1], 0))
        };
        below(e, s) && below(e + p, 2 * s) && u64::from(covered) >= 2 * s
    })?;
    Some(e + 8 * p + t)
}

/// For the tail `[3]` after place `t`: whether the state at heap `len` is that at `len - period`, raised by the saltus.
/// The state is the last t values, and the set of all before them.
fn shifted_state(t: usize, store: &Store, len: usize, period: &Period) -> bool {
    let (p, s) = (period.period as usize, period.saltus as u32);
    if len < period.preperiod as usize + p + t + 1 {
        return false;
    }
    let (mut raised, mut later) = (BitSet::default(), BitSet::default());
    (0..s).chain(store.iter(0..len - p - t).map(|value| value + s)).for_each(|value| raised.insert(value));
    store.iter(0..len - t).for_each(|value| later.insert(value));
    raised.words == later.words
}
