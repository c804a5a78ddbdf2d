//! The mex of one position's options, from marks and windows.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;

use mexlab_core::{Monitor, Shortcut, ShortcutUse};

use super::window::{Cells, Window};
use crate::native::{Marking, Marks, Segment, Segments, Stop};
use crate::tree::Program;

/// Segments up to this long are quicker to mark one by one. Tests use windows on any that is longer than one.
const SHORT: usize = if cfg!(test) { 1 } else { 8 };
/// A longer segment without a window is left to code that looks at the monitor as it goes.
const LONGEST_MARKED: usize = 1 << 24;
/// The words that are searched in a row, before asking the windows whether they can skip ahead.
const SCAN: usize = 8;

pub(crate) struct Compiled {
    marking: Arc<Marking>,
    marks: Marks,
    segments: Segments,
    /// By family and line. They are dropped for good if they outgrow `memory`.
    windows: Vec<Vec<Window>>,
    /// Those that hold options of the position in hand.
    in_use: Vec<(usize, usize)>,
    /// The positions so far.
    clock: u64,
    bytes: usize,
    memory: usize,
}

impl Compiled {
    pub(crate) fn new(program: &Program, sides: &[u64], max_turns: u64, usage: ShortcutUse) -> Option<Self> {
        let memory = usage.memory as usize / usage.threads;
        let marking = Marking::new(program, sides, max_turns, memory / 2 / size_of::<Window>())?;
        Some(Self::sharing(Arc::new(marking), memory))
    }

    fn sharing(marking: Arc<Marking>, memory: usize) -> Self {
        let windows: Vec<Vec<_>> =
            marking.lines.iter().map(|line| (0..line.count).map(|_| Window::default()).collect()).collect();
        let bytes = windows.iter().map(|family| size_of_val(&family[..])).sum();
        Self {
            marking,
            marks: Marks::new(),
            segments: Segments::new(),
            windows,
            in_use: Vec::new(),
            clock: 0,
            bytes,
            memory,
        }
    }

    /// Adds the values of a segment to the options: by its line's window, or else one by one.
    #[inline]
    fn take(
        &mut self,
        table: &[AtomicU32],
        Segment { family, line, first, cell, count }: Segment,
    ) -> Option<()> {
        let stride = self.marking.lines[family].stride;
        let cells = Cells { table, origin: cell.wrapping_sub(first * stride), stride };
        let window = self.windows.get_mut(family).filter(|_| count > SHORT).map(|windows| &mut windows[line]);
        // A window can stand for only one segment at a time.
        if let Some(window) = window.filter(|window| window.used_at != self.clock) {
            window.used_at = self.clock;
            self.in_use.push((family, line));
            let before = window.bytes();
            let slid = window.slide(cells, first..first + count);
            self.bytes += window.bytes() - before;
            return slid;
        }
        if count > LONGEST_MARKED {
            return None;
        }
        (first..first + count).try_for_each(|place| cells.value(place).map(|value| self.marks.mark(value)))
    }

    /// The least value that is neither marked nor in a window.
    #[inline]
    fn least_absent(&self) -> usize {
        let sets = || self.in_use.iter().map(|&(family, line)| &self.windows[family][line].values);
        let mut start = 0;
        loop {
            start = sets().fold(start, |start, set| set.next_open(start));
            let mut union = [0; SCAN];
            for words in sets().map(|set| set.words().get(start..).unwrap_or_default()) {
                match words.first_chunk::<SCAN>() {
                    Some(words) => (0..SCAN).for_each(|i| union[i] |= words[i]),
                    None => union.iter_mut().zip(words).for_each(|(sum, word)| *sum |= word),
                }
            }
            for (word, mut present) in (start..).zip(union) {
                while present != u64::MAX {
                    let value = 64 * word + present.trailing_ones() as usize;
                    if !self.marks.has(value) {
                        return value;
                    }
                    present |= present + 1;
                }
            }
            start += SCAN;
        }
    }
}

impl Shortcut for Compiled {
    fn mex(&mut self, table: &[AtomicU32], heap: &[u64], _: &dyn Monitor) -> Option<u32> {
        self.marks.clear();
        self.segments.clear();
        while let Err(stop) = self.marking.run(table, heap, &mut self.marks, &mut self.segments) {
            let Stop::TooLarge(value) = stop else { return None };
            self.marks.grow(value);
            self.segments.clear();
        }
        if self.segments.is_empty() {
            return (0..).find(|&value| !self.marks.has(value as usize));
        }
        if self.segments.iter().map(|segment| segment.count as u64).fold(0, u64::saturating_add)
            > self.marking.line_turns
        {
            return None;
        }
        if self.bytes > self.memory {
            self.windows = Vec::new();
        }
        self.clock += 1;
        self.in_use.clear();
        (0..self.segments.len()).try_for_each(|i| self.take(table, self.segments[i]))?;
        Some(self.least_absent() as u32)
    }

    fn fork(&self) -> Option<Box<dyn Shortcut>> {
        Some(Box::new(Self::sharing(self.marking.clone(), self.memory)))
    }
}
