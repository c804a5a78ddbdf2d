//! The search on one thread. It asks "is the value v?", and not "what is it?" (Lemoine and Viennot, "Nimbers are inevitable").

use std::ops::Range;

use mexlab_core::{Error, Monitor};

use crate::bits::Bits;
use crate::layout::{BATCH, Images, Layout};
use crate::memory::{EXCLUDABLE, Knowledge, Memory};

/// Positions between looks at the monitor and at the table's size.
const CHECK_EVERY: u64 = 1 << 8;
/// A thread leaves a part of so many cells for later if another is at work on it.
const SHARED_CELLS: u32 = 18;

/// Why a search ends without an answer.
pub(crate) enum Halt {
    /// The table should grow. What it holds soon brings a new search as far.
    Crowded,
    Error(Box<Error>),
}

type Result<T> = std::result::Result<T, Halt>;

/// Cells that no move ties to the other free ones.
#[derive(Clone, Copy)]
struct Part<const W: usize> {
    cells: Bits<W>,
    key: Bits<W>,
    knowledge: Knowledge,
}

/// A sum, as the value of its known parts and the places of the others, of which the largest is last.
#[derive(Clone, Copy)]
struct Sum {
    known: u32,
    start: u32,
    end: u32,
    /// Options are tried from the least up.
    rank: i32,
}

impl Sum {
    fn parts(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

pub(crate) struct Search<'a, const W: usize> {
    layout: &'a Layout<W>,
    memory: &'a Memory<W>,
    monitor: &'a dyn Monitor,
    /// Those of each position on the way to the one in hand.
    parts: Vec<Part<W>>,
    options: Vec<Sum>,
    /// Of the position in hand.
    images: Vec<Images<W>>,

    positions: u64,
    new_entries: usize,
}

impl<'a, const W: usize> Search<'a, W> {
    pub(crate) fn new(layout: &'a Layout<W>, memory: &'a Memory<W>, monitor: &'a dyn Monitor) -> Self {
        // With a little room from the start, a small graph needs no more.
        let (parts, options, images) = (Vec::with_capacity(32), Vec::with_capacity(32), Vec::new());
        Self { layout, memory, monitor, parts, options, images, positions: 0, new_entries: 0 }
    }

    /// `free`, which lies in the `whole` in hand, as a sum whose parts are yet to be looked up. One of them is `cells`, and each
    /// has one of the `seeds`.
    #[inline(always)]
    fn split(&mut self, mut free: Bits<W>, mut seeds: Bits<W>, mut cells: Bits<W>, whole: Bits<W>) -> Sum {
        let (start, mut known) = (self.parts.len() as u32, 0);
        loop {
            if cells.count() <= 1 {
                known ^= u32::from(!(cells & self.layout.playable).is_empty());
            } else {
                let key = self.layout.key(cells, whole, &self.images);
                self.memory.prefetch(key);
                self.parts.push(Part { cells, key, knowledge: Knowledge::default() });
            }
            (free, seeds) = (free - cells, seeds - cells);
            if seeds.is_empty() {
                break;
            }
            cells = self.layout.part(free, seeds);
        }
        Sum { known, start, end: self.parts.len() as u32, rank: i32::MIN }
    }

    /// `sum` without the parts whose values the table has.
    #[inline(always)]
    fn look_up(&mut self, mut sum: Sum) -> Sum {
        let parts = &mut self.parts[sum.parts()];
        let mut open = 0;
        for place in 0..parts.len() {
            let knowledge = self.memory.get(parts[place].key);
            parts[open] = Part { knowledge, ..parts[place] };
            sum.known ^= knowledge.value().unwrap_or(0);
            open += usize::from(knowledge.value().is_none());
        }
        if open > 1 {
            parts[..open].sort_unstable_by_key(|part| part.cells.count());
            // Equal parts cancel.
            open -= 2 * usize::from(parts[open - 1].key == parts[open - 2].key);
        }
        Sum { end: sum.start + open as u32, ..sum }
    }

    /// Lists the options of `cells`, unless it meets one with the `wanted` value. `knowledge` gains the values that it meets.
    #[inline(always)]
    fn list_options(&mut self, cells: Bits<W>, wanted: Option<u32>, knowledge: &mut Knowledge) {
        let layout = self.layout;
        layout.map(cells, &mut self.images);
        let plays = layout.plays_near(cells);
        let first = self.options.len();
        let mut plays = plays.iter();
        // The table is asked about one batch while the next is split, so that its entries have time to arrive.
        let mut asked = first;
        loop {
            let [mut free, mut seeds] = [[Bits::NONE; BATCH]; 2];
            let mut count = 0;
            while count < BATCH
                && let Some(play) = plays.next()
            {
                free[count] = cells - play.removes;
                seeds[count] = play.near & free[count];
                count += usize::from((play.needs - cells).is_empty());
            }
            let waiting = self.options.len();
            if count > 0 {
                let parts = layout.first_parts(&free, &seeds);
                for lane in 0..count {
                    let sum = self.split(free[lane], seeds[lane], parts[lane], cells);
                    self.options.push(sum);
                }
            }
            for place in asked..waiting {
                let sum = self.look_up(self.options[place]);
                self.options[place] = sum;
                knowledge.exclude(if sum.start == sum.end { sum.known } else { EXCLUDABLE });
            }
            asked = waiting;
            if wanted.is_some_and(|wanted| knowledge.excludes(wanted)) {
                return;
            } else if count == 0 {
                break;
            }
        }
        let all_ties = layout.count_ties(cells, cells);
        for sum in &mut self.options[first..] {
            let Some(part) = self.parts[sum.parts()].last() else { continue };
            let gone = cells - part.cells;
            let ties = all_ties - layout.count_ties(gone, cells) - layout.count_ties(gone, part.cells);
            // Fewer ties mean fewer moves. Parts that were met before, and one fixed order among equals, lead to known positions.
            let cost = (ties + part.cells.count()) as i32 - 3 * part.knowledge.exclusions() as i32;
            sum.rank = (cost.min(1 << 9) << 21) - part.key.magnitude() / 2;
        }
        self.options[first..].sort_unstable_by_key(|sum| sum.rank);
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
    fn list_options_by_bit_instructions(
        &mut self,
        cells: Bits<W>,
        wanted: Option<u32>,
        knowledge: &mut Knowledge,
    ) {
        self.list_options(cells, wanted, knowledge);
    }

    fn list_options_quickly(&mut self, cells: Bits<W>, wanted: Option<u32>, knowledge: &mut Knowledge) {
        #[cfg(target_arch = "x86_64")]
        {
            use std::is_x86_feature_detected as has;
            if has!("avx2") && has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt") {
                // SAFETY: the CPU has them.
                return unsafe { self.list_options_by_bit_instructions(cells, wanted, knowledge) };
            }
        }
        self.list_options(cells, wanted, knowledge);
    }

    fn value_of_part(&mut self, part: Part<W>) -> Result<u32> {
        Ok(self.examine(part, None)?.value().expect("it goes on until it has the value"))
    }

    /// Whether `sum` has this `value`.
    fn is_sum(&mut self, sum: Sum, mut value: u32) -> Result<bool> {
        value ^= sum.known;
        let Some(last) = sum.parts().next_back() else { return Ok(value == 0) };
        for place in sum.parts().start..last {
            value ^= self.value_of_part(self.parts[place])?;
        }
        let part = self.parts[last];
        Ok(!part.knowledge.excludes(value)
            && self.examine(part, (value < EXCLUDABLE).then_some(value))?.value() == Some(value))
    }

    fn remember(&mut self, part: Part<W>, knowledge: Knowledge) {
        self.new_entries += usize::from(self.memory.add(part.key, knowledge));
    }

    fn look_around(&mut self) -> Result<()> {
        self.monitor.check().map_err(|error| Halt::Error(error.into()))?;
        self.monitor.progress(self.memory.count(std::mem::take(&mut self.new_entries)) as u64, 0);
        if self.memory.is_crowded() { Err(Halt::Crowded) } else { Ok(()) }
    }

    /// Finds out whether `part` has the `wanted` value, or without one what its value is.
    fn examine(&mut self, part: Part<W>, wanted: Option<u32>) -> Result<Knowledge> {
        let mut knowledge = self.memory.get(part.key).with_busy(false);
        if knowledge.value().is_some() || wanted.is_some_and(|wanted| knowledge.excludes(wanted)) {
            return Ok(knowledge);
        }
        self.positions += 1;
        if self.positions.is_multiple_of(CHECK_EVERY) {
            self.look_around()?;
        }
        if part.cells.count() >= SHARED_CELLS {
            self.remember(part, knowledge.with_busy(true));
        }
        let [parts, options] = [self.parts.len(), self.options.len()];
        self.list_options_quickly(part.cells, wanted, &mut knowledge);
        let mut has_option = |value, knowledge: &mut Knowledge| {
            Ok(knowledge.excludes(value) || self.has_option(options, value, knowledge)?)
        };
        // Its value is the first that no option has.
        if !wanted.map_or(Ok(false), |wanted| has_option(wanted, &mut knowledge))? {
            let mut value = 0;
            while Some(value) != wanted && has_option(value, &mut knowledge)? {
                value += 1;
            }
            knowledge = Knowledge::of(value);
        }
        self.parts.truncate(parts);
        self.options.truncate(options);
        self.remember(part, knowledge);
        Ok(knowledge)
    }

    /// Whether one of the options from `first` on has this `value`.
    fn has_option(&mut self, first: usize, value: u32, knowledge: &mut Knowledge) -> Result<bool> {
        let end = self.options.len();
        let mut place = first;
        let mut is_found = false;
        while let (false, Some(&sum)) = (is_found, self.options.get(place)) {
            let is_taken =
                |part: &Part<W>| part.cells.count() >= SHARED_CELLS && self.memory.get(part.key).is_busy();
            if place < end && self.parts[sum.parts()].last().is_some_and(is_taken) {
                self.options.push(sum);
            } else {
                is_found = self.is_sum(sum, value)?;
            }
            place += 1;
        }
        self.options.truncate(end);
        knowledge.exclude(if is_found { value } else { EXCLUDABLE });
        Ok(is_found)
    }

    /// The value of the position with these `free` cells, or if a `guess` is given whether that is it, as 1 or 0.
    pub(crate) fn answer(&mut self, free: Bits<W>, guess: Option<u32>) -> Result<u32> {
        self.layout.map(free, &mut self.images);
        let sum = self.split(free, free, Bits::NONE, free);
        let sum = self.look_up(sum);
        match guess {
            Some(value) => self.is_sum(sum, value).map(u32::from),
            None => sum
                .parts()
                .try_fold(sum.known, |value, place| Ok(value ^ self.value_of_part(self.parts[place])?)),
        }
    }
}
