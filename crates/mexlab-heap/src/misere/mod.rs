//! Misère play, by search on the memoised solver.
//!
//! Values do not add in misère play, so a position is a whole multiset of heaps. Two exact facts keep
//! the search small (Conway, On Numbers and Games, chapter 12): a heap whose options are all nim-heaps,
//! one of them of size 0 or 1, is itself a nim-heap in every sum; and `*1 + *n = *(n xor 1)`.

use std::fmt;

use mexlab_core::nim::{self, Move};
use mexlab_core::{ImpartialGame, Monitor, Outcome, Play, Result, Solver, mex, too_large};
use num_bigint::BigUint;
use num_traits::ToPrimitive;

use crate::{Component, Ruleset};

/// The largest heap in misère play, outside Nim.
pub const MAX_MISERE_HEAP: u64 = 100_000;
/// The most options that the heaps of one game may have together.
const MAX_OPTIONS: usize = 20_000_000;
/// Parts below this are nim-heaps of that size. The others are `NIM + i`, for entry i of `MisereSums::options`.
const NIM: u32 = 1 << 24;

/// A multiset of parts, ascending. At most one nim-heap is odd: the smallest.
type Position = Box<[u32]>;

fn position(parts: impl IntoIterator<Item = u32>) -> Position {
    let mut odd = 0;
    let even = |part: u32| {
        let low = if part < NIM { part & 1 } else { 0 };
        odd ^= low;
        Some(part ^ low).filter(|&part| part != 0)
    };
    let mut parts: Vec<_> = parts.into_iter().filter_map(even).collect();
    parts.sort_unstable();
    match parts.first_mut() {
        Some(least) if *least < NIM => *least ^= odd,
        _ if odd == 1 => parts.insert(0, 1),
        _ => {}
    }
    parts.into()
}

/// All sums of the heaps that have been added.
#[derive(Default)]
struct MisereSums {
    /// The options of each heap that is not a nim-heap.
    options: Vec<Vec<Position>>,
}

impl MisereSums {
    /// Adds the heaps `0..=to` of a game, and returns their parts.
    fn add(&mut self, rules: &Ruleset, to: u64, monitor: &dyn Monitor) -> Result<Vec<u32>> {
        if to > MAX_MISERE_HEAP {
            too_large!(
                "misère play is solved by search, for heaps up to {MAX_MISERE_HEAP}; {rules} has a larger one"
            );
        }
        if rules.is_nim() {
            return Ok((0..=to as u32).collect());
        }
        let (mut parts, mut total) = (Vec::<u32>::new(), 0);
        for heap in 0..=to {
            monitor.check()?;
            let mut options = Vec::new();
            rules.for_each_option(heap, |heaps| {
                options.push(position(heaps.iter().map(|&heap| parts[heap as usize])))
            });
            total += options.len();
            if total > MAX_OPTIONS {
                too_large!(
                    "misère {rules} has over {MAX_OPTIONS} moves up to heap {heap}; choose a smaller heap"
                );
            }
            options.sort_unstable();
            options.dedup();
            let size = |option: &Position| match **option {
                [] => Some(0),
                [part] if part < NIM => Some(part),
                _ => None,
            };
            let sizes: Option<Vec<_>> = options.iter().map(size).collect();
            parts.push(match sizes {
                Some(sizes) if sizes.is_empty() || sizes.iter().any(|&size| size < 2) => mex(sizes),
                _ => {
                    self.options.push(options);
                    NIM + self.options.len() as u32 - 1
                }
            });
        }
        Ok(parts)
    }
}

impl ImpartialGame for MisereSums {
    type Position = Position;

    fn options(&self, parts: &Position) -> Result<Vec<Position>> {
        let mut options = Vec::new();
        for (i, &part) in parts.iter().enumerate().filter(|&(i, part)| i == 0 || parts[i - 1] != *part) {
            let with =
                |left: &[u32]| position([&parts[..i], left, &parts[i + 1..]].into_iter().flatten().copied());
            match part.checked_sub(NIM) {
                Some(entry) => options.extend(self.options[entry as usize].iter().map(|left| with(left))),
                None => options.extend((0..part).map(|left| with(&[left]))),
            }
        }
        Ok(options)
    }

    fn size_of(&self, parts: &Position) -> usize {
        32 + 4 * parts.len()
    }
}

fn solver(sums: MisereSums, monitor: &dyn Monitor) -> Solver<'_, MisereSums> {
    Solver::new(sums).with_play(Play::Misere).with_monitor(monitor)
}

/// The misère value of a sum, and all its winning moves.
pub(crate) fn solve(sum: &[Component], monitor: &dyn Monitor) -> Result<(BigUint, Vec<Move>)> {
    if sum.iter().all(|component| component.rules.is_nim()) {
        let solution =
            nim::solve(&sum.iter().map(|component| component.heap.clone()).collect::<Vec<_>>(), Play::Misere);
        return Ok((solution.value, solution.winning_moves));
    }
    let size = |component: &Component| component.heap.to_u64().unwrap_or(u64::MAX);
    let (mut sums, mut tables) = (MisereSums::default(), rustc_hash::FxHashMap::default());
    for Component { rules, .. } in sum {
        if !tables.contains_key(rules) {
            let largest = sum.iter().filter(|other| other.rules == *rules).map(size).max().unwrap_or(0);
            tables.insert(rules, sums.add(rules, largest, monitor)?);
        }
    }
    let parts: Vec<_> =
        sum.iter().map(|component| tables[&component.rules][size(component) as usize]).collect();
    let solver = solver(sums, monitor);
    let value = solver.value(&position(parts.iter().copied()))?.0;
    let mut moves = Vec::new();
    for (i, component) in sum.iter().enumerate().filter(|_| value != 0) {
        for heaps in component.rules.options(size(component)) {
            let left = heaps.iter().map(|&heap| &tables[&component.rules][heap as usize]);
            if solver.outcome(&position(parts[..i].iter().chain(left).chain(&parts[i + 1..]).copied()))?
                == Outcome::P
            {
                moves.push(Move::new(i, component.heap.clone(), heaps.into_iter().map(BigUint::from)));
            }
        }
    }
    Ok((value.into(), moves))
}

/// A heap's normal-play value, and the misère values of the heap beside 0, 1, 2, ... nim-heaps of size 2.
///
/// It is written `g^(a,b,...,z)`. The list is as short as it can be, but has at least two entries: from its
/// last two on, the values alternate. So `*0` is `0^(1,2,0)`, `*2` is `2^(2,0)`, and Winning Ways' `3^1431` is `3^(1,4,3,1)`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Genus {
    /// The normal-play value.
    pub grundy: u32,
    /// The misère values, up to the two that repeat. The first is the heap's own.
    pub exponents: Vec<u32>,
}

impl fmt::Display for Genus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}^({})",
            self.grundy,
            self.exponents.iter().map(u32::to_string).collect::<Vec<_>>().join(",")
        )
    }
}

/// The genus of each heap up to `to`.
pub fn genera(rules: &Ruleset, to: u64, monitor: &dyn Monitor) -> Result<Vec<Genus>> {
    let mut sums = MisereSums::default();
    let parts = sums.add(rules, to, monitor)?;
    let mut sequence = crate::Sequence::new(rules.clone());
    sequence.extend(to, monitor)?;
    let mut known = genus::Exponents::new(&sums, monitor);
    let genus = |(heap, (part, grundy)): (u64, (&u32, u32))| {
        monitor.progress(heap, to + 1);
        Ok(Genus { grundy, exponents: known.of(position([*part]))? })
    };
    (0..).zip(parts.iter().zip(sequence.values(0..=to))).map(genus).collect()
}

mod genus;
