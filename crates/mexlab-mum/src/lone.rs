//! The values of lone heaps of any size, by backward induction until its state repeats.

use std::collections::{BTreeSet, VecDeque};

use mexlab_core::{Monitor, Result};
use num_bigint::BigUint;
use num_traits::ToPrimitive;

use crate::units::Units;
use crate::{Game, Reach, Synonyms};

/// How many of the earlier heaps, or elements, have each value.
#[derive(Default)]
struct Tally {
    counts: Vec<u32>,
    /// The values within `counts` that have none.
    missing: BTreeSet<u32>,
}

impl Tally {
    fn add(&mut self, value: u32) {
        self.counts.resize(self.counts.len().max(value as usize + 1), 0);
        self.counts[value as usize] += 1;
        self.missing.remove(&value);
    }

    fn remove(&mut self, value: u32) {
        self.counts[value as usize] -= 1;
        self.missing.extend((self.counts[value as usize] == 0).then_some(value));
    }

    /// The mex, when each of `excluded` is counted once less.
    fn mex(&self, excluded: &[u32]) -> u32 {
        let freed = excluded.iter().copied().filter(|&value| self.counts[value as usize] == 1);
        freed.fold(self.missing.first().copied().unwrap_or(self.counts.len() as u32), u32::min)
    }
}

pub(crate) struct Lone {
    /// For each block of `order` heaps, the values by the rank of the heap's element.
    /// The last block holds for all later ones. With none, the game is Nim on the heap's rank.
    blocks: Vec<Vec<u32>>,
}

impl Lone {
    /// Solves the lone heaps. Where the state never repeats, in a field with bounded reach, it does so up to `max_heap`.
    pub(crate) fn new(game: &Game, units: &Units, max_heap: u64, monitor: &dyn Monitor) -> Result<Self> {
        let order = game.algebra.order();
        let width = units.list.len();
        let mut blocks = Vec::new();
        if game.is_nim() {
            return Ok(Self { blocks });
        }
        let settles = game.reach == Reach::Any || !game.algebra.is_field();
        if !settles {
            let what = format!("a search of {game} up to heap {max_heap}");
            monitor.require_memory(
                max_heap as f64 * (4.0 + 48.0 / order as f64),
                &what,
                "choose smaller heaps",
            )?;
        }
        let mut tally = Tally::default();
        let mut window = VecDeque::<(u64, usize)>::new();
        let mut heaps = units.heaps();
        // The values that each element has among the heaps in reach.
        let mut by_element = vec![Vec::new(); width];
        loop {
            monitor.check()?;
            let mut block = vec![0; width];
            let mut grew = false;
            for (heap, element) in heaps.by_ref().take(width) {
                while let Some((_, rank)) = window.pop_front_if(|&mut (earlier, _)| heap - earlier >= order) {
                    tally.remove(by_element[rank].remove(0));
                }
                let rank = units.ranks[element as usize] as usize;
                let value =
                    tally.mex(if game.synonyms == Synonyms::Exclude { &by_element[rank] } else { &[] });
                if game.reach == Reach::Bounded || !by_element[rank].contains(&value) {
                    by_element[rank].push(value);
                    tally.add(value);
                    grew = true;
                }
                window.extend((game.reach == Reach::Bounded).then_some((heap, rank)));
                block[rank] = value;
            }
            // With any reach the state is the values of each element; with bounded reach, the last block.
            let repeats = if game.reach == Reach::Any { !grew } else { blocks.last() == Some(&block) };
            blocks.push(block);
            if if settles { repeats } else { blocks.len() as u64 > max_heap / order } {
                return Ok(Self { blocks });
            }
        }
    }

    /// The value of `heap`, whose element is `element`. It is at most the heap.
    #[inline]
    pub(crate) fn value(&self, units: &Units, heap: u64, element: u32) -> u64 {
        let (block, low) = units.divide(heap);
        match self.blocks.get(block as usize).or(self.blocks.last()) {
            Some(values) => values[units.ranks[element as usize] as usize].into(),
            None => block * units.list.len() as u64 + nim_rank(units, heap - u64::from(low), low),
        }
    }

    /// The ranks of the elements that some P-position stands for.
    pub(crate) fn zero_ranks(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.blocks.first().map_or(0, Vec::len))
            .filter(|&rank| self.blocks.iter().any(|block| block[rank] == 0))
    }

    pub(crate) fn big_value(&self, units: &Units, heap: &BigUint) -> BigUint {
        let order = units.algebra.order();
        let element = units.algebra.element(heap) as u32;
        match (heap.to_u64(), self.blocks.last()) {
            (Some(heap), _) => self.value(units, heap, element).into(),
            (None, Some(values)) => values[units.ranks[element as usize] as usize].into(),
            (None, None) => {
                let start = heap - heap % order;
                let rank = if units.algebra.is_field() {
                    field_rank(units, &start, heap)
                } else {
                    units.ranks[element as usize].into()
                };
                heap / order * units.list.len() + rank
            }
        }
    }
}

/// The number of legal heaps from `start`, a multiple of the order, up to but not `start + low`.
fn nim_rank(units: &Units, start: u64, low: u32) -> u64 {
    if units.algebra.is_field() && start > 0 {
        field_rank(units, &start.into(), &(start + u64::from(low)).into())
    } else {
        units.ranks[low as usize].into()
    }
}

/// The same in a field, where one heap of each block is 0.
fn field_rank(units: &Units, start: &BigUint, heap: &BigUint) -> u64 {
    let low = (heap - start).to_u64().expect("a heap is within its block");
    low - u64::from(units.algebra.heap_in_block(start, 0) < *heap)
}
