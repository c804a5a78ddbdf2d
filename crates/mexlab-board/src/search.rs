//! The search on one thread. It asks "is the value v?", and not "what is it?" (Lemoine and Viennot, "Nimbers are inevitable").

use std::ops::Range;

use mexlab_core::{Monitor, Result};

use crate::bits::Bits;
use crate::board::Board;
use crate::memory::{Knowledge, Memory};
use crate::symmetry::Symmetry;

/// Positions between looks at the monitor.
const CHECK_EVERY: u64 = 1 << 8;
/// A thread leaves a part of so many cells for later if another is at work on it.
const SHARED_CELLS: u32 = 16;
const SHARDS: usize = 1 << 10;

/// What the threads share.
pub(crate) struct Shared<const W: usize> {
    /// What each move needs and removes, by the first cell that it needs.
    moves: Vec<Vec<[Bits<W>; 2]>>,
    ties: Vec<Bits<W>>,
    /// The cells that allow a move on their own.
    playable: Bits<W>,
    symmetry: Symmetry<W>,
    memory: Memory<W>,
}

/// Cells that no move ties to the other free ones.
#[derive(Clone, Copy)]
struct Part<const W: usize> {
    cells: Bits<W>,
    key: Bits<W>,
}

/// A sum, as the value of its known parts and the places of the others, of which the largest is last.
struct Sum {
    known: u32,
    parts: Range<usize>,
    /// A guess at the work that it takes.
    cost: u64,
}

pub(crate) struct Search<'a, const W: usize> {
    shared: &'a Shared<W>,
    monitor: &'a dyn Monitor,
    /// Those of each position on the way to the one in hand.
    parts: Vec<Part<W>>,
    options: Vec<Sum>,
    positions: u64,
}

impl<const W: usize> Shared<W> {
    pub(crate) fn new(board: &Board, is_shared: bool, bytes: u64) -> Self {
        let mut moves = vec![Vec::new(); board.span()];
        let mut playable = Bits::NONE;
        for play in board.moves() {
            let [needs, removes] = [play.needs, play.removes].map(|cells| Bits::narrowed(&cells));
            needs.members().take(1).for_each(|first| moves[first].push([needs, removes]));
            playable = if needs.count() == 1 { playable | needs } else { playable };
        }
        let memory = Memory::new(if is_shared { SHARDS } else { 1 }, bytes);
        Self { moves, ties: board.ties(), playable, symmetry: Symmetry::of(board), memory }
    }

    /// The cells that are tied to any of these.
    #[inline]
    fn around(&self, cells: Bits<W>) -> Bits<W> {
        cells.members().fold(Bits::NONE, |all, cell| all | self.ties[cell])
    }

    /// Visits the parts of `free`, each of which has one of the `seeds`.
    #[inline]
    fn for_each_part(&self, mut free: Bits<W>, mut seeds: Bits<W>, mut visit: impl FnMut(Bits<W>)) {
        while let Some(seed) = seeds.pop() {
            let mut part = Bits::of([seed]);
            let mut edge = part;
            // Once it has all seeds, it is all that is left.
            while !edge.is_empty() && !(seeds - part).is_empty() {
                edge = (self.around(edge) & free) - part;
                part = part | edge;
            }
            part = if (seeds - part).is_empty() { free } else { part };
            (free, seeds) = (free - part, seeds - part);
            visit(part);
        }
    }
}

impl<'a, const W: usize> Search<'a, W> {
    pub(crate) fn new(shared: &'a Shared<W>, monitor: &'a dyn Monitor) -> Self {
        Self { shared, monitor, parts: Vec::new(), options: Vec::new(), positions: 0 }
    }

    /// `free` as a sum, and what is known of its last part.
    #[inline]
    fn sum(&mut self, free: Bits<W>, seeds: Bits<W>) -> (Sum, Knowledge) {
        let shared = self.shared;
        let start = self.parts.len();
        let (mut known, mut cost, mut largest, mut last) = (0, 0, 0, Knowledge::default());
        shared.for_each_part(free, seeds, |cells| {
            let size = cells.count();
            if size == 1 {
                known ^= u32::from(!(cells & shared.playable).is_empty());
                return;
            }
            let key = shared.symmetry.key(cells);
            let knowledge = shared.memory.get(key);
            if let Some(value) = knowledge.value() {
                known ^= value;
                return;
            }
            let end = self.parts.len();
            self.parts.push(Part { cells, key });
            // Among parts of one size, those with fewer ties have fewer moves.
            let ties: u32 = cells.members().map(|cell| (shared.ties[cell] & cells).count()).sum();
            cost += u64::from(ties + size).pow(2);
            if size >= largest {
                (largest, last) = (size, knowledge);
            } else {
                self.parts.swap(end - 1, end);
            }
        });
        // Equal parts cancel.
        if matches!(&self.parts[start..], [first, second] if first.key == second.key) {
            self.parts.truncate(start);
        }
        (Sum { known, parts: start..self.parts.len(), cost }, last)
    }

    fn value_of_part(&mut self, part: Part<W>) -> Result<u32> {
        let mut value = 0;
        while !self.is_part(part, value, value)? {
            value += 1;
        }
        Ok(value)
    }

    /// Whether the sum of the `parts` at these places has this `value`.
    fn is_sum(&mut self, parts: Range<usize>, mut value: u32) -> Result<bool> {
        if parts.is_empty() {
            return Ok(value == 0);
        }
        for place in parts.start..parts.end - 1 {
            value ^= self.value_of_part(self.parts[place])?;
        }
        self.is_part(self.parts[parts.end - 1], value, 0)
    }

    /// Whether `part` has this `value`, given that it has none below `least`. It has, if no option has, and it has no lesser one.
    fn is_part(&mut self, part: Part<W>, value: u32, least: u32) -> Result<bool> {
        let memory = &self.shared.memory;
        let mut knowledge = memory.get(part.key);
        if let Some(answer) = knowledge.tells(value) {
            return Ok(answer);
        }
        self.positions += 1;
        if self.positions.is_multiple_of(CHECK_EVERY) {
            self.monitor.check()?;
        }
        if part.cells.count() >= SHARED_CELLS {
            knowledge.is_busy = true;
            memory.add(part.key, knowledge);
        }
        let marks = [self.parts.len(), self.options.len()];
        let mut is_it = !self.has_option(part.cells, value, &mut knowledge)?;
        self.parts.truncate(marks[0]);
        self.options.truncate(marks[1]);
        for lesser in least..if is_it { value } else { least } {
            if knowledge.tells(lesser).is_none() && self.is_part(part, lesser, lesser)? {
                knowledge.learn(lesser, true);
                is_it = false;
                break;
            }
        }
        knowledge.learn(value, is_it);
        knowledge.is_busy = false;
        memory.add(part.key, knowledge);
        Ok(is_it)
    }

    /// Whether an option of `cells` has this `value`. `knowledge` gains the values that others are seen to have.
    fn has_option(&mut self, cells: Bits<W>, value: u32, knowledge: &mut Knowledge) -> Result<bool> {
        let shared = self.shared;
        let first = self.options.len();
        for cell in cells.members() {
            for &[_, removes] in shared.moves[cell].iter().filter(|&&[needs, _]| (needs - cells).is_empty()) {
                let free = cells - removes;
                let (sum, last) = self.sum(free, shared.around(cells & removes) & free);
                if sum.parts.is_empty() {
                    knowledge.learn(sum.known, false);
                    if sum.known == value {
                        return Ok(true);
                    }
                } else if sum.parts.len() > 1 || last.tells(value ^ sum.known).is_none() {
                    self.options.push(sum);
                }
            }
        }
        self.options[first..].sort_by_key(|option| option.cost);
        let end = self.options.len();
        let mut place = first;
        while let Some(Sum { known, parts, .. }) = self.options.get(place) {
            let (known, parts) = (*known, parts.clone());
            let largest = self.parts[parts.end - 1];
            if place < end && largest.cells.count() >= SHARED_CELLS && shared.memory.get(largest.key).is_busy
            {
                self.options.push(Sum { known, parts, cost: 0 });
            } else if self.is_sum(parts, value ^ known)? {
                return Ok(true);
            }
            place += 1;
        }
        Ok(false)
    }

    /// Whether the position with these `free` cells has this `value`.
    pub(crate) fn is(&mut self, free: Bits<W>, value: u32) -> Result<bool> {
        let (sum, _) = self.sum(free, free);
        self.is_sum(sum.parts, value ^ sum.known)
    }

    /// The value of the position with these `free` cells.
    pub(crate) fn value(&mut self, free: Bits<W>) -> Result<u32> {
        let (mut sum, _) = self.sum(free, free);
        sum.parts.try_fold(sum.known, |value, place| Ok(value ^ self.value_of_part(self.parts[place])?))
    }
}
