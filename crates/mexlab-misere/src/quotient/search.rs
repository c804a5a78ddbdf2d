//! The search for a larger quotient, when a heap fits no element. It proves nothing: the checker does.

use itertools::Itertools;
use mexlab_core::{Monitor, Result};

use super::failure::least_failure;
use super::monoid::Monoid;
use super::product::{Counter, Product};
use super::roster::{Heap, Roster};

/// From this count on, a counter allows for a period of 4, which costs less than finding it by failures.
const LONG_RUN: usize = 4;

/// A candidate for the quotient with one more heap than `solved`, in which no failure is found. This need not end.
pub(super) fn extend(solved: &Monoid, roster: &Roster, monitor: &dyn Monitor) -> Result<Monoid> {
    let heap = solved.tables.phi.len();
    let counter = Counter {
        weights: (0..=heap).map(|other| usize::from(other == heap)).collect(),
        index: 2,
        period: 2,
    };
    let mut candidate = Product::new(solved, vec![&counter], heap + 1, monitor)?.reduce(roster, monitor)?;
    let mut passed = Vec::new();
    while let Some(failure) = least_failure(&candidate, roster, &passed, monitor)? {
        candidate = repair(&candidate, &failure, roster, monitor)?;
        passed = failure;
    }
    Ok(candidate)
}

/// A finer candidate that gets `failure` right, by as few counters as will do.
fn repair(candidate: &Monoid, failure: &[Heap], roster: &Roster, monitor: &dyn Monitor) -> Result<Monoid> {
    let phi = &candidate.tables.phi;
    let counter = |heap: Heap, weights: Vec<usize>| {
        let count: usize = failure.iter().map(|&heap| weights[heap]).sum();
        let (_, period) = candidate.cycle(phi[heap]);
        let wanted = if count >= LONG_RUN { 4 } else { 2 };
        Counter { weights, index: count + 1, period: num_integer::lcm(period, wanted) }
    };
    let alone = |heap| counter(heap, (0..phi.len()).map(|other| usize::from(other == heap)).collect());
    // Where a heap's element is told from another, so are mostly the heaps whose elements it is a factor of.
    let with_multiples = |heap: Heap| {
        let is_generator = candidate.least_position(phi[heap]).eq([heap]);
        let weight = |other: Heap| match is_generator {
            true => candidate.least_position(phi[other]).filter(|&factor| factor == heap).count(),
            false => usize::from(other == heap),
        };
        counter(heap, (0..phi.len()).map(weight).collect())
    };
    let heaps = || failure.iter().copied().dedup();
    let kinds: [Vec<_>; 2] = [heaps().map(with_multiples).collect(), heaps().map(alone).collect()];
    for count in 1..=heaps().count() {
        for counters in kinds.iter().flat_map(|counters| counters.iter().combinations(count)) {
            let product = Product::new(candidate, counters, phi.len(), monitor)?;
            if product.is_least(failure) {
                return product.reduce(roster, monitor);
            }
        }
    }
    unreachable!("a position that has as many of each of these heaps is no earlier")
}
