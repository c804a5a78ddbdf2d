//! Tasks that recur at each step of a serial loop, and that idle threads take over.
//!
//! A step lasts some 30 microseconds, which is less than it takes to wake a thread. So a thread that
//! joins stays for the whole loop, and yields between steps instead of sleeping.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, TryLockError};
use std::thread::yield_now;

/// In place of the number of steps begun: there will be no more.
const DISMISSED: usize = usize::MAX;

/// A task, and the number of steps that it has done.
type Slot<'a, T> = (&'a mut T, usize);

pub(super) struct Crew<'a, T, W> {
    tasks: Vec<Mutex<Slot<'a, T>>>,
    work: W,
    begun: AtomicUsize,
}

/// Ends the helpers' loops, also when the lead panics.
struct Dismissal<'a>(&'a AtomicUsize);

impl Drop for Dismissal<'_> {
    fn drop(&mut self) {
        self.0.store(DISMISSED, Ordering::Release);
    }
}

impl<'a, T: Send, W: Fn(&mut T, usize) + Sync> Crew<'a, T, W> {
    /// Runs `lead`, which must not wait on rayon. `work` does a task's part of a step, numbered from 0.
    pub(super) fn run(tasks: &'a mut [T], work: W, lead: impl FnOnce(&Self)) {
        let crew = &Self {
            tasks: tasks.iter_mut().map(|task| Mutex::new((task, 0))).collect(),
            work,
            begun: 0.into(),
        };
        rayon::in_place_scope(|scope| {
            let _dismissal = Dismissal(&crew.begun);
            (0..crew.tasks.len()).for_each(|task| scope.spawn(move |_| crew.help(task)));
            lead(crew);
        });
    }

    /// Lets the helpers start on the next step.
    pub(super) fn begin(&self) {
        self.begun.fetch_add(1, Ordering::Release);
    }

    /// Visits each task once it has done the step. It does those that no helper has taken.
    pub(super) fn collect(&self, mut visit: impl FnMut(&mut T)) {
        let begun = self.begun.load(Ordering::Relaxed);
        (0..self.tasks.len()).rev().for_each(|task| visit(self.finish(task, begun).0));
    }

    fn help(&self, task: usize) {
        let mut seen = 0;
        loop {
            match self.begun.load(Ordering::Acquire) {
                DISMISSED => return,
                begun if begun == seen => yield_now(),
                begun => seen = self.finish(task, begun).1,
            }
        }
    }

    /// The task, with at least `steps` done.
    fn finish(&self, task: usize, steps: usize) -> MutexGuard<'_, Slot<'a, T>> {
        let mut slot = loop {
            match self.tasks[task].try_lock() {
                Ok(slot) => break slot,
                Err(TryLockError::WouldBlock) => yield_now(),
                Err(TryLockError::Poisoned(_)) => panic!("a task of the kernel panicked"),
            }
        };
        if slot.1 < steps {
            (self.work)(slot.0, steps - 1);
            slot.1 = steps;
        }
        slot
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_task_does_each_step_once_and_before_it_is_collected() {
        for threads in [1, 2, 6] {
            let mut tasks = vec![Vec::new(); 3];
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                Crew::run(&mut tasks, Vec::push, |crew| {
                    for step in 0..2000 {
                        crew.begin();
                        (0..step % 3).for_each(|_| yield_now());
                        crew.collect(|task| assert_eq!(task.last(), Some(&step)));
                    }
                });
            });
            assert!(tasks.into_iter().all(|task| task.into_iter().eq(0..2000)));
        }
    }
}
