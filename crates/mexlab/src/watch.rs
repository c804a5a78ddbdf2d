//! One job's monitor: the memory that its writer leaves it, and a word if it will take very long.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use mexlab_core::{Forecast, Monitor};

use crate::show::duration;

const DAY: f64 = 86_400.0;
/// The seconds of a job's start from which its time is judged.
const TRIAL_SECONDS: f64 = 1.0;

/// What a job's progress so far says of the rest.
#[derive(Default)]
pub(crate) struct Outlook(Mutex<Option<Forecast>>);

impl Outlook {
    pub(crate) fn forecast(&self) -> Option<Forecast> {
        self.0.lock().ok().and_then(|forecast| *forecast)
    }

    pub(crate) fn set(&self, forecast: Forecast) {
        self.0.lock().iter_mut().for_each(|known| **known = Some(forecast));
    }

    /// The seconds that are left, after so many have `passed`. Without a forecast, all units count as alike.
    pub(crate) fn seconds_left(&self, passed: f64, done: u64, total: u64) -> Option<f64> {
        match self.forecast() {
            Some(forecast) => Some((forecast.seconds_to(total as f64) - forecast.seconds).max(0.0)),
            None => (1..=total).contains(&done).then(|| passed * (total - done) as f64 / done as f64),
        }
    }
}

pub(crate) struct Watch<'a> {
    outer: &'a dyn Monitor,
    /// The bytes that the writer needs.
    reserved: u64,
    started: Instant,
    outlook: Outlook,
    has_warned: AtomicBool,
}

impl<'a> Watch<'a> {
    pub(crate) fn new(outer: &'a dyn Monitor, reserved: u64) -> Self {
        Self {
            outer,
            reserved,
            started: Instant::now(),
            outlook: Outlook::default(),
            has_warned: false.into(),
        }
    }
}

impl Monitor for Watch<'_> {
    fn outer(&self) -> Option<&dyn Monitor> {
        Some(self.outer)
    }

    fn progress(&self, done: u64, total: u64) {
        self.outer.progress(done, total);
        let passed = self.started.elapsed().as_secs_f64();
        if passed > TRIAL_SECONDS
            && let Some(left) = self.outlook.seconds_left(passed, done, total).filter(|&left| left > DAY)
            && !self.has_warned.swap(true, Relaxed)
        {
            self.warn(&format!("by its start, this job will take about {}", duration(left)));
        }
    }

    fn forecast(&self, forecast: Forecast) {
        self.outlook.set(forecast);
        self.outer.forecast(forecast);
    }

    fn memory_limit(&self) -> u64 {
        self.outer.memory_limit().saturating_sub(self.reserved)
    }
}
