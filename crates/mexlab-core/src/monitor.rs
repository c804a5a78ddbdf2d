//! How a solver reports progress, learns its memory limit, and is told to stop.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::{Account, Error, Forecast, Result, human_bytes};

/// The caller's side of a long computation. Any thread may call it.
pub trait Monitor: Sync {
    /// Reports that `done` of `total` units of work are finished. A total of 0 is one that is not known.
    fn progress(&self, _done: u64, _total: u64) {}

    /// Reports that the part of the work called `name` has begun.
    #[doc(hidden)]
    fn announce(&self, _name: &str) {}

    /// Reports how the time of the work grows with its units, once its start has shown that.
    #[doc(hidden)]
    fn forecast(&self, _forecast: Forecast) {}

    /// The monitor that this one narrows. What it does not say itself about warnings, stopping and memory, that one does.
    #[doc(hidden)]
    fn outer(&self) -> Option<&dyn Monitor> {
        None
    }

    /// Reports something that the user should know now, and not only when the work ends.
    #[doc(hidden)]
    fn warn(&self, message: &str) {
        self.outer().inspect(|outer| outer.warn(message));
    }

    /// Whether the computation should end with [`Error::Interrupted`].
    fn should_stop(&self) -> bool {
        self.outer().is_some_and(Monitor::should_stop)
    }

    /// The most memory, in bytes, that the computation may plan to use.
    fn memory_limit(&self) -> u64 {
        self.outer().map_or(16 << 30, Monitor::memory_limit)
    }

    /// The account of the memory that is really in use, if one is kept.
    #[doc(hidden)]
    fn account(&self) -> Option<&Account> {
        self.outer()?.account()
    }

    /// Fails if [`should_stop`](Self::should_stop) says so, or if the memory has run out.
    fn check(&self) -> Result<()> {
        if self.should_stop() {
            return Err(Error::Interrupted);
        }
        self.account().map_or(Ok(()), Account::check)
    }

    /// The bytes that may still be taken.
    #[doc(hidden)]
    fn spare_memory(&self) -> u64 {
        self.account().map_or(u64::MAX, Account::spare).min(self.memory_limit())
    }

    /// Refuses `what`, which is about to take so many `bytes` more at once, if they are not left.
    #[doc(hidden)]
    fn draw_memory(&self, bytes: f64, what: &str) -> Result<()> {
        if bytes > self.spare_memory() as f64 {
            let limit = self.account().map_or(self.memory_limit(), Account::limit);
            let [needed, spare, limit] = [bytes, self.spare_memory() as f64, limit as f64].map(human_bytes);
            crate::too_large!(
                "{what} would need {needed} more of memory, and {spare} is left of the limit of {limit}"
            );
        }
        Ok(())
    }

    /// Refuses `what` if it needs more than the memory limit. `way_out`, unless empty, tells what to do.
    fn require_memory(&self, bytes: f64, what: &str, way_out: &str) -> Result<()> {
        let limit = self.memory_limit() as f64;
        if bytes > limit {
            let needed = human_bytes(bytes);
            let limit = human_bytes(limit);
            let joint = if way_out.is_empty() { "" } else { "; " };
            crate::too_large!(
                "{what} would need {needed} of memory, and the limit is {limit}{joint}{way_out}"
            );
        }
        Ok(())
    }
}

/// A monitor that shows nothing, never stops, and allows 16 GiB.
#[derive(Debug, Clone, Copy, Default)]
pub struct Unmonitored;

impl Monitor for Unmonitored {}

/// The monitor of a part of the work, which may get less time or memory than the whole. Its progress is not shown.
pub struct Allowance<'a> {
    whole: &'a dyn Monitor,
    deadline: Option<Instant>,
    memory: u64,
    /// How often it may still be asked whether to stop. Unlike a time, that is the same on every machine.
    looks: Option<AtomicU64>,
}

impl<'a> Allowance<'a> {
    /// All that `whole` allows.
    pub fn of(whole: &'a dyn Monitor) -> Self {
        Self { whole, deadline: None, memory: u64::MAX, looks: None }
    }

    /// It stops once this `time` has passed.
    #[must_use]
    pub fn time(self, time: Duration) -> Self {
        Self { deadline: Instant::now().checked_add(time), ..self }
    }

    /// It allows at most so many bytes.
    #[must_use]
    pub fn memory(self, memory: u64) -> Self {
        Self { memory, ..self }
    }

    /// It stops once it has been asked so often.
    #[must_use]
    pub fn looks(self, looks: u64) -> Self {
        Self { looks: Some(looks.into()), ..self }
    }
}

impl Monitor for Allowance<'_> {
    fn should_stop(&self) -> bool {
        let is_spent =
            |looks: &AtomicU64| looks.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_err();
        self.looks.as_ref().is_some_and(is_spent)
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
            || self.whole.should_stop()
    }

    fn outer(&self) -> Option<&dyn Monitor> {
        Some(self.whole)
    }

    fn memory_limit(&self) -> u64 {
        self.whole.memory_limit().min(self.memory)
    }
}

/// Stops a listing of options once no more are wanted.
pub struct Enough<'a> {
    whole: &'a dyn Monitor,
    is_reached: AtomicBool,
}

impl<'a> Enough<'a> {
    /// It also stops when `whole` says so.
    pub fn new(whole: &'a dyn Monitor) -> Self {
        Self { whole, is_reached: false.into() }
    }

    /// Asks to stop from now on.
    pub fn stop(&self) {
        self.is_reached.store(true, Relaxed);
    }

    /// Whether it has been asked to.
    pub fn is_reached(&self) -> bool {
        self.is_reached.load(Relaxed)
    }
}

impl Monitor for Enough<'_> {
    fn progress(&self, done: u64, total: u64) {
        self.whole.progress(done, total);
    }
    fn should_stop(&self) -> bool {
        self.is_reached() || self.whole.should_stop()
    }

    fn outer(&self) -> Option<&dyn Monitor> {
        Some(self.whole)
    }
}

/// The monitor of one of several parts of a computation, whose progress adds up.
pub struct Share<'a> {
    whole: &'a dyn Monitor,
    done: &'a AtomicU64,
    total: u64,
    weight: u64,
    reported: AtomicU64,
}

impl<'a> Share<'a> {
    /// For a part that makes up `weight` of the `total`, of which all parts together have `done` so much.
    pub fn new(whole: &'a dyn Monitor, done: &'a AtomicU64, total: u64, weight: u64) -> Self {
        Self { whole, done, total, weight, reported: AtomicU64::new(0) }
    }
}

impl Monitor for Share<'_> {
    fn progress(&self, done: u64, total: u64) {
        let reached = (self.weight as f64 * done.min(total) as f64 / total.max(1) as f64) as u64;
        let gain = reached.saturating_sub(self.reported.fetch_max(reached, Relaxed));
        self.whole.progress(self.done.fetch_add(gain, Relaxed) + gain, self.total);
    }

    fn outer(&self) -> Option<&dyn Monitor> {
        Some(self.whole)
    }
}
