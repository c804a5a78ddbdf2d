//! Running many jobs on one pool, within one memory budget.

use std::collections::{HashSet, VecDeque};
use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::{Condvar, Mutex, PoisonError};

use mexlab_core::{Monitor, Share};

use super::plan::Step;
use super::record::Record;
use crate::error::Result;

/// How far down the queue a free thread looks for a job that can start.
const LOOK_AHEAD: usize = 256;

/// A job's share of the overall progress, in expected milliseconds.
fn weight(step: &Step) -> u64 {
    (step.estimate.seconds * 1e3).clamp(1.0, 1e12) as u64
}

struct Queue<'a> {
    waiting: VecDeque<(usize, &'a Step)>,
    running: usize,
    memory: f64,
    checkpoints: HashSet<&'a Path>,
}

/// Runs `steps`, and returns the results of those that were started, by their place.
pub(super) fn run(
    steps: &[&Step],
    pool: &rayon::ThreadPool,
    portable: bool,
    monitor: &dyn Monitor,
) -> Vec<(usize, Result<(Record, bool)>)> {
    let (done, total, limit) =
        (AtomicU64::new(0), steps.iter().map(|step| weight(step)).sum(), monitor.memory_limit() as f64);
    // A job may spread over all threads, each with tables of its own.
    let memory = |step: &Step| {
        (step.estimate.memory
            * if step.estimate.checkpoint > 0.0 { 1.0 } else { pool.current_num_threads() as f64 })
        .min(limit)
    };
    let results = Mutex::new(Vec::new());
    for reads_files in [false, true] {
        let waiting =
            steps.iter().copied().enumerate().filter(|(_, step)| step.reads_files == reads_files).collect();
        let (queue, changed) = (
            Mutex::new(Queue { waiting, running: 0, memory: 0.0, checkpoints: HashSet::new() }),
            Condvar::new(),
        );
        let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
        // These threads only wait their turn; the pool does the work.
        let drive = || {
            let mut queue = lock();
            while !queue.waiting.is_empty() && !monitor.should_stop() {
                let can_start = |(_, step): &(usize, &Step)| {
                    let is_free =
                        step.checkpoint.as_deref().is_none_or(|folder| !queue.checkpoints.contains(folder));
                    queue.running == 0 || is_free && queue.memory + memory(step) <= limit
                };
                let next = queue.waiting.iter().take(LOOK_AHEAD).position(can_start);
                let Some((i, step)) = next.and_then(|next| queue.waiting.remove(next)) else {
                    queue = changed.wait(queue).unwrap_or_else(PoisonError::into_inner);
                    continue;
                };
                (queue.running, queue.memory) = (queue.running + 1, queue.memory + memory(step));
                queue.checkpoints.extend(step.checkpoint.as_deref());
                drop(queue);

                let share = Share::new(monitor, &done, total, weight(step));
                let result = pool.install(|| step.run(portable, &share));
                share.progress(1, 1);
                results.lock().unwrap_or_else(PoisonError::into_inner).push((i, result));

                queue = lock();
                (queue.running, queue.memory) = (queue.running - 1, queue.memory - memory(step));
                step.checkpoint.as_deref().map(|folder| queue.checkpoints.remove(folder));
                changed.notify_all();
            }
        };
        std::thread::scope(|scope| (0..pool.current_num_threads()).for_each(|_| drop(scope.spawn(drive))));
    }
    results.into_inner().unwrap_or_else(PoisonError::into_inner)
}
