//! The whole infinite list of a genus, proved from the options' lists.
//!
//! Beside k nim-heaps of size 2, a position moves either in itself, or to k - 1 such heaps with or
//! without a `*1`. So entry k is the mex of the options' entries k, entry k - 1, and that XOR 1. Once all
//! the options' lists alternate, an entry that equals the one two before it does so for ever.

use mexlab_core::{ImpartialGame, Monitor, Result, mex};
use rustc_hash::FxHashMap;

use super::{MisereSums, NIM, Position};

/// Entry `k` of a list whose last two entries alternate.
fn entry(list: &[u32], k: usize) -> u32 {
    list[if k < list.len() { k } else { list.len() - 2 + (k - list.len()) % 2 }]
}

pub(super) struct Exponents<'a> {
    sums: &'a MisereSums,
    monitor: &'a dyn Monitor,
    lists: FxHashMap<Position, Box<[u32]>>,
}

impl<'a> Exponents<'a> {
    pub(super) fn new(sums: &'a MisereSums, monitor: &'a dyn Monitor) -> Self {
        Self { sums, monitor, lists: FxHashMap::default() }
    }

    pub(super) fn of(&mut self, root: Position) -> Result<Vec<u32>> {
        if let [size @ 2..NIM] = *root {
            return Ok(vec![size, size ^ 2]);
        }
        let mut stack = vec![root.clone()];
        while let Some(position) = stack.last() {
            if self.lists.contains_key(position) {
                stack.pop();
                continue;
            }
            self.monitor.check()?;
            if self.lists.len() % 4096 == 4095 {
                let bytes = 160.0 * (self.lists.len() + stack.len()) as f64;
                self.monitor.require_memory(bytes, "the search for these genera", "lower --to")?;
            }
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
