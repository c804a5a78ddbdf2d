//! What every engine does: one round of values.

use std::time::{Duration, Instant};

use mexlab_core::{Monitor, Result};

use super::mask::Mask;
use crate::store::Store;
use crate::store::checkpoint::Checkpoint;

/// Rounds are sized to last about this long, which is how soon a run can stop.
const ROUND: Duration = Duration::from_millis(50);
/// The heaps of an engine's first round.
const FIRST_PACE: usize = 64;

/// The kernel takes over after `len` values if this many of the last ones hold few rare heaps. A rollback costs it more
/// the further the taps reach.
pub(super) fn calm_heaps(len: usize) -> usize {
    (len / 16).clamp(1 << 12, 1 << 19)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Naive,
    Textbook,
    Tabled,
    Plain,
    Runs,
    Classes,
    Sparse,
    Kernel,
    Periodic,
}

/// What an engine says of itself between rounds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    /// All is well, and there is nothing more to tell.
    Steady,
    /// The values have outgrown it.
    Stuck,
    /// With the rare heaps among the last [`calm_heaps`].
    Sparse { mask: Mask, recent_rare: usize },
    /// The kernel, with no candidates waiting.
    Settled { rare: usize, rollbacks: usize },
}

/// Work that runs beside a round, on the values that were certified before it.
pub(crate) type Beside<'a> = &'a mut (dyn FnMut(&Store) -> Result<()> + Send);

pub(super) trait Engine: Send + Sync {
    /// Stores some more values below heap `end`.
    fn round(&mut self, store: &mut Store, end: usize, monitor: &dyn Monitor, beside: Beside) -> Result<()>;

    fn status(&self, store: &Store) -> Status;

    /// How many of the stored values are proved.
    fn certified(&self, store: &Store) -> usize {
        store.len()
    }

    /// The power of the heap by which the cost of a heap grows, where the engine knows better than a short timing.
    fn growth(&self) -> Option<f64> {
        None
    }

    /// Goes on after so many values before the latest were `dropped`, or tells that it cannot, and must be started again.
    fn slide(&mut self, _dropped: usize) -> bool {
        false
    }

    /// Keeps what a resumed run would be slow to rebuild.
    fn keep(&self, _checkpoint: &Checkpoint) -> Result<()> {
        Ok(())
    }
}

/// What a [`Method`] is asked for.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub(super) store: &'a Store,
    /// The most heaps to value now.
    pub(super) count: usize,
    /// Where the caller means to stop.
    pub(super) end: usize,
    pub(super) deadline: Instant,
    pub(super) monitor: &'a dyn Monitor,
}

/// A way to value the next heaps exactly, which [`Paced`] makes an engine.
pub(super) trait Method: Send + Sync {
    /// The most heaps of a round.
    const MOST: usize = 1 << 16;

    /// Whether it holds no heap's number, so that values may be dropped under it.
    const SLIDES: bool = false;

    /// The values of some of the heaps after the stored ones.
    fn next(&mut self, request: Request) -> Result<Vec<u32>>;

    fn status(&self, _store: &Store) -> Status {
        Status::Steady
    }

    fn growth(&self) -> Option<f64> {
        None
    }

    fn keep(&self, _checkpoint: &Checkpoint) -> Result<()> {
        Ok(())
    }
}

/// A method, and the heaps of its next round.
pub(super) struct Paced<M> {
    method: M,
    pace: usize,
}

impl<M: Method + 'static> Paced<M> {
    pub(super) fn boxed(method: M) -> Box<dyn Engine> {
        Box::new(Self { method, pace: FIRST_PACE })
    }
}

impl<M: Method> Engine for Paced<M> {
    fn round(&mut self, store: &mut Store, end: usize, monitor: &dyn Monitor, beside: Beside) -> Result<()> {
        let started = Instant::now();
        let count = self.pace.min(end - store.len());
        let request = Request { store, count, end, deadline: started + 2 * ROUND, monitor };
        let compute = || (self.method.next(request), started.elapsed());
        let ((values, took), handed) = rayon::join(compute, || beside(store));
        store.append(&values?)?;
        let pace = if took < ROUND { 2 * self.pace } else { self.pace / 2 };
        self.pace = pace.clamp(1, M::MOST.min(store.len() / 2 + FIRST_PACE));
        handed
    }

    fn status(&self, store: &Store) -> Status {
        self.method.status(store)
    }

    fn growth(&self) -> Option<f64> {
        self.method.growth()
    }

    fn slide(&mut self, _: usize) -> bool {
        M::SLIDES
    }

    fn keep(&self, checkpoint: &Checkpoint) -> Result<()> {
        self.method.keep(checkpoint)
    }
}
