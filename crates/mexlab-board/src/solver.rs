//! The search at the width that a board needs, on all threads.

use std::sync::{Mutex, PoisonError, RwLock};

use mexlab_core::{Enough, Error, Monitor, Result};
use rayon::prelude::*;

use crate::board::{Board, Cells};
use crate::layout::Layout;
use crate::memory::Memory;
use crate::search::{Halt, Search};
use crate::symmetry::Symmetry;

/// A smaller board is solved before a second thread could start.
const LEAST_SHARED_CELLS: usize = 24;

/// What the threads share. They only read the lock, but to let the table grow.
struct Shared<const W: usize> {
    layout: Layout<W>,
    memory: RwLock<Memory<W>>,
    growing: Mutex<()>,
}

/// A [`Shared`] of any width.
trait Work: Send + Sync {
    /// As [`Search::answer`].
    fn answer(&self, free: Cells, guess: Option<u32>, monitor: &dyn Monitor) -> Result<u32>;
}

impl<const W: usize> Shared<W> {
    fn boxed(board: &Board, symmetry: &Symmetry, bytes: u64) -> Box<dyn Work> {
        Box::new(Self {
            layout: Layout::new(board, symmetry),
            memory: Memory::new(board.numbers.len(), bytes).into(),
            growing: Mutex::default(),
        })
    }
}

impl<const W: usize> Work for Shared<W> {
    fn answer(&self, free: Cells, guess: Option<u32>, monitor: &dyn Monitor) -> Result<u32> {
        loop {
            let memory = self.memory.read().unwrap_or_else(PoisonError::into_inner);
            match Search::new(&self.layout, &memory, monitor).answer(self.layout.placed(free), guess) {
                Ok(answer) => return Ok(answer),
                Err(Halt::Error(error)) => return Err(*error),
                Err(Halt::Crowded) => {}
            }
            drop(memory);
            // A second thread must not wait to write, as the first will soon be reading again.
            let _turn = self.growing.lock();
            if self.memory.read().is_ok_and(|memory| memory.is_crowded()) {
                self.memory.write().unwrap_or_else(PoisonError::into_inner).grow(monitor)?;
            }
        }
    }
}

/// It finds the values of a board's positions in normal play, and keeps what it learns.
pub struct Solver {
    work: Box<dyn Work>,
    threads: usize,
}

impl Solver {
    /// One whose table takes at most about so many `bytes`, and half as many more while it grows.
    pub fn new(board: &Board, bytes: u64) -> Self {
        let symmetry = Symmetry::of(board);
        let boxed = match symmetry.span() {
            ..=64 => Shared::<1>::boxed,
            65..=128 => Shared::<2>::boxed,
            129..=256 => Shared::<4>::boxed,
            _ => Shared::<8>::boxed,
        };
        let threads =
            if board.numbers.len() >= LEAST_SHARED_CELLS { rayon::current_num_threads() } else { 1 };
        Self { work: boxed(board, &symmetry, bytes), threads }
    }

    /// The first thread to finish stops the others.
    fn ask(&self, free: Cells, guess: Option<u32>, monitor: &dyn Monitor) -> Result<u32> {
        if self.threads == 1 {
            return self.work.answer(free, guess, monitor);
        }
        let enough = Enough::new(monitor);
        let work = |_| {
            let answer = self.work.answer(free, guess, &enough);
            enough.stop();
            answer
        };
        let answers: Vec<_> = (0..self.threads).into_par_iter().map(work).collect();
        answers
            .into_iter()
            .find(|answer| *answer != Err(Error::Interrupted))
            .unwrap_or(Err(Error::Interrupted))
    }

    /// The value of the position in which these cells are `free`.
    pub fn value(&self, free: Cells, monitor: &dyn Monitor) -> Result<u32> {
        self.ask(free, None, monitor)
    }

    /// Whether that is `value`, which is often far quicker to tell.
    pub fn has_value(&self, free: Cells, value: u32, monitor: &dyn Monitor) -> Result<bool> {
        Ok(self.ask(free, Some(value), monitor)? == 1)
    }
}
