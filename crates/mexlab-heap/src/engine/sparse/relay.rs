//! How threads share the groups. Each prepares one from the heaps known so far, and whoever is free finishes them in order.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use super::group::{Group, Known};
use super::tuning::AHEAD;

struct State {
    known: Arc<Known>,
    /// The first heap that no thread has taken.
    next: usize,
    /// The prepared groups, by their first heaps.
    ready: BTreeMap<usize, Group>,
    is_over: bool,
}

pub(super) struct Relay {
    state: Mutex<State>,
    lanes: usize,
    end: usize,
}

/// Lets the other threads go, if this one panics.
struct Leaving<'a>(&'a Relay);

impl Drop for Leaving<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0.state().is_over = true;
        }
    }
}

impl Relay {
    /// For the heaps from the `known` ones up to `end`, in groups of so many `lanes`.
    pub(super) fn new(known: Known, lanes: usize, end: usize) -> Self {
        let state = State { next: known.len(), known: known.into(), ready: BTreeMap::new(), is_over: false };
        Self { state: state.into(), lanes, end }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no thread panics while it holds the state")
    }

    /// Runs on the free threads. `finish` gets one group at a time, and gives what is then known, or nothing to stop.
    /// Neither it nor `prepare` may wait on rayon.
    pub(super) fn run(
        &self,
        prepare: impl Fn(&mut Group, &Known) + Sync,
        finish: impl Fn(Group) -> Option<Known> + Sync,
    ) {
        rayon::in_place_scope(|scope| {
            for _ in 1..rayon::current_num_threads().min(AHEAD) {
                scope.spawn(|_| self.work(&prepare, &finish));
            }
            self.work(&prepare, &finish);
        });
    }

    fn work(&self, prepare: impl Fn(&mut Group, &Known), finish: impl Fn(Group) -> Option<Known>) {
        let _leaving = Leaving(self);
        let mut state = self.state();
        while !state.is_over {
            let due = state.known.len();
            let first = state.next;
            if let Some(group) = state.ready.remove(&due) {
                drop(state);
                let known = finish(group).map(Arc::new);
                state = self.state();
                match known {
                    Some(known) => state.known = known,
                    None => state.is_over = true,
                }
            } else if first == self.end {
                // The threads that hold the last groups will finish them.
                return;
            } else if first - due < AHEAD * self.lanes {
                let lanes = self.lanes.min(self.end - first);
                let known = state.known.clone();
                state.next += lanes;
                drop(state);
                let mut group = Group::new(&known, first, lanes);
                prepare(&mut group, &known);
                state = self.state();
                state.ready.insert(first, group);
            } else {
                drop(state);
                thread::yield_now();
                state = self.state();
            }
        }
    }
}
