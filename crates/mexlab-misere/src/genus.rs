//! The whole infinite list of a genus, proved from the options' lists.
//!
//! Beside k nim-heaps of size 2, a position moves either in itself, or to k - 1 such heaps with or
//! without a `*1`. So entry k is the mex of the options' entries k, entry k - 1, and that XOR 1. Once all
//! the options' lists alternate, an entry that equals the one two before it does so for ever.

use std::fmt;

use mexlab_core::{ImpartialGame, Monitor, Result, human_bytes, mex, too_large};
use rustc_hash::FxHashMap;

use crate::sums::{NIM, Part, Position, Sums, position};

/// Roughly what the search keeps for a position.
const POSITION_BYTES: u64 = 160;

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

/// Entry `k` of a list whose last two entries alternate.
fn entry(list: &[u32], k: usize) -> u32 {
    list[if k < list.len() { k } else { list.len() - 2 + (k - list.len()) % 2 }]
}

/// The search for genera.
pub struct Genera<'a> {
    sums: &'a Sums,
    monitor: &'a dyn Monitor,
    lists: FxHashMap<Position, Box<[u32]>>,
}

impl<'a> Genera<'a> {
    /// For the parts of `sums`.
    pub fn new(sums: &'a Sums, monitor: &'a dyn Monitor) -> Self {
        Self { sums, monitor, lists: FxHashMap::default() }
    }

    /// The genus of `part`, whose normal-play value is `grundy`.
    pub fn of(&mut self, part: Part, grundy: u32) -> Result<Genus> {
        Ok(Genus { grundy, exponents: self.exponents(position([part]))? })
    }

    fn make_room(&self) -> Result<()> {
        self.monitor.check()?;
        // A full table doubles at once.
        let is_full = self.lists.len() == self.lists.capacity();
        let limit = self.monitor.memory_limit();
        if POSITION_BYTES * self.lists.len() as u64 > limit
            || is_full
                && 3 * (self.lists.len() * size_of::<(Position, Box<[u32]>)>()) as u64
                    > self.monitor.spare_memory()
        {
            too_large!("the search ran out of its {} of memory", human_bytes(limit as f64));
        }
        Ok(())
    }

    fn exponents(&mut self, root: Position) -> Result<Vec<u32>> {
        if let [size @ 2..NIM] = *root {
            return Ok(vec![size, size ^ 2]);
        }
        let mut stack = vec![root.clone()];
        while let Some(position) = stack.last() {
            if self.lists.contains_key(position) {
                stack.pop();
                continue;
            }
            self.make_room()
                .map_err(|error| error.after(format_args!("with {} positions solved", self.lists.len())))?;
            let options = self.sums.options(position)?;
            if let Some(lists) = options
                .iter()
                .map(|option| self.lists.get(option).map(|list| &**list))
                .collect::<Option<Vec<_>>>()
            {
                let list = from_options(&lists);
                self.lists.insert(position.clone(), list);
            } else {
                stack.extend(options.into_iter().filter(|option| !self.lists.contains_key(option)));
            }
        }
        Ok(self.lists[&root].to_vec())
    }
}

fn from_options(options: &[&[u32]]) -> Box<[u32]> {
    let at = |k| options.iter().map(move |list| entry(list, k));
    let settled = options.iter().map(|list| list.len()).max().unwrap_or(2);
    let mut list = vec![if options.is_empty() { 1 } else { mex(at(0)) }];
    let repeats = |list: &[u32]| list.len() > 2 && list[list.len() - 1] == list[list.len() - 3];
    while list.len() <= settled || !repeats(&list) {
        let last = list[list.len() - 1];
        list.push(mex(at(list.len()).chain([last, last ^ 1])));
    }
    while repeats(&list) {
        list.pop();
    }
    list.into()
}
