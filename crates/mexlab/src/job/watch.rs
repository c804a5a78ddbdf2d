//! One job's monitor: the memory that its writer leaves it, its warnings, and a word if it will take very long.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use mexlab_core::{Forecast, Monitor, brief};

use crate::show::duration;

const DAY: f64 = 86_400.0;
/// The least seconds of progress from which a job's time is judged.
const TRIAL_SECONDS: f64 = 1.0;
/// A forecast that has changed by this factor is given again.
const REVISION: f64 = 4.0;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What a job's progress so far says of the rest.
#[derive(Default)]
pub(crate) struct Outlook(Mutex<Option<Forecast>>);

impl Outlook {
    pub(crate) fn forecast(&self) -> Option<Forecast> {
        *lock(&self.0)
    }

    pub(crate) fn set(&self, forecast: Forecast) {
        *lock(&self.0) = Some(forecast);
    }

    /// The seconds that are left, after so many have `passed`. Without a forecast, all units count as alike.
    pub(crate) fn seconds_left(&self, passed: f64, done: u64, total: u64) -> Option<f64> {
        match self.forecast() {
            Some(forecast) => Some((forecast.seconds_to(total as f64) - forecast.seconds).max(0.0)),
            None => (1..=total).contains(&done).then(|| passed * (total - done) as f64 / done as f64),
        }
    }
}

/// The stretches of a job's progress that have been timed.
#[derive(Default)]
struct Pace {
    /// The seconds that had passed at the start of the present one, and the units that were done.
    start: Option<(f64, u64)>,
    /// The seconds that were left by the last one, and those that the user was told.
    left: Option<f64>,
    told: Option<f64>,
}

impl Pace {
    /// The seconds that are left, if the user should hear of them now.
    fn news(&mut self, outlook: &Outlook, now: f64, done: u64, total: u64) -> Option<f64> {
        // What came before the first report may have been no more than getting ready.
        let (began, before) = *self.start.get_or_insert((now, done));
        if now - began < TRIAL_SECONDS {
            return None;
        }
        self.start = Some((now, done));
        let left =
            outlook.seconds_left(now - began, done.checked_sub(before)?, total.checked_sub(before)?)?;
        let is_near = |other: f64, factor: f64| (other / factor..other * factor).contains(&left);
        // The first units of a table may be far from typical, so a mere pace must be met twice.
        let is_steady =
            self.left.replace(left).is_some_and(|last| is_near(last, 2.0)) || outlook.forecast().is_some();
        let is_news = self.told.map_or(left > DAY, |told| !is_near(told - now, REVISION) && left > 60.0);
        (is_steady && is_news).then(|| {
            self.told = Some(now + left);
            left
        })
    }
}

pub(crate) struct Watch<'a> {
    outer: &'a dyn Monitor,
    /// The bytes that the writer needs.
    reserved: u64,
    started: Instant,
    outlook: Outlook,
    pace: Mutex<Pace>,
    warnings: Mutex<Vec<String>>,
}

impl<'a> Watch<'a> {
    pub(crate) fn new(outer: &'a dyn Monitor, reserved: u64) -> Self {
        Self {
            outer,
            reserved,
            started: Instant::now(),
            outlook: Outlook::default(),
            pace: Mutex::default(),
            warnings: Mutex::default(),
        }
    }

    /// What the job has warned of.
    pub(crate) fn warnings(&self) -> Vec<String> {
        lock(&self.warnings).clone()
    }
}

impl Monitor for Watch<'_> {
    fn outer(&self) -> Option<&dyn Monitor> {
        Some(self.outer)
    }

    fn warn(&self, message: &str) {
        let message = brief(message);
        let mut warnings = lock(&self.warnings);
        if !warnings.contains(&message) {
            self.outer.warn(&message);
            warnings.push(message);
        }
    }

    fn progress(&self, done: u64, total: u64) {
        self.outer.progress(done, total);
        let Ok(mut pace) = self.pace.try_lock() else { return };
        let basis = if pace.told.is_some() { "by now, the rest of" } else { "by its start," };
        if let Some(left) = pace.news(&self.outlook, self.started.elapsed().as_secs_f64(), done, total) {
            // It is no fact about the result, so it is not kept.
            self.outer.warn(&format!("{basis} this job will take about {}", duration(left)));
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

#[cfg(test)]
mod tests {
    use super::*;

    /// What is said at each second, of a job of 10^8 units that has `done` so many.
    fn news(done: &[u64]) -> Vec<Option<u64>> {
        let mut pace = Pace::default();
        let report = |(second, &done)| pace.news(&Outlook::default(), f64::from(second), done, 100_000_000);
        (1..).zip(done).map(report).map(|left| left.map(|left| left as u64)).collect()
    }

    #[test]
    fn a_slow_start_makes_no_forecast_and_a_wrong_one_is_revised() {
        assert_eq!(news(&[300, 600, 1_000_000, 2_000_000, 3_000_000]), [None; 5]);
        assert_eq!(
            news(&[100, 200, 300, 400, 100_400, 200_400]),
            [None, None, Some(999_997), None, None, Some(997)]
        );
    }
}
