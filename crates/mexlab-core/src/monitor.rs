//! How a solver reports progress, learns its memory limit, and is told to stop.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::{Error, Result};

/// The caller's side of a long computation. Any thread may call it.
pub trait Monitor: Sync {
    /// Reports that `done` of `total` units of work are finished. A total of 0 is one that is not known.
    fn progress(&self, _done: u64, _total: u64) {}

    /// Reports that the part of the work called `name` has begun.
    #[doc(hidden)]
    fn announce(&self, _name: &str) {}

    /// Reports something that the user should know now, and not only when the work ends.
    #[doc(hidden)]
    fn warn(&self, _message: &str) {}

    /// Whether the computation should end with [`Error::Interrupted`].
    fn should_stop(&self) -> bool {
        false
    }

    /// The most memory, in bytes, that the computation may plan to use.
    fn memory_limit(&self) -> u64 {
        16 << 30
    }

    /// Fails if [`should_stop`](Self::should_stop) says so.
    fn check(&self) -> Result<()> {
        if self.should_stop() { Err(Error::Interrupted) } else { Ok(()) }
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

/// A size in decimal units, such as `1.5 GB`.
#[doc(hidden)]
pub fn human_bytes(bytes: f64) -> String {
    let mut size = bytes;
    for unit in ["bytes", "kB", "MB", "GB", "TB", "PB", "EB"] {
        if size < 1000.0 {
            return format!("{size:.*} {unit}", usize::from(unit != "bytes"));
        }
        size /= 1000.0;
    }
    if bytes.is_finite() { format!("{bytes:.1e} bytes") } else { "over 1e308 bytes".into() }
}

/// The monitor of one of several parts of a computation, whose progress adds up.
#[doc(hidden)]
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

    fn warn(&self, message: &str) {
        self.whole.warn(message);
    }

    fn should_stop(&self) -> bool {
        self.whole.should_stop()
    }

    fn memory_limit(&self) -> u64 {
        self.whole.memory_limit()
    }
}
