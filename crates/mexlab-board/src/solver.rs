//! The search at the width that a board needs, on all threads.

use mexlab_core::{Enough, Error, Monitor, Result};
use rayon::prelude::*;

use crate::bits::Bits;
use crate::board::{Board, Cells};
use crate::search::{Search, Shared};

/// A smaller board is solved before a second thread could start.
const LEAST_SHARED_CELLS: usize = 24;

enum Width {
    One(Shared<1>),
    Two(Shared<2>),
    Four(Shared<4>),
}

/// It finds the values of a board's positions in normal play, and keeps what it learns.
pub struct Solver {
    width: Width,
    threads: usize,
}

/// The value of `free`, or if a `guess` is given whether that is it, as 1 or 0. The first thread to finish stops the others.
fn ask<const W: usize>(
    shared: &Shared<W>,
    threads: usize,
    free: Cells,
    guess: Option<u32>,
    monitor: &dyn Monitor,
) -> Result<u32> {
    let enough = Enough::new(monitor);
    let work = |_| {
        let mut search = Search::new(shared, &enough);
        let free = Bits::narrowed(&free);
        let answer = match guess {
            Some(value) => search.is(free, value).map(u32::from),
            None => search.value(free),
        };
        enough.stop();
        answer
    };
    let answers: Vec<_> =
        if threads == 1 { vec![work(0)] } else { (0..threads).into_par_iter().map(work).collect() };
    answers.into_iter().find(|answer| *answer != Err(Error::Interrupted)).unwrap_or(Err(Error::Interrupted))
}

impl Solver {
    /// One whose table takes at most about so many `bytes`.
    pub fn new(board: &Board, bytes: u64) -> Self {
        let is_large = board.numbers.len() >= LEAST_SHARED_CELLS;
        let width = match board.span() {
            ..=64 => Width::One(Shared::new(board, is_large, bytes)),
            65..=128 => Width::Two(Shared::new(board, is_large, bytes)),
            _ => Width::Four(Shared::new(board, is_large, bytes)),
        };
        Self { width, threads: if is_large { rayon::current_num_threads() } else { 1 } }
    }

    fn ask(&self, free: Cells, guess: Option<u32>, monitor: &dyn Monitor) -> Result<u32> {
        match &self.width {
            Width::One(shared) => ask(shared, self.threads, free, guess, monitor),
            Width::Two(shared) => ask(shared, self.threads, free, guess, monitor),
            Width::Four(shared) => ask(shared, self.threads, free, guess, monitor),
        }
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
