//! Learning an automaton from a table. Two prefixes are one state if they agree on all endings of up to so many digits.

use std::hash::{BuildHasher, Hasher};

use mexlab_core::{ILLEGAL, MAX_COORDINATES, Result};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::table::Table;
use crate::trusted::{Automaton, Effort, Numeration, Var};

const MAX_STATES: usize = 2000;

/// The digits of each track so far: what they are worth as they stand and with a 0 after them, and the last.
type Prefix = [([i64; 2], u8); MAX_COORDINATES + 1];

struct Learner<'a> {
    table: &'a Table,
    numeration: Numeration,
    alphabet: Vec<Vec<u8>>,
}

impl Learner<'_> {
    /// `prefix` with the `digits` of a letter, unless no valid spelling starts so.
    #[inline]
    fn extended(&self, prefix: &Prefix, digits: &[u8]) -> Option<Prefix> {
        let mut longer = *prefix;
        for ((worth, last), &digit) in longer.iter_mut().zip(digits) {
            if digit > 0 && self.numeration.is_full(*last) {
                return None;
            }
            (*worth, *last) = (self.numeration.append(*worth, digit.into()), digit);
        }
        Some(longer)
    }

    /// Whether the pattern has what `prefix` spells, if the table tells.
    #[inline]
    fn accepts(&self, prefix: &Prefix) -> Option<bool> {
        if !prefix[..self.table.tracks()].iter().all(|&(_, last)| self.numeration.may_end(last)) {
            return Some(false);
        }
        let place = self.table.place(prefix.iter().map(|([worth, _], _)| *worth as u64))?;
        Some(self.table.has(place, prefix[self.table.coordinates].0[0] as u64))
    }

    /// A hash of which endings of up to `depth` digits are accepted after `prefix`, and 0 if none is.
    fn future(&self, prefix: &Prefix, depth: u32) -> Option<u64> {
        let mut any = u64::from(self.accepts(prefix)?);
        if depth == 0 {
            return Some(any);
        }
        let mut hasher = FxBuildHasher.build_hasher();
        hasher.write_u64(any + 1);
        // The highest letters leave the table first.
        for digits in self.alphabet.iter().rev() {
            let future =
                self.extended(prefix, digits).map_or(Some(0), |longer| self.future(&longer, depth - 1))?;
            any |= future;
            hasher.write_u64(future.rotate_left(23) ^ 0x9e37_79b9_7f4a_7c15);
        }
        Some(if any == 0 { 0 } else { hasher.finish() | 2 })
    }

    /// The automaton that endings of this `depth` tell, unless the table is too small for them.
    fn automaton(&self, depth: u32, effort: &Effort) -> Result<Option<Automaton>> {
        let start = Prefix::default();
        let Some(future) = self.future(&start, depth) else { return Ok(None) };
        // State 0 is the dead one.
        let mut states = FxHashMap::from_iter([(0, 0), (future, 1)]);
        let mut prefixes = vec![start];
        let mut next = vec![0; self.alphabet.len()];
        let mut accepts = vec![false];
        while let Some(&prefix) = prefixes.get(accepts.len() - 1) {
            accepts.push(self.accepts(&prefix) == Some(true));
            for digits in &self.alphabet {
                let Some(longer) = self.extended(&prefix, digits) else {
                    next.push(0);
                    continue;
                };
                effort.spend((self.alphabet.len() as u64).pow(depth))?;
                let Some(future) = self.future(&longer, depth).filter(|_| prefixes.len() < MAX_STATES) else {
                    return Ok(None);
                };
                next.push(*states.entry(future).or_insert_with(|| {
                    prefixes.push(longer);
                    prefixes.len()
                }));
            }
        }
        let tracks = (0..self.table.tracks() as Var).collect();
        let step = |&state: &usize, letter| Ok(next[state * self.alphabet.len() + letter]);
        Automaton::explore(self.numeration, tracks, 1, |&state| accepts[state], step, effort).map(Some)
    }
}

/// An automaton in `numeration` that fits all of `table`, from the shortest endings that give one.
pub fn learn(table: &Table, numeration: Numeration, effort: &Effort) -> Result<Option<Automaton>> {
    let Ok(alphabet) = Automaton::alphabet(numeration, table.tracks()) else { return Ok(None) };
    let learner = Learner { table, numeration, alphabet };
    // Longer endings than these leave no room for a prefix, or with values take far longer than the table did.
    let most_work = table.values.len() as u64 * if table.of_values { 4 } else { 64 };
    let depths = (0..).take_while(|&depth| {
        (learner.alphabet.len() as u64)
            .checked_pow(depth + 1)
            .is_some_and(|work| work <= most_work.max(1 << 16))
    });
    for depth in depths {
        match learner.automaton(depth, effort)? {
            Some(automaton) if fits(&automaton, table, effort)? => return Ok(Some(automaton)),
            Some(_) => {}
            None => break,
        }
    }
    Ok(None)
}

/// Whether `automaton` agrees with `table` on each of its positions.
pub fn fits(automaton: &Automaton, table: &Table, effort: &Effort) -> Result<bool> {
    let numeration = automaton.numeration();
    let learner = Learner { table, numeration, alphabet: Automaton::alphabet(numeration, table.tracks())? };
    let largest =
        if table.of_values { table.values.iter().filter(|&&value| value != ILLEGAL).max() } else { None };
    let length = numeration.spell(&largest.map_or(0, |&value| value.into()).max(table.side - 1).into()).len();
    let dead = automaton.dead_state();
    let mut accepted = 0;
    // Each word that leads into the table is followed for as long as the automaton may accept it.
    let mut waiting = vec![(Prefix::default(), 0, 0)];
    while let Some((prefix, state, read)) = waiting.pop() {
        if read == length {
            match (automaton.accepting()[state as usize], learner.accepts(&prefix)) {
                (true, Some(false)) => return Ok(false),
                (true, Some(true)) => accepted += 1,
                _ => {}
            }
            continue;
        }
        effort.spend(learner.alphabet.len() as u64)?;
        for (digits, &next) in learner
            .alphabet
            .iter()
            .zip(automaton.row(state as usize))
            .filter(|(_, next)| Some(**next) != dead)
        {
            let is_within = |longer: &Prefix| {
                longer[..table.coordinates].iter().all(|([worth, _], _)| (*worth as u64) < table.side)
            };
            waiting.extend(
                learner.extended(&prefix, digits).filter(is_within).map(|longer| (longer, next, read + 1)),
            );
        }
    }
    effort.spend(table.values.len() as u64 / 16)?;
    Ok(accepted
        == table
            .values
            .iter()
            .filter(|&&value| if table.of_values { value != ILLEGAL } else { value == 0 })
            .count())
}
