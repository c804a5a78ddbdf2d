//! Tasks that recur at each step of a serial loop, and that idle threads take over.
//!
//! A step lasts some 30 microseconds, which is less than it takes to wake a thread. So a thread that
//! joins stays for the whole loop, and yields between steps instead of sleeping. A task that may work
//! some steps ahead evens out the times of the steps.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, TryLockError};
use std::thread::yield_now;

use super::clock::shared;
use crate::simd::Aligned;

/// In place of the number of steps begun: there will be no more.
const DISMISSED: usize = usize::MAX;
const UNPOISONED: &str = "a task of the kernel panicked";

struct Slot<'a, T> {
    task: Mutex<&'a mut T>,
    done: AtomicUsize,
    /// Those of its steps, in a ring. It works ahead by one fewer steps than there are.
    results: Vec<Mutex<Aligned>>,
}

pub(super) struct Crew<'a, T, W> {
    slots: Vec<Slot<'a, T>>,
    work: W,
    steps: usize,
    begun: AtomicUsize,
}

/// Ends the helpers' loops, also when the lead panics.
struct Dismissal<'a>(&'a AtomicUsize);

impl Drop for Dismissal<'_> {
    fn drop(&mut self) {
        self.0.store(DISMISSED, Ordering::Release);
    }
}

impl<'a, T: Send, W: Fn(&mut T, usize, &mut Aligned) + Sync> Crew<'a, T, W> {
    /// Runs `lead`, which must not wait on rayon until its last step. `work` does a task's part of one of the `steps`, numbered from 0.
    /// Each task comes with how many steps it may do beyond those that have begun. The first so many may get `helpers`.
    pub(super) fn run(
        tasks: impl Iterator<Item = (&'a mut T, usize)>,
        helpers: usize,
        steps: usize,
        work: W,
        lead: impl FnOnce(&Self),
    ) {
        let slot = |(task, ahead)| Slot {
            task: Mutex::new(task),
            done: 0.into(),
            results: (0..=ahead).map(|_| Mutex::default()).collect(),
        };
        let crew = &Self { slots: tasks.map(slot).collect(), work, steps, begun: 0.into() };
        rayon::in_place_scope(|scope| {
            let _dismissal = Dismissal(&crew.begun);
            crew.slots.iter().take(helpers).for_each(|slot| scope.spawn(move |_| crew.help(slot)));
            lead(crew);
        });
    }

    /// Lets the helpers start on the next step.
    pub(super) fn begin(&self) {
        self.begun.fetch_add(1, Ordering::Release);
    }

    /// Visits each task's result for the step that has last begun. It does those that no helper has taken.
    pub(super) fn collect(&self, mut visit: impl FnMut(&mut Aligned)) {
        let begun = self.begun.load(Ordering::Relaxed);
        for slot in self.slots.iter().rev() {
            while slot.done.load(Ordering::Acquire) < begun {
                if !self.go_on(slot, begun) {
                    yield_now();
                }
            }
            visit(&mut slot.results[(begun - 1) % slot.results.len()].lock().expect(UNPOISONED));
        }
    }

    /// A helper that is as far ahead as it may be relieves the lead of the last task.
    fn help(&self, own: &Slot<T>) {
        loop {
            let begun = self.begun.load(Ordering::Acquire);
            // It must not wait for its dismissal, as its lead may first wait for the end of a crew within.
            if begun == DISMISSED || own.done.load(Ordering::Acquire) == self.steps {
                return;
            }
            let goes_on = |slot: &Slot<T>| self.go_on(slot, self.steps.min(begun + slot.results.len() - 1));
            if begun == 0 || !(goes_on(own) || self.slots.last().is_some_and(goes_on)) {
                yield_now();
            }
        }
    }

    /// Does the task's next step, if it has done fewer than `steps` and no other thread is at it. Tells whether it did.
    fn go_on(&self, slot: &Slot<T>, steps: usize) -> bool {
        let is_due = || slot.done.load(Ordering::Acquire) < steps;
        match is_due().then(|| slot.task.try_lock()) {
            Some(Ok(mut task)) if is_due() => {
                let step = slot.done.load(Ordering::Relaxed);
                let mut result = slot.results[step % slot.results.len()].lock().expect(UNPOISONED);
                shared(|| (self.work)(&mut task, step, &mut result));
                drop(result);
                slot.done.store(step + 1, Ordering::Release);
                true
            }
            Some(Err(TryLockError::Poisoned(_))) => panic!("{UNPOISONED}"),
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_task_does_each_step_once_in_its_time() {
        for threads in [1, 2, 6] {
            let mut tasks = [0, 1, 3].map(|ahead| (Vec::new(), ahead));
            let begun = AtomicUsize::new(0);
            let work = |(steps, ahead): &mut (Vec<usize>, usize), step, result: &mut Aligned| {
                assert!(step < begun.load(Ordering::Acquire) + *ahead);
                steps.push(step);
                result.get(1)[0] = step as u8;
            };
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                Crew::run(tasks.iter_mut().zip([0, 1, 3]), threads - 1, 2000, work, |crew| {
                    for step in 0..2000 {
                        begun.fetch_add(1, Ordering::Release);
                        crew.begin();
                        (0..step % 3).for_each(|_| yield_now());
                        crew.collect(|result| assert_eq!(result.get(1)[0], step as u8));
                    }
                });
            });
            assert!(tasks.into_iter().all(|(steps, _)| steps.into_iter().eq(0..2000)));
        }
    }
}
